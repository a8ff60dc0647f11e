"""Shared state: applies through real backends, and the settings of the others."""

import json
import subprocess
from pathlib import Path

import pytest

from kubegrant.sandbox.processes import LOOPBACK
from tests.support.cluster import live, says
from tests.support.deploys import deployers_kubeconfig
from tests.support.files import saved
from tests.support.specs import grant, granting
from tests.support.stacks import app_of
from tests.support.state_servers import http_state_server, s3_server

pytestmark = pytest.mark.slow


@pytest.fixture
def contend(kube_sandbox, tmp_path, monkeypatch):
    """A function that grants from one checkout while a second is refused the lock, and then revokes from the second."""
    monkeypatch.delenv("KUBEGRANT_STATE_DIR")
    terraform = kube_sandbox.tools["terraform"]
    env = {name: value for name, value in kube_sandbox.environment().items() if not name.startswith("AWS_")}

    def has_access(expected):
        return says(kube_sandbox, expected, "list", "pods", groups=["shared"], namespace="kube-public")

    def run(backend, is_locked, variables):
        def checkout(*groups):
            grants = [{"group_name": group, "namespaces": ["kube-public"]} for group in groups]
            app = app_of({"rbac_roles": {"view": grants}, "backend": backend}, tmp_path, ["access"])
            app.synth()
            return {"cwd": f"{app.outdir}/stacks/access", "env": env | variables, "text": True}

        def finish(options, *words):
            return subprocess.run([terraform, *words, "-no-color", "-input=false"], capture_output=True, **options)

        one, two = checkout("shared"), checkout()
        for options in (one, two):
            done = finish(options, "init")
            assert done.returncode == 0, done.stderr

        with subprocess.Popen([terraform, "apply"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **one) as asking:
            try:
                assert any("Enter a value" in line or "Only 'yes'" in line for line in asking.stdout)
                assert is_locked()
                refused = finish(two, "apply", "-auto-approve")
            finally:
                asking.communicate("yes\n")
        assert (asking.returncode, refused.returncode) == (0, 1)
        assert "Error acquiring the state lock" in refused.stderr
        assert has_access(True) and not is_locked()

        done = finish(two, "apply", "-auto-approve")
        assert done.returncode == 0, done.stderr
        assert has_access(False) and not is_locked()

    return run


def test_two_applies_of_the_documented_deployer_contend_for_a_lease(contend, kube_sandbox, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(deployers_kubeconfig(kube_sandbox)))

    def is_locked():
        lease = live(kube_sandbox, "lease", "lock-tfstate-default-kubegrant-access", "kube-system")
        return lease and lease["spec"].get("holderIdentity")

    contend({"kubernetes": {"namespace": "kube-system"}}, is_locked, {})


def test_two_applies_contend_for_a_lock_file_in_s3(contend, tmp_path):
    stored = tmp_path / "minio/data/state/acme"
    with s3_server(tmp_path / "minio/data", "state") as (url, login):
        backend = {"s3": {"bucket": "state", "region": "us-east-1", "endpoint": url, "prefix": "acme"}}
        # Even if the backend's settings were wrong, no request would leave for AWS.
        confined = {"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": url}
        contend(backend, (stored / "access.tfstate.tflock/xl.meta").exists, login | confined)
    on_disk = b"".join(path.read_bytes() for path in (stored / "access.tfstate").rglob("*") if path.is_file())
    assert on_disk and b"terraform_version" not in on_disk


@pytest.mark.parametrize("style", ["standard", "gitlab"])
def test_two_applies_contend_for_a_lock_over_http(style, contend):
    with http_state_server(style) as (server, login):
        address = f"http://{LOOPBACK}:{server.port}/projects/acme%2Faccess/state/"
        contend({"http": {"address": address, "prefix": "acme", "lock_style": style}}, lambda: server.locks, login)
    assert list(server.states) == ["/projects/acme%2Faccess/state/acme-access"]


@pytest.mark.parametrize("is_overridden", [False, True])
def test_the_steps_read_the_state_that_terraform_uses(is_overridden, kube_sandbox, tmp_path, monkeypatch):
    monkeypatch.delenv("KUBEGRANT_STATE_DIR")
    with http_state_server("standard") as (server, login):
        address = f"http://{LOOPBACK}:{server.port}"
        spec = {"project": f"overridden-{is_overridden}".lower(), "backend": {"http": {"address": address}}}
        app = app_of(spec | granting(view=[grant(spec["project"], "default")]), tmp_path, ["access"])
        app.synth()
        stack = Path(app.outdir, "stacks/access")
        if is_overridden:
            urls = dict.fromkeys(("address", "lock_address", "unlock_address"), f"{address}/elsewhere")
            saved(stack, {"terraform": {"backend": {"http": urls}}}, "override.tf.json")

        # A step that found no state would plan to import the binding again.
        for words in (["init"], ["apply", "-auto-approve"], ["plan", "-detailed-exitcode"]):
            command = [kube_sandbox.tools["terraform"], *words]
            done = subprocess.run(command, cwd=stack, env=kube_sandbox.environment() | login, capture_output=True)
            assert done.returncode == 0, done.stdout + done.stderr
    assert list(server.states) == ["/elsewhere" if is_overridden else "/kubegrant-access"]


def settings_of(backend, folder):
    stacks = app_of({"backend": backend}, folder).node.children
    return {stack.node.id: stack.to_terraform()["terraform"] for stack in stacks}


@pytest.mark.parametrize(
    ("backend", "own"),
    [
        ({"local": {"folder": "state"}}, "state/terraform.{}.tfstate"),
        ({"s3": {"bucket": "b", "region": "eu-west-1"}}, "kubegrant/{}.tfstate"),
        ({"gcs": {"bucket": "b", "prefix": "rbac"}}, "rbac/{}"),
        ({"azurerm": {"storage_account_name": "a", "container_name": "c"}}, "kubegrant/{}.tfstate"),
        ({"hcp": {"organization": "o"}}, "kubegrant-{}"),
        ({"http": {"address": "https://example.com/state"}}, "https://example.com/state/kubegrant-{}"),
    ],
)
def test_each_stack_has_state_of_its_own_except_in_a_sandbox(backend, own, tmp_path, monkeypatch):
    monkeypatch.delenv("KUBEGRANT_STATE_DIR", raising=False)
    for name, each in settings_of(backend, tmp_path).items():
        assert f'{own.format(name)}"' in json.dumps(each)
    monkeypatch.setenv("KUBEGRANT_STATE_DIR", str(tmp_path))
    local = {"local": {"path": str(tmp_path / "terraform.users.tfstate")}}
    assert settings_of(backend, tmp_path)["users"]["backend"] == local


def test_only_an_endpoint_switches_off_the_lookups_at_aws(tmp_path, monkeypatch):
    monkeypatch.delenv("KUBEGRANT_STATE_DIR", raising=False)
    s3 = {"bucket": "b", "region": "r"}
    aws, other = (
        settings_of({"s3": each}, tmp_path)["users"]["backend"]["s3"]
        for each in (s3, s3 | {"endpoint": "https://example.com"})
    )
    assert aws == s3 | {"key": "kubegrant/users.tfstate", "encrypt": True, "use_lockfile": True}
    assert other == aws | {
        "endpoints": {"s3": "https://example.com"},
        "use_path_style": True,
        "skip_credentials_validation": True,
        "skip_requesting_account_id": True,
        "skip_metadata_api_check": True,
        "skip_region_validation": True,
    }
