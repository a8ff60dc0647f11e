"""Small manifests and Terraform documents, for the tests of sources and answers."""

import json

from kubegrant.proof import Proof, UnknownAnswer

RBAC = "rbac.authorization.k8s.io"
TO_VIEW = {f"{RBAC}/aggregate-to-view": "true"}


def rule(resource="secrets", verb="get", group="", **more):
    return {"apiGroups": [group], "resources": [resource], "verbs": [verb], **more}


def role(name, *rules, namespace=None, labels=None, gathers=None, **metadata):
    head = {"apiVersion": f"{RBAC}/v1", "kind": "Role" if namespace else "ClusterRole"}
    aggregation = {"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": gathers}]}} if gathers else {}
    metadata |= {"name": name, "namespace": namespace, "labels": labels}
    return head | {"metadata": metadata, "rules": list(rules)} | aggregation


def binding(role_name, subject="ann", *, namespace=None, kind="User", role_kind="ClusterRole"):
    return {
        "apiVersion": f"{RBAC}/v1",
        "kind": "RoleBinding" if namespace else "ClusterRoleBinding",
        "metadata": {"name": f"{role_name}-{subject}", "namespace": namespace},
        "roleRef": {"apiGroup": RBAC, "kind": role_kind, "name": role_name},
        "subjects": [{"kind": kind, "name": subject}],
    }


def listed(*items):
    return {"apiVersion": "v1", "kind": "List", "items": list(items)}


def saved(folder, data, name="source.json"):
    (folder / name).write_text(json.dumps(data))
    return folder / name


def answer(*sources, verb="get", resource="secrets", user="ann", **question):
    try:
        return "yes" if Proof(*sources).can(verb, resource, user=user, **question) else "no"
    except UnknownAnswer:
        return "unknown"
