"""The scripts of the deploy workflows for GitHub, run in a project that `kubegrant init` wrote."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from kubegrant.cli.pipelines import LOGINS
from kubegrant.sandbox.tools import pinned_tools
from tests.support import saved, written
from tests.support.cluster import create_bindings, says
from tests.support.deploys import DeployedProject, cloud_commands, deployers_kubeconfig
from tests.support.git import git
from tests.support.manifests import binding, user
from tests.support.specs import grant, granting


class Runner:
    """Runs the steps of a project's workflows by their names, and passes on what they write for later ones."""

    def __init__(self, folder, env):
        self.folder, self.temp = folder, folder.parent / "runner"
        self.temp.mkdir()
        files = {name: str(self.temp / name) for name in ("GITHUB_ENV", "GITHUB_OUTPUT")}
        self.env = env | files | {"RUNNER_TEMP": str(self.temp)}
        self.env["PATH"] = os.pathsep.join([str(self.temp), str(Path(sys.executable).parent), env["PATH"]])

    def jobs(self, name):
        return yaml.safe_load((self.folder / ".github/workflows" / name).read_text())["jobs"]

    def step(self, name, expected=0, **variables):
        """Returns the step's outputs, and what it printed."""
        jobs = (*self.jobs("deploy.yml").values(), *self.jobs("kubegrant-cluster.yml").values())
        [script] = [step["run"] for job in jobs for step in job.get("steps", ()) if step.get("name") == name]
        for file in ("GITHUB_ENV", "GITHUB_OUTPUT"):
            (self.temp / file).write_text("")
        command = ["bash", "-ec", script]
        done = subprocess.run(command, cwd=self.folder, env=self.env | variables, capture_output=True, text=True)
        assert done.returncode == expected, done.stdout + done.stderr
        self.env |= self._written("GITHUB_ENV")
        return self._written("GITHUB_OUTPUT"), done.stdout + done.stderr

    def _written(self, file):
        return dict(line.split("=", 1) for line in (self.temp / file).read_text().splitlines())


