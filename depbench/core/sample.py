"""The sample contract: named variables, what their columns are, and how their rows came about."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from numbers import Number
from typing import Any, Literal, NamedTuple

import numpy as np

from depbench.core.validation import Array, read_only

Kind = Literal["number", "category"]


class Levels(NamedTuple):
    """The labels of a column, in which the code i stands for ``names[i]``."""

    names: tuple[str, ...]
    ordered: bool

    @property
    def kind(self) -> Kind:
        """The codes of ordered labels serve as numbers, and so do those of any two."""
        return "number" if self.ordered or len(self.names) <= 2 else "category"


BOOLEANS = Levels(("False", "True"), ordered=True)


class Truth:
    """What a scenario knows about its samples. Oracles and scores read it.

    Each value becomes an attribute, and a name that was not given reads as None. In a batch, an
    array has a first axis of trials, and anything else holds for every trial.

    Parameters
    ----------
    log_ratio : function, optional
        It maps arrays x and y of shape (..., n, dim) to ln f(x, y) - ln f(x) - ln f(y), of shape
        (..., n), where f is the true density.
    **known
        Any other facts, such as ``order``, the true number of correlated components.

    Examples
    --------
    >>> truth = db.Truth(order=3)
    >>> truth.order, truth.log_ratio
    (3, None)
    """

    def __init__(self, log_ratio: Callable[[Array, Array], Array] | None = None, **known: Any):
        vars(self).update(log_ratio=log_ratio, **known)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return None

    def __repr__(self) -> str:
        return f"Truth({', '.join(k for k, v in vars(self).items() if v is not None)})"

    def select(self, trials: Any) -> "Truth":
        """The truth of one trial, or of several, of a batch."""
        return Truth(**{k: v[trials] if _by_trial(v) else v for k, v in vars(self).items()})

    @staticmethod
    def stack(truths: Sequence["Truth"]) -> "Truth":
        """The truth of a batch, from that of each of its trials."""
        names = dict.fromkeys(name for each in truths for name in vars(each))
        return Truth(**{k: _stacked([getattr(each, k) for each in truths]) for k in names})


class Sample:
    """The variables of one sample, of shape (n, dim), or of a batch, of shape (trials, n, dim).

    It unpacks as its variables and then its truth: ``x, y, truth = sample``.

    Parameters
    ----------
    *variables, **named
        The arrays x, y and z in turn, or the task's inputs by name. Each becomes an attribute.
    truth : Truth, optional
        What the scenario knows about the sample. It may also follow the variables, without a name.
    kinds : mapping, optional
        For a variable that holds categories, "number" or "category" for each of its columns.
    levels : mapping, optional
        For a variable that was given with labels, the labels of each of its columns, or None.
    time : array of shape (n,), optional
        The increasing times at which the rows were taken, if they are a series.
    groups : array of shape (n,), optional
        The group of each row, if the rows are repeated measures of subjects or the like.

    Methods
    -------
    replace, select

    Examples
    --------
    >>> batch = db.Sample(np.zeros((10, 50, 3)), np.ones((10, 50, 1)), db.Truth(order=0))
    >>> x, y, truth = batch.select(0)
    >>> x.shape, truth.order, batch.n
    ((50, 3), 0, 50)
    >>> batch.replace(y=batch.x)
    <Sample of x (10, 50, 3), y (10, 50, 3)>
    """

    __slots__ = ("groups", "kinds", "levels", "time", "truth", "variables")

    def __init__(
        self,
        *variables: Any,
        truth: Truth | None = None,
        kinds: Mapping[str, Sequence[Kind]] | None = None,
        levels: Mapping[str, Sequence[Levels | None]] | None = None,
        time: Any = None,
        groups: Any = None,
        **named: Any,
    ) -> None:
        if len(variables) > 1 and isinstance(variables[-1], Truth | None):
            variables, truth = variables[:-1], variables[-1]
        self.variables: dict[str, Array] = dict(zip("xyzw", variables, strict=False), **named)
        self.truth, self.kinds, self.time, self.groups = truth, kinds or {}, time, groups
        self.levels = levels or {}

    def __getattr__(self, name: str) -> Array:
        if name == "variables" or name not in self.variables:
            raise AttributeError(f"The sample has no variable {name!r}.")
        return self.variables[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self[:])

    def __getitem__(self, index: int | slice) -> Any:
        return (*self.variables.values(), self.truth)[index]

    def __repr__(self) -> str:
        shapes = ", ".join(f"{name} {np.shape(each)}" for name, each in self.variables.items())
        return f"<Sample of {shapes}>"

    @property
    def n(self) -> int:
        """The number of rows."""
        return next(iter(self.variables.values())).shape[-2]

    @property
    def categorical(self) -> list[str]:
        """The names of the variables that hold a category."""
        return [name for name, each in self.kinds.items() if "category" in each]

    def kinds_of(self, name: str) -> Sequence[Kind]:
        """The kind of each of a variable's columns."""
        return self.kinds.get(name) or ("number",) * self.variables[name].shape[-1]

    def levels_of(self, name: str) -> Sequence[Levels | None]:
        """The labels of each of a variable's columns, or None where it had none."""
        return self.levels.get(name) or (None,) * self.variables[name].shape[-1]

    def swapped(self) -> "Sample":
        """x and y exchanged, with their kinds."""
        other = {"x": "y", "y": "x"}
        return Sample(self.y, self.x, kinds={other[k]: each for k, each in self.kinds.items()})

    def replace(self, **changes: Any) -> "Sample":
        """Make a copy with some parts replaced.

        Parameters
        ----------
        **changes
            New variables, or new values for the other parameters of `Sample`.

        Returns
        -------
        Sample
            The copy, which shares the arrays that were not replaced.
        """
        fields = {
            "truth": self.truth,
            "kinds": self.kinds,
            "levels": self.levels,
            "time": self.time,
        }
        return Sample(**{**self.variables, **fields, "groups": self.groups, **changes})

    def select(self, trials: Any) -> "Sample":
        """Take one trial, or several, from a batch.

        Parameters
        ----------
        trials : int, slice, array or None
            An index along the first axis. None turns a single sample into a batch of one.

        Returns
        -------
        Sample
            Those trials, with their truth. Its arrays are read-only.
        """
        chosen = Sample(truth=self.truth and self.truth.select(trials), kinds=self.kinds)
        for name, each in self.variables.items():
            chosen.variables[name] = _at(each, trials)
        chosen.time, chosen.groups = _at(self.time, trials), _at(self.groups, trials)
        return chosen

    @staticmethod
    def stack(samples: Sequence["Sample"]) -> "Sample":
        """A batch of single samples."""
        first, parts = samples[0], [each._arrays() for each in samples]
        arrays: dict[str, Any] = {k: np.stack([each[k] for each in parts]) for k in parts[0]}
        truth = first.truth and Truth.stack([each.truth or Truth() for each in samples])
        return Sample(**arrays, truth=truth, kinds=first.kinds)

    def _arrays(self) -> dict[str, Array]:
        """Everything that has a value for each row."""
        labels = {"time": self.time, "groups": self.groups}
        return self.variables | {k: v for k, v in labels.items() if v is not None}


