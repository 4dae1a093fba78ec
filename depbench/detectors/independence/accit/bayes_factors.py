"""The evidence of dependence in the correlations between two columns' features."""

import math

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.blocks import LEADING, PEAK, RESPONSES, STEPS, prior
from depbench.detectors.independence.accit.column_features import (
    LEVELS,
    TRAITS,
    Features,
)
from depbench.detectors.independence.accit.correlations import correlate
from depbench.detectors.independence.accit.neighbours import neighbour_terms
from depbench.numerics.jit import kernel

_RUN = 12  # Permutations that share matrix products; more would wake BLAS's threads for nothing.


def evidence(x: Features, y: Features, pairs: Pairs) -> Array:
    """Return ln(1 + the Bayes factor averaged over the prior) for each pair of columns."""
    return _score_pairs(x, y, pairs, *prior(x.levels.shape[1])[2:])


def terms(
    x: Features, y: Features, left: int, right: int, table: Array, *, weighted: bool = True
) -> tuple[Array, Array]:
    """Return the correlations of two columns' features, and each block's term.

    ``table`` counts the rows at each pair of levels. A term is ln(weight × Bayes factor).
    """
    n, (rows, columns) = x.levels.shape[1], table.shape
    matrix = x.bases[left, :rows].T @ table @ y.bases[right, :columns] / n
    _, _, bounds, slopes, _ = prior(n)
    weights = _log_weights(x.traits[left], y.traits[right], slopes) * weighted
    found = np.empty(len(bounds))
    x_sums = x.bases[left, :rows, RESPONSES : RESPONSES + 2].T @ table / n
    y_sums = y.bases[right, :columns, RESPONSES : RESPONSES + 2].T @ table.T / n
    steps = _steps(x_sums, y_sums, x.sizes[left], y.sizes[right], n)
    _fill_terms(matrix, steps, bounds, _block_constants(x, y, left, right, bounds, weights), found)
    return matrix, found


@kernel
def _log_weights(x_traits: Array, y_traits: Array, slopes: Array) -> Array:
    """Return the logs of the blocks' prior weights, which sum to 1, for columns of these traits."""
    logs, total = np.empty(len(slopes)), 0.0
    for b in range(len(slopes)):
        logs[b] = slopes[b, 0]
        for k in range(TRAITS):
            logs[b] += slopes[b, 1 + k] * x_traits[k] + slopes[b, 1 + TRAITS + k] * y_traits[k]
        total += math.exp(logs[b])
    for b in range(len(slopes)):
        logs[b] -= math.log(total)
    return logs


@kernel
def bayes_constants(
    first: float, second: float, n: int, unevenness: float
) -> tuple[float, float, float]:
    """Return the slope, power and offset of the Bayes factor of a block of this many features.

    It is that of regressing the fewer features on the more, under Zellner's prior with g set to the
    signal that such a block could just detect. See `log_bayes_factor`.

    Features that rest on a few rows give chance a longer tail. So the log is divided by how much
    that inflates the block's variance, which the product of the two sides' ``unevenness`` gives.
    """
    fewer, free = min(first, second), 1 - max(first, second) / (n - 1)
    if fewer == 0 or free <= 0:  # The fit is the same for every order of the rows.
        return 0.0, 0.0, -np.inf
    entries = first * second
    g = (4 + 2.5 * math.sqrt(2 * entries / max(free, 0.05))) / entries
    scale = 0.5 / inflation(unevenness, n)
    return g / (1 + g) / fewer, scale * (n - 1) * fewer, -scale * entries * math.log1p(g)


@kernel
def inflation(unevenness: float, n: int) -> float:
    """Return what `bayes_constants` divides a log Bayes factor by."""
    return 1 + unevenness / (2 * n)


@kernel
def log_bayes_factor(squares: float, slope: float, power: float, offset: float) -> float:
    """Return a block's log Bayes factor, from its sum of squared correlations and its constants."""
    return offset - power * math.log(1 - slope * squares)


