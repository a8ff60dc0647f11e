"""`kubegrant deploy`, with the real framework, Terraform and API server."""

import os
import re
import shutil
import signal
import subprocess
from unittest.mock import Mock, patch

import pytest
import yaml

from kubegrant.kube.cluster.connection import ClusterError
from kubegrant.kube.markers import OURS
from kubegrant.kube.owners import SPEC_PARTS
from kubegrant.sandbox.argocd import start_argocd
from kubegrant.sandbox.processes import eventually
from tests.support import ROOT, saved, written
from tests.support.apps import AppFolder
from tests.support.cluster import bindings_path, create_bindings, says, stored_bindings
from tests.support.deploys import DEPLOYERS_OWN, DeployedProject, deployers_kubeconfig
from tests.support.manifests import binding, group, user
from tests.support.specs import argocd_spec, grant, granting
from tests.support.teams import quota

ALONE = ("--ignore-missing-stack-dependencies", "--auto-approve")


@pytest.fixture
def sandbox(shared_sandbox):
    return shared_sandbox.pristine()


def may_list_pods(sandbox, expected, group, namespace="default"):
    return says(sandbox, expected, "list", "pods", groups=[group], namespace=namespace)


def viewers(*groups):
    return granting(view=[grant(group, "default", reason="support") for group in groups])


@pytest.mark.slow
def test_only_what_differs_is_deployed_and_no_failure_stops_a_revocation(cli, sandbox, tmp_path, monkeypatch):
    cli("init", tmp_path / "project")
    project = DeployedProject(tmp_path / "project", sandbox, deployers_kubeconfig(sandbox))
    project.write(viewers("stays", "a", "b", "c", "old-name"))
    assert "add --yes" in project.deploy(2, "--cluster=default")
    project.answer("no", expected=1)
    assert not stored_bindings(sandbox, "default")
    output = project.answer("yes", expected=0)
    assert "gains view in default" in output and "Stacks to deploy: access\n" in output
    assert may_list_pods(sandbox, True, "stays")
    shutil.rmtree(tmp_path / "out")  # as on a new runner
    assert project.is_settled()

    # Somebody else's binding is drift, and no reason to deploy.
    create_bindings(sandbox, binding("edit", user("eve"), name="hotfix", namespace="default"))
    output = project.deploy(1, JSII_NODE="false")
    assert "Nothing to deploy" in output and "RoleBinding default/hotfix" in output
    assert project.deploy(1, "--dry-run") == output
    sandbox.cluster.request("DELETE", bindings_path("default", "hotfix"))

    create_bindings(sandbox, binding("view", group("a"), name="twin", namespace="default"))
    project.write(granting(view=[grant("stays", "default"), grant("joiner", "nowhere")]))
    output = project.deploy(4, "--dry-run")
    assert re.findall(r"! (.*) keeps view through (.*),", output) == [("Group a", "RoleBinding default/twin")]
    assert "! Namespace nowhere does not exist" in output
    sandbox.cluster.request("DELETE", bindings_path("default", "twin"))

    project.write(viewers("stays", "b", "c", "old-name") | {"rbac_rols": {}})
    assert "not revoked: RoleBinding default/view-a-" in project.deploy(2)
    written(project.folder, "rbac_roles: [", "kubegrant.yaml")
    assert "nothing was revoked" in project.deploy(2)
    project.write(viewers("stays", "a", "b", "c", "old-name"))

    # An edit by hand is undone, with the change of a name.
    [name] = [name for name in stored_bindings(sandbox, "default") if "stays" in name]
    sandbox.cluster.patch(bindings_path("default", name), {"subjects": [user("eve")]})
    assert project.due() == ["access"]
    assert "~ objects of access have changed in the cluster" in project.deploy(3, "--dry-run")
    project.write(viewers("stays", "a", "b", "c", "new-name"))
    output = project.deploy()
    assert "revoked:" not in output  # Terraform has replaced the name, and nothing was taken before that
    assert all(may_list_pods(sandbox, name != "old-name", name) for name in ("stays", "old-name", "new-name"))
    assert project.is_settled()

    check = {"as_group": "joiner", "verb": "list", "resource": "pods", "namespace": "default", "expected": "no"}
    project.write(viewers("stays", "b", "c", "joiner") | {"checks": [check]})
    assert "checks[0]" in project.deploy(2, JSII_NODE="false")
    assert may_list_pods(sandbox, False, "a") and may_list_pods(sandbox, False, "joiner")

    project.write(viewers("stays", "c") | {"roles": [{"name": "broken"}]})
    assert "roles[0]" in project.deploy(2, JSII_NODE="false")
    assert may_list_pods(sandbox, False, "b")

    project.write(granting(view=[grant("stays", "default"), grant("joiner", "nowhere")]))
    output = project.deploy(2)
    assert 'namespaces "nowhere" not found' in output and "deploy.log" in output
    assert may_list_pods(sandbox, False, "c") and may_list_pods(sandbox, True, "stays")

    # One of the comparison's requests gets no answer, and then the spec can't be deployed either.
    monkeypatch.setattr("kubegrant.live.due.find_drift", Mock(side_effect=ClusterError("timed out")))
    monkeypatch.chdir(project.folder)
    with patch.dict(os.environ, project.env):
        project.write(viewers("joiner"))
        assert cli("deploy", "--dry-run")[0] == 2
        project.write(viewers("joiner") | {"checks": [check]})
        assert cli("deploy", "--yes")[0] == 2
    assert may_list_pods(sandbox, False, "stays")


