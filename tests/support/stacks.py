"""Builders of cdktf apps. They import cdktf only when called, because importing it starts Node."""

import json
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest

from kubegrant.kube.owners import SPEC_PARTS
from kubegrant.live.declared import declared_texts
from kubegrant.sandbox.deployment import Deployment
from kubegrant.sandbox.processes import SandboxError
from tests.support.specs import loaded


class QuickDeployment(Deployment):
    """Skips the stacks of a spec that have never declared anything. Each would take seconds to find no leftover."""

    def _is_used(self, stack):
        if (self.folder / stack / ".terraform").exists():
            return True
        config = json.loads((self.folder / stack / "cdk.tf.json").read_text())
        resources = [name for by_name in config.get("resource", {}).values() for name in by_name]
        declared = declared_texts(config).get("", "")
        is_empty = all(name.startswith("project_") for name in resources) and '"argocd_grants":[[' not in declared
        return not (is_empty and stack.rpartition("-")[2] in {*SPEC_PARTS} - {"access"} and len(self.stacks) > 2)


def app_of(spec, folder, stacks=None):
    """Returns the app that main.py would build for a spec, with a new output folder inside `folder`.

    `stacks` names the only ones to build. Even an empty stack takes seconds to deploy.
    """
    from kubegrant.terraform.stacks import STACKS
    from stacks import build_app

    with patch.dict(STACKS, {name: STACKS[name] for name in stacks or STACKS}, clear=True):
        return build_app([loaded(spec, folder)], tempfile.mkdtemp(prefix="cdktf.out-", dir=folder))


def without_steps(changes):
    """Returns the changes by address, without those of the resources that run a deploy's steps."""
    return {address: change for address, change in changes.items() if not address.startswith("terraform_data.project_")}


def lose_state(deployment):
    for state in deployment.folder.glob("*/terraform.tfstate*"):
        state.unlink()


def namespace_metadata(name):
    from kubegrant.terraform.framework import KUBEGRANT_CDKTN

    return [{"name": name}] if KUBEGRANT_CDKTN else {"name": name}


def new_stack(folder, name="mine", app=None, kubeconfig="~/.kube/config"):
    """Returns a user's own app and an empty stack, with a provider for the sandbox of a Deployment.

    To plan it by other means, pass the sandbox's `kubeconfig`.
    """
    from kubegrant.terraform.framework import App, KubernetesProvider, TerraformStack, pin_tested_provider

    app = app or App(outdir=tempfile.mkdtemp(prefix="cdktf.out-", dir=folder))
    stack = TerraformStack(app, name)
    KubernetesProvider(stack, "kubernetes", config_path=str(kubeconfig))
    pin_tested_provider(stack)
    return app, stack


def synthesized(app, stack="mine"):
    """Returns a stack's cdk.tf.json, after a synth."""
    app.synth()
    return json.loads(Path(app.outdir, "stacks", stack, "cdk.tf.json").read_text())


def aspect(scope, visit):
    """Adds an Aspect that calls `visit` with each construct."""
    import jsii

    from kubegrant.terraform.framework import Aspects, IAspect

    @jsii.implements(IAspect)
    class Visitor:
        def visit(self, node):
            visit(node)

    Aspects.of(scope).add(Visitor())


def refused_at_plan(deployment, stack="users"):
    """Returns the error of a stack's plan, and fails the test if the plan succeeds."""
    with pytest.raises(SandboxError) as refusal:
        deployment.run(stack, "plan")
    return str(refusal.value)
