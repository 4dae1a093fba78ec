"""The correlations between two columns' features that blocks read.

They make a list: those among the `Prior.paired` features; all features of x with each of y's two
responses; and those of y with each of x's. After a column's last feature come its steps: the best
function of its levels for that response.
"""

import math
from functools import lru_cache

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.blocks import prior
from depbench.detectors.independence.accit.column_features import Features
from depbench.detectors.independence.accit.families import LEVELS, RESPONSES, feature_count
from depbench.detectors.independence.accit.measures import Reading, reading_of
from depbench.numerics.jit import Arrays, kernel

_RUN = 8  # Permutations that share matrix products; more would wake BLAS's threads for nothing.


@lru_cache(maxsize=16)
def listed(n: int) -> tuple[Array, Array]:
    """Return the feature of x and that of y for each place in the list."""
    paired, responses = prior(n).paired, [RESPONSES, RESPONSES + 1]
    among = np.meshgrid(paired, paired, indexing="ij")
    first, second = np.meshgrid(range(feature_count(n) + 1), responses, indexing="ij")
    return np.r_[*among[0], *first, *second], np.r_[*among[1], *second, *first]


@lru_cache(maxsize=16)
def reading(n: int) -> Reading:
    """Return where each of the prior's blocks finds its correlations in the list."""
    (first, second), steps = listed(n), [feature_count(n)]
    places = np.empty((steps[0] + 1,) * 2, int)
    places[first, second] = range(len(first))
    blocks = prior(n).blocks
    return reading_of((places[np.ix_(b.x or steps, b.y or steps)], b.kind) for b in blocks)


def of_table(x: Features, y: Features, left: int, right: int, table: Array) -> Array:
    """Return the list for a table that counts the rows at each pair of two columns' levels."""
    (rows, columns), responses = table.shape, slice(RESPONSES, RESPONSES + 2)
    x_basis, y_basis = x.bases[left, :, :rows], y.bases[right, :, :columns]
    x_sums, y_sums = x_basis @ table, y_basis[responses] @ table.T
    matrix = np.zeros((len(x_basis) + 1,) * 2)
    matrix[:-1, :-1] = x_sums @ y_basis.T / x.n
    matrix[-1, responses] = np.sqrt(y_sums**2 @ (1 / table.sum(axis=1)) / x.n)
    matrix[responses, -1] = np.sqrt(x_sums[responses] ** 2 @ (1 / table.sum(axis=0)) / x.n)
    return matrix[listed(x.n)]


def correlations(x: Features, y: Features, pairs: Pairs) -> Array:
    """Return the list for each pair, as a column."""
    left, right, paired = pairs.left, pairs.right, prior(x.n).paired
    run = _RUN if len(left) > 1 and left[0] == left[1] and right[0] == right[1] else 1
    found, width = np.empty((len(listed(x.n)[0]), len(left))), len(paired)
    sides = [(*each.levels[:3], each.bases) for each in (x, y)]
    chosen = np.empty((width, LEVELS)), np.empty((LEVELS, width)), np.empty((2, LEVELS, 2))
    sums = np.empty((LEVELS, run * width)), np.empty((2, LEVELS, run * 2)), np.zeros((LEVELS,) * 2)
    products = np.empty((width, run * width)), np.empty((x.bases.shape[1], run * 2))
    _correlate(sides[0], sides[1], pairs[:3], paired, (*chosen, *sums, *products), found)
    return found


@kernel
def _correlate(
    x: Arrays, y: Arrays, pairs: Arrays, paired: Array, work: Arrays, found: Array
) -> None:
    """Sum one side's features over the other's levels, and multiply by that other's basis."""
    (x_levels, x_used, x_sizes, x_bases), (y_levels, y_used, y_sizes, y_bases) = x, y
    x_paired, y_paired, responses, sums, response_sums, table, products, response_products = work
    left, right, orders = pairs
    n, width, features = x_levels.shape[1], len(paired), x_bases.shape[1]
    start, a, b, share = 0, -1, -1, 1 / n
    while start < len(left):
        if a != left[start] or b != right[start]:
            a, b = left[start], right[start]
            for k in range(width):
                for level in range(LEVELS):
                    x_paired[k, level] = x_bases[a, paired[k], level]
                    y_paired[level, k] = y_bases[b, paired[k], level] * share
            for r in range(2):
                for level in range(x_used[a]):
                    responses[0, level, r] = x_bases[a, RESPONSES + r, level] * share
                for level in range(y_used[b]):
                    responses[1, level, r] = y_bases[b, RESPONSES + r, level] * share
        sums.fill(0.0)
        response_sums.fill(0.0)
        cells, run = x_used[a] * y_used[b], 0
        counted = n > 1.25 * cells  # Rows at the same two levels are then added as one.
        while 2 * run < response_sums.shape[2] and start + run < len(left):
            if left[start + run] != a or right[start + run] != b:
                break
            order, offset = (start + run) % len(orders), np.uint64(run * width)
            for i in range(n * counted):
                table[x_levels[a, i], y_levels[b, np.uint64(orders[order, i])]] += 1
            for i in range(cells if counted else n):
                if counted:
                    row, column = divmod(np.uint32(i), np.uint32(y_used[b]))
                    weight, table[row, column] = table[row, column], 0.0
                else:
                    row, column = x_levels[a, i], y_levels[b, np.uint64(orders[order, i])]
                    weight = 1.0
                for k in range(np.uint64(width)):
                    sums[row, offset + k] += weight * y_paired[column, k]
                for r in range(2):
                    response_sums[0, row, 2 * run + r] += weight * responses[1, column, r]
                    response_sums[1, column, 2 * run + r] += weight * responses[0, row, r]
            run += 1
        np.dot(x_paired, sums, products)
        for i in range(width):
            for j in range(width):
                for t in range(run):
                    found[i * width + j, start + t] = products[i, t * width + j]
        for side in range(2):
            np.dot(y_bases[b] if side else x_bases[a], response_sums[side], response_products)
            first = width * width + side * 2 * (features + 1)
            for lane in range(2 * run):
                row, t, explained = first + lane % 2, start + lane // 2, 0.0
                for k in range(features):
                    found[row + 2 * k, t] = response_products[k, lane]
                for level in range(y_used[b] if side else x_used[a]):
                    size = y_sizes[b, level] if side else x_sizes[a, level]
                    explained += response_sums[side, level, lane] ** 2 / size
                found[row + 2 * features, t] = math.sqrt(explained * n)
        start += run
