"""The steps of a stack's deploy. terraform/project.py has the blocks that run them.

- `plan` reads the cluster and the state, refuses what is not ours, and says what the others will do.
- `prepare` runs before the provider does anything. It refuses a stale plan, and writes what the resources need.
- `finish` runs after the resources. It removes what is not declared, and checks the result.
- `destroy` runs in `terraform destroy`, for what the state does not list.
"""

import json
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Self

from kubegrant import settings
from kubegrant.cluster.client import Cluster, Json
from kubegrant.cluster.connection import ClusterError
from kubegrant.expand.addresses import under_provider
from kubegrant.expand.names import digest
from kubegrant.expand.operators.published import Published
from kubegrant.live import stack_file, written
from kubegrant.live.declared import DECLARED, HOME, Declared, Entry
from kubegrant.live.deploy import Reading, Stack
from kubegrant.live.objects import AT_ONCE, create
from kubegrant.live.ownership import Claimant, take_over_value
from kubegrant.live.revocations import Finding, Revocation, carry_out, take_away
from kubegrant.live.state import Location, Recorded, State
from kubegrant.live.steps import NEEDS_A_CLUSTER, Call, identity_of, require_cluster
from kubegrant.live.written import Write
from kubegrant.problems import KubegrantError, first_few, printable
from kubegrant.rbac.added_keys import SECTIONS, changes_access
from kubegrant.rbac.markers import EXPIRES
from kubegrant.rbac.names import TOKEN_SECRET_OWNER
from kubegrant.rbac.objects import Binding, KubeObject, ObjectKey, Resource, Role
from kubegrant.rbac.owners import (
    ADOPTION_KEY,
    FINISH_STEP,
    LABELS_KEY,
    REMOVAL_KEY,
    WRITE_KEY,
    Owner,
    default_name,
    key_from,
    key_text,
    project_owning,
)

