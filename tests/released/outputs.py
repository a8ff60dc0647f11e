"""What the commands print for programs: exit codes, keys with their types, and the values that programs compare."""

import csv
import io
import json
import os
import shlex
import shutil
import time
from contextlib import chdir, redirect_stdout
from unittest import mock
from xml.etree import ElementTree

import yaml

from kubegrant.cli.main import main
from tests.released.argocd_tokens import argocd_install, new_key, user_in_each_state
from tests.released.surface import Surface

# The time by which the grants of the inputs expire, whatever the year in which the tests run.
NOW = "2027-01-01T00:00:00Z"

_JSON_TYPES = {dict: "object", list: "array", str: "string", int: "number", float: "number", bool: "boolean"}
# Keys whose values are words from a fixed list. The values of other keys, such as messages, may be reworded.
_ENUM_KEYS = (
    *("rule", "ruleId", "id", "kind", "effect", "cause", "state", "goal", "severity", "level"),
    *("answer", "expected", "actual", "result", "valid", "ok", "live", "built_in", "apiVersion"),
)
# In the output of `access`, the keys of these are resources and verbs, by the hundred.
_MATRIX, _MATRIX_ROW = "$.rows", "$.rows.*"


def case_groups(release, *, live):
    """Returns the release's command lines by group: either those that need a cluster, or the others."""
    return yaml.safe_load((release / "cases.yaml").read_text())["live" if live else "offline"]


def clock_of_example(release):
    """Returns the time at which the release's full example is deployed, as KUBEGRANT_NOW takes it."""
    return yaml.safe_load((release / "cases.yaml").read_text()).get("now", NOW)


def copy_inputs(release, folder):
    """Returns a new working folder with the release's inputs, and its full example as kubegrant.yaml."""
    shutil.copytree(release / "inputs", folder)
    shutil.copy(release.with_name(f"{release.name}.yaml"), folder / "kubegrant.yaml")
    return folder


def prepare_live_cases(sandbox, inputs):
    sandbox.kubectl("apply", f"--filename={inputs / 'live.yaml'}")
    sandbox.apply(*user_in_each_state("token-lab", int(time.time())), *argocd_install("no-users", new_key()))


def output_surface(lines, folder):
    """Returns what the command lines print in `folder`. As in a shell, a line may start with NAME=VALUE."""
    surface = Surface()
    for line in lines:
        words = shlex.split(line)
        start = words.index("kubegrant")
        variables = {"KUBEGRANT_NOW": NOW} | dict(word.split("=") for word in words[:start])
        with chdir(folder), mock.patch.dict(os.environ, variables):
            status, printed = run_command(words[start + 1 :])
        surface.offer(line, f"exit {status}")
        if "junit" in words:
            _add_xml(surface, "", ElementTree.fromstring(printed))
        elif "csv" in words:
            surface.offer(line, *(f"column {name}" for name in next(csv.reader(io.StringIO(printed)))))
        elif {"json", "sarif", "--print-checks"} & set(words):
            _add_json(surface, "$", json.loads(printed))
    return surface


def run_command(arguments):
    """Returns the exit code and stdout."""
    with redirect_stdout(io.StringIO()) as printed:
        try:
            status = main(arguments)
        except SystemExit as stop:  # from argparse
            status = stop.code
    return status, printed.getvalue()


def _add_json(surface, path, value):
    surface.offer(path, "null" if value is None else _JSON_TYPES[type(value)])
    if isinstance(value, list):
        for item in value:
            _add_json(surface, f"{path}[]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            _add_json(surface, f"{path}.{'*' if path in (_MATRIX, _MATRIX_ROW) else key}", item)
        if words := _enum_values(value):
            surface.offer(path, words)
        if path == _MATRIX_ROW:
            surface.offer(path, *(f"{verb}={cell}" for verb, cell in value.items()))


def _enum_values(entry):
    """Returns them in one fact, so that a severity stays tied to its rule, and a fingerprint to its result."""
    words = [f"{key}={entry[key]}" for key in _ENUM_KEYS if isinstance(entry.get(key), str | bool)]
    if "defaultConfiguration" in entry:
        words.append(f"level={entry['defaultConfiguration']['level']}")
    if "partialFingerprints" in entry:
        words.append(entry["partialFingerprints"].get("kubegrantFinding/v1", "no fingerprint"))
    return " ".join(words)


def _add_xml(surface, parent, element):
    path = f"{parent}/{element.tag}"
    for name, value in element.attrib.items():
        surface.offer(path, f"{name}={value}" if value.isdigit() else name)
    if element.text and element.text.strip():
        surface.offer(path, "text")
    for child in element:
        _add_xml(surface, path, child)
