"""The steps that Terraform runs for a stack of a project, as `external` data sources: plan, prepare and finish.

terraform/project.py writes the query that arrives on stdin. Users' state names this module, so it stays runnable.
"""

import base64
import gzip
import json
import sys
from collections.abc import Mapping

from kubegrant.cluster.client import Cluster, path_of
from kubegrant.expand.outputs import Unmanaged
from kubegrant.live.deploy import Declared, Plan, StackDeploy
from kubegrant.problems import KubegrantError, Place, printable
from kubegrant.rbac.objects import ObjectKey
from kubegrant.rbac.owners import REMOVAL_KEY, Owner, key_text
from kubegrant.spec.decode import object_of
from kubegrant.unknowns import ANY_VALUE, Unknown


def run(step: str, query: Mapping[str, str]) -> dict[str, str]:
    """Runs one step, and returns its result for Terraform, which takes only strings."""
    declared = _declared(query)
    deploy = StackDeploy(_home_cluster(query, declared.owners[0].project), declared)
    if step == "plan":
        return _result(deploy.plan())
    if step == "prepare":
        deploy.prepare()
    else:
        deploy.finish()
    return {}


def _home_cluster(query: Mapping[str, str], project: str) -> Cluster:
    """Returns the cluster, after checking that the state belongs to it and to the project."""
    home = json.loads(query["home"])
    if home["project"] != project:
        raise KubegrantError(f"this state belongs to the project {home['project']}, not to {project}")
    cluster = Cluster.of_provider_or_kubeconfig(json.loads(query["provider"]))
    if cluster.get(path_of("v1", "namespaces", name="kube-system"))["metadata"]["uid"] != home["cluster"]:
        remedy = "Check the kubeconfig's current context. If the provider names no kubeconfig, set KUBECONFIG"
        raise KubegrantError(f"this state belongs to another cluster than {cluster.server}. {remedy}")
    return cluster


def _declared(query: Mapping[str, str]) -> Declared:
    stack = json.loads(gzip.decompress(base64.b64decode(query["declared"])))
    # Once Terraform has resolved them, the objects with unresolved values arrive whole.
    resolved = json.loads(query["resolved"]) if "resolved" in query else None
    objects = (object_of(each, Place(), "") for each in (*stack["objects"], *(resolved or ())))
    any_value = Unknown("(known only at apply)", ANY_VALUE)
    unresolved = [ObjectKey(*(any_value if part is None else part for part in key)) for key in stack["unresolved"]]
    return Declared(
        owners=[Owner(*each) for each in stack["owners"]],
        objects={each.key: each for each in objects},
        unmanaged=[Unmanaged(*each) for each in stack["unmanaged"]],
        elsewhere=frozenset(ObjectKey(*each) for each in stack["elsewhere"]),
        unresolved=unresolved if resolved is None else (),
        applied={object_of(each, Place(), "").key: each for each in stack.get("applied", ())},
    )


def _result(plan: Plan) -> dict[str, str]:
    writes = {f"write {key_text(key)}": description for key, description in plan.writes.items()}
    removals = {REMOVAL_KEY + key_text(each.item.key): printable(each.description) for each in plan.removals}
    removals |= {f"apply {key_text(key)}": "gets the fields that its release has" for key in plan.restored}
    return {
        "existing": json.dumps(dict.fromkeys(map(key_text, plan.existing), True)),
        "stuck": json.dumps([*map(key_text, plan.stuck)]),
        "writes": json.dumps(writes),
        "removals": json.dumps(removals),
        "needs_finishing": json.dumps(plan.needs_finishing),
        "warnings": "\n".join(map(printable, plan.warnings)),
    }


if __name__ == "__main__":
    try:
        json.dump(run(sys.argv[1], json.load(sys.stdin.buffer)), sys.stdout)
    except KubegrantError as error:
        sys.exit(printable(str(error)))
