"""What needs no cluster. The states are tested against a real Argo CD, in tests/terraform."""

import json
import subprocess

from kubegrant.sandbox.tools import pinned_tools
from tests.support import EXAMPLES, written


def test_a_spec_without_users_needs_no_cluster(cli, tmp_path):
    status, out, _ = cli("tokens", written(tmp_path, "argocd: [{name: main, namespace: argocd}]"), "--format", "json")
    assert (status, json.loads(out)) == (0, {"ok": True, "users": []})


def test_no_cluster_is_no_answer(cli, tmp_path):
    file = written(tmp_path, "argocd: [{name: main, namespace: argocd, local_users: [{name: bot}]}]")
    status, out, error = cli("tokens", file)
    assert (status, out) == (2, "")
    assert "no kubeconfig" in error


def test_the_renewal_workflow_is_valid():
    command = [pinned_tools()["actionlint"], EXAMPLES / "workflows" / "renew-tokens.yml"]
    linted = subprocess.run(command, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
