"""The program that signs tokens must read the same cluster as the provider writes to."""

import json

from tests.support.argocd import KEY, Install, encoded, files_of, works


def stack_with_host(sandbox, folder):
    """A provider with no kubeconfig, whose credential is a variable."""
    from cdktf import App, TerraformStack, TerraformVariable
    from cdktf_cdktf_provider_kubernetes.provider import KubernetesProvider

    app = App(outdir=str(folder / "cdktf.out"))
    stack = TerraformStack(app, "mine")
    token = TerraformVariable(stack, "credential", type="string", sensitive=True).string_value
    authority = (sandbox.folder / "cert.pem").read_text()
    KubernetesProvider(stack, "kubernetes", host=sandbox.cluster.server, token=token, cluster_ca_certificate=authority)
    return app, stack


def credential_of(sandbox):
    return json.loads(sandbox.kubeconfig.read_text())["users"][0]["user"]["token"]


def test_the_signer_connects_as_the_provider_does_and_keeps_no_secret(kube_sandbox, kube_deployment, tmp_path):
    from kubegrant import ArgoCdLocalUsers

    def app_with(users):
        app, stack = stack_with_host(kube_sandbox, tmp_path)
        ArgoCdLocalUsers(stack, "bots", namespace="hosted", users=users)
        return app

    install = Install.without_server(kube_sandbox, "hosted")
    install.edit("argocd-secret", {"binary": bytes(range(256))})
    kube_deployment.variables |= {"TF_VAR_credential": credential_of(kube_sandbox), "KUBE_CONFIG_PATHS": ""}
    kube_deployment.variables["KUBECONFIG"] = str(tmp_path / "none")
    kube_deployment.load(app_with([{"name": "bot"}]))
    kept = files_of(kube_deployment, "mine") + kube_deployment.run("mine", "apply", "tfplan")
    token = install.token("bot")
    assert works(install, "bot", token)
    assert kube_deployment.changes() == {}
    state = (kube_deployment.folder / "mine" / "terraform.tfstate").read_text()
    assert credential_of(kube_sandbox) not in state
    kept += files_of(kube_deployment, "mine")
    assert not any(secret in kept for secret in (token, encoded(token), encoded(KEY)))

    install.edit("argocd-cm", {"accounts.bot": "apiKey, login"})
    kube_deployment.destroy()
    assert install.traces("bot") == []
