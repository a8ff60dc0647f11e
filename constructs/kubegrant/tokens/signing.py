"""Tokens as Argo CD signs and lists them."""

import json
import uuid
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

import jwt

from kubegrant.clock import format_time

_ALGORITHM = "HS256"
_ISSUER = "argocd"
_ID_PREFIX = "kubegrant-"  # tells our entries from those that `argocd account generate-token` adds


@dataclass(frozen=True)
class Entry:
    """An item of accounts.NAME.tokens. Argo CD accepts a token only while its id is listed there."""

    id: str
    issued: int
    expires: int | None

    @property
    def is_ours(self) -> bool:
        return self.id.startswith(_ID_PREFIX)

    @property
    def lifetime(self) -> int | None:
        return None if self.expires is None else self.expires - self.issued

    @property
    def expiry(self) -> str:
        return "never" if self.expires is None else format_time(datetime.fromtimestamp(self.expires, UTC))

    def has_expired(self, now: int) -> bool:
        return self.expires is not None and self.expires <= now


def read_entries(listed: str) -> tuple[Entry, ...]:
    """Anyone may have edited the list. Like Argo CD, this takes one that it can't read for an empty one."""
    try:
        return tuple(
            Entry(str(each["id"]), int(each.get("iat", 0)), int(each.get("exp", 0)) or None)
            for each in json.loads(listed)
        )
    except (ValueError, TypeError, KeyError):
        return ()


def write_entries(entries: Iterable[Entry]) -> str:
    """With spaces, which Argo CD leaves out. So after it has written the list, ours differs and takes the key back."""
    return json.dumps([{"id": e.id, "iat": e.issued} | ({"exp": e.expires} if e.expires else {}) for e in entries])


@dataclass(frozen=True)
class Token:
    text: str = field(repr=False)
    entry: Entry

    @classmethod
    def mint(cls, user: str, key: bytes, now: int, lifetime: int | None, cutoff: int = 0) -> Self:
        """The id is random: one that could come up again would bring a revoked token back."""
        issued = max(now, cutoff)  # the clock that set the cutoff may be ahead of ours
        entry = Entry(f"{_ID_PREFIX}{uuid.uuid4()}", issued, issued + lifetime if lifetime else None)
        claims = {"iss": _ISSUER, "sub": _subject(user), "jti": entry.id, "iat": issued, "nbf": now}
        with warnings.catch_warnings(action="ignore"):  # about a short key, which is Argo CD's to choose
            return cls(jwt.encode(claims | ({"exp": entry.expires} if lifetime else {}), key, _ALGORITHM), entry)

    @classmethod
    def read(cls, text: str, user: str) -> Self | None:
        """None unless `text` claims to be a token of `user`. The signature is not checked."""
        try:
            claims = jwt.decode(text, options={"verify_signature": False})
            entry = Entry(str(claims["jti"]), int(claims["iat"]), int(claims.get("exp", 0)) or None)
        except (jwt.PyJWTError, ValueError, TypeError, KeyError):
            return None
        return cls(text, entry) if (claims.get("iss"), claims.get("sub")) == (_ISSUER, _subject(user)) else None

    def is_signed_with(self, key: bytes) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                jwt.api_jws.decode(self.text, key, [_ALGORITHM])
        except jwt.PyJWTError:
            return False
        return True


def _subject(user: str) -> str:
    return f"{user}:apiKey"
