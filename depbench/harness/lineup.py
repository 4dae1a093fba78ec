"""The part of a study that finds its detectors and scenarios, and gives each a label."""

from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from depbench.core.component import Component
from depbench.core.detector import Detector
from depbench.core.errors import InputError, unknown
from depbench.core.scenario import Scenario
from depbench.core.selectors import parse, spell
from depbench.core.task import DEFAULT_TASK
from depbench.harness import limits
from depbench.registry.resolve import Entry, resolve_detector, resolve_scenario

Labelled: TypeAlias = list[tuple[str | None, Entry]]
C = TypeVar("C", bound=Component)
_MOST_DETECTORS = 10_000


class Lineup:
    """Detectors and scenarios by label, with the edits that chose them."""

    trials: int

    def _by_label(self, selectors: Mapping[Component, str]) -> dict[str, dict[str, str]]:
        """The selector behind each label, under "detectors" and under "scenarios"."""
        return {
            kind: {label: selectors[each] for label, each in getattr(self, kind).items()}
            for kind in ("detectors", "scenarios")
        }

    def _build(self, edits: list[tuple[Labelled, Labelled, Path, Set[str]]]) -> None:
        """Start from nothing and apply the edits, which reads again any file that they name."""
        self.detectors: dict[str, Detector] = {}
        self.scenarios: dict[str, Scenario] = {}
        self._sources: dict[Component, str] = {}  # The name, or file and name, that found each.
        self._folders: dict[Component, Path] = {}  # Where the files of each were looked for.
        self._edits = edits[:0]
        for edit in edits:
            self._edit(*edit)

    def _edit(self, detectors: Labelled, scenarios: Labelled, folder: Path, drop: Set[str]) -> None:
        for unused in drop - {*self.detectors, *self.scenarios}:
            raise unknown("label", unused, [*self.detectors, *self.scenarios])
        self.detectors = {k: each for k, each in self.detectors.items() if k not in drop}
        self.scenarios = {k: each for k, each in self.scenarios.items() if k not in drop}
        self._edits = [*self._edits, (detectors, scenarios, folder.absolute(), drop)]
        for label, entry in scenarios:
            scenario = resolve_scenario(entry, folder=folder, trials=self.trials)
            limits.check_names(label or scenario.name, scenario)
            self._add("scenarios", self.scenarios, label or scenario.name, entry, scenario)
        tasks = {each.task.name: each.task for each in self.scenarios.values()}
        task = next(iter(tasks.values())) if len(tasks) == 1 else DEFAULT_TASK
        for label, entry in detectors:
            grid = resolve_detector(entry, task, folder)
            if (count := len(self.detectors) + grid.grid_size) > _MOST_DETECTORS:
                raise InputError(f"{count:,} detectors are above the limit of {_MOST_DETECTORS:,}.")
            as_typed = isinstance(entry, str) and not grid.axes and parse(entry)[0] == grid.name
            for detector in grid.grid():
                own = str(entry).strip() if as_typed else detector.selector
                if label:
                    own = spell(label, {name: detector.settings[name] for name in grid.varying})
                self._add("detectors", self.detectors, own, entry, detector)
        chosen = (*self.detectors.values(), *self.scenarios.values())
        self._folders = {each: self._folders.get(each, folder.absolute()) for each in chosen}
        _check_tasks(self.detectors, self.scenarios, "detector", "scenario")
        _check_tasks(self.scenarios, self.detectors, "scenario", "detector")
        limits.check_size(self.detectors, self.scenarios, self.trials)

    def _add(self, kind: str, chosen: dict[str, C], label: str, entry: Entry, component: C) -> None:
        if label in chosen:
            raise InputError(
                f"Two {kind} have the label {label!r}. Pass a mapping from label to entry, "
                "with a label of its own for each."
            )
        _ = next(component.grid()).values  # Raises if a parameter has no value.
        chosen[label] = component
        self._sources[component] = parse(entry)[0] if isinstance(entry, str) else component.name


def _check_tasks(
    own: Mapping[str, Component], others: Mapping[str, Component], noun: str, other: str
) -> None:
    if not own:
        raise InputError(f"A study needs at least one {noun}.")
    tasks = {task.name for each in others.values() for task in each.tasks}
    for label, each in own.items():
        if tasks and not any(map(each.serves, tasks)):
            raise InputError(
                f"{label} is a {noun} of the {each.task.name} task, and the study has no {other} "
                "of that task."
            )


def with_labels(entries: Any) -> Labelled:
    if isinstance(entries, Mapping):
        if not all(isinstance(label, str) and label.strip() for label in entries):
            raise InputError(f"Each label must be text; they are {list(entries)!r}.")
        return list(entries.items())
    if isinstance(entries, Iterable) and not isinstance(entries, str):
        return [(None, each) for each in entries]
    return [(None, entries)]
