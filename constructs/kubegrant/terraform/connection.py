"""A stack's provider and backend."""

from typing import Any

from cdktf import LocalBackend, TerraformProvider, TerraformStack
from cdktf_cdktf_provider_kubernetes.provider import KubernetesProvider

from kubegrant import settings
from kubegrant.expand.loading import LoadedSpec
from kubegrant.text import template


def connect(stack: TerraformStack, spec: LoadedSpec) -> KubernetesProvider:
    """Points a stack at the cluster that KUBECONFIG and the spec name, and says where its state is kept."""
    if folder := settings.state_dir():
        LocalBackend(stack, path=str(folder / f"terraform.{stack.node.id}.tfstate"))
    # The provider does not read KUBECONFIG.
    paths = [template(path) for path in settings.kubeconfig_paths()]
    if len(paths) == 1:
        return KubernetesProvider(stack, "kubernetes", config_path=paths[0])
    return KubernetesProvider(stack, "kubernetes", config_paths=paths)


def provider_settings(stack: TerraformStack, provider: TerraformProvider | None) -> dict[str, Any]:
    """The arguments of `provider`, else of the stack's default one. They may hold credentials: keep them from state."""
    defaults = (
        each for each in stack.all_providers() if each.terraform_resource_type == "kubernetes" and not each.alias
    )
    chosen = provider or next(defaults, None)
    return dict(chosen.to_terraform()["provider"]["kubernetes"][0]) if chosen else {}