_MAX_LISTED = 20
_KEPT_IN_OLD_STATES = ("PersistentVolumeClaim", "ArgoCD")  # namespaces and CRDs have a guard of their own there


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What `plan` passes on to the steps that write. They do no more than this."""

    declared: str  # a digest of what the stack declared
    claimant: Mapping[str, Any]
    owner: Sequence[str]
    digests: Mapping[str, str]
    recorded: Sequence[Sequence[Any]]  # what the state lists and the stack does not declare, or what has no marker
    removals: Mapping[str, Sequence[str]]  # by key, each with the subjects that it loses
    claims: Mapping[str, str]  # the uid of each object that `prepare` marks
    bridges: Sequence[str]
    others_keys: Mapping[str, Json]  # the labels and annotations of objects whose maps the provider may overwrite

    @classmethod
    def of(cls, call: Call) -> Self:
        return cls(**json.loads(call["plan"]))

    def stack(self, call: Call) -> Stack:
        text = _declared_text(call)
        if digest(text) != self.declared:
            raise KubegrantError("this plan is stale: the stack has been synthesized again, with changes. Plan again")
        recorded = [Recorded(address, ObjectKey(*key), *rest) for address, key, *rest in self.recorded]
        return Stack(
            declared=Declared.read(text, stack_file.configuration(), call.request.get("resolved")),
            claimant=Claimant(**self.claimant),
            owner=Owner(*self.owner),
            recorded={item.key: item for item in recorded},
            digests=self.digests,
            bridges=[*map(key_from, self.bridges)],
        )

    def has(self, removal: Revocation) -> bool:
        key = key_text(removal.item.key)
        return key in self.bridges or (key in self.removals and {*map(str, removal.subjects)} <= {*self.removals[key]})


def plan(call: Call) -> dict[str, str]:
    """Returns what the stack's blocks need, and changes nothing. Raises KubegrantError if the deploy must not go on."""
    text, config = _declared_text(call), stack_file.configuration()
    declared = Declared.read(text, config)
    if declared.pretended_time and not os.environ.get(settings.IN_SANDBOX):
        raise KubegrantError(f"this stack was synthesized with {settings.NOW} set. Unset it, and synthesize again")
    with ThreadPoolExecutor(1) as pool:
        pulling = pool.submit(State.pull, call.alias)
        identity, state = _identity(call, declared), pulling.result()
    remembered = state.attribute(under_provider(call.alias, HOME), "input") or {}
    if remembered and remembered["cluster"] != identity:
        require_cluster(call.cluster, remembered["cluster"])
    stack = _stack_of(declared, remembered, state)
    reading = Reading(call.cluster, stack)
    _refuse([*reading.refusals(), *_retained_at_risk(reading, stack)])

    removals, writes, bridges = reading.removals(), reading.writes(), reading.bridges()
    imports = {entry.address: _import_id(entry) for entry in _to_import(reading, state)}
    unmarked = [entry for key, entry in reading.entries.items() if _is_unmarked(reading, key)]
    hidden = [entry for entry in unmarked if _has_only_hidden_annotations(reading, stack, entry)]
    at_risk = [entry for entry in unmarked if entry in hidden or entry.item.key not in stack.recorded]
    recorded = [
        item
        for key, item in stack.recorded.items()
        if key not in reading.entries or _is_unmarked(reading, key)  # a later step can judge the others by itself
    ]
    planned = Plan(
        declared=digest(text),
        claimant=asdict(stack.claimant),
        owner=stack.owner,
        digests=reading.digests,
        recorded=[item._replace(annotation_keys=()) for item in recorded],
        removals={key_text(removal.item.key): [*map(str, removal.subjects)] for removal in removals},
        claims={key_text(entry.item.key): _uid(reading, entry) for entry in (*reading.adopted, *hidden)},
        bridges=[key_text(item.key) for item in bridges],
        others_keys={key_text(entry.item.key): _keys_at_risk(reading, stack, entry) for entry in at_risk},
    )
    triggers = state.attribute(under_provider(call.alias, FINISH_STEP), "triggers_replace")
    last_run, last_declared, last_resolved = triggers or ("", "", [])
    has_work = bool(removals or writes or bridges or imports or unmarked or reading.lacking()) or any(
        key in reading.live.objects and key not in reading.entries and not reading.may_be_unresolved(key)
        for key in stack.recorded
    )
    if not has_work and any(entry.is_unresolved for entry in declared.entries):
        # Only Terraform knows those values, so go by what they were when the last deploy finished.
        has_work = last_declared != planned.declared or _differs(call.cluster, stack, text, last_resolved)

    home = {"project": declared.project, "cluster": identity, "states": stack.claimant.states, "marks": stack.owner[3:]}
    return {
        "run": secrets.token_hex(8) if has_work else last_run,
        "declared": planned.declared if has_work else last_declared,
        "project": stack.owner.project,
        "home": stack.owner.marker.partition("/")[0],
        "claimant": json.dumps(planned.claimant),
        "cluster": identity,
        "cluster_to_confirm": "" if call.follows_provider else identity,
        "remembered": json.dumps(home),
        "digests": json.dumps(planned.digests),
        "job_users": json.dumps(reading.job_users),
        "imports": json.dumps({address: {"live": name} for address, name in imports.items()}),
        "to_replace": json.dumps([entry.address for entry in reading.to_replace]),
        "marked_by_step": json.dumps({entry.address: None for entry in hidden}),
        "before": json.dumps(_before(reading, writes, bridges)),
        "after": json.dumps(_after(reading, writes, removals)),
        "plan": json.dumps(asdict(planned)),
        "warnings": "\n".join(map(printable, reading.warnings())),
    }


def prepare(call: Call) -> None:
    planned, cluster = Plan.of(call), call.cluster
    stack = planned.stack(call)
    reading = Reading(cluster, stack)
    _refuse(reading.refusals())
    unplanned = [removal for removal in reading.removals() if not _is_planned(removal, planned, reading)]
    adopted = (entry.item for entry in reading.adopted)
    unclaimed = [
        item for item in adopted if planned.claims.get(key_text(item.key)) != reading.live.metadata(item.key)["uid"]
    ]
    if changes := [*map(str, unplanned), *(f"{item} is adopted" for item in unclaimed)]:
        listed = first_few(changes, _MAX_LISTED)
        raise KubegrantError(f"this plan is stale, so nothing was changed. It does not show that {listed}. Plan again")

    # No grant that fails may hold up a revocation, so whatever need not wait for its replacement goes now.
    if planned.removals and not any(entry.is_unresolved for entry in stack.declared.entries):
        removals = reading.removals(spare_replaced=True)
        carry_out(cluster, [removal for removal in removals if _is_leftover(removal, reading, stack)], reading.live)
    # For the same reason, `finish` tries again whatever fails here, and reports it.
    writes = [write for write in reading.writes() if _is_early(write, reading)]
    for key in (key for key in map(key_from, planned.claims) if key in reading.live.objects):
        item = reading.entries[key].item
        mark = partial(written.patch, item, {"metadata": written.markers_of(item)}, reading.live.manifests[key])
        writes += [] if reading.entries[key].is_written_by_steps else [Write(item, "is marked", mark)]
    failures = _write(cluster, writes)
    failures += _build_bridges(cluster, [item for item in reading.bridges() if key_text(item.key) in planned.bridges])
    for failure in failures:
        print(f"warning: {printable(failure)}")


