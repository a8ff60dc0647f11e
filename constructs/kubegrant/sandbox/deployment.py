"""Terraform, run on synthesized stacks against a sandbox, with state of its own."""

import json
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, Protocol

from kubegrant.sandbox.control_plane import Sandbox
from kubegrant.sandbox.processes import SandboxError

_CROSS_STACK = "cross-stack-reference-input-"
_CHECKSUMS = re.compile(r"^ *hashes = \[.*?\]\n", re.MULTILINE | re.DOTALL)


class CdktfApp(Protocol):
    @property
    def outdir(self) -> str: ...

    def synth(self) -> None: ...


@dataclass
class Deployment:
    """The stacks of one app. Load a changed app, and the state stays, as between two real deploys."""

    sandbox: Sandbox
    folder: Path
    engine: str = "terraform"  # or "tofu"
    variables: dict[str, str] = field(default_factory=dict)
    stacks: tuple[str, ...] = ()

    def load(self, app: CdktfApp) -> None:
        """Synthesizes the app, and takes over its stacks. Whatever backend they name is replaced by a local one."""
        app.synth()
        outdir = Path(app.outdir)
        listed = json.loads((outdir / "manifest.json").read_text())["stacks"]
        self.stacks = (
            *TopologicalSorter({name: each["dependencies"] for name, each in listed.items()}).static_order(),
        )
        for name in self.stacks:
            config = json.loads((outdir / listed[name]["synthesizedStackPath"]).read_text())
            self._aim_at_sandbox(name, config)
            shutil.copytree(outdir / listed[name]["workingDirectory"], self.folder / name, dirs_exist_ok=True)
            (self.folder / name / "cdk.tf.json").write_text(json.dumps(self._with_local_state(name, config), indent=1))
            if self._is_used(name):
                self._initialise(name, config)

    def deploy(self, app: CdktfApp) -> None:
        self.load(app)
        for stack in filter(self._is_used, self.stacks):
            self.run(stack, "apply", "-auto-approve")

    def destroy(self) -> None:
        for stack in filter(self._is_used, reversed(self.stacks)):
            self.run(stack, "destroy", "-auto-approve")

    def plan(self, stack: str) -> dict[str, Any]:
        """The JSON of `terraform show -json`. The saved plan is `tfplan` in the stack's folder."""
        self.run(stack, "plan", "-out=tfplan")
        plan: dict[str, Any] = json.loads(self.run(stack, "show", "-json", "tfplan"))
        return plan

    def changes(self) -> dict[str, list[str]]:
        """Address -> actions, of all that a deploy would change now."""
        plans = map(self.plan, filter(self._is_used, self.stacks))
        planned = {each["address"]: each["change"] for plan in plans for each in plan.get("resource_changes", ())}
        return {address: change["actions"] for address, change in planned.items() if change["actions"] != ["no-op"]}

    def environment(self) -> dict[str, str]:
        quiet = {"TF_INPUT": "0", "TF_IN_AUTOMATION": "1", "NO_COLOR": "1"}
        return self.sandbox.environment() | quiet | self.variables

    def run(self, stack: str, *arguments: str) -> str:
        """Runs Terraform in a stack's folder. A failure raises SandboxError, with what it printed."""
        colourless = ["-no-color"] if arguments[0] in ("init", "plan", "apply", "destroy", "show", "output") else []
        command = [self.sandbox.tools[self.engine], arguments[0], *colourless, *arguments[1:]]
        done = subprocess.run(command, cwd=self.folder / stack, env=self.environment(), capture_output=True, text=True)
        if done.returncode:
            said = " ".join(done.stderr.split())  # Terraform wraps its lines
            raise SandboxError(f"{self.engine} {arguments[0]} failed in {stack}: {said}\n{done.stdout[-3000:]}")
        return done.stdout

    def _initialise(self, stack: str, config: Mapping[str, Any]) -> None:
        """Runs `init`, unless it has run for the same providers and backend."""
        providers = {kind.partition("_")[0] for block in ("resource", "data") for kind in config.get(block, ())}
        needs = json.dumps([self.engine, config["terraform"], sorted({*providers, *config.get("provider", ())})])
        record, lock = self.folder / stack / ".terraform/needs.json", self.folder / stack / ".terraform.lock.hcl"
        if "module" in config or not record.exists() or record.read_text() != needs:
            self.run(stack, "init")
            record.write_text(needs)
            if lock.exists():  # init has just checked the providers; to hash them again is a third of a small plan
                lock.write_text(_CHECKSUMS.sub("", lock.read_text()))

    def _state_file(self, stack: str) -> Path:
        return self.folder / stack / "terraform.tfstate"

    def _is_used(self, stack: str) -> bool:
        """A stack that has no state and declares nothing would only cost time."""
        config = json.loads((self.folder / stack / "cdk.tf.json").read_text())
        return self._state_file(stack).exists() or bool(config.keys() & {"resource", "data", "module", "output"})

    def _with_local_state(self, stack: str, config: dict[str, Any]) -> dict[str, Any]:
        settings = config.setdefault("terraform", {})
        settings.pop("cloud", None)
        settings["backend"] = {"local": {"path": str(self._state_file(stack))}}
        remote_states = config.get("data", {}).get("terraform_remote_state", {})
        for name in remote_states:
            if name.startswith(_CROSS_STACK):
                path = self._state_file(name.removeprefix(_CROSS_STACK))
                remote_states[name] = {"backend": "local", "config": {"path": str(path)}}
        return config

    def _aim_at_sandbox(self, stack: str, config: Mapping[str, Any]) -> None:
        for provider in config.get("provider", {}).get("kubernetes", ()):
            paths = list(filter(None, (provider.get("config_path"), *provider.get("config_paths", ()))))
            if not paths and "host" not in provider:
                self.variables["KUBE_CONFIG_PATH"] = str(self.sandbox.kubeconfig)
            if provider.get("host", self.sandbox.cluster.server) != self.sandbox.cluster.server or not all(
                path == "~/.kube/config" or Path(path).resolve().is_relative_to(self.sandbox.folder.resolve())
                for path in paths
            ):
                raise SandboxError(f"the provider of {stack} points away from the sandbox; give it sandbox.kubeconfig")
