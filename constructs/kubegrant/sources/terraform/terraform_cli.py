"""Runs Terraform in the folder of a synthesized stack."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kubegrant.base.problems import KubegrantError, printable, quoted
from kubegrant.sources.terraform.cdktf_out import Stack
from kubegrant.sources.terraform.plan_json import read_plan_or_state, restore_annotations
from kubegrant.sources.terraform.redaction import Redactor
from kubegrant.sources.terraform.resources import Inventory
from kubegrant.sources.terraform.synth import PYTHON_FOLDER

_ADVICE_TO_UPGRADE = "init -upgrade to allow selection of new versions"


@dataclass(frozen=True)
class FailedPlan:
    errors: tuple[str, ...]  # one for each of Terraform's error diagnostics
    stderr: str  # says what went wrong if there are none


def initialise(folder: Path, variables: Mapping[str, str] = {}) -> None:
    """Runs `init`. Like the framework, it upgrades the providers only if a locked version is no longer allowed."""
    done = _run(folder, "init", "-input=false", variables=variables)
    if done.returncode and _ADVICE_TO_UPGRADE in " ".join(done.stderr.split()):
        done = _run(folder, "init", "-input=false", "-upgrade", variables=variables)
    _check(done, "init", folder)


def plan(stack: Stack, redactor: Redactor) -> Inventory | FailedPlan:
    """Returns the stack's plan, or else why it failed."""
    initialise(stack.folder)
    # A saved plan holds tokens in the clear, so it lives in a private folder, and only until it is read.
    with tempfile.TemporaryDirectory(prefix="kubegrant-plan-") as folder:
        saved = Path(folder, "plan")
        # A lock would need the right to write state, and a run that is cancelled would leave it behind.
        done = _run(stack.folder, "plan", "-input=false", "-lock=false", "-json", f"-out={saved}")
        if done.returncode:
            return FailedPlan(_errors_in(done.stdout), done.stderr)
        return _show(stack, redactor, str(saved))


def state(stack: Stack, redactor: Redactor) -> Inventory:
    """Returns the stack's state. Call `plan` first."""
    return _show(stack, redactor)


def pulled_state(stack: Stack, variables: Mapping[str, str]) -> Mapping[str, Any]:
    """Returns the stack's state file, with its secrets. `variables` are for `init`, if that is needed."""
    try:
        text = _output_of(stack, "state pull")
    except KubegrantError:  # as on a new runner
        initialise(stack.folder, variables)
        text = _output_of(stack, "state pull")
    document: Mapping[str, Any] = json.loads(text.strip() or "{}")
    return document


def _show(stack: Stack, redactor: Redactor, *arguments: str) -> Inventory:
    document = json.loads(_output_of(stack, "show", "-json", *arguments))
    restore_annotations(document, stack.config)
    return read_plan_or_state(stack.name, document, redactor)


def _errors_in(log: str) -> tuple[str, ...]:
    """Returns the errors in the output of `terraform plan -json`, which has one JSON object on each line."""
    entries = (json.loads(line) for line in log.split("\n") if line.startswith("{") and '"diagnostic"' in line)
    diagnostics = (entry.get("diagnostic", {}) for entry in entries)
    return tuple(_error_text(diagnostic) for diagnostic in diagnostics if diagnostic.get("severity") == "error")


def _error_text(diagnostic: Mapping[str, Any]) -> str:
    """Returns the error without the values of its expressions, which may be secrets."""
    return ": ".join(diagnostic[key] for key in ("address", "summary", "detail") if diagnostic.get(key))


def _output_of(stack: Stack, command: str, *arguments: str) -> str:
    """Returns the stdout of a command that must succeed."""
    done = _run(stack.folder, command, *arguments)
    _check(done, command, stack.folder)
    return done.stdout


def _check(done: subprocess.CompletedProcess[str], command: str, folder: Path) -> None:
    if done.returncode:
        raise KubegrantError(printable(f"{command} failed in {folder.name}: {' '.join(done.stderr.split())}"))


def _run(
    folder: Path, command: str, *arguments: str, variables: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[str]:
    name = os.environ.get("TERRAFORM_BINARY_NAME") or "terraform"
    program = shutil.which(name) or shutil.which(name, path=PYTHON_FOLDER)
    if not program:
        raise KubegrantError(f"there is no program {quoted(name)}; install it, or set TERRAFORM_BINARY_NAME")
    return subprocess.run(
        [Path(program).absolute(), *command.split(), "-no-color", *arguments],
        cwd=folder,
        env={**os.environ, **variables, "TF_IN_AUTOMATION": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
