"""Grants on the real control plane: given, changed and taken away."""

import pytest

from kubegrant import SpecError
from kubegrant.base.unknowns import Unknown, concat
from kubegrant.kube.owners import OWNER
from kubegrant.live.declared import Declared, declared_texts
from kubegrant.sandbox.processes import SandboxError
from tests.support import EXAMPLES, saved
from tests.support.cluster import make_namespaces, our_bindings, says
from tests.support.specs import grant
from tests.support.stacks import lose_state, new_stack, synthesized, without_steps

HOSTILE = [
    "${var.x}",
    "%{ if true }x%{ endif }",
    "$${a} $$${b} %%{c} $%{d} ${",
    '"quoted" \\ back\\n ${"x"}',
    "${TfToken[TOKEN.0]}",
    "#{TfToken[TOKEN.1]} &{TfToken[TOKEN.2]}",
    "-1.8881545897087626e+289",
    "研发部 Équipe",
]


def test_the_teams_file_grants_and_destroy_takes_it_all_away(kube_sandbox, kube_deployment, deploy):
    make_namespaces(kube_sandbox, "namespace1", "namespace2")
    deploy(EXAMPLES / "teams.tfvars")

    assert len(our_bindings(kube_sandbox)) == 7
    assert says(kube_sandbox, True, "list", "pods", groups=["123"], namespace="namespace1")
    assert says(kube_sandbox, True, "delete", "pods", groups=["123"], namespace="namespace2")
    assert says(kube_sandbox, True, "create", "roles.rbac.authorization.k8s.io", groups=["789"], namespace="default")
    assert not kube_sandbox.can("delete", "pods", groups=["123"], namespace="namespace1")
    assert not kube_sandbox.can("list", "pods", groups=["group1"], namespace="namespace1")
    assert kube_deployment.changes() == {}

    kube_deployment.destroy()
    assert our_bindings(kube_sandbox) == []
    assert says(kube_sandbox, False, "list", "pods", groups=["789"], namespace="default")


def test_each_edit_plans_only_itself(kube_sandbox, deploy, planned):
    def actions(spec):
        return [*without_steps(planned(spec)).values()]

    shop, cart = grant("Shpo", "default", "kube-public", group_id="id-1"), grant("cart", "default")
    deploy({"rbac_roles": {"view": [shop, cart], "edit": [cart]}})

    reordered = {"edit": [cart], "view": [cart, shop | {"namespaces": ["kube-public", "default"]}]}
    assert planned({"rbac_roles": reordered}) == {}
    added = {"rbac_roles": {"view": [grant("aaa", "default"), shop, cart], "edit": [cart]}}
    assert actions(added) == [["create"]]
    corrected = {"rbac_roles": {"view": [shop | {"group_name": "Shop"}, cart], "edit": [cart]}}
    assert actions(corrected) == [["update"], ["update"]]
    removed = {"rbac_roles": {"view": [shop, cart]}}
    assert actions(removed) == [["delete"]]

    deploy(removed)
    assert says(kube_sandbox, False, "delete", "pods", groups=["cart"], namespace="default")
    assert kube_sandbox.can("list", "pods", groups=["cart"], namespace="default")
    deploy({"rbac_roles": {}})
    assert our_bindings(kube_sandbox) == []


