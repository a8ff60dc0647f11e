"""Deploys each cluster's stacks, then revokes whatever happened, and then looks for drift."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field

from kubegrant.base.problems import KubegrantError, Notice, Place, SpecError
from kubegrant.cli.deploy.framework import POLL_SECONDS, start_deploys
from kubegrant.cli.deploy.preparation import ClusterWork
from kubegrant.cli.output import kubegrant_version, warn
from kubegrant.cli.progress import say
from kubegrant.kube.cluster.client import Cluster
from kubegrant.live.drift.run import DriftReport, find_drift
from kubegrant.live.due import ClusterComparison
from kubegrant.live.revoke import find_revocations, revoke
from kubegrant.sources.inputs import Inputs


@dataclass
class Outcome:
    """What was done in one cluster. What failed is in `work.errors`."""

    work: ClusterWork
    deployed: list[str] = field(default_factory=list)
    revoked: list[str] = field(default_factory=list)  # what the stacks did not take away themselves
    drift: DriftReport | None = None


def carry_out(works: Sequence[ClusterWork], inputs: Inputs, stop: threading.Event) -> list[Outcome]:
    """Works on all clusters side by side. `stop` ends the stacks' deploys, and no revocation."""
    stacks = {stack.name: stack for work in works for stack in work.due}  # one may be for several clusters
    # Tokens must be renewed whatever else fails.
    independent = [work.spec.stack_name("users") for work in works if not work.spec.stacks]
    readings = {stack.name: work.comparison.holdings.pending for work in works if work.comparison for stack in work.due}
    with ThreadPoolExecutor(len(stacks) + 1 + len(works)) as pool:
        deploys = start_deploys([*stacks.values()], independent, readings, pool, stop)
        outcomes = [pool.submit(_finish, work, deploys, inputs, stop) for work in works]
        while not all(outcome.done() for outcome in outcomes):
            try:
                wait(outcomes)
            except KeyboardInterrupt:
                say("Stopping Terraform, and revoking")
    return [outcome.result() for outcome in outcomes]


def _finish(work: ClusterWork, deploys: Mapping[str, Future[None]], inputs: Inputs, stop: threading.Event) -> Outcome:
    outcome, own = Outcome(work), {stack.name: deploys[stack.name] for stack in work.due}
    _withdraw_receipt(work)
    # Whoever stops this command may soon kill it, so the revocations do not wait for Terraform to end.
    while not stop.is_set() and wait(own.values(), POLL_SECONDS).not_done:
        pass
    is_deployed = not (work.errors or stop.is_set() or any(future.exception() for future in own.values()))
    failures = []
    try:
        if not work.is_unreachable:
            _revoke_and_compare(outcome, work.cluster or inputs.connect_to(work.spec), stop, is_deployed=is_deployed)
    except KubegrantError as error:
        failures.append(error)
    for name, future in own.items():
        try:
            future.result()
            outcome.deployed.append(name)
        except KubegrantError as error:
            work.errors.append(error)
    work.errors += failures
    return outcome


def _revoke_and_compare(outcome: Outcome, cluster: Cluster, stop: threading.Event, *, is_deployed: bool) -> None:
    work = outcome.work
    comparison = None if work.due else work.comparison
    pending = comparison.holdings.pending if comparison else find_revocations(work.spec, cluster)
    if revocations := [*pending.revocations, *pending.users.revocations]:
        revoke(pending)
        outcome.revoked = [*map(str, revocations)]
        comparison = None
    if pending.users.errors:
        raise KubegrantError("; ".join(pending.users.errors))
    if not is_deployed:
        if pending.unread and not work.spec.unread:  # a spec's own problems are among the errors already
            raise SpecError(pending.unread)
        if not (stop.is_set() or work.spec.unread):
            outcome.drift = comparison.drift if comparison else find_drift(work.spec, cluster, ignore_owned=True)
        return
    comparison = comparison or ClusterComparison.read(work.spec, cluster)
    outcome.drift = comparison.drift
    if work.stacks:
        _keep_receipt(work, comparison)


def _withdraw_receipt(work: ClusterWork) -> None:
    """Keeps the stacks due until they succeed. One that fails may leave what only its state knows, even if reverted."""
    if work.due and work.comparison and (receipt := work.comparison.holdings.receipt):
        with suppress(KubegrantError):  # `_keep_receipt` warns of the same failure
            work.comparison.holdings.keep(receipt.without(stack.name for stack in work.due))


def _keep_receipt(work: ClusterWork, after: ClusterComparison) -> None:
    before = work.comparison.holdings.digests if work.comparison else {}
    left_alone = {stack.name for stack in work.stacks} - {stack.name for stack in work.due}
    untouched = {name: digest for name, digest in before.items() if name in left_alone}
    clusters = [name for name, is_retired in work.all_clusters.items() if not is_retired]
    try:
        after.holdings.keep(after.receipt_for(work.stacks, untouched, clusters, kubegrant_version()))
    except KubegrantError as error:
        message = f"the deploy could not be noted in the cluster, so the next one runs Terraform again: {error}"
        warn([Notice(Place(path=work.name), message)])
