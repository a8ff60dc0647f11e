"""What one stack declares, as synth writes it into the stack and as a step reads it back."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from kubegrant.base.problems import Place
from kubegrant.base.unknowns import ANY_VALUE, Unknown, has_unknowns
from kubegrant.expand.argocd.grants import ArgoCdGrantRow, Permission
from kubegrant.expand.ledger import GrantEntry
from kubegrant.expand.names import digest
from kubegrant.expand.operators.published import IMMUTABLE_KINDS, Manifest, Published, PublishedSecret
from kubegrant.expand.outputs import Unmanaged
from kubegrant.kube.added_keys import SECTIONS
from kubegrant.kube.built_in import is_custom
from kubegrant.kube.cluster.client import Json
from kubegrant.kube.decode import object_of
from kubegrant.kube.markers import EXPIRES
from kubegrant.kube.names import STEP_WRITTEN_KINDS
from kubegrant.kube.objects import Binding, IfTaken, KubeObject, ObjectKey, Resource, Role, Subject, nested
from kubegrant.kube.owners import OWNER, PROJECT
from kubegrant.kube.value_notes import with_texts
from kubegrant.live.diff import POLICY_KINDS

# The names in a stack that both synth and the steps know. A provider's alias is added to each.
UNRESOLVED = "project_unresolved"  # the local that has the values which only Terraform knows
REMEMBERED = "project_home"  # the resource that remembers the project, the cluster and the place of the state

# Where a stack's file has each provider's `Declared`. It is a comment, since Terraform would parse any other text as
# a template, several times in each command.
_COMMENT, _DECLARED = "//", "kubegrant"
_UNRESOLVED = "\0"  # this and a digest stand for an Unknown in JSON. No literal text can hold it
_KINDS_READ_WHOLE = (*STEP_WRITTEN_KINDS, *POLICY_KINDS, "CronJob")


@dataclass(frozen=True)
class DeclaredObject:
    """A declared object, with no owner's markers."""

    item: KubeObject
    address: str  # of its resource, or of the one that stands in for it
    stack: str  # as in `Owner.stack`
    is_unresolved: bool = False  # whether it has a value that is known only at apply
    adapts_subjects: bool = False  # whether its resource fits them to the live binding, as in terraform/imports.py

    @property
    def is_written_by_steps(self) -> bool:
        return not self.address.startswith("kubernetes_")

    @property
    def is_marked_afterwards(self) -> bool:
        """Whether the provider creates it without today's markers. It is a custom resource, which the provider replaces
        for any change of its manifest if the CRD has no schema.
        """
        return self.address.startswith("kubernetes_manifest") and is_custom(self.item)

    @property
    def steps_write_keys(self) -> bool:
        """Whether the steps, and not Terraform, keep its labels and annotations.

        If the provider knows of no key in one of those maps, it overwrites the whole map. So it would lose the keys of
        an object that is adopted.
        """
        is_typed = not self.address.startswith("kubernetes_manifest")
        return self.is_written_by_steps or (self.item.if_taken is IfTaken.ADOPT and is_typed)

    def outline(self) -> Json:
        """Returns as much of the object's manifest as the steps need."""
        item, manifest = self.item, self.item.manifest()
        metadata = manifest["metadata"]
        for section in SECTIONS:
            keys = metadata.get(section, {}).items()
            metadata[section] = {key: text for key, text in keys if self._is_needed(key, text)}
        is_restored = isinstance(item, Published) and item.kind not in IMMUTABLE_KINDS
        if isinstance(item, Binding | Role | Manifest) or is_restored or item.kind in _KINDS_READ_WHOLE:
            return manifest
        return {key: manifest[key] for key in ("apiVersion", "kind", "metadata", "imagePullSecrets") if key in manifest}

    def _is_needed(self, key: str, text: str) -> bool:
        if key in (OWNER, PROJECT):
            return False
        if self.item.if_taken is not IfTaken.RENAME or key == EXPIRES:
            return True
        # Notes are many, and an unresolved key of an Aspect's would keep the steps from comparing the subjects.
        is_note = key.startswith("kubegrant/") and key in self.item.annotations
        return not is_note and not (isinstance(self.item, Binding) and has_unknowns([key, text]))


@dataclass(frozen=True)
class DeclaredGrant:
    """A current grant in an Argo CD, which the steps write into its ConfigMap."""

    stack: str  # as in `Owner.stack`
    namespace: str
    row: ArgoCdGrantRow

    @property
    def is_unresolved(self) -> bool:
        return has_unknowns(self.outline())

    def outline(self) -> list[Any]:
        subject, permissions = self.row.subject, [*map(list, self.row.permissions)]
        return [self.stack, self.namespace, subject.kind, subject.name, [*self.row.roles], permissions]

    @classmethod
    def of_outline(cls, outline: Sequence[Any]) -> Self:
        stack, namespace, kind, name, roles, permissions = outline
        row = ArgoCdGrantRow(
            subject=Subject(kind, name),
            roles=tuple(roles),
            permissions=tuple(map(Permission._make, permissions)),
            entry=GrantEntry(place=Place()),
        )
        return cls(stack, namespace, row)


