"""The evidence of dependence between a category and a number, or between two categories.

A category's features are the indicators of its levels, made orthonormal. A block's sum of squared
correlations is then the variance that group means explain, or χ² / n, whatever the labels' order.
"""

import math
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.detectors.independence.accit.bayes_factors import (
    bayes_constants,
    log_bayes_factor,
    pool_terms,
)
from depbench.detectors.independence.accit.column_features import Features
from depbench.detectors.independence.accit.families import BELL, RANKS, SCORE, VALUES
from depbench.numerics.jit import kernel

# The features of a number that are set against a category, and the blocks among them.
_FEATURES = np.array([SCORE, BELL, BELL + 1, VALUES, VALUES + 1, *range(RANKS, RANKS + 6)])
_BLOCKS = {
    (0, 1): 0.2,  # The groups differ in location: by normal scores,
    (1, 2): 0.08,  # among outliers,
    (3, 4): 0.08,  # in the mean,
    (5, 6): 0.42,  # or by ranks.
    (2, 3): 0.03,  # They differ in spread.
    (4, 5): 0.03,
    (5, 7): 0.03,  # They differ in both, or in shape.
    (5, 11): 0.03,
}
_BOUNDS, _WEIGHTS = np.array(list(_BLOCKS)), np.array(list(_BLOCKS.values()))
_ONE_LEVEL = 0.1
"""The weight of a single level that stands out in location, or of a single cell of a table."""
_COMMON_LEVELS = 0.3
"""The share of the weight that goes to the levels with the rare ones pooled, if any are rare."""
_RARE = 0.25  # Of the size of a typical row's level.


class Grouping(NamedTuple):
    """The rows of one column, by level."""

    levels: Array
    """Each row's level, from 0."""
    sizes: Array
    rows: Array
    """The rows of level 0, then those of level 1, and so on."""
    unevenness: float
    """How much the features rest on a few rows: variance over mean of their sum of squares."""
    weight: float


Category = tuple[Grouping, ...]


def category_of(codes: Array) -> Category:
    """A column by all its levels, and again with the rare ones pooled.

    Labels that occur once cannot be told apart, so they always share a level.
    """
    _, levels, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    alone, rare = sizes == 1, sizes < max(_RARE * int(sizes @ sizes) / len(codes), 2)
    if rare.sum() <= max(alone.sum(), 1):
        return (_grouping(levels, alone, 1.0),)
    return _grouping(levels, alone, 1 - _COMMON_LEVELS), _grouping(levels, rare, _COMMON_LEVELS)


def against_number(x: Category, y: Features, orders: Array) -> Array:
    """Return ln(1 + the averaged Bayes factor) for each order of the number's rows."""
    basis = np.ascontiguousarray(y.bases[0, _FEATURES].T)
    shape = basis, y.levels.of_rows[0], y.levels.sizes[0]
    return _pooled([_number_terms(each, *shape, orders, _BOUNDS, _WEIGHTS) for each in x])


def against_category(x: Category, y: Category, orders: Array) -> Array:
    """Return ln(1 + the averaged Bayes factor) for each order of y's rows."""
    return _pooled([_table_terms(first, second, orders) for first in x for second in y])


def _grouping(levels: Array, pooled: Array, weight: float) -> Grouping:
    if pooled.any():
        levels = np.where(pooled, 0, np.cumsum(~pooled))[levels]
    sizes = np.bincount(levels)
    unevenness = ((len(levels) / sizes).sum() - len(sizes) ** 2) / max(len(sizes) - 1, 1)
    return Grouping(levels, sizes, levels.argsort(kind="stable"), float(unevenness), weight)


def _pooled(terms: list[Array]) -> Array:
    return pool_terms(np.hstack(terms))


