"""The number of rows at which a score reaches a target, such as 80% power."""

from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.score import Estimate, Score
from depbench.core.validation import Array

_NEAREST_TO_ONE = 0.999  # A proportion of 0 or 1 has no probit.


class RowsNeeded(NamedTuple):
    samples: float
    bound: str
    """It is ">" if the curve ends short of the target and "<" if it starts on it: ``samples`` is
    then that end of the grid. Otherwise it is empty."""


def rows_needed(rows: Array, scores: Array, score: Score, target: float) -> RowsNeeded:
    """Where a curve along ``rows`` reaches the target for good. NaN scores are left out."""
    rows, leads = _leads(rows, scores, score, target, _NEAREST_TO_ONE)
    if not len(rows):
        return RowsNeeded(np.nan, "")
    samples = _crossing(rows, leads, np.flatnonzero(leads < 0).max(initial=-1))
    bound = {np.inf: ">", 0: "<"}.get(samples, "")
    return RowsNeeded(float(np.clip(samples, rows[0], rows[-1])), bound)


def rows_interval(rows: Array, curve: Estimate, score: Score, target: float) -> tuple[float, float]:
    """The 95% interval of `rows_needed`. An end that the grid does not hold is 0 or infinite.

    It runs from where the curve's band first touches the target to where it clears it for good.
    """
    ends = np.array([curve.high, curve.low][:: score.sign])
    if score.better == "zero":
        ends = np.array([np.clip(0, curve.low, curve.high), abs(ends).max(0)])
    # A band that reaches 1 allows a rise of any steepness.
    _, hopeful = _leads(rows, ends[0], score, target, 1 - 1e-15)
    rows, wary = _leads(rows, ends[1], score, target, _NEAREST_TO_ONE)
    if not len(rows):
        return np.nan, np.nan
    first = np.flatnonzero(hopeful >= 0).min(initial=len(rows))
    last = np.flatnonzero(wary < 0).max(initial=-1)
    low, high = _crossing(rows, hopeful, first - 1), _crossing(rows, wary, last)
    return float(min(low, rows[-1])), float(max(high, rows[0]))


def _leads(
    rows: Array, scores: Array, score: Score, target: float, most: float
) -> tuple[Array, Array]:
    """The rows that have a score, ascending, and how far each score is beyond the target.

    A proportion is taken as its probit, which for power is close to a line in √n.
    """
    kept = [each for each in np.argsort(rows) if not np.isnan(scores[each])]
    values = np.r_[target, abs(scores[kept]) if score.better == "zero" else scores[kept]]
    if score.bounds == (0, 1):
        most = max(most, 1 - min(target, 1 - target) / 10)
        values = scipy.special.ndtri(np.clip(values, 1 - most, most))
    return rows[kept].astype(float), score.sign * (values[1:] - values[0])


def _crossing(rows: Array, leads: Array, after: int) -> float:
    """Where the lead is 0 between the point ``after`` and the next, interpolated in √n."""
    if after in (-1, len(rows) - 1):
        return 0 if after < 0 else np.inf
    pair = slice(after, after + 2)
    return float(np.interp(0, np.nan_to_num(leads[pair]), np.sqrt(rows[pair])) ** 2)
