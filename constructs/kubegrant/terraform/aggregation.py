"""Makes an aggregated ClusterRole depend on its parts, so that Terraform deletes it before it touches them.

When a part changes, Kubernetes writes the whole's rules with a server-side apply. If the whole is deleted just then,
that brings it back as a plain role with the old rules, which no state knows of.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from cdktf import ITerraformDependable, TerraformProvider, TerraformResource, TerraformStack

from kubegrant.rbac.objects import Role
from kubegrant.terraform.blocks import reference
from kubegrant.text import has_unknowns


@dataclass(frozen=True)
class _Declared:
    resource: TerraformResource
    role: Role
    waits: frozenset[ITerraformDependable]


# The ClusterRoles so far of each stack, by provider alias.
_DECLARED: WeakKeyDictionary[TerraformStack, dict[str | None, list[_Declared]]] = WeakKeyDictionary()


def order_aggregation(
    resource: TerraformResource, role: Role, waits: Iterable[ITerraformDependable], provider: TerraformProvider | None
) -> None:
    new = _Declared(resource, role, frozenset(waits))
    earlier = _DECLARED.setdefault(TerraformStack.of(resource), {}).setdefault(provider.alias if provider else None, [])
    for other in earlier:
        for whole, part in ((new, other), (other, new)):
            if any(each.matches(part.role.labels) for each in whole.role.aggregates) and _is_safe(whole, part):
                whole.resource.depends_on = [*(whole.resource.depends_on or ()), reference(part.resource)]
    earlier.append(new)


def _is_safe(whole: _Declared, part: _Declared) -> bool:
    """A part with a token or a `depends_on` of its own may wait for the whole, and Terraform refuses a cycle."""
    return part.waits <= whole.waits and not has_unknowns(part.role.manifest())
