"""Has Terraform evaluate those arguments of a provider that it must not pass to a step.

A step that reads is a data source, whose arguments are kept in state, and a step that runs at destroy can get only
what is in state. So such a step plans a scratch configuration that has just the provider's expressions and their
inputs, with the variables of the run. That plan has no resources, and saves nothing.
"""

import base64
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from kubegrant.base.problems import KubegrantError
from kubegrant.kube.objects import nested
from kubegrant.live.state import Location, terraform_process
from kubegrant.sources.terraform.expressions import as_list, inputs_named_in

_VARIABLE_FLAGS = ("var", "var-file")
_OF_THE_REAL_RUN = re.compile(r"\.terraform.*|.*\.tfstate.*|.*\.(tf|tofu)(\.json)?")  # files, by name
_VARIABLES_FILE = re.compile(r".*\.tfvars(\.json)?")
_RESULT = re.compile(r'arguments = "([\w+/=]+)"')


def evaluated(expressions: Mapping[str, str], config: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the value of each template in a stack's configuration. Raises KubegrantError, which quotes none."""
    process = terraform_process()
    program, words = process.exe(), process.cmdline()[1:]
    scratch = _scratch_configuration(expressions, config)
    of_saved_plan = _variables_of_saved_plan(program, words)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("TF_CLI_ARGS", "TF_DATA_"))}
    environment = inherited | of_saved_plan | {"TF_WORKSPACE": Location.current().workspace}
    # It lies beside the stack's folder, and has the same files, so that a relative path means the same.
    with tempfile.TemporaryDirectory(prefix=".kubegrant-", dir=Path.cwd().parent) as name:
        folder = Path(name)
        _link_files(folder, with_variables=not of_saved_plan)
        (folder / "main.tf.json").write_text(json.dumps(scratch), encoding="utf-8")
        if "terraform" in scratch:
            installed = Path(os.environ.get("TF_DATA_DIR") or ".terraform", "providers").absolute()
            # The installed providers link into the framework's cache. Given that cache, `init` would make a loop of it.
            cache = folder / ".terraform-cache"
            cache.mkdir()
            environment["TF_PLUGIN_CACHE_DIR"] = str(cache)
            _output_of([program, "init", "-no-color", f"-plugin-dir={installed}"], folder, environment)
        plan = [program, "plan", "-no-color", "-input=false", "-lock=false", *_variable_flags(words)]
        result = _RESULT.search(_output_of(plan, folder, environment))
    if not result:
        raise KubegrantError("it is known only at apply")
    values: dict[str, Any] = json.loads(base64.b64decode(result[1]))
    return values


def _scratch_configuration(expressions: Mapping[str, str], config: Mapping[str, Any]) -> dict[str, Any]:
    """Returns a configuration with the expressions as its output, and with all that they need."""
    needed: dict[str, Any] = {
        # The run's flags may name any variable.
        "variable": {name: {"default": None} for name in config.get("variable", ())},
        "locals": {"kubegrant_arguments": expressions},
        "output": {"arguments": {"value": "${nonsensitive(base64encode(jsonencode(local.kubegrant_arguments)))}"}},
    }
    pending: list[Any] = [expressions]
    seen: set[str] = set()
    for value in pending:  # the list grows with each provider, which has inputs of its own
        for reference, block in inputs_named_in(value, config).items():
            if block is not None and reference not in seen:
                seen.add(reference)
                pending += _add_input(needed, reference, block, config)
    return {section: blocks for section, blocks in needed.items() if blocks}


def _add_input(needed: dict[str, Any], reference: str, block: Any, config: Mapping[str, Any]) -> list[Any]:
    """Adds a variable, a local value or a data source, and returns the blocks of the providers that came with it."""
    match reference.split("."):
        case ["var", name]:
            needed["variable"][name] = _without(block, "validation", "ephemeral")
        case ["local", name]:
            needed["locals"][name] = block
        case ["data", data_type, name]:
            needed.setdefault("data", {}).setdefault(data_type, {})[name] = _without(block, "depends_on", "lifecycle")
            return _add_provider(needed, str(block.get("provider") or data_type.partition("_")[0]), config)
    return []


def _add_provider(needed: dict[str, Any], provider: str, config: Mapping[str, Any]) -> list[Any]:
    name, _, alias = provider.partition(".")
    if name == "terraform":  # it is built in
        return []
    required = needed.setdefault("terraform", {"required_providers": {}})["required_providers"]
    required[name] = nested(config, "terraform", "required_providers", name) or {}
    written = (block for block in as_list(nested(config, "provider", name)) if block.get("alias", "") == alias)
    # Through its ignored keys, another Kubernetes provider would run the steps of its project.
    blocks = [_without(block, "ignore_annotations", "ignore_labels") for block in written]
    for block in blocks:
        if block not in (added := needed.setdefault("provider", {}).setdefault(name, [])):
            added.append(block)
    return blocks


def _without(block: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in block.items() if key not in keys}


def _variable_flags(words: Sequence[str]) -> Iterator[str]:
    """Yields each `-var` and `-var-file` of Terraform's command line, after those that its environment adds."""
    command = next((word for word in words if not word.startswith("-")), "")
    added = (os.environ.get(name, "") for name in (f"TF_CLI_ARGS_{command}", "TF_CLI_ARGS"))
    for word, following in pairwise([*shlex.split(" ".join(added)), *words, ""]):
        flag, equals, value = word.lstrip("-").partition("=")
        if word.startswith("-") and flag in _VARIABLE_FLAGS:
            yield f"-{flag}={value if equals else following}"


def _variables_of_saved_plan(program: str, words: Sequence[str]) -> dict[str, str]:
    """Returns the variables of the plan that Terraform applies, as it would take them from the environment."""
    if "apply" not in words or not zipfile.is_zipfile(words[-1]):
        return {}
    environment = {name: value for name, value in os.environ.items() if name != "TF_CLI_ARGS"}
    plan = json.loads(_output_of([program, "show", "-no-color", "-json", words[-1]], Path(), environment))
    values = {name: variable.get("value") for name, variable in (plan.get("variables") or {}).items()}
    return {
        f"TF_VAR_{name}": value if isinstance(value, str) else json.dumps(value)
        for name, value in values.items()
        if value is not None
    }


def _link_files(folder: Path, *, with_variables: bool) -> None:
    for entry in Path.cwd().iterdir():
        if _OF_THE_REAL_RUN.fullmatch(entry.name) or (_VARIABLES_FILE.fullmatch(entry.name) and not with_variables):
            continue
        try:
            (folder / entry.name).symlink_to(entry, target_is_directory=entry.is_dir())
        except OSError:  # on Windows, a link takes a privilege
            (shutil.copytree if entry.is_dir() else shutil.copy)(entry, folder / entry.name)


def _output_of(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> str:
    """Returns what the command printed. Of a failure, only the headings are passed on, since the rest quotes values."""
    done = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        headings = re.findall(r"^Error: (.*)", done.stderr.decode(errors="replace"), re.MULTILINE)
        raise KubegrantError("; ".join(dict.fromkeys(headings)) or f"`{command[1]}` failed")
    return done.stdout.decode(errors="replace")