@pytest.mark.parametrize("layout", ["flat", "packed"])
def test_every_kind_of_grant_is_given_and_revoked(layout, kube_sandbox, kube_deployment, deploy, monkeypatch):
    web, cart = f"{layout}-web", f"{layout}-cart"
    crowd = [grant(f"crowd-{n}", web) for n in range(6)]
    robot = {"service_account": f"{web}/robot", "namespace_selector": {"tier": "web"}}
    base = {
        "namespaces": [{"name": web, "labels": {"tier": "web"}}, {"name": cart}],
        "bindings": {"layout": layout, "group_prefix": "oidc:"},
    }
    logs = {"api_groups": [""], "resources": ["pods/log"], "verbs": ["get"]}
    on_call = {"user": "on-call", "namespaces": [cart], "expires": "2030-01-31", "reason": "migration"}
    full = base | {
        "roles": [{"name": "logs", "namespace": cart, "rules": [logs]}],
        "rbac_roles": {
            "view": [*crowd, robot, grant("oidc:all", f"{layout}-*"), {"group_name": "audit", "cluster_wide": True}],
            "admin": [on_call],
            "Role/logs": [grant("support", cart)],
        },
    }
    granted = [
        (("list", "pods"), {"user": f"system:serviceaccount:{web}:robot", "namespace": web}),
        (("list", "pods"), {"groups": ["oidc:all"], "namespace": cart}),
        (("list", "pods"), {"groups": ["oidc:audit"]}),
        (("delete", "secrets"), {"user": "on-call", "namespace": cart}),
        (("get", "pods/log"), {"groups": ["oidc:support"], "namespace": cart}),
        *((("list", "pods"), {"groups": [f"oidc:crowd-{n}"], "namespace": web}) for n in (0, 2, 3, 5)),
    ]
    monkeypatch.setenv("KUBEGRANT_NOW", "2030-01-31T23:59:59Z")
    deploy(full)
    assert [who for what, who in granted if not says(kube_sandbox, True, *what, **who)] == []
    assert not kube_sandbox.can("list", "pods", user=f"system:serviceaccount:{web}:robot", namespace=cart)
    assert kube_deployment.changes() == {}

    monkeypatch.setenv("KUBEGRANT_NOW", "2030-02-01T00:00:00Z")
    deploy(base | {"rbac_roles": {"view": [crowd[1], crowd[4]], "admin": [on_call]}})
    assert [who for what, who in granted if not says(kube_sandbox, False, *what, **who)] == []
    assert all(kube_sandbox.can("list", "pods", groups=[f"oidc:crowd-{n}"], namespace=web) for n in (1, 4))
    kube_deployment.destroy()


def test_hand_edited_bindings_are_put_back(kube_sandbox, kube_deployment, deploy):
    grants = [grant("kept", "default"), {"service_account": "default/robot", "namespaces": ["kube-public"]}]
    spec = {"rbac_roles": {"view": grants}}

    def path(binding):
        return "/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}/rolebindings/{name}".format(
            **binding["metadata"]
        )

    deploy(spec)
    before = our_bindings(kube_sandbox)
    for binding in before:
        intruded = [{"kind": "ServiceAccount", "name": "x", "namespace": "y"}, {"kind": "User", "name": "intruder"}]
        kube_sandbox.cluster.patch(path(binding), {"subjects": intruded})
    assert says(kube_sandbox, True, "list", "pods", user="intruder", namespace="kube-public")

    deploy(spec)
    assert [each["subjects"] for each in our_bindings(kube_sandbox)] == [each["subjects"] for each in before]
    assert kube_deployment.changes() == {}

    # The provider can't undo this edit, so the binding is replaced.
    kube_sandbox.cluster.patch(path(before[1]), {"subjects": [{"kind": "User", "name": "intruder"}]})
    deploy(spec)
    assert [each["subjects"] for each in our_bindings(kube_sandbox)] == [each["subjects"] for each in before]
    kube_deployment.destroy()


def test_text_arrives_as_it_was_typed(kube_sandbox, kube_deployment, deploy, tmp_path):
    deploy(saved(tmp_path, {"rbac_roles": {"view": [grant(text, "default", reason=text) for text in HOSTILE]}}))

    arrived = [
        (each["subjects"][0]["name"], *(text for key, text in each["metadata"]["annotations"].items() if key != OWNER))
        for each in our_bindings(kube_sandbox)
    ]
    assert sorted(arrived) == sorted((text, text, text) for text in HOSTILE)
    assert kube_deployment.changes() == {}
    kube_deployment.destroy()