@pytest.mark.slow
def test_an_emptied_stack_runs_once_more_in_a_project_with_the_released_files(cli, sandbox, tmp_path):
    folder = tmp_path / "project"
    cli("init", folder)
    shutil.copytree(ROOT / "tests/released/0.1.1/project", folder, dirs_exist_ok=True)
    with start_argocd(sandbox, "argocd") as argocd:
        project = DeployedProject(folder, sandbox, deployers_kubeconfig(sandbox, "argocd"))
        argocds_own = [{"namespaces": ["argocd"], "reason": "Argo CD's"}]
        common = viewers("devs") | {"unmanaged": DEPLOYERS_OWN["unmanaged"] + argocds_own}
        users, admins = {"bot": {"roles": ["readonly"]}}, {"group_name": "sre", "roles": ["admin"], "reason": "on call"}
        project.write(common | argocd_spec("argocd", users, grants=[admins]))
        assert "Stacks to deploy: access, users\n" in project.deploy()
        token = argocd.token_of("bot")
        eventually(lambda: argocd.status(token) == 200, "Argo CD to accept the token")
        assert project.is_settled()

        project.write(common | argocd_spec("argocd", users, grants=[admins, admins | {"group_name": "joiners"}]))
        review = project.deploy(3, "--dry-run")
        assert "joiners: gains" in review and not re.search(r"\b(sre|bot|devs)\b", review), review
        project.write(common | argocd_spec("argocd", users))
        assert "argocd/sre loses" in project.deploy(3, "--dry-run")

        project.write(common | argocd_spec("argocd", users, grants=[admins]))
        sandbox.kubectl("delete", "secret", "bot-local-user", "--namespace=argocd")
        assert project.due() == ["users"]

        project.write(common)
        assert "Stacks to deploy: users\n" in project.deploy()
        eventually(lambda: argocd.status(token) == 401, "the token to die")
        assert project.is_settled()

    # The app's code is part of what is declared.
    code = folder / "stacks/__init__.py"
    own = 'TerraformResource(app.node.children[0], "own", terraform_resource_type="terraform_data")'
    code.write_text(code.read_text().replace("return app", f"from cdktf import TerraformResource; {own}; return app"))
    assert project.due() == ["crds"]


