"""Reads what the ConfigMaps and Secrets of an Argo CD say about its local users."""

import base64
import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from kubegrant.clock import parse_time
from kubegrant.cluster.client import Cluster, path_of
from kubegrant.expand.argocd.user_config import recorded_settings, settings_in_config
from kubegrant.expand.argocd.users import (
    CONFIG,
    OWNER_LABEL,
    OWNER_PREFIX,
    RBAC_CONFIG,
    SECRET,
    SIGNING_KEY,
    Keys,
    Settings,
    secret_labels,
)


@dataclass(frozen=True)
class OwnerMarker:
    """The value in argocd-cm that says which project a local user belongs to."""

    owner: str
    state: str  # a digest of where the project's Terraform state is kept; see state_location.py
    revision: str  # changes whenever the user or its list of tokens is written

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def read(cls, text: str) -> Self | None:
        """Returns the marker that `to_json` wrote, or None for any other text."""
        try:
            return cls(**json.loads(text))
        except (ValueError, TypeError):
            return None


@dataclass(frozen=True)
class UserSecret:
    """The Secret NAME-local-user, which holds a user's token."""

    labels: Mapping[str, str]
    data: Mapping[str, str] = field(repr=False)

    def belongs_to(self, owner: str) -> bool:
        return self.labels.get(OWNER_LABEL) == secret_labels(owner)[OWNER_LABEL]


@dataclass(frozen=True, kw_only=True)
class LiveArgoCd:
    """One Argo CD, as its cluster holds it."""

    namespace: str
    missing: tuple[str, ...] = ()  # which of argocd-cm, argocd-rbac-cm and argocd-secret do not exist
    operator: str | None = None  # the ArgoCD resource that owns argocd-cm
    operator_users: tuple[str, ...] = ()  # that resource's users, if kubegrant made it; only survey.py fills this in
    config: Mapping[str, str] = field(default_factory=dict, repr=False)  # argocd-cm
    annotations: Mapping[str, str] = field(default_factory=dict)  # of argocd-cm
    policies: Mapping[str, str] = field(default_factory=dict)  # argocd-rbac-cm
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)  # the `accounts.*` keys of argocd-secret
    signing_key: bytes = field(default=b"", repr=False)
    secrets: Mapping[str, UserSecret] = field(default_factory=dict)  # by user

    @classmethod
    def read(cls, cluster: Cluster, namespace: str, users: Iterable[str] = ()) -> Self:
        """Returns the Argo CD in `namespace`, with the Secrets of `users`."""
        names = [*users]
        paths = [config_map_path(namespace, name) for name in (CONFIG, RBAC_CONFIG)]
        paths.append(secret_path(namespace, SECRET))
        paths += [secret_path(namespace, Keys(name).secret) for name in names]
        with ThreadPoolExecutor(8) as pool:
            config, rbac, secret, *user_secrets = pool.map(cluster.find, paths)
        return cls.of(
            namespace,
            config=config,
            policies=rbac and rbac.get("data", {}),
            credentials=secret and _decoded(secret),
            signing_key=(secret or {}).get("data", {}).get(SIGNING_KEY, ""),
            secrets={
                name: {"labels": found["metadata"].get("labels"), "data": _decoded(found)}
                for name, found in zip(names, user_secrets, strict=True)
                if found
            },
        )

    @classmethod
    def of(
        cls,
        namespace: str,
        *,
        config: Mapping[str, Any] | None,
        policies: Mapping[str, str] | None,
        credentials: Mapping[str, str] | None,
        signing_key: str,
        secrets: Mapping[str, Mapping[str, Any] | None],
    ) -> Self:
        """Returns the Argo CD that these objects make up. None stands for an object that does not exist.

        `config` is the whole ConfigMap argocd-cm. `signing_key` is in base64, because it need not be text. Synthesized
        stacks pass these arguments by name, so the names never change.
        """
        metadata = config["metadata"] if config else {}
        owners = metadata.get("ownerReferences") or ()
        found = {CONFIG: config, RBAC_CONFIG: policies, SECRET: credentials}
        return cls(
            namespace=namespace,
            missing=tuple(name for name, each in found.items() if each is None),
            operator=next((owner["name"] for owner in owners if owner["kind"] == "ArgoCD"), None),
            config=(config or {}).get("data") or {},
            annotations=metadata.get("annotations") or {},
            policies=policies or {},
            credentials={key: value for key, value in (credentials or {}).items() if key.startswith("accounts.")},
            signing_key=base64.b64decode(signing_key),
            secrets={
                user: UserSecret(secret["labels"] or {}, secret["data"] or {})
                for user, secret in secrets.items()
                if secret
            },
        )

    def marker(self, user: str) -> OwnerMarker | None:
        """Returns the user's owner marker, or None if it is missing or damaged."""
        return OwnerMarker.read(self.config.get(Keys(user).owner, ""))

    def markers(self) -> dict[str, OwnerMarker | None]:
        """Returns the owner marker of each user that has one, with None for a damaged marker."""
        users = [key.removeprefix(OWNER_PREFIX) for key in self.config if key.startswith(OWNER_PREFIX)]
        return {user: self.marker(user) for user in users}

    def users_of(self, owner: str, state: str) -> list[str]:
        """Returns the names of the users that `owner` deployed from the Terraform state `state`, sorted."""
        markers = self.markers().items()
        return sorted(user for user, marker in markers if marker and marker.owner == owner and marker.state == state)

    def settings(self, user: str) -> Settings:
        """Returns the user's settings as they are, with any edits that were made by hand."""
        return settings_in_config(user, self.config)

    def recorded_settings(self, user: str) -> Settings | None:
        """Returns the settings that the user's last deploy declared, or None if they are not known."""
        return recorded_settings(user, self.config)

    def cutoff(self, user: str) -> int:
        """Returns the Unix time before which the user's tokens and login sessions are void, or 0 if there is none.

        This is accounts.NAME.passwordMtime, which Argo CD enforces even for a user that has no password.
        """
        try:
            return math.ceil(parse_time(self.credentials.get(Keys(user).password_time, "")).timestamp())
        except (ValueError, OverflowError):
            return 0

    def fingerprint(self, user: str) -> str:
        """Returns a digest that changes whenever the user, its tokens or the signing key change."""
        keys = Keys(user)
        facts = (
            [self.config.get(key) for key in keys.in_config],
            [self.credentials.get(key) for key in keys.in_secret],
            keys.policy in self.policies,
        )
        return hashlib.sha256(json.dumps(facts).encode() + self.signing_key).hexdigest()


def config_map_path(namespace: str, name: str) -> str:
    return path_of("v1", "configmaps", namespace, name)


def secret_path(namespace: str, name: str) -> str:
    return path_of("v1", "secrets", namespace, name)


def _decoded(secret: Mapping[str, Any]) -> dict[str, str]:
    return {key: base64.b64decode(value).decode(errors="replace") for key, value in secret.get("data", {}).items()}
