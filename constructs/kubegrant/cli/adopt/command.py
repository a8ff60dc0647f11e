"""kubegrant import"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace

from kubegrant.access.policy import Policy, without_objects
from kubegrant.base.parsing.folders import entry_at
from kubegrant.base.problems import KubegrantError, Notice, Place, SpecError, printable, quoted
from kubegrant.base.settings import spec_path
from kubegrant.base.unknowns import Unknown
from kubegrant.cli.adopt.entries import Skipped
from kubegrant.cli.adopt.proposal import Proposal, as_json, as_yaml, candidates_in, propose, summary
from kubegrant.cli.adopt.rbac_manager import DEFINITIONS, is_definition
from kubegrant.cli.help import Help
from kubegrant.cli.options import add_format
from kubegrant.cli.output import versions, warn
from kubegrant.cli.progress import say
from kubegrant.cli.source_options import add_sources, chosen_inputs
from kubegrant.expand.blueprint import LoadedSpec
from kubegrant.kube.objects import Binding, KubeObject
from kubegrant.kube.patterns import is_chosen_by
from kubegrant.sources.loading import declared_clusters, load_clusters
from kubegrant.spec.clusters import ONLY_CLUSTER

HELP = Help(
    description="""Prints a spec that adopts existing namespaces, ServiceAccounts, roles and bindings, so that
        kubegrant manages them from the next deploy on. It needs --live or --from, and changes nothing in the cluster.

        Bindings that belong to another tool, or that the spec lists under `unmanaged`, are skipped, and listed on
        stderr with the reason. Kubernetes' own objects are only counted.""",
    examples={
        "Adopt all that the cluster has": "kubegrant import --live > adopted.yaml",
        "Adopt one namespace's bindings from a dump": "kubegrant import --from dump.yaml -n team-shop",
        "Leave an add-on's bindings alone": "kubegrant import --live --ignore 'argocd/*' --ignore 'argocd-*'",
    },
    exit_codes={
        0: "The spec was printed, even if some bindings were skipped.",
        2: "The input is wrong, or the cluster can't be read.",
    },
)


def add_arguments(parser: ArgumentParser) -> None:
    add_sources(parser, live="read the cluster that the kubeconfig names", default="none")
    parser.add_argument(
        "-n",
        "--namespace",
        dest="namespaces",
        action="append",
        default=[],
        metavar="NS",
        help="import only this namespace and what is in it. Repeat it for several (default: all)",
    )
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="PATTERN",
        help="skip the objects that match NAMESPACE/NAME, or NAME if they are cluster-scoped. "
        "The pattern may use * and ?. Repeat it for several",
    )
    parser.add_argument("--no-roles", action="store_true", help="adopt only bindings, and no other objects")
    add_format(parser, "yaml", "json")


def run(arguments: Namespace) -> int:
    if not (arguments.live or arguments.sources):
        raise KubegrantError("the spec holds nothing to adopt; add --live, or --from with a dump or a state")
    policy = chosen_inputs(arguments).policy(also=("namespaces", "serviceaccounts", DEFINITIONS))
    specs = policy.specs or _specs_of_the_folder(arguments.cluster)
    chosen = within_namespaces(policy, arguments.namespaces) if arguments.namespaces else policy
    proposal = _proposed(chosen, policy, specs, arguments.ignore, only_bindings=arguments.no_roles)
    proposal = _tied_to_its_cluster(proposal, arguments)
    if arguments.format == "json":
        # The output is a spec, which may have no keys of its own but those that start with `x-`.
        versioned = replace(proposal, sections={"x-kubegrant": versions(), **proposal.sections})
        sys.stdout.write(as_json(versioned))
    else:
        sys.stdout.write(as_yaml(proposal))
    for skipped in proposal.skipped:
        say(printable(f"skipped {skipped.what}: {skipped.reason}"))
    warn(proposal.notices)
    say(summary(proposal))
    return 0


