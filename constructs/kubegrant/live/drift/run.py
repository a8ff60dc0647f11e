"""Compares a cluster with a spec, and sets aside the differences that are not wanted in the report."""

from collections.abc import Sequence
from dataclasses import dataclass

from kubegrant.authorizer.index import AccessIndex
from kubegrant.authorizer.source import Source
from kubegrant.cluster.client import Cluster
from kubegrant.live.drift.compare import Drift, drift, uncompared_roles
from kubegrant.live.drift.filters import is_named, is_of_absent_api, is_of_control_plane, is_owned
from kubegrant.problems import Notice, Place
from kubegrant.sources.kubernetes.live import from_cluster
from kubegrant.sources.kubernetes.version import KubernetesVersion, built_in_version, cluster_version
from kubegrant.sources.policy import policy_of


@dataclass(frozen=True)
class DriftReport:
    """The differences that were found, those that were left out of the report, and the warnings."""

    found: Sequence[Drift]
    left_out: Sequence[Drift]
    notices: Sequence[Notice]


def find_drift(
    spec: Source, cluster: Cluster, *, ignore: Sequence[str] = (), ignore_owned: bool = False
) -> DriftReport:
    """Returns how the cluster's access differs from the spec's.

    `ignore` has patterns for the names of undeclared objects to leave out. `ignore_owned` leaves out those that are
    marked as another tool's. If the cluster runs another version of Kubernetes than the built-in roles came from, the
    permissions of its own components are left out too, since they change with every version. So are the rules
    that a built-in role lacks because the cluster does not have their resources.
    """
    source = from_cluster(cluster, also=("namespaces",))
    declared, live = policy_of([spec]), policy_of([source])
    version = cluster_version(cluster)
    is_other_version = version != built_in_version()

    notices = list(source.notices)
    if is_other_version:
        notices.append(_other_version_warning(cluster, version))
    notices += uncompared_roles(declared, live)

    index = AccessIndex(live)
    found, left_out = [], []
    for each in drift(declared, live):
        is_ignored = is_named(each, ignore) or (ignore_owned and is_owned(each))
        if is_ignored or (
            is_other_version and (is_of_control_plane(each, index) or is_of_absent_api(each, source.api_resources))
        ):
            left_out.append(each)
        else:
            found.append(each)
    return DriftReport(found, left_out, notices)


def _other_version_warning(cluster: Cluster, version: KubernetesVersion | None) -> Notice:
    running = f"Kubernetes {version}" if version else "an unknown version of Kubernetes"
    message = f"this is {running}, and it is compared with the roles built into Kubernetes {built_in_version()}"
    return Notice(Place(path=cluster.server), message, "differences in the control plane's own rights are left out")
