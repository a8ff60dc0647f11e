"""Whatever an apply had done when it was killed, the next one converges and no revoked token works."""

import os
import signal
import subprocess

import pytest

from kubegrant.live.argocd_users.removal import remove_users
from tests.support.argocd import Install, time_in, works
from tests.support.specs import argocd_spec
from tests.support.stacks import app_of


@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_an_apply_that_lost_its_state_converges(kube_sandbox, kube_deployment, deploy, engine):
    """A killed Terraform may have saved nothing. Each user here was cut off after another write."""
    kube_deployment.engine = engine
    install = Install.without_server(kube_sandbox, f"killed-{engine}")
    users = {name: {"roles": ["readonly"]} for name in ("listed", "marked", "whole", "dropped")}
    deploy(argocd_spec(install.namespace, users))
    first = {name: install.token(name) for name in users}
    (kube_deployment.folder / "users" / "terraform.tfstate").unlink()
    for name in ("listed", "marked"):
        kube_sandbox.cluster.request("DELETE", install.path(f"{name}-local-user"))
        install.edit("argocd-rbac-cm", {f"policy.kubegrant-{name}.csv": None})
    install.edit("argocd-cm", {key: None for key in install.data("argocd-cm") if "listed" in key})

    del users["dropped"]
    deploy(argocd_spec(install.namespace, users))
    assert kube_deployment.changes() == {}
    assert all(works(install, name, install.token(name)) for name in users)
    assert [name for name in first if works(install, name, first[name])] == ["whole"]
    assert install.traces("dropped") == []


def test_an_apply_that_is_killed_after_any_write_converges(kube_sandbox, kube_deployment, tmp_path):
    def kill_after(resource):
        command = [kube_sandbox.tools["terraform"], "apply", "-auto-approve", "-no-color"]
        options = {"cwd": kube_deployment.folder / "users", "env": kube_deployment.environment(), "text": True}
        with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True, **options) as apply:
            assert any(
                line.startswith(f"{resource}_killed_bot") and " complete " in line and "Destr" not in line
                for line in apply.stdout
            )
            os.killpg(apply.pid, signal.SIGKILL)

    install = Install.without_server(kube_sandbox, "killed")
    earlier = []
    for resource in (
        "terraform_data.argocd-token",
        "kubernetes_secret_v1_data.argocd",
        "kubernetes_config_map_v1_data.argocd",
    ):
        kube_deployment.load(app_of(argocd_spec("killed", {"bot": {"rotation": resource}}), tmp_path))
        kill_after(resource)
        kube_deployment.run("users", "apply", "-auto-approve")
        assert works(install, "bot", install.token("bot"))
        assert not any(works(install, "bot", token) for token in earlier)
        earlier.append(install.token("bot"))
    assert kube_deployment.changes() == {}


def test_a_removal_revokes_before_terraform_takes_the_marker_away(kube_sandbox, kube_deployment, deploy, tmp_path):
    """So a kill at any later point leaves nothing behind. Meanwhile another instance goes, and a user is rotated."""
    one, two = (Install.without_server(kube_sandbox, namespace) for namespace in ("one", "two"))
    deploy(
        {"argocd": argocd_spec("one", {"stays": {}, "goes": {}})["argocd"] + argocd_spec("two", {"goes": {}})["argocd"]}
    )
    for install in (one, two):
        install.edit("argocd-cm", {"accounts.goes": "apiKey, login"})

    kube_deployment.load(app_of(argocd_spec("one", {"stays": {"rotation": "2"}}), tmp_path))
    printed = kube_deployment.run("users", "apply", "-auto-approve")
    for install in (one, two):
        destroyed = printed.index(f"kubernetes_config_map_v1_data.argocd_{install.namespace}_goes: Destroying")
        assert printed.index(f"revoked in {install.namespace}: goes") < destroyed
        assert install.traces("goes") == []
    assert works(one, "stays", one.token("stays"))


def test_a_revocation_keeps_the_cutoff_for_as_long_as_the_account(kube_sandbox, monkeypatch):
    """Or one that is killed halfway would bring back the sessions that a rotation had ended."""
    install = Install.without_server(kube_sandbox, "halfway")
    install.edit("argocd-cm", {"accounts.bot": "login"})
    install.edit("argocd-secret", {"accounts.bot.password": "hash", "accounts.bot.passwordMtime": time_in(days=0)})
    patch, left = kube_sandbox.cluster.patch, []

    def watched(path, changes):
        patch(path, changes)
        left.append(install.traces("bot"))

    monkeypatch.setattr(kube_sandbox.cluster, "patch", watched)
    remove_users(kube_sandbox.cluster, "halfway", ["bot"], "us", {})
    assert left[:3] == [["accounts.bot", "accounts.bot.passwordMtime"], ["accounts.bot.passwordMtime"], []]
