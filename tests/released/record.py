"""Records what a release offers, for the tests in this folder to hold every later version to.

| Folder | Commit  |
| ------ | ------- |
| 0.1    | 6e8f827 |
| 0.1.1  | 7b0e640 |

To record release 0.2, check it out, and then:

1. Write 0.2.yaml, a spec with one of everything, and 0.2/cases.yaml and 0.2/inputs/ for the outputs that are new.
   Add new documented members and models to the tables in library.py, and the commit to the table above.
2. Run `.venv/bin/python -m tests.released.record 0.2`, and commit 0.2/. To record only a part, add `offline`,
   `live` or `state`.

If this folder has changed since the release, put the release's constructs/ and stacks/ first on PYTHONPATH, so that the
programs which Terraform starts are the release's too. Never record a release again from later code: that would hide
whatever broke in between.
"""

import os
import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from kubegrant.sandbox.control_plane import start_sandbox
from kubegrant.sandbox.deployment import Deployment
from kubegrant.sandbox.tools import pinned_tools
from tests.released.commands import command_surface
from tests.released.deployed import record_deployment
from tests.released.library import fixture_surface, library_surface
from tests.released.outputs import (
    NOW,
    case_groups,
    clock_of_example,
    copy_inputs,
    output_surface,
    prepare_live_cases,
    run_command,
)
from tests.released.spec_keys import spec_surface
from tests.released.surface import FOLDER


def record_offline(release, folder):
    library_surface().write(release / "library.yaml")
    spec_surface().write(release / "spec-keys.yaml")
    command_surface().write(release / "commands.yaml")
    _record_baseline(release / "inputs")
    _record_outputs(release, copy_inputs(release, folder / "inputs"), live=False)


def record_live(release, folder):
    with _sandbox() as sandbox:
        fixture_surface(sandbox, Deployment(sandbox, folder)).write(release / "fixtures.yaml")
        inputs = copy_inputs(release, folder / "inputs")
        prepare_live_cases(sandbox, inputs)
        _record_outputs(release, inputs, live=True)


def record_state(release, folder):
    with _sandbox() as sandbox, mock.patch.dict(os.environ, KUBEGRANT_NOW=clock_of_example(release)):
        inputs = copy_inputs(release, folder / "inputs")
        record_deployment(Deployment(sandbox, folder / "deployment"), inputs, release / "deployed")


@contextmanager
def _sandbox():
    """Does what the fixture `kube_sandbox` does."""
    with start_sandbox() as sandbox:
        variables = {name: sandbox.variables()[name] for name in ("KUBECONFIG", "KUBEGRANT_STATE_DIR")}
        with mock.patch.dict(os.environ, variables):
            yield sandbox


def _record_baseline(inputs):
    """Users commit an audit's JSON, so every later version must take it as `--baseline`."""
    with chdir(inputs):
        _, printed = run_command(["audit", "--from", "small.yaml", "--format", "json"])
    (inputs / "baseline.json").write_text(printed)


def _record_outputs(release, inputs, *, live):
    (release / "outputs").mkdir(exist_ok=True)
    for group, lines in case_groups(release, live=live).items():
        output_surface(lines, inputs).write(release / "outputs" / f"{group}.yaml")


def main(version, *parts):
    # As in the tests, nothing may lead to the user's own cluster or state.
    for name in os.environ.keys() - {"KUBEGRANT_CACHE"}:
        if name.startswith(("KUBE", "TF_", "CDKTF_")):
            del os.environ[name]
    os.environ.update(pinned_tools().environment(), KUBECONFIG=os.devnull, KUBEGRANT_NOW=NOW)
    recorders = {"offline": record_offline, "live": record_live, "state": record_state}
    for part in parts or recorders:
        with TemporaryDirectory() as folder:
            recorders[part](FOLDER / version, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
