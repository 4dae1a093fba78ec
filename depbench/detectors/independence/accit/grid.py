"""accit for every pair of two sets of columns, as in a screen.

One column meets many others at once. Their features are summed over its levels side by side, in
lanes, and one matrix product turns the sums into correlations. A mirrored block of (x, y) is its
plain form for (y, x), so only plain forms are ever computed.
"""

import math
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.bayes_factors import pooled
from depbench.detectors.independence.accit.blocks import prior
from depbench.detectors.independence.accit.column_features import Features
from depbench.detectors.independence.accit.families import LEVELS, RANKS
from depbench.detectors.independence.accit.measures import GRAM, Reading, fill_measures, reading_of
from depbench.detectors.independence.accit.neighbours import neighbour_term
from depbench.numerics.jit import kernel

_WIDTH = 192  # Features times lanes, few enough for the sums to stay in the cache.
_FEWEST_PAIRS, _FEWEST_COLUMNS = 256, 4
_POOLED_AT_ONCE = 500
_MOST_PAIRS, _MOST_ROWS = 2**17, 2**13
_LEAST_SHARE = 0.2  # Of a grid, for it to be quicker than scoring just the pairs that are wanted.


class _Group(NamedTuple):
    """Plain forms whose features of y start at the same one, and so share a matrix product."""

    x: Array
    y: Array
    forms: Array
    """Their numbers."""
    reading: Reading
    """Of the list of each x with each y, which ends with x's steps."""


def grid_evidence(x: Features, y: Features, pairs: Pairs) -> Array | None:
    """Return the pairs' `evidence`, or None unless they fill much of a grid of columns."""
    if pairs.shuffled or not _FEWEST_PAIRS <= len(pairs.left) <= _MOST_PAIRS or x.n > _MOST_ROWS:
        return None
    (left, i), (right, j) = (np.unique(each, return_inverse=True) for each in pairs[:2])
    if (
        min(len(left), len(right)) < _FEWEST_COLUMNS
        or len(i) < _LEAST_SHARE * left.size * right.size
    ):
        return None
    plain, mirrored = _measures(x, left, y, right, 0), _measures(y, right, x, left, 1)
    found = np.empty(len(i))
    for start in range(0, len(i), _POOLED_AT_ONCE):
        chunk = slice(start, start + _POOLED_AT_ONCE)
        first = plain.take(i[chunk] * len(right) + j[chunk], axis=1)
        second = mirrored.take(j[chunk] * len(left) + i[chunk], axis=1)
        measures = np.concatenate([first[:-1], second, first[-1:]])
        found[chunk] = pooled(x, y, pairs.left[chunk], pairs.right[chunk], measures)
    return found


def _measures(x: Features, left: Array, y: Features, right: Array, mirrored: int) -> Array:
    """What each plain or mirrored block measures for each pair, and last the neighbours' term."""
    groups = _groups(x.n, mirrored)
    out = np.empty((sum(len(each.forms) for each in groups) + 1, len(left), len(right)))
    for group in groups:
        _measure(x, left, y, right, group, out)
    _neighbours(x, left, y, right, out[-1])
    return out.reshape(len(out), -1)


@lru_cache(maxsize=16)
def _groups(n: int, mirrored: int) -> list[_Group]:
    blocks = [each for each in prior(n).blocks if each.mirrored == mirrored]
    blocks = [b._replace(x=b.y, y=b.x) for b in blocks] if mirrored else blocks
    groups = []
    for start in sorted({b.y.start for b in blocks}):
        forms = [k for k, b in enumerate(blocks) if b.y.start == start]
        own = [blocks[k] for k in forms]
        xs, ys = (np.unique([*chain(*side)]) for side in zip(*(b[:2] for b in own), strict=True))
        places = np.arange((len(xs) + 1) * len(ys)).reshape(-1, len(ys))
        cells = ((places[xs.searchsorted(b.x) if b.x else [-1], : len(b.y)], b.kind) for b in own)
        groups.append(_Group(xs, ys, np.array(forms), reading_of(cells)))
    return groups


@kernel
def _measure(
    x: Features, left: Array, y: Features, right: Array, group: _Group, out: Array
) -> None:
    """Write what each of a group's blocks measures to ``out[block, i, j]``."""
    xs, ys, forms, (cells, blocks) = group
    n, step = x.levels.of_rows.shape[1], _WIDTH // len(ys)
    basis, gram = np.empty((len(xs), LEVELS)), np.empty(GRAM)
    for start in range(0, len(right), step):
        rows = _at_rows(y, right[start : start + step], ys)
        lanes = rows.shape[1] // len(ys)
        sums, products = np.empty((LEVELS, rows.shape[1])), np.empty((len(xs) + 1, rows.shape[1]))
        for i in range(len(left)):
            for k in range(len(xs)):
                for level in range(LEVELS):
                    basis[k, level] = x.bases[left[i], xs[k], level] * (1 / n)
            _sum_rows(rows, x.levels.of_rows[left[i]], sums)
            np.dot(basis, sums, products[:-1])
            if len(ys) == 1:
                _steps(sums, x.levels.sizes[left[i]], n, products[-1])
            found = np.zeros((len(forms), lanes))
            fill_measures(products.reshape(-1, lanes), cells, blocks, gram, found)
            for b in range(len(forms)):
                for lane in range(lanes):
                    out[forms[b], i, start + lane] = found[b, lane]


@kernel
def _at_rows(features: Features, columns: Array, chosen: Array) -> Array:
    """Return each row's chosen features: the first of every column, then the second, and so on."""
    levels, bases, lanes = features.levels.of_rows, features.bases, np.uint64(len(columns))
    rows = np.empty((levels.shape[1], len(chosen) * len(columns)))
    for lane in range(lanes):
        column = np.uint64(columns[lane])
        for row in range(len(rows)):
            level = levels[column, row]
            for k in range(np.uint64(len(chosen))):
                rows[row, k * lanes + lane] = bases[column, np.uint64(chosen[k]), level]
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
    for lane in range(len(found)):
        found[lane] = math.sqrt(found[lane])


@kernel
def _neighbours(x: Features, left: Array, y: Features, right: Array, out: Array) -> None:
    """Write the terms for whether y's first cosine is alike at neighbouring values of x."""
    for start in range(0, len(right), _WIDTH):
        columns = right[start : start + _WIDTH]
        rows = _at_rows(y, columns, np.arange(RANKS, RANKS + 1))
        sums, totals = np.empty(rows.shape), np.empty(len(columns))
        for i in range(len(left)):
            scales, count = x.levels.scales[left[i]], 0
            _sum_rows(rows, x.levels.groups[left[i]], sums)
            for lane in range(len(totals)):
                totals[lane] = 0.0
            for group in range(len(sums) - 1):
                scale = scales[group] * scales[group + 1]
                count += scale > 0
                for lane in range(len(totals)):
                    totals[lane] += sums[group, lane] * sums[group + 1, lane] * scale
            for lane in range(len(totals)):
                varies = y.levels.used[columns[lane]] > 1
                out[i, start + lane] = neighbour_term(totals[lane], count * varies)