def _specs_of_the_folder(cluster: str | None) -> list[LoadedSpec]:
    """Returns the specs that are to include the proposal: that of the cluster, or else of each."""
    if not entry_at(spec_path()):
        return []
    try:
        return [spec for spec in load_clusters() if cluster in (None, spec.cluster)]
    except SpecError as error:  # a dump can be imported beside a broken spec
        message = "the spec can't be read, so this may repeat what it declares or lists under `unmanaged`"
        warn([Notice(error.problems[0].place, message, "see `kubegrant validate`")])
        return []


def _proposed(
    policy: Policy, whole: Policy, specs: Sequence[LoadedSpec], ignore: Sequence[str], *, only_bindings: bool
) -> Proposal:
    """Returns the proposal for all that no pattern matches. It lists the rest as skipped."""
    ignored = _ignored_objects(policy, ignore)
    unwanted = {item.key for item in ignored}
    if only_bindings:
        unwanted |= {item.key for item in candidates_in(policy) if not isinstance(item, Binding)}
    # The namespaces stay in the policy, since the selectors of RBACDefinitions still match them.
    wanted = without_objects(policy, {item.key for item in ignored if is_definition(item)})
    proposal = propose(wanted, specs, unwanted, whole=whole)
    skipped = (Skipped(str(item), "it matches --ignore") for item in ignored)
    remedy = "write NAMESPACE/NAME for a RoleBinding, and NAME for a ClusterRoleBinding"
    idle = (pattern for pattern in ignore if not _ignored_objects(policy, [pattern]))
    notices = (Notice(Place(), f"--ignore {quoted(pattern)} matches nothing", remedy) for pattern in idle)
    return replace(proposal, skipped=(*proposal.skipped, *skipped), notices=(*proposal.notices, *notices))


def _tied_to_its_cluster(proposal: Proposal, arguments: Namespace) -> Proposal:
    """Returns the proposal with the name of the cluster that was read, or with a warning if that is not known."""
    name = arguments.cluster
    if not name:
        try:
            clusters = declared_clusters().clusters
        except SpecError:  # a dump can be imported beside a broken spec
            return _with_untied_warning(proposal)
        read = [cluster.name for cluster in clusters if arguments.live and arguments.context in (None, cluster.context)]
        if len(read) != 1:
            return _with_untied_warning(proposal) if len(clusters) > 1 else proposal
        [name] = read
    return replace(proposal, sections={ONLY_CLUSTER: name, **proposal.sections})


def _with_untied_warning(proposal: Proposal) -> Proposal:
    message = "under the top-level `include`, this spec would apply to every cluster"
    notice = Notice(Place(), message, "name the cluster that it came from with --cluster")
    return replace(proposal, notices=(*proposal.notices, notice))


def within_namespaces(policy: Policy, namespaces: Sequence[str]) -> Policy:
    """Returns the policy with only the objects that are, or may be, in those namespaces.

    A namespace that no source has is an error: a typo would otherwise look like a namespace with nothing to adopt.
    """
    known = {item.name if item.kind == "Namespace" else item.namespace for item in policy.objects.values()} - {""}
    for name in namespaces:
        if name and name not in known:  # the empty name stands for the cluster-scoped objects
            raise KubegrantError(f"the sources have no namespace {quoted(name)}; check its name")
    objects = {
        key: item
        for key, item in policy.objects.items()
        if item.namespace in namespaces
        or (item.kind == "Namespace" and item.name in namespaces)
        or isinstance(item.namespace, Unknown)  # it is then reported as skipped
    }
    return replace(policy, objects=objects)


def _ignored_objects(policy: Policy, patterns: Sequence[str]) -> list[KubeObject]:
    """Returns the objects that could be adopted or converted, and that a pattern matches."""
    candidates = (*candidates_in(policy), *filter(is_definition, policy.resources))
    return [item for item in candidates if is_chosen_by(item, patterns)]
