"""The scenario contract."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from depbench.core.component import Component
from depbench.core.errors import InputError
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Scenario(Component):
    """A way to draw samples, with its parameters set. The decorator `scenario` makes one.

    Attributes
    ----------
    name : str
        The name by which selectors find it.
    selector : str
        The name with the parameters that were set, as in ``"fading[n=100]"``.
    axes : dict
        The values along each axis of its grid.

    Methods
    -------
    draw, with_params, with_points, grid

    Examples
    --------
    >>> @db.scenario
    ... def line(rng, *, n=50, noise=1.0):
    ...     x = rng.normal(size=n)
    ...     return x, x + noise * rng.normal(size=n)
    >>> line.draw(np.random.default_rng(0), trials=3)
    <Sample of x (3, 50, 1), y (3, 50, 1)>
    >>> line.with_params(n=[20, 40]).axes
    {'n': [20, 40]}
    >>> list(line.with_points([{"n": 20, "noise": 0.5}, {"n": 80, "noise": 1.5}]).grid())
    [<Scenario line[n=20,noise=0.5]>, <Scenario line[n=80,noise=1.5]>]
    """

    independent: bool = False
    load: Callable[["Scenario", Path], "Scenario"] | None = None
    """Gives a copy that carries the values of the files it names, found relative to a folder."""
    file_contents: Callable[[Mapping[str, Any]], Mapping[str, str]] | None = None
    """From a grid point's values to a digest of the data behind each that names a file."""
    own_rows: bool = False
    """Its samples are made of the user's own rows, which are published only on request."""

    @property
    def content(self) -> dict[str, Any]:
        """The values that seed this grid point, which are the same wherever its files lie."""
        return {**self.values, **(self.file_contents(self.values) if self.file_contents else {})}

    def draw(self, rng: np.random.Generator, trials: int = 1, *, null: bool = False) -> Sample:
        """Draw a batch of samples. Every parameter must have a single value.

        Parameters
        ----------
        rng : numpy.random.Generator
            The source of all randomness.
        trials : int
            The number of samples.
        null : bool
            Whether to draw them under the null hypothesis, without the dependence.

        Returns
        -------
        Sample
            Its variables are read-only arrays of shape (trials, n, dim).
        """
        sample, task = self._draw(rng, trials, null), self.task
        if null and "null" not in self.arguments:
            if task.inputs != ("x", "y"):
                raise InputError(f"{self.name} must take null, and draw its own null samples.")
            sample = self._unrelated(sample, self._draw(rng, trials, null), rng)
        if task.truth and getattr(sample.truth, task.truth, None) is None:
            inputs = ", ".join(task.inputs)
            raise InputError(f"{self.name} must return Sample({inputs}, Truth({task.truth}=...)).")
        return sample

    def _unrelated(self, first: Sample, second: Sample, rng: np.random.Generator) -> Sample:
        """x from one draw and y from another: independent, and with the same marginals.

        In a design, whose rows are fixed or sorted, a row's place tells its x in any draw. So the
        rows are shuffled too. Otherwise they keep their order, which may be that of a series.
        """
        y, sides = second.y, [np.concatenate([first[k], second[k]]).real for k in (0, 1)]
        fixed = any(map(_has_fixed_column, sides))
        if first.time is not None or first.groups is not None:
            if fixed:
                raise InputError(
                    f"{self.name} has a column that is the same in every draw, in rows with times "
                    "or groups. It must take null, and draw its own null samples."
                )
        elif fixed or any(map(_has_sorted_column, sides)):
            y = read_only(np.stack([rng.permutation(each) for each in y]))
        return first.replace(y=y)

    def _draw(self, rng: np.random.Generator, trials: int, null: bool) -> Sample:
        offered = {"rng": rng, "trials": trials, "null": null}
        arguments = {k: v for k, v in offered.items() if k in self.arguments} | self.values
        calls = 1 if "trials" in arguments else trials
        samples = [self._as_sample(self.function(**arguments)) for _ in range(calls)]
        drawn = samples[0] if "trials" in arguments else Sample.stack(samples)
        views = {k: self._as_batch(drawn.variables[k], k, trials) for k in self.task.inputs}
        if len(rows := {each.shape[1]: name for name, each in views.items()}) > 1:
            counts = " but ".join(f"{count} rows of {name}" for count, name in rows.items())
            raise InputError(f"{self.selector} drew {counts}.")
        labels = {
            name: np.broadcast_to(each, (trials, *rows))
            for name, each in (("time", drawn.time), ("groups", drawn.groups))
            if each is not None
        }
        return drawn.replace(**views, **labels)

    def _as_sample(self, drawn: Any) -> Sample:
        """From a Sample, or from a tuple of the task's inputs that may end with a Truth."""
        inputs = self.task.inputs
        given = (drawn,) if len(inputs) == 1 and isinstance(drawn, np.ndarray) else drawn
        if isinstance(given, tuple | list) and len(given) - len(inputs) in (0, 1):
            given = Sample(**dict(zip((*inputs, "truth"), given, strict=False)))
        if not isinstance(given, Sample) or given.variables.keys() != set(inputs):
            found = repr(drawn) if isinstance(drawn, Sample) else type(drawn).__name__
            raise InputError(
                f"{self.name} returned {found}, not the variables {', '.join(inputs)}."
            )
        return given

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


def _has_fixed_column(draws: Array) -> bool:
    """Whether a column varies along the rows, and is the same in every draw."""
    varies = (draws[0] != draws[0, 0]).any(axis=0) & (draws[0] == draws[-1]).all(axis=0)
    return bool((draws[..., varies] == draws[0][:, varies]).all(axis=(0, 1)).any())


def _has_sorted_column(draws: Array) -> bool:
    """Whether a column only rises, or only falls, in every draw. Most fail on the first."""
    for each in draws[:1], draws:
        rises, falls = ((k(each[:, 1:], each[:, :-1])).any(axis=1) for k in (np.greater, np.less))
        if not (columns := ~(rises & falls).any(axis=0)).any():
            return False
    return bool((columns & (rises | falls).any(axis=0)).any())
