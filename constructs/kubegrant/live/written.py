"""What a deploy's steps write beside Terraform's own resources.

Terraform destroys whatever leaves the configuration, and keeps all that it reads in its state. So namespaces, CRDs,
volume claims, ArgoCD resources, Secrets and `manifests` are written here. So is what the provider does not see: keys
of adopted objects, and fields that were changed by hand.
"""

import base64
import json
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from kubegrant.base.problems import KubegrantError, first_few
from kubegrant.base.unknowns import Unknown, has_unknowns
from kubegrant.expand.names import digest
from kubegrant.expand.operators.published import IMMUTABLE_KINDS, Manifest, Published, PublishedSecret
from kubegrant.kube.added_keys import SECTIONS, Section, changes_access
from kubegrant.kube.cluster.client import Cluster, Json
from kubegrant.kube.decode import object_of
from kubegrant.kube.fields import differing_fields, holds, is_compared_whole, pull_secrets_of
from kubegrant.kube.markers import DIGEST
from kubegrant.kube.names import CRD_KIND
from kubegrant.kube.objects import KubeObject, Resource, nested
from kubegrant.kube.owners import ONLY_MARKS, OWNER, PROJECT
from kubegrant.live import argocd_resource
from kubegrant.live.declared import DeclaredObject, api_version_of
from kubegrant.live.diff import POLICY_KINDS
from kubegrant.live.objects import create, path_to
from kubegrant.live.stack_file import app_folder

# The labels and annotations that the last deploy wrote, where a step keeps them. Clusters hold this annotation.
_DECLARED_KEYS = "kubegrant/declared-keys"
# The same for a ServiceAccount's image pull secrets. The provider would remove an annotation with the usual prefix.
_DECLARED_PULL_SECRETS = "declared.kubegrant/image-pull-secrets"
_MARKERS = (OWNER, PROJECT, _DECLARED_KEYS)
_APPLIED_WHOLE = (CRD_KIND, "PersistentVolumeClaim")  # with a digest of the manifest
_ESTABLISH_SECONDS = 60
_MAX_LISTED = 10

KeyChanges = dict[Section, dict[str, str | None]]
NO_MARKERS: Mapping[str, Any] = {
    "labels": {PROJECT: None},
    "annotations": dict.fromkeys((OWNER, _DECLARED_KEYS, DIGEST)),
}


@dataclass(frozen=True)
class Write:
    item: KubeObject
    description: str  # what follows the object's name: "is created"
    carry_out: Callable[[Cluster], object]
    keys: KeyChanges = field(default_factory=dict)  # what it sets and removes, if it changes nothing else

    @property
    def only_marks(self) -> bool:
        return bool(self.keys) and all(key in _MARKERS for keys in self.keys.values() for key in keys)


def writes_for(entry: DeclaredObject, live: Json | None, *, is_edited: bool = False) -> Iterator[Write]:
    """Yields what to write so that the live object is as declared, apart from what Terraform does.

    The entry's object has its markers. `is_edited` is for an admission policy that differs.
    """
    item = entry.item
    if live is None:
        if entry.is_written_by_steps:
            yield Write(item, "is created", partial(_create, item))
        return
    if item.kind in _APPLIED_WHOLE:
        manifest = _with_digest(item)
        # A claim may have been made larger since, which can't be undone.
        if not holds(live, manifest if item.kind == CRD_KIND else {"metadata": manifest["metadata"]}):
            yield Write(item, "is updated", partial(apply, item, _with_live_cas(manifest, live)))
        return
    if isinstance(item, Manifest):
        yield from _update_of_manifest(item, live)
        return
    is_restorable = isinstance(item, Published) and item.kind not in IMMUTABLE_KINDS and not entry.is_written_by_steps
    if not is_restorable:
        yield from _writes_of_content(item, live, is_edited=is_edited)
    elif not holds(live, entry.outline()):
        restore = partial(apply, item, _with_live_cas(item.manifest(), live))
        yield Write(item, "gets the fields that its release has", restore)
        return
    if keys := key_changes(entry, live):
        yield Write(item, _keys_text(keys), partial(patch, item, {"metadata": keys}, live), keys)


