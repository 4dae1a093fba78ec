"""The study that the controls of one tab describe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

from depbench import registry
from depbench.core.detector import Detector
from depbench.core.errors import InputError
from depbench.core.scenario import Scenario
from depbench.core.selectors import Value, parse
from depbench.core.task import DEFAULT_TASK
from depbench.harness.study import Study
from depbench.jupyter.builder.chooser import Chooser
from depbench.jupyter.builder.entries import (
    Entry,
    drawable,
    labelled,
    labelled_detectors,
    typed_selectors,
    written,
)
from depbench.jupyter.form import Form
from depbench.jupyter.offers import components_of
from depbench.registry.resolve import resolve_detector


@dataclass(frozen=True)
class Draft:
    """A valid study. ``keywords`` make it anew, and ``study`` is made of what is already loaded."""

    keywords: dict[str, Any]
    entries: list[Entry]
    study: Study

    @cached_property
    def identity(self) -> object:
        """It changes with any setting, and with a new definition of any entry."""
        return repr(self.keywords), *(each.definition for each in self.entries)


def tasks_of(study: Study) -> list[str]:
    return [*dict.fromkeys(each.task.name for each in study.scenarios.values())]


def tab_key(tasks: Sequence[str]) -> str:
    return " + ".join(tasks)


class Tab:
    """What is chosen for some tasks. It starts from ``first`` if that has them all."""

    def __init__(self, form: Form, tasks: Sequence[str], first: Study | None) -> None:
        self.tasks, self.key = [registry.tasks[each] for each in tasks], tab_key(tasks)
        start = first
        if first is None or not {*tasks} <= {*tasks_of(first)}:
            start = Study(*example) if (example := self.tasks[0].example) else None
        keywords = start.keywords() if start else {}
        common = {k: getattr(first, k) for k in ("trials", "seed", "timeout")} if first else {}
        self.fields = keywords | common
        """Where the controls of the plain fields begin."""

        def chooser(kind: str, catalogue: registry.Catalogue[Any]) -> Chooser:
            if start:
                found = getattr(start, kind)
                given = {k: Entry.of(each, found[k], k) for k, each in keywords[kind].items()}
            else:
                known = [*components_of(catalogue, tasks[0]).items()]
                given = {name: Entry.of(name, each) for name, each in known[:1]}
            return Chooser(form, f"{self.key} {kind}", catalogue, tasks, given)

        self.detectors = chooser("detectors", registry.detectors)
        self.scenarios = chooser("scenarios", registry.scenarios)
        # So that moving a slider runs none of the user's files, and reads no table again.
        self._typed: dict[object, Detector] = {}
        self._checked: dict[tuple[Scenario, str], Scenario] = {}
        self._with_files: dict[Scenario, Scenario] = {}

    def draft(self, typed: str, fields: Mapping[str, Any]) -> Draft:
        """Raises, with the reason, unless the study can run. ``typed`` names more detectors."""
        scenarios = labelled(self.scenarios.entries())
        loaded = written(scenarios, self.loaded)
        tasks = {each.definition.task.name for each in scenarios.values()}
        task = tasks.pop() if len(tasks) == 1 else DEFAULT_TASK  # As in Study.
        more = [self._typed_entry(each, task) for each in typed_selectors(typed)]
        detectors = labelled_detectors([*self.detectors.entries(), *more])
        study = Study(written(detectors, attrgetter("component")), loaded, **fields)
        kinds = {"detectors": detectors, "scenarios": scenarios}
        keywords = {kind: written(each, attrgetter("selector")) for kind, each in kinds.items()}
        return Draft({**keywords, **fields}, [*detectors.values(), *scenarios.values()], study)

    def loaded(self, entry: Entry) -> Scenario:
        """The entry's scenario. Raises unless it can be drawn."""
        definition, label = entry.definition, entry.label or entry.definition.name
        if entry.missing:
            raise InputError(f"{label} needs a value for {', '.join(entry.missing)}.")
        if (key := (definition, entry.selector)) not in self._checked:
            last = replace(entry, definition=self._with_files.get(definition, definition))
            self._checked[key] = self._with_files[definition] = drawable(label, last.component)
        return self._checked[key]

    def works(self, entry: Entry, name: str, value: Value) -> bool:
        """Whether the first point of a scenario's grid can be drawn with this value."""
        try:
            point = next(entry.component.grid())
            self.loaded(replace(entry, settings={**point.settings, name: value}))
        except InputError:
            return False
        return True

    def _typed_entry(self, selector: str, task: str) -> Entry:
        key = selector, task, registry.detectors.defined.get(parse(selector)[0])
        if key not in self._typed:
            self._typed[key] = resolve_detector(selector, task)
        return Entry.of(selector, self._typed[key])
