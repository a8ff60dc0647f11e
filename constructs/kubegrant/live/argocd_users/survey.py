"""Finds the Argo CDs in a cluster. Once the spec drops an instance, only the cluster knows where its users are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from http import HTTPStatus

from kubegrant.cluster.client import Cluster, path_of
from kubegrant.cluster.connection import ClusterError
from kubegrant.expand.argocd.operator_users import operator_users
from kubegrant.expand.argocd.users import CONFIG, OPERATOR_API
from kubegrant.live.argocd_users.live import LiveArgoCd
from kubegrant.live.argocd_users.planning import require_argocd
from kubegrant.rbac.markers import has_our_label


def survey(cluster: Cluster, users: Mapping[str, Sequence[str]], *, everywhere: bool) -> list[LiveArgoCd]:
    """Returns the Argo CD in each namespace of `users`, and with `everywhere` those in all other namespaces too.

    `users` maps each namespace that must hold an Argo CD to its users' names. No Secret is read in any other namespace.
    """
    running = [LiveArgoCd.read(cluster, namespace, names) for namespace, names in users.items()]
    for live in running:
        require_argocd(live)
    if everywhere:
        running += [live for live in _every_config(cluster) if live.namespace not in users]
    return [replace(live, operator_users=_operator_user_names(cluster, live)) for live in running]


def _every_config(cluster: Cluster) -> Iterator[LiveArgoCd]:
    """Yields each Argo CD in the cluster, as far as its argocd-cm describes it."""
    try:
        for config in cluster.items(path_of("v1", "configmaps"), fieldSelector=f"metadata.name={CONFIG}"):
            namespace = config["metadata"]["namespace"]
            yield LiveArgoCd.of(namespace, config=config, policies=None, credentials=None, signing_key="", secrets={})
    except ClusterError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        remedy = f"allow `list` on ConfigMaps named {CONFIG}, or say where to look with --namespace"
        raise ClusterError(f"can't look for the users of dropped instances: {error}; {remedy}", error.status) from None


def _operator_user_names(cluster: Cluster, live: LiveArgoCd) -> tuple[str, ...]:
    """Returns the users in the ArgoCD resource that owns argocd-cm, if kubegrant made that resource."""
    if live.operator is None:
        return ()
    found = cluster.find(path_of(OPERATOR_API, "argocds", live.namespace, live.operator))
    if not found or not has_our_label(found["metadata"].get("labels", {})):
        return ()
    return tuple(user.name for user in operator_users(found.get("spec", {}).get("localUsers")))
