"""Works out at plan which values Terraform writes for each local user, or why it may write none."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from kubegrant.clock import format_time
from kubegrant.expand.argocd.user_config import config_of
from kubegrant.expand.argocd.users import CONFIG, RBAC_CONFIG, SECRET, SIGNING_KEY, ArgoCdUser, Keys
from kubegrant.expand.names import digest
from kubegrant.live.argocd_users.decision import decide
from kubegrant.live.argocd_users.errors import ArgoCdMissingError
from kubegrant.live.argocd_users.live import LiveArgoCd, OwnerMarker
from kubegrant.live.argocd_users.signing import read_entries, write_entries
from kubegrant.problems import KubegrantError, quoted


@dataclass(frozen=True)
class Claim:
    """The project that wants to manage some local users."""

    owner: str
    state: str  # a digest of where its Terraform state is kept; see state_location.py
    adopts: bool  # whether it may take over users of the same owner that another Terraform state made


def plan_users(users: Sequence[ArgoCdUser], live: LiveArgoCd, claim: Claim, now: int) -> dict[str, str]:
    """Returns the result of the `external` data source, which must be a flat map of text.

    Synthesized stacks refer to its keys, so they never change. `dropped` names the users to revoke, and a change of
    `sweep` makes Terraform revoke them. Each user also has the keys of `_plan_user`, as `NAME.KEY`.

    A user that can't be written fails the plan, unless the plan removes or changes another. That may be a revocation,
    so it goes ahead, and the apply fails for the refused user alone.
    """
    if users:  # nothing may stand in the way of removing the last user
        require_argocd(live)
    declared = {user.name for user in users}
    dropped = [name for name in live.users_of(claim.owner, claim.state) if name not in declared]
    refusals = {user.name: refusal for user in users if (refusal := _refusal(user, live, claim))}
    planned = {user.name: _plan_user(user, live, claim, now) for user in users if user.name not in refusals}
    changed = [user for user in users if user.name in planned and _is_changed(user, planned[user.name], live)]
    if refusals and not dropped and not changed:
        raise KubegrantError("\n".join(dict.fromkeys(refusals.values())))
    planned |= {name: _plan_refused(refusal) for name, refusal in refusals.items()}

    # A sweep records its id in the cluster. So the id changes when there is work, and stays once that is done.
    last_sweep = live.annotations.get(sweep_annotation(claim.owner, claim.state), "")
    result = {"dropped": " ".join(dropped), "sweep": secrets.token_hex(8) if dropped else last_sweep}
    return result | {f"{name}.{key}": value for name, values in planned.items() for key, value in values.items()}


def sweep_annotation(owner: str, state: str) -> str:
    """Returns the key of the annotation on argocd-cm that holds the id of a project's last sweep."""
    return f"kubegrant/sweep-{digest(owner, state)}"


def require_argocd(live: LiveArgoCd) -> None:
    if live.missing:
        raise ArgoCdMissingError(live.namespace, live.missing)


def name_clash(name: str, live: LiveArgoCd, claim: Claim) -> str | None:
    """Returns why the project may not write the user `name`, and the remedy. Returns None if it may."""
    keys, marker, secret = Keys(name), live.marker(name), live.secrets.get(name)
    if marker is not None:
        remedy = f"choose another name, or to take it over, set `owner` to {quoted(marker.owner)}"
        if marker.owner != claim.owner:
            return f"the owner {quoted(marker.owner)} made it; {remedy}"
        if marker.state != claim.state and not claim.adopts:
            return f"another Terraform state made it; {remedy}"
    foreign = [] if marker else [*_unmarked_keys(keys, live)]
    if secret and not secret.belongs_to(claim.owner):
        foreign.append(f"the Secret {keys.secret}")
    if foreign:
        return f"this project did not make {', '.join(foreign)}; choose another name, or remove that"
    return None


def _plan_user(user: ArgoCdUser, live: LiveArgoCd, claim: Claim, now: int) -> dict[str, str]:
    decision = decide(user.name, user.settings, live, now)
    listed = write_entries(decision.listed)
    cutoff = format_time(datetime.fromtimestamp(decision.cutoff, UTC))
    marker = OwnerMarker(claim.owner, claim.state, _revision(user, live, claim, listed, cutoff))
    values = {
        "listed": listed,
        "cutoff": cutoff,
        "marker": marker.to_json(),
        "revision": marker.revision,
        "seen": live.fingerprint(user.name),  # at apply, another fingerprint shows that the plan is stale
        "has_secret": "true" if user.name in live.secrets else "",
        "apply_by": "",  # when a new token expires, after which the plan is stale too
        "refusal": "",
    }
    if token := decision.token:
        values |= {"token": token.text, "expires": str(token.entry.expires or 0), "expiry": token.entry.expiry}
        if decision.is_new and token.entry.expires:
            values["apply_by"] = str(token.entry.expires)
    return values


def _plan_refused(refusal: str) -> dict[str, str]:
    """Returns values that grant nothing, and with which the user's `check` step runs and fails before any write."""
    unused = ("cutoff", "marker", "seen", "has_secret", "apply_by", "token", "expires", "expiry")
    return dict.fromkeys(unused, "") | {"listed": "[]", "revision": secrets.token_hex(8), "refusal": refusal}


def _is_changed(user: ArgoCdUser, planned: Mapping[str, str], live: LiveArgoCd) -> bool:
    """Returns whether the user is deployed already, and the plan changes its settings, tokens or policy."""
    deployed = live.marker(user.name)
    if deployed is None:
        return False
    return planned["revision"] != deployed.revision or user.policy != live.policies.get(user.keys.policy, "")


def _revision(user: ArgoCdUser, live: LiveArgoCd, claim: Claim, listed: str, cutoff: str) -> str:
    """Returns the deployed revision if this plan changes none of the user's keys, and otherwise a new one.

    A new revision makes Terraform check, before it writes, that the plan is not stale.
    """
    deployed = live.marker(user.name)
    if (
        deployed is not None
        and deployed.state == claim.state
        and live.credentials.get(user.keys.tokens) == listed
        and live.credentials.get(user.keys.password_time) == cutoff
        and config_of(user).items() <= live.config.items()
    ):
        return deployed.revision
    return secrets.token_hex(8)


def _refusal(user: ArgoCdUser, live: LiveArgoCd, claim: Claim) -> str | None:
    """Returns why the user can't be written to this Argo CD, or None if it can."""
    if live.operator:
        problem = f"the Argo CD operator owns {live.namespace}/{CONFIG}, and would erase the local users"
        return f"{problem}; set `mode: operator`"
    if clash := name_clash(user.name, live, claim):
        return f"the local user {user.name!r} clashes with one in {quoted(live.namespace)}: {clash}"
    if user.settings.has_token and not live.signing_key:
        return f"{live.namespace}/{SECRET} has no signing key ({SIGNING_KEY}) yet; wait until argocd-server has started"
    return None


def _unmarked_keys(keys: Keys, live: LiveArgoCd) -> Iterator[str]:
    """Yields a description of each key that somebody else wrote for a user that has no readable owner marker."""
    for key in (keys.account, keys.enabled, keys.owner):
        if key in live.config:
            yield f"{key} in {CONFIG}"
    if keys.policy in live.policies:
        yield f"{keys.policy} in {RBAC_CONFIG}"
    if keys.password in live.credentials:
        yield f"{keys.password} in {SECRET}"
    # The list is written before the marker, so a list with an entry of ours is from an interrupted apply.
    entries = read_entries(live.credentials.get(keys.tokens, ""))
    if entries and not any(entry.is_ours for entry in entries):
        yield f"{keys.tokens} in {SECRET}"