@kernel
def pool_terms(logs: Array) -> float:
    """Return ln(1 + the sum of exp(logs)), which is 0 when there is no evidence at all."""
    largest, total = 0.0, 0.0
    for each in logs:
        largest = max(largest, each)
    for each in logs:
        total += math.exp(each - largest)
    return largest + math.log1p(total + math.expm1(-largest))


@kernel
def _block_constants(
    x: Features, y: Features, left: int, right: int, bounds: Array, log_weights: Array
) -> Array:
    """Return the `bayes_constants` of each block as a row, with its weight in the offset."""
    n, constants = x.levels.shape[1], np.empty((len(bounds), 3))
    x_sides, y_sides = block_sides(x, left, 0, bounds), block_sides(y, right, 1, bounds)
    for b in range(len(bounds)):
        first, second = block_size(bounds[b, 4], x_sides[b, 0], y_sides[b, 0], n)
        uneven = x_sides[b, 1] * y_sides[b, 1]
        constants[b, 0], constants[b, 1], offset = bayes_constants(first, second, n, uneven)
        constants[b, 2] = offset + log_weights[b]
    return constants


@kernel
def block_size(kind: int, first: float, second: float, n: int) -> tuple[float, float]:
    """Return the numbers of features that a block is charged for, given those of its sides."""
    if first and second and kind == PEAK:
        return 2.0, 1.0
    if first and second and kind == LEADING:
        # Two directions are fitted. The factor allows for their choice among many.
        return min(1.5 * (first + second) - 1, n - 2), 1.0
    return first, second


@kernel
def block_sides(features: Features, column: int, side: int, bounds: Array) -> Array:
    """Return a column's number of features and their unevenness in each block, as x (0) or y (1).

    They are worked out on first use, and kept for the column's other pairs.
    """
    sides, alive = features.sides[column, side], features.alive[column]
    basis, sizes, n = features.bases[column], features.sizes[column], features.levels.shape[1]
    for b in range(len(bounds)):
        if math.isnan(sides[b, 0] + sides[b, 1]):
            start, stop = bounds[b, 2 * side], bounds[b, 2 * side + 1]
            count = alive[stop] - alive[start]
            if start == stop:  # Steps: the levels themselves.
                count = -1
                for size in sizes:
                    count += size > 0
            if bounds[b, 4] == PEAK:  # The first wave speaks for all.
                stop = min(stop, start + np.uint64(2))
            sides[b, 0] = count
            sides[b, 1] = _unevenness(basis, sizes, start, stop, alive[stop] - alive[start], n)
    return sides


@kernel(fastmath={"reassoc", "contract"})
def _unevenness(basis: Array, sizes: Array, start: int, stop: int, count: int, n: int) -> float:
    """Measure how much features rest on a few rows: variance over mean of their sum of squares."""
    total = 0.0
    for level in range(LEVELS):
        squares = 0.0
        for k in range(start, stop):
            squares += basis[level, k] * basis[level, k]
        total += sizes[level] * (squares - count) ** 2
    return total / (n * max(count, 1))


@kernel(fastmath={"reassoc", "contract"})
def _steps(x_sums: Array, y_sums: Array, x_sizes: Array, y_sizes: Array, n: int) -> Array:
    """Return the share of a response's variance that the other column's levels explain.

    Each row of the sums holds a response's sums over those levels, divided by n. The result has a
    row for each, with y's response first.
    """
    shares, inverses = np.empty((len(x_sums), 2)), np.empty(len(x_sizes))
    for side in range(2):
        sums, sizes = (x_sums, y_sizes) if side else (y_sums, x_sizes)
        for level in range(sums.shape[1]):
            inverses[level] = n / max(sizes[level], 1.0)
        for row in range(len(sums)):
            explained = 0.0
            for level in range(sums.shape[1]):
                explained += sums[row, level] * sums[row, level] * inverses[level]
            shares[row, side] = explained
    return shares


