"""The task contract: a question that detectors answer, and how their answers are judged."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np

from depbench.core.errors import InputError, unknown
from depbench.core.records import MOST_INPUTS
from depbench.core.score import Score

LEVEL = 0.05
"""The default level of a test or a score, and a screen's false discovery rate."""
DEFAULT_TASK = "independence"
"""The task of a detector or a scenario that names none."""
HYPOTHESES = ("null", "dependent")


def real_number(output: Any) -> float:
    """What a detector returned, as a float. Anything but one real number raises."""
    if isinstance(output, np.ndarray) and output.size == 1:
        output = np.nan if np.ma.is_masked(output) else output.item()
    if not isinstance(output, float | Real | np.bool_):
        hint = "; return its .statistic" if hasattr(output, "statistic") else ""
        raise TypeError(f"the detector returned {type(output).__name__}, not a real number{hint}")
    if output != output:
        raise ValueError("the detector returned NaN")
    return float(output)


@dataclass(frozen=True)
class Board:
    """One ranking of a task's detectors, on a part of the task's grid points.

    Parameters
    ----------
    name : str
        What tables call it. No other board may have this name.
    title : str
        Its heading on a leaderboard page.
    columns : (float, float)
        It takes the grid points whose widest input has a number of columns in this range.
    categories : bool, optional
        True keeps only the points with a column of categories, and False only those without.

    Examples
    --------
    >>> narrow = db.Board("narrow", "Up to five columns", columns=(1, 5))
    >>> wide = db.Board("wide", "More than five columns", columns=(6, np.inf))
    >>> task = db.Task("rank", "The rank of a table", scores=[], boards=[narrow, wide])
    >>> [each.name for each in task.boards]
    ['narrow', 'wide']
    """

    name: str
    title: str
    columns: tuple[float, float] = (1, np.inf)
    categories: bool | None = None


@dataclass(frozen=True)
class Task:
    """A question that detectors answer. Nothing else in depbench tells one task from another.

    Parameters
    ----------
    name : str
        What detectors and scenarios give as ``task=``.
    summary : str
        The question in one line, for people to read.
    scores : sequence of Score
        The ways to judge an answer. The first is the default.
    inputs : tuple of str
        The variables of a sample, which a detector takes in this order.
    hypotheses : ("dependent",) or ("null", "dependent")
        The samples that each trial draws. With a null, the task is a test.
    output : str
        What a detector returns, which names its variable in the results.
    read : function
        It turns what a detector returned into a float, or raises with the reason.
    discrete : bool
        Whether the outputs are whole numbers, which figures count and do not bin.
    admit : function, optional
        It raises `NotApplicable` for a sample, or a batch, on which no detector can answer.
    null_scheme : str, optional
        For a test whose null is not plain independence, the only scheme that resamples it. A
        study's permutations go to the detectors that have no p-value of their own.
    truth : str, optional
        The name of the number in every scenario's `Truth` that scores get as ``trials.truth``.
    size : Score, optional
        The rate of false alarms, which leaderboards show and flag.
    boards : sequence of Board, optional
        The separate rankings. By default there is one, with the task's name.
    checks : sequence of functions
        What ``depbench check`` asks of a detector beyond its general checks. Each takes the
        detector, and raises `depbench.conformance.Fault` if it fails.
    probe : str, default the task's first scenario
        The selector of a scenario with plain dependence, from which the checks draw.
    picture : function, default scatter plots of the inputs
        ``picture(figure, sample)`` draws one sample on a matplotlib Figure.
    default_detector : str, optional
        The selector to use on a user's data.
    example : (list of str, str), optional
        The detectors and the scenario with which the study builder starts.
    on_dependent_rows : function, optional
        For a task that is no test: ``(detector, sample, rng)`` gives the detector's output with
        series, groups and copies allowed for. Studies use it unless their sampling is independent.
    from_table : class, optional
        It draws scenarios from a user's own data. It is made of x and y, and then called as
        ``(rng, trials, *, parameters)``. Categories come as indicators, unless it takes ``kinds``.

    Examples
    --------
    >>> bias = db.Score("bias", "Bias", lambda trials: trials.output - trials.truth, better="zero")
    >>> centre = db.Task("centre", "Where values lie", [bias], inputs=("values",), truth="centre")
    >>> @db.detector(task=centre)
    ... def midrange(values):
    ...     return float(values.min() + values.max()) / 2
    >>> midrange([1, 2, 9])
    5.0
    """

    name: str
    summary: str
    scores: Sequence[Score]
    _: KW_ONLY
    inputs: tuple[str, ...] = ("x", "y")
    hypotheses: tuple[str, ...] = ("dependent",)
    output: str = "estimate"
    read: Callable[[Any], float] = real_number
    discrete: bool = False
    admit: Callable[[Any], None] | None = None
    null_scheme: str | None = None
    truth: str | None = None
    size: Score | None = None
    boards: Sequence[Board] | None = None
    checks: Sequence[Callable[[Any], None]] = ()
    probe: str | None = None
    picture: Callable[[Any, Any], None] | None = None
    default_detector: str | None = None
    example: tuple[Sequence[str], str] | None = None
    on_dependent_rows: Callable[[Any, Any, Any], Any] | None = None
    from_table: type | None = None

    def __post_init__(self) -> None:
        for field in ("inputs", "hypotheses"):
            object.__setattr__(self, field, tuple(getattr(self, field)))
        if self.hypotheses not in (HYPOTHESES, HYPOTHESES[1:]):
            raise InputError(f"{self.name}: hypotheses must be {HYPOTHESES} or {HYPOTHESES[1:]}.")
        if self.tests and self.inputs[:2] != ("x", "y"):
            raise InputError(f"{self.name}: the inputs of a test begin with x and y.")
        if not 0 < len(self.inputs) <= MOST_INPUTS:
            raise InputError(f"{self.name}: a task has from 1 to {MOST_INPUTS} inputs.")

    @property
    def tests(self) -> bool:
        """Whether there are null samples, and so thresholds, ROC curves and p-values."""
        return "null" in self.hypotheses

    @property
    def ranked_on(self) -> Sequence[Board]:
        return [Board(self.name, self.summary)] if self.boards is None else self.boards

    def offers(self, score: str | None) -> bool:
        return any(each.name == score for each in self.scores)

    def score(self, name: str | None = None) -> Score:
        """The score of this name, or the default."""
        scores = {each.name: each for each in self.scores}
        if name is not None and name not in scores:
            raise unknown(f"score of the {self.name} task:", name, scores)
        return scores[name] if name else self.scores[0]

    def for_workers(self) -> "Task":
        """Only what a trial's outcome depends on, so that editing a score reruns nothing."""
        kept = ("inputs", "hypotheses", "read", "admit", "truth", "on_dependent_rows")
        return Task(self.name, "", (), **{name: getattr(self, name) for name in kept})


def check_scoring(tasks: Iterable[Task], score: str | None, level: float) -> None:
    """Refuse a score that none of the tasks has, and a level that is no probability."""
    names = dict.fromkeys(each.name for task in tasks for each in task.scores)
    if score is not None and score not in names:
        raise unknown("score", score, names)
    if not 0 < level < 1:
        raise InputError(f"level={level!r} is not strictly between 0 and 1; 0.05 is usual.")
