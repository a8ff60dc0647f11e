"""What keeps the deploy of a large project fast. tests/live has what such a deploy does to a cluster."""

import json

import pytest

from tests.support.specs import grant, granting
from tests.support.stacks import app_of

pytestmark = pytest.mark.slow

GROUPS = 40


def access_app(project, folder):
    spec = {"project": project} | granting(view=[grant(f"group-{number}", "default") for number in range(GROUPS)])
    return app_of(spec, folder, ["access"])


def test_no_binding_has_a_construct_path_for_the_cli_to_look_for(tmp_path):
    [stack] = access_app("acme", tmp_path).node.children

    bindings = stack.to_terraform()["resource"]["kubernetes_role_binding_v1"].values()

    assert [(each["//"], each["role_ref"]["name"]) for each in bindings] == [("", "view")] * GROUPS


def test_the_steps_add_little_to_the_state(kube_deployment, tmp_path):
    kube_deployment.deploy(access_app("acme", tmp_path))

    resources = json.loads(kube_deployment.run("access", "state", "pull"))["resources"]
    steps, bindings = (
        len(json.dumps([each for each in resources if each["type"] == resource_type]))
        for resource_type in ("external", "kubernetes_role_binding_v1")
    )
    assert steps < bindings / 5
