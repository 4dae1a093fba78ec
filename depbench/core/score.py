"""The score contract: how a task judges what a detector returned."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from depbench.core.errors import unknown
from depbench.core.validation import Array

Better = Literal["higher", "lower", "zero"]


@dataclass(frozen=True)
class Trials:
    """The outcomes of a study's trials, which a `Score` receives.

    The arrays broadcast to the shape (..., hypothesis, trial).

    Parameters
    ----------
    output : array
        What the detector returned, or -log10 of a p-value that came with it. NaN is no answer.
    truth : array
        The true value that the task names, or NaN.
    pvalue : array
        The p-value, or NaN where there is none.
    status : array
        0 for a trial that is pending, 1 if it was answered, 2 if it failed and 3 if it was skipped.
    null : array of bool
        True for the samples that were drawn under the null hypothesis.
    independent : bool
        Whether the scenario declares that its other samples have no dependence either.
    level : float
        The level at which the score was asked for.
    least_pvalue : array or float
        The least p-value that each detector's resamples can give. It is 0 if there are none.

    Examples
    --------
    >>> output, truth = np.array([[2, 3, 5]]), np.array(3)
    >>> trials = db.Trials(output, truth, np.nan, 1, null=False, independent=False, level=0.05)
    >>> abs(trials.output - trials.truth).tolist()
    [[1, 0, 2]]
    """

    output: Array
    truth: Array
    pvalue: Array
    status: Array
    null: Array
    independent: bool
    level: float
    least_pvalue: Array | float = 0.0


class Estimate(NamedTuple):
    """A score with the ends of its 95% interval."""

    score: Array
    low: Array
    high: Array


class Influence(NamedTuple):
    """A score that is no plain mean, to first order."""

    score: Array
    terms: Array
    """One for each sample. The score moves as the sum, over hypotheses, of their means."""
    bias: Array | float = 0.0


@dataclass(frozen=True)
class Score:
    """One way to judge a detector at a grid point: by default, the mean of a value for each trial.

    Summaries, ranks, paired differences, baselines and axes read nothing else about it.

    Parameters
    ----------
    name : str
        What users give as ``score=``.
    title : str
        What tables and axes call it.
    value : function
        It takes `Trials` and returns each trial's value. Booleans make a proportion, with Wilson's
        interval. Numbers make a mean, with Student's.
    better : "higher", "lower" or "zero"
        Which way is good. For "zero", ranks use the distance from 0 at each grid point.
    bounds : (float, float)
        The least and the most that the score can be.
    unanswered : float, default the worst bound
        What a failed or skipped trial counts as. NaN leaves it out of summaries, and ranks then
        use the worst bound, so that skipping never wins.
    applies : function, default the samples not drawn under the null
        It takes `Trials` and returns a mask of the trials that count.
    root : bool
        Whether the score is the square root of the mean, as a root mean square is.
    at_level : bool
        Whether it depends on the level, which titles then give and axes mark.
    finest_level : function, optional
        It takes `Trials` and returns the lowest level that they resolve at each grid point. Below
        that level the score has no number.
    mark : float, optional
        Another value for axes to mark, such as the score of a guess.
    target : float, optional
        Leaderboards give the number of rows that it takes to reach this value.
    needs_size : bool
        Whether false alarms raise it. A detector with too many then ranks below the others.
    needs_pvalue : bool
        Whether it reads the p-values. The times beside it then include theirs.
    estimate, influence : functions, optional
        They replace ``value`` for a score that is no mean. Both take `Trials`, and return the
        ``Estimate`` and the ``Influence`` of ``depbench.core.score``. They must count unanswered
        trials against the detector themselves.

    Examples
    --------
    >>> def is_close(trials):
    ...     return abs(trials.output - trials.truth) < 0.1
    >>> close = db.Score("close", "Share within 0.1", is_close, better="higher", bounds=(0, 1))
    >>> close.worst
    0
    """

    name: str
    title: str
    value: Callable[[Trials], Array] | None = None
    _: KW_ONLY
    better: Better
    bounds: tuple[float, float] = (-math.inf, math.inf)
    unanswered: float | None = None
    applies: Callable[[Trials], Array] | None = None
    root: bool = False
    at_level: bool = False
    finest_level: Callable[[Trials], Array] | None = None
    mark: float | None = None
    target: float | None = None
    needs_size: bool = False
    needs_pvalue: bool = False
    estimate: Callable[[Trials], Estimate] | None = None
    influence: Callable[[Trials], Influence] | None = None

    def __post_init__(self) -> None:
        if self.better not in get_args(Better):
            raise unknown(f"direction of the score {self.name}:", self.better, get_args(Better))

    @property
    def sign(self) -> int:
        """1 if a higher value ranks first, and otherwise -1."""
        return 1 if self.better == "higher" else -1

    @property
    def ranked_bounds(self) -> tuple[float, float]:
        """The bounds of what is ranked, which is the distance from zero if zero is best."""
        return (0, max(map(abs, self.bounds))) if self.better == "zero" else self.bounds

    @property
    def worst(self) -> float:
        return self.ranked_bounds[self.better != "higher"]

    def resolves(self, trials: Trials) -> Array:
        """The grid points whose trials can tell the score at their level."""
        finest = self.finest_level(trials) if self.finest_level else 0.0
        return np.broadcast_to(finest <= trials.level * (1 + 1e-9), trials.status.shape[:-2])

    def heading(self, level: float) -> str:
        return self.title + f" at level {level:g}" * self.at_level
