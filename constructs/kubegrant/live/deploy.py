"""What one stack of a project does beside Terraform's own work: at plan, before its resources, and after them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kubegrant.cluster.client import Cluster, Json
from kubegrant.expand.outputs import Unmanaged
from kubegrant.live import releases, retained
from kubegrant.live.live import KINDS, RELEASE_KINDS, LiveObjects, carry_out, discovered_path, path_to, read_objects
from kubegrant.live.revocations import Revocation, revocations
from kubegrant.problems import KubegrantError
from kubegrant.rbac.markers import BOOTSTRAPPED
from kubegrant.rbac.matching import may_equal
from kubegrant.rbac.names import RETAINED_KINDS
from kubegrant.rbac.objects import Binding, KubeObject, ObjectKey, Role
from kubegrant.rbac.owners import OWNER, PROJECT, Owner, project_owning
from kubegrant.rbac.requests import canonical

_ROUNDS = 8  # a round can make work for the next, as when an aggregated role follows a role that it selects

# A spec's other parts, and constructs that take no spec, may hold any kind.
_KINDS_OF_PART = {"crds": ("CustomResourceDefinition",), "access": (*KINDS,), "instances": ("RolloutManager", "ArgoCD")}


@dataclass(frozen=True, kw_only=True)
class Declared:
    """What one stack declares."""

    owners: Sequence[Owner]  # of one project. There are several if the stack holds several of a spec's parts
    objects: Mapping[ObjectKey, KubeObject]
    unmanaged: Sequence[Unmanaged] = ()
    elsewhere: frozenset[ObjectKey] = frozenset()  # what the spec's other stacks declare, and may take over
    unresolved: Sequence[ObjectKey] = ()  # at plan, the objects that have a value which is known only at apply
    applied: Mapping[ObjectKey, Json] = field(default_factory=dict)  # whole, the objects of releases

    def known_keys(self) -> list[ObjectKey]:
        return [*self.objects, *(key for key in self.unresolved if not key.is_unknown)]


@dataclass(frozen=True, kw_only=True)
class Plan:
    existing: Sequence[ObjectKey]  # the declared objects that are there, for Terraform to import if state lacks them
    stuck: Sequence[ObjectKey]  # those of them that Terraform must replace
    writes: Mapping[ObjectKey, str]  # the namespaces and CRDs to write, each with a description
    removals: Sequence[Revocation]
    restored: Sequence[ObjectKey]  # the objects of releases that differ from the file
    needs_finishing: bool
    warnings: Sequence[str]


class StackDeploy:
    """One reading of the cluster, set against what the stack declares."""

    def __init__(self, cluster: Cluster, declared: Declared) -> None:
        self._cluster = cluster
        self._declared = declared

    def plan(self) -> Plan:
        """Returns what a deploy will do. It changes nothing, and raises KubegrantError if an object is not ours."""
        self._refuse_clashes()
        writes = {
            each.key: "is updated" if each.key in self._live.objects else "is created" for each in self._to_write()
        }
        removals, restored = self._removals(), self._to_restore()
        return Plan(
            existing=[key for key in self._declared.known_keys() if key in self._live.objects],
            stuck=[declared.key for declared, live in self._pairs() if _provider_cannot_update(live, declared)],
            writes=writes,
            removals=removals,
            restored=restored,
            needs_finishing=bool(
                removals
                or restored
                or self._declared.unresolved
                or self._unmarked()
                or self._given_up()
                or self._lacking()
            ),
            warnings=[*self._warnings()],
        )

    def prepare(self) -> None:
        """Writes the namespaces and CRDs."""
        self._refuse_clashes()
        for item in self._to_write():
            retained.write(self._cluster, item, self._live.manifests.get(item.key))

    def finish(self) -> None:
        """Removes all that is ours and not declared. Raises KubegrantError unless the cluster then matches."""
        for item in self._unmarked():  # Terraform leaves the metadata of adopted bindings and of Leases alone
            markers = {"labels": {PROJECT: item.labels[PROJECT]}, "annotations": {OWNER: item.annotations[OWNER]}}
            self._cluster.patch(str(self._paths[item.key]), {"metadata": markers})
        for item in self._given_up():
            retained.stop_managing(self._cluster, item)
        reading = self
        for _ in range(_ROUNDS):
            if not (removals := reading._removals()):
                break
            carry_out(self._cluster, removals, reading._live)
            reading = StackDeploy(self._cluster, self._declared)
        # Last, so that a failure holds up no revocation. A Deployment is missing if Terraform has just taken it over
        # for a release, and destroyed it at the address that it had as an operator of one's own.
        missing = (key for key in self._declared.applied if key not in reading._live.objects and self._paths[key])
        for key in (*missing, *reading._to_restore()):
            releases.apply(self._cluster, str(self._paths[key]), self._declared.applied[key])
        if wrong := [*(f"{each.item} keeps coming back" for each in reading._removals()), *reading._lacking()]:
            raise KubegrantError(f"the cluster does not match the project: {'; '.join(wrong)}. Deploy again")

    @cached_property
    def _live(self) -> LiveObjects:
        owners = self._declared.owners
        kinds = {kind for owner in owners for kind in _KINDS_OF_PART.get(owner.part, (*KINDS, *RELEASE_KINDS))}
        return read_objects(self._cluster, owners[0].project, sorted(kinds), self._paths)

    @cached_property
    def _paths(self) -> dict[ObjectKey, str | None]:
        """The path of each object that the stack names, or None if its kind is not served yet."""
        objects = self._declared.objects
        named = [*self._declared.known_keys(), *(each.key for each in self._declared.unmanaged)]
        return {key: discovered_path(self._cluster, objects[key]) if key in objects else path_to(key) for key in named}

    def _to_restore(self) -> list[ObjectKey]:
        """Returns the objects of releases that exist, and lack some field as it is published."""
        applied, live = self._declared.applied, self._live.manifests
        return [key for key in applied if key in live and not releases.holds(live[key], applied[key])]

    def _pairs(self) -> Iterator[tuple[KubeObject, KubeObject]]:
        """Yields each declared object that exists, with the live one."""
        for key, declared in self._declared.objects.items():
            if live := self._live.objects.get(key):
                yield declared, live

    def _refuse_clashes(self) -> None:
        clashes = []
        for live in filter(None, map(self._live.objects.get, self._declared.known_keys())):
            owner = project_owning(live)
            if owner and not self._is_the_projects(live):
                clashes.append(f"{live} belongs to {owner}")
            elif not owner and BOOTSTRAPPED in live.labels and not isinstance(live, Binding):
                clashes.append(f"{live} belongs to Kubernetes")
        if clashes:
            remedy = "Rename it here, or remove it there and deploy that first"
            raise KubegrantError(f"{'; '.join(clashes)}. {remedy}")

    def _is_ours(self, item: KubeObject) -> bool:
        """Returns whether this stack may change or delete the live object. Namespaces and CRDs have their own rules."""
        key = item.key
        if key.kind in RETAINED_KINDS or any(_may_be(key, each) for each in self._declared.unresolved):
            return False
        if key in self._declared.objects:
            return True
        return project_owning(item) in self._declared.owners and key not in self._declared.elsewhere

    def _removals(self) -> list[Revocation]:
        live = self._live.in_effect()
        found = revocations(self._declared.objects.values(), live, self._is_ours)
        to_delete = {each.key for each in self._declared.unmanaged if each.delete}
        doomed = (each for each in live if each.key in to_delete and self._is_the_projects(each))
        return [*found, *(Revocation(each, "is deleted, with all that is in it") for each in doomed)]

    def _is_the_projects(self, item: KubeObject) -> bool:
        owner = project_owning(item)
        return owner is not None and any(map(owner.shares_with, self._declared.owners))

    def _to_write(self) -> list[KubeObject]:
        kept = (each for each in self._declared.objects.values() if each.kind in RETAINED_KINDS)
        return [each for each in kept if retained.needs_writing(each, self._live.manifests.get(each.key))]

    def _unmarked(self) -> list[KubeObject]:
        """Returns the declared objects whose live markers are missing or wrong."""
        return [
            declared
            for declared, live in self._pairs()
            if project_owning(live) != project_owning(declared) or live.labels.get(PROJECT) != declared.labels[PROJECT]
        ]

    def _given_up(self) -> list[KubeObject]:
        """Returns the project's namespaces and CRDs that are marked `existing`."""
        live = (self._live.objects.get(each.key) for each in self._declared.unmanaged if not each.delete)
        return [each for each in live if each and self._is_the_projects(each)]

    def _lacking(self) -> list[str]:
        """Returns what the cluster lacks of the declared roles and bindings."""
        lacking = []
        for key, declared in self._declared.objects.items():
            if isinstance(declared, Binding | Role) and not _holds(self._live.objects.get(key), declared):
                lacking.append(f"{declared} is missing, or grants less than it should")
        return lacking

    def _warnings(self) -> Iterator[str]:
        listed = {*self._declared.objects, *(each.key for each in self._declared.unmanaged)}
        for item in self._live.in_effect():
            is_dropped = item.key not in listed and not any(_may_be(item.key, u) for u in self._declared.unresolved)
            if item.kind in RETAINED_KINDS and is_dropped and project_owning(item) in self._declared.owners:
                yield (
                    f"{item} is no longer declared. It stays, with its data. To end this warning, list it for one "
                    "deploy with `existing: true`, or with `delete: true` to delete it."
                )
        for item in filter(
            None, (self._live.objects.get(each.key) for each in self._declared.unmanaged if each.delete)
        ):
            if not self._is_the_projects(item):
                yield f"{item} has `delete: true`, but is not this project's, so it stays. Delete it with kubectl."
        if blind := sorted({key.kind for key in self._declared.objects} & {*self._live.unlisted}):
            yield f"The deployer may not list {', '.join(blind)} objects, so it can't find any that were left behind."


