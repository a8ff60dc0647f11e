"""Bindings that existed before, under the names that they have."""

from collections.abc import Iterator, Sequence

from kubegrant.expand.outputs import Output
from kubegrant.spec.adopted import AdoptedBinding


def expand_adopted(entries: Sequence[AdoptedBinding]) -> Iterator[Output]:
    yield from ()
