import json
import os
import subprocess
import sys
from itertools import pairwise

import pytest

from tests.support import ROOT, written
from tests.support.specs import grant
from tests.support.stacks import app_of


def synthesize(outdir, **variables):
    env = os.environ | {"CDKTF_OUTDIR": str(outdir)} | variables
    return subprocess.run([sys.executable, "main.py"], cwd=ROOT, env=env, capture_output=True, text=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_synth_is_the_same_every_time_and_a_faulty_file_leaves_it_alone(tmp_path):
    outdir = tmp_path / "cdktf.out"
    assert synthesize(outdir, PYTHONHASHSEED="1").returncode == 0
    first = contents(outdir)
    stacks = json.loads(first[outdir / "manifest.json"])["stacks"]
    assert {name: stack["dependencies"] for name, stack in stacks.items()} == {
        "crds": [],
        "access": ["crds"],
        "operators": ["access"],
        "instances": ["operators"],
        "users": ["instances"],
    }
    assert synthesize(outdir, PYTHONHASHSEED="2").returncode == 0
    assert contents(outdir) == first

    failing_check = "checks: [{as: a, verb: get, resource: pods, expected: yes}]"
    for text, expected in (
        ("", "the file is empty"),
        ("rols: []", "did you mean 'roles'"),
        (failing_check, "checks[0]"),
    ):
        refused = synthesize(outdir, KUBEGRANT_CONFIG=str(written(tmp_path, text)))
        assert refused.returncode == 2
        assert expected in refused.stderr and "Traceback" not in refused.stderr
        assert contents(outdir) == first


GRANTS = {"rbac_roles": {"view": [grant("devs", "default")]}}
USERS = {"argocd": [{"name": "argocd", "namespace": "argocd", "local_users": [{"name": "ci"}]}]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "chains"),
    [
        (GRANTS, ["access", "crds", "operators", "instances users"]),
        (GRANTS | USERS, ["crds access operators instances users"]),
    ],
)
def test_access_waits_for_nothing_only_if_the_other_stacks_are_empty(tmp_path, spec, chains):
    stacks = app_of(spec, tmp_path).node.children
    waits = {(earlier.node.id, stack.node.id) for stack in stacks for earlier in stack.dependencies}
    assert waits == {pair for chain in chains for pair in pairwise(chain.split())}
