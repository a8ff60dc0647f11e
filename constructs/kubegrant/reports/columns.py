"""Plain text in columns."""

from collections.abc import Iterable, Sequence

from kubegrant.problems import printable


def columns(rows: Iterable[Sequence[str]]) -> list[str]:
    """One line for each row, safe to print."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
