"""Finds tasks, detectors, scenarios and the rest by name: in plugins, and in users' files."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, count
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

from depbench.core.detector import Detector
from depbench.core.errors import InputError, unknown
from depbench.core.errors import describe as describe
from depbench.core.null_scheme import NullScheme
from depbench.core.scenario import Scenario
from depbench.core.task import Task
from depbench.registry import hooks

T = TypeVar("T")
IN_SESSION = "python:"
"""The start of a name that `Catalogue.lend_name` gave, which holds in this process only."""


@dataclass
class Catalogue(Generic[T]):
    """Everything of one kind. A name stays with the first plugin that claims it."""

    kind: type[T]
    noun: str
    name_of: Callable[[Any], str] = attrgetter("name")
    installed: dict[str, T] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    """The plugin behind each installed name."""
    defined: dict[str, T] = field(default_factory=dict)
    """What this process decorated; a new definition replaces an older one."""
    lent: dict[str, Any] = field(default_factory=dict)
    """The objects that `lend_name` named. They are found, but never listed."""

    def entries(self) -> dict[str, T]:
        load_plugins()
        return self.installed | {k: v for k, v in self.defined.items() if k not in self.installed}

    def __getitem__(self, name: str) -> T:
        problems = load_plugins()
        if name in self.installed:
            if self.defined.get(name, self.installed[name]) is not self.installed[name]:
                warnings.warn(
                    f"The name {name!r} means the {self.noun} from {self.sources[name]}. "
                    "To use yours, pass the function itself or give it another name.",
                    stacklevel=2,
                )
            return self.installed[name]
        if name in self.defined:
            return self.defined[name]
        if name in self.lent:
            return self.lent[name]
        if name.startswith(IN_SESSION):
            raise InputError(
                f"{name} stood for a {self.noun} of another Python session. Put it in a file, and "
                "name it as FILE.py:NAME."
            )
        error = unknown(self.noun, name, self.entries())
        raise InputError("\n".join([str(error), *problems]))

    def lend_name(self, entry: Any, wanted: str, same: Callable[[Any], bool]) -> str:
        """A name for an object that has none, by which selectors find it from now on.

        It is never given to another object, so a text that holds it keeps its meaning.
        """
        stem = IN_SESSION + re.sub(r"\W+", "_", wanted).strip("_")
        names = chain([stem], (f"{stem}_{number}" for number in count(2)))
        name = next(each for each in names if each not in self.lent or same(self.lent[each]))
        self.lent.setdefault(name, entry)
        return name

    def install(self, entry: object, plugin: str) -> None:
        if not isinstance(entry, self.kind):
            raise TypeError(f"it offers {entry!r}, which is not a {self.kind.__name__}")
        name = self.name_of(entry)
        if self.defined.get(name) is entry:
            del self.defined[name]
        if name in self.installed:
            raise ValueError(f"the {self.noun} name {name!r} is taken by {self.sources[name]}")
        self.installed[name], self.sources[name] = entry, plugin


tasks = Catalogue(Task, "task")
null_schemes = Catalogue(NullScheme, "null scheme")
detectors = Catalogue(Detector, "detector")
scenarios = Catalogue(Scenario, "scenario")
suites = Catalogue(Path, "suite", attrgetter("stem"))


def task_named(name: str) -> Task:
    """Decorators call this while plugins load, so it imports no more of them than it must."""
    if name in tasks.installed:
        return tasks.installed[name]
    offered = []
    for task in chain(hooks.offered_tasks(), tasks.defined.values()):
        if task.name == name:
            return task
        offered.append(task.name)
    raise unknown("task", name, offered)


@cache
def load_plugins() -> list[str]:
    """Load the installed plugins once, ours first. Returns what went wrong with any of them."""
    catalogues: list[Catalogue[Any]] = [tasks, null_schemes, detectors, scenarios, suites]
    receivers = {f"depbench_{each.noun}s".replace(" ", "_"): each.install for each in catalogues}
    return hooks.call_plugins(receivers)