def _update_of_manifest(item: Manifest, live: Json) -> Iterator[Write]:
    actual, manifest = object_of(live, item.place, ""), _with_digest(item)
    assert isinstance(actual, Resource)
    differing = differing_fields(item, actual)
    if not differing and holds(live["metadata"], manifest["metadata"]):
        return

    def update(cluster: Cluster) -> None:
        apply(item, manifest, cluster)
        if is_compared_whole(item) and "spec" in item.body:  # an apply leaves the fields that others have added
            _replace_spec(item, cluster)
        elif differing and item.body:  # and their items, in a list that has keys
            patch(item, dict(item.body), live, cluster)

    yield Write(item, f"is updated in {first_few(differing, _MAX_LISTED)}" if differing else "is updated", update)


def _writes_of_content(item: KubeObject, live: Json, *, is_edited: bool) -> Iterator[Write]:
    """Yields the change to a Secret's data, an account's pull secrets, an ArgoCD resource or an admission policy."""
    if isinstance(item, PublishedSecret):
        # A value that is there may be the real one, for which the release has only a placeholder.
        if missing := sorted(item.data.keys() - (live.get("data") or {}).keys()):
            description = f"gets the keys {first_few(missing, _MAX_LISTED)}"
            yield Write(item, description, partial(_add_data, item, missing, live))
    elif item.kind == "ServiceAccount":
        yield from _write_of_pull_secrets(item, live)
    elif isinstance(item, Resource) and item.kind == "ArgoCD":
        if changes := argocd_resource.to_apply(item, live):
            yield Write(item, "is updated", partial(patch, item, changes, live, is_exact=True))
    elif isinstance(item, Resource) and item.kind in POLICY_KINDS and is_edited:
        yield Write(item, "is put back as it is declared", partial(_replace_spec, item))


def _write_of_pull_secrets(account: KubeObject, live: Json) -> Iterator[Write]:
    """Yields the change that gives an account its declared pull secrets. Those that others have added stay."""
    wanted, present = pull_secrets_of(account), pull_secrets_of(object_of(live, account.place, ""))
    earlier = (nested(live, "metadata", "annotations", _DECLARED_PULL_SECRETS) or "").split()
    lost = [name for name in present if name in earlier and name not in wanted]
    gained = [name for name in wanted if name not in present]
    if not (lost or gained or earlier != wanted):
        return
    changes = {
        "metadata": {"annotations": {_DECLARED_PULL_SECRETS: " ".join(wanted) or None}},
        "imagePullSecrets": [{"name": name} for name in (*present, *gained) if name not in lost],
    }
    texts = [f"{verb} the pull secret {name}" for verb, names in (("loses", lost), ("gets", gained)) for name in names]
    description = first_few(texts, _MAX_LISTED) or ONLY_MARKS
    yield Write(account, description, partial(patch, account, changes, live, is_exact=True))


def markers_of(item: KubeObject) -> KeyChanges:
    if OWNER not in item.annotations:
        return {}
    return {"labels": {PROJECT: item.labels[PROJECT]}, "annotations": {OWNER: item.annotations[OWNER]}}


def key_changes(entry: DeclaredObject, live: Json) -> KeyChanges:
    """Returns the keys to set, and with None those that an earlier deploy wrote and that are no longer declared."""
    changes: KeyChanges = {}
    wanted_keys = _recorded_keys(entry.item) if entry.steps_write_keys else markers_of(entry.item)
    for section, wanted in wanted_keys.items():
        present: Mapping[str, str] = live["metadata"].get(section) or {}
        dropped = {*_declared_earlier(live, section)} - wanted.keys() if entry.steps_write_keys else set()
        different: dict[str, str | None] = dict.fromkeys(sorted(dropped & present.keys()))
        different |= {key: value for key, value in wanted.items() if present.get(key) != value}
        if different:
            changes[section] = different
    return changes


