"""The steps log in as the provider does, with no kubeconfig, and put no credential into state."""

import base64
import json
import sys

import pytest

from tests.support import saved, written
from tests.support.argocd import Install, works
from tests.support.cluster import says
from tests.support.specs import grant, granting
from tests.support.stacks import refused_at_plan, synthesized

PLUGIN = """
import json, os, sys
status = {"token": os.environ["first_half"] + sys.argv[1]}
print(json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}))
"""


def credential_of(sandbox):
    return json.loads(sandbox.kubeconfig.read_text())["users"][0]["user"]["token"]


def stack_in(folder):
    from kubegrant.terraform.framework import App, TerraformStack, pin_tested_provider

    stack = TerraformStack(app := App(outdir=str(folder / "out")), "mine")
    pin_tested_provider(stack)
    return app, stack


def may_view(sandbox, expected, group):
    return says(sandbox, expected, "list", "pods", groups=[group], namespace="default")


def holders_in_state(deployment, secret):
    resources = json.loads(deployment.run("mine", "state", "pull"))["resources"]
    return [resource["type"] for resource in resources if secret in json.dumps(resource)]


def test_a_token_from_a_variable_serves_however_it_is_set(kube_sandbox, kube_deployment, tmp_path):
    from kubegrant import ArgoCdLocalUsers, RoleBindings
    from kubegrant.terraform.framework import Fn, KubernetesProvider, TerraformVariable

    def app_with(users):
        app, stack = stack_in(tmp_path)
        RoleBindings(stack, "teams", **granting(view=[grant("by-token", "default")]))
        ArgoCdLocalUsers(stack, "bots", namespace="by-token", users=users)
        TerraformVariable(stack, "unrelated", type="list(string)")
        token = Fn.base64decode(TerraformVariable(stack, "token", type="string", sensitive=True).string_value)
        authority = TerraformVariable(stack, "ca", default=(kube_sandbox.folder / "cert.pem").read_text()).string_value
        KubernetesProvider(stack, "k", host=kube_sandbox.cluster.server, token=token, cluster_ca_certificate=authority)
        return app

    secret, folder = credential_of(kube_sandbox), kube_deployment.folder / "mine"
    encoded = base64.b64encode(secret.encode()).decode()
    install = Install.without_server(kube_sandbox, "by-token")
    # A file outranks the environment, and a flag outranks both.
    kube_deployment.variables |= {"KUBECONFIG": str(tmp_path / "none"), "TF_VAR_token": "b2xk"}
    kube_deployment.load(app_with([{"name": "bot"}]))
    written(folder, f'token = "{encoded}"\nunrelated = []', "ci.auto.tfvars")
    printed = kube_deployment.run("mine", "apply", "-auto-approve")
    assert may_view(kube_sandbox, True, "by-token") and works(install, "bot", install.token("bot"))
    assert holders_in_state(kube_deployment, secret) == holders_in_state(kube_deployment, encoded) == []
    assert secret not in printed and "output suppressed" not in printed

    written(folder, 'token = "not base64: hunter2"\nunrelated = []', "ci.auto.tfvars")
    assert "hunter2" not in refused_at_plan(kube_deployment, "mine")

    # The step that revokes runs at destroy, so it has only the saved plan to go by.
    kube_deployment.load(app_with([]))
    kube_deployment.run("mine", "plan", "-out=tfplan", "-var", f"token={encoded}", "-var=unrelated=[]")
    kube_deployment.run("mine", "apply", "tfplan")
    assert install.traces("bot") == []

    saved(tmp_path, {"token": encoded}, "prod.tfvars.json")
    kube_deployment.variables["TF_CLI_ARGS_destroy"] = "-var-file=../../prod.tfvars.json"
    kube_deployment.destroy()
    assert may_view(kube_sandbox, False, "by-token")
    assert [path.name for path in kube_deployment.folder.iterdir()] == ["mine"]


def test_a_login_plugin_gets_its_inputs_from_remote_state_and_data_sources(kube_sandbox, kube_deployment, tmp_path):
    from kubegrant import RoleBindings
    from kubegrant.terraform.framework import (
        DataTerraformRemoteStateLocal,
        KubernetesProvider,
        TerraformDataSource,
        TerraformLocal,
    )

    secret = credential_of(kube_sandbox)
    first, second = secret[: len(secret) // 2], secret[len(secret) // 2 :]
    outputs = {"host": kube_sandbox.cluster.server, "ca": (kube_sandbox.folder / "cert.pem").read_text(), "half": first}
    outputs = {name: {"value": value, "type": "string"} for name, value in outputs.items()}
    saved(tmp_path, {"version": 4, "serial": 1, "lineage": "test", "outputs": outputs}, "cluster.tfstate")

    app, stack = stack_in(tmp_path)
    cluster = DataTerraformRemoteStateLocal(stack, "cluster", path="../../cluster.tfstate")
    vault = TerraformDataSource(stack, "vault", terraform_resource_type="external")
    vault.add_override("program", ["cat", str(saved(tmp_path, {"half": second}, "vault.json"))])
    plugin = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": sys.executable,
        "args": [str(written(tmp_path, PLUGIN, "plugin.py")), vault.get_string_attribute("result.half")],
        "env": {"first_half": TerraformLocal(stack, "half", cluster.get_string("half")).as_string},
    }
    authority = cluster.get_string("ca")
    KubernetesProvider(stack, "k", host=kube_sandbox.cluster.server, cluster_ca_certificate=authority, exec=[plugin])
    RoleBindings(stack, "teams", **granting(view=[grant("by-plugin", "default")]))
    cache = tmp_path / "providers"  # the framework's commands always use one
    cache.mkdir()
    kube_deployment.variables |= {"KUBECONFIG": str(tmp_path / "none"), "TF_PLUGIN_CACHE_DIR": str(cache)}
    kube_deployment.load(app)
    cached = {entry: entry.lstat().st_ctime_ns for entry in cache.rglob("*")}
    # A Deployment takes no host that it can't see to be the sandbox.
    file = kube_deployment.folder / "mine/cdk.tf.json"
    host = "${data.terraform_remote_state.cluster.outputs.host}"
    file.write_text(file.read_text().replace(kube_sandbox.cluster.server, host))

    kube_deployment.run("mine", "apply", "-auto-approve")
    assert may_view(kube_sandbox, True, "by-plugin")
    assert cached and {entry: entry.lstat().st_ctime_ns for entry in cache.rglob("*")} == cached
    # Terraform keeps what the app's own data sources read.
    assert holders_in_state(kube_deployment, first) == ["terraform_remote_state"]
    assert holders_in_state(kube_deployment, second) == ["external"]
    kube_deployment.destroy()
    assert may_view(kube_sandbox, False, "by-plugin")


@pytest.mark.slow
def test_terraform_confirms_the_cluster_unless_the_steps_can_plainly_follow_the_provider(tmp_path):
    from kubegrant import RoleBindings
    from kubegrant.terraform.framework import KubernetesProvider

    def confirms_cluster(**arguments):
        app, stack = stack_in(tmp_path)
        KubernetesProvider(stack, "k", **arguments)
        RoleBindings(stack, "teams", **granting(view=[grant("confirmed", "default")]))
        return "kubernetes_namespace_v1" in synthesized(app, "mine")["data"]

    assert not confirms_cluster(config_path="~/.kube/config", config_context="prod")
    assert not confirms_cluster(host="https://example.com", token="literal")
    assert confirms_cluster()
    assert confirms_cluster(host="https://example.com", token='${file("token")}')
