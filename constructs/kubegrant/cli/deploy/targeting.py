"""Keeps Terraform from reading and planning the bindings that the comparison has just found to be right.

Terraform gets every other resource as a target. The steps still compare all of the stack with the cluster, so a binding
that is changed meanwhile loses what it should not grant. No resource leaves the stack's file, so whoever runs that file
without the targets destroys nothing by it.
"""

import os
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from kubegrant.base.problems import KubegrantError
from kubegrant.base.unknowns import template
from kubegrant.cli.deploy.providers import cache_variables
from kubegrant.kube.added_keys import SECTIONS
from kubegrant.kube.objects import Binding
from kubegrant.kube.owners import FINISH_STEP, OWNER, PROJECT
from kubegrant.kube.value_notes import with_texts
from kubegrant.live.declared import Declared, DeclaredObject, declared_texts
from kubegrant.live.renaming import chosen_digests
from kubegrant.live.revoke import PendingRevocations
from kubegrant.sources.terraform import terraform_cli
from kubegrant.sources.terraform.cdktf_out import Stack
from kubegrant.sources.terraform.provider_fields import only_block

Config = Mapping[str, Any]

MIN_BINDINGS = 100  # with fewer, to read the state first costs as much as it saves
_ARGUMENTS = "TF_CLI_ARGS_apply"
_MAX_LENGTH = 30_000  # of a variable. Windows allows no more
# A stack with any other section, such as `output` or `moved`, needs a whole plan.
_PLAIN_SECTIONS = {"//", "terraform", "provider", "locals", "data", "resource", "import", "removed", "check"}
_PLAIN_ARGUMENTS = {"//", "metadata", "role_ref", "subject", "depends_on"}
_PLAIN_METADATA = {"name", "namespace", "generate_name", *SECTIONS}


@contextmanager
def targeting(stack: Stack, reading: PendingRevocations | None) -> Iterator[dict[str, str]]:
    """Yields the variables for a deploy of the stack. Until the block ends, the stack's file is fitted to them."""
    entries = _entries_of(stack)
    bindings = [entry for entry in entries if _is_plain_binding(entry, stack.config)]
    if reading is None or len(bindings) < MIN_BINDINGS or _has_other_names(entries, reading):
        yield {}
        return

    file = Path(stack.file)
    whole = file.read_bytes()
    try:
        unchanged = [entry for entry in bindings if _is_live_as_declared(entry, stack.config, reading)]
        lean = _with_live_metadata(stack.config, unchanged, reading)
        _write(file, _without_imports(lean, {entry.address for entry in bindings}))
        config, arguments = _fitted(stack, bindings, unchanged, reading)
        _write(file, config)
        yield {_ARGUMENTS: f"{os.environ.get(_ARGUMENTS, '')} {arguments}"} if arguments else {}
    finally:
        file.write_bytes(whole)


def _fitted(
    stack: Stack, bindings: Sequence[DeclaredObject], unchanged: Sequence[DeclaredObject], reading: PendingRevocations
) -> tuple[Config, str]:
    """Returns the configuration to deploy, and Terraform's arguments for it."""
    try:
        resources = terraform_cli.pulled_state(stack, cache_variables()).get("resources") or ()
    except (KubegrantError, OSError):  # the deploy itself will say why
        return stack.config, ""
    in_state = {_address_of(resource): resource["instances"] for resource in resources}

    # An address alone proves nothing: an apply that was killed leaves it in the state with no instance.
    unrecorded = {
        entry.address
        for entry in bindings
        if entry.item.key in reading.live.objects
        and not _is_only(in_state.get(entry.address, ()), reading.live.metadata(entry.item.key)["uid"])
    }
    config = _without_imports(stack.config, {entry.address for entry in bindings} - unrecorded)
    settled = {entry.address: entry for entry in unchanged if entry.address not in unrecorded}
    # `finish` stands for all that it waits for, which keeps the arguments short.
    steps = config["resource"]["terraform_data"]
    awaited = [address for address in steps[FINISH_STEP]["depends_on"] if address not in settled]
    targets = {*_addresses_in(config), *in_state} - {*settled, *awaited}
    arguments = shlex.join(f"-target={address}" for address in sorted(targets))
    if not settled or len(arguments) > _MAX_LENGTH:
        return config, ""
    config = _with_live_metadata(config, settled.values(), reading)
    steps = steps | {FINISH_STEP: steps[FINISH_STEP] | {"depends_on": awaited}}
    return {**config, "resource": config["resource"] | {"terraform_data": steps}}, arguments