def with_live_keys(item: KubeObject, live: Json) -> KubeObject:
    """Returns the declared object with its labels and annotations as they are now, but for those that others own."""
    found = {}
    for section in SECTIONS:
        wanted: Mapping[str, str] = getattr(item, section)
        ours = {*wanted, *_declared_earlier(live, section)} - {*_MARKERS}
        present = (live["metadata"].get(section) or {}).items()
        kept = {key: text for key, text in present if key in ours or changes_access(item.kind, section, key, text)}
        uncompared = {key: text for key, text in wanted.items() if key in _MARKERS or has_unknowns([key, text])}
        found[section] = kept | uncompared
    return replace(item, labels=found["labels"], annotations=found["annotations"])


def patch(item: KubeObject, changes: Json, live: Json, cluster: Cluster, *, is_exact: bool = False) -> None:
    """Patches the object, unless another has taken its place. With `is_exact`, it must not have changed at all."""
    same = {key: live["metadata"][key] for key in (("uid", "resourceVersion") if is_exact else ("uid",))}
    cluster.patch(_path(cluster, item), changes | {"metadata": {**changes.get("metadata", {}), **same}})


def apply(item: KubeObject, manifest: Json, cluster: Cluster) -> None:
    """Applies the manifest on the server's side, under the field manager that the provider uses too."""
    path = f"{_path(cluster, item)}?fieldManager=kubegrant&force=true"
    cluster.request("PATCH", path, manifest, content_type="application/apply-patch+yaml")
    if item.kind == CRD_KIND:
        _await_established(cluster, item)


def losses_of_crd(declared: KubeObject, live: Json, *, is_adopted: bool) -> Iterator[str]:
    """Yields why the CRD can't be written without a loss of data."""
    versions = {version["name"]: version for version in declared.manifest()["spec"]["versions"]}
    if lost := [name for name in nested(live, "status", "storedVersions") or () if name not in versions]:
        yield (
            f"{declared.name} would lose {', '.join(lost)}, in which objects may still be stored. Keep that version "
            "for now. Migrate by rewriting every object in the new storage version, remove the old one from the CRD's "
            "status.storedVersions, and then drop it"
        )
    if not is_adopted:
        return
    for version in live["spec"]["versions"]:
        old_schema = nested(version, "schema", "openAPIV3Schema")
        new_schema = nested(versions.get(version["name"], version), "schema", "openAPIV3Schema")
        if lost := [*_pruned_fields(old_schema, new_schema)]:
            yield (
                f"to adopt {declared} would take {first_few(lost, _MAX_LISTED)} from its objects of {version['name']}. "
                "Adopt it with the schema that it has, and change that in a later deploy"
            )


def _pruned_fields(old: Any, new: Any, path: str = "") -> Iterator[str]:
    """Yields the fields that the old schema has, and that the API server would prune under the new one."""
    for name, schema in (nested(old, "properties") or {}).items():
        if kept := nested(new, "properties", name):
            yield from _pruned_fields(schema, kept, f"{path}.{name}")
        elif not (nested(new, "x-kubernetes-preserve-unknown-fields") or nested(new, "additionalProperties")):
            yield f"{path}.{name}"
    if nested(old, "items"):
        yield from _pruned_fields(old["items"], nested(new, "items"), f"{path}[]")


def _create(item: KubeObject, cluster: Cluster) -> None:
    if item.kind in _APPLIED_WHOLE or isinstance(item, Manifest):
        apply(item, _with_digest(item), cluster)
        return
    manifest = item.manifest()
    keys = _recorded_keys(item) if OWNER in item.annotations else {}
    if isinstance(item, PublishedSecret):
        published = _published(item)
        manifest["data"] = _encoded(published.data)
        keys["annotations"] = {**published.annotations, **keys["annotations"]}
    elif isinstance(item, Resource) and item.kind == "ArgoCD":
        keys["annotations"] |= argocd_resource.to_apply(item, None)["metadata"]["annotations"]
    manifest["metadata"] |= keys
    create(cluster, manifest)