class _EachTrial:
    """A function, or any other object, for each trial. A call gives each its own trial's data."""

    def __init__(self, items: Sequence[Any] | Array) -> None:
        self._items = np.fromiter(items, object)

    def __getitem__(self, trials: Any) -> Any:
        chosen = self._items[trials]
        return _EachTrial(chosen) if np.ndim(trials) or isinstance(trials, slice) else chosen

    def __call__(self, *batches: Array) -> Array:
        return np.stack([each(*data) for each, *data in zip(self._items, *batches, strict=True)])


def _at(batch: Array | None, trials: Any) -> Any:
    """``batch[trials]``, read-only. A study asks this for every call of a detector."""
    if batch is None:
        return None
    listed = isinstance(trials, np.ndarray) and trials.dtype.kind == "i"
    # ``take`` is four times as quick, but would first copy the whole of a strided array.
    quick = listed and batch.flags.c_contiguous
    return read_only(batch.take(trials, 0) if quick else batch[trials])


def _by_trial(value: Any) -> bool:
    return isinstance(value, _EachTrial) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _stacked(values: list[Any]) -> Any:
    first = values[0]
    if isinstance(first, np.ndarray) and len(set(map(np.shape, values))) == 1:
        return np.stack(values)
    if all(isinstance(each, Number) for each in values):
        return first if len(set(values)) == 1 else np.array(values)
    return first if all(each is first for each in values) else _EachTrial(values)
