import pytest

from kubegrant.sandbox.processes import SandboxError


@pytest.mark.parametrize("elsewhere", [{"config_path": "real-kubeconfig"}, {"host": "https://127.0.0.1:1"}])
def test_a_stack_that_points_at_another_cluster_is_refused(elsewhere, kube_deployment, tmp_path):
    from cdktf import App, TerraformStack
    from cdktf_cdktf_provider_kubernetes.provider import KubernetesProvider

    app = App(outdir=str(tmp_path / "out"))
    KubernetesProvider(TerraformStack(app, "mine"), "kubernetes", **elsewhere)
    with pytest.raises(SandboxError, match="points away from the sandbox"):
        kube_deployment.deploy(app)


def test_a_real_backend_is_never_touched(kube_deployment, tmp_path):
    from cdktf import App, LocalBackend, TerraformOutput, TerraformStack

    app = App(outdir=str(tmp_path / "out"))
    stack = TerraformStack(app, "mine")
    LocalBackend(stack, path=str(tmp_path / "real.tfstate"))
    TerraformOutput(stack, "x", value="y")
    kube_deployment.deploy(app)
    assert kube_deployment.run("mine", "output", "-raw", "x") == "y"
    assert not (tmp_path / "real.tfstate").exists()
