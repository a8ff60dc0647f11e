"""`kubegrant revoke`: takes away what a spec no longer grants, through the API alone."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from kubegrant.base.problems import KubegrantError, Place, Problem, first_few
from kubegrant.base.unknowns import known_only
from kubegrant.expand.blueprint import LoadedSpec
from kubegrant.kube.cluster.client import Cluster, path_of
from kubegrant.kube.cluster.connection import ClusterError
from kubegrant.kube.managers import was_written_by_terraform
from kubegrant.kube.names import RBAC_GROUP
from kubegrant.kube.objects import Binding, IfTaken, KubeObject, ObjectKey, Resource, Role, Subject, nested
from kubegrant.kube.owners import project_owning
from kubegrant.kube.requests import canonical
from kubegrant.live.argocd_users.revocation import UserRevocations, find_user_revocations, revoke_users
from kubegrant.live.claimants import claimant_of, has_owner
from kubegrant.live.objects import ACCESS_KINDS, LiveObjects, read_objects
from kubegrant.live.ownership import Claimant, Whose, stranger_problem
from kubegrant.live.renaming import chosen_digests, renamed, reservation
from kubegrant.live.revocations import IsSpared, Revocation, RevocationBatch, carry_out, revocations, take_away
from kubegrant.live.unresolved import as_last_deployed, unresolved_objects, unresolved_users
from kubegrant.live.written import patch

_MAX_LISTED = 20
_MAX_NAMED = 5


@dataclass(frozen=True)
class PendingRevocations:
    """What has to go from one cluster, as of one reading."""

    spec: LoadedSpec
    cluster: Cluster
    live: LiveObjects
    revocations: Sequence[Revocation]
    left: Sequence[Revocation]  # what would go too, if the parts of the spec that can't be read granted nothing
    unread: Sequence[Problem]  # why those parts can't be read
    warnings: Sequence[str]
    users: UserRevocations
    claimant: Claimant
    own: frozenset[ObjectKey] = frozenset()  # the objects through which the caller itself manages roles and bindings
    holder: KubeObject | None = None  # a binding that stays as it is, and can hold a reservation
    is_undeployed: bool = False  # the spec declares roles or bindings, and the cluster has none of the project's


class _SpecComparison:
    """The roles and bindings of a cluster, set against a spec."""

    def __init__(self, spec: LoadedSpec, cluster: Cluster) -> None:
        written = _roles_and_bindings(spec)
        namespaces = known_only(entry.name for entry in spec.spec.namespaces)
        known = {key: "" for key in written if not key.is_unknown}
        self.live = read_objects(cluster, ACCESS_KINDS, known, also_in=namespaces)
        if {"RoleBinding", "ClusterRoleBinding"} <= {*self.live.unlisted}:
            raise KubegrantError(f"you may not list bindings in {cluster.server}, so nothing can be revoked there")
        owners = {key: owner for key, item in self.live.objects.items() if (owner := project_owning(item))}
        claimant = claimant_of(spec)
        # A stack with a name of the user's own may deploy another spec. It is this one's if they share an object.
        shared = {owner.stack for key, owner in owners.items() if owner.part and key in written}
        self.claimant = replace(claimant, stacks=[*claimant.stacks, *shared])
        self.owners = {owner: self.claimant.whose(owner) for owner in {*owners.values()}}
        if problem := stranger_problem(self.owners, cluster.server, is_deploy=False):
            raise KubegrantError(f"nothing was revoked: {problem}")
        self._declared: Mapping[ObjectKey, KubeObject] = written
        written = _roles_and_bindings(as_last_deployed(spec, self.live.objects.values(), self._is_ours))
        digests = chosen_digests(written.values(), self.live.objects, self._is_ours)
        self._declared = {item.key: item for item in (renamed(item, digests) for item in written.values())}
        self.unresolved = [*unresolved_objects(self._declared.values())]
        self._unread = [*spec.unread, *self.unresolved]

    @property
    def is_undeployed(self) -> bool:
        return bool(self._declared) and Whose.OURS not in self.owners.values()

    def revocations(self, is_spared: IsSpared | None = None) -> list[Revocation]:
        """Returns what to take away. Whatever a part of the spec that can't be read may declare stays."""

        def is_ours(live: KubeObject) -> bool:
            return self._is_ours(live) and not any(unread.may_define(live.key) for unread in self._unread)

        def stays(binding: Binding, subject: Subject) -> bool:
            is_unread = any(unread.may_grant(binding, subject) for unread in self._unread)
            return is_unread or bool(is_spared and is_spared(binding, subject))

        return revocations(
            self._declared.values(), self.live.in_effect(), is_ours, spare_replaced=True, is_spared=stays
        )

    def left(self, found: Collection[Revocation]) -> list[Revocation]:
        if not self._unread:
            return []
        everything = revocations(self._declared.values(), self.live.in_effect(), self._is_ours, spare_replaced=True)
        taken = {str(revocation) for revocation in found}
        return [revocation for revocation in everything if str(revocation) not in taken]

    def written_by_plain_terraform(self) -> list[ObjectKey]:
        """Returns the undeclared bindings with no owner that a provider wrote. Only a state tells whose they are."""
        undeclared = (item for key, item in self.live.objects.items() if key not in self._declared)
        bindings = (item for item in undeclared if isinstance(item, Binding) and not project_owning(item))
        return sorted(item.key for item in bindings if was_written_by_terraform(self.live.metadata(item.key)))

    def holder(self, found: Collection[Revocation]) -> KubeObject | None:
        changed = {revocation.item.key for revocation in found}
        for key, declared in self._declared.items():
            live = self.live.objects.get(key)
            may_hold = declared.if_taken is IfTaken.RENAME and key not in changed
            if may_hold and isinstance(live, Binding) and self._is_ours(live):
                return live
        return None

    def _is_ours(self, live: KubeObject) -> bool:
        declared = self._declared.get(live.key)
        return self.claimant.whose_object(live, self.live.metadata(live.key), declared, None) is Whose.OURS


