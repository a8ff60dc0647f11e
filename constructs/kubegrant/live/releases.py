"""Puts back the fields of a release's objects that were changed by hand. Terraform applies one only when it changes."""

from collections.abc import Mapping
from typing import Any

from kubegrant.cluster.client import Cluster, Json
from kubegrant.rbac.quantities import amount_of

_FILLED_IN = ("caBundle",)  # a controller may replace even the one that the release has
_TRUE_BY_DEFAULT = ("allowPrivilegeEscalation", "automountServiceAccountToken")


def holds(live: Any, published: Any) -> bool:
    """Returns whether the live value has all of the published one.

    The API server adds defaults, drops empty values and rewrites quantities, and controllers add fields and items.
    """
    if live is None:
        return not published
    if isinstance(published, Mapping) and isinstance(live, Mapping):
        live = {**dict.fromkeys(_TRUE_BY_DEFAULT, True), **live}
        return all(holds(live.get(key), value) for key, value in published.items() if key not in _FILLED_IN)
    if isinstance(published, list) and isinstance(live, list):
        if not all(isinstance(each, Mapping) for each in published):
            return live == published
        return all(any(holds(item, each) for item in live) for each in published)
    if live == published or published == "":  # the server takes "" for "the default"
        return True
    return amount_of(live) is not None and amount_of(live) == amount_of(published)


def apply(cluster: Cluster, path: str, manifest: Json) -> None:
    """Applies the manifest on the server's side, under the field manager that the provider uses too."""
    query = "fieldManager=kubegrant&force=true"
    cluster.request("PATCH", f"{path}?{query}", manifest, content_type="application/apply-patch+yaml")
