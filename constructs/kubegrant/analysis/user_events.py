"""What a change does to Argo CD's local users and their rights."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from kubegrant.analysis.changes import Event, LocalAccount, Side
from kubegrant.analysis.findings import Severity
from kubegrant.expand.argocd_accounts import Settings
from kubegrant.rbac.objects import Resource
from kubegrant.spec.durations import go_duration
from kubegrant.text import Unknown

_UNKNOWN = "unknown until apply"


@dataclass(frozen=True)
class _User:
    """The same in either mode."""

    is_enabled: bool | str
    settings: Mapping[str, object] = field(default_factory=dict)
    rotation: str = ""
    policy: tuple[str, ...] = ()
    gets_new_token: bool = False


def user_events(before: Side, after: Side) -> Iterator[Event]:
    (old, old_rest), (new, new_rest) = _users(before), _users(after)
    for namespace, name in sorted({*old, *new}):
        at = namespace, name
        yield from _events(f"Argo CD user {name} in {namespace}", old.get(at), new.get(at))
    for namespace in sorted({*old_rest, *new_rest}):
        yield from _policy_events(f"Argo CD in {namespace}", old_rest.get(namespace, ()), new_rest.get(namespace, ()))


def without_users(instance: Resource) -> Resource:
    """What is left of an ArgoCD resource once all that is reviewed here is taken out."""
    spec = {key: value for key, value in _map(instance.body.get("spec")).items() if key != "localUsers"}
    return replace(instance, body={"spec": spec | {"rbac": {**_map(spec.get("rbac")), "policy": ""}}})


def _events(who: str, old: _User | None, new: _User | None) -> Iterator[Event]:
    if new is None:
        yield Event("user-removed", f"{who} is removed, and its tokens end")
        return
    settings = [f"{key}: {_shown(value)}" for key, value in new.settings.items()]
    if old is None:
        details = (f"enabled: {_shown(new.is_enabled)}", *settings, *(f"+ {line}" for line in new.policy))
        yield Event("user-added", f"{who} is added", _weight(new.policy) or Severity.LOW, details)
        return
    if new.is_enabled == _UNKNOWN:
        yield Event("user-changed", f"The settings of {who} are {_UNKNOWN}", Severity.LOW)
    elif old.is_enabled and not new.is_enabled:
        yield Event("user-disabled", f"{who} is disabled, and its tokens end")
    elif new.is_enabled and old.is_enabled != new.is_enabled:
        yield Event("user-enabled", f"{who} is enabled", _weight(new.policy) or Severity.LOW)
    elif old.rotation != new.rotation:
        yield Event("user-rotated", f"{who} is rotated: its tokens end, and it gets a new one")
    elif new.gets_new_token:
        yield Event("user-renewed", f"{who} gets a new token")
    changed = [key for key, value in new.settings.items() if old.settings.get(key) != value]
    if changed:
        details = tuple(f"{key}: {_shown(old.settings.get(key))} -> {_shown(new.settings[key])}" for key in changed)
        adds = any(new.settings[key] is not False for key in changed)
        yield Event("user-changed", f"The settings of {who} change", Severity.LOW if adds else None, details)
    yield from _policy_events(who, old.policy, new.policy)


def _policy_events(who: str, old: tuple[str, ...], new: tuple[str, ...]) -> Iterator[Event]:
    added, removed = [line for line in new if line not in old], [line for line in old if line not in new]
    if added or removed:
        # To lift a denial may be to allow it.
        lifted = tuple(line.removesuffix("deny") + "allow" for line in removed if line.endswith(", deny"))
        details = (*(f"+ {line}" for line in added), *(f"- {line}" for line in removed))
        yield Event("user-policy", f"The policy of {who} changes", _weight((*added, *lifted)), details)


def _weight(lines: tuple[str, ...]) -> Severity | None:
    return max((_line_weight(line.split(", ")) for line in lines if not line.endswith(", deny")), default=None)


def _line_weight(fields: list[str]) -> Severity:
    if fields[0] == "g":
        return Severity.HIGH if fields[2:] == ["role:admin"] else Severity.LOW
    if fields[0] != "p" or len(fields) != 6:
        return Severity.MEDIUM
    _, _, resource, action, target, _ = fields
    if action == "get" or target.strip("*/"):
        return Severity.LOW
    return Severity.HIGH if resource == "*" or action == "*" else Severity.MEDIUM


def _users(side: Side) -> tuple[dict[tuple[str, str], _User], dict[str, tuple[str, ...]]]:
    """The users, and by namespace the lines of policy that are no user's own."""
    users = {name: _direct(account) for name, account in side.users.items()}
    rest = {}
    for instance in (each for source in side.sources for each in source.objects if each.kind == "ArgoCD"):
        spec = _map(instance.manifest().get("spec"))
        lines = _lines(_map(spec.get("rbac")).get("policy") or "")
        listed = spec.get("localUsers") or []
        for entry in map(_map, listed if isinstance(listed, list) else [listed]):
            name = str(entry.get("name", f"({_UNKNOWN})"))
            own = tuple(line for line in lines if line.split(", ")[1:2] == [name])
            users[instance.namespace, name] = _of_operator(entry, own)
            lines = tuple(line for line in lines if line not in own)
        rest[instance.namespace] = lines
    return users, rest


def _direct(account: LocalAccount) -> _User:
    settings, policy = account.settings, _lines(account.policy)
    if settings is None:
        return _User(_UNKNOWN, policy=policy)
    return _User(settings.enabled, _described(settings), settings.rotation, policy, account.gets_new_token)


def _described(settings: Settings) -> dict[str, object]:
    return {
        "api_key": settings.api_key,
        "login": settings.login,
        "token_lifetime": go_duration(settings.lifetime) if settings.lifetime else "never",
        "auto_renew_token": settings.auto_renew,
        "renew_before": go_duration(settings.renew_before),
    }


def _of_operator(entry: Mapping[str, Any], policy: tuple[str, ...]) -> _User:
    lifetime = entry.get("tokenLifetime", go_duration(0))
    settings = {
        "api_key": entry.get("apiKey", True),
        "login": entry.get("login", False),
        "token_lifetime": "never" if lifetime == go_duration(0) else lifetime,
        "auto_renew_token": entry.get("autoRenewToken", True),
    }
    is_enabled = entry.get("enabled", True)
    return _User(is_enabled if isinstance(is_enabled, bool) else _UNKNOWN, settings, policy=policy)


def _lines(policy: object) -> tuple[str, ...]:
    if isinstance(policy, Unknown):
        return (f"{_UNKNOWN}: {policy}",)
    lines = (", ".join(field.strip() for field in line.split(",")) for line in str(policy).split("\n"))
    return tuple(dict.fromkeys(line for line in lines if line and not line.startswith("#")))


def _map(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _shown(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else "unset" if value is None else str(value)
