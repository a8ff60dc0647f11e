"""Works out what to take from a local user that stays, with no deploy. Nothing here grants, or signs a token."""

import json
from dataclasses import dataclass, field, replace

from kubegrant.expand.argocd.user_config import config_of
from kubegrant.expand.argocd.users import ArgoCdUser, Settings
from kubegrant.live.argocd_users.decision import is_rotated
from kubegrant.live.argocd_users.live import LiveArgoCd
from kubegrant.live.argocd_users.policy_lines import lines_of, narrowed, text_of
from kubegrant.live.argocd_users.signing import read_entries, time_text, write_entries


@dataclass(frozen=True, kw_only=True)
class Narrowing:
    """The changes to one user, in the order in which they are made. The next run completes an interrupted one."""

    credentials: dict[str, str | None] = field(default_factory=dict)  # of argocd-secret
    config: dict[str, str] = field(default_factory=dict)  # of argocd-cm
    policies: dict[str, str] = field(default_factory=dict)  # of argocd-rbac-cm
    deletes_secret: bool = False
    losses: tuple[str, ...] = ()  # in words; empty if there is nothing to do


def narrowing_of(user: ArgoCdUser, live: LiveArgoCd, owner: str, now: int) -> Narrowing:
    """Returns the changes after which the user has no more than is declared. It ends what a deploy would end."""
    keys, declared, actual = user.keys, user.settings, live.settings(user.name)
    if keys.account not in live.config and keys.enabled not in live.config:
        return Narrowing()
    has_password, has_tokens = keys.password in live.credentials, read_entries(live.credentials.get(keys.tokens, ""))
    secret = live.secrets.get(user.name)
    has_secret = secret is not None and secret.belongs_to(owner)
    # Somebody else's Secret says nothing about our rotation.
    rotated = is_rotated(user.name, declared, live if has_secret else replace(live, secrets={}))
    is_cut_off = rotated or (has_password and actual.may_log_in and not declared.may_log_in)
    ends_tokens = is_cut_off or not declared.has_token
    drops_password = has_password and (rotated or not declared.login)

    credentials: dict[str, str | None] = {}
    if is_cut_off:  # a session of this very second must end too
        credentials[keys.password_time] = time_text(max(now + 1, live.cutoff(user.name)))
    if ends_tokens and has_tokens:
        credentials[keys.tokens] = write_entries(())
    if drops_password:
        credentials[keys.password] = None

    config = {}
    remaining = _within(actual, declared)
    if (remaining.api_key, remaining.login) != (actual.api_key, actual.login):
        config[keys.account] = config_of(replace(user, settings=remaining))[keys.account]
    if remaining.enabled != actual.enabled:
        config[keys.enabled] = json.dumps(False)
    if config or rotated:
        recorded = _within(live.recorded_settings(user.name) or declared, declared)
        config[keys.settings] = replace(recorded, rotation=declared.rotation).to_json()

    lines = lines_of(live.policies.get(keys.policy, ""))
    all_lines = [line for key, text in live.policies.items() if key.endswith(".csv") for line in lines_of(text)]
    kept = narrowed(lines, lines_of(user.policy), all_lines)

    losses = {
        "is disabled": remaining.enabled != actual.enabled,
        "loses `api_key`": remaining.api_key != actual.api_key,
        "loses `login`": remaining.login != actual.login,
        "loses its tokens": ends_tokens and bool(has_tokens or has_secret),
        "loses its sessions": is_cut_off,
        "loses its password": drops_password,
    }
    losses |= {f"loses `{line}`": line not in kept for line in lines}
    losses |= {f"gets `{line}`": True for line in kept if line not in lines}
    return Narrowing(
        credentials=credentials,
        config=config,
        policies={keys.policy: text_of(kept)} if kept != lines else {},
        deletes_secret=ends_tokens and has_secret,
        losses=tuple(loss for loss, applies in losses.items() if applies),
    )


def _within(settings: Settings, limit: Settings) -> Settings:
    return replace(
        settings,
        enabled=settings.enabled and limit.enabled,
        api_key=settings.api_key and limit.api_key,
        login=settings.login and limit.login,
    )