def _may_be(key: ObjectKey, unresolved: ObjectKey) -> bool:
    return all(map(may_equal, key, unresolved))


def _provider_cannot_update(live: KubeObject, declared: KubeObject) -> bool:
    """Returns whether the API server would refuse the patch of provider 2.38 or 3.1. Both patch lists by position."""
    if isinstance(live, Binding) and isinstance(declared, Binding):
        # It can't clear the API group that a User or a Group leaves at a position.
        kinds = ((old.kind, new.kind) for old, new in zip(live.subjects, declared.subjects, strict=False))
        return bool(declared.subjects and not live.subjects) or any(
            old != new == "ServiceAccount" for old, new in kinds
        )
    if isinstance(live, Role) and isinstance(declared, Role):
        # It can't remove an aggregationRule, and does not notice that one is gone.
        return bool(declared.rules and not live.rules) or bool(live.aggregates) != bool(declared.aggregates)
    return False


def _holds(live: KubeObject | None, declared: Binding | Role) -> bool:
    """Returns whether the live object has all the subjects, selectors or rules of the declared one."""
    if isinstance(live, Binding) and isinstance(declared, Binding):
        return live.role == declared.role and {*map(canonical, declared.subjects)} <= {*map(canonical, live.subjects)}
    if isinstance(live, Role) and isinstance(declared, Role):
        return {*declared.aggregates} <= {*live.aggregates} and _rule_terms(declared) <= _rule_terms(live)
    return False


def _rule_terms(role: Role) -> set[frozenset[tuple[str, frozenset[str]]]]:
    """Returns the rules in a form that ignores the order of their words, which the provider does not keep."""
    return {frozenset((key, frozenset(words)) for key, words in rule.manifest().items()) for rule in role.rules}