def _build_bridges(cluster: Cluster, bridges: Sequence[KubeObject]) -> list[str]:
    """Creates the bridges, and returns the failures. One that is to end is made only if its job could be."""

    def created(items: Iterable[KubeObject]) -> list[str]:
        return _write(cluster, [Write(item, "is created", partial(create, manifest=item.manifest())) for item in items])

    expiring = [item for item in bridges if EXPIRES in item.annotations]
    return created(item for item in bridges if EXPIRES not in item.annotations) or created(expiring)


def finish(call: Call) -> None:
    planned, cluster = Plan.of(call), call.cluster
    stack = planned.stack(call)
    before = Declared.read(_declared_text(call), {}) if call.request.get("resolved") else None
    unresolved = [entry.item.key for entry in before.entries if entry.is_unresolved] if before else []
    readings = [Reading(cluster, stack)]

    def is_planned(removal: Revocation) -> bool:
        return _is_planned(removal, planned, readings[-1]) or any(removal.item.key.may_be(key) for key in unresolved)

    def found() -> Finding:
        return [*filter(is_planned, readings[-1].removals())], readings[-1].live

    def found_again() -> Finding:
        readings[:] = [Reading(cluster, stack)]
        return found()

    problems = take_away(cluster, found(), found_again)
    reading = readings[-1]
    problems += (f"the plan does not show that {removal}" for removal in reading.removals() if not is_planned(removal))
    problems += reading.refusals()
    problems += _write(cluster, [*reading.writes(), *_restored_keys(reading, planned), *_lost_of_releases(reading)])
    if problems := [*problems, *reading.lacking()]:
        raise KubegrantError(
            f"the cluster does not match the project: {first_few(problems, _MAX_LISTED)}. Deploy again"
        )


def destroy(call: Call) -> None:
    remembered = call["home"]
    require_cluster(call.cluster, remembered["cluster"])
    declared = replace(Declared.read(_declared_text(call), {}), entries=(), unmanaged=(), in_other_stacks=frozenset())
    stack = _stack_of(declared, remembered, State({}))
    in_state = {item.key for item in State.pull(call.alias).objects}  # Terraform destroys those, in their order

    def found() -> Finding:
        reading = Reading(call.cluster, stack)
        return [removal for removal in reading.removals() if removal.item.key not in in_state], reading.live

    if problems := take_away(call.cluster, found(), found):
        raise KubegrantError(f"these objects of the project stay: {first_few(problems, _MAX_LISTED)}")


def _identity(call: Call, declared: Declared) -> str:
    try:
        return identity_of(call.cluster)
    except ClusterError as error:
        if error.status or declared.backend:  # the cluster is there, or a spec names it
            raise
        raise KubegrantError(f"{error}. {NEEDS_A_CLUSTER}") from None


def _declared_text(call: Call) -> str:
    return stack_file.literal_local(under_provider(call.alias, DECLARED))


def _stack_of(declared: Declared, remembered: Mapping[str, Any], state: State) -> Stack:
    """Returns the stack as its state and the place of that state identify it. `remembered` is from `HOME`."""
    location = Location.current()
    here = location.digest(without=declared.stack_id)
    # If the state is not where the spec says, no command could tell this project by that.
    marks = [here, "" if declared.expects_local_state and not location.is_local else declared.backend]
    if location.is_local:  # each checkout has another path, so the first one counts
        marks = remembered.get("marks", marks)
    owner = Owner(declared.project or default_name(marks[0]), "", declared.cluster, *marks)

    name = remembered.get("project")
    renaming = take_over_value(Owner(str(name), "", declared.cluster, *remembered.get("marks", ())))
    if name and name != declared.project and renaming not in settings.taken_over():
        raise KubegrantError(
            f"this state belongs to the project {name}, not to {declared.project or 'one with no `project`'}. "
            "Give each project a backend prefix or a folder of its own. To rename the project, run once with "
            f"{settings.TAKE_OVER}={renaming}"
        )
    states = [*dict.fromkeys((*remembered.get("states", ()), owner.state))]
    claimant = Claimant(
        project=declared.project,
        cluster=declared.cluster,
        stacks=declared.stacks,
        states=states,
        backends=[*filter(None, (owner.backend, declared.backend, *remembered.get("marks", ())[1:]))],
    )
    # What the configuration has or lets go, and the stack does not declare, is the user's own business.
    others = stack_file.addresses() - {entry.address for entry in declared.entries}
    forgotten = stack_file.forgotten_addresses()
    keys = {entry.item.key for entry in declared.entries} | {item.key for item in declared.unmanaged}
    recorded = (item for item in state.objects if item.address not in others)
    listed = {item.key: item for item in recorded if item.address not in forgotten or item.key in keys}
    return Stack(declared=declared, claimant=claimant, owner=owner, recorded=listed)


