"""The detector contract."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from depbench.core.answers import Answer, Returns, by_trial, probability, read_answer
from depbench.core.categories import read_sample
from depbench.core.component import Component, argument_names
from depbench.core.errors import NotApplicable
from depbench.core.null_scheme import NullScheme
from depbench.core.pairs import Pairs
from depbench.core.parameters import Parameter
from depbench.core.sample import Kind, Sample
from depbench.core.task import Task
from depbench.core.validation import Array, as_generator, read_only

Generators = Sequence[np.random.Generator]
_SAMPLING = Parameter("sampling", None, str)
_GATHER_VALUES = 2**21  # The most that the fallback for the prepared form copies at once.


@dataclass(frozen=True, eq=False)
class Finding:
    """What an independence detector saw in one sample, for a test's result to report and plot.

    Parameters
    ----------
    description : str
        The form of the dependence, in plain words.
    density : array, optional
        The joint density divided by the product of the marginals, on a grid of quantiles.
    edges : pair of arrays, optional
        The quantiles of x and of y, from 0 to 1, that bound the cells of the grid.
    axes : pair of str, optional
        What the grid's two axes are quantiles of, if not x and y themselves.

    Examples
    --------
    >>> @db.detector(explain=lambda x, y: db.Finding("the two rise together"))
    ... def products(x, y):
    ...     return (x * y).mean()
    >>> x = np.random.default_rng(0).normal(size=30)
    >>> db.independence_test(x, 2 * x, products, n_resamples=99, rng=0).finding
    'the two rise together'
    """

    description: str
    density: Array | None = None
    edges: tuple[Array, Array] | None = None
    axes: tuple[str, str] | None = None


class Resampling(NamedTuple):
    """How a study finds a test's p-values."""

    scheme: NullScheme
    resamples: int
    null_trials: int | None = None
    """Only this many of each grid point's null trials get one, which measures the size alone."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Detector(Component):
    """A detector with its parameters set. The decorator `detector` makes one.

    Call it on a sample to get its output. Each option of the decorator becomes an attribute.

    Attributes
    ----------
    name : str
        The name by which selectors find it.
    selector : str
        The name with the parameters that were set, as in ``"ksg[k=5]"``.

    Methods
    -------
    with_params, with_points, grid

    Examples
    --------
    >>> @db.detector
    ... def moment(x, y, *, power=1):
    ...     return float((x**power * y).mean())
    >>> squared = moment.with_params(power=2)
    >>> squared.selector, squared([1, 3], [1, 1])
    ('moment[power=2]', 5.0)
    >>> [each.selector for each in moment.with_points([{"power": 2}, {"power": 3}]).grid()]
    ['moment[power=2]', 'moment[power=3]']
    """

    returns: Returns | None = None
    batch: bool | Callable[..., Any] = False
    prepare: Callable[..., Any] | None = None
    pvalue: Callable[..., Any] | None = None
    shortcut: Callable[..., Any] | None = None
    explain: Callable[..., Finding] | None = None
    compare: Callable[..., Any] | None = None
    variants: tuple["Detector", ...] = ()
    univariate: bool = False
    complex: bool = False
    categories: bool = False
    min_n: int = 2
    max_n: int | None = None
    ranks_only: bool = False
    oracle: bool = False
    waivers: Mapping[str, str] = field(default_factory=dict)
    resampling: Resampling | None = None
    """Set by a study."""

    def __call__(self, *inputs: Any, rng: Any = None, **params: Any) -> Any:
        """The detector's output on one sample."""
        names = self.task.inputs
        given = (*inputs, *(params.pop(name) for name in names[len(inputs) :] if name in params))
        detector = self.with_params(**params) if params else self
        sample = read_sample(dict(zip(names, given, strict=True)))[0]
        detector.admit(sample)
        returned = detector.evaluate(sample.select(None), [as_generator(rng)] * self.random)
        return returned[0]

    @cached_property
    def random(self) -> bool:
        """Whether the detector takes a generator."""
        return any("rng" in names for names in self._arguments.values())

    @property
    def sampling(self) -> Any:
        """The null scheme that a study's selector gave, as in ``dcor[sampling=auto]``; or None."""
        return None if _SAMPLING.name in self.parameters else self.settings.get(_SAMPLING.name)

    @property
    def test(self) -> Task:
        """The first of its tasks that is a test, if any is."""
        return next((each for each in self.tasks if each.tests), self.task)

    def for_task(self, task: str) -> "Detector":
        """The detector that goes by this name in a task: one of its variants, or itself without."""
        for each in self.variants:
            if each.serves(task):
                return replace(each, name=self.name, settings=self.settings)
        if not self.variants:
            return self
        own = (k for k in self.tasks if not any(each.serves(k.name) for each in self.variants))
        return replace(self, tasks=tuple(own), variants=())

    @property
    def batched(self) -> bool:
        return bool(self.batch or self.prepare)

    @property
    def without_categories(self) -> str:
        """The sentence that refuses categories, and names a detector that takes them."""
        default = self.task.default_detector
        remedy = f"; use {default}" if default not in (None, self.name) else ""
        return f"{self.name} takes numbers only{remedy}."

    def admit(self, sample: Sample) -> None:
        """Raise NotApplicable unless the detector can take a sample, or a batch, like this one."""
        views, n = sample.variables, sample.n
        if self.univariate and any(each.shape[-1] > 1 for each in views.values()):
            widths = " and ".join(f"{name} has {each.shape[-1]}" for name, each in views.items())
            reason = f"takes one column on each side, but {widths}"
        elif not self.complex and "c" in [each.dtype.kind for each in views.values()]:
            reason = "takes real data only, and these are complex"
        elif not self.categories and sample.kinds and sample.categorical:
            name = sample.categorical[0]
            raise NotApplicable(f"{name} holds categories. {self.without_categories}")
        elif n < self.min_n:
            reason = f"needs at least {self.min_n} rows, and there are {n}"
        elif self.max_n is not None and n > self.max_n:
            reason = f"takes at most {self.max_n:,} rows, and there are {n:,}"
        elif self.oracle and sample.truth is None:
            reason = "is an oracle: it runs only in a study, on a scenario that offers its truth"
        else:
            if self.task.admit:
                self.task.admit(sample)
            return
        raise NotApplicable(f"{self.name} {reason}.")

    def evaluate(self, batch: Sample, rngs: Generators = ()) -> Sequence[Any] | Array:
        """What it returns for each trial of a batch, with one generator for each."""
        views, truth = [*batch.variables.values()], batch.truth if self.oracle else None
        if self.prepare:
            trials = np.arange(len(views[0]))
            prepared = [
                self.prepared(each, rngs, batch.kinds.get(name))
                for name, each in batch.variables.items()
            ]
            pairs = Pairs.of(trials, trials, batch.n)
            returned = self._call(self.function, *prepared, pairs, kinds=batch.kinds)
            return by_trial(returned, len(trials))
        if self.batch:
            function = self.function if self.batch is True else self.batch
            returned = self._call(function, *views, rng=rngs, truth=truth, kinds=batch.kinds)
            return by_trial(returned, len(views[0]))
        return [
            self._call(
                self.function,
                *[each[trial] for each in views],
                rng=rngs[trial] if rngs else None,
                truth=truth and truth.select(trial),
                kinds=batch.kinds,
            )
            for trial in range(len(views[0]))
        ]

    def answers(
        self, batch: Sample, rngs: Generators = (), task: Task | None = None
    ) -> list[Answer]:
        """`evaluate`, as a task reads it; by default the detector's first."""
        task, returned = task or self.task, self.evaluate(batch, rngs)
        if task.tests and not self.prepare:
            return [read_answer(each, self.returns, task.read) for each in returned]
        return [Answer(task.read(each)) for each in returned]

    def prepared(
        self, views: Array, rngs: Generators = (), kinds: Sequence[Kind] | None = None
    ) -> Any:
        """Do the work that depends on one variable alone, for views of shape (count, n, dim)."""
        kinds = kinds or ("number",) * views.shape[-1]
        return self._call(self.prepare, views, rng=rngs, kinds=kinds) if self.prepare else views

    def score(
        self,
        x: Any,
        y: Any,
        pairs: Pairs,
        rng: np.random.Generator | None = None,
        others: Sequence[Any] = (),
        kinds: Mapping[str, Sequence[Kind]] | None = None,
        compared_with: float | None = None,
    ) -> Array:
        """The `Answer.evidence` of pairs of prepared variables, for a detector of any form.

        ``others`` are any further inputs, prepared too, whose rows go with those of x. With
        ``compared_with``, all that matters is which statistics reach that value.
        """
        if self.prepare:
            offered = {"kinds": kinds or {}, "compared_with": compared_with}
            return self._call(self.function, x, y, *others, pairs, **offered)
        answers = self.pair_answers(x, y, pairs, rng, others, kinds)
        return np.array([each.evidence for each in answers])

    def pair_answers(
        self,
        x: Array,
        y: Array,
        pairs: Pairs,
        rng: np.random.Generator | None = None,
        others: Sequence[Array] = (),
        kinds: Mapping[str, Sequence[Kind]] | None = None,
    ) -> list[Answer]:
        """What `score` rests on, for a detector that has no prepared form."""
        answers: list[Answer] = []
        step = max(1, _GATHER_VALUES // (x[0].size + y[0].size))
        for start in range(0, len(pairs.left), step):
            chunk = pairs.select(np.arange(start, min(start + step, len(pairs.left))))
            first, *rest = (read_only(each[chunk.left]) for each in (x, *others))
            moved = read_only(y[chunk.right[:, None], chunk.orders])
            batch = Sample(first, moved, *rest, kinds=kinds)
            answers += self.answers(batch, [rng] * len(first) if rng else (), self.test)
        return answers

    def own_pvalue(
        self, sample: Sample, statistic: float, rng: np.random.Generator | None = None
    ) -> float:
        """The detector's own p-value for one sample."""
        if self.pvalue is None:
            raise NotApplicable(f"{self.name} has no p-value of its own; use permutations.")
        offered = {"statistic": statistic, "rng": rng, "kinds": sample.kinds}
        returned = self._call(self.pvalue, *sample.variables.values(), **offered)
        if not isinstance(returned, float):
            returned = read_answer(returned, "pvalue").pvalue
        return probability(returned)

    def finding(self, sample: Sample) -> Finding | None:
        offered = {"kinds": sample.kinds, "levels": sample.levels}
        return self._call(self.explain, sample.x, sample.y, **offered) if self.explain else None

    def _parameter(self, name: str) -> Parameter:
        return (
            self.parameters.get(name, _SAMPLING)
            if name == _SAMPLING.name
            else super()._parameter(name)
        )

    @cached_property
    def _arguments(self) -> dict[Callable[..., Any], tuple[str, ...]]:
        functions = self.function, self.batch, self.prepare, self.pvalue, self.explain
        return {each: argument_names(each) for each in functions if callable(each)}

    def _call(self, function: Callable[..., Any], *data: Any, **offered: Any) -> Any:
        """Call one of the forms with those parameters and extras that it names."""
        offered |= self.values
        names = self._arguments[function][len(data) :]
        return function(*data, **{name: offered[name] for name in names if name in offered})
