import json
import subprocess
import sys
from pathlib import Path

from tests.support import written


def test_kubectl_reads_the_output_as_it_was_meant(cli, kube_sandbox, tmp_path):
    names = ["1e5", "089", "0o7", "y", "no", "1_000", "a: b"]
    grants = [{"group_name": name, "namespaces": ["default"]} for name in names]
    status, out, _ = cli("render", written(tmp_path, json.dumps({"rbac_roles": {"view": grants}}), "a.json"))
    applied = json.loads(kube_sandbox.kubectl("apply", "--dry-run=server", "--filename=-", "--output=json", stdin=out))
    assert status == 0
    assert sorted(each["subjects"][0]["name"] for each in applied["items"]) == sorted(names)


def test_it_prints_utf_8_in_any_locale(tmp_path):
    path = written(tmp_path, "rbac_roles: {view: [{user: Zoë, namespaces: [a]}]}")
    command = [Path(sys.executable).with_name("kubegrant"), "render", path]
    assert "name: Zoë" in subprocess.check_output(command, env={"PYTHONIOENCODING": "ascii"}).decode()
