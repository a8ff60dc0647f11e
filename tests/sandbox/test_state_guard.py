"""In `kubegrant sandbox`, Terraform leaves real state alone, even that of an app with none of our constructs."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from kubegrant.sandbox.state_guard import refusal
from kubegrant.sandbox.tools import pinned_tools

PLAIN_APP = """
import os
from cdktf import App, LocalBackend, TerraformOutput, TerraformStack

app = App()
for name in ("real", "trial"):
    stack = TerraformStack(app, name)
    TerraformOutput(stack, "written", value="by the trial")
LocalBackend(stack, path=os.environ["KUBEGRANT_STATE_DIR"] + "/trial.tfstate")
app.synth()
"""
REAL_STATE = json.dumps({"version": 4, "serial": 1, "lineage": "real", "outputs": {}, "resources": []})


@pytest.mark.slow
def test_a_plain_app_deploys_only_with_its_state_in_the_sandbox(tmp_path):
    (tmp_path / "app.py").write_text(PLAIN_APP)
    (tmp_path / "cdktf.json").write_text('{"language": "python", "app": "python app.py", "sendCrashReports": false}')
    (tmp_path / "terraform.real.tfstate").write_text(REAL_STATE)
    pinned_tools().link_into(tmp_path / "launchers")
    script = """
        cdktf deploy trial --auto-approve >&2; echo $?
        launchers/cdktf deploy real --skip-synth --auto-approve >&2; echo $?
        for engine in terraform tofu launchers/terraform; do
            $engine -chdir="$CDKTF_OUTPUT/stacks/real" apply -auto-approve 2>&1 | grep -c "overwrite real state"
        done
    """
    command = [Path(sys.executable).with_name("kubegrant"), "sandbox", "run", "--", "sh", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["0", "1", "1", "1", "1"], done.stderr
    assert "overwrite real state" in done.stderr
    assert (tmp_path / "terraform.real.tfstate").read_text() == REAL_STATE


@pytest.mark.parametrize(
    ("command", "backend", "variables", "may_run"),
    [
        ("apply", {"type": "local", "config": {"path": "../sandbox/state"}}, {}, True),
        ("apply", {"type": "local", "config": {"path": "../sandbox/state"}}, {"TF_WORKSPACE": "prod"}, False),
        ("apply", {"type": "local", "config": {"path": "../sandbox/state"}}, {"TF_DATA_DIR": "other"}, False),
        ("apply", {"type": "local", "config": {"path": "../sandbox/../state"}}, {}, False),
        ("state rm a.b", {"type": "s3", "config": {}}, {}, False),
        ("init", {"type": "cloud", "config": {}}, {}, False),
        ("init -migrate-state", {"type": "local", "config": {"path": "../sandbox/state"}}, {}, False),
        ("destroy", None, {}, False),
        ("init", None, {}, True),
        ("version -json", {"type": "s3", "config": {}}, {}, True),
    ],
)
def test_it_goes_by_the_backend_that_init_recorded(command, backend, variables, may_run, tmp_path):
    record = tmp_path / "stack/.terraform/terraform.tfstate"
    record.parent.mkdir(parents=True)
    if backend:
        record.write_text(json.dumps({"backend": backend}))
    arguments = [f"-chdir={tmp_path / 'stack'}", *command.split()]
    assert (refusal(arguments, tmp_path / "sandbox", variables) is None) is may_run


def test_init_may_not_move_a_state_file_that_is_there(tmp_path):
    (tmp_path / "terraform.tfstate").write_text(REAL_STATE)
    assert refusal([f"-chdir={tmp_path}", "init"], tmp_path / "sandbox", {})
