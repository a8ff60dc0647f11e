"""The role constructs, and their `bind`."""

import pytest

from kubegrant import Grant, Rule, SpecError
from kubegrant.proof import Proof
from tests.support.cluster import our_bindings, says
from tests.support.stacks import namespace_metadata, new_stack

pytestmark = pytest.mark.slow

PODS = [Rule.read("pods")]


def binding_addresses(stack):
    resources = stack.to_terraform()["resource"]
    return {f"{kind}.{name}" for kind in resources if "binding" in kind for name in resources[kind]}


def test_bindings_wait_for_the_objects_that_they_were_given_and_go_with_their_calls(
    kube_sandbox, kube_deployment, tmp_path
):
    from cdktf_cdktf_provider_kubernetes.namespace_v1 import NamespaceV1
    from cdktf_cdktf_provider_kubernetes.service_account_v1 import ServiceAccountV1

    from kubegrant import ClusterRole, Role, RoleBindings

    def apply(*, granted):
        app, stack = new_stack(tmp_path)
        shop = NamespaceV1(stack, "shop", metadata=namespace_metadata("shop"))
        ci = ServiceAccountV1(
            stack, "ci", metadata={"name": "ci", "namespace": shop.get_string_attribute("metadata[0].name")}
        )
        generated = ServiceAccountV1(stack, "job", metadata={"generate_name": "job-"})
        logs = Role(stack, "logs", name="logs", namespace=shop, rules=[Rule.read("pods/log")])
        web = ClusterRole(stack, "web", name="web", rules=[Rule.read_write("deployments.apps", names=["web"])])
        logs.bind("stays", user="bo")
        if granted:
            logs.bind("support", group_name="support")
            web.bind("ci", service_account=ci, namespaces=[shop])
            web.bind("ann", user="ann", cluster_wide=True)
            RoleBindings(stack, "jobs", rbac_roles={logs: [Grant(service_account=generated, namespaces=[shop])]})
        kube_deployment.load(app)
        return kube_deployment.run("mine", "apply", "-auto-approve").splitlines()

    def each_answer_is(expected):
        job = f"system:serviceaccount:default:{job_name}"
        web = {"namespace": "shop", "name": "web"}
        return all(
            (
                says(kube_sandbox, expected, "get", "pods/log", groups=["support"], namespace="shop"),
                says(kube_sandbox, expected, "get", "pods/log", user=job, namespace="shop"),
                says(kube_sandbox, expected, "patch", "deployments", user="system:serviceaccount:shop:ci", **web),
                says(kube_sandbox, expected, "patch", "deployments", user="ann", **web),
            )
        )

    def first(start, event):
        return next(number for number, line in enumerate(log) if line.startswith(start) and event in line)

    log = apply(granted=True)
    for earlier, later in (
        ("kubernetes_namespace_v1.shop", "kubernetes_role_v1.shop_logs"),
        ("kubernetes_role_v1.shop_logs", "kubernetes_role_binding_v1.shop_logs"),
        ("kubernetes_service_account_v1.ci", "kubernetes_role_binding_v1.shop_web"),
    ):
        assert first(earlier, "Creation complete") < first(later, "Creating...")
    subjects = [each["subjects"][0]["name"] for each in our_bindings(kube_sandbox)]
    [job_name] = [name for name in subjects if name.startswith("job-")]
    assert each_answer_is(True)
    assert not kube_sandbox.can("get", "pods/log", groups=["support"], namespace="default")

    log = apply(granted=False)
    ends = [line for line in log if line.startswith("kubernetes_") and " complete after " in line]
    assert ["Destruction complete" in line for line in ends] == [True] * 4
    assert each_answer_is(False)
    assert kube_sandbox.can("get", "pods/log", user="bo", namespace="shop")


