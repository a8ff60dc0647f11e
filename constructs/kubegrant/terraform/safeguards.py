"""What Terraform must be told about some kinds, where the provider's own behaviour would not be safe."""

from typing import Any

from cdktf import TerraformProvider, TerraformResource
from cdktf_cdktf_provider_kubernetes.data_kubernetes_resources import DataKubernetesResources
from cdktf_cdktf_provider_kubernetes.manifest import ManifestWait, ManifestWaitCondition
from constructs import Construct

from kubegrant.expand.crds import CRD_API, CRD_KIND
from kubegrant.expand.subjects import BROAD_GROUPS, MASTERS
from kubegrant.rbac.objects import Binding, KubeObject, Resource, Role
from kubegrant.terraform.blocks import add_precondition, reference, terraform_data
from kubegrant.text import Unknown, expression, template


def options_for(item: KubeObject) -> dict[str, Any]:
    if item.kind == CRD_KIND:
        return {"wait": ManifestWait(condition=[ManifestWaitCondition(type="Established", status="True")])}
    if item.kind == "Deployment":
        return {"wait_for_rollout": False}  # see cluster/rollout.py
    if item.kind == "Lease":  # the controller's, once it is made
        written = ["holderIdentity", "leaseDurationSeconds", "renewTime"]
        return {"computed_fields": ["metadata.labels", "metadata.annotations", *(f"spec.{key}" for key in written)]}
    return {}


def safeguard(
    scope: Construct, item: KubeObject, resource: TerraformResource, address: str, provider: TerraformProvider | None
) -> None:
    if isinstance(item, Binding):
        _refuse_broad_tokens(item, resource)
    elif isinstance(item, Role) and item.kind == "ClusterRole":
        # Updated in place, a role that turns aggregated keeps its old rules, and one that turns plain fails.
        shape = terraform_data(scope, f"shape_{address}", input="aggregated" if item.aggregates else "plain")
        resource.add_override("lifecycle.replace_triggered_by", [reference(shape)])
    elif isinstance(item, Resource) and item.kind == CRD_KIND:
        _keep_stored_versions(scope, item, resource, address, provider)
    elif isinstance(item, Resource) and item.kind == "Deployment":
        # The provider plans nothing when the last pull secret is removed.
        has_secrets = "imagePullSecrets" in item.body["spec"]["template"]["spec"]
        shape = terraform_data(scope, f"pull-secrets_{address}", input="some" if has_secrets else "none")
        if not has_secrets:
            resource.add_override("lifecycle.replace_triggered_by", [reference(shape)])
    elif item.kind == "Lease":
        resource.add_override("lifecycle.ignore_changes", ["manifest"])


def _refuse_broad_tokens(binding: Binding, resource: TerraformResource) -> None:
    """A literal group is judged at synth. A token can be judged only here."""
    for subject in binding.subjects:
        if subject.kind == "Group" and isinstance(subject.name, Unknown):
            group = expression(subject.name)
            refused = ", ".join(map(expression, (MASTERS, *BROAD_GROUPS)))
            add_precondition(
                resource,
                f'!contains([{refused}], {group}) && !startswith({group}, "system:serviceaccounts:")',
                "A token resolves to system:masters, system:authenticated or their kin. "
                "To grant a broad group, name it literally, with allow_broad_subject.",
            )


def _keep_stored_versions(
    scope: Construct, crd: Resource, resource: TerraformResource, address: str, provider: TerraformProvider | None
) -> None:
    live = DataKubernetesResources(
        scope,
        f"live-{address}",
        api_version=CRD_API,
        kind=CRD_KIND,
        field_selector=template(f"metadata.name={crd.name}"),
        provider=provider,
    )
    live.override_logical_id(address)
    stored = f"flatten([for crd in data.kubernetes_resources.{address}.objects : crd.status.storedVersions])"
    declared = ", ".join(expression(str(version["name"])) for version in crd.body["spec"]["versions"])
    dropped = f"setsubtract({stored}, [{declared}])"
    add_precondition(
        resource,
        f"length({dropped}) == 0",
        f'{template(crd.name)} would lose ${{join(", ", {dropped})}}, in which objects may still be stored. '
        "Keep that version for now. Migrate by rewriting every object in the new storage version, "
        "remove the old one from the CRD's status.storedVersions, and then drop it.",
    )
