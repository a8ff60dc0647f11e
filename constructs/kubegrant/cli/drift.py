"""kubegrant drift"""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from kubegrant.base.problems import printable
from kubegrant.cli.formats.style import Style, Tone, plain
from kubegrant.cli.help import Help
from kubegrant.cli.options import add_cluster, add_connection, add_format
from kubegrant.cli.output import print_report, warn
from kubegrant.cli.progress import working
from kubegrant.cli.source_options import add_spec_or_app, chosen_inputs
from kubegrant.cli.terminal import style_for
from kubegrant.expand.blueprint import LoadedSpec
from kubegrant.live.diff import DriftState
from kubegrant.live.drift.compare import DefinedBy, Drift
from kubegrant.live.drift.run import DriftReport, find_drift
from kubegrant.sources.declared import declarations

_TONES = {DriftState.UNDECLARED: Tone.BAD, DriftState.MISSING: Tone.DOUBTFUL}
HELP = Help(
    description="""Compares the cluster's roles and bindings with the spec. It lists access that the cluster has and
        the spec does not declare, and access that the spec declares and the cluster lacks. It changes nothing.
        It also compares the policy and the project roles of each Argo CD. It leaves out what the spec lists under
        `unmanaged`. An app can take the place of the spec.""",
    examples={
        "Compare the cluster with the spec": "kubegrant drift",
        "Leave out what other tools manage": "kubegrant drift --ignore-owned --ignore 'monitoring/*'",
    },
    exit_codes={
        0: "There is no drift, beyond what is left out.",
        1: "The cluster and the spec differ.",
        2: "The spec has a problem, or the cluster can't be read, or the policy of an Argo CD in which it has grants.",
    },
)


def add_arguments(parser: ArgumentParser) -> None:
    add_spec_or_app(parser)
    add_cluster(parser)
    add_connection(parser)
    parser.add_argument(
        "--ignore-owned",
        action="store_true",
        help="leave out undeclared objects that are marked as Helm's, a controller's or another tool's",
    )
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out undeclared objects that match NAMESPACE/NAME, or NAME if they are cluster-scoped. "
        "The pattern may use * and ?. Repeat it for several",
    )
    add_format(parser, "text", "json")


def run(arguments: Namespace) -> int:
    inputs = chosen_inputs(arguments)
    [declared] = declarations(inputs, only_one=True, is_for_a_cluster=True)
    cluster = inputs.connect_to(declared.spec)
    with working(f"Comparing {cluster.server} with the spec"):
        report = find_drift(declared.spec, cluster, ignore=arguments.ignore, ignore_owned=arguments.ignore_owned)
    warn(report.notices)
    if arguments.format == "json":
        print_report(_as_json(report))
    else:
        print(as_text(report, style_for(sys.stdout)))
    return exit_status(report, declared.spec)


def exit_status(report: DriftReport, spec: LoadedSpec) -> int:
    if report.found:
        return 1
    return 2 if report.is_partial and spec.blueprint.ledger.argocd else 0


def as_text(report: DriftReport, style: Style = plain) -> str:
    counts = Counter(drift.state for drift in report.found)
    expired = sum(bool(drift.expired) for drift in report.found)
    summary = f"{counts[DriftState.UNDECLARED] - expired} undeclared, {counts[DriftState.MISSING]} missing"
    if expired:
        summary = f"{expired} expired, {summary}"
    if not report.found:
        summary = style("no drift", Tone.GOOD)
    if report.is_partial:
        summary += ", but Argo CD's policy could not be read in full"
    if report.left_out:
        summary += f", {len(report.left_out)} left out"
    return "\n".join((*(as_line(drift, style) for drift in report.found), summary))


def _as_json(report: DriftReport) -> dict[str, object]:
    return {
        "drift": [_drift_json(drift) for drift in report.found],
        "left_out": [_drift_json(drift) for drift in report.left_out],
        "is_partial": report.is_partial,
        "warnings": [str(notice) for notice in report.notices],
    }


def as_line(found: Drift, style: Style) -> str:
    note = f"marked as managed by {found.owner}" if found.owner else str(found.place or "")
    if found.defined_by is DefinedBy.KUBERNETES:
        note = "differs from Kubernetes' bootstrap policy"
    label = "expired" if found.expired else found.state.value
    state = style(f"{label:<10}", _TONES[found.state])
    return state + printable(f"  {found.item} {found.message}" + (f" [{note}]" if note else ""))


def _drift_json(found: Drift) -> dict[str, object]:
    return {
        "state": found.state.value,
        "kind": found.item.kind,
        "namespace": found.item.namespace or None,
        "name": found.item.name,
        "message": found.message,
        "role": found.role and {"kind": found.role.kind, "name": found.role.name},
        "subjects": [subject.manifest() for subject in found.subjects],
        "rules": [rule.manifest() for rule in found.rules],
        "owner": found.owner or None,
        "expired": found.expired and found.expired.to_json(),
        "unmanaged": found.exempt_because or None,
        "file": found.place and found.place.file,
        "line": found.place and found.place.line,
    }