def _refuse(refusals: Iterable[str]) -> None:
    if reasons := [*dict.fromkeys(refusals)]:
        more = [f"There are {len(reasons) - _MAX_LISTED:,} more."] if len(reasons) > _MAX_LISTED else []
        raise KubegrantError("\n".join([*reasons[:_MAX_LISTED], *more]))


def _retained_at_risk(reading: Reading, stack: Stack) -> Iterator[str]:
    """Yields a refusal for each object with data that an earlier release put into state, and that is now dropped."""
    listed = {*reading.entries, *(item.key for item in stack.declared.unmanaged)}
    for key in stack.recorded:
        if key.kind in _KEPT_IN_OLD_STATES and key in reading.live.objects and key not in listed:
            yield f"Terraform would delete {key}, with its data. Keep it for one more deploy, and drop it after that"


def _to_import(reading: Reading, state: State) -> Iterator[Entry]:
    in_state = {item.address for item in state.objects}
    for key, entry in reading.entries.items():
        if key in reading.live.objects and not entry.is_written_by_steps and entry.address not in in_state:
            yield entry


def _import_id(entry: Entry) -> str:
    item = entry.item
    if isinstance(item, Resource) and entry.address.startswith("kubernetes_manifest"):
        namespace = f"namespace={item.namespace}," if item.namespace else ""
        return f"apiVersion={item.api_version},kind={item.kind},{namespace}name={item.name}"
    return f"{item.namespace}/{item.name}" if item.namespace else item.name


def _is_unmarked(reading: Reading, key: ObjectKey) -> bool:
    """Returns whether the object is ours only by Terraform's state, or by the label that plain Terraform writes."""
    return key in reading.whose and reading.whose[key].is_the_projects and not project_owning(reading.live.objects[key])


def _has_only_hidden_annotations(reading: Reading, stack: Stack, entry: Entry) -> bool:
    """Returns whether the provider sees none of its annotations, so that its first would overwrite them all."""
    present, recorded = _keys(reading, entry)["annotations"], stack.recorded.get(entry.item.key)
    is_seen = any(key.startswith("kubegrant/") or (recorded and key in recorded.annotation_keys) for key in present)
    return bool(present) and not is_seen and not entry.steps_write_keys


def _keys_at_risk(reading: Reading, stack: Stack, entry: Entry) -> Json:
    """Returns the keys of others that the provider will overwrite if it has to write one of ours beside them."""
    keys, is_imported = _keys(reading, entry), entry.item.key not in stack.recorded
    labels = keys["labels"] if is_imported and isinstance(entry.item, Binding) else {}
    annotations = keys["annotations"] if _has_only_hidden_annotations(reading, stack, entry) else {}
    harmless = {
        key: text for key, text in annotations.items() if not changes_access(entry.item.kind, "annotations", key, text)
    }
    return {"labels": labels, "annotations": harmless}


def _keys(reading: Reading, entry: Entry) -> Json:
    return {section: reading.live.metadata(entry.item.key).get(section) or {} for section in SECTIONS}


def _uid(reading: Reading, entry: Entry) -> str:
    return str(reading.live.metadata(entry.item.key)["uid"])


def _differs(cluster: Cluster, stack: Stack, text: str, resolved: Sequence[Json]) -> bool:
    reading = Reading(cluster, replace(stack, declared=Declared.read(text, stack_file.configuration(), resolved)))
    return bool(reading.removals() or reading.writes() or reading.lacking())


