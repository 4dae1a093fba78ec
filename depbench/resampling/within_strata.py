"""The exact null of x and y that are independent within each stratum, for any detector."""

from functools import partial

import numpy as np
import scipy

from depbench.core.null_scheme import Null, Resamples
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.numerics.covariates import design
from depbench.numerics.scaling import standard_columns
from depbench.resampling.shuffle import INDEPENDENT_ROWS
from depbench.resampling.strata import orders_within

_FEWEST_FOR_MEDIAN = 20
_BORROWED_ROWS = 10  # A stratum's spread is judged as if it had this many typical rows too.
_FEWEST_FOR_SIGN = 8  # The mean size of strata in which a trend's direction can be told.


def strata_null(sample: Sample, strata: Array) -> Null:
    """Permute y within strata that are numbered from 0. One p-value covers three views.

    The values show a curve that runs across the strata. Aligned, they show what the strata's
    levels and spreads would hide. And with y reversed wherever it falls with x, they show trends
    of opposite signs.
    """
    draw, kinds = partial(orders_within, strata), sample.kinds
    x, y = (aligned(design(sample.variables[k], kinds.get(k)), strata) for k in "xy")
    own = Sample(sample.x, sample.y, kinds={k: kinds[k] for k in "xy" if k in kinds})
    parts = [Resamples(own, draw), Resamples(Sample(x, y), draw)]
    if x.shape[1] == y.shape[1] == 1 and len(x) >= _FEWEST_FOR_SIGN * (strata.max() + 1):
        parts.append(_all_rising(x, y, strata))
    return Null(INDEPENDENT_ROWS, parts)


def aligned(view: Array, strata: Array) -> Array:
    """Each column less its stratum's centre, over its stratum's spread."""
    sizes, columns = np.bincount(strata), []
    for column in standard_columns(view).T:
        centres = np.bincount(strata, column) / sizes
        if sizes.min() >= _FEWEST_FOR_MEDIAN and 2 * len(np.unique(column)) > len(column):
            centres = np.array(scipy.ndimage.median(column, strata, np.arange(len(sizes))))
        gaps = (column - centres[strata]).round(12)  # A stratum of one value becomes 0.
        borrowed = _BORROWED_ROWS * (np.abs(gaps).mean() or 1)
        spreads = (np.bincount(strata, np.abs(gaps)) + borrowed) / (sizes + _BORROWED_ROWS)
        columns.append(gaps / spreads[strata])
    return read_only(np.column_stack(columns))


def _all_rising(x: Array, y: Array, strata: Array) -> Resamples:
    """Every resample is turned as the data are, so the test stays exact."""
    across, down = (scipy.stats.rankdata(each[:, 0]) for each in (x, y))
    across -= (np.bincount(strata, across) / np.bincount(strata))[strata]
    ties = np.random.default_rng(0).permutation(len(y))  # Their own order could follow x.
    mirror = np.empty(len(y), np.int64)
    mirror[np.lexsort((ties, down, strata))] = np.lexsort((-ties, -down, strata))

    def turned(orders: Array) -> Array:
        falling = np.array([np.bincount(strata, across * down[each]) < 0 for each in orders])
        return np.where(falling[:, strata], mirror[orders], orders)

    (observed,) = turned(np.arange(len(y))[None])
    places = observed.argsort()
    return Resamples(
        Sample(x, read_only(y[observed])),
        lambda seed, start, count: places[turned(orders_within(strata, seed, start, count))],
    )
