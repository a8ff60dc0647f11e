import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from kubegrant.sandbox.processes import eventually

pytestmark = pytest.mark.slow
KUBEGRANT = Path(sys.executable).with_name("kubegrant")


def running_in(folder):
    """The processes that work in a folder, even one that has been deleted."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link.parent.name] if str(link.readlink()).startswith(str(folder)) else []
        except OSError:
            continue
    return found


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_it_stops_what_it_started(stop, tmp_path):
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([KUBEGRANT, "sandbox", "start"], env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            activate = process.stdout.readline()
            listed = subprocess.run(["bash", "-c", f"{activate}kubectl get namespaces"], capture_output=True, text=True)
            assert "kube-system" in listed.stdout
            assert len(running_in(tmp_path)) == 3
        finally:
            process.send_signal(stop)
    eventually(lambda: not running_in(tmp_path), "the servers to stop", seconds=10)
    assert stop == signal.SIGKILL or not list(tmp_path.iterdir())


def test_a_command_sees_only_the_sandbox_and_leaves_nothing_running(tmp_path):
    env = os.environ | {"KUBE_HOST": "127.0.0.1:1", "TF_WORKSPACE": "real", "KUBECONFIG": str(tmp_path / "real")}
    script = 'sleep 600 >/dev/null 2>&1 & echo "[$KUBE_HOST$TF_WORKSPACE]"; cmp ~/.kube/config "$KUBECONFIG" && exit 7'
    command = [KUBEGRANT, "sandbox", "run", "--", "sh", "-c", script]
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (7, "[]\n")
    assert running_in(tmp_path) == []
