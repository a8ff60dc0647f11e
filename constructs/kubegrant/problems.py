"""What is wrong with a user's input, where, and how to mend it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


class KubegrantError(Exception):
    """Bad input, or no answer. Any other exception is a bug in kubegrant."""


@dataclass(frozen=True, slots=True)
class Place:
    file: str | None = None
    line: int | None = None
    path: str = ""

    def __str__(self) -> str:
        position = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return printable(": ".join(part for part in (position, self.path) if part))


@dataclass(frozen=True, slots=True)
class Problem:
    place: Place
    message: str
    remedy: str = ""
    # The section that this was looked up in. If that section has errors of its own, this may be only their echo.
    relies_on: str | None = None

    def __str__(self) -> str:
        return _sentence(self.place, self.message, self.remedy)


@dataclass(frozen=True, slots=True)
class Notice:
    """Worth telling, but no reason to stop."""

    place: Place
    message: str
    remedy: str = ""

    def __str__(self) -> str:
        return _sentence(self.place, self.message, self.remedy)


class SpecError(KubegrantError, ValueError):
    """Every problem of a file, or of a construct's arguments."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(dict.fromkeys(problems), key=lambda p: (p.place.file or "", p.place.line or 0)))
        super().__init__("\n".join(map(str, self.problems)))


def _sentence(place: Place, message: str, remedy: str) -> str:
    text = printable(f"{message}; {remedy}" if remedy else message)
    return f"{place}: {text}" if str(place) else text


def printable(text: str) -> str:
    """The text with line breaks and terminal codes spelt out, so that it can't forge output."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quoted(value: object) -> str:
    """A value as a message shows it."""
    text = repr(str(value)) if isinstance(value, str) else repr(value)
    return text if len(text) <= 100 else f"{text[:97]}..."


def nearest(word: str, known: Iterable[str], *, cutoff: float = 0.6) -> str | None:
    by_folded = {name.lower(): name for name in known}
    matches = get_close_matches(word.lower(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None
