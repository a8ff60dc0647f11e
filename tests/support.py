"""Helpers that tests share."""

import json
import tempfile
from pathlib import Path
from textwrap import dedent

import pytest

from kubegrant import SpecError, load
from kubegrant.sandbox.processes import SandboxError, eventually

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


def written(folder, text, name="kubegrant.yaml"):
    path = folder / name
    path.write_text(dedent(text), encoding="utf-8")
    return path


def loaded(spec, folder=None):
    """A spec from a dict, a path, or YAML text (which needs a folder)."""
    return load(written(folder, spec) if isinstance(spec, str) else spec)


def objects(spec, kind, folder=None):
    return [item for item in loaded(spec, folder).blueprint.objects() if item.kind == kind]


def refusal(spec, folder=None):
    """The message with which a spec is refused."""
    with pytest.raises(SpecError) as caught:
        loaded(spec, folder)
    return str(caught.value)


def app_of(spec, folder):
    from stacks import build_app

    return build_app([loaded(spec, folder)], tempfile.mkdtemp(prefix="cdktf.out-", dir=folder))


def new_stack(folder, name="mine", app=None):
    """A user's own app and stack, with a provider for whatever cluster the environment names."""
    from cdktf import App, TerraformStack
    from cdktf_cdktf_provider_kubernetes.provider import KubernetesProvider

    app = app or App(outdir=tempfile.mkdtemp(prefix="cdktf.out-", dir=folder))
    stack = TerraformStack(app, name)
    KubernetesProvider(stack, "kubernetes", config_path="~/.kube/config")
    return app, stack


def live(sandbox, kind, name, namespace=None):
    """An object as the API server has it, or None."""
    scope = ["--namespace", namespace] if namespace else []
    found = sandbox.kubectl("get", kind, name, *scope, "--ignore-not-found", "--output=json")
    return json.loads(found) if found else None


def our_bindings(sandbox, *scope):
    ours = ["--selector=app.kubernetes.io/managed-by=kubegrant", "--output=json"]
    return json.loads(sandbox.kubectl("get", "rolebindings,clusterrolebindings", *(scope or ["-A"]), *ours))["items"]


def says(sandbox, expected, *question, **details):
    """Whether the API server comes to give this answer. Its authorizer lags writes by a moment."""
    try:
        return eventually(lambda: sandbox.can(*question, **details) is expected, seconds=20)
    except SandboxError:
        return False


def make_namespaces(sandbox, *names):
    sandbox.apply(*({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in names))