def test_the_addresses_of_bind_never_change(tmp_path):
    from kubegrant import ClusterRole, Role

    _, stack = new_stack(tmp_path)
    Role(stack, "reader", name="reader", namespace="shop", rules=PODS).bind("support", group_name="support")
    viewer = ClusterRole(stack, "viewer", name="viewer", rules=PODS)
    viewer.bind("ann", user="ann", cluster_wide=True, reason="audit")
    viewer.bind("ci", service_account="build/ci", namespaces=["shop", "cart"])
    assert binding_addresses(stack) == {
        "kubernetes_role_binding_v1.shop_reader-support-29a6e1a90693",
        "kubernetes_cluster_role_binding_v1.viewer-ann-4fcdfaee4d91",
        "kubernetes_role_binding_v1.cart_viewer-build-ci-9dddef9b73d2",
        "kubernetes_role_binding_v1.shop_viewer-build-ci-9dddef9b73d2",
    }


def test_bind_keeps_the_project_and_the_provider_of_its_role(tmp_path):
    from cdktf_cdktf_provider_kubernetes.provider import KubernetesProvider

    from kubegrant import Role

    _, stack = new_stack(tmp_path)
    other = KubernetesProvider(stack, "other", alias="other")
    role = Role(stack, "reader", name="reader", namespace="shop", rules=PODS, project="acme", provider=other)
    role.bind("ann", user="ann")
    [binding] = stack.to_terraform()["resource"]["kubernetes_role_binding_v1"].values()
    assert binding["provider"] == "kubernetes.other"
    assert binding["metadata"]["labels"]["kubegrant/project"] == "acme"


def test_a_role_may_have_the_name_of_a_built_in_cluster_role_or_an_unresolved_one(tmp_path):
    from cdktf import TerraformVariable

    from kubegrant import Role

    app, stack = new_stack(tmp_path)
    Role(stack, "admin", name="admin", namespace="shop", rules=PODS).bind("ann", user="ann")
    proof = Proof(app)
    assert proof.can("get", "pods", user="ann", namespace="shop")
    assert not proof.can("get", "secrets", user="ann", namespace="shop")

    _, stack = new_stack(tmp_path)
    name = TerraformVariable(stack, "name").string_value
    role = Role(stack, "any", name=name, namespace=name, rules=PODS)
    role.bind("ann", user="ann")
    [binding] = stack.to_terraform()["resource"]["kubernetes_role_binding_v1"].values()
    assert (binding["role_ref"]["kind"], binding["role_ref"]["name"]) == ("Role", "${var.name}")
    with pytest.raises(SpecError, match="is only in"):
        role.bind("bo", user="bo", namespaces=["shop"])


@pytest.mark.parametrize("scope", [{"namespaces": ["shop", "cart"]}, {"namespace_selector": {"team": "cart"}}])
def test_a_role_is_granted_only_in_its_own_namespace(scope, tmp_path):
    from kubegrant import Role, RoleBindings

    _, stack = new_stack(tmp_path)
    role = Role(stack, "reader", name="reader", namespace="shop", rules=PODS)
    cart = {"name": "cart", "labels": {"team": "cart"}}
    with pytest.raises(SpecError, match="'reader' is only in 'shop'"):
        RoleBindings(stack, "team", rbac_roles={role: [Grant(user="ann", **scope)]}, namespaces=[cart])


def test_a_role_is_based_on_a_construct_of_any_stack_and_orders_the_stack_that_binds_it(tmp_path):
    from kubegrant import ClusterRole, Role, RoleBindings

    app, first = new_stack(tmp_path, "first")
    _, second = new_stack(tmp_path, "second", app)
    _, third = new_stack(tmp_path, "third", app)
    base = ClusterRole(first, "base", name="base", rules=[Rule.read("pods", "services")])
    wide = Role(second, "wide", name="wide", namespace="shop", based_on=base)
    no_pods = [{"api_groups": [""], "resources": ["pods"]}]
    narrow = Role(second, "narrow", name="narrow", namespace="shop", based_on=wide, without=no_pods)
    RoleBindings(third, "team", rbac_roles={narrow: [Grant(user="ann", namespaces=["shop"])]})

    assert (third.dependencies, second.dependencies) == ([second], [])
    proof = Proof(app)
    assert proof.can("get", "services", user="ann", namespace="shop")
    assert not proof.can("get", "pods", user="ann", namespace="shop")
    with pytest.raises(SpecError, match="in another namespace"):
        Role(second, "elsewhere", name="elsewhere", namespace="cart", based_on=wide)
