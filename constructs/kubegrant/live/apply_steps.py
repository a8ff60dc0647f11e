"""The steps of a stack's deploy that write. They do no more than the step `plan` has shown.

- `prepare` runs before the provider does anything. It refuses a stale plan, and writes what the resources need.
- `finish` runs after the resources. It removes what is not declared, and checks the result.
- `destroy` runs in `terraform destroy`, for what the state does not list.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial

from kubegrant.base.problems import KubegrantError, first_few, printable
from kubegrant.expand.operators.published import Published, manifests_among
from kubegrant.kube.added_keys import SECTIONS
from kubegrant.kube.cluster.client import Cluster
from kubegrant.kube.cluster.connection import ClusterError
from kubegrant.kube.markers import EXPIRES, RECEIPT_PREFIX
from kubegrant.kube.names import APP_PROJECT
from kubegrant.kube.objects import Binding, KubeObject, ObjectKey, Role
from kubegrant.kube.owners import key_from, key_text
from kubegrant.live import written
from kubegrant.live.argocd_users.stack_grants import GrantComparison
from kubegrant.live.declared import Declared
from kubegrant.live.objects import AT_ONCE, TENANT_KINDS, create, path_to
from kubegrant.live.plan_step import Plan
from kubegrant.live.revocations import Revocation, RevocationBatch, carry_out, take_away
from kubegrant.live.stack import declared_text, stack_of
from kubegrant.live.stack_comparison import MAX_LISTED, StackComparison, refuse
from kubegrant.live.state import Location, TerraformState
from kubegrant.live.steps import Call, require_cluster
from kubegrant.live.written import Write


def prepare(call: Call) -> None:
    planned, cluster = Plan.of(call), call.cluster
    stack = planned.stack(call)
    comparison = StackComparison(cluster, stack)
    refuse(comparison.refusals())
    grants = GrantComparison(cluster, stack)
    if changes := [*_unplanned_changes(planned, comparison), *grants.unplanned(planned.argocd)]:
        listed = first_few(changes, MAX_LISTED)
        raise KubegrantError(f"this plan is stale, so nothing was changed. It does not show that {listed}. Plan again")

    # No grant that fails may hold up a revocation, so whatever need not wait for its replacement goes now.
    if planned.removals and not any(entry.is_unresolved for entry in stack.declared.entries):
        removals = comparison.removals(spare_replaced=True)
        carry_out(cluster, [removal for removal in removals if _is_leftover(removal, comparison)], comparison.live)
    # For the same reason, `finish` tries again whatever fails here, and reports it.
    early = [write for write in comparison.writes() if comparison.is_early(write)]
    failures = grants.write()
    failures += _write(cluster, [*early, *_markings(planned, comparison)])
    _withdraw_receipts(cluster, comparison)
    if failures or comparison.unread:
        _stop_if_unguarded(call, planned, [*failures, *comparison.unread_problems()])
    bridges = [item for item in comparison.bridges(planned.last_values) if key_text(item.key) in planned.bridges]
    failures += _build_bridges(cluster, bridges)
    for failure in failures:
        print(f"warning: {printable(failure)}")


def _withdraw_receipts(cluster: Cluster, comparison: StackComparison) -> None:
    """Has the next `kubegrant deploy` run Terraform, if only the state may know what kinds of object there are."""
    manifests = manifests_among(entry.item for entry in comparison.entries.values())
    if all(item.kind in TENANT_KINDS for item in manifests):
        return
    for key, item in comparison.live.objects.items():
        receipts = {name: None for name in item.annotations if name.startswith(RECEIPT_PREFIX)}
        if receipts and comparison.whose[key].is_the_projects:
            with suppress(ClusterError):  # this must hold up no revocation
                cluster.patch(str(path_to(cluster, key)), {"metadata": {"annotations": receipts}})


def _stop_if_unguarded(call: Call, planned: Plan, failures: Sequence[str]) -> None:
    """Raises KubegrantError if the provider would give access to a namespace that lacks a quota or a network policy.

    The provider then does nothing, so the plan's revocations are carried out here, as `kubegrant revoke` would.
    """
    cluster, stack = call.cluster, planned.stack(call)
    unguarded = [str(item) for item in StackComparison(cluster, stack).unguarded()]
    if not unguarded:
        return
    # Only Terraform knows the unresolved values. A binding that has one is narrowed by what they were last time.
    declared = Declared.read(declared_text(call), values=planned.last_values)
    stack = replace(stack, declared=declared)

    def find() -> RevocationBatch:
        comparison = StackComparison(cluster, stack)
        removals = (removal for removal in comparison.removals(spare_replaced=True) if _gives_access(removal.item))
        return RevocationBatch([*removals], comparison.live)

    left = take_away(cluster, find(), find)
    revoked = f"This access could not be revoked: {first_few(left, MAX_LISTED)}" if left else "Revocations went through"
    raise KubegrantError(
        f"no role was granted, because {first_few(unguarded, MAX_LISTED)} must be in place before anybody gains "
        f"access there: {first_few(failures, MAX_LISTED)}. {revoked}"
    )


def _gives_access(item: KubeObject) -> bool:
    return isinstance(item, Binding | Role) or item.key.qualified_kind == APP_PROJECT


def _unplanned_changes(planned: Plan, comparison: StackComparison) -> Iterator[str]:
    """Yields each removal and each adoption that is due now, and that the plan does not show."""
    for removal in comparison.removals():
        if not _is_planned(removal, planned, comparison):
            yield str(removal)
    for entry in comparison.adopted:
        key = entry.item.key
        if planned.claims.get(key_text(key)) != comparison.live.metadata(key)["uid"]:
            yield f"{entry.item} is adopted"


def _markings(planned: Plan, comparison: StackComparison) -> Iterator[Write]:
    """Yields the markers of the objects that the plan claims. One that the steps write gets them with its keys."""
    for key in map(key_from, planned.claims):
        if key in comparison.live.objects and not comparison.entries[key].is_written_by_steps:
            item = comparison.entries[key].item
            mark = partial(written.patch, item, {"metadata": written.markers_of(item)}, comparison.live.manifests[key])
            yield Write(item, "is marked", mark)


def _build_bridges(cluster: Cluster, bridges: Sequence[KubeObject]) -> list[str]:
    """Creates the bridges, and returns the failures. One that is to end is made only if its job could be."""

    def created(items: Iterable[KubeObject]) -> list[str]:
        return _write(cluster, [Write(item, "is created", partial(create, manifest=item.manifest())) for item in items])

    expiring = [item for item in bridges if EXPIRES in item.annotations]
    return created(item for item in bridges if EXPIRES not in item.annotations) or created(expiring)


def finish(call: Call) -> None:
    planned, cluster = Plan.of(call), call.cluster
    stack = planned.stack(call)
    before = Declared.read(declared_text(call)) if call.request.get("resolved") else None
    unresolved = [entry.item.key for entry in before.entries if entry.is_unresolved] if before else []
    comparison = StackComparison(cluster, stack)

    def is_planned(removal: Revocation) -> bool:
        return _is_planned(removal, planned, comparison) or any(removal.item.key.may_be(key) for key in unresolved)

    def planned_removals() -> RevocationBatch:
        return RevocationBatch([removal for removal in comparison.removals() if is_planned(removal)], comparison.live)

    def find_again() -> RevocationBatch:
        nonlocal comparison  # the checks below go by the latest
        comparison = StackComparison(cluster, stack)
        return planned_removals()

    problems = take_away(cluster, planned_removals(), find_again)
    unplanned = [removal for removal in comparison.removals() if not is_planned(removal)]
    problems += (f"the plan does not show that {removal}" for removal in unplanned)
    problems += comparison.refusals()
    writes = [*comparison.writes(), *_restored_keys(comparison, planned), *_lost_of_releases(comparison)]
    problems += _write(cluster, writes)
    problems += (*comparison.unread_problems(), *comparison.lacking())
    was_unresolved = bool(before and any(grant.is_unresolved for grant in before.argocd_grants))
    problems += _finish_grants(GrantComparison(cluster, stack), None if was_unresolved else planned)
    if problems:
        listed = first_few([*dict.fromkeys(problems)], MAX_LISTED)
        raise KubegrantError(
            f"the cluster does not match the project: {listed}. Mend what was refused, or else deploy again"
        )


def _finish_grants(grants: GrantComparison, planned: Plan | None) -> list[str]:
    """Writes the grants in Argo CD, and returns the problems. With `planned`, it does no more than that shows."""
    if unplanned := [*grants.unplanned(planned.argocd)] if planned else []:
        return [f"the plan does not show that {effect}" for effect in unplanned]
    return [*grants.write(), *grants.refusals]


def destroy(call: Call) -> None:
    remembered = call["home"]
    require_cluster(call.cluster, remembered["cluster"])
    declared = replace(Declared.read(declared_text(call)), entries=(), unmanaged=(), in_other_stacks=frozenset())
    location = Location.current()
    stack = stack_of(replace(declared, argocd_grants=()), remembered, TerraformState({}), location)
    # Terraform destroys these, in their order.
    in_state = {item.key for item in TerraformState.pull(location, call.alias).objects}

    def find() -> RevocationBatch:
        comparison = StackComparison(call.cluster, stack)
        removals = [removal for removal in comparison.removals() if removal.item.key not in in_state]
        return RevocationBatch(removals, comparison.live)

    if problems := [
        *_finish_grants(GrantComparison(call.cluster, stack), None),
        *take_away(call.cluster, find(), find),
    ]:
        raise KubegrantError(f"these objects of the project stay: {first_few(problems, MAX_LISTED)}")


def _is_planned(removal: Revocation, planned: Plan, comparison: StackComparison) -> bool:
    """Returns whether the plan shows the removal. An aggregated role holds old rules for a moment after any change."""
    entry = comparison.entries.get(removal.item.key)
    is_aggregated = entry is not None and isinstance(entry.item, Role) and bool(entry.item.aggregates)
    return planned.has(removal) or is_aggregated


def _is_leftover(removal: Revocation, comparison: StackComparison) -> bool:
    """Returns whether it deletes a binding or an AppProject with which Terraform has nothing to do."""
    key = removal.item.key
    is_deleted = (isinstance(removal.item, Binding) or key.qualified_kind == APP_PROJECT) and removal.patch is None
    return is_deleted and key not in comparison.entries and key not in comparison.stack.recorded


def _restored_keys(comparison: StackComparison, planned: Plan) -> Iterator[Write]:
    """Yields the labels and annotations of others that the provider overwrote when it added its first."""
    for text, before in planned.others_keys.items():
        entry, live = comparison.entries[key_from(text)], comparison.live.manifests.get(key_from(text))
        if live is None:
            continue
        now = comparison.live.keys_of(entry.item.key)
        lost = {
            section: {key: value for key, value in before[section].items() if key not in now[section]}
            for section in SECTIONS
        }
        if any(lost.values()):
            yield Write(entry.item, "gets its keys back", partial(written.patch, entry.item, {"metadata": lost}, live))


def _lost_of_releases(comparison: StackComparison) -> Iterator[Write]:
    """Yields a Deployment that a release took over, and that Terraform then destroyed at its earlier address."""
    for key, entry in comparison.entries.items():
        if type(entry.item) is Published and key.kind == "Deployment" and key not in comparison.live.objects:
            yield Write(entry.item, "is created", partial(written.apply, entry.item, entry.item.manifest()))


def _write(cluster: Cluster, writes: Sequence[Write]) -> list[str]:
    """Carries out the writes, and returns the failures. Namespaces come first, and bindings last."""

    def attempt(together: Sequence[Write]) -> str | None:
        try:
            for write in together:
                write.carry_out(cluster)
        except KubegrantError as error:
            return f"{together[0].item}: {error}"
        return None

    turns: dict[int, dict[ObjectKey, list[Write]]] = {}
    for write in writes:
        turns.setdefault(_turn(write.item), {}).setdefault(write.item.key, []).append(write)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        outcomes = [outcome for _, by_key in sorted(turns.items()) for outcome in pool.map(attempt, by_key.values())]
    return [failure for failure in outcomes if failure]


def _turn(item: KubeObject) -> int:
    if item.kind == "Namespace":
        return 0
    return 2 if isinstance(item, Binding) else 1
