"""After the cache is filled, the real Terraform installs nothing in any stack."""

import json
import os
import subprocess

import pytest

from kubegrant.cli.deploy.providers import cache_variables, fill_cache
from kubegrant.sandbox.tools import pinned_tools
from kubegrant.sources.terraform.cdktf_out import Stack
from tests.support import written

pytestmark = pytest.mark.slow

KUBERNETES = {"kubernetes": {"source": "kubernetes", "version": "2.38.0"}}
EXTERNAL = {"external": {"source": "hashicorp/external", "version": "~> 2.3"}}
OUTDATED_LOCK = 'provider "registry.terraform.io/hashicorp/kubernetes" {\n  version = "2.37.0"\n}\n'


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    for name, value in (pinned_tools().environment() | {"HOME": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("TF_PLUGIN_CACHE_DIR", raising=False)


def stack_in(folder, providers):
    config = {"terraform": {"required_providers": providers}}
    folder.mkdir()
    return Stack(folder.name, str(written(folder, json.dumps(config), "cdk.tf.json")), config)


def lock_of(stack):
    return stack.folder / ".terraform.lock.hcl"


def init(stack):
    environment = os.environ | cache_variables()
    return subprocess.check_output(["terraform", "init", "-no-color"], cwd=stack.folder, env=environment, text=True)


def test_no_stack_writes_to_the_cache_whatever_its_lock_file_has(tmp_path):
    stacks = [stack_in(tmp_path / name, KUBERNETES | EXTERNAL) for name in ("new", "also-new", "outdated", "grown")]
    lock_of(stacks[2]).write_text(OUTDATED_LOCK)
    earlier = stack_in(tmp_path / "earlier", KUBERNETES)
    assert "Installing" in init(earlier)
    lock_of(stacks[3]).write_text(lock_of(earlier).read_text())

    fill_cache(stacks)

    for stack in stacks:
        output = init(stack)
        assert output.count("from the shared cache directory") == 2 and "Installing" not in output, stack.name


def test_a_lock_file_keeps_the_providers_that_only_a_module_names(tmp_path):
    with_module, both = stack_in(tmp_path / "a", KUBERNETES), stack_in(tmp_path / "b", KUBERNETES | EXTERNAL)
    init(both)
    lock_of(with_module).write_text(lock_of(both).read_text())
    fill_cache([with_module])
    assert lock_of(with_module).read_text() == lock_of(both).read_text()


def test_a_wrong_checksum_is_not_replaced_and_holds_up_no_other_stack(tmp_path):
    tampered, new = stack_in(tmp_path / "tampered", KUBERNETES), stack_in(tmp_path / "new", KUBERNETES)
    lock = OUTDATED_LOCK.replace('"2.37.0"', f'"2.38.0"\n  hashes = ["h1:{"A" * 43}="]')
    lock_of(tampered).write_text(lock)
    fill_cache([tampered, new])
    assert lock_of(tampered).read_text() == lock
    assert "Installing" not in init(new)
