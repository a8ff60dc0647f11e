"""The policy that the benchmarks share: groups that each have `view` in the same 50 namespaces."""

from typing import Any

NAMESPACES = [f"team-{number:02}" for number in range(50)]


def rbac_roles(grants: int) -> dict[str, list[dict[str, Any]]]:
    groups = range(grants // len(NAMESPACES))
    return {"view": [{"group_name": f"Group {n}", "group_id": f"id-{n:04}", "namespaces": NAMESPACES} for n in groups]}
