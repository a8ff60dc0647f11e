"""Writes a project's namespaces and CRDs.

They hold other people's data, so they stay out of Terraform's state: whatever is in state is destroyed when it leaves
the configuration. Only `delete: true` deletes one.
"""

import json
import time
from collections.abc import Mapping
from typing import Any

from kubegrant.cluster.client import Cluster, Json, path_of
from kubegrant.expand.names import digest
from kubegrant.live.live import KINDS, path_to
from kubegrant.live.releases import apply
from kubegrant.problems import KubegrantError
from kubegrant.rbac.added_keys import Section, may_stay
from kubegrant.rbac.names import CRD_KIND
from kubegrant.rbac.objects import KubeObject, nested
from kubegrant.rbac.owners import OWNER, PROJECT

# These annotations are stored in clusters, so they never change.
_DECLARED_KEYS = "kubegrant/declared-keys"  # on a namespace: the labels and annotations that the last deploy wrote
_DIGEST = "kubegrant/digest"  # on a CRD: of the manifest that the last deploy applied

_ESTABLISH_SECONDS = 60


def needs_writing(declared: KubeObject, live: Json | None) -> bool:
    """Returns whether the namespace or CRD is missing or differs. Raises KubegrantError if it can't be written."""
    if live is None:
        return True
    if live["metadata"].get("deletionTimestamp"):
        raise KubegrantError(f"{declared} is being deleted; wait until it is gone, and deploy again")
    if declared.kind != CRD_KIND:
        return bool(_namespace_patch(declared, live))
    _refuse_losing_stored_versions(declared, live)
    return not _is_part_of(_crd_manifest(declared), live)


def write(cluster: Cluster, declared: KubeObject, live: Json | None) -> None:
    if declared.kind == CRD_KIND:
        apply(cluster, path_to(declared.key), _crd_manifest(declared))
        _await_established(cluster, declared)
    elif live is None:
        cluster.create(path_of(*KINDS["Namespace"]), {"metadata": {"name": declared.name, **_metadata_of(declared)}})
    else:
        cluster.patch(path_to(declared.key), {"metadata": _namespace_patch(declared, live)})


def stop_managing(cluster: Cluster, item: KubeObject) -> None:
    """Takes the project's markers off a namespace or a CRD, and leaves the rest as it is."""
    markers = {"labels": {PROJECT: None}, "annotations": dict.fromkeys((OWNER, _DECLARED_KEYS, _DIGEST))}
    cluster.patch(path_to(item.key), {"metadata": markers})


def _metadata_of(namespace: KubeObject) -> dict[Section, dict[str, str]]:
    keys = json.dumps({"labels": sorted(namespace.labels), "annotations": sorted(namespace.annotations)})
    return {"labels": {**namespace.labels}, "annotations": {**namespace.annotations, _DECLARED_KEYS: keys}}


def _namespace_patch(declared: KubeObject, live: Json) -> dict[Section, dict[str, str | None]]:
    """Returns the changes to a namespace's metadata.

    A key that is not declared is removed if an earlier deploy wrote it, or if it can change access.
    """
    patch = {}
    for section, wanted in _metadata_of(declared).items():
        present: Mapping[str, str] = live["metadata"].get(section) or {}
        unwanted = {*_declared_earlier(live, section)}
        unwanted |= {key for key, value in present.items() if not may_stay(section, key, value)}
        changes: dict[str, str | None] = dict.fromkeys((unwanted & present.keys()) - wanted.keys())
        changes |= {key: value for key, value in wanted.items() if present.get(key) != value}
        if changes:
            patch[section] = changes
    return patch


def _declared_earlier(live: Json, section: str) -> list[str]:
    try:
        return [str(key) for key in json.loads(nested(live, "metadata", "annotations", _DECLARED_KEYS))[section]]
    except (ValueError, TypeError, KeyError):  # no deploy has written it yet, or it was edited
        return []


def _crd_manifest(crd: KubeObject) -> Json:
    manifest = crd.manifest()
    applied = digest(json.dumps(manifest, sort_keys=True))
    manifest["metadata"]["annotations"] = {**crd.annotations, _DIGEST: applied}
    return manifest


def _is_part_of(declared: Any, live: Any) -> bool:
    """Returns whether the live value holds the declared one. The server adds defaults, and drops empty values."""
    if isinstance(declared, dict):
        return all(_is_part_of(value, nested(live, key)) for key, value in declared.items())
    if isinstance(declared, list) and isinstance(live, list):
        return len(declared) == len(live) and all(map(_is_part_of, declared, live))
    return bool(declared == live or (not declared and live is None))


def _refuse_losing_stored_versions(declared: KubeObject, live: Json) -> None:
    versions = {each["name"] for each in declared.manifest()["spec"]["versions"]}
    if lost := [each for each in nested(live, "status", "storedVersions") or () if each not in versions]:
        raise KubegrantError(
            f"{declared.name} would lose {', '.join(lost)}, in which objects may still be stored. Keep that version "
            "for now. Migrate by rewriting every object in the new storage version, remove the old one from the CRD's "
            "status.storedVersions, and then drop it."
        )


def _await_established(cluster: Cluster, crd: KubeObject) -> None:
    deadline = time.monotonic() + _ESTABLISH_SECONDS
    while time.monotonic() < deadline:
        conditions = nested(cluster.get(path_to(crd.key)), "status", "conditions") or ()
        if any((each["type"], each["status"]) == ("Established", "True") for each in conditions):
            return
        time.sleep(0.1)
    raise KubegrantError(f"{crd} was not established within {_ESTABLISH_SECONDS} s; see its status")
