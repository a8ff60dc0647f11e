"""Finds how the objects of `manifests` differ from the spec's."""

from collections.abc import Iterator, Mapping

from kubegrant.base.problems import Notice
from kubegrant.base.unknowns import has_unknowns
from kubegrant.expand.blueprint import LoadedSpec
from kubegrant.expand.operators.published import manifests_among
from kubegrant.kube.objects import KubeObject, ObjectKey, namespace_key
from kubegrant.live.diff import Diff, DriftState
from kubegrant.live.drift.compare import Drift
from kubegrant.live.ownership import Claimant, stays_with_namespace


def manifest_drift(
    spec: LoadedSpec, claimant: Claimant, live: Mapping[ObjectKey, KubeObject], unread: Mapping[ObjectKey, str]
) -> Iterator[Drift | Notice]:
    """Yields each difference, and a warning for what is not compared. `live` has the namespaces too."""
    parts = {part.key: part for part in spec.blueprint.parts()}
    diff = Diff.beside((), (), ())
    for item in manifests_among(parts.values()):
        if item.key in unread:
            message = f"can't be read, so it may differ: {unread[item.key]}"
            yield Drift(state=DriftState.MISSING, item=item, message=message, place=item.place)
        elif has_unknowns(item.manifest()):
            yield Notice(item.place, f"{item} has a value that only Terraform knows, so it is not compared")
        else:
            for difference in diff.between(item, live.get(item.key)):
                yield Drift(state=difference.state, item=item, message=difference.message, place=item.place)

    def is_ours(key: ObjectKey) -> bool:
        return key in live and claimant.has_marked(live[key])

    unresolved = [key for key in parts if key.is_unknown]
    for key, found in live.items():
        if not key.namespace or key in parts or not is_ours(key) or any(map(key.may_be, unresolved)):
            continue
        namespace = namespace_key(key.namespace)
        is_leaving = is_ours(namespace) and not isinstance(parts.get(namespace), KubeObject)
        if not stays_with_namespace(found, is_namespace_leaving=is_leaving, is_namespace_listed=namespace in parts):
            yield Drift(state=DriftState.UNDECLARED, item=found, message="is no longer declared")
