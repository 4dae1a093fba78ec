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

_RUN = 12  # Pairs that share a matrix product; more would wake BLAS's threads for nothing.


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
    """Return the list for each pair, as a column.

    A correlation is one side's basis times the sums of the other's feature over its levels. A run
    of pairs with the same basis takes one matrix product.
    """
    paired, count, features = prior(x.n).paired, len(pairs.left), x.bases.shape[1]
    width, runs = len(paired), [_run(each) for each in pairs[:2]]
    found, responses = np.empty((len(listed(x.n)[0]), count)), np.zeros((2, LEVELS, count, 2))
    bases = np.empty((width, LEVELS)), np.empty((LEVELS, width)), np.empty((2, LEVELS, 2))
    work = np.empty((LEVELS, runs[0] * width)), np.empty((width, runs[0] * width))
    sides = [(each.levels.of_rows, each.levels.used, each.bases) for each in (x, y)]
    table = np.zeros((LEVELS, LEVELS))
    _paired(sides[0], sides[1], pairs[:3], paired, (*bases, *work, table), responses, found)
    parts = found[width**2 :].reshape(2, features + 1, 2, count)
    jobs = zip((x, y), (pairs.left, pairs.right), runs, responses, parts, strict=True)
    for own, columns, run, sums, out in jobs:
        work = np.zeros((LEVELS, 2 * run)), np.empty((features + 1, 2 * run))
        lanes = columns.argsort(kind="stable").view(np.uint64)
        _with_responses(own.bases, own.levels.sizes, x.n, columns, lanes, sums, work, out)
    return found


def _run(columns: Array) -> int:
    """A length for runs that splits a column's pairs evenly."""
    each = math.ceil(len(columns) / len(set(columns.tolist())))
    return math.ceil(each / math.ceil(each / _RUN))


@kernel
def _paired(
    x: Arrays, y: Arrays, pairs: Arrays, paired: Array, work: Arrays, responses: Array, out: Array
) -> None:
    """Write the paired features' correlations, and sum each side's responses over the other's."""
    (x_levels, x_used, x_bases), (y_levels, y_used, y_bases), (left, right, orders) = x, y, pairs
    x_paired, y_paired, own, sums, products, table = work
    n, width, start, b = x_levels.shape[1], len(paired), 0, -1
    while start < len(left):
        a, t = left[start], start
        for k in range(width if start == 0 or a != left[start - 1] else 0):
            for level in range(LEVELS):
                x_paired[k, level] = x_bases[a, paired[k], level] * (1 / n)
        for level in range(x_used[a]):
            own[0, level, 0] = x_bases[a, RESPONSES, level] * (1 / n)
            own[0, level, 1] = x_bases[a, RESPONSES + 1, level] * (1 / n)
        sums.fill(0.0)
        while (t - start) * width < sums.shape[1] and t < len(left) and left[t] == a:
            for level in range(y_used[right[t]] if right[t] != b else 0):
                own[1, level, 0] = y_bases[right[t], RESPONSES, level] * (1 / n)
                own[1, level, 1] = y_bases[right[t], RESPONSES + 1, level] * (1 / n)
                for k in range(width):
                    y_paired[level, k] = y_bases[right[t], np.uint64(paired[k]), level]
            b, order, offset = right[t], t % len(orders), np.uint64((t - start) * width)
            cells = x_used[a] * y_used[b]
            counted = n > 1.25 * cells  # Rows at the same two levels are then added as one.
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
                    responses[0, row, t, r] += weight * own[1, column, r]
                    responses[1, column, t, r] += weight * own[0, row, r]
            t += 1
        np.dot(x_paired, sums, products)
        for i in range(np.uint64(width)):
            for lane in range(np.uint64(start), np.uint64(t)):
                offset = np.uint64((np.int64(lane) - start) * width)
                for j in range(np.uint64(width)):
                    out[i * np.uint64(width) + j, lane] = products[i, offset + j]
        start = t


@kernel
def _with_responses(
    bases: Array,
    sizes: Array,
    n: int,
    columns: Array,
    lanes: Array,
    responses: Array,
    work: Arrays,
    out: Array,
) -> None:
    """Write the correlations of one side's features and steps with the other side's responses."""
    (sums, products), start = work, 0
    while start < len(lanes):
        column, run = columns[lanes[start]], 1
        while 2 * run < sums.shape[1] and start + run < len(lanes):
            if columns[lanes[start + run]] != column:
                break
            run += 1
        for k in range(2 * run):
            products[-1, k] = 0.0
        for level in range(LEVELS):
            inverse = n / max(sizes[column, level], 1.0)
            for k in range(run):
                t = lanes[np.uint64(start + k)]
                for r in range(2):
                    total = sums[level, 2 * k + r] = responses[level, t, r]
                    products[-1, 2 * k + r] += total * total * inverse
        for k in range(2 * run):
            products[-1, k] = math.sqrt(products[-1, k])
        np.dot(bases[column], sums, products[:-1])
        for feature in range(len(products)):
            for k in range(run):
                for r in range(2):
                    out[feature, r, lanes[np.uint64(start + k)]] = products[feature, 2 * k + r]
        start += run
