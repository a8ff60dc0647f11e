"""Reads the objects and the resource names of a live cluster."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from http import HTTPStatus

from kubegrant.access.argocd.instances import ARGOCD_RIGHTS
from kubegrant.access.implied.aws_auth import AWS_AUTH, suggests_eks
from kubegrant.access.source import RBAC_KINDS, Gap, Source
from kubegrant.base.problems import Notice, Place, printable
from kubegrant.kube.api_resources import ApiResource
from kubegrant.kube.cluster.client import Cluster, Json, path_of
from kubegrant.kube.cluster.connection import ClusterError
from kubegrant.kube.cluster.discovery import Discovery, discover
from kubegrant.kube.decode import object_of
from kubegrant.kube.names import RBAC_GROUP
from kubegrant.kube.objects import Role
from kubegrant.sources.kubernetes.live_argocd import with_argocd
from kubegrant.sources.kubernetes.manifests import from_manifests
from kubegrant.sources.kubernetes.unread_kinds import gaps_in

_AWS_AUTH_REFUSED = f"you may not get {AWS_AUTH}, with which EKS can put anyone into system:masters"
_AWS_AUTH_REMEDY = "ask for `get` on that one ConfigMap"
_ACCESS_ENTRIES_UNSEEN = (
    "on EKS, access entries give access that the cluster does not show, and override aws-auth for the same principal"
)
_ACCESS_ENTRIES_REMEDY = "to count them in a question or an audit, give the Terraform state that holds them with --from"


# The resources that are read besides roles and bindings, since they show what those lead to. Secrets are never listed.
CONTEXT = (
    *("namespaces", "serviceaccounts", "pods"),
    *("deployments.apps", "statefulsets.apps", "daemonsets.apps", "jobs.batch", "cronjobs.batch"),
    "customresourcedefinitions.apiextensions.k8s.io",
    "validatingadmissionpolicies.admissionregistration.k8s.io",
    "validatingadmissionpolicybindings.admissionregistration.k8s.io",
    *("rolloutmanagers.argoproj.io", "argocds.argoproj.io", ARGOCD_RIGHTS),
)


def from_cluster(cluster: Cluster, also: Collection[str] = CONTEXT, argocd_namespaces: Collection[str] = ()) -> Source:
    """Returns every role and binding, and those resources of `also` that the cluster has and lets the caller list.

    With ARGOCD_RIGHTS among them, it has what decides the rights in each Argo CD, as in `argocd_namespaces`.
    """
    place = Place(path=cluster.server)
    discovered = _discovered(cluster, also)
    manifests = [manifest for kind in sorted(RBAC_KINDS) for manifest in _rbac_objects(cluster, kind)]
    listed = set(RBAC_KINDS)
    notices = [
        Notice(place, f"the API {printable(version)} {_failure(error)}, so the names of its resources are unknown")
        for version, error in discovered.failures.items()
    ]
    served = list(_served(discovered.resources))
    for version, resource in served:
        if str(resource) in also and str(resource) != ARGOCD_RIGHTS:
            try:
                manifests += list(cluster.items(path_of(version, resource.plural)))
                listed.add(resource.kind)
            except ClusterError as error:
                if error.status != HTTPStatus.FORBIDDEN:
                    raise
                notices.append(Notice(place, f"you may not list {resource}, so they are left out"))
    source = from_manifests(cluster.server, ((manifest, place) for manifest in manifests), "")
    resources = tuple(resource for _, resource in served)
    source = replace(
        source, kind="live", complete_kinds=frozenset(listed), api_resources=resources, notices=tuple(notices)
    )
    source = _with_aws_auth(source, cluster, warn=also == CONTEXT)
    if ARGOCD_RIGHTS in also:
        source = with_argocd(source, cluster, argocd_namespaces)
    if _is_on_eks(source):
        return replace(source, notices=(*source.notices, Notice(place, _ACCESS_ENTRIES_UNSEEN, _ACCESS_ENTRIES_REMEDY)))
    return source


def _is_on_eks(source: Source) -> bool:
    has_aws_auth = any(item.key == AWS_AUTH for item in source.objects)
    return has_aws_auth or suggests_eks(item for item in source.objects if isinstance(item, Role))


def served_by(cluster: Cluster) -> tuple[ApiResource, ...]:
    """Returns the resources that the cluster serves. Any authenticated caller may ask this."""
    return tuple(resource for _, resource in _served(_discovered(cluster, ()).resources))


def _discovered(cluster: Cluster, wanted: Collection[str]) -> Discovery:
    """Returns the cluster's APIs. Only one that has none of the `wanted` resources may fail."""
    discovered = discover(cluster)
    needed_groups = {"", RBAC_GROUP, *(resource.partition(".")[2] for resource in wanted)}
    for version, error in discovered.failures.items():
        if version.rpartition("/")[0] in needed_groups:
            raise error
    return discovered


def _failure(error: ClusterError) -> str:
    return f"answered {error.status}" if error.status else "gave no usable answer"


def _rbac_objects(cluster: Cluster, kind: str) -> list[Json]:
    try:
        return list(cluster.items(path_of(f"{RBAC_GROUP}/v1", f"{kind.lower()}s")))
    except ClusterError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        need = "reading a cluster takes `list` on roles, rolebindings, clusterroles and clusterrolebindings"
        raise ClusterError(f"{error}; {need}", error.status) from None


def _served(discovered: Mapping[str, Sequence[Json]]) -> Iterator[tuple[str, ApiResource]]:
    """Yields each resource once, with the first API version that serves it."""
    seen = set()
    for version, entries in discovered.items():
        group = version.rpartition("/")[0]
        for entry in entries:
            plural = entry["name"]
            if "/" in plural or (group, plural) in seen:
                continue
            seen.add((group, plural))
            below = (entry["name"].partition("/") for entry in entries)
            aliases = (entry.get("singularName"), *(entry.get("shortNames") or ()))
            resource = ApiResource(
                plural=plural,
                group=group,
                kind=entry["kind"],
                namespaced=entry["namespaced"],
                aliases=tuple(alias for alias in aliases if alias),
                subresources=tuple(sorted(name for parent, _, name in below if name and parent == plural)),
            )
            yield version, resource


def _with_aws_auth(source: Source, cluster: Cluster, *, warn: bool) -> Source:
    """Returns the source with aws-auth, if the cluster has it. On EKS, it makes administrators without any binding.

    If the caller may not read it, the source gets a gap on EKS. Elsewhere it gets a warning, if `warn` is set.
    """
    place = Place(path=cluster.server)
    try:
        found = cluster.find(path_of("v1", "configmaps", AWS_AUTH.namespace, AWS_AUTH.name))
    except ClusterError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        if suggests_eks(item for item in source.objects if isinstance(item, Role)):
            return replace(source, gaps=(*source.gaps, Gap(place, _AWS_AUTH_REFUSED, remedy=_AWS_AUTH_REMEDY)))
        notice = Notice(place, _AWS_AUTH_REFUSED, f"if this cluster is on EKS, {_AWS_AUTH_REMEDY}")
        return replace(source, notices=(*source.notices, notice)) if warn else source
    if found is None:
        return source
    item = object_of(found, place, "")
    return replace(
        source,
        objects=(*source.objects, item),
        stored=source.stored | {item.key},
        gaps=(*source.gaps, *gaps_in([item])),
    )
