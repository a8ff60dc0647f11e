"""What Aspects and overrides change reaches the cluster, and is what the steps compare it with."""

import json
from datetime import timedelta
from pathlib import Path

import pytest

from kubegrant.base import settings
from kubegrant.live.declared import Declared, declared_texts
from tests.support import EXAMPLES, ROOT
from tests.support.apps import AppFolder
from tests.support.cluster import live, says
from tests.support.specs import grant
from tests.support.stacks import app_of, aspect, new_stack, synthesized

pytestmark = pytest.mark.slow

PODS = {"api_groups": [""], "resources": ["pods"], "verbs": ["list"]}


def declared_in(config):
    return Declared.read(declared_texts(config)[""]).entries


def put_labels(resource, labels):
    """Replaces all of the metadata but the name, in the way of either framework's bindings."""
    given = resource.metadata_input
    if isinstance(given, list):
        resource.put_metadata([{"name": given[0].name, "labels": labels}])
    else:
        place = {"namespace": given.namespace} if hasattr(given, "namespace") else {}
        resource.put_metadata(name=given.name, labels=labels, **place)


def test_what_an_aspect_changes_is_deployed_and_kept(kube_sandbox, kube_deployment, tmp_path):
    from kubegrant import Role, RoleBindings
    from kubegrant.terraform.framework import (
        ConfigMapV1,
        NamespaceV1,
        RoleBindingV1,
        TerraformOutput,
        TerraformVariable,
    )

    def app_with(*, changes):
        app, stack = new_stack(tmp_path)
        centre = TerraformVariable(stack, "centre", default="c-42").string_value
        teams = RoleBindings(
            stack,
            "teams",
            namespaces=[{"name": "aspects", "labels": {"tier": "web"}}],
            rbac_roles={"view": [grant("first", "aspects")]},
            project="aspects",
        )
        reader = Role(stack, "reader", name="reader", namespace="aspects", rules=[PODS])
        reader.bind("readers", group_name="readers")
        namespace = teams.resources[0]
        ConfigMapV1(stack, "own", metadata={"name": "own", "namespace": namespace.id})
        TerraformOutput(stack, "name", value=namespace.get_string_attribute("id"))

        def visit(node):
            if isinstance(node, NamespaceV1):
                put_labels(node, {"tier": "db"})
                node.add_override("metadata.labels.centre", centre)
            elif isinstance(node, RoleBindingV1):
                put_labels(node, {"centre": centre})

        if changes:
            aspect(stack, visit)
            teams.resources[1].add_override("subject", [{"kind": "Group", "name": "second", "namespace": ""}])
            reader.resource.add_override("rule", [PODS | {"resources": ["secrets"]}])
            reader.resource.add_override("metadata.annotations.note", "by an override")
        return app

    def may(expected, group, resource):
        return says(kube_sandbox, expected, "list", resource, groups=[group], namespace="aspects")

    kube_deployment.deploy(app_with(changes=True))
    labels = live(kube_sandbox, "namespace", "aspects")["metadata"]["labels"]
    assert (labels["tier"], labels["centre"]) == ("db", "c-42")
    assert may(True, "first", "pods") and may(True, "second", "pods") and may(True, "readers", "secrets")
    assert live(kube_sandbox, "role", "reader", "aspects")["metadata"]["annotations"]["note"] == "by an override"
    bindings = json.loads(kube_sandbox.kubectl("get", "rolebindings", "-n", "aspects", "-o", "json"))["items"]
    assert [
        (item["metadata"]["labels"]["centre"], "kubegrant/owner" in item["metadata"]["annotations"])
        for item in bindings
    ] == [("c-42", True)] * 2
    assert kube_deployment.run("mine", "output", "-raw", "name") == "aspects"
    assert kube_deployment.changes() == {}

    # A resource of the app's own in the stack is no reason to take others' labels away.
    kube_sandbox.kubectl("label", "namespace", "aspects", "theirs=kept")
    kube_deployment.deploy(app_with(changes=False))
    labels = live(kube_sandbox, "namespace", "aspects")["metadata"]["labels"]
    assert (labels["tier"], labels["theirs"], "centre" in labels) == ("web", "kept", False)
    assert may(False, "second", "pods") and may(False, "readers", "secrets") and may(True, "readers", "pods")


APP = """
import jsii
from cdktf import IAspect

@jsii.implements(IAspect)
class Widen:
    def visit(self, node):
        kind = getattr(node, "terraform_resource_type", "")
        if kind == "kubernetes_cluster_role_v1":
            node.add_override("rule", [{"api_groups": [""], "resources": ["secrets"], "verbs": ["list"]}])
        elif kind == "kubernetes_role_binding_v1":
            node.add_override("subject", [{"kind": "Group", "name": "added", "namespace": ""}])

stack = new_stack("aspected")
Team(stack, "shop", name="shop", template={"namespaces": [{"name": "aspected-{team}"}]})
reader = ClusterRole(stack, "reader", name="aspected", rules=[Rule.read("pods")])
RoleBindings(stack, "sre", rbac_roles={reader: [Grant(group_name="sre", namespaces=["aspected-*"])]})
loaded = {"group_name": "loaded", "group_id": id_from_resource(stack, "group", "id-1"), "namespaces": ["aspected-shop"]}
Access(stack, "access", load({"rbac_roles": {"view": [loaded]}}))
if IS_WIDENED:
    Aspects.of(stack).add(Widen())
"""


