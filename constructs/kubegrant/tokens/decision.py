"""Whether a user's token stays, and which others stay listed. Pure, but for the id of a new token."""

from dataclasses import dataclass
from enum import StrEnum

from kubegrant.expand.argocd_accounts import ROTATION, TOKEN, Keys, Settings
from kubegrant.tokens.live import Live
from kubegrant.tokens.signing import Entry, Token, read_entries


class State(StrEnum):
    """What `kubegrant tokens` prints, so these words never change."""

    VALID = "valid"
    DUE = "due"  # works, and the next deploy renews it
    EXPIRED = "expired"
    OUTDATED = "outdated"  # its lifetime or rotation is not the declared one
    REVOKED = "revoked"  # unlisted, or its account was switched off, or its password changed
    KEY_CHANGED = "key-changed"
    MISSING = "missing"
    DISABLED = "disabled"
    NO_TOKEN = "no-token"  # may only log in
    UNDECLARED = "undeclared"  # the cluster still allows what the spec does not
    FOREIGN = "foreign"  # the name is someone else's


@dataclass(frozen=True)
class Decision:
    token: Token | None
    listed: tuple[Entry, ...]
    is_new: bool = False


def current_token(user: str, live: Live) -> Token | None:
    secret = live.secrets.get(user)
    return Token.read(secret.data.get(TOKEN, ""), user) if secret else None


def state_of(user: str, settings: Settings, live: Live, now: int) -> State:
    """Of the token in the Secret of a user that should have one."""
    token = current_token(user, live)
    if token is None:
        return State.MISSING
    if _is_rotated(user, settings, live) or token.entry.lifetime != settings.lifetime:
        return State.OUTDATED
    if token.entry.has_expired(now):
        return State.EXPIRED
    if not token.is_signed_with(live.signing_key):
        return State.KEY_CHANGED
    if token.entry.id not in {entry.id for entry in _working(user, live)}:
        return State.REVOKED
    return State.DUE if settings.auto_renew and token.entry.has_expired(now + settings.renew_before) else State.VALID


def decide(user: str, settings: Settings, live: Live, now: int) -> Decision:
    """The list only ever loses entries or gains a new random one, so no token that died can work again."""
    if not settings.has_token:
        return Decision(None, ())
    token, state = current_token(user, live), state_of(user, settings, live, now)
    listed = _working(user, live)
    # A key may be changed back, so what it signed is unlisted. A rotation ends the tokens that people made, too.
    if _is_rotated(user, settings, live) or (token and not token.is_signed_with(live.signing_key)):
        listed = ()
    if state is State.VALID or (state is State.EXPIRED and not settings.auto_renew):
        return Decision(token, listed)
    # Only a renewal lets our earlier tokens live on.
    overlap = token if state is State.DUE else None
    kept = [entry for entry in listed if not entry.is_ours or (overlap and _was_handed_out(entry, overlap))]
    new = Token.mint(user, live.signing_key, now, settings.lifetime)
    return Decision(new, (*(entry for entry in kept if not entry.has_expired(now)), new.entry), is_new=True)


def _was_handed_out(entry: Entry, current: Token) -> bool:
    """One that is later than the Secret's is from an apply that was cut short."""
    return entry.id == current.entry.id or entry.issued < current.entry.issued


def _working(user: str, live: Live) -> tuple[Entry, ...]:
    """The entries that Argo CD honours. Any other must go before a deploy switches the account on again."""
    if not live.accepts_tokens(user):
        return ()
    entries = read_entries(live.credentials.get(Keys(user).tokens, ""))
    return tuple(entry for entry in entries if entry.issued >= live.password_time(user))


def _is_rotated(user: str, settings: Settings, live: Live) -> bool:
    """The Secret is written last, so it knows best. If it is lost, the account still knows."""
    if secret := live.secrets.get(user):
        return secret.data.get(ROTATION, "") != settings.rotation
    try:
        return Settings.from_json(live.config.get(Keys(user).settings, "")).rotation != settings.rotation
    except (ValueError, TypeError):
        return True