@pytest.mark.parametrize("auth", LOGINS)
def test_actionlint_accepts_them_and_only_a_job_with_an_environment_gets_credentials(auth, cli, tmp_path):
    folder = tmp_path / "project"
    cli("init", folder, "--auth", auth)
    git(folder, "init")
    done = subprocess.run([pinned_tools()["actionlint"]], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")

    runner = Runner(folder, dict(os.environ))
    [cluster] = runner.jobs("kubegrant-cluster.yml").values()
    assert cluster["environment"] and cluster["timeout-minutes"]
    assert ("secrets." in json.dumps(cluster)) == (auth == "kubeconfig")
    for job in runner.jobs("deploy.yml").values():
        assert ("id-token" in job["permissions"]) == ("uses" in job and auth != "kubeconfig")
        assert job["strategy"]["fail-fast"] is False if "uses" in job else job["timeout-minutes"]
    assert runner.jobs("deploy.yml")["revoke"]["needs"] == "clusters"


@pytest.mark.parametrize("auth", ["eks", "gke", "aks"])
def test_a_clouds_kubeconfig_gets_the_context_that_the_spec_names(auth, cli, tmp_path):
    cli("init", tmp_path / "project", "--auth", auth)
    runner = Runner(tmp_path / "project", dict(os.environ))
    runner.step("Log in", CONTEXT="our production", **cloud_commands(runner.temp))
    assert yaml.safe_load(Path(runner.env["KUBECONFIG"]).read_text())["current-context"] == "our production"


def test_each_cluster_gets_a_job_even_if_the_spec_has_a_problem_and_a_missing_setting_is_named(cli, tmp_path):
    cli("init", tmp_path / "project")
    clusters = [{"name": "dev", "context": "development"}, {"name": "prod", "context": "production"}]
    saved(tmp_path / "project", {"clusters": clusters, "roles": [{"name": "broken"}]}, "kubegrant.yaml")
    runner = Runner(tmp_path / "project", os.environ | {"NEEDS_APPROVAL": "prod", "GITHUB_REPOSITORY": "acme/access"})
    outputs, _ = runner.step("List the clusters")
    assert [json.loads(outputs[name]) for name in ("at-once", "approved")] == [clusters[:1], clusters[1:]]

    main = {"name": "main", "type": "branch"}
    limited = {"deployment_branch_policy": {"custom_branch_policies": True}, "branch_policies": [main]}
    reviewed = {"protection_rules": [{"type": "required_reviewers"}]}
    # One file answers both requests about an environment.
    script = f'#!/bin/sh\npath=${{2#repos/acme/access/environments/}}\ncat "{tmp_path}/${{path%/deployment-*}}"\n'
    written(runner.temp, script, "gh").chmod(0o755)

    def check(expected, environments, **variables):
        for name, settings in environments.items():
            (tmp_path / name).write_text(json.dumps(settings))
        given = {"AT_ONCE": outputs["at-once"], "APPROVED": outputs["approved"], "IS_SECRET_SHARED": "false"}
        return runner.step("Check that only main gets the credentials", expected, **given | variables)[1]

    check(0, {"dev": limited, "prod": limited | reviewed, "prod-revoke": limited})
    for too_wide in (
        {"deployment_branch_policy": {"protected_branches": True, "custom_branch_policies": False}},
        limited | {"branch_policies": [main, main | {"name": "*"}]},
        limited | {"branch_policies": [main | {"type": "tag"}]},
    ):
        assert "dev to main" in check(1, {"dev": too_wide})
    wrong = {"dev": {"deployment_branch_policy": None}, "prod": limited, "prod-revoke": limited | reviewed}
    said = check(1, wrong, IS_SECRET_SHARED="true", NEEDS_APPROVAL="prod prd")
    remedies = ("secret KUBECONFIG", "names prd", "dev to main", "prod its required", "environment prod-revoke.")
    assert [remedy for remedy in remedies if remedy not in said] == []


def test_the_documented_deployer_deploys_the_new_project_and_revokes_before_an_approval(cli, kube_sandbox, tmp_path):
    folder = tmp_path / "project"
    cli("init", folder, "--project=acme")
    project = DeployedProject(folder, kube_sandbox, os.devnull)
    runner = Runner(folder, project.env | {"CLUSTER": "default"})
    assert "Set the secret KUBECONFIG" in runner.step("Log in", 1, CONTENTS="")[1]
    runner.step("Log in", CONTENTS=deployers_kubeconfig(kube_sandbox).read_text())

    runner.step("Revoke")
    assert runner.step("See what awaits approval")[0] == {"is-due": "true"}
    assert "no drift" in runner.step("Deploy")[1]
    assert says(kube_sandbox, True, "list", "pods", groups=["shop-developers"], namespace="team-shop")
    assert runner.step("See what awaits approval")[0] == {}

    # Drift fails no cluster's job, since production waits for those.
    create_bindings(kube_sandbox, binding("edit", user("eve"), name="hotfix", namespace="default"))
    assert runner.step("Deploy")[0] == runner.step("See what awaits approval")[0] == {"has-drift": "true"}
    runner.step("Report drift", 1)
    assert "drift" not in runner.jobs("deploy.yml")["deploy-approved"]["needs"]
    assert runner.step("Deploy", 2, KUBECONFIG=os.devnull)[0] == {}

    project.write({"namespaces": [{"name": "team-shop"}]} | granting(view=[grant("joiner", "team-shop")]))
    runner.step("Revoke")
    for group in ("shop-developers", "joiner"):
        assert says(kube_sandbox, False, "list", "pods", groups=[group], namespace="team-shop")
    # A change that nobody approves hides no drift.
    outputs, printed = runner.step("See what awaits approval")
    assert outputs == {"is-due": "true", "has-drift": "true"}
    assert "not marked as this project's:\n  undeclared  RoleBinding default/hotfix" in printed
    assert printed.count("undeclared") == 1

    # A newer commit has taken away what the approved deploy grants.
    runner.step("Deploy")
    assert says(kube_sandbox, True, "list", "pods", groups=["joiner"], namespace="team-shop")
    project.write({"namespaces": [{"name": "team-shop"}]})
    runner.step("Revoke again")
    assert says(kube_sandbox, False, "list", "pods", groups=["joiner"], namespace="team-shop")