@dataclass(frozen=True, kw_only=True)
class Declared:
    """What one stack declares for one provider."""

    project: str  # empty if it has no name
    cluster: str
    stack_id: str
    stacks: Sequence[str]  # as in `Owner.stack`. There are several if the stack holds several of a spec's parts
    backend: str = ""  # as in `Owner.backend`
    expects_local_state: bool = False
    pretended_time: str = ""
    entries: Sequence[DeclaredObject] = ()
    argocd_grants: Sequence[DeclaredGrant] = ()
    unmanaged: Sequence[Unmanaged] = ()
    in_other_stacks: frozenset[ObjectKey] = field(default_factory=frozenset)  # which may take those over

    def unresolved_values(self) -> dict[str, Unknown]:
        """Returns the values that are known only at apply, each by the digest that stands for it in `to_json`."""
        found: dict[str, Unknown] = {}

        def note(text: str) -> str:
            if isinstance(text, Unknown):
                found.setdefault(_id(text), text)
            return text

        for entry in self.entries:
            if entry.is_unresolved:
                with_texts(entry.outline(), note)
        with_texts([grant.outline() for grant in self.argocd_grants], note)
        return found

    def to_json(self) -> str:
        plain = {part.name: getattr(self, part.name) for part in fields(self)}
        plain["entries"] = [*map(_entry_json, self.entries)]
        plain["argocd_grants"] = [with_texts(grant.outline(), _placeholder) for grant in self.argocd_grants]
        plain["unmanaged"] = [[item.kind, item.namespace, item.name, item.delete] for item in self.unmanaged]
        plain["in_other_stacks"] = sorted(key for key in self.in_other_stacks if not key.is_unknown)
        return json.dumps(plain, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def read(cls, text: str, *, values: Mapping[str, str] | None = None) -> Self:
        """Returns what `to_json` wrote. `values` has what Terraform made of `unresolved_values`."""
        plain = json.loads(text)
        entries = [_entry_from(entry, values or {}) for entry in plain["entries"]]
        unmanaged = [
            Unmanaged(kind, name, delete, namespace=within) for kind, within, name, delete in plain["unmanaged"]
        ]
        in_other_stacks = frozenset(ObjectKey(*key) for key in plain["in_other_stacks"])
        outlines = with_texts(plain.get("argocd_grants", []), partial(_resolved, values or {}))
        plain["argocd_grants"] = [*map(DeclaredGrant.of_outline, outlines)]
        return cls(**plain | {"entries": entries, "unmanaged": unmanaged, "in_other_stacks": in_other_stacks})


def declared_texts(config: Mapping[str, Any]) -> Mapping[str, str]:
    """Returns each `Declared` of a stack as JSON, by the alias of its provider. The default one's is ""."""
    return nested(config, _COMMENT, _DECLARED) or {}


def declare_in(config: dict[str, Any], alias: str | None, declared: Declared) -> None:
    config.setdefault(_COMMENT, {}).setdefault(_DECLARED, {})[alias or ""] = declared.to_json()


def _entry_json(entry: DeclaredObject) -> Json:
    item, outline = entry.item, entry.outline()
    optional = {
        "unresolved": entry.is_unresolved,
        "adapts_subjects": entry.adapts_subjects,
        "published": isinstance(item, Published),
        "of_manifests": isinstance(item, Manifest),
        "place": item.if_taken is not IfTaken.RENAME and str(replace(item.place, file=_from_app(item.place.file))),
        # The data stays out of the stack. A step reads it from the release when it writes the Secret.
        "secret": isinstance(item, PublishedSecret) and [_from_app(item.place.file), [*item.data]],
    }
    return {
        "manifest": with_texts(outline, _placeholder) if entry.is_unresolved else outline,
        "address": entry.address,
        "stack": entry.stack,
        "if_taken": item.if_taken,
    } | {key: value for key, value in optional.items() if value}


def _from_app(file: str | None) -> str | None:
    """Returns a file's path from the app's folder, which is the same on every machine."""
    is_on_our_drive = file and Path(file).absolute().drive == Path.cwd().drive
    return Path(os.path.relpath(file)).as_posix() if file and is_on_our_drive else file


def _resolved(values: Mapping[str, str], text: str) -> str:
    name = text.removeprefix(_UNRESOLVED)
    return text if name == text else values.get(name, Unknown(name, ANY_VALUE))


def _entry_from(plain: Json, values: Mapping[str, str]) -> DeclaredObject:
    resolved = partial(_resolved, values)
    manifest = with_texts(plain["manifest"], resolved) if plain.get("unresolved") else plain["manifest"]
    is_unresolved = bool(plain.get("unresolved")) and has_unknowns(manifest)
    item = object_of(manifest, Place(path=plain.get("place", "")), "")
    parts: dict[str, Any] = {part.name: getattr(item, part.name) for part in fields(item)}
    parts["if_taken"] = IfTaken(plain["if_taken"])
    if "secret" in plain:
        file, keys = plain["secret"]
        parts["body"] = {key: manifest[key] for key in ("type", "immutable") if key in manifest}
        parts["place"] = replace(item.place, file=file)
        parts["annotations"] = manifest["metadata"]["annotations"]  # synth has left out those of the release
        item = PublishedSecret(**parts, data=dict.fromkeys(keys, b""))
    elif plain.get("of_manifests"):
        item = Manifest(**parts)
    else:
        item = (Published if plain.get("published") else type(item))(**parts)
    return DeclaredObject(item, plain["address"], plain["stack"], is_unresolved, plain.get("adapts_subjects", False))


def _id(value: Unknown) -> str:
    return digest(value.template)


def _placeholder(text: str) -> str:
    return _UNRESOLVED + _id(text) if isinstance(text, Unknown) else text


def api_version_of(item: KubeObject) -> str:
    return item.api_version if isinstance(item, Resource) else ""
