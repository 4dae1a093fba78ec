"""The evidence that one column is alike at neighbouring values of the other."""

import math

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.column_features import Features
from depbench.detectors.independence.accit.families import RANKS
from depbench.detectors.independence.accit.levels import FEWEST_LEVELS
from depbench.numerics.jit import Arrays, kernel

_NEIGHBOUR_WEIGHT, _NEIGHBOUR_SHIFT = 0.005, 3.0


def neighbour_terms(x: Features, y: Features, pairs: Pairs, out: Array) -> None:
    """Write each pair's term for whether y's first cosine is alike at neighbouring values of x.

    It sees a function that no fixed number of cosines can. The second row of ``out`` gets the same
    with x and y exchanged.
    """
    sides = [(k.levels.of_rows, k.levels.groups, k.levels.scales, k.bases) for k in (x, y)]
    sums = np.empty((2, x.levels.groups.shape[1]))
    _neighbour_terms(sides[0], sides[1], pairs[:3], sums, out)


@kernel(fastmath={"reassoc"})
def _neighbour_terms(x: Arrays, y: Arrays, pairs: Arrays, sums: Array, out: Array) -> None:
    (x_levels, x_groups, x_scales, x_bases), (y_levels, y_groups, y_scales, y_bases) = x, y
    left, right, orders = pairs
    n = sums.shape[1]
    for t in range(len(left)):
        a, b, order = left[t], right[t], t % len(orders)
        for i in range(n):
            sums[0, i] = sums[1, i] = 0.0
        for i in range(n):
            row = np.uint64(orders[order, i])
            sums[0, x_groups[a, i]] += y_bases[b, RANKS, y_levels[b, row]]
            sums[1, y_groups[b, row]] += x_bases[a, RANKS, x_levels[a, i]]
        varies = x_bases[a, RANKS, 0] != 0 and y_bases[b, RANKS, 0] != 0
        for side in range(2):
            scales, column = (y_scales, b) if side else (x_scales, a)
            total, neighbours = 0.0, 0
            for group in range(n - 1):
                scale = scales[column, group] * scales[column, group + 1]
                total += sums[side, group] * sums[side, group + 1] * scale
                neighbours += scale > 0
            out[side, t] = neighbour_term(total, neighbours * varies)


@kernel
def neighbour_term(total: float, neighbours: int) -> float:
    """Return the term for a sum of so many products of neighbours, normal under independence."""
    if neighbours + 1 < FEWEST_LEVELS:
        return -np.inf
    z = total / math.sqrt(neighbours)
    return math.log(_NEIGHBOUR_WEIGHT) + _NEIGHBOUR_SHIFT * (z - _NEIGHBOUR_SHIFT / 2)
