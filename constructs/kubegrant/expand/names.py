"""Readable names that can't collide. They are stored in clusters and in Terraform state, so they never change."""

import hashlib
import json
import re
import unicodedata

_DIGEST_LENGTH = 12
_NAME_LENGTH = 63


def digest(*identity: str) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:_DIGEST_LENGTH]


def slug(text: str, length: int) -> str:
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", unaccented.lower()))[:length].rstrip("-")


def unique_name(role: str, who: str, *, identity: tuple[str, ...]) -> str:
    """The words are for people, and may be cut or empty. The digest of `identity` alone tells names apart."""
    words = slug(f"{slug(role, 30)} {who}", _NAME_LENGTH - _DIGEST_LENGTH - 1)
    return f"{words or 'grant'}-{digest(*identity)}"
