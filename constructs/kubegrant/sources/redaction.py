"""Takes the values that Terraform calls sensitive out of a plan or state, before anything else reads it."""

from collections.abc import Iterator
from typing import Any

from kubegrant.text import Unknown


class Redactor:
    """Equal secrets get equal stand-ins, so that one which does not change shows no change."""

    def __init__(self) -> None:
        self._stand_ins: dict[str, Unknown] = {}

    def redact(self, document: dict[str, Any]) -> None:
        """In place, since a plan may be large."""
        for each in document.get("resource_changes") or ():
            change = each["change"]
            # A value that is marked on one side only is as secret on the other.
            for mask in (change.get("before_sensitive"), change.get("after_sensitive")):
                for side in ("before", "after") if _marks_any(mask) else ():
                    change[side] = self._masked(change.get(side), mask)
        for state in (document, document.get("prior_state") or {}):
            for each in state_resources(state):
                if _marks_any(mask := each.get("sensitive_values")):
                    each["values"] = self._masked(each.get("values"), mask)

    def _masked(self, value: Any, mask: Any) -> Any:
        if isinstance(value, dict) and (mask is True or isinstance(mask, dict)):
            return {key: self._masked(item, mask is True or mask.get(key)) for key, item in value.items()}
        if isinstance(value, list) and (mask is True or isinstance(mask, list)):
            masks = [True] * len(value) if mask is True else mask + [False] * len(value)
            return [self._masked(*pair) for pair in zip(value, masks, strict=False)]
        if mask is not True or type(value) is not str or not value:
            return value
        return self._stand_ins.setdefault(value, Unknown(f"(sensitive value {len(self._stand_ins) + 1})", "${unknown}"))


def _marks_any(mask: Any) -> bool:
    if isinstance(mask, dict):
        return any(map(_marks_any, mask.values()))
    return any(map(_marks_any, mask)) if isinstance(mask, list) else mask is True


def state_resources(state: dict[str, Any]) -> Iterator[dict[str, Any]]:
    modules = [(state.get("values") or {}).get("root_module") or {}]
    for module in modules:
        modules += module.get("child_modules", ())
        yield from (each for each in module.get("resources", ()) if each["mode"] == "managed")
