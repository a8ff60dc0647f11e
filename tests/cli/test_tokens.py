"""What needs no cluster. The states are tested against a real Argo CD, in tests/terraform."""

import subprocess

import pytest

from kubegrant.sandbox.tools import pinned_tools
from tests.support import EXAMPLES, written


@pytest.mark.parametrize("instance", ["", "{name: main, namespace: argocd, local_users: [{name: bot}]}"])
def test_no_cluster_is_no_answer(cli, tmp_path, instance):
    file = written(tmp_path, f"argocd: [{instance}]")
    status, out, error = cli("tokens", file)
    assert (status, out) == (2, "")
    assert "no kubeconfig" in error


def test_the_renewal_workflow_is_valid():
    command = [pinned_tools()["actionlint"], EXAMPLES / "workflows" / "renew-tokens.yml"]
    linted = subprocess.run(command, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
