"""Today's code offers all that each release did. It may offer more; see record.py."""

import json
import os
import subprocess
import sys

import pytest

from kubegrant import load_clusters
from kubegrant.sandbox.tools import cache_folder
from tests.released.commands import command_surface
from tests.released.library import library_surface
from tests.released.outputs import case_groups, copy_inputs, output_surface
from tests.released.spec_keys import spec_surface
from tests.released.surface import RELEASES, Surface, breaks

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
GROUPS = [
    pytest.param(release, group, lines, id=f"{release.name}-{group}")
    for release in RELEASES
    for group, lines in case_groups(release, live=False).items()
]


def test_the_first_release_is_recorded():
    assert RELEASES[0].name == "0.1"


def test_additions_pass_and_all_else_is_a_break():
    released = Surface({"load": ["callable"], "load(cluster)": ["keyword", "default null"]}, {"load": ["source"]})
    extended = Surface(released.offers | {"load": ["callable", "further keywords"], "new": []}, {"new": ["name"]})
    assert breaks(released, extended) == []
    assert breaks(released, Surface({"load": []}, {"load": ["source", "now"]})) == [
        "load lost: callable",
        "load newly requires: now",
        "load(cluster) is gone",
    ]


@pytest.mark.slow
@each_release
def test_exports_and_signatures(release):
    assert breaks(Surface.read(release / "library.yaml"), library_surface()) == []


@each_release
def test_keys_of_the_spec(release):
    assert breaks(Surface.read(release / "spec-keys.yaml"), spec_surface()) == []


@each_release
def test_commands_and_options(release):
    assert breaks(Surface.read(release / "commands.yaml"), command_surface()) == []


@pytest.mark.parametrize(("release", "group", "lines"), GROUPS)
def test_outputs_and_exit_codes(release, group, lines, tmp_path):
    today = output_surface(lines, copy_inputs(release, tmp_path / "inputs"))
    assert breaks(Surface.read(release / "outputs" / f"{group}.yaml"), today) == []


def test_a_variable_names_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("KUBEGRANT_CACHE", str(tmp_path))
    assert cache_folder() == tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("variable", ["KUBECONFIG", "KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS"])
def test_variables_name_the_kubeconfig_and_the_folder_for_state(variable, monkeypatch, tmp_path):
    from stacks import build_app

    monkeypatch.delenv("KUBECONFIG")
    monkeypatch.setenv(variable, str(tmp_path / "config"))
    monkeypatch.setenv("KUBEGRANT_STATE_DIR", str(tmp_path))
    app = build_app(load_clusters({"namespaces": [{"name": "shop"}]}), str(tmp_path / "cdktf.out"))
    config = app.node.find_child("access").to_terraform()
    [provider] = config["provider"]["kubernetes"]
    connection = {key: value for key, value in provider.items() if not key.startswith("ignore_")}
    assert connection == {"config_path": str(tmp_path / "config")}
    assert config["terraform"]["backend"] == {"local": {"path": str(tmp_path / "terraform.access.tfstate")}}


def run_module(module, *arguments, folder, stdin="", **variables):
    """Runs a module as Terraform does. Saved plans and synthesized stacks hold its path, so that can't change."""
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.run(command, cwd=folder, env=os.environ | variables, input=stdin, capture_output=True, text=True)


def test_the_program_that_locates_state_still_runs(tmp_path):
    (tmp_path / ".terraform").mkdir()
    backend = {"type": "s3", "config": {"bucket": "state", "key": "kubegrant/users.tfstate"}}
    (tmp_path / ".terraform/terraform.tfstate").write_text(json.dumps({"backend": backend}))
    done = run_module("kubegrant.live.argocd_users.state_location", folder=tmp_path)
    assert json.loads(done.stdout) == {"location": "b6c43120559a"}  # clusters hold this digest, in each user's marker


@pytest.mark.parametrize("step", ["plan", "check", "sweep", "revoke", "drop", "rollout"])
def test_the_programs_that_reach_the_cluster_still_run(step, tmp_path):
    """Each reads its request, and gets as far as the kubeconfig in it, which does not exist."""
    provider = {"config_path": str(tmp_path / "absent-kubeconfig")}
    if step == "rollout":
        request = {"provider": provider, "namespace": "shop", "name": "web", "uid": "1", "seconds": 1}
        done = run_module("kubegrant.live.rollout", folder=tmp_path, KUBEGRANT_ROLLOUT=json.dumps(request))
    else:
        request = {"namespace": "argocd", "owner": "kubegrant", "state": "1", "uid": "1", "adopts": "false"}
        request |= {"user": "bot", "seen": "", "apply_by": "", "dropped": "bot", "sweep": "1"}
        done = run_module(
            "kubegrant.live.argocd_users.program",
            step,
            folder=tmp_path,
            stdin=json.dumps(request | {"provider": json.dumps(provider)}),
            KUBEGRANT_PROVIDER=json.dumps(provider),
            KUBEGRANT_USERS=json.dumps(request),
            KUBEGRANT_DECLARED="",
        )
    assert done.returncode == 1
    assert provider["config_path"] in done.stderr
    assert "Traceback" not in done.stderr
