"""Lets a magic's -d and -s name the notebook's variables, as they name functions in files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from depbench import registry
from depbench.core.selectors import parse
from depbench.workflows.options import StudyOptions

Options = TypeVar("Options", bound=StudyOptions)


def with_variables(options: Options, variables: Mapping[str, Any]) -> Options:
    """The options, in which a name that only the notebook knows finds its function or component."""

    def findable(selector: str, catalogue: registry.Catalogue[Any]) -> str:
        value = variables.get(name := parse(selector)[0])
        if name in catalogue.entries() or not (
            callable(value) or isinstance(value, catalogue.kind)
        ):
            return selector
        lent = catalogue.lend_name(value, name, lambda other: other is value)
        return lent + selector.strip().removeprefix(name)

    return replace(
        options,
        detectors=options.detectors
        and [findable(k, registry.detectors) for k in options.detectors],
        scenarios=options.scenarios
        and [findable(k, registry.scenarios) for k in options.scenarios],
    )
