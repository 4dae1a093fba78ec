"""Work on a table that several steps need, although a detector's call lies between them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

from depbench.core.validation import Array

T = TypeVar("T")

_results: ContextVar[dict[Any, dict[Any, Any]]] = ContextVar("results")


@contextmanager
def sharing_work_on(*tables: Array) -> Iterator[None]:
    """Within the block, a `shared` function runs once on each of these, which must not change."""
    token = _results.set({_identity(each): {} for each in tables})
    try:
        yield
    finally:
        _results.reset(token)


def shared(function: Callable[[Array], T]) -> Callable[[Array], T]:
    """Mark a function of a table whose result nobody writes to."""

    @wraps(function)
    def once(table: Array) -> T:
        known: dict[Any, T] = _results.get({}).get(_identity(table), {})
        if function not in known:
            known[function] = function(table)
        return known[function]

    return once


def _identity(table: Array) -> tuple[Any, ...]:
    """The same for every view of the same cells."""
    return table.ctypes.data, table.shape, table.strides, table.dtype
