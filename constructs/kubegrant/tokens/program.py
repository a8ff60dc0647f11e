"""The steps that Terraform runs for Argo CD accounts.

`plan` is an `external` data source, and writes nothing. The others are provisioners, with their request in the
environment: `check` before an account is written, `sweep` when users were dropped, `revoke` when an instance was.
"""

import json
import os
import sys
import time
from collections.abc import Mapping
from typing import Any

from kubegrant.cluster.client import Cluster
from kubegrant.cluster.connection import provider_kubeconfigs
from kubegrant.expand.argocd_accounts import RBAC_CONFIG, SETTINGS_PREFIX, Account, Settings
from kubegrant.problems import KubegrantError
from kubegrant.tokens.live import Live, config_map_path
from kubegrant.tokens.planning import plan_accounts, sweep_note
from kubegrant.tokens.revocation import revoke
from kubegrant.tokens.state_location import state_location

REQUEST = "KUBEGRANT_USERS"
PROVIDER = "KUBEGRANT_PROVIDER"
_REMEDY = "give the provider a `config_path`, or set `read_through_provider`"


def plan(query: Mapping[str, str], now: int) -> dict[str, str]:
    accounts = [
        Account(name=key.removeprefix(SETTINGS_PREFIX), settings=Settings.from_json(value))
        for key, value in query.items()
        if key.startswith(SETTINGS_PREFIX)
    ]
    if "live" in query:
        live = Live.of(query["namespace"], **json.loads(query["live"]))
    else:
        cluster = _providers_cluster(json.loads(query["provider"]), query)
        live = Live.read(cluster, query["namespace"], (account.name for account in accounts))
    return plan_accounts(accounts, live, owner=query["owner"], state=state_location(), now=now)


def check(provider: Mapping[str, Any], request: Mapping[str, str], now: int) -> None:
    """A saved plan holds a list of tokens as it was then. Written later, it could undo a revocation."""
    user = request["user"]
    if request["apply_by"] and int(request["apply_by"]) <= now:
        raise KubegrantError(f"this plan is stale: the token that it made for {user!r} has expired; plan again")
    live = Live.read(_providers_cluster(provider, request), request["namespace"], [user])
    if live.fingerprint(user) != request["seen"]:
        raise KubegrantError(f"this plan is stale: the account {user!r} or its tokens changed since; plan again")


def sweep(provider: Mapping[str, Any], request: Mapping[str, str]) -> list[str]:
    if not request["dropped"]:
        return []
    owner, state = request["owner"], request["state"]
    note = {sweep_note(owner, state): request["sweep"]}
    cluster = _providers_cluster(provider, request)
    return revoke(cluster, request["namespace"], owner=owner, state=state, only=request["dropped"].split(), note=note)


def revoke_all(provider: Mapping[str, Any], request: Mapping[str, str]) -> list[str]:
    """The request is from the last apply. Failing on an Argo CD that has gone since would block every destroy."""
    cluster = _connect(provider)
    if _uid_in(cluster, request["namespace"]) != request["uid"]:
        print(f"warning: {cluster.server} does not have the Argo CD of the last apply; leaving it to Terraform")
        return []
    return revoke(cluster, request["namespace"], owner=request["owner"], state=request["state"])


def _connect(provider: Mapping[str, Any]) -> Cluster:
    if provider.get("host") or os.environ.get("KUBE_HOST") or provider_kubeconfigs(provider):
        return Cluster.of_provider(provider)
    try:
        return Cluster.connect()
    except KubegrantError as error:
        raise KubegrantError(f"the provider names no kubeconfig, and {error}, or {_REMEDY}") from None


def _providers_cluster(provider: Mapping[str, Any], request: Mapping[str, str]) -> Cluster:
    """The provider read the uid of argocd-rbac-cm. Only its own cluster gives the same."""
    cluster = _connect(provider)
    if _uid_in(cluster, request["namespace"]) != request["uid"]:
        raise KubegrantError(f"refusing {cluster.server}, which is another cluster than the provider's; {_REMEDY}")
    return cluster


def _uid_in(cluster: Cluster, namespace: str) -> str:
    found = cluster.find(config_map_path(namespace, RBAC_CONFIG))
    return str(found["metadata"]["uid"]) if found else ""


def main(step: str) -> None:
    try:
        if step == "plan":
            json.dump(plan(json.load(sys.stdin.buffer), int(time.time())), sys.stdout)
            return
        provider, request = json.loads(os.environ.pop(PROVIDER)), json.loads(os.environ.pop(REQUEST))
        if step == "check":
            check(provider, request, int(time.time()))
            return
        for user in {"sweep": sweep, "revoke": revoke_all}[step](provider, request):
            print(f"revoked {user} in {request['namespace']}")
    except KubegrantError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
