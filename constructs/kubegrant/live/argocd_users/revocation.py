"""Removes local users, whoever wrote their keys last. Terraform itself can remove only the keys that it still owns."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from kubegrant.cluster.client import Cluster
from kubegrant.cluster.connection import ClusterError
from kubegrant.expand.argocd.users import CONFIG, RBAC_CONFIG, SECRET, Keys
from kubegrant.live.argocd_users.live import LiveArgoCd, config_map_path, secret_path


def revoke(cluster: Cluster, namespace: str, names: Sequence[str], owner: str, annotations: Mapping[str, str]) -> None:
    """Removes every key of the named users, and those of their Secrets that belong to `owner`.

    The tokens go first and the owner markers last, so that the next run finds whatever an interrupted one left.
    `annotations` are set on argocd-cm in the same request that removes the markers.
    """
    users = [Keys(name) for name in names]
    live = LiveArgoCd.read(cluster, namespace, names)
    argocd_secret, argocd_cm = secret_path(namespace, SECRET), config_map_path(namespace, CONFIG)

    def remove(path: str, data: Mapping[str, str], keys: Sequence[str]) -> None:
        if removal := _removal(data, keys):
            cluster.patch(path, {"data": removal})

    remove(argocd_secret, live.credentials, [key for user in users for key in (user.tokens, user.password)])
    for user in users:
        if (secret := live.secrets.get(user.name)) and secret.belongs_to(owner):
            _delete(cluster, secret_path(namespace, user.secret))
    remove(argocd_cm, live.config, [key for user in users for key in (user.account, user.enabled)])
    # The cutoff goes only after the user, because without it the login sessions that it ended would work again.
    remove(argocd_secret, live.credentials, [user.password_time for user in users])
    # So does the policy, because it may hold a `deny` that a login session must not escape.
    remove(config_map_path(namespace, RBAC_CONFIG), live.policies, [user.policy for user in users])
    if users or annotations:
        markers = _removal(live.config, [key for user in users for key in (user.settings, user.owner)])
        cluster.patch(argocd_cm, {"data": markers, "metadata": {"annotations": annotations}})


def _removal(data: Mapping[str, str], keys: Sequence[str]) -> dict[str, None]:
    """Returns the merge patch that takes `keys` out of `data`."""
    return dict.fromkeys(key for key in keys if key in data)


def _delete(cluster: Cluster, path: str) -> None:
    try:
        cluster.request("DELETE", path)
    except ClusterError as error:
        if error.status != HTTPStatus.NOT_FOUND:  # Terraform deletes it too, at about the same time
            raise
