"""The provider's Namespaces and ServiceAccounts, passed in place of names."""

import json
import pickle
import re
from copy import deepcopy
from pathlib import Path

import pytest

from kubegrant import Grant, SpecError
from kubegrant.testing import Proof, addresses
from tests.support.files import EXAMPLES
from tests.support.stacks import namespace_metadata, new_stack

pytestmark = pytest.mark.slow


def namespace_in(stack, name="shop", id="shop", **options):
    from cdktf_cdktf_provider_kubernetes.namespace_v1 import NamespaceV1

    return NamespaceV1(stack, id, metadata=namespace_metadata(name), **options)


def account_in(stack, **metadata):
    from cdktf_cdktf_provider_kubernetes.service_account_v1 import ServiceAccountV1

    return ServiceAccountV1(stack, "ci", metadata=metadata)


def bind(stack, *grants, **options):
    from kubegrant import RoleBindings

    return RoleBindings(stack, "team", rbac_roles={"view": grants}, **options)


def config_of(app, stack="mine"):
    app.synth()
    return json.loads(Path(app.outdir, "stacks", stack, "cdk.tf.json").read_text())


def bindings_of(app, stack="mine"):
    return [*config_of(app, stack)["resource"]["kubernetes_role_binding_v1"].values()]


def test_an_object_gives_the_same_binding_as_its_name_and_only_that_binding_waits(tmp_path):
    by_name, stack = new_stack(tmp_path)
    namespace_in(stack), account_in(stack, name="ci")
    bind(stack, Grant(service_account="default/ci", namespaces=["shop"]), Grant(user="ann", namespaces=["zoo"]))

    by_object, stack = new_stack(tmp_path)
    grant = Grant(service_account=account_in(stack, name="ci"), namespaces=[namespace_in(stack)])
    bind(stack, deepcopy(grant), Grant(user="ann", namespaces=["zoo"]))

    assert addresses(by_object) == addresses(by_name)
    assert [each.get("depends_on") for each in bindings_of(by_object)] == [
        ["kubernetes_namespace_v1.shop", "kubernetes_service_account_v1.ci"],
        None,
    ]
    assert Proof(by_object).can("list", "pods", user="system:serviceaccount:default:ci", namespace="shop")
    with pytest.raises(TypeError, match="can't be pickled"):
        pickle.dumps(grant)


def test_a_name_that_is_not_literal_is_left_to_terraform(tmp_path):
    app, stack = new_stack(tmp_path)
    account = account_in(stack, generate_name="ci-", namespace="build")
    bind(stack, Grant(service_account=account, namespaces=[namespace_in(stack, "${var.name}")]))
    [binding] = bindings_of(app)
    assert binding["metadata"]["namespace"] == "${kubernetes_namespace_v1.shop.metadata[0].name}"
    assert binding["subject"][0]["name"] == "${kubernetes_service_account_v1.ci.metadata[0].name}"
    assert binding["subject"][0]["namespace"] == "build"


def test_a_data_source_serves_too(tmp_path):
    from cdktf_cdktf_provider_kubernetes.data_kubernetes_namespace_v1 import DataKubernetesNamespaceV1

    app, stack = new_stack(tmp_path)
    bind(
        stack,
        Grant(user="ann", namespaces=[DataKubernetesNamespaceV1(stack, "shop", metadata=namespace_metadata("shop"))]),
    )
    [binding] = bindings_of(app)
    assert (binding["metadata"]["namespace"], binding["depends_on"]) == ("shop", ["data.kubernetes_namespace_v1.shop"])


def test_an_override_of_the_name_counts_and_a_later_one_is_refused(tmp_path):
    app, stack = new_stack(tmp_path)
    namespace = namespace_in(stack)
    path = "metadata.0.name" if isinstance(namespace_metadata("shop"), list) else "metadata.name"
    namespace.add_override(path, "cart")
    bind(stack, Grant(user="ann", namespaces=[namespace]))
    assert bindings_of(app)[0]["metadata"]["namespace"] == "cart"
    namespace.add_override(path, "search")
    with pytest.raises(RuntimeError, match="mine/shop was renamed"):
        app.synth()


