"""How results and study files name what came from the user's Python session."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from depbench import registry
from depbench.core.component import Component
from depbench.core.scenario import Scenario
from depbench.core.selectors import FROM_PYTHON, file_of
from depbench.harness.namesakes import selectors_apart


def with_python_files(sources: Mapping[Component, str]) -> dict[Component, str]:
    """The name that found each component, or else the file in which a reader must define it.

    A bare name would be unknown to the reader, or worse, would find a built-in of that name.
    """
    named = dict(sources)
    namesakes: dict[str, list[Any]] = {}
    for component, source in sources.items():
        known = file_of(source) or _is_installed(component)
        if not known or any(map(callable, component.settings.values())):
            name = source.rpartition(":")[2].replace("<lambda>", "unnamed")
            functions = namesakes.setdefault(name, [])
            if component.function not in functions:
                functions.append(component.function)
            place = functions.index(component.function)
            named[component] = f"{FROM_PYTHON}{place + 1 if place else ''}.py:{name}"
    return named


def findable_selectors(
    sources: Mapping[Component, str], folders: Mapping[Component, Path], from_here: bool
) -> dict[Component, str]:
    """`selectors_apart`, but each is sure to find its component in this process."""
    found = {each: _findable(each, sources[each]) for each in folders}
    selectors = selectors_apart(
        {rest: name for name, rest in found.values()},
        {rest: folders[each] for each, (_, rest) in found.items()},
        from_here=from_here,
    )
    return {each: selectors[rest] for each, (_, rest) in found.items()}


def _findable(component: Component, source: str) -> tuple[str, Component]:
    """A name that finds this very component, and a copy with the settings left to spell.

    A selector cannot hold a function, so a setting that is one goes with the name.
    """
    functions = {k: v for k, v in component.settings.items() if callable(v)}
    rest = replace(
        component, settings={k: v for k, v in component.settings.items() if k not in functions}
    )
    catalogue = catalogue_of(component)
    if not functions and (file_of(source) or is_copy(component, catalogue.entries().get(source))):
        return source, rest

    def same(other: Any) -> bool:
        return is_copy(component, other) and other.settings == functions

    return catalogue.lend_name(replace(component, settings=functions), component.name, same), rest


def catalogue_of(component: Component) -> registry.Catalogue[Any]:
    registry.load_plugins()
    return registry.scenarios if isinstance(component, Scenario) else registry.detectors


def is_copy(component: Component, other: object) -> bool:
    """Setting parameters or loading data makes a copy, which shares the table of parameters."""
    return isinstance(other, Component) and other.parameters is component.parameters


def _is_installed(component: Component) -> bool:
    return is_copy(component, catalogue_of(component).installed.get(component.name))
