"""Who a command is, which has a spec or an app's stacks, and no Terraform to ask where the state is."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kubegrant.base import settings
from kubegrant.expand.addresses import under_provider
from kubegrant.expand.blueprint import LoadedSpec, SynthesizedStack
from kubegrant.kube.objects import nested
from kubegrant.kube.owners import SPEC_PARTS, Owner
from kubegrant.live.declared import REMEMBERED, Declared, declared_texts
from kubegrant.live.ownership import Claimant, spec_place
from kubegrant.live.state import Location, TerraformState, original_of


class _Marks(NamedTuple):
    """What a project's markers say of its state, as in `Owner`."""

    state: str
    backend: str


def claimant_of(spec: LoadedSpec) -> Claimant:
    if spec.stacks:
        return _of_app(spec.stacks)
    stacks = [Owner.in_spec("", part).stack for part in SPEC_PARTS]
    backends = None if spec.is_backend_unread else [*_backends_of(spec)]
    return Claimant(project=spec.project or "", cluster=spec.cluster, stacks=stacks, backends=backends)


def has_owner(stack: SynthesizedStack) -> bool:
    """Returns whether the stack marks its objects. With `project=False` it does not."""
    return _declared_text(stack) is not None


def _backends_of(spec: LoadedSpec) -> Iterator[str]:
    """Yields the digest of where the spec keeps its state. Local state may have moved, and then says from where."""
    # By default, it is in the folder in which cdktf ran.
    for folder in (Path.cwd(), Path(spec.spec.at().file or ".").absolute().parent):
        place = spec_place(spec.cluster, spec.spec.backend, folder)
        yield place.backend
        for part in SPEC_PARTS if place.folder else ():
            if marks := _first_marks(settings.state_file(Path(place.folder), spec.stack_name(part)), alias=None):
                yield marks.backend


def _of_app(stacks: Sequence[SynthesizedStack]) -> Claimant:
    """Returns the claimant for all projects of an app's stacks. A stack that has lost its constructs may be any's."""
    headers = {stack: Declared.read(text) for stack in stacks if (text := _declared_text(stack))}
    projects = {"", *(declared.project for declared in headers.values())}
    by_project: dict[tuple[str, str], list[Claimant]] = defaultdict(list)
    for stack in sorted(stacks, key=lambda stack: stack not in headers):
        for declared in [headers[stack]] if stack in headers else _as_if_empty(stack, sorted(projects)):
            by_project[declared.project, declared.cluster].append(_of_stack(stack, declared))
    first, *others = map(_joined, by_project.values())
    return replace(first, others=others)


def _as_if_empty(stack: SynthesizedStack, projects: Sequence[str]) -> list[Declared]:
    owner, cluster = Owner.in_own_stack("", stack.name), stack.alias or "default"
    return [Declared(project=name, cluster=cluster, stack_id=stack.name, stacks=[owner.stack]) for name in projects]


def _of_stack(stack: SynthesizedStack, declared: Declared) -> Claimant:
    locations = [*_locations_of(stack)]
    marks = [_Marks(location.digest(without=stack.name), declared.backend) for location in locations]
    marks += filter(None, (_first_marks(location.file, stack.alias) for location in locations if location.file))
    return Claimant(
        project=declared.project,
        cluster=declared.cluster,
        stacks=declared.stacks,
        states=() if declared.backend else [mark.state for mark in marks],  # a spec's stacks go by their backend
        backends=[backend for backend in (declared.backend, *(mark.backend for mark in marks)) if backend],
    )


def _joined(of_stacks: Sequence[Claimant]) -> Claimant:
    return replace(
        of_stacks[0],
        stacks=[name for claimant in of_stacks for name in claimant.stacks],
        states=[state for claimant in of_stacks for state in claimant.states],
        backends=[backend for claimant in of_stacks for backend in claimant.backends or ()],
    )


def _locations_of(stack: SynthesizedStack) -> Iterator[Location]:
    """Yields where the stack says that its state is, and where `terraform init` last found it, with any options."""
    for kind, config in (nested(stack.config, "terraform", "backend") or {}).items():
        if "workspaces" not in config:  # Terraform records those in a form of its own
            yield Location.of_backend({"type": kind, "config": config}, stack.folder)
    if Location.is_recorded(stack.folder):
        yield Location.current(stack.folder)


def _first_marks(file: Path, alias: str | None) -> _Marks | None:
    """Returns the marks that a local state got where it was first, unless it is a copy of a state that still exists."""
    try:
        remembered = TerraformState(json.loads(file.read_bytes())).attribute(under_provider(alias, REMEMBERED), "input")
        return None if original_of(remembered, file) else _Marks(*remembered["marks"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # no state may stop a revocation
        return None


def _declared_text(stack: SynthesizedStack) -> str | None:
    return declared_texts(stack.config).get(stack.alias or "")
