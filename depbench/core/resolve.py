"""From what users write (a selector, a file, a function) to a detector or a scenario."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

from depbench.core import registry
from depbench.core.component import Component
from depbench.core.decorators import make_detector, make_scenario
from depbench.core.detector import Detector
from depbench.core.errors import InputError, describe, unknown
from depbench.core.scenario import Scenario
from depbench.core.selectors import parse
from depbench.core.tasks import INDEPENDENCE, Task

Entry: TypeAlias = str | Component | Callable[..., Any]
C = TypeVar("C", bound=Component)

_file_helpers: set[str] = set()
"""The modules that plugin files imported from beside themselves."""


def resolve_detector(entry: Entry, task: Task = INDEPENDENCE, folder: Path = Path()) -> Detector:
    """The detector, which may be a grid. An undecorated function is taken to be of ``task``."""
    return _resolve(entry, registry.detectors, make_detector, task, folder)


def resolve_scenario(entry: Entry, task: Task = INDEPENDENCE, folder: Path = Path()) -> Scenario:
    return _resolve(entry, registry.scenarios, make_scenario, task, folder)


def detector_for(task: Task, entry: Entry | None) -> Detector:
    """The one detector with which to analyse a user's data; the task's default for None."""
    detector = resolve_detector(task.default_detector if entry is None else entry, task)
    if detector.task.name != task.name:
        raise InputError(
            f"{detector.name} is a detector for the {detector.task.name} task. "
            f"For the {task.name} task, try {task.default_detector}."
        )
    return detector


def _resolve(
    entry: Any, catalogue: registry.Catalogue[C], make: Callable[..., C], task: Task, folder: Path
) -> C:
    settings: dict[str, Any] = {}
    found = entry
    if isinstance(entry, str):
        name, settings = parse(entry)
        file, in_file, attribute = name.rpartition(".py:")
        if name.endswith(".py"):
            raise InputError(f"Say which function of {name} is meant, as in {name}:my_function.")
        found = _from_file(folder / f"{file}.py", attribute) if in_file else catalogue[name]
    if not isinstance(found, Component):
        found = make(found, task=task.name)
    if not isinstance(found, catalogue.kind):
        raise InputError(f"{found!r} was given where a {catalogue.noun} belongs.")
    return found.with_params(**settings) if settings else found


def _from_file(path: Path, name: str) -> Any:
    contents = vars(_run_file(path.expanduser()))
    found = {key: each for key, each in contents.items() if callable(each)}
    components = {key: each for key, each in contents.items() if isinstance(each, Component)}
    found |= {key: replace(each, name=key) for key, each in components.items()}
    found |= {each.name: each for each in components.values()}
    if name not in found:
        raise unknown(f"function in {path}:", name, found)
    return found[name]


def _run_file(path: Path) -> ModuleType:
    """Run a file afresh, with the modules beside it, so that every edit is seen."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    registry.load_plugins()
    folder = path.resolve().parent
    while _file_helpers:
        sys.modules.pop(_file_helpers.pop(), None)
    sys.path[:] = [str(folder), *(each for each in sys.path if each != str(folder))]
    sys.path_importer_cache.pop(str(folder), None)
    module = ModuleType(f"_depbench_file_{path.stem}")
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module
    before = set(sys.modules)
    # Bytecode is stamped to the second, which would hide a quick edit to a helper.
    writing, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {path}: {describe(error)}") from error
    finally:
        sys.dont_write_bytecode = writing
        for name in sys.modules.keys() - before:
            top = folder / name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            if top.name != "depbench" and (file == top.with_suffix(".py") or top in file.parents):
                _file_helpers.add(name)
    return module
