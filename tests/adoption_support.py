"""Bindings as other people's tools leave them."""

import json

from kubegrant.cluster.client import path_of

RBAC = "rbac.authorization.k8s.io"


def group(name, **more):
    return {"apiGroup": RBAC, "kind": "Group", "name": name, **more}


def user(name):
    return {"apiGroup": RBAC, "kind": "User", "name": name}


def account(name, namespace=None):
    return {"kind": "ServiceAccount", "name": name} | ({"namespace": namespace} if namespace else {})


def binding(name, namespace, role, *subjects, **metadata):
    kind, _, role_name = role.rpartition("/")
    return {
        "apiVersion": f"{RBAC}/v1",
        "kind": "RoleBinding" if namespace else "ClusterRoleBinding",
        "metadata": {"name": name, **({"namespace": namespace} if namespace else {}), **metadata},
        "roleRef": {"apiGroup": RBAC, "kind": kind or "ClusterRole", "name": role_name},
        "subjects": list(subjects),
    }


def collection(namespace, name=""):
    return path_of(f"{RBAC}/v1", "rolebindings" if namespace else "clusterrolebindings", namespace, name)


def create(sandbox, *bindings):
    for each in bindings:
        sandbox.cluster.create(collection(each["metadata"].get("namespace", "")), each)


def stored(sandbox, namespace):
    """Name -> the binding as the API server has it."""
    return {each["metadata"]["name"]: each for each in sandbox.cluster.items(collection(namespace))}


def dump(folder, *manifests, name="dump.json"):
    path = folder / name
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests}))
    return path
