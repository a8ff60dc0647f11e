"""The full example: with OpenTofu, as the documented deploying identity, and under the addresses that were released."""

import json
from pathlib import Path

import pytest

from kubegrant.sandbox.argocd import start_argocd
from kubegrant.sandbox.processes import eventually
from kubegrant.sources.terraform.project_steps import as_declared
from tests.support import EXAMPLES, ROOT, written
from tests.support.cluster import live, our_bindings, says
from tests.support.stacks import app_of

RELEASED = Path(__file__).parent / "released"
OPERATOR = "system:serviceaccount:labhub-operator:webservice-controller"


@pytest.fixture(autouse=True)
def before_the_examples_grant_expires(monkeypatch):
    monkeypatch.setenv("KUBEGRANT_NOW", "2027-01-01T00:00:00Z")


def test_it_deploys_changes_and_retires(kube_sandbox, kube_deployment, deploy, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    example = (ROOT / "kubegrant.yaml").read_text()
    kube_deployment.engine = "tofu"
    with start_argocd(kube_sandbox, "openshift-gitops") as argocd:
        kube_sandbox.kubectl("apply", f"--filename={EXAMPLES / 'deployer.yaml'}")
        credential = kube_sandbox.kubectl("create", "token", "kubegrant", "--namespace=kube-system").strip()
        monkeypatch.setenv("KUBECONFIG", str(kube_sandbox.kubeconfig_with(credential)))

        deploy(example)
        assert kube_deployment.changes() == {}
        for check in json.loads((EXAMPLES / "permissions.json").read_text())["checks"]:
            resource = check["resource"].replace("webservices", "webservices.apps.labhub.io")
            resource = resource.replace("clusterrolebindings", "clusterrolebindings.rbac.authorization.k8s.io")
            asked = {"user": OPERATOR, "namespace": check.get("namespace", "")}
            assert says(kube_sandbox, check["expected"] == "yes", check["verb"], resource, **asked), check
        token = argocd.token_of("ci-bot")
        eventually(lambda: argocd.status(token) == 200, "Argo CD to accept the token")

        for old, new in (
            ("v0.1.0", "v0.2.0"),
            ("tier: web", "tier: front"),
            ("Shop Developers", "Shop"),
            ("[get, list]", "[get]"),
            ("cluster_scoped_namespaces: []", "cluster_scoped_namespaces: [openshift-gitops, other]"),
            ("720h", "700h"),
        ):
            assert old in example
            example = example.replace(old, new)
        deploy(example)
        token = argocd.token_of("ci-bot")
        eventually(lambda: argocd.status(token) == 200, "Argo CD to accept the new token")

        deploy(example + "clusters: [{name: default, context: sandbox, retired: true}]\n")
        assert kube_deployment.stacks.index("instances") < kube_deployment.stacks.index("operators")
        eventually(lambda: argocd.status(token) == 401, "the token to die")
    assert our_bindings(kube_sandbox) == []
    assert says(kube_sandbox, False, "list", "webservices.apps.labhub.io", user=OPERATOR)
    assert live(kube_sandbox, "crd", "webservices.apps.labhub.io")
    assert live(kube_sandbox, "namespace", "team-shop")["status"]["phase"] == "Active"


def test_its_audit_passes_with_no_acceptance_to_spare(cli):
    status, out, err = cli("audit", "--from", ROOT / "kubegrant.yaml", "--format=json")
    assert (status, json.loads(out)["stale_acceptances"], err) == (0, [], "")


def stored_names(app):
    """Each address, with the names in it that a cluster or a state file keeps."""
    for stack in app.node.children:
        for kind, resources in as_declared(stack.to_terraform().get("resource", {})).items():
            for name, resource in resources.items():
                metadata = resource.get("metadata") or resource.get("manifest", {}).get("metadata", {})
                [metadata] = metadata if isinstance(metadata, list) else [metadata]  # cdktn has lists for some kinds
                manager = resource.get("field_manager")
                kept = (
                    metadata.get("namespace"),
                    metadata.get("name"),
                    manager["name"] if isinstance(manager, dict) else manager,
                    resource.get("provider"),
                )
                yield " ".join([stack.node.id, f"{kind}.{name}", *filter(None, kept)])


def is_let_go(line, app):
    """Returns whether Terraform drops the released resource from its state, and deletes nothing in the cluster."""
    stack, address, *names = line.split()
    config = app.node.find_child(stack).to_terraform()
    if address.startswith("terraform_data.keep_"):  # a guard refuses every plan unless its alias is still there
        return {"alias": names[0].removeprefix("terraform.")} in config["provider"]["terraform"]
    return {"from": address, "lifecycle": {"destroy": False}} in config.get("removed", ())


@pytest.mark.slow
def test_released_addresses_and_names_never_change(tmp_path):
    """A changed address destroys and recreates."""
    (tmp_path / "examples").symlink_to(EXAMPLES)
    # That release had no expiry jobs. A grant that gets one moves to a new binding, behind a bridge.
    spec = (RELEASED / "0.1.yaml").read_text() + "expiry: {enforce: deploy}\n"
    app = app_of(written(tmp_path, spec), tmp_path)
    gone = {*(RELEASED / "0.1.txt").read_text().splitlines()} - {*stored_names(app)}
    assert [line for line in sorted(gone) if not is_let_go(line, app)] == []
