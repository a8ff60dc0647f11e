"""The program that Terraform runs for Argo CD's local users, as `python -m kubegrant.live.argocd_users.program STEP`.

- `plan` is an `external` data source. It decides what to write, and writes nothing.
- `check` runs before Terraform writes a user, and refuses a stale plan or a user that can't be written.
- `revoke` runs before Terraform destroys the resources of dropped users, and `sweep` runs afterwards.
- `drop` runs before Terraform destroys the resources of a whole instance.

All but `plan` are provisioners, and get their request in environment variables. Synthesized stacks and Terraform state
hold the names of the steps and the keys of the requests, so those never change.
"""

import json
import os
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Any

from kubegrant.cluster.client import Cluster
from kubegrant.cluster.connection import names_cluster
from kubegrant.expand.argocd.users import RBAC_CONFIG, SETTINGS_PREFIX, ArgoCdUser, Keys, Settings
from kubegrant.live.argocd_users.live import LiveArgoCd, config_map_path
from kubegrant.live.argocd_users.planning import Claim, plan_users, sweep_annotation
from kubegrant.live.argocd_users.revocation import revoke
from kubegrant.problems import KubegrantError

_REMEDY = "give the provider a `config_path`, or set `read_through_provider`"


def plan(query: Mapping[str, str], now: int) -> dict[str, str]:
    """Returns the values that Terraform writes for the users in the query of the `external` data source."""
    names = [key.removeprefix(SETTINGS_PREFIX) for key in query if key.startswith(SETTINGS_PREFIX)]
    users = [
        ArgoCdUser(name=keys.name, settings=Settings.from_json(query[keys.settings]), policy=query.get(keys.policy, ""))
        for keys in map(Keys, names)
    ]
    if "live" in query:
        live = LiveArgoCd.of(query["namespace"], **json.loads(query["live"]))
    else:
        cluster = _providers_cluster(json.loads(query["provider"]), query)
        live = LiveArgoCd.read(cluster, query["namespace"], names)
    claim = Claim(query["owner"], query["state"], adopts=query["adopts"] == "true")
    return plan_users(users, live, claim, now)


def check(provider: Mapping[str, Any], request: Mapping[str, str], now: int) -> None:
    """Refuses a user that the plan refused, and a stale plan, whose old list of tokens could undo a revocation."""
    if refusal := request.get("refusal"):
        sweep(provider, request)  # the step `sweep` waits for every user, so it will not run
        raise KubegrantError(refusal)
    user = request["user"]
    if request["apply_by"] and int(request["apply_by"]) <= now:
        raise KubegrantError(f"this plan is stale: the token that it made for {user!r} has expired; plan again")
    live = LiveArgoCd.read(_providers_cluster(provider, request), request["namespace"])
    if live.fingerprint(user) != request["seen"]:
        raise KubegrantError(f"this plan is stale: the local user {user!r} or its tokens changed since; plan again")


def sweep(provider: Mapping[str, Any], request: Mapping[str, str]) -> None:
    """Revokes the users that the plan found dropped. Terraform may have removed their markers, but not every key."""
    if not request["dropped"]:
        return
    cluster = _providers_cluster(provider, request)
    namespace, owner, state = request["namespace"], request["owner"], request["state"]
    live = LiveArgoCd.read(cluster, namespace)
    ours = live.users_of(owner, state)
    users = [user for user in request["dropped"].split() if user in ours or not live.marker(user)]
    revoke(cluster, namespace, users, owner, {sweep_annotation(owner, state): request["sweep"]})
    print(f"revoked in {namespace}: {', '.join(users)}")


def revoke_all_but(provider: Mapping[str, Any], request: Mapping[str, str], declared: Sequence[str]) -> bool:
    """Revokes the project's users that are not `declared`, and returns whether it found the last apply's Argo CD.

    The request dates from that apply, and argocd-rbac-cm may have been made again since, with another uid. So the
    owner markers, and not the uid, decide which users are revoked.
    """
    cluster, namespace, owner = _connect(provider), request["namespace"], request["owner"]
    ours = LiveArgoCd.read(cluster, namespace).users_of(owner, request["state"])
    if users := [user for user in ours if user not in declared]:
        revoke(cluster, namespace, users, owner, {})
        print(f"revoked in {namespace}: {', '.join(users)}")
    return bool(ours) or _rbac_config_uid(cluster, namespace) == request["uid"]


def drop(provider: Mapping[str, Any], request: Mapping[str, str]) -> None:
    """Revokes all of the project's users in an instance that the spec has dropped.

    No later step could make up for a miss. So if the Argo CD is not found, that passes only when this is surely the
    provider's cluster, where it means that Argo CD was uninstalled.
    """
    if revoke_all_but(provider, request, ()):
        return
    problem = f"{_connect(provider).server} does not have the Argo CD of the last apply in {request['namespace']}"
    if not names_cluster(provider):
        remedy = "point KUBECONFIG at the provider's cluster; if Argo CD has gone, deploy `local_users: []` first"
        raise KubegrantError(f"{problem}, so its users were not revoked; {remedy}")
    print(f"warning: {problem}, nor any of its users")


def _connect(provider: Mapping[str, Any]) -> Cluster:
    try:
        return Cluster.of_provider_or_kubeconfig(provider)
    except KubegrantError as error:
        if names_cluster(provider):
            raise
        raise KubegrantError(f"the provider names no kubeconfig, and {error}, or {_REMEDY}") from None


def _providers_cluster(provider: Mapping[str, Any], request: Mapping[str, str]) -> Cluster:
    """Returns the cluster, after checking that its argocd-rbac-cm has the uid that the provider read."""
    cluster = _connect(provider)
    if _rbac_config_uid(cluster, request["namespace"]) != request["uid"]:
        raise KubegrantError(f"refusing {cluster.server}, which is another cluster than the provider's; {_REMEDY}")
    return cluster


def _rbac_config_uid(cluster: Cluster, namespace: str) -> str:
    found = cluster.find(config_map_path(namespace, RBAC_CONFIG))
    return str(found["metadata"]["uid"]) if found else ""


def main(step: str) -> None:
    try:
        if step == "plan":
            json.dump(plan(json.load(sys.stdin.buffer), int(time.time())), sys.stdout)
            return
        provider = json.loads(os.environ.pop("KUBEGRANT_PROVIDER"))
        request = json.loads(os.environ.pop("KUBEGRANT_USERS"))
        if step == "check":
            check(provider, request, int(time.time()))
        elif step == "sweep":
            sweep(provider, request)
        elif step == "drop":
            drop(provider, request)
        else:
            revoke_all_but(provider, request, os.environ["KUBEGRANT_DECLARED"].split())
    except KubegrantError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
