"""How each user's token stands, set against the spec."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from kubegrant.expand.argocd_accounts import Account, Keys
from kubegrant.tokens.decision import State, current_token, state_of
from kubegrant.tokens.live import Live
from kubegrant.tokens.planning import Claim, clash_of


@dataclass(frozen=True)
class Status:
    namespace: str
    user: str
    state: State
    secret: str | None
    expires: str | None  # an RFC 3339 time, or "never"

    @property
    def is_fine(self) -> bool:
        return self.state in (State.VALID, State.DISABLED, State.NO_TOKEN)


def statuses(accounts: Sequence[Account], live: Live, owner: str | None, now: int) -> Iterator[Status]:
    """`owner` is None where the Argo CD operator makes the accounts."""
    states = {account.name: _state(account, live, owner, now) for account in accounts}
    for user in sorted({*states, *(_made_by(owner, states, live) if owner else ())}):
        state = states.get(user, State.UNDECLARED)
        token = None if state is State.FOREIGN else current_token(user, live)
        secret, expires = (Keys(user).secret, token.entry.expiry) if token else (None, None)
        yield Status(live.namespace, user, state, secret, expires)


def _made_by(owner: str, declared: Iterable[str], live: Live) -> list[str]:
    """Projects may share the default owner. Where the declared accounts show which state is this one's, that counts."""
    states = {marker.state for user in declared if (marker := live.marker(user)) and marker.owner == owner}
    return [user for state in states or [None] for user in live.users_of(owner, state)]


def _state(account: Account, live: Live, owner: str | None, now: int) -> State:
    user, settings = account.name, account.settings
    if owner and clash_of(user, live, Claim(owner, "", adopts=True)):
        return State.FOREIGN
    if not settings.enabled:
        return State.UNDECLARED if live.is_enabled(user) else State.DISABLED
    if not settings.api_key:
        return State.UNDECLARED if live.accepts_tokens(user) else State.NO_TOKEN
    # The operator renews a token when it expires, and no sooner.
    return state_of(user, settings if owner else replace(settings, renew_before=0), live, now)