def test_drift_and_revoke_go_by_what_an_aspect_made(kube_sandbox, cli, tmp_path, monkeypatch):
    def may(expected, group, resource):
        return says(kube_sandbox, expected, "list", resource, groups=[group], namespace="aspected-shop")

    app = AppFolder(tmp_path)
    monkeypatch.delenv(settings.STATE_DIR)
    monkeypatch.chdir(app.path)
    app.synth(f"IS_WIDENED = True\n{APP}").deploy(kube_sandbox)
    assert cli("revoke", "--yes")[0] == 0
    assert "aspected" not in cli("drift")[1]
    assert may(True, "added", "secrets") and may(True, "sre", "secrets") and may(True, "id-1", "pods")

    app.synth(f"IS_WIDENED = False\n{APP}")
    status, found, _ = cli("drift")
    assert status == 1 and "added" in found and "secrets" in found
    assert cli("revoke", "--yes")[0] == 0
    assert may(False, "added", "pods") and may(False, "sre", "secrets")
    assert may(True, "sre", "pods") and may(True, "id-1", "pods")


def test_an_aspect_can_label_every_object_of_the_full_example(tmp_path):
    from kubegrant import RoleBindings
    from kubegrant.terraform.framework import TerraformResource
    from kubegrant.terraform.project import ProjectLifecycle

    def label(node):
        if isinstance(node, TerraformResource) and node.terraform_resource_type == "kubernetes_manifest":
            node.add_override("manifest.metadata.labels.centre", "c-42")
        elif isinstance(node, TerraformResource) and node.terraform_resource_type.endswith("_v1"):
            node.add_override("metadata.labels.centre", "c-42")

    def declared(*, is_labelled):
        app = app_of(ROOT / "kubegrant.yaml", tmp_path)
        temporary = {"view": [grant("ann", "default", expires=(settings.now() + timedelta(days=9)).date())]}
        pod = {
            "image_pull_secrets": ["mirror"],
            "node_selector": {"pool_name": "1"},
            "tolerations": [{"key": "spot", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 5}],
        }
        RoleBindings(new_stack(tmp_path, app=app)[1], "teams", rbac_roles=temporary, expiry=pod)
        lifecycles = (node for node in app.node.find_all() if isinstance(node, ProjectLifecycle))
        given = [entry for each in lifecycles for entry in Declared.read(each._declared().to_json()).entries]
        if is_labelled:
            for stack in app.node.children:
                aspect(stack, label)
        app.synth()
        files = (Path(app.outdir, "stacks", stack.node.id, "cdk.tf.json") for stack in app.node.children)
        return given, [entry for file in files for entry in declared_in(json.loads(file.read_text()))]

    given, plain = declared(is_labelled=False)
    _, labelled = declared(is_labelled=True)
    assert plain == given
    assert {"Namespace", "CustomResourceDefinition", "CronJob", "Deployment"} <= {entry.item.kind for entry in plain}
    for before, after in zip(plain, labelled, strict=True):
        manifest = before.item.manifest()
        manifest["metadata"]["labels"] = {**before.item.labels, "centre": "c-42"}
        assert after.item.manifest() == manifest


def test_a_change_to_a_body_is_declared(tmp_path):
    from kubegrant import Operator, RoleBindings
    from kubegrant.terraform.framework import TerraformVariable

    app, stack = new_stack(tmp_path)
    group = TerraformVariable(stack, "group").string_value
    crds = [EXAMPLES / "crds/webservices.yaml"]
    operator = Operator(stack, "op", name="op", namespace="ops", image="op:1", crds=crds)
    operator.resources[0].add_override("manifest.spec.names.categories", ["all"])
    temporary = [grant("ann", "default", expires="2099-01-01T00:00:00Z"), grant("bob", "default")]
    teams = RoleBindings(stack, "teams", rbac_roles={"view": temporary})
    teams.resources[-1].put_subject([{"kind": "Group", "name": group}])

    config = synthesized(app)
    by_kind = {entry.item.kind: entry for entry in declared_in(config)}
    assert by_kind["CustomResourceDefinition"].item.body["spec"]["names"]["categories"] == ["all"]
    assert by_kind["RoleBinding"].is_unresolved
    assert [*config["locals"]["project_unresolved"].values()] == ["${var.group}"]


