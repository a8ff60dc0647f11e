"""Has Terraform plan one cluster's stacks, and reads a stack that can't be planned yet from its configuration."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kubegrant.base.problems import Place, Problem, SpecError
from kubegrant.kube.names import CRD_KIND
from kubegrant.kube.objects import Resource, nested
from kubegrant.live.argocd_users.errors import namespace_missing_argocd
from kubegrant.sources.changes.change import Change
from kubegrant.sources.changes.pairing import change_between
from kubegrant.sources.changes.plans import change_in_plan, merge_stacks
from kubegrant.sources.changes.terraform_resources import PROVIDER_PREFIX, change_at, without_instance_key
from kubegrant.sources.changes.terraform_snapshots import snapshot_of
from kubegrant.sources.terraform import terraform_cli
from kubegrant.sources.terraform.cdktf_out import Stack
from kubegrant.sources.terraform.config_json import read_configurations
from kubegrant.sources.terraform.project_steps import bookkeeping_among
from kubegrant.sources.terraform.redaction import Redactor
from kubegrant.sources.terraform.resources import Inventory
from kubegrant.sources.terraform.terraform_cli import FailedPlan
from kubegrant.spec.clusters import DEFAULT_CLUSTER

# Terraform and its Kubernetes provider give their errors no codes, so those can only be matched by their wording. An
# error that no pattern matches stops the review.
_MISSING_KIND = re.compile(r'no matches for kind "(?P<kind>[^"]+)" in (?:group|version) "(?P<group>[^"/]+)')
_MISSING_NAMESPACE = re.compile(r'namespaces "([^"]+)" not found')
_MISSING_STATE = re.compile(r"cross-stack-reference-input-(?P<stack>[\w-]+).*Unable to find remote state", re.DOTALL)
_MISSING_OUTPUT = re.compile(r'Unsupported attribute.* named "cross-stack-output-', re.DOTALL)


class _Kind(NamedTuple):
    group: str
    kind: str


class Planner:
    """Plans each stack once, though it may be for several clusters. `announce` gets its name before that."""

    def __init__(self, redactor: Redactor, announce: Callable[[str], None]) -> None:
        self.redactor = redactor
        self._announce = announce
        self._plans: dict[str, Inventory | FailedPlan] = {}
        self._changes: dict[str, list[Change]] = defaultdict(list)  # by stack, with one for each of its clusters

    def plan(self, stack: Stack) -> Inventory | FailedPlan:
        if stack.name not in self._plans:
            self._announce(stack.name)
            self._plans[stack.name] = terraform_cli.plan(stack, self.redactor)
        return self._plans[stack.name]

    def record(self, stack: Stack, change: Change) -> None:
        self._changes[stack.name].append(change)

    def earlier_changes(self, stack: Stack) -> dict[str, Change]:
        """Returns what is known of the stacks that it is deployed after. It may need outputs from any cluster's."""
        return {name: merge_stacks(name, self._changes[name]) for name in sorted(stack.after)}

    def changes_through_modules(self) -> Iterator[Change]:
        """Yields a change for each cluster that only a module's own provider reaches. No stack shows those."""
        for name, plan in self._plans.items():
            if isinstance(plan, FailedPlan):
                continue
            for provider in _of_other_clusters(plan):
                others = {connection.provider for connection in plan.connections} - {provider}
                yield merge_stacks(f"{name}/{provider}", [change_in_plan(plan.without(others))])


def plan_stacks(cluster: str, stacks: Sequence[Stack], planner: Planner) -> Change:
    """Returns what a deploy of the stacks would change in one cluster.

    Even an empty stack is planned, since its state may hold what it is about to revoke.
    """
    changes: dict[str, Change] = {}
    for stack in stacks:
        plan = planner.plan(stack)
        if isinstance(plan, FailedPlan):
            reason = _deferral_reason(stack, plan, planner.earlier_changes(stack))
            changes[stack.name] = _change_without_plan(stack, reason, planner.redactor)
        else:
            changes[stack.name] = change_in_plan(plan.without({*stack.left_out, *_of_other_clusters(plan)}))
        planner.record(stack, changes[stack.name])
    return merge_stacks(cluster, list(changes.values()))


