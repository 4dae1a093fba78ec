"""What detectors, scenarios and null schemes share: a named function with settable parameters."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from depbench.core.capacity import MOST_POINTS, check_points
from depbench.core.errors import InputError, unknown
from depbench.core.parameters import REQUIRED, Parameter
from depbench.core.selectors import Setting, Value, spell, spell_value
from depbench.core.task import Task


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Component:
    name: str
    function: Callable[..., Any]
    parameters: Mapping[str, Parameter]
    tasks: tuple[Task, ...] = ()
    settings: Mapping[str, Setting] = field(default_factory=dict)
    """The parameters that were set; a list is a grid axis."""
    depends: Any = ()
    """A file or a folder, or several, whose contents are part of the store's key."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.selector}>"

    @property
    def task(self) -> Task:
        """A scenario's task, or the first of those that a detector serves."""
        return self.tasks[0]

    def serves(self, task: str) -> bool:
        return any(each.name == task for each in self.tasks)

    @property
    def selector(self) -> str:
        return spell(self.name, self.settings)

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def summary(self) -> str:
        return " ".join(self.doc.partition("\n\n")[0].split())

    @property
    def axes(self) -> dict[str, list[Value]]:
        """The grid's axes. A list of points is one, named for a parameter that tells them apart."""
        return dict(_axis(key, values) for key, values in self._lists.items())

    @property
    def varying(self) -> dict[str, tuple[str, list[Value]]]:
        """For each parameter that the grid sets, its axis and its values along that."""
        return {
            name: (axis, [_named(key, each)[name] for each in values])
            for axis, (key, values) in zip(self.axes, self._lists.items(), strict=True)
            for name in key.split(",")
        }

    @property
    def grid_size(self) -> int:
        return math.prod(map(len, self._lists.values()))

    @property
    def _lists(self) -> dict[str, list[Value]]:
        return {key: value for key, value in self.settings.items() if isinstance(value, list)}

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        """The names of all the function's arguments, settable or not."""
        return argument_names(self.function)

    @cached_property
    def values(self) -> dict[str, Any]:
        """Every parameter's value at this grid point, defaults included."""
        for name in self.varying:
            raise InputError(f"{self.selector} is a grid; give {name} a single value here.")
        values = {name: each.default for name, each in self.parameters.items()} | {**self.settings}
        for name, value in values.items():
            if value is REQUIRED:
                raise InputError(f"{self.name} needs a value for {name}: {self.name}[{name}=...].")
        return values

    def with_params(self, **settings: Any) -> Self:
        """Make a copy with some parameters set.

        Parameters
        ----------
        **settings
            A value for each parameter. A list, range or array of values makes an axis of a grid.

        Returns
        -------
        Self
            The copy. The original does not change.
        """
        check_points(self.name, math.prod(map(_length, {**self.settings, **settings}.values())))
        changed = dict(self.settings)
        for key, value in settings.items():
            shared = [k for k in changed if k != key and {*k.split(",")} & {*key.split(",")}]
            if linked := [k for k in shared if "," in k]:
                key, value = linked[0], self._among_points(linked[0], key, value)
            changed = {k: v for k, v in changed.items() if k == key or k not in shared}
            if isinstance(checked := self._check(key, value), list):
                changed[key] = checked
            else:
                changed = _at(changed, {key: checked})
        return replace(self, settings=changed)

    def with_points(self, points: Iterable[Mapping[str, Any]]) -> Self:
        """Make a copy whose parameters move together, through a list of points.

        Parameters
        ----------
        points : iterable of dict
            The settings at each point, as in ``[{"n": 50, "dim": 5}, {"n": 99, "dim": 9}]``.

        Returns
        -------
        Self
            The copy. Its points make one axis, which is crossed with any other axes.
        """
        points = list(itertools.islice(points, MOST_POINTS + 1))  # It may never end.
        check_points(self.name, len(points))
        if not (
            points and all(isinstance(k, Mapping) and k.keys() == points[0].keys() for k in points)
        ):
            raise InputError(f"{self.name}: each point must be a dictionary with the same keys.")
        names = list(points[0])
        rows = [tuple(each[name] for name in names) for each in points]
        return self.with_params(**{",".join(names): rows if names[1:] else [k for (k,) in rows]})

    def grid(self) -> Iterator[Self]:
        """Go through the points of the grid, with the last axis varying fastest.

        Returns
        -------
        iterator
            A copy for each point, in which every parameter has a single value.
        """
        lists = self._lists
        for point in itertools.product(*lists.values()):
            yield replace(self, settings=_at(self.settings, dict(zip(lists, point, strict=True))))

    def _among_points(self, key: str, name: str, value: Any) -> Setting:
        """The point, or points, at which the axis of a list of points has this value."""
        points = self._lists[key]
        axis, values = _axis(key, points)
        wanted = self._check(name, value)
        chosen = wanted if isinstance(wanted, list) else [wanted]
        if name != axis or any(each not in values for each in chosen):
            raise InputError(
                f"In {self.selector}, {key} move together. Choose among its points, with {axis} "
                f"in {spell_value(values)}, or give new points."
            )
        found = [points[values.index(each)] for each in chosen]
        return found if isinstance(wanted, list) else found[0]

    def _parameter(self, name: str) -> Parameter:
        if name not in self.parameters:
            raise unknown(f"parameter of {self.name}:", name, self.parameters)
        return self.parameters[name]

    def _check_one(self, key: str, value: Any) -> Value:
        parameters = [self._parameter(name) for name in key.split(",")]
        if len(parameters) == 1:
            return parameters[0].check(value, self.name)
        if not isinstance(value, tuple) or len(value) != len(parameters):
            raise InputError(f"{self.name}: {value!r} is not one value for each of {key}.")
        return tuple(k.check(v, self.name) for k, v in zip(parameters, value, strict=True))

    def _check(self, name: str, value: Any) -> Setting:
        if not isinstance(value, list | range | np.ndarray):
            return self._check_one(name, value)
        axis = [self._check_one(name, each) for each in value]
        if not axis or len(set(map(spell_value, axis))) < len(axis):
            problem = "repeats a value" if axis else "is empty"
            raise InputError(f"{self.name}: the axis {name}={spell_value(axis)} {problem}.")
        return axis


def _length(setting: Any) -> int:
    """The number of values that a setting stands for, without listing them."""
    if isinstance(setting, range):  # Its len() may overflow.
        return setting.index(setting[-1]) + 1 if setting else 0
    listed = isinstance(setting, list) or (isinstance(setting, np.ndarray) and setting.ndim > 0)
    return len(setting) if listed else 1


def _named(key: str, value: Any) -> dict[str, Any]:
    return dict(zip(key.split(","), value, strict=True)) if "," in key else {key: value}


def _at(settings: Mapping[str, Setting], point: Mapping[str, Value]) -> dict[str, Setting]:
    """The settings with each of the point's keys held at one value."""
    parts = (_named(k, v) if k in point else {k: v} for k, v in {**settings, **point}.items())
    return {name: value for part in parts for name, value in part.items()}


def _axis(key: str, values: list[Value]) -> tuple[str, list[Value]]:
    for name in key.split(",") if "," in key else ():
        column = [_named(key, each)[name] for each in values]
        if len(set(map(spell_value, column))) == len(column):
            return name, column
    return key, values


def argument_names(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)
