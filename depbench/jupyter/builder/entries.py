"""The detectors and scenarios of a study in the making, each with the selector that finds it."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from depbench.core.component import Component
from depbench.core.errors import InputError, describe
from depbench.core.parameters import REQUIRED
from depbench.core.scenario import Scenario
from depbench.core.seeds import global_streams_kept
from depbench.core.selectors import Setting, file_of, parse, spell
from depbench.harness.written_entries import default_label, written_entries
from depbench.jupyter.arguments import split, split_at_commas
from depbench.registry.resolve import resolve_scenario

T = TypeVar("T")
_MOST_CHECKED = 32  # Of a larger grid, only the corners are drawn.


@dataclass(frozen=True, eq=False)
class Entry:
    source: str
    """The name, or the file and name, that finds it."""
    definition: Any
    """The detector or scenario that was found. Of its settings, only functions count."""
    settings: Mapping[str, Setting]
    label: str | None = None
    """A label of the user's choosing."""

    @classmethod
    def of(cls, selector: str, component: Component, label: str | None = None) -> "Entry":
        """The entry of a component that this selector finds."""
        source, spelt = parse(selector)
        settings = {k: spelt.get(k, v) for k, v in _spellable(component).items()}
        return cls(
            source, component, settings, None if label == default_label(component) else label
        )

    @property
    def selector(self) -> str:
        return spell(self.source, self.settings)

    @cached_property
    def component(self) -> Any:
        functions = {k: v for k, v in self.definition.settings.items() if callable(v)}
        return replace(self.definition, settings=functions).with_params(**self.settings)

    @property
    def missing(self) -> list[str]:
        """The parameters that have neither a default nor a value."""
        given = {name for key in self.component.settings for name in key.split(",")}
        parameters = self.definition.parameters.items()
        return [name for name, each in parameters if each.default is REQUIRED and name not in given]


def _spellable(component: Component) -> dict[str, Setting]:
    return {name: each for name, each in component.settings.items() if not callable(each)}


def labelled(entries: Iterable[Entry]) -> dict[str, Entry]:
    """The entries by label, each once. Of two namesakes, the second is labelled by its selector."""
    found: dict[str, Entry] = {}
    for each in entries:
        label = each.label or default_label(each.component)
        if found.setdefault(label, each).selector != each.selector:
            found[each.selector] = replace(each, label=each.selector)
    return found


def labelled_detectors(entries: Iterable[Entry]) -> dict[str, Entry]:
    """The same, with grids taken apart if a mapping is needed, whose keys would relabel them."""
    found = labelled(entries)
    if not any(each.label for each in found.values()):
        return found
    return labelled(
        replace(each, settings=_spellable(point))
        for each in found.values()
        for point in ([each.component] if each.label else each.component.grid())
    )


def written(entries: Mapping[str, Entry], spelling: Callable[[Entry], T]) -> list[T] | dict[str, T]:
    """The entries as `Study` takes them."""
    components = {label: each.component for label, each in entries.items()}
    return written_entries({label: spelling(each) for label, each in entries.items()}, components)


def typed_selectors(text: str) -> list[str]:
    """The selectors in a text, between commas or spaces. A file's name may hold spaces."""
    pieces = split_at_commas(text)
    whole = {each for each in pieces if os.path.isfile(file_of(each.partition("[")[0]))}
    return [word for each in pieces for word in ([each] if each in whole else split(each))]


def drawable(label: str, scenario: Scenario) -> Scenario:
    """The scenario with its files read, once it has shown that it can draw on its grid."""
    scenario = checked = resolve_scenario(scenario)
    if scenario.grid_size > _MOST_CHECKED:
        ends = {k: v[:: len(v) - 1 or 1] for k, v in scenario.settings.items() if type(v) is list}
        checked = replace(scenario, settings={**scenario.settings, **ends})
    with global_streams_kept():
        for place, point in zip(range(_MOST_CHECKED), checked.grid(), strict=False):
            try:
                point.draw(rng := np.random.default_rng(0))
                if scenario.task.tests and not place:
                    point.draw(rng, null=True)
            except Exception as error:
                where = spell(label, {name: point.settings[name] for name in scenario.varying})
                reason = error if isinstance(error, InputError) else describe(error)
                raise InputError(f"{where} cannot be drawn. {reason}") from error
    return scenario