def _entries_of(stack: Stack) -> Sequence[DeclaredObject]:
    """Returns what the stack declares, if it is all for one cluster, and Terraform needs no whole plan."""
    texts = declared_texts(stack.config)
    if [*texts] != [""] or stack.left_out or stack.config.keys() - _PLAIN_SECTIONS:
        return ()
    return Declared.read(texts[""]).entries


def _is_plain_binding(entry: DeclaredObject, config: Config) -> bool:
    """Returns whether it is a binding of which a comparison sees all that Terraform would."""
    if not isinstance(entry.item, Binding) or entry.is_unresolved or entry.adapts_subjects or entry.steps_write_keys:
        return False
    block = _block_of(entry, config)
    return block.keys() <= _PLAIN_ARGUMENTS and _metadata_of(block).keys() <= _PLAIN_METADATA


def _has_other_names(entries: Sequence[DeclaredObject], reading: PendingRevocations) -> bool:
    """Returns whether the step `plan` may give any object another name than the declared one."""
    items = (entry.item for entry in entries)
    try:
        return bool(chosen_digests(items, reading.live.objects, reading.claimant.has_marked))
    except KubegrantError:  # that step will refuse
        return True


def _is_live_as_declared(entry: DeclaredObject, config: Config, reading: PendingRevocations) -> bool:
    """Returns whether the cluster has exactly this binding. Only the state knows whether a further key was ours."""
    item, live = entry.item, reading.live.objects.get(entry.item.key)
    if not (isinstance(item, Binding) and isinstance(live, Binding) and reading.claimant.has_marked(live)):
        return False
    if (live.role, live.subjects) != (item.role, item.subjects) or reading.live.is_being_deleted(item.key):
        return False
    metadata, markers = _metadata_of(_block_of(entry, config)), (OWNER, PROJECT)  # `finish` keeps the markers right
    return all(
        {template(key): template(text) for key, text in present.items() if key not in markers}
        == {key: text for key, text in metadata.get(section, {}).items() if key not in markers}
        for section, present in reading.live.keys_of(item.key).items()
    )


def _is_only(instances: Sequence[Config], uid: str) -> bool:
    """Returns whether a resource's state has this object and nothing else, such as a taint or a deposed one."""
    match instances:
        case [{"attributes": {"metadata": [{"uid": recorded}]}} as instance]:
            return recorded == uid and instance.keys().isdisjoint(("status", "deposed", "index_key"))
        case _:
            return False


def _with_live_metadata(config: Config, entries: Iterable[DeclaredObject], reading: PendingRevocations) -> Config:
    """Returns it with what these bindings' expressions came to. Terraform validates even those that it leaves out."""
    resources = {resource_type: dict(blocks) for resource_type, blocks in config["resource"].items()}
    for entry in entries:
        key, (resource_type, name) = entry.item.key, entry.address.split(".")
        names = {"name": key.name} | ({"namespace": key.namespace} if key.namespace else {})
        metadata = with_texts(names, template) | with_texts(reading.live.keys_of(key), template)
        resources[resource_type][name] = {**_block_of(entry, config), "metadata": metadata}
    return {**config, "resource": resources}


def _without_imports(config: Config, addresses: Collection[str]) -> Config:
    """Returns it without these import blocks. Each time it reads a stack, Terraform compares every two of them."""
    kept = [block for block in config.get("import", ()) if block["to"] not in addresses]
    return {name: section for name, section in config.items() if name != "import"} | ({"import": kept} if kept else {})


def _block_of(entry: DeclaredObject, config: Config) -> Config:
    resource_type, name = entry.address.split(".")
    block: Config = config["resource"][resource_type][name]
    return block


def _metadata_of(block: Config) -> Config:
    metadata: Config = only_block(block["metadata"])
    return metadata


def _addresses_in(config: Config) -> Iterator[str]:
    for section, prefix in (("resource", ""), ("data", "data.")):
        for resource_type, blocks in config.get(section, {}).items():
            yield from (f"{prefix}{resource_type}.{name}" for name in blocks)


def _address_of(resource: Config) -> str:
    """Returns the address of a resource of a state."""
    parts = (resource.get("module"), "data" if resource["mode"] == "data" else "", resource["type"], resource["name"])
    return ".".join(filter(None, parts))


def _write(file: Path, config: Config) -> None:
    file.write_bytes(to_json(config, indent=1))  # Terraform's errors quote whole lines
