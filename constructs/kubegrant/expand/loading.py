"""From a file to a spec that is known to be sound."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kubegrant import settings
from kubegrant.expand.blueprint import Blueprint, expand
from kubegrant.problems import Place, Problem, SpecError
from kubegrant.spec.base import from_python
from kubegrant.spec.document import Spec, read_spec, says_nothing
from kubegrant.spec.files import EMPTY_REMEDY, read_spec_file
from kubegrant.spec.tree import Entries


@dataclass(frozen=True)
class LoadedSpec:
    """What `load` returns, to be handed to the five stacks' constructs. Its attributes are not public."""

    spec: Spec
    blueprint: Blueprint


def load(source: str | os.PathLike[str] | Mapping[str, Any] | None = None) -> LoadedSpec:
    """Reads a spec: a file (by default `$KUBEGRANT_CONFIG`, else `kubegrant.yaml`), or its sections as literal data.

    Raises SpecError, with every problem.
    """
    if isinstance(source, Mapping):
        return _checked(from_python(source, Place(), str), [])
    return _checked(*read_spec_file(settings.spec_path(source)))


def _checked(source: Entries, problems: list[Problem]) -> LoadedSpec:
    if says_nothing(source):
        raise SpecError([Problem(source.place, "the spec has no section", EMPTY_REMEDY)])
    reading = read_spec(source)
    problems = [*problems, *reading.problems]
    try:
        blueprint = expand(reading.spec, settings.now())
    except SpecError as error:
        problems += [each for each in error.problems if each.relies_on not in reading.damaged_sections]
    if problems:
        raise SpecError(problems)
    return LoadedSpec(reading.spec, blueprint)