def test_an_object_of_another_stack_orders_the_stacks(tmp_path):
    app, first = new_stack(tmp_path, "first")
    _, second = new_stack(tmp_path, "second", app)
    bind(second, Grant(user="ann", namespaces=[namespace_in(first)]))
    assert "depends_on" not in bindings_of(app, "second")[0]
    assert json.loads(Path(app.outdir, "manifest.json").read_text())["stacks"]["second"]["dependencies"] == ["first"]


def test_a_resource_with_several_instances_is_refused(tmp_path):
    _, stack = new_stack(tmp_path)
    with pytest.raises(SpecError, match=r"namespaces\[0\]: this Namespace has `count` or `for_each`"):
        Grant(user="ann", namespaces=[namespace_in(stack, count=0)])


@pytest.mark.parametrize("source", [{"image": "op"}, {"release": EXAMPLES / "releases/widgets-1.4.yaml"}])
def test_an_operator_waits_for_the_callers_namespace(tmp_path, source):
    from kubegrant import Operator

    app, stack = new_stack(tmp_path)
    Operator(stack, "op", name="widgets", namespace=namespace_in(stack, "widgets"), **source)
    resources = config_of(app)["resource"]
    assert not any(name.startswith("declared_namespace") for name in resources["terraform_data"])
    assert [*resources["kubernetes_namespace_v1"]] == ["shop"]
    assert resources["kubernetes_service_account_v1"]["widgets_widgets"]["depends_on"][-1].endswith("_v1.shop")


def test_a_namespace_that_the_caller_creates_is_not_created_again(tmp_path):
    _, stack = new_stack(tmp_path)
    with pytest.raises(SpecError, match="would be created twice"):
        bind(stack, Grant(user="ann", namespaces=[namespace_in(stack)]), namespaces=[{"name": "shop"}])

    # Terraform refuses a `removed` block for an address that the caller's resource has.
    for id, is_forgotten in (("shop", False), ("other", True)):
        app, stack = new_stack(tmp_path)
        grant = Grant(user="ann", namespaces=[namespace_in(stack, id=id)])
        bind(stack, grant, namespaces=[{"name": "shop", "existing": True}])
        assert ("removed" in config_of(app)) is is_forgotten


def test_a_generated_name_in_another_stack_is_read_from_its_state(tmp_path):
    app, first = new_stack(tmp_path, "first")
    _, second = new_stack(tmp_path, "second", app)
    bind(second, Grant(service_account=account_in(first, generate_name="ci-"), namespaces=["shop"]))
    [subject] = bindings_of(app, "second")[0]["subject"]
    output = re.fullmatch(r"\$\{data\.terraform_remote_state\.[\w-]+\.outputs\.(.+)\}", subject["name"])[1]
    assert config_of(app, "first")["output"][output.partition(".")[0]]["value"].startswith(
        "${kubernetes_service_account_v1.ci"
    )


def test_argocds_users_wait_for_their_namespace(tmp_path):
    from kubegrant import ArgoCdLocalUsers

    app, stack = new_stack(tmp_path)
    ArgoCdLocalUsers(stack, "users", namespace=namespace_in(stack), users=[{"name": "ci"}])
    [signer] = (step for step in config_of(app)["data"]["external"].values() if "plan-users" in step["program"])
    assert signer["depends_on"] == ["kubernetes_namespace_v1.shop"]


def test_a_map_that_is_passed_on_to_kubernetes_takes_no_object(tmp_path):
    from cdktf import TerraformVariable

    from kubegrant import RolloutManager

    _, stack = new_stack(tmp_path)
    for id, value in (("resource", namespace_in(stack)), ("number", TerraformVariable(stack, "count").number_value)):
        with pytest.raises(SpecError, match=rf"mine/{id}\.spec: a .* can't be passed on"):
            RolloutManager(stack, id, name="it", namespace="openshift-gitops", spec={"env": [{"value": value}]})
