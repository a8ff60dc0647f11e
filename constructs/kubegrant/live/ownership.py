"""Answers "whose is this?" for every kind of object, and for Argo CD's local users."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kubegrant.base import settings
from kubegrant.expand.names import digest
from kubegrant.kube.managers import KUBEGRANT, manager_of, was_written_back
from kubegrant.kube.markers import BOOTSTRAPPED, TEAM, has_our_label
from kubegrant.kube.names import guards_namespace
from kubegrant.kube.objects import IfTaken, KubeObject
from kubegrant.kube.owners import Owner, project_owning

if TYPE_CHECKING:
    from kubegrant.spec.backend import Backend

# The keys of a spec's backend that say where the state is, and not how to get at it.
_PLACE_SETTINGS = (
    *("address", "bucket", "container_name", "hostname", "namespace", "organization", "prefix"),
    "storage_account_name",
)


class SpecPlace(NamedTuple):
    """What a spec says of an owner, beside the project's name."""

    cluster: str
    backend: str  # as in `Owner.backend`
    folder: str = ""  # where the state is, if it is local


class Whose(Enum):
    """The closer to the project that asks, the earlier."""

    OURS = auto()
    OTHER_STACK = auto()  # another of the spec's five stacks has it, and it may move to this one
    OTHER_STATE = auto()  # it has the project's name, but another state made it, such as that of a copied repository
    OTHER_CLUSTER = auto()  # the project made it for another of its clusters, so this is that cluster's server
    OTHER_PROJECT = auto()
    KUBERNETES = auto()
    NO_PROJECT = auto()  # it is Helm's, Argo CD's, Flux's or nobody's

    @property
    def is_the_projects(self) -> bool:
        return self in (Whose.OURS, Whose.OTHER_STACK)


@dataclass(frozen=True, kw_only=True)
class Claimant:
    """The project that asks. A step knows where its state is kept, and a command only where the spec says it is."""

    project: str  # empty if it has no name
    cluster: str
    stacks: Collection[str]  # each as in `Owner.stack`
    states: Collection[str] = ()  # where its state is, and has been
    backends: Collection[str] | None = ()  # None if the spec's backend can't be read
    others: Collection["Claimant"] = ()  # the further projects of an app, for which a command speaks too

    def whose(self, owner: Owner) -> Whose:
        """Returns whose an object or a user is, going by the owner in its marker."""
        answers = (claimant._whose(owner) for claimant in (self, *self.others))
        return min(answers, key=lambda whose: whose.value)

    def _whose(self, owner: Owner) -> Whose:
        is_own_stack = owner.stack in self.stacks
        if not (is_own_stack or self._may_pass_from(owner)):
            return Whose.OTHER_PROJECT
        if take_over_value(owner) not in settings.taken_over():
            is_own_state = self._is_own_state(owner, is_own_stack=is_own_stack)
            is_same_project = owner.project == self.project if owner.is_named else is_own_state
            if not is_same_project:
                return Whose.OTHER_PROJECT
            if owner.cluster not in ("", self.cluster):
                return Whose.OTHER_CLUSTER if owner.part else Whose.OTHER_PROJECT
            if not is_own_state:
                return Whose.OTHER_STATE
        return Whose.OURS if is_own_stack else Whose.OTHER_STACK

    def has_marked(self, item: KubeObject) -> bool:
        """Returns whether the object's marker names this claimant as its owner."""
        owner = project_owning(item)
        return owner is not None and self.whose(owner) is Whose.OURS

    def whose_object(
        self, live: KubeObject, metadata: Mapping[str, Any], declared: KubeObject | None, recorded_uid: str | None
    ) -> Whose:
        """Returns whose a live object is.

        `recorded_uid` is None unless Terraform's state lists the object, and empty if it does so without a uid.
        """
        if owner := project_owning(live):
            return self.whose(owner)
        if recorded_uid and recorded_uid == metadata.get("uid"):
            return Whose.OURS
        if BOOTSTRAPPED in live.labels:
            return Whose.KUBERNETES
        if declared is not None and was_written_back(metadata):
            return Whose.OURS
        if recorded_uid == "" and manager_of(live, metadata) in ("", KUBEGRANT):
            return Whose.OURS
        # Plain Terraform leaves only this label. A made-up name has a digest of the grant, so it is this very grant.
        is_same_grant = declared is not None and declared.if_taken is IfTaken.RENAME
        return Whose.OURS if is_same_grant and has_our_label(live.labels) else Whose.NO_PROJECT

    def _may_pass_from(self, owner: Owner) -> bool:
        """Returns whether the owner is another part of a spec. Those know what each other declares."""
        parts = {Owner(self.project, stack).part for stack in self.stacks}
        return bool(owner.part) and any(part not in ("", owner.part) for part in parts)

    def _is_own_state(self, owner: Owner, *, is_own_stack: bool) -> bool:
        if not owner.state or owner.state in self.states:
            return True
        if self.states and is_own_stack:
            return False
        if self.backends is None or not owner.backend:  # there is nothing to compare, so only a name can tell
            return owner.is_named
        return owner.backend in self.backends


def stays_with_namespace(live: KubeObject, *, is_namespace_leaving: bool, is_namespace_listed: bool) -> bool:
    """Returns whether an object that is no longer declared stays. A namespace's workloads stay, so its guards do.

    A namespace is leaving if it has the project's markers and no entry that manages it. A team's namespace that was
    `existing` has no markers, so there the team's label tells.
    """
    has_left_with_team = TEAM in live.labels and not is_namespace_listed
    return guards_namespace(live.kind) and (is_namespace_leaving or has_left_with_team)


def take_over_value(owner: Owner) -> str:
    """Returns the value of KUBEGRANT_TAKE_OVER that claims what this owner has."""
    return f"{owner.cluster}@{owner.state}" if owner.state else f"{owner.project}@"


def stranger_problem(owners: Mapping[Owner, Whose], server: str, *, is_deploy: bool) -> str | None:
    """Returns why a project must not go on in a cluster that has objects of these owners, or None if it may.

    Once a project has objects of its own there, no copy can stop it, and nothing can stop its revocations.
    """
    has_own_objects = any(whose.is_the_projects and owner.state for owner, whose in owners.items())
    for owner, whose in sorted(owners.items()):
        take_over = f"run once with {settings.TAKE_OVER}={take_over_value(owner)}"
        if whose is Whose.OTHER_CLUSTER and (is_deploy or not has_own_objects):
            return (
                f"{server} is the cluster that this project calls {owner.cluster}. Check the context, and give each "
                f"entry of `clusters` a server of its own. If you have renamed the cluster, {take_over}"
            )
        if whose is Whose.OTHER_STATE and not has_own_objects:
            return (
                f"{server} has the project {owner.project} from another Terraform state. If this repository is a "
                f"copy, give it a `project` of its own. If it is the same project, whose state is elsewhere or was "
                f"lost, {take_over}"
            )
    return None


def spec_place(cluster: str, backend: "Backend | None", working_folder: Path) -> SpecPlace:
    """Returns where a spec says that its state is. Clusters hold the digest, so how it is made never changes."""
    folder = settings.state_dir()
    if not folder and backend and not backend.local:
        kind, given = next((kind, given) for kind, given in backend.model_dump().items() if given)
        return SpecPlace(cluster, digest(kind, *(str(given.get(key) or "") for key in _PLACE_SETTINGS)))
    if not folder:
        folder = backend.local.path_of("folder", backend.local.folder) if backend and backend.local else working_folder
    return SpecPlace(cluster, digest("local", str(folder.resolve())), str(folder))
