"""Parameters, read from a function's signature and checked against its annotations."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from depbench.core.errors import InputError
from depbench.core.selectors import Value, spell_value

REQUIRED: Any = inspect.Parameter.empty
_NOUNS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Range:
    """Bounds on a parameter of a detector or a scenario, to be written in its annotation.

    Parameters
    ----------
    low, high : float
        The least and the greatest value that are allowed.
    strict : bool
        Whether the bounds themselves are refused.

    Examples
    --------
    >>> from typing import Annotated
    >>> @db.scenario
    ... def noisy(rng, *, share: Annotated[float, db.Range(0, 1)] = 0.5): ...
    >>> noisy.with_params(share=2)
    Traceback (most recent call last):
    depbench.core.errors.InputError: noisy: share=2 is not a number between 0 and 1.
    """

    low: float = -math.inf
    high: float = math.inf
    strict: bool = False

    def __contains__(self, value: float) -> bool:
        return self.low < value < self.high if self.strict else self.low <= value <= self.high

    def __str__(self) -> str:
        if self.high == math.inf:
            return f"{'above' if self.strict else 'of at least'} {self.low:,.12g}"
        return f"{'strictly ' * self.strict}between {self.low:,.12g} and {self.high:,.12g}"


Positive = Annotated[float, Range(0, strict=True)]
NonNegative = Annotated[float, Range(0)]
Probability = Annotated[float, Range(0, 1, strict=True)]
Strength = Annotated[float, Range(0, 1)]
Correlation = Annotated[float, Range(-1, 1, strict=True)]
Natural = Annotated[int, Range(1)]
Rows = Annotated[int, Range(4)]
Seed = Annotated[int, Range(0)]


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Value
    annotation: Any = Any
    functions: bool = False
    """Its value may be a function, which selectors and labels then give by its name."""

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        return _describe(self.annotation)

    def check(self, value: object, owner: str) -> Value:
        """The value in the parameter's own type, so that 1 and 1.0 are the same setting."""
        try:
            if self.annotation is not Any:
                return _convert(plain(value, self.functions), self.annotation)
            return _like(plain(value, self.functions), self.default)
        except OverflowError:
            problem = "is too large a number"
        except RecursionError:
            problem = "is nested too deeply"
        except ValueError:
            raise InputError(f"{owner}: {self.name}={value!r} is not {self.allowed}.") from None
        raise InputError(f"{owner}: {self.name} {problem}.")


def read_parameters(
    function: Callable[..., Any], skip: set[str], *, functions: bool = False
) -> dict[str, Parameter]:
    """The arguments of a function that a selector can set."""
    try:
        hints = get_type_hints(function, include_extras=True)
    except (NameError, TypeError):  # Annotations are optional, so unreadable ones check nothing.
        hints = {}
    parameters = {}
    for name, each in inspect.signature(function).parameters.items():
        if name in skip or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            continue
        try:
            default = REQUIRED if each.default is REQUIRED else plain(each.default, functions)
        except (ValueError, OverflowError):  # Such as an array: the function's own business.
            continue
        parameters[name] = Parameter(name, default, hints.get(name, Any), functions)
    return parameters


def plain(value: object, functions: bool = False) -> Value:
    """The value in built-in types; a ValueError if no selector could spell it."""
    if functions and callable(value):
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) is tuple:  # A named tuple would lose its names.
        return tuple(map(plain, value))
    if isinstance(value, int | float) and not math.isfinite(value):  # A vast int overflows.
        raise ValueError
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise ValueError


def _like(value: Value, default: Value) -> Value:
    if isinstance(value, tuple):
        return tuple(_like(each, None) for each in value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    return float(value) if isinstance(default, float) or value != int(value) else int(value)


def _convert(value: Value, annotation: Any) -> Value:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        number: Any = _convert(value, arguments[0])
        if all(number in each for each in arguments[1:] if isinstance(each, Range)):
            return number
    elif origin in (Union, UnionType):
        for option in arguments:
            try:
                return _convert(value, option)
            except ValueError:
                continue
    elif origin is Literal:
        for option in arguments:
            if spell_value(option) == spell_value(value):
                return option
    elif origin is tuple:
        values = value if isinstance(value, tuple) else (value,)
        kinds = arguments[:1] * len(values) if arguments[-1] is Ellipsis else arguments
        return tuple(_convert(each, kind) for each, kind in zip(values, kinds, strict=True))
    elif annotation in (int, float):
        if isinstance(value, int | float) and not isinstance(value, bool):
            converted = annotation(value)
            if annotation is float or converted == value:
                return converted
    elif annotation not in (bool, str, NoneType) or isinstance(value, annotation):
        return _like(value, None)
    raise ValueError


def _describe(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return " ".join([_describe(arguments[0]), *map(str, arguments[1:])])
    if origin in (Union, UnionType):
        return " or ".join(map(_describe, arguments))
    if origin is Literal:
        return f"one of {', '.join(map(spell_value, arguments))}"
    if origin is tuple:
        size = "" if arguments[-1] is Ellipsis else f" of {len(arguments)}"
        return f"a vector{size}, written (a,b), whose entries are each {_describe(arguments[0])}"
    if annotation is NoneType:
        return "none"
    return _NOUNS.get(annotation, "a finite number, text, true, false, none or a tuple of those")
