"""What controllers add to our objects, on the real control plane."""

import json

import pytest

from tests.support.cluster import live, says
from tests.support.specs import grant
from tests.support.stacks import new_stack

UID_RANGE = {"openshift.io/sa.scc.uid-range": "1000660000/10000"}
ADDED = {"annotations": {"example.com/seen": "yes"}, "labels": {"olm.operatorgroup.uid/7f3a": ""}}
READ_SECRETS = [{"api_groups": [""], "resources": ["secrets"], "verbs": ["get"]}]


def patch(sandbox, *target, **changes):
    sandbox.kubectl("patch", *target, "--type=merge", f"--patch={json.dumps(changes)}")


def test_added_keys_stay_unless_they_grant_or_were_declared(kube_sandbox, deploy, planned):
    def spec(**metadata):
        return {
            "namespaces": [{"name": "shop", **metadata}],
            "cluster_roles": [
                {"name": "reader", "rules": READ_SECRETS},
                {"name": "plugins", "aggregates": [{"example.com/plugin": "true"}]},
            ],
            "rbac_roles": {"plugins": [grant("dev", "shop")], "view": [grant("dev", "shop")]},
        }

    def metadata_of_shop():
        return live(kube_sandbox, "namespace", "shop")["metadata"]

    first = spec(labels={"example.com/tier": "web"})
    deploy(first)
    patch(kube_sandbox, "namespace", "shop", metadata={"annotations": UID_RANGE})
    patch(kube_sandbox, "namespace", "shop", metadata=ADDED)
    patch(kube_sandbox, "clusterrole", "reader", metadata=ADDED)
    kube_sandbox.kubectl("annotate", "rolebindings", "--all", "--namespace=shop", "example.com/seen=yes")
    assert planned(first) == {}

    patch(kube_sandbox, "namespace", "shop", metadata={"labels": {"argocd.argoproj.io/managed-by": "argocd"}})
    feeding = {"example.com/plugin": "true", "rbac.authorization.k8s.io/aggregate-to-view": "true"}
    patch(kube_sandbox, "clusterrole", "reader", metadata={"labels": feeding})
    assert says(kube_sandbox, True, "get", "secrets", groups=["dev"], namespace="shop")
    deploy(spec(annotations={"example.com/owner": "cart"}))
    assert feeding.keys().isdisjoint(live(kube_sandbox, "clusterrole", "reader")["metadata"]["labels"])
    assert metadata_of_shop()["labels"].keys() == {
        "app.kubernetes.io/managed-by",
        "kubegrant/project",
        "kubernetes.io/metadata.name",
        *ADDED["labels"],
    }

    deploy(spec())
    others = {key: text for key, text in metadata_of_shop()["annotations"].items() if not key.startswith("kubegrant/")}
    assert others == UID_RANGE | ADDED["annotations"]


@pytest.mark.parametrize(("project", "name"), [(None, "owned"), (False, "plain")])
def test_an_operator_under_a_users_own_provider(project, name, kube_sandbox, kube_deployment, tmp_path):
    from kubegrant import Operator

    app, stack = new_stack(tmp_path)
    Operator(stack, "op", name=name, namespace=name, image="example.com/op:v1", wait=False, project=project)
    kube_deployment.deploy(app)
    secrets = [{"name": "op-dockercfg-x7k2p"}]
    account = ("serviceaccount", name, f"--namespace={name}")
    patch(kube_sandbox, *account, metadata=ADDED, imagePullSecrets=secrets, secrets=secrets)
    patch(kube_sandbox, "namespace", name, metadata={"annotations": UID_RANGE})
    patch(kube_sandbox, "deployment", name, f"--namespace={name}", metadata=ADDED)
    kube_sandbox.kubectl("rollout", "restart", f"deployment/{name}", f"--namespace={name}")
    assert kube_deployment.changes() == {}

    patch(kube_sandbox, *account, metadata={"annotations": {"eks.amazonaws.com/role-arn": "arn:aws:iam::1:role/a"}})
    kube_deployment.run("mine", "apply", "-auto-approve")
    annotations = live(kube_sandbox, "serviceaccount", name, name)["metadata"]["annotations"]
    assert ("eks.amazonaws.com/role-arn" in annotations, "example.com/seen" in annotations) == (False, True)


@pytest.mark.slow
def test_plain_terraform_leaves_a_users_own_settings_and_resources_alone(tmp_path):
    from cdktf_cdktf_provider_kubernetes.config_map_v1 import ConfigMapV1

    from kubegrant import ClusterRole

    _, stack = new_stack(tmp_path)
    ClusterRole(stack, "reader", name="reader", rules=READ_SECRETS, project=False)
    stack.node.find_child("kubernetes").ignore_labels = ["^mine$"]
    [provider] = stack.to_terraform()["provider"]["kubernetes"]
    assert provider["ignore_labels"] == ["^mine$"] and provider["ignore_annotations"]

    ConfigMapV1(stack, "own", metadata={"name": "own"})
    [provider] = stack.to_terraform()["provider"]["kubernetes"]
    assert provider["ignore_labels"] == ["^mine$"] and not provider.get("ignore_annotations")
