"""The null scheme for series."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from depbench.core.errors import NotApplicable
from depbench.core.null_scheme import Null, Resamples
from depbench.core.sample import Kind, Sample
from depbench.core.validation import Array
from depbench.registry.decorators import null_scheme
from depbench.resampling.series.blocks import block_shifts
from depbench.resampling.series.excursions import excursions
from depbench.resampling.series.innovations import FEWEST_ROWS
from depbench.resampling.series.trend import trendless
from depbench.resampling.series.variable import Profile, Variable
from depbench.resampling.shuffle import IF_INDEPENDENT
from depbench.resampling.strata import orders_within

# Limits on how much the memory that both sides share adds to the variance of a correlation.
_SLIGHT, _MODERATE = 0.3, 2.0
_TREND = 1.0  # The limit on the z-score that a trend on both sides gives a correlation.
_PATTERN = 0.005  # The geometric mean of the p-values that both sides must reach at one period.
_ENOUGH_CYCLES = 7

_SHIFTED = "the rows are a series, so they were shifted in long blocks"
_FILTERED = "the rows are a series, so trends and what their own past predicts did not count"
_AGAINST_TIME = "one variable is time, so the other was set against trendless series like it"


@null_scheme
def series(sample: Sample) -> Null:
    """Shift a few long blocks of rows, after removing what each side's own past predicts.

    Where the two sides share little memory, the values themselves are shifted. Where they share
    much, only their innovations are compared. In between, each side's values are also compared with
    the other's innovations, and one p-value covers the three. Against time itself, a series is
    compared with simulated ones that have its memory and no trend. Needs 20 rows.
    """
    return series_null(sample, *Variable.pair(sample))


def series_null(sample: Sample, x: Variable, y: Variable) -> Null:
    """`series`, given the sample's two variables."""
    if sample.n < FEWEST_ROWS:
        verb = "look like" if sample.time is None else "are"
        raise NotApplicable(
            f"The rows {verb} a series, and {sample.n} are too few to tell dependence from each "
            f"variable's own memory; that takes {FEWEST_ROWS}. " + IF_INDEPENDENT
        )
    if sample.time is not None and (x.is_clock or y.is_clock):
        if sample.categorical:
            return Null(_AGAINST_TIME, [excursions(sample)])
        part = trendless(sample, y if x.is_clock else x, is_x=not x.is_clock)
        return Null(_AGAINST_TIME, [part])
    shifts = partial(block_shifts, sample.n)
    inflation = _inflation(x.profile, y.profile)
    both = x.shows_memory and y.shows_memory
    moderate = inflation.max() < _MODERATE and not _share_a_season(x.profile, y.profile, sample.n)
    if not both or (moderate and _can_shift(x.profile, y.profile, inflation, sample.n)):
        return Null(_SHIFTED, [Resamples(sample, shifts)])
    # In few cycles neither side alone may show its season, so it is removed here, and kept apart.
    if (period := _shared_period(x.profile, y.profile)) * _ENOUGH_CYCLES > sample.n:
        phases = np.arange(sample.n) % period
        x, y, shifts = x.centred_in(phases), y.centred_in(phases), partial(orders_within, phases)
    kinds = sample.kinds
    parts = [sample.replace(x=x.innovations, y=y.innovations, kinds=_without(kinds, "x", "y"))]
    if moderate:
        parts.append(sample.replace(x=x.innovations, kinds=_without(kinds, "x")))
        parts.append(sample.replace(y=y.innovations, kinds=_without(kinds, "y")))
    first = Resamples(parts[0], shifts, about="beyond trends and their own past")
    return Null(_FILTERED, [first, *(Resamples(each, shifts) for each in parts[1:])])


def _inflation(x: Profile, y: Profile) -> Array:
    """What memory adds to n times the variance of each correlation between x's and y's features.

    This is Bartlett's formula, with his weights.
    """
    lags = x.autocorrelations.shape[1]
    weights = 1 - np.arange(1, lags + 1) / (lags + 1)
    return np.maximum(2 * (x.autocorrelations * weights) @ y.autocorrelations.T, 0)


def _can_shift(x: Profile, y: Profile, inflation: Array, n: int) -> bool:
    """Whether the values share so little memory that shifts are safe. Shifts break any trend."""
    trends = np.outer(x.trends, y.trends) * np.sqrt(n / (1 + inflation))
    return bool(inflation[::2, ::2].max() < _SLIGHT and trends.max() < _TREND)


def _share_a_season(x: Profile, y: Profile, n: int) -> bool:
    """Whether both have a wave of one frequency, or a pattern of one period, beyond chance."""
    wave = np.minimum(x.peaks, y.peaks).max() > math.log(n) / 2 + 2
    return bool(wave or _shared_period(x, y))


def _shared_period(x: Profile, y: Profile) -> int:
    """The period with which both sides most clearly repeat a pattern; 0 if chance explains all."""
    pvalues = np.where(np.maximum(x.patterns, y.patterns) < 0.05, x.patterns * y.patterns, 1)
    return int(pvalues.argmin()) + 2 if pvalues.min() < _PATTERN**2 else 0


def _without(kinds: Mapping[str, Sequence[Kind]], *names: str) -> dict[str, Sequence[Kind]]:
    """Innovations are numbers, even those of categories."""
    return {name: each for name, each in kinds.items() if name not in names}
