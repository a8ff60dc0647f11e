"""Imports a role that is marked `adopt`, if it exists. From then on it is a role like any other."""

from constructs import Construct

from kubegrant.rbac.objects import Role
from kubegrant.terraform.blocks import add_precondition, reference
from kubegrant.terraform.framework import TerraformProvider, TerraformResource, TerraformStack
from kubegrant.terraform.imports import import_if_live, live_objects
from kubegrant.unknowns import expression, template


def import_role(scope: Construct, role: Role, resource: TerraformResource, provider: TerraformProvider | None) -> None:
    is_aggregated = "try(length(b.aggregationRule.clusterRoleSelectors) > 0, false)"
    roles = live_objects(TerraformStack.of(scope), "adopted-roles", role, provider, is_aggregated)
    live = f"{roles}[{expression(role.name)}]"
    import_if_live(scope, f"import-{reference(resource)}", role, resource, live)
    if role.aggregates:  # an update would leave the old rules in place, and an import replaces nothing
        message = f"{template(role.name)} has rules of its own in the cluster. Adopt it with `rules` and deploy. "
        add_precondition(resource, f"try({live}, true)", message + "Then remove `adopt`, and make it aggregated.")
