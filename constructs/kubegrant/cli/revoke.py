"""kubegrant revoke"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Mapping, Sequence

from kubegrant.base import settings
from kubegrant.base.problems import KubegrantError, Notice, Place, Problem, SpecError, printable
from kubegrant.cli.help import Help
from kubegrant.cli.options import add_cluster, add_connection, add_format
from kubegrant.cli.output import print_error, print_report, warn
from kubegrant.cli.progress import say, working
from kubegrant.cli.source_options import add_spec_or_app, chosen_inputs
from kubegrant.expand.blueprint import LoadedSpec
from kubegrant.live.argocd_users.revocation import UserRevocation
from kubegrant.live.diff import subjects_text
from kubegrant.live.revocations import Revocation
from kubegrant.live.revoke import PendingRevocations, find_revocations, revoke
from kubegrant.sources.declared import declarations
from kubegrant.sources.inputs import Inputs
from kubegrant.sources.loading import load_for_revoking

HELP = Help(
    description="""Takes away the bindings, subjects, role rules, and Argo CD grants and users that the spec's project
        has in the cluster and the spec no longer grants. An app can take the place of the spec.
        It talks straight to the API server, so it needs no Node, Terraform state or lock, and no
        failing check stops it. It never grants anything, and leaves access that was only renamed or moved to another
        layout. It shows what it will do, and asks first. Deploy afterwards as usual.""",
    examples={
        "See what would be revoked": "kubegrant revoke --dry-run",
        "Revoke it in every cluster, without being asked": "kubegrant revoke --yes",
    },
    exit_codes={
        0: "It was revoked, or there was nothing to revoke, or this was a dry run.",
        1: "You answered no.",
        2: "A part of the spec can't be read, the cluster is not this project's, or something could not be revoked.",
        3: "A cluster has nothing of the project: it is the wrong cluster, or the project was never deployed.",
    },
)


def add_arguments(parser: ArgumentParser) -> None:
    add_spec_or_app(parser)
    add_cluster(parser, "which of the spec's clusters to revoke in (default: all of them)")
    add_connection(parser)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--dry-run", action="store_true", help="only show what would be revoked")
    mode.add_argument("--yes", action="store_true", help="do not ask first")
    add_format(parser, "text", "json")


def run(arguments: Namespace) -> int:
    with settings.real_clock():
        inputs = chosen_inputs(arguments)
        specs = [spec for spec, _ in declarations(inputs, is_for_a_cluster=True, load=load_for_revoking)]
    errors: dict[str, KubegrantError] = {}  # one cluster that fails must not keep access alive in the others
    pending = _find_in_clusters(specs, inputs, errors)
    if arguments.format == "text":
        print(_as_text(pending), flush=True)
        warn(notice for spec in specs for notice in spec.blueprint.notices)
        warn(Notice(Place(), warning) for found in pending for warning in found.warnings)

    is_wanted = not arguments.dry_run and any(found.revocations or found.users.revocations for found in pending)
    is_confirmed = is_wanted and (arguments.yes or _user_agrees(pending, arguments.format))
    if is_confirmed:
        _revoke_in_clusters(pending, errors)
    for found in pending:
        if found.users.errors:
            errors.setdefault(found.spec.cluster, KubegrantError("; ".join(found.users.errors)))

    if arguments.format == "json":
        print_report(_as_json(pending, errors, is_carried_out=is_confirmed))
    of_specs = (part.problem for spec in specs for part in spec.unread)
    unread = [*dict.fromkeys((*of_specs, *(problem for found in pending for problem in found.unread)))]
    _print_outcome(errors.values(), unread, is_revoked=is_confirmed and not errors)
    if is_confirmed and errors and (done := [spec.cluster for spec in specs if spec.cluster not in errors]):
        say(printable(f"Revoked in {', '.join(done)}, but not in {', '.join(errors)}."))
    if errors or unread:
        return 2
    if is_wanted and not is_confirmed:
        return 1
    return 3 if any(found.is_undeployed for found in pending) else 0


def _find_in_clusters(
    specs: Iterable[LoadedSpec], inputs: Inputs, errors: dict[str, KubegrantError]
) -> list[PendingRevocations]:
    """Returns what to revoke in each cluster that can be read, and adds the others to `errors`."""
    pending = []
    for spec in specs:
        try:
            cluster = inputs.connect_to(spec)
            with working(f"Reading {cluster.server}"):
                pending.append(find_revocations(spec, cluster))
        except KubegrantError as error:
            errors[spec.cluster] = error
    return pending


def _revoke_in_clusters(pending: Iterable[PendingRevocations], errors: dict[str, KubegrantError]) -> None:
    for found in pending:
        try:
            with working(f"Revoking in {found.cluster.server}"):
                revoke(found)
        except KubegrantError as error:
            errors[found.spec.cluster] = error


def _print_outcome(errors: Iterable[KubegrantError], unread: Sequence[Problem], *, is_revoked: bool) -> None:
    for error in errors:
        print_error(error)
    if unread:
        print_error(SpecError(unread))
        done = "All else is revoked" if is_revoked else "All else can be revoked"
        say(f"What those parts may grant is left as it is. {done}.")
    elif is_revoked:
        say("Revoked. Deploy as usual to bring Terraform's state up to date.")


def _user_agrees(pending: list[PendingRevocations], output_format: str) -> bool:
    if not sys.stdin.isatty():
        raise KubegrantError("nothing was revoked, since there is no terminal to ask at; add --yes")
    if output_format != "text":
        say(_as_text(pending))
    print("Revoke this? Type yes to go on: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _as_text(clusters: Sequence[PendingRevocations]) -> str:
    lines = []
    for pending in clusters:
        project = f"the project {pending.spec.project}" if pending.spec.project else "this project"
        where = f"{project} in {pending.cluster.server}"
        revocations = [*pending.revocations, *pending.users.revocations]
        lines.append(f"To revoke from {where}:" if revocations else f"There is nothing to revoke from {where}.")
        lines += [f"  - {revocation}" for revocation in revocations]
        if pending.left or pending.users.left:
            lines.append("Left as it is, since a part of the spec that can't be read may still grant it:")
            lines += [f"  ? {revocation.item}{_subjects(revocation)}" for revocation in pending.left]
            lines += [f"  ? {revocation.target}" for revocation in pending.users.left]
    return "\n".join(map(printable, lines))


def _subjects(revocation: Revocation) -> str:
    return f" ({subjects_text(revocation.subjects)})" if revocation.subjects else ""


def _as_json(
    clusters: Sequence[PendingRevocations], errors: Mapping[str, KubegrantError], *, is_carried_out: bool
) -> dict[str, object]:
    return {
        "clusters": [
            {
                "name": pending.spec.cluster,
                "server": pending.cluster.server,
                "revoked": is_carried_out and pending.spec.cluster not in errors,
                "warnings": [*map(str, pending.spec.blueprint.notices), *pending.warnings],
                "revocations": [
                    *map(_revocation_json, pending.revocations),
                    *map(_user_revocation_json, pending.users.revocations),
                ],
                "left": [*map(_revocation_json, pending.left), *map(_user_revocation_json, pending.users.left)],
                "unread": [*map(str, pending.unread)],
            }
            for pending in clusters
        ],
        "errors": [{"cluster": name, "message": str(error)} for name, error in errors.items()],
    }


def _user_revocation_json(revocation: UserRevocation) -> dict[str, object]:
    return {
        "kind": revocation.kind,
        "namespace": revocation.namespace,
        "name": revocation.name,
        "action": "delete" if revocation.is_removal else "update",
        "message": str(revocation),
    }


def _revocation_json(revocation: Revocation) -> dict[str, object]:
    item = revocation.item
    return {
        "kind": item.kind,
        "namespace": item.namespace or None,
        "name": item.name,
        "action": "delete" if revocation.patch is None else "update",
        "message": str(revocation),
    }
