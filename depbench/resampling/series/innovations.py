"""What is new in each row of a series: the part that its own past does not predict."""

from collections.abc import Sequence

import numpy as np
import scipy

from depbench.core.validation import Array, read_only
from depbench.numerics.jit import kernel
from depbench.numerics.normal_scores import normal_scores
from depbench.resampling.series.autoregression import (
    Autoregression,
    clock_of,
    fit,
    relative_steps,
    standardised,
)
from depbench.resampling.series.memory import column_memory, rank_features, real_columns
from depbench.resampling.series.seasons import Season, clearest_season

FEWEST_ROWS = 20
"""With fewer, a series' memory can be neither ruled out nor allowed for."""
_MEMORY_LEFT = 0.05
_WINDOW = 41
_LONGEST_STRATIFIED = 6 * _WINDOW  # A longer season changes little within a window.


def innovations(view: Array, time: Array | None = None, key: int = 0) -> Array:
    """Each column's autoregressive residuals, in the shape (n, dim) of the view.

    Residuals that still have memory, as when their spread drifts, are replaced by normal scores of
    their ranks among their neighbours. Uneven steps in time, or a season that changes their
    distribution, would make two series alike at the same rows. So a row is then ranked only among
    those that follow a like step, and are at a like time of the season.

    ``key`` seeds a slight dither, and must differ between the variables of a test.
    """
    steps, rng = relative_steps(time), np.random.default_rng([key, 0x5E71E5])
    given, columns, unsettled = real_columns(view), [], 1
    # A mixture of columns can have memory that none of their own pasts would remove.
    few = [*map(standardised, given)] if 1 < len(given) <= len(view) // 15 + 1 else []
    for k, column in enumerate(given):
        model, memory = whitest_fit(column, steps, rng, few[:k] + few[k + 1 :])
        unsettled = max(unsettled, len(model.coefficients))
        # A value that is common, such as no rain, leaves the season's own pattern as residuals.
        piled = model.season and np.unique(column, return_counts=True)[1].max() > len(column) / 6
        if piled or memory < _MEMORY_LEFT or steps is not None:
            kinds = _kinds(model.residuals, steps, model.season if piled else None)
            columns.append(_local_scores(model.residuals, kinds, rng))
        else:
            columns.append(model.residuals)
    joined = np.stack(columns, axis=1)
    if len(columns) > 1:  # Filled column by column, both sides' first rows would be outliers.
        joined[:unsettled] = joined[rng.integers(unsettled, len(view), unsettled)]
    return read_only(joined.view(np.complex128) if np.iscomplexobj(view) else joined)


def whitest_fit(
    column: Array,
    steps: Array | None,
    rng: np.random.Generator,
    companions: Sequence[Array] = (),
    curves: bool = True,
) -> tuple[Autoregression, float]:
    """A column's autoregression, and the p-value for memory in its residuals.

    The values are tried first, then their logs, then their normal scores, until none is left.
    """
    tried = []
    for transform in standardised, _logs, lambda each: normal_scores(each[:, None])[:, 0]:
        model = fit(transform(column), steps, rng, companions, curves)
        tried.append((model, column_memory(model.residuals)))
        if tried[-1][1] >= _MEMORY_LEFT:
            break
    return max(tried, key=lambda each: each[1])


def _logs(column: Array) -> Array:
    """Logs from the origin that best evens out the changes, so that an offset does not matter."""
    heights = standardised(column)
    heights -= heights.min()

    def misfit(depth: float) -> float:
        logs = np.log(heights + depth)
        changes = np.diff(logs)
        return float(np.log(np.abs(changes - changes.mean()).mean() + 1e-300) + logs[1:].mean())

    typical = np.median(heights[heights > 0]) if heights.any() else 1.0
    return np.log(heights + min(typical * 3.0 ** np.arange(-8, 3), key=misfit))


def _kinds(residuals: Array, steps: Array | None, season: Season | None) -> Array:
    """Labels that are equal for rows after like steps, and at like times of any season."""
    kinds = np.zeros(len(residuals))
    if steps is not None:
        after_gap = np.append(False, steps[:-1] > 1.5)
        kinds = 2 * np.rint(2 * np.log2(steps.clip(1 / 16, 16))) + after_gap
    ticks = np.rint(clock_of(steps, len(residuals))).astype(np.int64)
    season = season or clearest_season(rank_features(residuals), ticks)
    if season and season.period < _LONGEST_STRATIFIED:
        kinds = kinds * _LONGEST_STRATIFIED + season.phases(ticks)
    return kinds


def _local_scores(residuals: Array, kinds: Array, rng: np.random.Generator) -> Array:
    quantiles = rng.uniform(1e-9, 1 - 1e-9, len(residuals))
    for kind in np.unique(kinds):
        rows = kinds == kind
        quantiles[rows] = _local_quantiles(residuals[rows], quantiles[rows])
    return scipy.special.ndtri(quantiles)


@kernel
def _local_quantiles(values: Array, uniforms: Array) -> Array:
    """Each value's rank in a window around it, spread out so that it is uniform in any window."""
    n, size = len(values), min(_WINDOW, len(values))
    quantiles = np.empty(n)
    for i in range(n):
        first, below = min(max(i - size // 2, 0), n - size), 0
        for j in range(first, first + size):
            below += values[j] < values[i]
        quantiles[i] = (below + uniforms[i]) / size
    return quantiles
