"""Helpers for the tests of `review` and `plan`."""

import json
import subprocess

import yaml

RBAC = "rbac.authorization.k8s.io/v1"


def grant(group, *namespaces, **more):
    return {"group_name": group, **({"namespaces": [*namespaces]} if namespaces else {"cluster_wide": True}), **more}


def granting(**roles):
    return {"rbac_roles": roles}


def rule(verbs, resources, group="", **more):
    return {"api_groups": [group], "resources": resources.split(), "verbs": verbs.split(), **more}


def saved(path, content):
    """A spec from a dict, or manifests from a list."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump_all(content if isinstance(content, list) else [content]), encoding="utf-8")
    return path


def compared(cli, folder, base, head, *options):
    base, head = saved(folder / "base.yaml", base), saved(folder / "head.yaml", head)
    return cli("review", "--base", base, "--head", head, *options)


def reviewed(cli, folder, base, head, *options):
    """The JSON of the one cluster, with the verdict."""
    return only_cluster(compared(cli, folder, base, head, "--format=json", *options))


def only_cluster(result):
    status, out, err = result
    assert status == 0, err
    review = json.loads(out)
    [cluster] = review["clusters"]
    return cluster | {"verdict": review["verdict"]}


def effects(review):
    return [(e["effect"], e["subject"]["name"], e["role"]["name"], *e["namespaces"]) for e in review["access"]]


def events(review):
    return [(each["kind"], each["severity"]) for each in review["events"]]


def binding(name, role, *subjects, namespace=None, **metadata):
    return {
        "apiVersion": RBAC,
        "kind": "RoleBinding" if namespace else "ClusterRoleBinding",
        "metadata": {"name": name, **({"namespace": namespace} if namespace else {}), **metadata},
        "roleRef": {"kind": "ClusterRole", "name": role},
        "subjects": [{"kind": "Group", "name": each} if isinstance(each, str) else each for each in subjects],
    }


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder):
    if not (folder / ".git").exists():
        git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=A change")
