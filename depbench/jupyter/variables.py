"""Lets a magic name the notebook's functions, scenarios and studies, as a command names files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from depbench import registry
from depbench.core.scenario import Scenario
from depbench.core.selectors import parse
from depbench.harness.study import Study
from depbench.workflows.options import StudyOptions

Options = TypeVar("Options", bound=StudyOptions)


def with_variables(options: Options, variables: Mapping[str, Any]) -> Options:
    """The options, in which each name that only the notebook knows finds its variable."""

    def each_of(selectors: list[str] | None, catalogue: registry.Catalogue[Any]) -> Any:
        return selectors and [findable(each, catalogue, variables) for each in selectors]

    source = options.source
    value = variables.get((source or "").partition("[")[0])
    if source and isinstance(value, Scenario):
        source = findable(source, registry.scenarios, variables)
    elif source in variables and isinstance(value, Study):
        source = registry.suites.lend_name(value, str(source), lambda other: other is value)
    return replace(
        options,
        source=source,
        detectors=each_of(options.detectors, registry.detectors),
        scenarios=each_of(options.scenarios, registry.scenarios),
    )


def findable(
    selector: str, catalogue: registry.Catalogue[Any], variables: Mapping[str, Any]
) -> str:
    """The selector, under a lent name if its own is that of a variable and of nothing else."""
    value = variables.get(name := parse(selector)[0])
    if name in catalogue.entries() or not (callable(value) or isinstance(value, catalogue.kind)):
        return selector
    lent = catalogue.lend_name(value, name, lambda other: other is value)
    return lent + selector.strip().removeprefix(name)
