"""A stack as a step finds it: what it declares, whose it is, and what its state lists."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kubegrant.base import settings
from kubegrant.base.problems import KubegrantError
from kubegrant.base.unknowns import known_only
from kubegrant.kube.objects import ObjectKey
from kubegrant.kube.owners import Owner, default_name
from kubegrant.live import stack_file
from kubegrant.live.declared import Declared, declared_texts
from kubegrant.live.manifests import Kinds, kinds_from
from kubegrant.live.ownership import Claimant, take_over_value
from kubegrant.live.state import Location, Recorded, TerraformState, original_of
from kubegrant.live.steps import Call


@dataclass(frozen=True, kw_only=True)
class LiveStack:
    """A stack in one run of Terraform: what it declares, who it is, and what its state lists."""

    declared: Declared
    claimant: Claimant
    owner: Owner  # that marks what it writes, but for `Owner.stack`, which each entry has
    recorded: Mapping[ObjectKey, Recorded] = field(default_factory=dict)
    digests: Mapping[str, str] | None = None  # the made-up names that the plan has changed
    kinds: Kinds = field(default_factory=dict)  # those of which it has had `manifests`
    bridges: Collection[ObjectKey] = ()  # those that the plan has made
    argocd_namespaces: Collection[str] = ()  # those of the Argo CDs in which it has ever granted

    @property
    def parts(self) -> set[str]:
        """The parts of a spec that it holds, with "" for constructs that take no spec."""
        return {self.owner._replace(stack=name).part for name in self.declared.stacks}

    @property
    def may_have_manifests(self) -> bool:
        return not self.parts.isdisjoint(("access", ""))


def declared_text(call: Call) -> str:
    if text := declared_texts(stack_file.configuration()).get(call.alias or ""):
        return text
    raise KubegrantError("this stack's file does not say what it declares; synthesize again, with this kubegrant")


def stack_of(declared: Declared, remembered: Mapping[str, Any], state: TerraformState, location: Location) -> LiveStack:
    """Returns the stack as its state and the place of that state identify it. `remembered` is from `REMEMBERED`."""
    owner = _owner_of(declared, remembered, location)
    _require_own_state(declared, remembered, location)
    backends = (owner.backend, declared.backend, *remembered.get("marks", ())[1:])
    claimant = Claimant(
        project=declared.project,
        cluster=declared.cluster,
        stacks=declared.stacks,
        states=[*dict.fromkeys((*remembered.get("states", ()), owner.state))],
        backends=[backend for backend in backends if backend],
    )
    return LiveStack(
        declared=declared,
        claimant=claimant,
        owner=owner,
        recorded=_recorded_objects(declared, state),
        kinds=kinds_from(remembered.get("kinds", ())),
        argocd_namespaces=sorted(
            {*remembered.get("argocd", ()), *known_only(grant.namespace for grant in declared.argocd_grants)}
        ),
    )


def _owner_of(declared: Declared, remembered: Mapping[str, Any], location: Location) -> Owner:
    state = location.digest(without=declared.stack_id)
    # If the state is not where the spec says, no command could tell this project by that.
    backend = "" if declared.expects_local_state and not location.is_local else declared.backend
    if location.is_local:  # each checkout has another path, so the first one counts
        state, backend = remembered.get("marks", (state, backend))
    return Owner(declared.project or default_name(state), "", declared.cluster, state, backend)


def _require_own_state(declared: Declared, remembered: Mapping[str, Any], location: Location) -> None:
    """Raises KubegrantError if the state is a copy or another project's, unless the user takes it over."""
    name = remembered.get("project")
    take_over = take_over_value(Owner(str(name), "", declared.cluster, *remembered.get("marks", ())))
    if take_over in settings.taken_over():
        return
    is_migrated = remembered.get("stack_folder") == str(Path.cwd())
    if location.file and not is_migrated and (original := original_of(remembered, location.file)):
        raise KubegrantError(
            f"this state is a copy of {original}, so a deploy would change that project's objects. For a project of "
            "its own, delete the state files here, and choose another `project`. If this one is to replace the other, "
            f"delete the other's state files, or run once with {settings.TAKE_OVER}={take_over}"
        )
    if name and name != declared.project:
        raise KubegrantError(
            f"this state belongs to the project {name}, not to {declared.project or 'one with no `project`'}. "
            "Give each project a backend prefix or a folder of its own. To rename the project, run once with "
            f"{settings.TAKE_OVER}={take_over}"
        )


def _recorded_objects(declared: Declared, state: TerraformState) -> dict[ObjectKey, Recorded]:
    """Returns the state's objects, but for those that the configuration has or lets go and the stack does not declare.

    Those are the user's own business.
    """
    others = stack_file.addresses() - {entry.address for entry in declared.entries}
    forgotten = stack_file.forgotten_addresses()
    keys = {entry.item.key for entry in declared.entries} | {item.key for item in declared.unmanaged}
    recorded = (item for item in state.objects if item.address not in others)
    return {item.key: item for item in recorded if item.address not in forgotten or item.key in keys}
