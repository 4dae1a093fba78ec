"""The scenario contract."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from depbench.core.component import Component, argument_names
from depbench.core.errors import InputError
from depbench.core.validation import Array, read_only


@dataclass(frozen=True, eq=False)
class Truth:
    """What a scenario knows about its samples. Only oracles receive it."""

    log_ratio: Callable[[Array, Array], Array] | None = None
    """ln f(x, y) - ln f(x) - ln f(y) under dependence: (..., n, dim) arrays to (..., n)."""
    order: int | None = None
    """The number of correlated components, the same for every trial of a grid point."""
    mixing_x: Array | None = None
    """Shape (dim_x, sources), after the trial axis in a batch; correlated sources first."""
    mixing_y: Array | None = None

    def select(self, trials: Any) -> "Truth":
        """The truth of one trial, or of several, of a batch."""
        if self.mixing_x is None or self.mixing_y is None:
            return self
        return replace(self, mixing_x=self.mixing_x[trials], mixing_y=self.mixing_y[trials])


class Sample(NamedTuple):
    """What a scenario returns when it offers truth; a plain ``x, y`` will also do."""

    x: Array
    y: Array
    truth: Truth | None = None

    def select(self, trials: Any) -> "Sample":
        """One trial, or several, of a batch."""
        x, y = read_only(self.x[trials]), read_only(self.y[trials])
        return Sample(x, y, self.truth and self.truth.select(trials))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Scenario(Component):
    """A scenario with its parameters. ``depbench.scenario`` makes one and explains the fields."""

    independent: bool = False
    load: Callable[["Scenario", Path], "Scenario"] | None = None
    """Gives a copy that carries the values of the files it names, found relative to a folder."""

    def draw(self, rng: np.random.Generator, trials: int = 1, *, null: bool = False) -> Sample:
        """A read-only batch of shape (trials, n, dim)."""
        sample = self._draw(rng, trials, null)
        if null and "null" not in self._arguments:
            # x from one draw and y from another: independent, and with the same marginals.
            sample = sample._replace(y=self._draw(rng, trials, null).y)
        if self.task.needs_true_order and (sample.truth is None or sample.truth.order is None):
            raise InputError(f"{self.name} must return Sample(x, y, Truth(order=...)).")
        return sample

    @cached_property
    def _arguments(self) -> tuple[str, ...]:
        return argument_names(self.function)

    def _draw(self, rng: np.random.Generator, trials: int, null: bool) -> Sample:
        offered = {"rng": rng, "trials": trials, "null": null, **self.values}
        arguments = {name: offered[name] for name in self._arguments if name in offered}
        if "trials" in arguments:
            x, y, truth = self._unpack(self.function(**arguments))
        else:
            x, y, truth = _stack([self._unpack(self.function(**arguments)) for _ in range(trials)])
        x, y = self._as_batch(x, "x", trials), self._as_batch(y, "y", trials)
        if x.shape[1] != y.shape[1]:
            raise InputError(f"{self.selector} drew {x.shape[1]} rows of x but {y.shape[1]} of y.")
        return Sample(x, y, truth)

    def _unpack(self, drawn: Any) -> Sample:
        if not isinstance(drawn, tuple | list) or len(drawn) not in (2, 3):
            raise InputError(f"{self.name} returned {type(drawn).__name__}, not the pair x, y.")
        return Sample(*drawn)

    def _as_batch(self, view: Any, name: str, trials: int) -> Array:
        array = np.ascontiguousarray(view, np.complex128 if np.iscomplexobj(view) else np.float64)
        if array.ndim not in (2, 3) or len(array) != trials:
            raise InputError(
                f"{self.selector} drew {name} with shape {array.shape} for {trials} trials; "
                "each trial must have shape (n,) or (n, dim)."
            )
        if not np.isfinite(array).all():
            raise InputError(f"{self.selector} drew a NaN or an infinity in {name}.")
        return read_only(np.atleast_3d(array))


def _stack(samples: list[Sample]) -> Sample:
    x, y, truths = zip(*samples, strict=True)
    truth = truths[0]
    if truth and any(each.order != truth.order for each in truths):
        raise InputError("A scenario's true order must be the same in every trial of a grid point.")
    if truth and truth.mixing_x is not None:
        mixing_x, mixing_y = zip(*((each.mixing_x, each.mixing_y) for each in truths), strict=True)
        truth = replace(truth, mixing_x=np.stack(mixing_x), mixing_y=np.stack(mixing_y))
    return Sample(np.stack(x), np.stack(y), truth)
