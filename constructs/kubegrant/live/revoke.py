"""`kubegrant revoke`: takes away what a spec no longer grants, through the API alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kubegrant.authorizer.source import RBAC_KINDS
from kubegrant.cluster.client import Cluster, path_of
from kubegrant.cluster.connection import ClusterError
from kubegrant.live.live import LiveObjects, carry_out, read_objects
from kubegrant.live.revocations import Revocation, revocations
from kubegrant.loading import LoadedSpec
from kubegrant.problems import KubegrantError, Problem, SpecError
from kubegrant.rbac.markers import BOOTSTRAPPED
from kubegrant.rbac.names import RBAC_GROUP
from kubegrant.rbac.objects import Binding, KubeObject, ObjectKey, Role, Subject, nested
from kubegrant.rbac.owners import project_owning
from kubegrant.rbac.requests import canonical

_ATTEMPTS = 5


@dataclass(frozen=True)
class PendingRevocations:
    """What has to go from one cluster, as of one reading."""

    spec: LoadedSpec
    cluster: Cluster
    live: LiveObjects
    revocations: Sequence[Revocation]
    warnings: Sequence[str]
    own: frozenset[ObjectKey] = frozenset()  # the objects through which the caller itself manages roles and bindings
    is_undeployed: bool = False  # the spec declares roles or bindings, and the cluster has none of the project's


def project_of(spec: LoadedSpec) -> str:
    """Returns the spec's project. Raises SpecError if it has none, since its objects then carry no marker."""
    if not spec.project:
        remedy = "add `project: NAME`, and deploy once to mark its objects"
        raise SpecError(
            [
                Problem(
                    spec.spec.at(), "the spec has no `project`, so nothing in the cluster is marked as its own", remedy
                )
            ]
        )
    return spec.project


def find_revocations(spec: LoadedSpec, cluster: Cluster) -> PendingRevocations:
    """Returns what the project's roles and bindings in the cluster grant, and its spec does not."""
    project = project_of(spec)
    declared = {each.key: each for each in spec.blueprint.objects() if each.key.qualified_kind in RBAC_KINDS}
    live = read_objects(cluster, project, sorted(RBAC_KINDS))
    owners = {key: project_owning(each) for key, each in live.objects.items()}
    of_project = {key: owner for key, owner in owners.items() if owner and owner.project == project}
    # A stack with a name of the user's own may deploy another spec. It is this one's if they share an object.
    ours = {owner for key, owner in of_project.items() if owner.part and (not owner.stack_id or key in declared)}

    def is_ours(item: KubeObject) -> bool:
        if owner := owners[item.key]:
            return owner in ours
        # A deploy would take it over. But where the project has nothing, this may well be the wrong cluster.
        return bool(ours) and item.key in declared and BOOTSTRAPPED not in item.labels

    found = revocations(declared.values(), live.in_effect(), is_ours, spare_replaced=True)
    warnings = [f"the objects of {each} are left to a deploy" for each in sorted({*of_project.values()} - ours)]
    if not of_project:
        remedy = "check the kubeconfig's context; if `project` is new in the spec, only a deploy can revoke"
        warnings.append(f"no role or binding in {cluster.server} belongs to the project {project}; {remedy}")
    own = _own_rights(found, live, cluster)
    if own:
        names = ", ".join(str(each.item) for each in found if each.item.key in own)
        remedy = "if you are the deployer and this renames or replaces them, deploy the new ones first"
        warnings.append(f"this takes away your own rights over roles and bindings, through {names}; {remedy}")
    return PendingRevocations(
        spec, cluster, live, found, warnings, own, is_undeployed=bool(declared and not of_project)
    )


def _own_rights(found: Sequence[Revocation], live: LiveObjects, cluster: Cluster) -> frozenset[ObjectKey]:
    """Returns the objects among `found` without which the caller might be unable to carry out the others."""
    caller = _subjects_of_caller(cluster) if found else set()

    def has_caller(subjects: Iterable[Subject]) -> bool:
        return not caller.isdisjoint(map(canonical, subjects))

    def manages_access(binding: Binding) -> bool:
        role = live.objects.get(binding.role_key)
        return isinstance(role, Role) and any({RBAC_GROUP, "*"} & {*rule.api_groups} for rule in role.rules)

    bindings = (each for each in live.objects.values() if isinstance(each, Binding))
    held = {each.key: each.role_key for each in bindings if has_caller(each.subjects) and manages_access(each)}
    lost = {each.item.key for each in found if each.item.key in held and has_caller(each.subjects)}
    return frozenset(lost | ({each.item.key for each in found} & {*held.values()}))


def _subjects_of_caller(cluster: Cluster) -> set[Subject]:
    try:
        review = cluster.create(path_of("authentication.k8s.io/v1", "selfsubjectreviews"), {})
    except ClusterError:  # this only orders the revocations, so it must not stop them
        return set()
    user = nested(review, "status", "userInfo") or {}
    groups = (Subject("Group", each) for each in user.get("groups") or ())
    return {canonical(Subject("User", user.get("username", ""))), *groups}


def revoke(pending: PendingRevocations) -> None:
    """Carries out the revocations. The caller's own rights go last, since it needs them for the others."""
    try:
        _revoke(
            replace(pending, revocations=[each for each in pending.revocations if each.item.key not in pending.own])
        )
    finally:
        _revoke(replace(pending, revocations=[each for each in pending.revocations if each.item.key in pending.own]))


def _revoke(pending: PendingRevocations) -> None:
    """An object that has changed meanwhile is read and judged again."""
    for _ in range(_ATTEMPTS):
        changed = {each.item.key for each in carry_out(pending.cluster, pending.revocations, pending.live)}
        if not changed:
            return
        again = find_revocations(pending.spec, pending.cluster)
        remaining = [each for each in again.revocations if each.item.key in changed]
        pending = replace(again, revocations=remaining)
    if pending.revocations:
        names = ", ".join(str(each.item) for each in pending.revocations)
        raise KubegrantError(f"something keeps changing {names}, so that access could not be revoked")