@pytest.mark.slow
def test_a_cluster_that_fails_holds_up_no_other_and_one_that_is_dropped_is_named(cli, sandbox, tmp_path):
    cli("init", tmp_path / "project", "--framework=cdktn")
    project = DeployedProject(tmp_path / "project", sandbox, sandbox.kubeconfig)
    clusters = [{"name": "lost", "context": "not-in-the-kubeconfig"}, {"name": "dev", "context": "sandbox"}]
    project.write(viewers("devs") | {"clusters": clusters})
    assert project.deploy(0, "--list") == "lost\tnot-in-the-kubeconfig\ndev\tsandbox\n"
    output = project.deploy(2)
    assert "Failed in lost." in output and "Deployed in dev." in output
    assert may_list_pods(sandbox, True, "devs")
    assert "lost" not in project.deploy(0, "--cluster=dev", "--yes", JSII_NODE="false")

    # Now it is Terraform that fails, since the context leads to the other cluster's server.
    twin = {"name": "lost", "context": "twin", "without": {"rbac_roles": ["view"]}}
    config = yaml.safe_load(sandbox.kubeconfig.read_text())
    config["contexts"].append(config["contexts"][0] | {"name": "twin"})
    project.env["KUBECONFIG"] = str(saved(tmp_path, config, "kubeconfig.yaml"))
    project.write(viewers("joiner") | {"clusters": [twin, clusters[1]]})
    output = project.deploy(2)
    assert "the stack lost-access failed" in output and "Deployed in dev." in output, output
    assert may_list_pods(sandbox, False, "devs") and may_list_pods(sandbox, True, "joiner")

    project.write(viewers("joiner") | {"clusters": clusters[1:]})
    assert "lost: this cluster is no longer declared" in project.deploy()


@pytest.mark.slow
def test_a_deploy_tells_what_it_does_to_namespaces_and_accounts_and_then_settles(cli, sandbox, tmp_path):
    def spec(role, *namespaces):
        annotations = {"eks.amazonaws.com/role-arn": f"arn:aws:iam::123456789012:role/{role}"}
        adopted = {"name": "by-hand", "namespace": "default", "role": "view", "subjects": [{"user": "ann"}]}
        return {
            "namespaces": [*namespaces],
            "service_accounts": [{"name": "app", "namespace": "default", "annotations": annotations}],
            "adopted": [adopted],
        }

    cli("init", tmp_path / "project")
    project = DeployedProject(tmp_path / "project", sandbox, sandbox.kubeconfig)
    create_bindings(sandbox, binding("view", user("ann"), user("eve"), name="by-hand", namespace="default"))
    labels = {"tier": "web", "pod-security.kubernetes.io/enforce": "restricted"}
    guards = {"manifests": [quota("leaves", pods="1")]}
    project.write(spec("reader", {"name": "tells", "labels": labels}, {"name": "leaves"}) | guards)
    # Until it is adopted, no revocation reaches a binding, so a subject that it is to lose is still drift.
    assert "RoleBinding default/by-hand grants ClusterRole view to User eve" in project.deploy(4, "--dry-run")
    project.deploy()
    # The stacks ran side by side, so none may have written to the cache of providers.
    logs = [log.read_text() for log in tmp_path.glob("out/stacks/*/deploy.log")]
    assert len(logs) == len(SPEC_PARTS) and not any("Installing hashicorp" in log for log in logs)
    assert project.is_settled()

    project.write(spec("writer", {"name": "tells", "labels": labels}, {"name": "leaves"}) | guards)
    assert "Namespace" not in project.deploy(3, "--dry-run")

    project.write(spec("writer", {"name": "tells"}))
    output = project.deploy()
    assert "role/writer, in place of the AWS role" in output and "access changes." not in output
    assert "Pod Security in tells goes from restricted" in output
    assert "Namespace tells loses the label tier" in output
    assert "= Namespace leaves is no longer declared, and stays" in output
    assert "= ResourceQuota leaves/default is no longer declared, and stays with its namespace" in output
    assert "default" in sandbox.kubectl("get", "resourcequotas", "--namespace=leaves")
    assert project.is_settled()


