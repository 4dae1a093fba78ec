"""The values that the builder's controls offer for a parameter."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from depbench.core.errors import InputError
from depbench.core.parameters import REQUIRED, Parameter, Range
from depbench.core.selectors import Value

_MANTISSAS = (1, 1.5, 2, 3, 5, 7)
_REACH = 30  # A slider runs from this many times less than the default to as many times more.
_SWEPT = 6
_MOST_TRIED = 14
_USUAL = 10  # Where the sweep of a number that has no value is centred.


def choices(parameter: Parameter) -> list[Value]:
    """All the values of a Literal or boolean parameter, or an empty list for any other."""
    if get_origin(parameter.annotation) is Literal:
        return list(get_args(parameter.annotation))
    return [False, True] if isinstance(parameter.default, bool) else []


def slider_steps(parameter: Parameter, value: Any) -> list[Any]:
    """Round values that the parameter accepts, and ``value``. Empty unless it is a number."""
    if type(value) not in (int, float) or type(parameter.default) not in (int, float):
        return []
    default: Any = parameter.default
    whole = isinstance(default, int)
    bounds = next((k for k in get_args(parameter.annotation) if isinstance(k, Range)), Range())
    if math.isfinite(width := bounds.high - bounds.low) and width <= 20:
        steps = [bounds.low + width * step / 20 for step in range(21)]
    else:
        centre = abs(default) or 1
        powers = range(math.floor(math.log10(centre)) - 2, math.floor(math.log10(centre)) + 3)
        steps = [each * 10.0**power for power in powers for each in _MANTISSAS]
        steps = [math.copysign(k, default) for k in steps if 1 / _REACH <= k / centre <= _REACH]
        steps += [0] * (not whole or default < 10)
    rounded = (round(each) if whole else float(f"{each:.6g}") for each in steps)
    return sorted({value, default, *_valid(parameter, rounded)})


def sweep(parameter: Parameter, value: Any, works: Callable[[Value], bool]) -> list[Value]:
    """The values that a new sweep starts with: every choice, or a few steps around ``value``.

    Steps for which ``works`` fails are left out, since parameters limit each other.
    """
    if options := choices(parameter):
        return options
    if type(parameter.default) not in (int, float) and (number := _as_number(parameter)):
        parameter, value = number, value if type(value) in (int, float) else number.default
    if not (steps := slider_steps(parameter, value)):
        return [] if value is None or value is REQUIRED else [value]
    stride, place = 2 if len(steps) >= 2 * _SWEPT else 1, steps.index(value)
    nearest = sorted(range(place % stride, len(steps), stride), key=lambda k: abs(k - place))
    tried = [steps[each] for each in nearest[:_MOST_TRIED]]
    return sorted([*islice(filter(works, tried), _SWEPT)] or tried[:_SWEPT])


def _as_number(parameter: Parameter) -> Parameter | None:
    """The parameter with a number as its default, if it is declared as one, or as one or None."""
    kinds = [parameter.annotation]
    if get_origin(parameter.annotation) in (Union, UnionType):
        kinds = [each for each in get_args(parameter.annotation) if each is not NoneType]
    if len(kinds) > 1 or (*get_args(kinds[0]), kinds[0])[0] not in (int, float):
        return None
    number = replace(parameter, annotation=kinds[0])
    usual = next(_valid(number, [_USUAL, 1, 0.5, 0]), None)
    return None if usual is None else replace(number, default=usual)


def _valid(parameter: Parameter, values: Iterable[Value]) -> Iterator[Value]:
    for value in values:
        with suppress(InputError):
            yield parameter.check(value, "")
