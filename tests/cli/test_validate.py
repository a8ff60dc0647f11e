import json
import subprocess
import sys

import pytest

from tests.support import ROOT, written
from tests.support.stacks import app_of


def test_the_example_is_valid_and_nothing_loads_node():
    code = "import sys; from kubegrant.cli.main import main; sys.exit(main(['validate']) or 'jsii' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split(":")[0]) == (0, "kubegrant.yaml is valid")


def test_problems_go_to_stderr_and_as_json_to_stdout(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEGRANT_CONFIG", str(written(tmp_path, '"rols\\e": []')))
    status, out, err = cli("validate", "--format", "json")
    assert status == 2
    assert [(each["line"], each["remedy"]) for each in json.loads(out)["problems"]] == [(1, "did you mean 'roles'?")]
    assert "unknown key" in err and "\x1b" not in err


def test_it_counts_the_grants_in_argo_cd_that_have_not_ended(cli, tmp_path):
    grants = "[{group_name: a, roles: [readonly]}, {group_name: b, roles: [readonly], expires: 2020-01-01}]"
    status, out, _ = cli("validate", written(tmp_path, f"argocd: [{{name: a, namespace: b, grants: {grants}}}]"))
    assert (status, out.partition("valid: ")[2].strip()) == (0, "1 Argo CD grant")


def test_it_warns_of_a_grant_that_ends_soon(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEGRANT_NOW", "2030-01-30T00:00:00Z")
    status, _, err = cli(
        "validate", written(tmp_path, "rbac_roles: {view: [{user: a, namespaces: [b], expires: 2030-01-31}]}")
    )
    assert status == 0
    assert "warning:" in err and "expires soon" in err


@pytest.mark.slow
def test_a_doubtful_name_in_a_check_is_warned_of_here_and_at_synth(cli, tmp_path, capsys):
    check = "{as_group: developer, verb: get, resource: secrets, namespace: default, expected: no}"
    spec = written(
        tmp_path, f"rbac_roles: {{edit: [{{group_name: developers, cluster_wide: true}}]}}\nchecks: [{check}]"
    )
    assert "did you mean 'developers'" in cli("validate", spec)[2]
    app_of(spec, tmp_path)
    assert "did you mean 'developers'" in capsys.readouterr().err


def test_a_spec_needs_no_project(cli, tmp_path):
    status, _, err = cli("validate", written(tmp_path, "rbac_roles: {}"))
    assert (status, err) == (0, "")