@kernel(fastmath={"reassoc", "contract"})
def _number_terms(
    x: Grouping,
    basis: Array,
    levels: Array,
    sizes: Array,
    orders: Array,
    bounds: Array,
    weights: Array,
) -> Array:
    """Return a row for each order: the term of each block, and that of the oddest level."""
    n, count, width = len(levels), len(x.sizes), basis.shape[1]
    found = np.full((len(orders), len(bounds) + 1), -np.inf)
    constants = _number_constants(x, basis, sizes, bounds, weights)
    slope, power, offset = bayes_constants(1.0, 1.0, n, 0.0)
    sums, squares = np.empty(width), np.empty(width)
    for t in range(len(orders) if count > 1 and sizes[0] < n else 0):
        squares[:], start, peak = 0.0, 0, 0.0
        for size in x.sizes:
            sums[:] = 0.0
            for place in range(start, start + size):
                level = levels[np.uint64(orders[t, np.uint64(x.rows[place])])]
                for k in range(width):
                    sums[k] += basis[level, k]
            for k in range(width):
                squares[k] += sums[k] * sums[k] / (size * n)
            start, peak = start + size, max(peak, sums[0] * sums[0] / (size * (n - size)))
        for b in range(len(bounds)):
            total = 0.0
            for k in range(bounds[b, 0], bounds[b, 1]):
                total += squares[k]
            found[t, b] = log_bayes_factor(total, constants[b, 0], constants[b, 1], constants[b, 2])
        found[t, -1] = log_bayes_factor(peak, slope, power, offset)
        found[t, -1] += math.log(_ONE_LEVEL * x.weight / count)
    return found


@kernel
def _number_constants(
    x: Grouping, basis: Array, sizes: Array, bounds: Array, weights: Array
) -> Array:
    """Return the `bayes_constants` of each block as a row, with its weight in the offset."""
    n, constants = len(x.levels), np.empty((len(bounds), 3))
    for b in range(len(bounds)):
        mean, mean_square = 0.0, 0.0
        for level in range(len(sizes)):
            squares = 0.0
            for k in range(bounds[b, 0], bounds[b, 1]):
                squares += basis[level, k] ** 2
            mean += sizes[level] * squares / n
            mean_square += sizes[level] * squares**2 / n
        alive = np.rint(mean)  # Each feature has variance 1, or is 0.
        uneven = x.unevenness * (mean_square - mean**2) / max(alive, 1.0)
        slope, power, offset = bayes_constants(len(x.sizes) - 1.0, alive, n, uneven)
        constants[b, 0], constants[b, 1] = slope, power
        constants[b, 2] = offset + math.log(weights[b] * x.weight)
    return constants


@kernel
def _table_terms(x: Grouping, y: Grouping, orders: Array) -> Array:
    """Return a row for each order: the term of χ², and that of the cell most in excess.

    Only the occupied cells are visited, so the cost does not grow with the number of levels.
    """
    n, height, width = len(x.levels), len(x.sizes), len(y.sizes)
    found, counts = np.full((len(orders), 2), -np.inf), np.zeros(width)
    occupied, weight = np.empty(width + 1, np.int64), x.weight * y.weight
    whole = bayes_constants(height - 1.0, width - 1.0, n, x.unevenness * y.unevenness)
    for t in range(len(orders) if min(height, width) > 1 else 0):
        total, peak, start = -1.0, 0.0, 0
        for size in x.sizes:
            cells = 0
            for place in range(start, start + size):
                level = y.levels[np.uint64(orders[t, np.uint64(x.rows[place])])]
                occupied[cells] = level
                cells += counts[level] == 0
                counts[level] += 1
            for level in occupied[:cells]:
                count, other = counts[level], y.sizes[level]
                total += count * count / (size * other)
                if count * n > size * other:
                    peak = max(peak, _deviance(count, size, other, n))
                counts[level] = 0
            start += size
        found[t, 0] = log_bayes_factor(total, *whole) + math.log((1 - _ONE_LEVEL) * weight)
        found[t, 1] = _cell_term(peak) + math.log(_ONE_LEVEL * weight / (height * width))
    return found


@kernel
def _deviance(count: float, first: int, second: int, n: int) -> float:
    """A cell's squared z-score, by Poisson's likelihood, so that two rare labels may meet once."""
    expected = first * second / n
    return (
        2
        * (count * math.log(count / expected) - count + expected)
        / ((1 - first / n) * (1 - second / n))
    )


@kernel
def _cell_term(deviance: float) -> float:
    """The log Bayes factor of one z-score, whose variance is 1 or else 1 + g."""
    g = 9.0
    return (deviance * g / (1 + g) - math.log1p(g)) / 2
