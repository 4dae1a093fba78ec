"""accit for every pair of two sets of columns, as in a screen.

One column meets many others at once. Their features are summed over its levels side by side, in
lanes, and one matrix product turns the sums into correlations. A mirrored block of (x, y) is its
plain form for (y, x), so only plain forms are ever computed.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.bayes_factors import (
    bayes_constants,
    block_sides,
    block_size,
    inflation,
    log_bayes_factor,
    pool_terms,
)
from depbench.detectors.independence.accit.blocks import LEADING, PEAK, STEPS, prior
from depbench.detectors.independence.accit.column_features import LEVELS, RANKS, TRAITS, Features
from depbench.detectors.independence.accit.neighbours import neighbour_term
from depbench.numerics.jit import kernel

_WIDTH = 192  # Features times lanes, few enough for the sums to stay in the cache.
_FEWEST_PAIRS, _FEWEST_COLUMNS = 256, 4
_MOST_PAIRS, _MOST_ROWS = 2**17, 2**13
_LEAST_SHARE = 0.2  # Of a grid, for it to be quicker than scoring just the pairs that are wanted.


class _Group(NamedTuple):
    """Plain forms whose features of y start at the same one, and so share a matrix product."""

    x: Array
    y: Array
    bounds: Array
    """As in `Prior`, but counted among those features, and followed by the form's number."""


def grid_evidence(x: Features, y: Features, pairs: Pairs) -> Array | None:
    """Return the pairs' `evidence`, or None unless they fill much of a grid of columns."""
    n = x.levels.shape[1]
    if pairs.shuffled or not _FEWEST_PAIRS <= len(pairs.left) <= _MOST_PAIRS or n > _MOST_ROWS:
        return None
    (left, i), (right, j) = (np.unique(each, return_inverse=True) for each in pairs[:2])
    if (
        min(len(left), len(right)) < _FEWEST_COLUMNS
        or len(i) < _LEAST_SHARE * left.size * right.size
    ):
        return None
    _, _, bounds, slopes, _ = prior(n)
    plain, mirrored = (
        _measures(x, left, y, right, 0),
        _measures(y, right, x, left, 1).swapaxes(1, 2),
    )
    measures = np.concatenate([plain[:-1], mirrored, plain[-1:]])
    x_logs = slopes[:, 0] + x.traits[left] @ slopes[:, 1 : 1 + TRAITS].T
    y_logs = y.traits[right] @ slopes[:, 1 + TRAITS :].T
    totals = np.log(np.exp(x_logs) @ np.exp(y_logs).T)
    sides = _sides(x, left, 0, bounds), _sides(y, right, 1, bounds)
    return np.asarray(_pooled(measures, *sides, x_logs, y_logs, totals, bounds, n)[i, j])


def _measures(x: Features, left: Array, y: Features, right: Array, mirrored: int) -> Array:
    """What each plain or mirrored block measures for each pair, and last the neighbours' term."""
    groups = _groups(x.levels.shape[1], mirrored)
    out = np.empty((sum(len(each.bounds) for each in groups) + 1, len(left), len(right)))
    for group in groups:
        _measure(x, left, y, right, *group, out)
    _neighbours(x, left, y, right, out[-1])
    return out


@lru_cache(maxsize=16)
def _groups(n: int, mirrored: int) -> list[_Group]:
    blocks = [each for each in prior(n).blocks if each.mirrored == mirrored]
    sides = [(b[1], b[0]) if mirrored else (b[0], b[1]) for b in blocks]
    forms = [(x, y, blocks[k].kind, k) for k, (x, y) in enumerate(sides)]
    groups = []
    for start in sorted({form[1].start for form in forms}):
        own = [form for form in forms if form[1].start == start]
        first, second = (np.unique([k for form in own for k in form[:2][side]]) for side in (0, 1))
        bounds = [
            [*first.searchsorted([a.start, a.stop]), 0, len(b), kind, k] for a, b, kind, k in own
        ]
        groups.append(_Group(first, second, np.array(bounds, np.uint64)))
    return groups


@kernel
def _measure(
    x: Features,
    left: Array,
    y: Features,
    right: Array,
    xs: Array,
    ys: Array,
    bounds: Array,
    out: Array,
) -> None:
    """Write what `_fill_terms` measures in each of a group's blocks to ``out[block, i, j]``."""
    n, basis, step = x.levels.shape[1], np.empty((LEVELS, len(xs))), _WIDTH // len(ys)
    for start in range(0, len(right), step):
        rows = _at_rows(y, right[start : start + step], ys)
        lanes = rows.shape[1] // len(ys)
        sums, found = np.empty((LEVELS, rows.shape[1])), np.empty(lanes)
        products = np.empty((len(xs), rows.shape[1]))
        for i in range(len(left)):
            own, sizes = x.bases[left[i]], x.sizes[left[i]]
            for level in range(LEVELS):
                for k in range(len(xs)):
                    basis[level, k] = own[level, np.uint64(xs[k])] * (1 / n)
            _sum_rows(rows, x.levels[left[i]], sums)
            np.dot(basis.T, sums, products)
            for b in range(len(bounds)):
                if bounds[b, 4] == STEPS:
                    _steps(sums, sizes, n, found)
                else:
                    _squares(products.reshape(len(xs), len(ys), lanes), bounds[b], found)
                for lane in range(lanes):
                    out[bounds[b, 5], i, start + lane] = found[lane]


