"""A project that is deployed with `kubegrant deploy`, as the deployer of examples/deployer.yaml."""

import os
import re
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import yaml

from kubegrant.kube.cluster.client import path_of
from tests.support.cluster import says
from tests.support.files import EXAMPLES, ROOT, saved, written

DEPLOYERS_OWN = {"unmanaged": [{"binding": "kubegrant-deployer", "reason": "the deployer's own"}]}


def deployers_kubeconfig(sandbox, argocd_namespace=None):
    """Creates the documented deployer, and returns the path of its kubeconfig."""
    objects = [*yaml.safe_load_all((EXAMPLES / "deployer.yaml").read_text())]
    for item in [item for item in objects if item["metadata"].get("namespace") == "openshift-gitops"]:
        item["metadata"]["namespace"] = argocd_namespace
        if not argocd_namespace:
            objects.remove(item)
    sandbox.apply(*objects)
    assert says(sandbox, True, "list", "clusterroles", user="system:serviceaccount:kube-system:kubegrant")
    request = path_of("v1", "serviceaccounts", "kube-system", "kubegrant") + "/token"
    return sandbox.kubeconfig_with(sandbox.cluster.create(request, {"spec": {}})["status"]["token"])


class DeployedProject:
    def __init__(self, folder, sandbox, kubeconfig):
        self.folder = folder
        self.env = sandbox.environment() | {"KUBECONFIG": str(kubeconfig)}
        self.env["KUBEGRANT_STATE_DIR"] = str(folder.parent / "state")
        self.env["CDKTF_OUTPUT"] = str(folder.parent / "out")
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{self.env['PATH']}"

    def write(self, spec):
        saved(self.folder, {"project": "acme"} | DEPLOYERS_OWN | spec, "kubegrant.yaml")

    def start(self, *options, stdin=subprocess.DEVNULL, **variables):
        command = [sys.executable, "-m", "kubegrant.cli", "deploy", *options]
        streams = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        hears_hangup = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # even if the tests run under nohup
        env = self.env | variables
        return subprocess.Popen(command, cwd=self.folder, env=env, text=True, preexec_fn=hears_hangup, **streams)

    def deploy(self, expected=0, *options, **variables):
        """Returns what the command printed, and fails the test unless it exits as expected."""
        process = self.start(*(options or ["--yes"]), **variables)
        output, _ = process.communicate()
        assert process.returncode == expected, output
        return output

    def answer(self, text, expected):
        """Deploys at a terminal, at which the user types this."""
        keyboard, terminal = os.openpty()
        with os.fdopen(keyboard, "wb", buffering=0) as typed, os.fdopen(terminal) as stdin:
            typed.write(f"{text}\n".encode())
            process = self.start(stdin=stdin)
            output, _ = process.communicate()
        assert process.returncode == expected and "Type yes" in output, output
        return output

    def is_settled(self):
        """Returns whether a deploy has nothing to do. It fails the test if that takes Node or Terraform."""
        return "Nothing to deploy" in self.deploy(JSII_NODE="false", TERRAFORM_BINARY_NAME="false")

    def due(self, expected=3):
        """Returns the stacks that a deploy would run."""
        lines = self.deploy(expected, "--dry-run").splitlines()
        return [
            name for line in lines if line.startswith("Stacks to deploy") for name in line.split(": ")[1].split(", ")
        ]


# It writes a kubeconfig if it is asked for a cluster's, with the context that each cloud's command would give it.
_CLOUD_COMMAND = """#!{python}
import json, os, sys
words = sys.argv[1:]
assert all(words), words
if {{"update-kubeconfig", "get-credentials"}} & {{*words}}:
    name = next((words[index + 1] for index, word in enumerate(words) if word in ("--alias", "--context")), "gke_a_b_c")
    contexts = [{{"name": name, "context": {{"cluster": "own"}}}}]
    with open(os.environ["KUBECONFIG"], "w") as file:
        json.dump({{"apiVersion": "v1", "kind": "Config", "contexts": contexts, "current-context": name}}, file)
"""


def cloud_commands(folder):
    """Puts stand-ins for the clouds' commands into a folder. Returns the variables that the guide has a user set."""
    for name in ("aws", "az", "gcloud", "kubelogin"):
        written(folder, _CLOUD_COMMAND.format(python=sys.executable), name).chmod(0o755)
    guide = (ROOT / "docs/how-to/ci.md").read_text()
    return dict.fromkeys(re.findall(r"`((?:AWS|EKS|GCP|GKE|AZURE|AKS)_\w+)`", guide), "given")
