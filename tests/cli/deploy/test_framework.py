"""What the framework is started with. A stand-in for it prints that into the stack's log."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubegrant.cli.deploy.framework import start_deploys
from kubegrant.sources.terraform.cdktf_out import Stack
from tests.support import written


@pytest.mark.parametrize(
    ("resources", "users_own", "expected"), [(1_000, None, "unset"), (10_000, None, "50"), (10_000, "200", "200")]
)
def test_terraform_collects_garbage_sooner_in_a_large_stack(resources, users_own, expected, tmp_path, monkeypatch):
    written(tmp_path, '#!/bin/sh\necho "${GOGC:-unset}"\n', "cdktf").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("GOGC", raising=False)
    if users_own:
        monkeypatch.setenv("GOGC", users_own)
    config = {"resource": {"terraform_data": {f"r{number}": {} for number in range(resources)}}}
    stack = Stack("access", str(written(tmp_path, json.dumps(config), "cdk.tf.json")), config)
    with ThreadPoolExecutor(2) as pool:
        start_deploys([stack], (), {}, pool, threading.Event())["access"].result()
    assert (tmp_path / "deploy.log").read_text().strip() == expected
