"""Parts of a Terraform configuration that cdktf has no class for."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from constructs import Construct

from kubegrant.terraform.framework import ITerraformDependable, TerraformElement, TerraformResource

# An override replaces the one before it, so each must repeat the earlier preconditions.
_PRECONDITIONS: WeakKeyDictionary[TerraformResource, list[dict[str, str]]] = WeakKeyDictionary()


class Fragment(TerraformElement):
    """Top-level blocks, written as JSON. Its lists are appended to those of other fragments."""

    def __init__(
        self, scope: Construct, id: str, blocks: Mapping[str, Any], unless: Callable[[], bool] | None = None
    ) -> None:
        super().__init__(scope, id)
        self._blocks = blocks
        self._unless = unless

    def to_terraform(self) -> Any:
        return {} if self._unless and self._unless() else self._blocks


def terraform_data(
    scope: Construct, address: str, *, after: Sequence[ITerraformDependable] = (), **attributes: Any
) -> TerraformResource:
    """Returns a new `terraform_data`, the built-in resource that exists only in Terraform's state."""
    resource = TerraformResource(
        scope, f"data-{address}", terraform_resource_type="terraform_data", depends_on=[*dict.fromkeys(after)] or None
    )
    resource.override_logical_id(address)
    for name, value in attributes.items():
        resource.add_override(name, value)
    return resource


def reference(resource: TerraformResource) -> str:
    """Returns how an expression refers to the resource, such as `kubernetes_role_v1.shop_reader`."""
    return f"{resource.terraform_resource_type}.{resource.friendly_unique_id}"


def add_precondition(resource: TerraformResource, condition: str, message: str) -> None:
    """Makes Terraform stop with `message`, a template, unless the expression `condition` is true."""
    preconditions = _PRECONDITIONS.setdefault(resource, [])
    preconditions.append({"condition": f"${{{condition}}}", "error_message": message})
    resource.add_override("lifecycle.precondition", preconditions)