@kernel
def _at_rows(features: Features, columns: Array, chosen: Array) -> Array:
    """Return each row's chosen features: the first of every column, then the second, and so on."""
    levels, bases, lanes = features.levels, features.bases, np.uint64(len(columns))
    rows = np.empty((levels.shape[1], len(chosen) * len(columns)))
    for lane in range(lanes):
        column = np.uint64(columns[lane])
        for row in range(len(rows)):
            level = levels[column, row]
            for k in range(np.uint64(len(chosen))):
                rows[row, k * lanes + lane] = bases[column, level, np.uint64(chosen[k])]
    return rows


@kernel
def _sum_rows(rows: Array, places: Array, sums: Array) -> None:
    for place in range(len(sums)):
        for k in range(sums.shape[1]):
            sums[place, k] = 0.0
    for row in range(len(rows)):
        place = places[row]
        for k in range(sums.shape[1]):
            sums[place, k] += rows[row, k]


@kernel
def _steps(sums: Array, sizes: Array, n: int, found: Array) -> None:
    for lane in range(len(found)):
        found[lane] = 0.0
    for level in range(LEVELS):
        inverse = 1 / (n * max(sizes[level], 1.0))
        for lane in range(len(found)):
            found[lane] += sums[level, lane] * sums[level, lane] * inverse


@kernel
def _squares(matrix: Array, bounds: Array, found: Array) -> None:
    top, bottom, left, right, kind = bounds[0], bounds[1], bounds[2], bounds[3], bounds[4]
    one = np.uint64(1)
    for lane in range(len(found)):
        found[lane] = 0.0
    if kind == LEADING:
        _leading_squares(matrix, np.int64(top), np.int64(bottom - top), np.int64(right), found)
    elif kind == PEAK:
        for i in range(top, bottom, one + one):
            for lane in range(len(found)):
                wave = matrix[i, left, lane] ** 2 + matrix[i + one, left, lane] ** 2
                found[lane] = max(found[lane], wave)
    else:
        for i in range(top, bottom):
            for j in range(left, right):
                for lane in range(len(found)):
                    found[lane] += matrix[i, j, lane] * matrix[i, j, lane]


@kernel
def _leading_squares(matrix: Array, top: Any, size: Any, width: Any, found: Array) -> None:
    """Write the fourth root of tr((M M')^4) for each lane to ``found``, which starts at 0."""
    gram = _grams(matrix[top : top + size], width)
    square = _grams(gram, size)
    for i in range(size):
        for j in range(size):
            for lane in range(len(found)):
                found[lane] += square[i, j, lane] * square[i, j, lane]
    for lane in range(len(found)):
        found[lane] = min(math.sqrt(math.sqrt(found[lane])), 1.0)


@kernel
def _grams(matrix: Array, width: int) -> Array:
    grams = np.zeros((len(matrix), len(matrix), matrix.shape[2]))
    for i in range(len(matrix)):
        for j in range(len(matrix)):
            for k in range(width):
                for lane in range(matrix.shape[2]):
                    grams[i, j, lane] += matrix[i, k, lane] * matrix[j, k, lane]
    return grams


@kernel
def _neighbours(x: Features, left: Array, y: Features, right: Array, out: Array) -> None:
    """Write the terms for whether y's first cosine is alike at neighbouring values of x."""
    for start in range(0, len(right), _WIDTH):
        columns = right[start : start + _WIDTH]
        rows = _at_rows(y, columns, np.arange(RANKS, RANKS + 1))
        sums, totals = np.empty(rows.shape), np.empty(len(columns))
        for i in range(len(left)):
            scales, count = x.scales[left[i]], 0
            _sum_rows(rows, x.groups[left[i]], sums)
            for lane in range(len(totals)):
                totals[lane] = 0.0
            for group in range(len(sums) - 1):
                scale = scales[group] * scales[group + 1]
                count += scale > 0
                for lane in range(len(totals)):
                    totals[lane] += sums[group, lane] * sums[group + 1, lane] * scale
            for lane in range(len(totals)):
                varies = y.alive[columns[lane], -1] > 0
                out[i, start + lane] = neighbour_term(totals[lane], count * varies)


@kernel
def _sides(features: Features, columns: Array, side: int, bounds: Array) -> Array:
    sides = np.empty((len(columns), len(bounds), 2))
    for i in range(len(columns)):
        own = block_sides(features, columns[i], side, bounds)
        for b in range(len(bounds)):
            sides[i, b, 0], sides[i, b, 1] = own[b, 0], own[b, 1]
    return sides


@kernel
def _pooled(
    measures: Array,
    x_sides: Array,
    y_sides: Array,
    x_logs: Array,
    y_logs: Array,
    totals: Array,
    bounds: Array,
    n: int,
) -> Array:
    """Return each pair's statistic. A block's log weight is its two ``logs`` less the total's."""
    count, height, width = measures.shape
    pooled, terms = np.empty((height, width)), np.empty((width, count))
    for i in range(height):
        for b in range(len(bounds)):
            known, slope, power, offset = -1.0, 0.0, 0.0, 0.0
            for j in range(width):
                if y_sides[j, b, 0] != known:  # Most columns have all their features.
                    known = y_sides[j, b, 0]
                    first, second = block_size(bounds[b, 4], x_sides[i, b, 0], known, n)
                    slope, power, offset = bayes_constants(first, second, n, 0.0)
                even = log_bayes_factor(measures[b, i, j], slope, power, offset)
                weight = x_logs[i, b] + y_logs[j, b] - totals[i, j]
                terms[j, b] = even / inflation(x_sides[i, b, 1] * y_sides[j, b, 1], n) + weight
        for j in range(width):
            terms[j, -2], terms[j, -1] = measures[-2, i, j], measures[-1, i, j]
            pooled[i, j] = pool_terms(terms[j])
    return pooled
