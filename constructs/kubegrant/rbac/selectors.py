"""Label selectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

SelectorOperator = Literal["In", "NotIn", "Exists", "DoesNotExist"]


@dataclass(frozen=True, slots=True, order=True)
class Requirement:
    key: str
    operator: SelectorOperator
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        if self.operator in ("Exists", "DoesNotExist"):
            return (self.key in labels) == (self.operator == "Exists")
        return (labels.get(self.key) in self.values) == (self.operator == "In")

    def manifest(self) -> dict[str, Any]:
        return {"key": self.key, "operator": self.operator} | ({"values": list(self.values)} if self.values else {})


@dataclass(frozen=True, slots=True, order=True)
class Selector:
    """All terms must hold, so a selector without terms matches everything."""

    labels: tuple[tuple[str, str], ...] = ()
    expressions: tuple[Requirement, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(labels.get(key) == value for key, value in self.labels) and all(
            requirement.matches(labels) for requirement in self.expressions
        )

    def manifest(self) -> dict[str, Any]:
        terms = {"matchLabels": dict(self.labels), "matchExpressions": [each.manifest() for each in self.expressions]}
        return {key: value for key, value in terms.items() if value}