def test_real_tokens_resolve_beside_literal_text(kube_sandbox, kube_deployment, tmp_path):
    from cdktf import TerraformResource

    from kubegrant import Grant, RoleBindings

    def app_with(group_id, prefix=""):
        app, stack = new_stack(tmp_path)

        def known_at_apply(name, value):
            resource = TerraformResource(stack, name, terraform_resource_type="terraform_data")
            resource.add_override("input", value)
            return resource.get_string_attribute("output")

        identity, namespace = known_at_apply("group", group_id), known_at_apply("namespace", "kube-public")
        grants = [
            Grant(group_name="shop", group_id=identity, namespaces=[namespace]),
            {"user": '${literal} "$' + identity, "namespaces": ["default"]},
            {"service_account": f"{namespace}/robot", "namespaces": ["default"]},
        ]
        RoleBindings(stack, "teams", rbac_roles={"view": grants}, group_prefix=prefix)
        return app

    kube_deployment.deploy(app_with("oidc:id-7", "oidc:"))
    subjects = {(each["metadata"]["namespace"], each["subjects"][0]["name"]) for each in our_bindings(kube_sandbox)}
    assert subjects == {("kube-public", "oidc:id-7"), ("default", '${literal} "$oidc:id-7'), ("default", "robot")}
    assert says(kube_sandbox, True, "list", "pods", user="system:serviceaccount:kube-public:robot", namespace="default")

    kube_deployment.load(app_with("oidc:id-7", "oidc:"))  # with other token numbers
    assert kube_deployment.changes() == {}
    with pytest.raises(SandboxError, match="A token resolves to system:masters"):
        kube_deployment.deploy(app_with("system:authenticated"))
    assert not kube_sandbox.can("list", "pods", groups=["system:authenticated"], namespace="kube-public")
    kube_deployment.deploy(new_stack(tmp_path)[0])
    assert our_bindings(kube_sandbox) == []


@pytest.mark.parametrize(("key", "broad"), [("group_id", "system:authenticated"), ("user", "system:anonymous")])
def test_no_token_of_a_packed_binding_may_be_broad(key, broad, kube_deployment, tmp_path):
    from cdktf import TerraformLocal

    from kubegrant import RoleBindings

    app, stack = new_stack(tmp_path)
    tokens = [TerraformLocal(stack, id, name).as_string for id, name in (("a", "ann"), ("b", broad), ("c", "cy"))]
    grants = [{key: token, "namespaces": ["default"]} for token in tokens]
    RoleBindings(stack, "teams", rbac_roles={"view": grants}, layout="packed")
    with pytest.raises(SandboxError, match="A token resolves to system:masters"):
        kube_deployment.deploy(app)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "form"),
    [("namespaces", "list_value"), ("cluster_wide", "boolean_value"), ("user", "value"), ("user", "number_value")],
)
def test_a_token_that_is_no_text_is_refused_by_name(key, form, tmp_path):
    from cdktf import TerraformVariable

    from kubegrant import RoleBindings

    _, stack = new_stack(tmp_path)
    grant = {"user": "ann", "namespaces": ["default"], key: getattr(TerraformVariable(stack, "v"), form)}
    with pytest.raises(SpecError, match=f"{key}: a Terraform token can stand only for text"):
        RoleBindings(stack, "teams", rbac_roles={"view": [grant]})


def test_lost_state_keeps_no_grant_from_being_revoked(kube_sandbox, kube_deployment, deploy):
    deploy({"rbac_roles": {"view": [grant("kept", "default"), grant("revoked", "default")]}})
    lose_state(kube_deployment)
    deploy({"rbac_roles": {"view": [grant("kept", "default")]}})
    assert [each["subjects"][0]["name"] for each in our_bindings(kube_sandbox)] == ["kept"]
    kube_deployment.destroy()


