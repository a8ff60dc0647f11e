"""Prints what a deploy is about to do, and what came of it."""

import sys
from collections.abc import Iterator, Sequence

from kubegrant.base.problems import Notice, Place, printable
from kubegrant.cli import drift
from kubegrant.cli.deploy.execution import Outcome
from kubegrant.cli.deploy.preparation import ClusterWork
from kubegrant.cli.output import print_error, warn
from kubegrant.cli.progress import say, working
from kubegrant.cli.terminal import style_for
from kubegrant.kube.names import RETAINED_KINDS, guards_namespace
from kubegrant.kube.objects import Binding
from kubegrant.kube.requests import canonical
from kubegrant.live.diff import DriftState
from kubegrant.live.drift.argocd import is_line_of_others
from kubegrant.live.due import ClusterComparison
from kubegrant.live.objects import ACCESS_KINDS


def print_plan(works: Sequence[ClusterWork]) -> None:
    if reviewed := [work.comparison for work in works if work.due and work.comparison]:
        from kubegrant.cli.deploy.review import reviews_of_deploy  # slow to import
        from kubegrant.cli.review.text import as_text

        with working("Reviewing the change"):
            text = as_text(reviews_of_deploy(reviewed), style_for(sys.stdout))
        print(text, end="\n\n")
    for work in works:
        for line in _plan_lines(work):
            print(printable(line), flush=True)


def _plan_lines(work: ClusterWork) -> Iterator[str]:
    """Yields what the review does not say."""
    if work.due:
        yield f"Stacks to deploy{_in(work)}: {', '.join(stack.name for stack in work.due)}"
        if work.cluster:
            yield f"  to {work.cluster.server}"
    elif work.errors and work.has_revocations:
        yield f"Nothing can be deployed{_in(work)}, but this is revoked:"
    for due in work.due:
        if work.comparison and due.name in work.comparison.changed_in_cluster:
            yield f"  ~ objects of {due.name} have changed in the cluster since its last deploy"
        if due.left_out:
            yield f"  ! the stack {due.name} also has resources for another cluster, and is deployed as a whole"
    for stack in work.stacks:
        if not stack.is_comparable:
            yield f"  ? only Terraform can compare all of {stack.name}; `kubegrant plan` shows its changes"
    if work.comparison:
        pending = work.comparison.holdings.pending
        revocations = [*(() if work.due else pending.revocations), *pending.users.revocations]
        yield from (f"  - {revocation}" for revocation in revocations)
        yield from _kept_through_others(work.comparison)
        if work.due:
            yield from _other_changes(work.comparison)
        for status in work.comparison.tokens or ():
            if work.due and status.secret and not status.is_fine:
                yield f"  ~ the token of the Argo CD user {status.namespace}/{status.user} is {status.state}"


def _kept_through_others(comparison: ClusterComparison) -> Iterator[str]:
    """Yields each revoked grant that another's binding repeats. No access changes then, so the review is silent."""
    holdings, pending = comparison.holdings, comparison.holdings.pending
    revoked = {
        (revocation.item.namespace, revocation.item.role, canonical(subject))
        for revocation in pending.revocations
        if isinstance(revocation.item, Binding)
        for subject in revocation.subjects
    }
    for key, binding in pending.live.objects.items():
        if isinstance(binding, Binding) and key not in holdings.keys:
            for subject in binding.subjects:
                if (binding.namespace, binding.role, canonical(subject)) in revoked:
                    yield f"  ! {subject} keeps {binding.role.name} through {key}, which is not this project's"


def _other_changes(comparison: ClusterComparison) -> Iterator[str]:
    """Yields what happens to objects other than roles and bindings, and each namespace that the deploy will miss."""
    holdings = comparison.holdings
    declared = {part.key for part in holdings.pending.spec.blueprint.parts()}
    unresolved = [key for key in declared if key.is_unknown]
    created = {item.key for item in holdings.pending.spec.blueprint.objects()}
    drifted = {found.item.key for found in comparison.drift.found}
    for key in sorted(holdings.keys - declared):
        if key.qualified_kind in ACCESS_KINDS or any(map(key.may_be, unresolved)):
            continue
        if key.kind in RETAINED_KINDS:
            yield f"  = {key} is no longer declared, and stays"
        elif guards_namespace(key.kind) and key not in drifted:
            yield f"  = {key} is no longer declared, and stays with its namespace"
        else:
            yield f"  - {key} is no longer declared, and is deleted"
    for found in comparison.drift.found:
        key = found.item.key
        is_own = key in declared and key in holdings.keys and not is_line_of_others(found)
        if is_own and key.qualified_kind not in ACCESS_KINDS:
            yield f"  ~ {key} {found.message}"
        elif found.state is DriftState.MISSING and key.kind == "Namespace" and key not in created:
            yield f"  ! {key} {found.message}"


def print_access_of_others(works: Sequence[ClusterWork]) -> bool:
    """Prints the undeclared access that no revocation reaches, and returns whether there is any."""
    lasting = [(work, found) for work in works if work.comparison and (found := work.comparison.access_of_others)]
    for work, found in lasting:
        print(printable(f"Undeclared, and not marked as this project's{_in(work)}:"))
        for each in found:
            print(f"  {drift.as_line(each, style_for(sys.stdout))}")
    return bool(lasting)


def print_errors(works: Sequence[ClusterWork]) -> bool:
    """Prints each error once, though clusters may share it, and returns whether there is any."""
    errors = {str(error): error for work in works for error in work.errors}
    for error in errors.values():
        print_error(error)
    return bool(errors)


def print_outcome(outcome: Outcome, *, is_stopped: bool) -> None:
    work = outcome.work
    if work.comparison and work.comparison.holdings.pending.users.may_have_more:
        warn(Notice(Place(path=work.name), text) for text in work.comparison.holdings.pending.users.warnings)
    if work.errors or is_stopped:
        result = f"{'Stopped' if is_stopped else 'Failed'}{_in(work)}."
        result += f" Only these stacks were deployed: {', '.join(outcome.deployed)}." if outcome.deployed else ""
    else:
        result = f"Deployed{_in(work)}." if outcome.deployed else f"Nothing to deploy{_in(work)}."
    print(printable(result))
    for revocation in outcome.revoked:
        print(printable(f"  revoked: {revocation}"))
    if work.spec.unread:
        for left in work.comparison.holdings.pending.left if work.comparison else ():
            print(printable(f"  not revoked: {left.item}"))
        say("What the parts that can't be read may grant is left as it is.")
    if outcome.drift:
        warn(outcome.drift.notices)
        for line in drift.as_text(outcome.drift, style_for(sys.stdout)).splitlines():
            print(f"  {line}")


def _in(work: ClusterWork) -> str:
    return f" in {work.name}" if len(work.all_clusters) > 1 else ""
