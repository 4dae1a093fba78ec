"""The hooks through which every plugin, built-in or not, adds to depbench, and calling them."""

import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, TypeVar

import pluggy

from depbench.core.detector import Detector
from depbench.core.errors import describe, unknown
from depbench.core.null_scheme import NullScheme
from depbench.core.scenario import Scenario
from depbench.core.task import Task

hookspec = pluggy.HookspecMarker("depbench")

T = TypeVar("T")
Hook = TypeVar("Hook", bound=Callable[[], Any])


def hookimpl(function: Hook) -> Hook:
    """Mark a function through which a plugin offers its parts to depbench.

    The function's module must be named by an entry point in the group ``depbench``.

    Parameters
    ----------
    function : function
        It takes no arguments and returns a list. Its name says of what: ``depbench_detectors``,
        ``depbench_scenarios``, ``depbench_null_schemes``, ``depbench_tasks``, or
        ``depbench_suites`` for the paths of study files.

    Returns
    -------
    function
        The same function.

    Examples
    --------
    >>> @db.detector
    ... def product(x, y):
    ...     return abs((x * y).mean())
    >>> @db.hookimpl
    ... def depbench_detectors():
    ...     return [product]
    >>> depbench_detectors()
    [<Detector product>]
    """
    return pluggy.HookimplMarker("depbench")(function)


@hookspec
def depbench_tasks() -> Iterable[Task]:  # type: ignore[empty-body]
    """Return ``depbench.Task`` objects."""


@hookspec
def depbench_null_schemes() -> Iterable[NullScheme]:  # type: ignore[empty-body]
    """Return null schemes made by ``depbench.null_scheme``."""


@hookspec
def depbench_detectors() -> Iterable[Detector]:  # type: ignore[empty-body]
    """Return detectors made by ``depbench.detector``."""


@hookspec
def depbench_scenarios() -> Iterable[Scenario]:  # type: ignore[empty-body]
    """Return scenarios made by ``depbench.scenario``."""


@hookspec
def depbench_suites() -> Iterable[Path]:  # type: ignore[empty-body]
    """Return the paths of study files in TOML; each is known by its stem."""


def defined_in(package: str, kind: type[T]) -> list[T]:
    """The public objects of one kind in a package's modules."""
    modules = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    named = (item for each in modules for item in vars(import_module(each.name)).items())
    return list(dict.fromkeys(v for k, v in named if isinstance(v, kind) and not k.startswith("_")))


def offered_tasks() -> Iterator[Task]:
    """The tasks of each plugin in turn. A plugin is imported only when its turn comes."""
    for _, point in _entry_points():
        with suppress(Exception, SystemExit):  # `call_plugins` reports a plugin's faults.
            yield from point.load().depbench_tasks()


def call_plugins(receivers: Mapping[str, Callable[[Any, str], None]]) -> list[str]:
    """Pass all that each hook offers, with its package, to the hook's receiver. Returns faults."""
    manager = pluggy.PluginManager("depbench")
    manager.add_hookspecs(sys.modules[__name__])
    problems: list[str] = []

    @contextmanager
    def reporting(plugin: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            problems.append(f"The plugin {plugin} has a fault: {describe(error)}")

    for owner, point in _entry_points():
        with reporting(point.value):
            manager.register(plugin := point.load(), f"{owner}:{point.name}")
            for name in dir(plugin):
                if manager.parse_hookimpl_opts(plugin, name) and name not in receivers:
                    raise unknown("hook", name, receivers)
            if not manager.get_hookcallers(plugin):
                raise ValueError("it has no function marked with depbench.hookimpl")
    for name, receive in receivers.items():
        # Each implementation is called alone, so that one fault cannot hide the other plugins.
        for hook in getattr(manager.hook, name).get_hookimpls():
            with reporting(hook.plugin_name):
                for entry in hook.function():
                    with reporting(hook.plugin_name):
                        receive(entry, hook.plugin_name.partition(":")[0])
    return problems


@cache
def _entry_points() -> list[tuple[str, EntryPoint]]:
    """Each plugin with the package that owns it: ours first, and our tasks before all."""
    points = [(k.dist.name if k.dist else "", k) for k in entry_points(group="depbench")]
    return sorted(points, key=lambda k: (k[0] != "depbench", k[0], k[1].name != "tasks"))
