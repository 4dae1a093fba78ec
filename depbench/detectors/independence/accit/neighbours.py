"""The evidence that one column is alike at neighbouring values of the other."""

import math

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.column_features import (
    FEWEST_LEVELS,
    RANKS,
    Features,
)
from depbench.numerics.jit import kernel
from depbench.numerics.pairs import pair_at

_NEIGHBOUR_WEIGHT, _NEIGHBOUR_SHIFT = 0.005, 3.0


@kernel
def neighbour_terms(x: Features, y: Features, pairs: Pairs, start: int, stop: int) -> Array:
    """Return the terms for whether y's first cosine is alike at neighbouring values of x.

    These see a function that no fixed number of cosines can. The pairs from ``start`` to ``stop``
    permute the same two columns. Each gets a row: that term, and the same with x and y exchanged.
    """
    left, right, _ = pair_at(pairs, start)
    x_groups, x_scales = x.groups[left], x.scales[left]
    y_groups, y_scales = y.groups[right], y.scales[right]
    n, found = len(x_groups), np.full((stop - start, 2), -np.inf)
    if n == 0 or x.alive[left, -1] == 0 or y.alive[right, -1] == 0:
        return found
    x_cosines, y_cosines, along_x, along_y = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        x_cosines[i] = x.bases[left, x.levels[left, i], RANKS]
        y_cosines[i] = y.bases[right, y.levels[right, i], RANKS]
    for t in range(stop - start):
        along_x[:] = 0.0
        along_y[:] = 0.0
        order = pair_at(pairs, start + t)[2]
        for i in range(n):
            row = np.uint64(order[i])
            along_x[x_groups[i]] += y_cosines[row]
            along_y[y_groups[row]] += x_cosines[i]
        found[t, 0], found[t, 1] = _serial_term(along_x, x_scales), _serial_term(along_y, y_scales)
    return found


@kernel(fastmath={"reassoc"})
def _serial_term(sums: Array, scales: Array) -> float:
    """Return the term for the scaled sums' lag-one product, which is normal under independence."""
    total, neighbours = 0.0, 0
    for group in range(len(sums) - 1):
        total += sums[group] * scales[group] * sums[group + 1] * scales[group + 1]
        neighbours += scales[group + 1] > 0
    return neighbour_term(total, neighbours)


@kernel
def neighbour_term(total: float, neighbours: int) -> float:
    """Return the term for a sum of so many products of neighbours."""
    if neighbours + 1 < FEWEST_LEVELS:
        return -np.inf
    z = total / math.sqrt(neighbours)
    return math.log(_NEIGHBOUR_WEIGHT) + _NEIGHBOUR_SHIFT * (z - _NEIGHBOUR_SHIFT / 2)