@pytest.mark.parametrize(
    ("index", "path", "value", "named"),
    [
        (0, "metadata.name", "other", "its name"),
        (0, "metadata.labels.example.com/centre", "c-42", "splits its path"),
        (0, "metadata.generate_name", "shop-", "metadata.generate_name"),
        (0, "wait_for_default_service_account", True, "wait_for_default_service_account"),
        (0, "lifecycle.ignore_changes", ["metadata"], "lifecycle.ignore_changes"),
        (0, "count", 0, "count"),
        (0, "provider", "kubernetes.other", "provider"),
        (1, "metadata.namespace", "other", "its namespace"),
        (1, "metadata.labels", "${var.labels}", "unresolved as a whole"),
        (1, "metadata.annotations.kubegrant/owner", "other", "kubegrant's own"),
        (1, "subject", "${var.subjects}", "`subjects` is unresolved"),
        (1, "count", 0, "count"),
        (1, "provider", "kubernetes.other", "provider"),
        (1, "lifecycle.ignore_changes", ["subject"], "ignore_changes"),
    ],
)
def test_an_override_that_the_steps_cannot_follow_stops_the_synth(index, path, value, named, tmp_path):
    from kubegrant import RoleBindings

    app, stack = new_stack(tmp_path)
    teams = RoleBindings(stack, "teams", namespaces=[{"name": "shop"}], rbac_roles={"view": [grant("devs", "shop")]})
    teams.resources[index].add_override(path, value)
    with pytest.raises(RuntimeError, match=f"{teams.resources[index].node.path}: .*{named}"):
        app.synth()
    assert not Path(app.outdir, "stacks/mine/cdk.tf.json").exists()


@pytest.mark.parametrize("layout", ["flat", "packed"])
def test_a_subject_that_would_outlast_its_grant_stops_the_synth(layout, tmp_path):
    from kubegrant import RoleBindings

    app, stack = new_stack(tmp_path)
    grants = [grant("devs", "shop", expires="2099-01-01")]
    [binding] = RoleBindings(stack, "teams", rbac_roles={"view": grants}, layout=layout).resources
    binding.put_subject([{"kind": "Group", "name": "oidc:devs"}])
    with pytest.raises(RuntimeError, match="oidc:devs was added with no end"):
        app.synth()


def test_checks_and_commands_see_a_namespace_and_a_subject_as_an_aspect_left_them(tmp_path, cli):
    from kubegrant import Checks, RoleBindings
    from kubegrant.terraform.framework import NamespaceV1, RoleBindingV1

    def visit(node):
        if isinstance(node, NamespaceV1):
            node.add_override("metadata.labels.env", "prod")
        elif isinstance(node, RoleBindingV1):
            node.put_subject([{"kind": "Group", "name": "interns"}])

    def app_with(*checks):
        app, stack = new_stack(tmp_path)
        RoleBindings(stack, "teams", namespaces=[{"name": "shop"}], rbac_roles={"edit": [grant("devs", "shop")]})
        Checks(stack, "checks", checks=checks)
        aspect(stack, visit)
        return app

    never = {"verb": "delete", "resource": "pods", "namespace_selector": {"env": "prod"}, "expected": "never"}
    with pytest.raises(RuntimeError, match="interns"):
        app_with(never).synth()

    app = app_with()
    app.synth()
    status, listed, _ = cli("grants", "--from", app.outdir)
    assert status == 0 and "interns" in listed and "Group devs" not in listed and "test_overrides.py:" in listed


def test_an_override_of_the_stack_counts_and_another_address_is_refused(tmp_path):
    from kubegrant import ClusterRole

    app, stack = new_stack(tmp_path)
    role = ClusterRole(stack, "reader", name="reader", rules=[PODS])
    stack.add_override("resource.kubernetes_cluster_role_v1.reader.rule", [PODS | {"verbs": ["watch"]}])
    [entry] = declared_in(synthesized(app))
    assert [rule.verbs for rule in entry.item.rules] == [("list",), ("watch",)]

    app, stack = new_stack(tmp_path)
    role = ClusterRole(stack, "reader", name="reader", rules=[PODS])
    role.resource.move_to_id("kubernetes_cluster_role_v1.other")
    with pytest.raises(RuntimeError, match="has moved"):
        app.synth()


def test_a_namespace_of_a_construct_can_be_passed_on_as_a_resource(tmp_path):
    from kubegrant import Role, RoleBindings
    from kubegrant.terraform.framework import TerraformOutput

    app, stack = new_stack(tmp_path)
    [namespace] = RoleBindings(stack, "teams", namespaces=[{"name": "shop"}], rbac_roles={}).resources
    _, later = new_stack(tmp_path, "later", app)
    Role(later, "reader", name="reader", namespace=namespace, rules=[PODS])
    TerraformOutput(later, "name", value=namespace.id)

    assert [entry.item.namespace for entry in declared_in(synthesized(app, "later"))] == ["shop"]
    [output] = synthesized(app)["output"].values()
    assert output["value"] == "${terraform_data.declared_namespace_shop}"