@pytest.mark.slow
def test_what_only_the_state_knows_is_not_taken_for_settled(cli, sandbox, tmp_path):
    cli("init", tmp_path / "project")
    project = DeployedProject(tmp_path / "project", sandbox, sandbox.kubeconfig)
    most = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "most", "namespace": "default"}}
    first = viewers("devs") | {"manifests": [most | {"spec": {"hard": {"pods": "1"}}}]}
    project.write(first)
    assert project.due() == ["access"]
    # An earlier release did not say whose a binding is, so any stack may have made this one.
    earlier = binding("view", user("ann"), name="earlier", namespace="default")
    earlier["metadata"]["labels"] = OURS
    create_bindings(sandbox, earlier)
    assert sorted(project.due(4)) == sorted(SPEC_PARTS)
    sandbox.cluster.request("DELETE", bindings_path("default", "earlier"))
    project.deploy()

    project.write(viewers("devs") | {"manifests": [most | {"spec": {"hard": {"pods": "2"}}}]})
    assert "~ ResourceQuota default/most" in project.deploy(3, "--dry-run")
    project.write(viewers("devs"))
    assert "- ResourceQuota default/most is no longer declared, and is deleted" in project.deploy(3, "--dry-run")

    # No comparison lists this kind unless it is declared.
    unusual = {"apiVersion": "v1", "kind": "Endpoints", "metadata": {"name": "back-door", "namespace": "default"}}
    project.write(first | {"manifests": [*first["manifests"], unusual]})
    subprocess.run(["cdktf", "deploy", "access", *ALONE], cwd=project.folder, env=project.env, check=True)
    assert "back-door" in sandbox.kubectl("get", "endpoints", "--namespace=default")
    project.write(first)
    project.deploy()
    assert "back-door" not in sandbox.kubectl("get", "endpoints", "--namespace=default")
    assert project.is_settled()

    # Nothing shows how far a failed deploy got.
    project.write(viewers("devs", "joiner") | {"manifests": first["manifests"]})
    project.deploy(2, TERRAFORM_BINARY_NAME="false")
    project.write(first)
    assert project.due() == ["access"]


@pytest.mark.slow
def test_a_value_that_terraform_reads_is_never_taken_for_unchanged(sandbox, tmp_path):
    group = written(tmp_path, "leaver", "group.txt")
    app = AppFolder(tmp_path / "app").write(f"""
        from cdktf import Fn, TerraformLocal
        stack = new_stack("teams")
        group = TerraformLocal(stack, "group", Fn.file({str(group)!r})).as_string
        grants = [Grant(group_name="on call", group_id=group, namespaces=["default"])]
        RoleBindings(stack, "teams", rbac_roles={{"view": grants}}, project="acme")
    """)
    project = DeployedProject(app.path, sandbox, sandbox.kubeconfig)
    project.deploy()
    assert may_list_pods(sandbox, True, "leaver")
    group.write_text("joiner")
    project.deploy()
    assert may_list_pods(sandbox, False, "leaver") and may_list_pods(sandbox, True, "joiner")


APP = """
    stack = new_stack("teams")
    grants = [Grant(group_name=name, namespaces=["default"]) for name in os.environ["GROUPS"].split()]
    RoleBindings(stack, "teams", rbac_roles={"view": grants}, project="acme")
    check = dict(as_group="banned", verb="list", resource="pods", namespace="default", expected=False)
    Checks(stack, "checks", checks=[check])
    if os.environ.get("SLOW"):
        own = TerraformResource(new_stack("own"), "own", terraform_resource_type="terraform_data")
        own.add_override("provisioner", [{"local-exec": {"command": os.environ["SLOW"]}}])
        stack.add_dependency(TerraformStack.of(own))
"""


@pytest.mark.slow
@pytest.mark.parametrize("stopping", ["SIGTERM", "SIGHUP"])
def test_an_app_is_judged_by_what_it_declares_now_and_a_stopped_deploy_still_revokes(stopping, sandbox, tmp_path):
    app = AppFolder(tmp_path / "app").write(APP)
    project = DeployedProject(app.path, sandbox, sandbox.kubeconfig)
    assert "Stacks to deploy: teams\n" in project.deploy(GROUPS="stays a b")
    assert "Nothing to deploy" in project.deploy(GROUPS="stays a b", TERRAFORM_BINARY_NAME="false")

    assert "checks[0]" in project.deploy(2, GROUPS="stays b banned")
    assert may_list_pods(sandbox, False, "a") and may_list_pods(sandbox, False, "banned")

    started = tmp_path / "started"
    process = project.start("--yes", GROUPS="stays joiner", SLOW=f"touch {started}; exec sleep 600")
    try:
        eventually(started.exists, "Terraform to start the slow resource", seconds=300)
    finally:
        process.send_signal(signal.Signals[stopping])
    output, _ = process.communicate()
    assert process.returncode == 130 and "only Terraform can compare all of own" in output, output
    assert "was stopped part-way" in output
    assert all(may_list_pods(sandbox, name == "stays", name) for name in ("stays", "b", "joiner"))
    assert not [*tmp_path.rglob("*.lock.info")]