def _of_other_clusters(plan: Inventory) -> list[str]:
    """Returns the providers that modules declare for clusters which the stack's own providers do not reach."""
    own = {connection.identity for connection in plan.connections if ":" not in connection.provider}
    return [connection.provider for connection in plan.connections if connection.identity not in own]


def _deferral_reason(stack: Stack, failure: FailedPlan, earlier_stacks: Mapping[str, Change]) -> str:
    """Returns what the stack waits for. Raises SpecError unless the earlier stacks explain every one of its errors."""
    reasons: list[str] = []
    unexplained = [] if failure.errors else [failure.stderr]
    for error in failure.errors:
        if reason := reason_to_defer(error, earlier_stacks):
            reasons.append(reason)
        else:
            unexplained.append(error)
    if unexplained:
        place = Place(path=f"the plan of {stack.name} failed")
        raise SpecError(Problem(place, " ".join(error.split())) for error in unexplained)
    return "; ".join(dict.fromkeys(reasons))


def _change_without_plan(stack: Stack, reason: str, redactor: Redactor) -> Change:
    """Returns the change from the stack's state to its configuration.

    Only roles and bindings can be compared in this way. Any other resource that both have counts as updated.
    """
    state = terraform_cli.state(stack, redactor).without(stack.left_out)
    before, after = snapshot_of(state), snapshot_of(read_configurations(stack.name, [stack]))
    old_objects = [item for source in before.sources for item in source.objects]
    rbac_addresses = {item.place.path for item in old_objects if not isinstance(item, Resource)}
    addresses = {resource.address for resource in state.resources}
    in_state = {without_instance_key(address) for address in addresses - rbac_addresses - bookkeeping_among(addresses)}
    declared = {key.address for key in after.other_resources if not key.address.startswith(PROVIDER_PREFIX)}
    others = tuple(
        change_at(address, existed=address in in_state, exists=address in declared)
        for address in sorted(in_state | declared)
    )
    change = change_between(DEFAULT_CLUSTER, replace(before, unread=()), after)  # a new stack's state is empty
    return replace(change, other_planned_changes=others, unplanned_stacks={stack.name: reason})


def reason_to_defer(error: str, earlier_stacks: Mapping[str, Change]) -> str | None:
    """Returns what an earlier stack has yet to make, if Terraform's `error` is that it is missing. Otherwise None."""
    for stack, change in earlier_stacks.items():
        old = change.before.resources()
        for key, item in change.after.resources().items():
            if _adds_what_is_missing(old.get(key), item, error):
                return f"the stack {stack} has still to apply {item}"
        if _lacks_output_of(stack, error):
            return "an earlier stack has still to write an output"
    return None


def _adds_what_is_missing(old: Resource | None, new: Resource, error: str) -> bool:
    """Returns whether the object is a new namespace, or a CRD with a newly served version, that the error names."""
    if new.kind == "Namespace":
        missing = [*_MISSING_NAMESPACE.findall(error), namespace_missing_argocd(error)]
        return old is None and new.name in missing
    if new.kind == CRD_KIND and (match := _MISSING_KIND.search(error)):
        serves_more = bool(_served_versions(new) - _served_versions(old))
        return serves_more and _defined_kind(new) == _Kind(match["group"], match["kind"])
    return False


def _lacks_output_of(stack: str, error: str) -> bool:
    if _MISSING_OUTPUT.search(error):  # this error does not say whose output it is
        return True
    match = _MISSING_STATE.search(error)
    return match is not None and match["stack"] == stack


def _defined_kind(crd: Resource) -> _Kind:
    return _Kind(nested(crd.body, "spec", "group"), nested(crd.body, "spec", "names", "kind"))


def _served_versions(crd: Resource | None) -> set[str]:
    versions = nested(crd.body, "spec", "versions") if crd else None
    if not isinstance(versions, list):
        return set()
    return {str(nested(version, "name")) for version in versions if nested(version, "served")}