def _before(reading: Reading, writes: Sequence[Write], bridges: Sequence[KubeObject]) -> dict[str, str]:
    """Returns what a plan shows of `prepare`."""
    shown = {ADOPTION_KEY + key_text(entry.item.key): "becomes this project's" for entry in reading.adopted}
    shown |= _described(write for write in writes if _is_early(write, reading))
    if count := sum(isinstance(item, Binding) for item in bridges):
        shown["bridges"] = f"{count:,} bindings keep access in force while it moves, and go when the deploy finishes"
    return shown


def _after(reading: Reading, writes: Sequence[Write], removals: Sequence[Revocation]) -> dict[str, Any]:
    """Returns what a plan shows of `finish`. The markers that Terraform writes show on their resources."""
    late = [write for write in writes if not _is_early(write, reading)]
    own = [write for write in late if not write.only_marks or reading.entries[write.item.key].steps_write_keys]
    shown: dict[str, Any] = _described(own)
    labelled = (write for write in own if write.item.kind == "ClusterRole" and "labels" in write.keys)
    shown |= {LABELS_KEY + key_text(write.item.key): write.keys["labels"] for write in labelled}
    return shown | {REMOVAL_KEY + key_text(removal.item.key): printable(removal.description) for removal in removals}


def _described(writes: Iterable[Write]) -> dict[str, str]:
    shown: dict[str, list[str]] = {}
    for write in writes:
        shown.setdefault(WRITE_KEY + key_text(write.item.key), []).append(printable(write.description))
    return {key: ", and ".join(descriptions) for key, descriptions in shown.items()}


def _is_early(write: Write, reading: Reading) -> bool:
    """Returns whether Terraform's resources may need it. A token's Secret is deleted unless its account exists."""
    entry = reading.entries.get(write.item.key)
    return bool(entry and entry.is_written_by_steps) and TOKEN_SECRET_OWNER not in write.item.annotations


def _is_planned(removal: Revocation, planned: Plan, reading: Reading) -> bool:
    """Returns whether the plan shows the removal. An aggregated role holds old rules for a moment after any change."""
    entry = reading.entries.get(removal.item.key)
    is_aggregated = entry is not None and isinstance(entry.item, Role) and bool(entry.item.aggregates)
    return planned.has(removal) or is_aggregated


def _is_leftover(removal: Revocation, reading: Reading, stack: Stack) -> bool:
    """Returns whether it deletes a binding with which Terraform has nothing to do."""
    key = removal.item.key
    is_deleted = isinstance(removal.item, Binding) and removal.patch is None
    return is_deleted and key not in reading.entries and key not in stack.recorded


def _restored_keys(reading: Reading, planned: Plan) -> Iterator[Write]:
    """Yields the labels and annotations of others that the provider overwrote when it added its first."""
    for text, before in planned.others_keys.items():
        entry, live = reading.entries[key_from(text)], reading.live.manifests.get(key_from(text))
        if live is None:
            continue
        now = _keys(reading, entry)
        lost = {
            section: {key: value for key, value in before[section].items() if key not in now[section]}
            for section in SECTIONS
        }
        if any(lost.values()):
            yield Write(entry.item, "gets its keys back", partial(written.patch, entry.item, {"metadata": lost}, live))


def _lost_of_releases(reading: Reading) -> Iterator[Write]:
    """Yields a Deployment that a release took over, and that Terraform then destroyed at its earlier address."""
    for key, entry in reading.entries.items():
        if isinstance(entry.item, Published) and key.kind == "Deployment" and key not in reading.live.objects:
            yield Write(entry.item, "is created", partial(written.apply, entry.item, entry.item.manifest()))


def _write(cluster: Cluster, writes: Sequence[Write]) -> list[str]:
    """Carries out the writes, and returns the failures. Namespaces come first, and bindings last."""

    def attempt(together: Sequence[Write]) -> str | None:
        try:
            for write in together:
                write.carry_out(cluster)
        except KubegrantError as error:
            return f"{together[0].item}: {error}"
        return None

    turns: dict[int, dict[ObjectKey, list[Write]]] = {}
    for write in writes:
        turn = 0 if write.item.kind == "Namespace" else 2 if isinstance(write.item, Binding) else 1
        turns.setdefault(turn, {}).setdefault(write.item.key, []).append(write)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        outcomes = [outcome for _, by_key in sorted(turns.items()) for outcome in pool.map(attempt, by_key.values())]
    return [failure for failure in outcomes if failure]