def test_a_token_from_another_stack_resolves(kube_sandbox, kube_deployment, tmp_path):
    from cdktf import TerraformResource

    from kubegrant import RoleBindings

    app, directory = new_stack(tmp_path, "directory")
    made = TerraformResource(directory, "group", terraform_resource_type="terraform_data")
    made.add_override("input", "id-9")
    grants = [grant("shop", "default", group_id=made.get_string_attribute("output"))]
    RoleBindings(new_stack(tmp_path, "teams", app)[1], "teams", rbac_roles={"view": grants}, group_prefix="oidc:")
    kube_deployment.deploy(app)
    assert says(kube_sandbox, True, "list", "pods", groups=["oidc:id-9"], namespace="default")
    kube_deployment.destroy()


def test_two_constructs_never_revoke_for_each_other(kube_sandbox, kube_deployment, tmp_path):
    from kubegrant import RoleBindings

    def app_with(*ids):
        app, stack = new_stack(tmp_path)
        for id in ids:
            RoleBindings(
                stack, id, rbac_roles={"view": [grant("both", "default"), grant(id, "default")]}, layout="packed"
            )
        return app

    kube_deployment.deploy(app_with("a.b", "ab"))
    kube_deployment.deploy(app_with("ab"))
    assert says(kube_sandbox, False, "list", "pods", groups=["a.b"], namespace="default")
    assert kube_sandbox.can("list", "pods", groups=["both"], namespace="default")
    kube_deployment.destroy()


@pytest.mark.slow
@pytest.mark.parametrize("attribute", [None, "value", "string_value"])
def test_the_error_for_a_variable_has_lines_that_read_its_file(attribute, tmp_path, monkeypatch):
    from kubegrant import RoleBindings, SpecError
    from kubegrant.terraform.framework import TerraformVariable

    app, stack = new_stack(tmp_path)
    variable = TerraformVariable(stack, "team_roles", type="any")
    with pytest.raises(SpecError) as refusal:
        RoleBindings(stack, "refused", rbac_roles=getattr(variable, attribute) if attribute else variable)
    lines = str(refusal.value).split("`")[1::2]

    text = (EXAMPLES / "teams.tfvars").read_text().replace("rbac_roles", "team_roles").replace('"123"', "123")
    (tmp_path / "terraform.tfvars").write_text(f'region = "westeurope"\n{text}')
    monkeypatch.chdir(tmp_path)
    exec("\n".join(lines), names := {})
    RoleBindings(stack, "teams", rbac_roles=names["rbac_roles"])
    bindings = synthesized(app)["resource"]["kubernetes_role_binding_v1"].values()
    assert len(lines) == 2 and len(bindings) == 7
    assert {binding["subject"][0]["name"] for binding in bindings} == {"123", "456", "789"}


@pytest.mark.slow
def test_a_token_in_a_loaded_dict_is_its_value(tmp_path):
    from kubegrant import Access, load
    from kubegrant.terraform.framework import TerraformVariable

    def bindings():
        app, stack = new_stack(tmp_path)
        group = TerraformVariable(stack, "group").string_value
        grants = [
            grant("shop", "default", group_id=group),
            {"user": f"{group}@${{literal}}", "namespaces": ["default"]},
        ]
        Access(stack, "access", load({"rbac_roles": {"view": grants}}))
        return synthesized(app)["resource"]["kubernetes_role_binding_v1"]

    first = bindings()
    names = {binding["subject"][0]["name"] for binding in first.values()}
    assert names == {"${var.group}", concat(Unknown("${var.group}"), "@${literal}").template}
    assert bindings() == first  # though the Tokens now have other numbers


@pytest.mark.slow
def test_a_stack_has_one_owner_though_a_construct_names_no_project(tmp_path):
    from kubegrant import RoleBindings

    app, stack = new_stack(tmp_path)
    RoleBindings(stack, "before", rbac_roles={"view": [grant("first", "default")]})
    RoleBindings(stack, "named", rbac_roles={}, project="acme")
    RoleBindings(stack, "after", rbac_roles={"view": [grant("second", "default")]})
    declared = Declared.read(declared_texts(synthesized(app))[""])
    assert (declared.project, [entry.stack for entry in declared.entries]) == ("acme", ["stack:mine"] * 2)