def _roles_and_bindings(spec: LoadedSpec) -> dict[ObjectKey, KubeObject]:
    return {item.key: item for item in spec.blueprint.objects() if item.key.qualified_kind in ACCESS_KINDS}


def find_revocations(spec: LoadedSpec, cluster: Cluster) -> PendingRevocations:
    """Returns what the project's roles and bindings in the cluster grant, and its spec does not."""
    comparison = _SpecComparison(spec, cluster)
    found = comparison.revocations()
    own = _own_rights(found, comparison.live, cluster)
    users = find_user_revocations(spec, cluster, comparison.claimant)
    left = comparison.left(found)
    # A value that only Terraform knows is a problem only if something had to stay because of it.
    unread = [*spec.unread, *(comparison.unresolved if left else ()), *(unresolved_users(spec) if users.left else ())]
    has_any = users.has_users or Whose.OURS in comparison.owners.values()
    declares_users = _declares_users(spec)
    is_undeployed = comparison.is_undeployed or (declares_users and not has_any)
    warnings = _warnings(spec, comparison, cluster, is_project_absent=is_undeployed or not has_any)
    return PendingRevocations(
        spec=spec,
        cluster=cluster,
        live=comparison.live,
        revocations=found,
        left=left,
        unread=[*(part.problem for part in unread), *_stacks_without_owner(spec)],
        warnings=[*warnings, *users.warnings, *_warning_of_own_rights(own)],
        users=users,
        claimant=comparison.claimant,
        own=own,
        holder=comparison.holder(found),
        is_undeployed=is_undeployed,
    )


def _declares_users(spec: LoadedSpec) -> bool:
    operated = (item for item in spec.blueprint.instances if isinstance(item, Resource))
    has_direct_users = any(instance.users for instance in spec.blueprint.users)
    has_grants = any(instance.current for instance in spec.blueprint.ledger.argocd)
    return has_direct_users or has_grants or any(nested(item.body, "spec", "localUsers") for item in operated)


def _stacks_without_owner(spec: LoadedSpec) -> Iterator[Problem]:
    for stack in spec.stacks:
        if stack.has_constructs and not has_owner(stack):
            message = "with `project=False`, only Terraform's state knows which objects are this stack's"
            yield Problem(Place(path=stack.name), message, "deploy it to revoke what it no longer grants")


def revoke(pending: PendingRevocations) -> None:
    """Carries out the revocations, and reads the cluster again. Raises KubegrantError, naming each one that is left.

    The caller's own rights go only once all else has gone, since it needs them to try again.
    """
    cluster = pending.cluster
    agreed = {revocation.item.key: {*revocation.subjects} for revocation in pending.revocations}

    def is_newer(binding: Binding, subject: Subject) -> bool:
        return subject not in agreed.get(binding.key, ())  # nobody was asked about it, and a newer spec may grant it

    def found_among(keys: Collection[ObjectKey]) -> RevocationBatch:
        comparison = _SpecComparison(pending.spec, cluster)
        found = comparison.revocations(is_newer)
        return RevocationBatch([revocation for revocation in found if revocation.item.key in keys], comparison.live)

    _reserve_names(pending)
    others = agreed.keys() - pending.own
    first = [revocation for revocation in pending.revocations if revocation.item.key in others]
    # The users go first, since the caller may be about to lose its rights over Argo CD's Secrets.
    find_users_again = partial(find_user_revocations, pending.spec, cluster, pending.claimant)
    problems = revoke_users(pending.users, cluster, find_users_again)
    problems += take_away(cluster, RevocationBatch(first, pending.live), lambda: found_among(others))
    if pending.own and problems:
        problems.append("your own rights stay, so that you can try again")
    elif pending.own:
        problems = _give_up_own_rights(cluster, found_among(pending.own), lambda: found_among(pending.own))
    if problems:
        raise KubegrantError(f"this access could not be revoked: {first_few(problems, _MAX_LISTED)}")


