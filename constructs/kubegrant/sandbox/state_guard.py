"""Stands in for Terraform in a sandbox, and starts it only if its state is in the sandbox too.

Synth can protect only an app that has one of our constructs. This protects any other, and plain Terraform. It runs as a
script before each of Terraform's commands, so it imports nothing from kubegrant.
"""

import json
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

_NEED_NO_STATE = ("", "fmt", "get", "metadata", "providers", "validate", "version")
_MIGRATIONS = ("migrate-state", "force-copy")


def refusal(arguments: Sequence[str], sandbox: Path, variables: Mapping[str, str]) -> str | None:
    """Returns why Terraform must not run with these arguments, or None if it may."""
    options = {name.lstrip("-"): value for name, _, value in (word.partition("=") for word in arguments)}
    command = next((word for word in arguments if not word.startswith("-")), "")
    if command in _NEED_NO_STATE or "help" in options:
        return None
    if command == "init" and options.keys() & _MIGRATIONS:
        return "state can't be migrated in a sandbox"
    state = _place_of_state(Path(options.get("chdir", ".")), variables)
    if isinstance(state, Path):
        # Before the first `init`, the backend is not known yet. A state file that is there would be moved into it.
        is_first_init = command == "init" and not state.exists()
        if is_first_init or state.is_relative_to(sandbox.resolve()):
            return None
    return (
        f"the sandbox would overwrite real state, in {state}; while KUBEGRANT_IN_SANDBOX is set, "
        "give this stack a local backend in the folder KUBEGRANT_STATE_DIR"
    )


def _place_of_state(folder: Path, variables: Mapping[str, str]) -> Path | str:
    """Returns the path of local state, or words for another backend.

    It goes by what `init` recorded, since Terraform refuses to run if the configuration has changed from that.
    """
    records = folder / (variables.get("TF_DATA_DIR") or ".terraform")
    backend = json.loads(_text_of(records / "terraform.tfstate") or "{}").get("backend") or {"type": "local"}
    if backend["type"] != "local":
        return f"the {backend['type']} backend"
    config = backend.get("config") or {}
    workspace = variables.get("TF_WORKSPACE") or _text_of(records / "environment") or "default"
    if workspace == "default":
        return Path(folder, config.get("path") or "terraform.tfstate").resolve()
    return Path(folder, config.get("workspace_dir") or "terraform.tfstate.d", workspace).resolve()


def _text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8").strip() if file.exists() else ""


def main(sandbox: str, program: str, *arguments: str) -> None:
    if reason := refusal(arguments, Path(sandbox), os.environ):
        sys.exit(f"error: {reason}")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and Terraform would inherit that
    os.execv(program, [program, *arguments])


if __name__ == "__main__":
    main(*sys.argv[1:])
