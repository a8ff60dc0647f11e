"""A deploy of many bindings, of which Terraform plans only those that differ."""

import json
import re
import subprocess

import pytest

from kubegrant.cli.deploy.targeting import MIN_BINDINGS
from tests.support.cluster import bindings_path, says, stored_bindings
from tests.support.deploys import DeployedProject, deployers_kubeconfig
from tests.support.manifests import user
from tests.support.specs import grant, granting

NEIGHBOURS = [f"neighbour-{number}" for number in range(MIN_BINDINGS)]


def viewers(*groups, reason="first"):
    grants = [grant(group, "default") for group in (*NEIGHBOURS, *groups)]
    return granting(view=[*grants, grant("noted", "default") | {"reason": reason}])


@pytest.mark.slow
def test_it_leaves_the_cluster_and_the_state_as_a_whole_plan_would(cli, shared_sandbox, tmp_path):
    sandbox, stack = shared_sandbox.pristine(), tmp_path / "out/stacks/access"
    cli("init", tmp_path / "project")
    project = DeployedProject(tmp_path / "project", sandbox, deployers_kubeconfig(sandbox))

    def terraform(*arguments):
        done = subprocess.run(["terraform", *arguments], cwd=stack, env=project.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def name_of(group):
        [name] = [name for name in stored_bindings(sandbox, "default") if name.startswith(f"view-{group}-")]
        return name

    def address_of(group):
        return f"kubernetes_role_binding_v1.default_{name_of(group)}"

    project.write(viewers("leaves", "revoked", "edited", "deleted", "forgotten", "tainted", "cut-off"))
    project.deploy()
    sandbox.cluster.patch(bindings_path("default", name_of("edited")), {"subjects": [user("eve")]})
    for group in ("deleted", "revoked"):
        sandbox.cluster.request("DELETE", bindings_path("default", name_of(group)))
    terraform("state", "rm", address_of("forgotten"))
    terraform("taint", address_of("tainted"))
    state_file = tmp_path / "state/terraform.access.tfstate"
    state = json.loads(state_file.read_text())
    [cut_off] = [resource for resource in state["resources"] if "cut-off" in resource["name"]]
    cut_off["instances"] = []  # as when an apply is killed while it creates the binding
    state_file.write_text(json.dumps(state))

    stays = ("edited", "deleted", "forgotten", "tainted", "cut-off", "joins")
    project.write(viewers(*stays, reason="second"))
    project.deploy()

    planned = {*re.findall(r"default_view-(neighbour-\d+)-", (stack / "deploy.log").read_text())}
    assert not planned
    for group in (*stays, NEIGHBOURS[0], "leaves", "revoked"):
        is_granted = group not in ("leaves", "revoked")
        assert says(sandbox, is_granted, "list", "pods", groups=[group], namespace="default"), group
    assert says(sandbox, False, "list", "pods", user="eve", namespace="default")
    assert "second" in json.dumps(sandbox.cluster.get(bindings_path("default", name_of("noted"))))
    assert len(json.loads((stack / "cdk.tf.json").read_text())["import"]) > MIN_BINDINGS  # the file is whole again
    terraform("plan", "-detailed-exitcode")
    assert "revoked" not in terraform("state", "list")
    assert project.is_settled()

    # The state of the bindings that were left out is still good for their removal.
    project.write(granting(view=[grant("joins", "default")]))
    assert "revoked:" not in project.deploy()
    assert [*stored_bindings(sandbox, "default")] == [name_of("joins")]