def _reserve_names(pending: PendingRevocations) -> None:
    """Keeps other projects off the names of what is deleted. If that fails, the next deploy checks all the same."""
    deleted = [revocation.item for revocation in pending.revocations if revocation.patch is None]
    if pending.holder and (annotations := reservation(pending.holder, deleted)):
        manifest = pending.live.manifests[pending.holder.key]
        with suppress(ClusterError):
            patch(pending.holder, {"metadata": {"annotations": annotations}}, manifest, pending.cluster)


def _give_up_own_rights(
    cluster: Cluster, found: RevocationBatch, find_again: Callable[[], RevocationBatch]
) -> list[str]:
    """Returns why each of the revocations is left. Afterwards, the caller may be unable to read the cluster."""
    errors = carry_out(cluster, found.revocations, found.live)
    try:
        again = find_again()
    except KubegrantError:
        return [f"{key}: {error}" for key, error in errors.items()]
    unseen = [f"{key}: {error}" for key, error in errors.items() if key.kind in again.live.unlisted]
    return [*unseen, *take_away(cluster, again, find_again)]


def _warnings(
    spec: LoadedSpec, comparison: _SpecComparison, cluster: Cluster, *, is_project_absent: bool
) -> Iterator[str]:
    for owner, whose in sorted(comparison.owners.items()):
        if owner.project == spec.project and whose is not Whose.OURS:
            yield f"the objects of {owner} are left to a deploy"
    if is_project_absent:
        project = f"the project {spec.project}" if spec.project else "this project"
        remedy = "check the kubeconfig's context, and that the project was deployed from this folder, by this name"
        yield f"no role or binding in {cluster.server} belongs to {project}; {remedy}"
    if spec.stacks and (plain := comparison.written_by_plain_terraform()):
        listed = first_few([*map(str, plain)], _MAX_NAMED)
        yield f"Terraform wrote {listed} without the constructs, so only a deploy of the stack that had it revokes it"
    if hidden := sorted({*comparison.live.unlisted, *comparison.live.partly_listed}):
        yield f"you may not list {', '.join(hidden)} objects everywhere, so only the spec's namespaces are read"


def _warning_of_own_rights(own: Collection[ObjectKey]) -> Iterator[str]:
    if own:
        remedy = "if you are the deployer and this renames or replaces them, deploy the new ones first"
        names = ", ".join(map(str, sorted(own)))
        yield f"this takes away your own rights over roles and bindings, through {names}; {remedy}"


def _own_rights(found: Sequence[Revocation], live: LiveObjects, cluster: Cluster) -> frozenset[ObjectKey]:
    """Returns the objects among `found` without which the caller might be unable to carry out the others."""
    caller = _subjects_of_caller(cluster) if found else set()

    def has_caller(subjects: Iterable[Subject]) -> bool:
        return not caller.isdisjoint(map(canonical, subjects))

    def manages_access(binding: Binding) -> bool:
        role = live.objects.get(binding.role_key)
        return isinstance(role, Role) and any({RBAC_GROUP, "*"} & {*rule.api_groups} for rule in role.rules)

    roles_by_binding = {
        item.key: item.role_key
        for item in live.objects.values()
        if isinstance(item, Binding) and has_caller(item.subjects) and manages_access(item)
    }
    changed = {revocation.item.key for revocation in found}
    losing_caller = {revocation.item.key for revocation in found if has_caller(revocation.subjects)}
    return frozenset((losing_caller & roles_by_binding.keys()) | (changed & {*roles_by_binding.values()}))


def _subjects_of_caller(cluster: Cluster) -> set[Subject]:
    try:
        review = cluster.create(path_of("authentication.k8s.io/v1", "selfsubjectreviews"), {})
    except ClusterError:  # this only orders the revocations, so it must not stop them
        return set()
    user = nested(review, "status", "userInfo") or {}
    groups = (Subject("Group", name) for name in user.get("groups") or ())
    return {canonical(Subject("User", user.get("username", ""))), *groups}
