import json

import pytest

from tests.support import saved, written
from tests.support.manifests import binding, manifest, manifest_list, role, rule, service_account, user
from tests.support.specs import loaded

ROLE_ARN = {"eks.amazonaws.com/role-arn": "arn:aws:iam::123456789012:role/ci"}
HELM = {"app.kubernetes.io/managed-by": "Helm"}


def account(name, namespace="shop", **metadata):
    found = manifest("ServiceAccount", name)
    return found | {"metadata": {"name": name, "namespace": namespace, **metadata}}


@pytest.fixture
def imported(cli, tmp_path, monkeypatch):
    """A function that imports manifests beside a spec, and returns the proposal and stderr."""

    def run(*manifests, spec="project: acme", options=()):
        monkeypatch.setenv("KUBEGRANT_CONFIG", str(written(tmp_path, spec)))
        dump = saved(tmp_path, manifest_list(*manifests), "dump.yaml")
        status, text, said = cli("import", "--from", dump, "--format=json", *options)
        assert status == 0
        loaded(json.loads(text))
        return json.loads(text), said

    return run


def names(proposal, section):
    return [entry["name"] for entry in proposal.get(section, ())]


def test_the_keys_of_people_are_captured_and_those_of_programs_are_not(imported):
    labels = {"cost-centre": "0123", "istio-injection": "enabled", "empty": ""}
    notes = {"owner": "${ann}\nand {team}", "empty": ""}
    of_programs = {"kubectl.kubernetes.io/last-applied-configuration": "{}", "openshift.io/sa.scc.uid-range": "1/1"}
    pull_secrets = [{"name": "registry"}, {"name": "quiet-dockercfg-x7k2p"}]
    proposal, said = imported(
        manifest(
            "Namespace",
            "shop",
            labels=labels | {"kubernetes.io/metadata.name": "shop", "app.kubernetes.io/managed-by": "manual"},
            annotations=notes | of_programs,
        ),
        account("ci", annotations=ROLE_ARN),
        account("quiet") | {"automountServiceAccountToken": False, "imagePullSecrets": pull_secrets},
    )
    assert proposal["namespaces"] == [{"name": "shop", "labels": labels, "annotations": notes}]
    assert proposal["service_accounts"] == [
        {"name": "ci", "namespace": "shop", "adopt": True, "automount_token": True, "annotations": ROLE_ARN},
        {
            "name": "quiet",
            "namespace": "shop",
            "adopt": True,
            "automount_token": False,
            "image_pull_secrets": ["registry"],
        },
    ]
    assert said == "3 adopted, 0 converted, 0 skipped\n"


def test_an_annotation_that_a_spec_cant_hold_is_listed_and_the_rest_is_adopted(imported):
    proposal, said = imported(manifest("Namespace", "shop", annotations={"long": "x" * 5000, "owner": "ann"}))
    assert proposal["namespaces"] == [{"name": "shop", "annotations": {"owner": "ann"}}]
    assert "skipped the annotation long of Namespace shop" in said


def test_what_is_kubernetes_own_is_counted_unless_it_has_an_identity(imported):
    proposal, said = imported(
        manifest("Namespace", "kube-system"),
        account("default"),
        account("job-controller", "kube-system"),
        account("autoscaler", "kube-system", annotations=ROLE_ARN),
        account("default", "pay", annotations=ROLE_ARN),
        account("charted", labels=HELM),
        manifest("Namespace", "charted", labels=HELM),
        account("going", deletionTimestamp="2030-01-01T00:00:00Z"),
        manifest("ServiceAccount", "of-another-api", api_version="iam.example.com/v1"),
    )
    assert names(proposal, "namespaces") == names(proposal, "service_accounts") == []
    assert [entry["object"] for entry in proposal["x-skipped"]] == [
        "ServiceAccount kube-system/autoscaler",
        "ServiceAccount pay/default",
        "ServiceAccount shop/going",
    ]
    assert said.endswith("\n0 adopted, 0 converted, 3 skipped, 3 left to Kubernetes\n")


def test_what_the_spec_declares_or_leaves_to_others_is_not_adopted(imported):
    spec = """
namespaces: [{name: old, existing: true}]
service_accounts: [{name: ci, namespace: shop}]
unmanaged: [{namespaces: ["preview-*"], reason: CI makes them}, {binding: deployer, reason: its own}]
"""
    proposal, said = imported(
        *(manifest("Namespace", name) for name in ("old", "shop", "preview-7")),
        *(account("ci"), account("web"), account("web", "preview-7")),
        *(binding("edit", user("ann"), name="ann", namespace=name) for name in ("shop", "preview-7")),
        binding("admin", user("ci"), name="deployer"),
        spec=spec,
    )
    adopted = [names(proposal, section) for section in ("namespaces", "service_accounts", "adopted")]
    assert adopted == [["shop"], ["web"], ["ann"]]
    assert "skipped RoleBinding preview-7/ann: it is unmanaged: CI makes them" in said
    assert "so this may repeat what it declares" in imported(account("ci"), spec=spec + "rols: []")[1]


@pytest.mark.parametrize("options", [[], ["-n", "ci"]])
def test_nothing_that_the_deployer_needs_is_adopted(options, imported):
    deployer, reads = service_account("deployer", "ci"), rule("get", "secrets")
    proposal, said = imported(
        *(account("deployer", "ci"), account("builder", "ci"), role("deployer", reads)),
        *(role(name, reads, namespace="ci") for name in ("state", "builder")),
        binding("deployer", deployer, name="deployer"),
        binding("state", deployer, name="deployer", namespace="ci", role_kind="Role"),
        binding("builder", service_account("builder", "ci"), name="builder", namespace="ci", role_kind="Role"),
        spec="unmanaged: [{binding: deployer, reason: its own}]",
        options=options,
    )
    adopted = [names(proposal, section) for section in ("service_accounts", "cluster_roles", "roles", "adopted")]
    assert adopted == [["builder"], [], ["builder"], ["builder"]]
    assert "skipped Role ci/state: RoleBinding ci/deployer needs it, and is unmanaged" in said


@pytest.mark.parametrize("scope", ['namespaces: ["shop-*"]', "namespace_selector: {env: prod}"])
def test_an_imported_namespace_gives_nobody_access(scope, imported):
    proposal, said = imported(
        manifest("Namespace", "shop-prod", labels={"env": "prod"}),
        manifest("Namespace", "tools", labels={"kubegrant/team": "shop"}),
        spec=f"rbac_roles: {{edit: [{{user: ann, {scope}}}]}}",
    )
    assert proposal["namespaces"] == [{"name": "tools"}]
    assert ":1: rbac_roles.edit[0] would then reach it" in said


@pytest.mark.parametrize(
    ("options", "expected"),
    [(["-n", "shop"], ["shop", "web"]), (["--ignore=shop", "--ignore=shop/*"], ["pay", "api"]), (["--no-roles"], [])],
)
def test_the_options_choose_among_them_too(options, expected, imported):
    namespaces = (manifest("Namespace", name) for name in ("shop", "pay"))
    proposal, _ = imported(*namespaces, account("web"), account("api", "pay"), options=options)
    assert names(proposal, "namespaces") + names(proposal, "service_accounts") == expected