@kernel
def _fill_terms(matrix: Array, steps: Array, bounds: Array, constants: Array, out: Array) -> None:
    """Write each block's term to ``out``, from the features' correlations and `_steps`."""
    for b in range(len(bounds)):
        top, bottom, left, right = bounds[b, 0], bounds[b, 1], bounds[b, 2], bounds[b, 3]
        if bounds[b, 4] == LEADING:
            out[b] = _leading_square(matrix, top, bottom, left, right)
        elif bounds[b, 4] == STEPS:
            out[b] = steps[np.int64(top + left) - RESPONSES, int(top < bottom)]
        elif bounds[b, 4] == PEAK:
            out[b] = _strongest_wave(matrix, top, bottom, left, right)
        else:
            squares = 0.0
            for i in range(top, bottom):
                for j in range(left, right):
                    squares += matrix[i, j] * matrix[i, j]
            out[b] = squares
    for b in range(len(bounds)):
        out[b] = log_bayes_factor(out[b], constants[b, 0], constants[b, 1], constants[b, 2])


@kernel
def _strongest_wave(matrix: Array, top: int, bottom: int, left: int, right: int) -> float:
    """Find the largest sum of squares of a cosine and its sine, in one row or one column."""
    one, two, peak = np.uint64(1), np.uint64(2), 0.0
    for i in range(top, bottom - one, two):
        peak = max(peak, matrix[i, left] ** 2 + matrix[i + one, left] ** 2)
    for j in range(left, right - one, two):
        peak = max(peak, matrix[top, j] ** 2 + matrix[top, j + one] ** 2)
    return peak


@kernel
def _leading_square(matrix: Array, top: int, bottom: int, left: int, right: int) -> float:
    """Approximate a block's largest squared singular value by the fourth root of tr((M M')^4)."""
    size, trace = np.int64(bottom - top), 0.0
    gram = np.empty((size, size))
    for i in range(size):
        for j in range(i + 1):
            total = 0.0
            for k in range(left, right):
                total += matrix[top + np.uint64(i), k] * matrix[top + np.uint64(j), k]
            gram[i, j] = gram[j, i] = total
    for i in range(size):
        for j in range(i + 1):
            total = 0.0
            for k in range(size):
                total += gram[i, k] * gram[j, k]
            trace += total * total * (1 + (j < i))
    return min(math.sqrt(math.sqrt(trace)), 1.0)


@kernel
def _score_pairs(
    x: Features, y: Features, pairs: Pairs, bounds: Array, slopes: Array, paired: Array
) -> Array:
    width, left, right = x.bases.shape[2], pairs.left, pairs.right
    scores, found = np.empty(len(left)), np.empty(len(bounds) + 2)
    matrix, start = np.empty((width, width)), 0
    while start < len(left):
        a, b, stop = left[start], right[start], start + 1
        while stop < min(len(left), start + _RUN) and left[stop] == a and right[stop] == b:
            stop += 1
        if start == 0 or a != left[start - 1] or b != right[start - 1]:
            weights = _log_weights(x.traits[a], y.traits[b], slopes)
            constants = _block_constants(x, y, a, b, bounds, weights)
        products, across, down, x_sums, y_sums = correlate(x, y, paired, pairs, start, stop)
        steps = _steps(x_sums, y_sums, x.sizes[a], y.sizes[b], x.levels.shape[1])
        finest = neighbour_terms(x, y, pairs, start, stop)
        for t in range(stop - start):
            for j in range(len(paired)):
                for i in range(len(paired)):
                    matrix[paired[i], paired[j]] = products[t * len(paired) + j, i]
            for k in range(width):
                for r in range(2):
                    matrix[RESPONSES + r, k] = across[2 * t + r, k]
                    matrix[k, RESPONSES + r] = down[2 * t + r, k]
            _fill_terms(matrix, steps[2 * t :], bounds, constants, found)
            found[-2], found[-1] = finest[t, 0], finest[t, 1]
            scores[start + t] = pool_terms(found)
        start = stop
    return scores
