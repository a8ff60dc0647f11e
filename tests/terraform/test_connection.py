"""Several clusters, and the way out of both layouts and clusters."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubegrant import SpecError, load_clusters
from kubegrant.sandbox.control_plane import start_sandbox
from kubegrant.sandbox.processes import SandboxError
from tests.support import written
from tests.support.cluster import live, our_bindings, says
from tests.support.stacks import app_of

TEAM = {"rbac_roles": {"view": [{"group_name": "team", "namespaces": ["shop"]}]}, "namespaces": [{"name": "shop"}]}


def sees_pods(sandbox, expected, group="team", namespace="shop"):
    return says(sandbox, expected, "list", "pods", groups=[group], namespace=namespace)


def test_from_one_cluster_to_two_and_back(kube_sandbox, kube_deployment, cli, tmp_path, monkeypatch):
    from stacks import build_app

    def app(*clusters):
        return build_app(load_clusters(TEAM | {"clusters": clusters}), str(tmp_path / "cdktf.out"))

    kube_deployment.deploy(app())
    with start_sandbox() as second:
        other = kube_sandbox.folder / "second-kubeconfig"
        other.write_text(second.kubeconfig.read_text().replace('"sandbox"', '"second"'))
        monkeypatch.setenv("KUBECONFIG", f"{kube_sandbox.kubeconfig}:{other}")
        first = {"name": "default", "context": "sandbox"}
        prod = {
            "name": "prod",
            "context": "second",
            "rbac_roles": {"view": [{"group_name": "sre", "namespaces": ["shop"]}]},
        }

        kube_deployment.load(app(first))
        assert kube_deployment.changes() == {}
        with pytest.raises(SandboxError, match="has no context 'secnod'"):
            kube_deployment.deploy(app(first, prod | {"context": "secnod"}))

        kube_deployment.deploy(app(first, prod))
        assert sees_pods(second, True) and sees_pods(second, True, "sre") and sees_pods(kube_sandbox, False, "sre")

        monkeypatch.setenv("KUBEGRANT_CONFIG", str(written(tmp_path, json.dumps(TEAM | {"clusters": [first, prod]}))))
        question = ("can-i", "list", "pods", "--as-group", "sre", "-n", "shop")
        for source in ([], ["--live"], ["--from", tmp_path / "cdktf.out"]):
            choices = (["--cluster", "prod"], ["--cluster", "default"], ["--cluster", "prd"], [])
            assert [cli(*question, *source, *choice)[0] for choice in choices] == [0, 1, 2, 2], source
        assert cli("drift", "--cluster", "prod")[0] == 0

        kube_deployment.deploy(app(first, prod | {"retired": True}))
        assert our_bindings(second) == []
        assert live(second, "namespace", "shop")["status"]["phase"] == "Active"
        assert "kubernetes_" not in kube_deployment.run("prod-access", "state", "list")
        assert sees_pods(kube_sandbox, True)


def test_a_switch_of_layout_never_lets_access_lapse(kube_sandbox, deploy):
    groups = [f"group-{n}" for n in range(15)]

    def switch_to(layout):
        grants = [{"group_name": group, "namespaces": ["default"]} for group in groups]
        deploy({"rbac_roles": {"view": grants}, "bindings": {"layout": layout}})
        return len(our_bindings(kube_sandbox, "--namespace=default"))

    def keep_asking():
        answers = []
        while not done.wait(0.02):
            answers.append(kube_sandbox.can("list", "pods", groups=[groups[len(answers) % 15]], namespace="default"))
        return answers

    done = threading.Event()
    switch_to("flat")
    assert all(sees_pods(kube_sandbox, True, group, "default") for group in groups)
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(keep_asking)
        try:
            assert [switch_to(layout) for layout in ("both", "packed", "both", "flat")] == [16, 1, 16, 15]
        finally:
            done.set()
    assert set(asked.result()) == {True}


@pytest.mark.slow
@pytest.mark.parametrize("variable", ["KUBE_CONFIG_PATH", "KUBE_CTX"])
def test_a_variable_that_would_split_a_deploy_over_clusters_is_refused(variable, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, "elsewhere")
    with pytest.raises(SpecError, match=variable):
        app_of({"clusters": [{"name": "a", "context": "a"}]}, tmp_path)
