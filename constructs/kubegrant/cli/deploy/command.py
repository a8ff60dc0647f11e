"""kubegrant deploy"""

import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kubegrant.base.problems import KubegrantError, crash_report, printable
from kubegrant.cli import drift
from kubegrant.cli.deploy.execution import Outcome, carry_out
from kubegrant.cli.deploy.preparation import ClusterWork, declared_work, prepare
from kubegrant.cli.deploy.summary import print_access_of_others, print_errors, print_outcome, print_plan
from kubegrant.cli.help import Help
from kubegrant.cli.options import add_cluster
from kubegrant.cli.output import print_error, warn
from kubegrant.cli.progress import say, working
from kubegrant.sources.inputs import Inputs

HELP = Help(
    description="""Makes each cluster match the spec, or else the folder's app. It compares first, shows who will gain
        and lose what, and asks. It then runs `cdktf deploy` or `cdktn deploy` on the stacks in which anything differs
        or is due, and looks for drift. If nothing does, it starts no Terraform, and for a spec no Node.

        Access that is no longer granted is revoked even if a stack or a check fails, or if the command is stopped. If
        a part of the spec can't be read, only what that part may grant stays. Clusters are deployed side by side, and
        one that fails holds up no other.""",
    examples={
        "Deploy to every cluster": "kubegrant deploy",
        "Deploy to one, without being asked": "kubegrant deploy --cluster prod --yes",
    },
    exit_codes={
        0: "Each cluster matches the spec.",
        1: "You answered no, or there is drift that a deploy does not undo.",
        2: "Something could not be read, deployed or revoked.",
        3: "This was a dry run, and there is something to do.",
        4: "This was a dry run, and there is something to do, and also undeclared access of others.",
        130: "The command was stopped, by Ctrl-C, SIGTERM or SIGHUP.",
    },
)
_STOPPED = 128 + signal.SIGINT


def add_arguments(parser: ArgumentParser) -> None:
    add_cluster(parser, "deploy only to this cluster (default: all of them)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--yes", action="store_true", help="do not ask first")
    mode.add_argument("--dry-run", action="store_true", help="only show what would be done")
    mode.add_argument("--list", action="store_true", help="only print each cluster's name and context, for a pipeline")


def run(arguments: Namespace) -> int:
    inputs, stop = Inputs(cluster=arguments.cluster, warn=warn, working=working), threading.Event()
    with _stopped_by_signals(stop):
        if arguments.list:
            for work in declared_work(inputs):
                print(printable(work.name), printable(work.spec.context or work.name), sep="\t")
            return 0
        try:
            works = declared_work(inputs)
        except KubegrantError as error:
            print_error(error)
            say("Nothing was deployed, and nothing was revoked.")
            return 2
        _prepare_and_show(works, inputs, goes_on=arguments.yes)
        has_work = any(
            work.due or work.has_revocations or not (work.comparison or work.is_unreachable) for work in works
        )
        if arguments.dry_run and (has_work or any(work.errors for work in works)):
            has_drift = print_access_of_others(works)
            if print_errors(works) or not all(work.comparison for work in works):
                return 2
            return 4 if has_drift else 3
        if has_work and not (arguments.yes or _user_agrees(works)):
            return 1
        if arguments.dry_run:
            outcomes = [Outcome(work, drift=work.comparison.drift) for work in works if work.comparison]
        else:
            with working("Deploying"):
                outcomes = carry_out(works, inputs, stop)

    has_failed = print_errors(works)
    for outcome in outcomes:
        print_outcome(outcome, is_stopped=stop.is_set())
    if stop.is_set():
        return _STOPPED
    return 2 if has_failed else max(map(_status_of_drift, outcomes))


def _status_of_drift(outcome: Outcome) -> int:
    return drift.exit_status(outcome.drift, outcome.work.spec) if outcome.drift else 0


@contextmanager
def _stopped_by_signals(stop: threading.Event) -> Iterator[None]:
    """On the first Ctrl-C, SIGTERM or SIGHUP, sets `stop` and raises KeyboardInterrupt.

    Later ones are ignored, so that none cuts a revocation short.
    """

    def interrupt(*_: object) -> None:
        if not stop.is_set():
            stop.set()
            raise KeyboardInterrupt

    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    earlier = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _prepare_and_show(works: Sequence[ClusterWork], inputs: Inputs, *, goes_on: bool) -> None:
    """Prints what is to be done. With `goes_on`, no interrupt or bug here keeps access from being revoked."""
    try:
        prepare(works, inputs)
        print_plan(works)
    except KeyboardInterrupt:
        if not goes_on:
            raise
    except Exception as error:
        if not goes_on:
            raise
        for work in works:
            work.due = ()
            work.errors.append(error if isinstance(error, KubegrantError) else KubegrantError(crash_report(error)))


def _user_agrees(works: Sequence[ClusterWork]) -> bool:
    if not sys.stdin.isatty():
        print_errors(works)
        raise KubegrantError("nothing was deployed or revoked, since there is no terminal to ask at; add --yes")
    print("Do this? Type yes to go on: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
