"""Questions about access, for a team's own tests. Nothing here needs a cluster."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from kubegrant.analysis.checks import Expectation, expectations, run_checks
from kubegrant.analysis.evaluator import Evaluator
from kubegrant.analysis.explaining import explanation
from kubegrant.analysis.matching import NO, UNKNOWN, YES
from kubegrant.analysis.near_misses import near_misses
from kubegrant.analysis.policy import Source
from kubegrant.analysis.requests import Identity, asker
from kubegrant.expand.loading import LoadedSpec, load
from kubegrant.problems import KubegrantError, Place, SpecError, printable
from kubegrant.sources.reading import from_data, from_spec, policy_of, read_source
from kubegrant.sources.tables import NO_CHECKS, read_checks, spec_expectations
from kubegrant.spec.base import from_python
from kubegrant.spec.checks import Table

__all__ = ["Answer", "Proof", "UnknownAnswer"]


class _App(Protocol):
    @property
    def outdir(self) -> str: ...

    def synth(self) -> None: ...


_Given = str | os.PathLike[str] | Mapping[str, Any] | LoadedSpec | _App


class UnknownAnswer(KubegrantError):
    """The answer depends on something that the sources do not hold. It is raised, so that it can't pass for a no."""


@dataclass(frozen=True, repr=False)
class Answer:
    """True for a yes. A failed assertion shows the evidence."""

    allowed: bool
    explanation: str

    def __bool__(self) -> bool:
        return self.allowed

    def __repr__(self) -> str:
        return f"{'yes' if self.allowed else 'no'}\n{self.explanation}".strip()


class Proof:
    """The policy of some sources, by default the spec file. Later sources are laid over earlier ones.

    A source is a path as `--from` takes it, such a file's content as a dict, what `load` returns, or a cdktf App.
    """

    def __init__(self, *sources: _Given, default_namespace: str | None = None) -> None:
        self._policy = policy_of(_source(each, default_namespace) for each in sources or [load()])
        self._evaluator = Evaluator(self._policy)

    def can(
        self,
        verb: str,
        resource: str,
        *,
        user: str = "",
        groups: Sequence[str] = (),
        namespace: str = "",
        name: str = "",
    ) -> Answer:
        """Raises UnknownAnswer, or KubegrantError for a verb or a resource that does not exist."""
        who, request = _asker(user, groups), self._policy.catalogue.request(verb, resource, namespace, name)
        decision = self._evaluator.decide(who, request)
        if decision.verdict is UNKNOWN:
            raise UnknownAnswer(printable("; ".join(decision.reasons)))
        lines = near_misses(self._evaluator, who, request) if decision.verdict is NO else explanation(decision)
        return Answer(decision.verdict is YES, "\n".join(lines))

    def who_can(self, verb: str, resource: str, *, namespace: str = "", name: str = "") -> set[str]:
        """Subjects such as `Group auditors` and `ServiceAccount shop/ci`. Raises UnknownAnswer if there may be more."""
        found = self._evaluator.who_can(self._policy.catalogue.request(verb, resource, namespace, name))
        if reasons := self._evaluator.why_there_may_be_more(found):
            raise UnknownAnswer(printable("; ".join(reasons)))
        return {str(each.subject) for each in found}

    def verify(
        self,
        checks: str | os.PathLike[str] | Sequence[Mapping[str, Any]] | None = None,
        *,
        user: str = "",
        groups: Sequence[str] = (),
    ) -> None:
        """As `kubegrant verify`. Raises SpecError, with every check that fails or has no answer."""
        who = _asker(user, groups) if user or groups else None
        if checks is None:
            table = spec_expectations(self._policy.specs, self._policy.catalogue, who)
        elif isinstance(checks, str | os.PathLike):
            table = expectations(read_checks(Path(checks)), self._policy.catalogue, who)
        else:
            listed = Table.read(from_python({"checks": checks}, Place(), str)).checks
            table = expectations(listed, self._policy.catalogue, who)
        if not table:
            raise KubegrantError(NO_CHECKS)
        _require(self._evaluator, table)


def enforce_checks(loaded: LoadedSpec) -> None:
    """Raises SpecError for each of the spec's own checks that fails or has no answer. Not public."""
    if loaded.spec.checks:
        policy = policy_of([from_spec(loaded)])
        _require(Evaluator(policy), expectations(loaded.spec.checks, policy.catalogue))


def _require(evaluator: Evaluator, table: Sequence[Expectation]) -> None:
    if problems := [each.problem() for each in run_checks(evaluator, table) if not each.passed]:
        raise SpecError(problems)


def _asker(user: str, groups: Sequence[str]) -> Identity:
    return asker(user, (groups,) if isinstance(groups, str) else tuple(groups))


def _source(given: _Given, default_namespace: str | None) -> Source:
    if isinstance(given, LoadedSpec):
        return from_spec(given)
    if isinstance(given, Mapping):
        return from_data(dict(given), "the given data", default_namespace=default_namespace)
    if not isinstance(given, str | os.PathLike):
        given.synth()
        given = given.outdir
    return read_source(given, default_namespace=default_namespace)
