"""Reads and changes the objects that a project may have in a cluster."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http import HTTPStatus
from itertools import groupby

from kubegrant.authorizer.source import RBAC_KINDS
from kubegrant.cluster.client import Cluster, Json, path_of
from kubegrant.cluster.connection import ClusterError
from kubegrant.expand.argocd.users import OPERATOR_API
from kubegrant.live.revocations import Revocation
from kubegrant.problems import Place
from kubegrant.rbac.names import INTERCEPTING_KINDS, RBAC_GROUP
from kubegrant.rbac.objects import Binding, KubeObject, ObjectKey, Resource, Role
from kubegrant.rbac.owners import PROJECT
from kubegrant.spec.decode import object_of

_ADMISSION = "admissionregistration.k8s.io/v1"
# Every kind that kubegrant creates -> its apiVersion and plural.
KINDS = {
    **{kind: (f"{RBAC_GROUP}/v1", f"{kind.lower()}s") for kind in sorted(RBAC_KINDS)},
    "Namespace": ("v1", "namespaces"),
    "Service": ("v1", "services"),
    "ServiceAccount": ("v1", "serviceaccounts"),
    "CustomResourceDefinition": ("apiextensions.k8s.io/v1", "customresourcedefinitions"),
    "CronJob": ("batch/v1", "cronjobs"),
    "Deployment": ("apps/v1", "deployments"),
    "Lease": ("coordination.k8s.io/v1", "leases"),
    "ValidatingAdmissionPolicy": (_ADMISSION, "validatingadmissionpolicies"),
    "ValidatingAdmissionPolicyBinding": (_ADMISSION, "validatingadmissionpolicybindings"),
    "RolloutManager": ("argoproj.io/v1alpha1", "rolloutmanagers"),
    "ArgoCD": (OPERATOR_API, "argocds"),
}
# The other kinds that releases often have. An object of any further kind is removed only through Terraform's state.
RELEASE_KINDS = {
    "APIService": ("apiregistration.k8s.io/v1", "apiservices"),
    "ConfigMap": ("v1", "configmaps"),
    "DaemonSet": ("apps/v1", "daemonsets"),
    "HorizontalPodAutoscaler": ("autoscaling/v2", "horizontalpodautoscalers"),
    "IngressClass": ("networking.k8s.io/v1", "ingressclasses"),
    "Job": ("batch/v1", "jobs"),
    "MutatingWebhookConfiguration": (_ADMISSION, "mutatingwebhookconfigurations"),
    "NetworkPolicy": ("networking.k8s.io/v1", "networkpolicies"),
    "PodDisruptionBudget": ("policy/v1", "poddisruptionbudgets"),
    "PriorityClass": ("scheduling.k8s.io/v1", "priorityclasses"),
    "Secret": ("v1", "secrets"),
    "StatefulSet": ("apps/v1", "statefulsets"),
    "ValidatingWebhookConfiguration": (_ADMISSION, "validatingwebhookconfigurations"),
}
_LISTED_KINDS = KINDS | RELEASE_KINDS
_AT_ONCE = 12


@dataclass(frozen=True)
class LiveObjects:
    """What one reading of a cluster found."""

    objects: Mapping[ObjectKey, KubeObject]
    manifests: Mapping[ObjectKey, Json]
    unlisted: Sequence[str] = ()  # the kinds that the caller may not list. No role or binding is among them

    def is_being_deleted(self, key: ObjectKey) -> bool:
        return bool(self.manifests[key]["metadata"].get("deletionTimestamp"))

    def in_effect(self) -> list[KubeObject]:
        """Returns the objects that still do something. One that waits for a finalizer grants as much as before."""
        return [each for key, each in self.objects.items() if not self.is_being_deleted(key) or _grants_anything(each)]


def path_to(key: ObjectKey) -> str:
    return path_of(*_LISTED_KINDS[key.kind], key.namespace, key.name)


def discovered_path(cluster: Cluster, item: KubeObject) -> str | None:
    """Returns the path of an object of any kind, or None if the cluster does not serve that kind."""
    if not isinstance(item, Resource):
        return path_to(item.key)
    if item.kind in _LISTED_KINDS:
        return path_of(item.api_version, _LISTED_KINDS[item.kind][1], item.namespace, item.name)
    served = cluster.find(path_of(item.api_version, "").removesuffix("/")) or {}
    plurals = (each["name"] for each in served.get("resources", ()) if each["kind"] == item.kind)
    plural = next((each for each in plurals if "/" not in each), None)
    return path_of(item.api_version, plural, item.namespace, item.name) if plural else None


def read_objects(
    cluster: Cluster, project: str, kinds: Collection[str], declared: Mapping[ObjectKey, str | None] | None = None
) -> LiveObjects:
    """Returns every role, binding and namespace among `kinds`, and the other objects that are labelled or declared.

    `declared` gives the path of each, or None if there can be no such object yet.
    """
    manifests: list[Json] = []
    unlisted = []
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for kind, listed in zip(kinds, pool.map(lambda kind: _listed(cluster, project, kind), kinds), strict=True):
            manifests += listed or ()
            unlisted += [kind] if listed is None else []
        decoded = {item.key: (item, manifest) for item, manifest in _decoded(manifests, cluster)}
        # An object that is declared may be there without the label.
        paths = declared or {}
        unseen = (key for key in paths if key not in decoded and not _is_listed_whole(key.kind, unlisted))
        found = filter(None, pool.map(cluster.find, filter(None, map(paths.get, unseen))))
        decoded |= {item.key: (item, manifest) for item, manifest in _decoded([*found], cluster)}
    return LiveObjects(
        {key: item for key, (item, _) in decoded.items()}, {key: each for key, (_, each) in decoded.items()}, unlisted
    )


def carry_out(cluster: Cluster, revocations: Sequence[Revocation], live: LiveObjects) -> list[Revocation]:
    """Carries out the revocations, and returns those that were not, because their object has changed since `live`.

    If the server refuses one, the others are still carried out. ClusterError then names all that it refused.
    """

    def attempt(revocation: Revocation) -> ClusterError | None:
        try:
            _carry_out(cluster, revocation, live.manifests[revocation.item.key]["metadata"])
        except ClusterError as error:
            return None if error.status == HTTPStatus.NOT_FOUND else error
        return None

    failed = []
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for _, group in groupby(sorted(revocations, key=_turn), _turn):
            together = list(group)
            failed += [
                (each, error) for each, error in zip(together, pool.map(attempt, together), strict=True) if error
            ]
    if refused := [f"{each.item}: {error}" for each, error in failed if error.status != HTTPStatus.CONFLICT]:
        raise ClusterError(f"this access could not be revoked: {'; '.join(refused)}")
    return [each for each, _ in failed]


def _turn(revocation: Revocation) -> int:
    """Returns when to carry it out. Webhooks go first, while they still answer, and then bindings: the access.

    Aggregated roles go before the others, because Kubernetes would write one back if a role that it selects changed
    just as it was deleted.
    """
    item = revocation.item
    if item.kind in INTERCEPTING_KINDS:
        return -1
    return 0 if isinstance(item, Binding) else 1 if isinstance(item, Role) and item.aggregates else 2


def _carry_out(cluster: Cluster, revocation: Revocation, metadata: Json) -> None:
    """Changes the object only if it is still the one that was judged."""
    item, path = revocation.item, path_to(revocation.item.key)
    unchanged = {"resourceVersion": metadata["resourceVersion"]}
    if revocation.patch is not None:
        cluster.patch(path, {**revocation.patch, "metadata": {**revocation.patch.get("metadata", {}), **unchanged}})
        return
    if metadata.get("finalizers") and isinstance(item, Binding | Role):  # it will outlive its deletion, so empty it
        emptied = {"subjects": None} if isinstance(item, Binding) else {"rules": None, "aggregationRule": None}
        cluster.patch(path, {**emptied, "metadata": unchanged})
    cluster.request("DELETE", path, {"preconditions": {"uid": metadata["uid"]}, "propagationPolicy": "Background"})


def _listed(cluster: Cluster, project: str, kind: str) -> list[Json] | None:
    """Returns the objects of a kind, or None if the caller may not list them, and they are no roles or bindings."""
    query = {} if _is_listed_whole(kind, ()) else {"labelSelector": f"{PROJECT}={project}"}
    try:
        return list(cluster.items(path_of(*_LISTED_KINDS[kind]), **query))
    except ClusterError as error:
        if error.status == HTTPStatus.NOT_FOUND and kind not in RBAC_KINDS:  # its CRD is not installed
            return []
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        if kind in RBAC_KINDS:
            need = "`project` takes `list` on roles, rolebindings, clusterroles and clusterrolebindings"
            raise ClusterError(f"{error}; {need}", error.status) from None
        return None


def _is_listed_whole(kind: str, unlisted: Collection[str]) -> bool:
    return (kind in RBAC_KINDS or kind == "Namespace") and kind not in unlisted


def _decoded(manifests: Sequence[Json], cluster: Cluster) -> Iterator[tuple[KubeObject, Json]]:
    place = Place(path=cluster.server)
    return ((object_of(manifest, place, ""), manifest) for manifest in manifests)


def _grants_anything(item: KubeObject) -> bool:
    if isinstance(item, Binding):
        return bool(item.subjects)
    return isinstance(item, Role) and bool(item.rules or item.aggregates)
