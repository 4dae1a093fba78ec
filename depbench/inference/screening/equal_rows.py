"""A quick look at many pairs of tied columns, for any sign that their rows are copies.

`repeated_rows.originals` decides, and takes a hundred times as long. Each of its three grounds
starts with a count that is taken here too, and judged more leniently.
"""

import math

import numpy as np
import scipy

from depbench.core.validation import Array
from depbench.numerics.jit import kernel

_CHANCE = 0.006  # Twice that of the full check.


def may_hold_copies(values: Array, a: Array, b: Array) -> Array:
    """False for the pairs of columns a and b that plainly have no copies among their rows."""
    used, places = np.unique([a, b], return_inverse=True)
    columns = values[used]
    levels = np.nan_to_num(scipy.stats.rankdata(columns, "dense", axis=1, nan_policy="omit")) - 1
    zeros = np.where(columns == 0, levels, -1).max(axis=1, initial=-1).astype(np.int64)
    levels, counts = levels.astype(np.int64), np.zeros((len(a), 2, 2))
    first, second = places.reshape(2, -1)
    _count_pairs(levels, levels.argsort(axis=1), zeros, first, second, counts)
    seen, expected = counts.T
    return np.asarray((scipy.special.gammainc(seen, expected) < _CHANCE).any(axis=0))


@kernel
def _count_pairs(
    levels: Array, orders: Array, zeros: Array, a: Array, b: Array, out: Array
) -> None:
    """Write two counts for each pair, each with its mean: of equal neighbours, and of equal rows.

    Levels are -1 in empty cells. If the distinct rows' counts share a factor, the first is inf.
    """
    n = levels.shape[1]
    margins, cells = np.empty((2, n + 1)), np.zeros(n, np.int64)
    for t in range(len(a)):
        first, second = a[t], b[t]
        x_levels, y_levels = _margins(levels[first], levels[second], -1, -1, -1, margins)
        if x_levels > y_levels:
            first, second = second, first
        x, y = levels[first], levels[second]
        rows, together, low, high, last = 0, 0, n, -1, -1
        for i in range(n):
            if x[i] >= 0 and y[i] >= 0:
                together += last >= 0 and x[i] == x[last] and y[i] == y[last]
                rows, low, high, last = rows + 1, min(low, y[i]), max(high, y[i]), i
        _margins(x, y, low, high, zeros[second], margins)
        equal, weighted, factor, start = 0, 0.0, 0, 0
        for stop in range(1, n + 1):
            level = x[orders[first, start]]
            if stop < n and x[orders[first, stop]] == level:
                continue
            for i in orders[first, start:stop]:
                if level >= 0 and y[i] >= 0:
                    before = cells[y[i]]
                    cells[y[i]], equal = before + 1, equal + before
                    if before and margins[1, y[i]]:
                        weighted += before / math.sqrt(margins[0, level] * margins[1, y[i]])
            for i in orders[first, start:stop]:
                factor, cells[y[i]] = 1 if factor == 1 else math.gcd(factor, cells[y[i]]), 0
            start = stop
        out[t, 0, 0], out[t, 0, 1] = together, 2 * equal / max(rows, 1)
        if factor > 1:
            out[t, 0, 0] = np.inf
        out[t, 1, 0], out[t, 1, 1] = _as_poisson(weighted, margins)


@kernel
def _margins(x: Array, y: Array, low: int, high: int, zero: int, out: Array) -> tuple[int, int]:
    """Count the rows at each level of x and y, but for y's three piles; and the levels in use."""
    out[:] = 0.0
    x_levels = y_levels = 0
    for i in range(len(x)):
        if x[i] >= 0 and y[i] >= 0 and y[i] != low and y[i] != high and y[i] != zero:
            x_levels, y_levels = x_levels + (out[0, x[i]] == 0), y_levels + (out[1, y[i]] == 0)
            out[0, x[i]] += 1
            out[1, y[i]] += 1
    return x_levels, y_levels


@kernel
def _as_poisson(weighted: float, margins: Array) -> tuple[float, float]:
    """The weighted count of equal rows and its mean, in units that make the variance the mean."""
    n = margins[0].sum()
    pairs, expected, unit = max(n * (n - 1), 1.0), 1.0, 1.0
    for sizes in margins:
        mean = square = 0.0
        for size in sizes:
            if size > 1:
                mean += math.sqrt(size) * (size - 1) / pairs
                square += (size - 1) / pairs
        if mean == 0:
            return 0.0, 1.0
        expected, unit = expected * mean, unit * (square / mean - mean)
    return (weighted / unit, expected * pairs / 2 / unit) if unit > 0 else (0.0, 1.0)
