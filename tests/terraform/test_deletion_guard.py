"""Namespaces and CRDs hold other people's data, so dropping one never deletes it."""

import pytest

from kubegrant.sandbox.processes import SandboxError, eventually
from tests.support import EXAMPLES
from tests.support.cluster import live, says
from tests.support.specs import refusal
from tests.support.stacks import new_stack

WEBSERVICES = "webservices.apps.labhub.io"


@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_plain_terraform_refuses_a_dropped_namespace_then_lets_it_go_or_deletes_it(
    engine, kube_sandbox, kube_deployment, tmp_path
):
    from kubegrant import RoleBindings

    def deploy(*namespaces, **rbac_roles):
        app, stack = new_stack(tmp_path)
        RoleBindings(stack, "team", rbac_roles=rbac_roles, namespaces=namespaces, project=False)
        kube_deployment.deploy(app)

    kube_deployment.engine = engine
    kept, doomed = f"{engine}-kept", f"{engine}-doomed"
    deploy({"name": kept}, {"name": doomed}, edit=[{"group_name": "team", "namespaces": [kept]}])
    kube_sandbox.kubectl("create", "configmap", "precious", "--namespace", kept)

    with pytest.raises(SandboxError, match=rf"{kept}__WAS_DROPPED.*existing_true_to_let_it_go__or_delete_true"):
        deploy({"name": doomed})

    deploy({"name": kept, "existing": True}, {"name": doomed, "delete": True})
    deploy()
    assert live(kube_sandbox, "configmap", "precious", kept)
    assert live(kube_sandbox, "namespace", kept)["status"]["phase"] == "Active"
    assert live(kube_sandbox, "namespace", doomed) is None
    assert says(kube_sandbox, False, "list", "pods", groups=["team"], namespace=kept)


def test_the_guard_of_plain_terraform_outlives_a_removed_construct(kube_sandbox, kube_deployment, tmp_path):
    from kubegrant import Access, Crds, Operator, load

    app, stack = new_stack(tmp_path)
    crds = [EXAMPLES / "crds/webservices.yaml"]
    keys = {"name": "web", "namespace": "web-system", "image": "web:1", "manages": [WEBSERVICES], "wait": False}
    Operator(stack, "web", crds=crds, project=False, **keys)
    kube_deployment.deploy(app)
    account = "system:serviceaccount:web-system:web"
    assert says(kube_sandbox, True, "list", WEBSERVICES, user=account)
    kube_sandbox.apply({"apiVersion": "apps.labhub.io/v1", "kind": "WebService", "metadata": {"name": "shop"}})

    with pytest.raises(SandboxError, match="WAS_DROPPED__list_it_under_crds") as refused:
        kube_deployment.deploy(new_stack(tmp_path)[0])
    assert "web-system__WAS_DROPPED__list_it_under_namespaces" in str(refused.value)

    app, stack = new_stack(tmp_path)
    let_go = load(
        {"namespaces": [{"name": "web-system", "existing": True}], "crds": [{"name": WEBSERVICES, "existing": True}]}
    )
    Crds(stack, "crds", let_go)
    Access(stack, "access", let_go)
    kube_deployment.deploy(app)
    assert says(kube_sandbox, False, "list", WEBSERVICES, user=account)
    assert live(kube_sandbox, "deployment", "web", "web-system") is None
    assert live(kube_sandbox, "webservice", "shop", "default")
    assert live(kube_sandbox, "namespace", "web-system")["status"]["phase"] == "Active"


def test_an_operator_goes_with_its_manager_and_namespace_in_one_deploy(kube_sandbox, kube_deployment, deploy):
    rollouts = {"default_namespaces": ["default"], "managers": [{"name": "main", "namespace": "default"}]}
    operator = {"name": "gone", "namespace": "gone", "image": "gone:1", "wait": False, "rollouts": rollouts}
    operator |= {"crds": [EXAMPLES / "crds/rolloutmanagers.yaml"], "leader_election": {"lease": "gone"}}
    deploy({"operators": [operator]})
    crd = "rolloutmanagers.argoproj.io"
    assert "whose CRD is gone" in refusal({"crds": [{"name": crd, "delete": True}]})
    deploy({"namespaces": [{"name": "gone", "delete": True}], "crds": [{"name": crd, "existing": True}]})
    deploy({"operators": []})
    assert live(kube_sandbox, "rolloutmanager", "main", "default") is None
    eventually(lambda: live(kube_sandbox, "namespace", "gone") is None, "the namespace to go")
    assert not any("kubernetes_" in kube_deployment.run(stack, "state", "list") for stack in ("operators", "instances"))