def _add_data(secret: PublishedSecret, keys: list[str], live: Json, cluster: Cluster) -> None:
    data = _published(secret).data
    patch(secret, {"data": _encoded({key: data[key] for key in keys})}, live, cluster, is_exact=True)


def _published(secret: PublishedSecret) -> PublishedSecret:
    """Returns the Secret with its data, which only the release's own file has."""
    from kubegrant.sources.loading import read_release_secret  # slow to import

    return read_release_secret(str(app_folder() / str(secret.place.file)), secret.key, secret.data.keys())


def _encoded(data: Mapping[str, bytes]) -> dict[str, str]:
    return {key: base64.b64encode(value).decode() for key, value in data.items()}


def _replace_spec(item: Resource, cluster: Cluster) -> None:
    operations = [{"op": "replace", "path": "/spec", "value": item.body["spec"]}]
    cluster.request("PATCH", _path(cluster, item), operations, content_type="application/json-patch+json")


def _path(cluster: Cluster, item: KubeObject) -> str:
    if path := path_to(cluster, item.key, api_version_of(item)):
        return path
    raise KubegrantError(f"{cluster.server} does not serve the kind of {item}; install its CRD")


def _recorded_keys(item: KubeObject) -> KeyChanges:
    """Returns the object's labels and annotations, with the record of them. An unresolved one is left for later."""
    record = json.dumps({"labels": sorted(item.labels), "annotations": sorted(item.annotations)})
    keys = {"labels": item.labels, "annotations": {**item.annotations, _DECLARED_KEYS: record}}
    return {
        section: {key: text for key, text in keys[section].items() if Unknown not in (type(key), type(text))}
        for section in SECTIONS
    }


def _declared_earlier(live: Json, section: str) -> list[str]:
    try:
        return [str(key) for key in json.loads(nested(live, "metadata", "annotations", _DECLARED_KEYS))[section]]
    except (ValueError, TypeError, KeyError):  # no deploy has written it yet, or it was edited
        return []


def _keys_text(changes: KeyChanges) -> str:
    texts = [
        f"loses the {section[:-1]} {key}" if value is None else f"gets the {section[:-1]} {key}={value}"
        for section, keys in changes.items()
        for key, value in keys.items()
        if key not in _MARKERS
    ]
    return first_few(texts, _MAX_LISTED) or ONLY_MARKS


def _with_digest(item: KubeObject) -> Json:
    """Returns the manifest with a digest of itself, which shows that a field has left it."""
    manifest = item.manifest()
    manifest["metadata"]["annotations"] = {**item.annotations, DIGEST: digest(json.dumps(manifest, sort_keys=True))}
    return manifest


def _with_live_cas(declared: Any, live: Any) -> Any:
    """Returns the manifest with each `caBundle` that the cluster has, since a controller may have filled it in."""
    if isinstance(declared, dict) and isinstance(live, dict):
        kept = {key: _with_live_cas(value, live.get(key)) for key, value in declared.items()}
        return kept | {"caBundle": live["caBundle"]} if "caBundle" in declared and live.get("caBundle") else kept
    if isinstance(declared, list) and isinstance(live, list):
        by_name = {nested(item, "name"): item for item in live}
        return [_with_live_cas(item, by_name.get(nested(item, "name"))) for item in declared]
    return declared


def _await_established(cluster: Cluster, crd: KubeObject) -> None:
    deadline = time.monotonic() + _ESTABLISH_SECONDS
    while time.monotonic() < deadline:
        conditions = nested(cluster.get(_path(cluster, crd)), "status", "conditions") or ()
        if any((condition["type"], condition["status"]) == ("Established", "True") for condition in conditions):
            return
        time.sleep(0.1)
    raise KubegrantError(f"{crd} was not established within {_ESTABLISH_SECONDS} s; see its status")
