"""A column as at most 65 levels of rank, with orthonormal features of those levels."""

import math
from typing import NamedTuple

import numpy as np

from depbench.numerics import Array
from depbench.numerics.jit import kernel
from depbench.numerics.scaling import unit_factor

COSINES = 32
LEVELS = 2 * COSINES + 1
# Where each family starts among the features: the values, the normal score, cosines of the ranks.
VALUES, SCORE, RANKS = 0, 2, 3
FEATURES = RANKS + COSINES
TABLES_FROM = 50_000
"""From this many rows only the levels are used, so that a table of counts holds everything."""
_BREAKDOWN = 1e-6


class Features(NamedTuple):
    levels: Array
    """Shape (count, n): each row's level. Equal values share one."""
    sizes: Array
    """Shape (count, LEVELS): the rows at each level."""
    bases: Array
    """Shape (count, LEVELS, FEATURES). Within a family: mean 0, variance 1, and uncorrelated."""
    alive: Array
    """Shape (count, FEATURES + 1): how many features before each are not 0, as with few levels."""
    groups: Array
    """Shape (count, n): each row's place among the distinct values. Empty from TABLES_FROM rows."""
    scales: Array
    """The same shape: one over the root of each group's size, and 0 past the last group."""


def features_of(columns: Array) -> Features:
    """For an array of shape (count, n)."""
    columns = np.array(columns, dtype=np.float64, order="C")
    count, n = columns.shape
    fine = count, n if n < TABLES_FROM else 0
    made = Features(
        np.empty((count, n), np.uint8),
        np.zeros((count, LEVELS)),
        np.zeros((count, LEVELS, FEATURES)),
        np.zeros((count, FEATURES + 1), np.int64),
        np.empty(fine, np.uint16),
        np.zeros(fine),
    )
    orders = np.argsort(columns)
    _fill(columns, orders, *made[:4])
    _group(columns, orders, made.groups, made.scales)
    return made


@kernel
def normal_score(share: float) -> float:
    """Nearly the standard normal quantile, up to a factor: Tukey's lambda law at 0.14."""
    return share**0.14 - (1 - share) ** 0.14


@kernel
def _fill(
    columns: Array, orders: Array, levels: Array, sizes: Array, bases: Array, alive: Array
) -> None:
    n = columns.shape[1]
    work, nodes, means = np.empty((COSINES + 1, LEVELS)), np.empty((2, LEVELS)), np.empty(LEVELS)
    for c in range(len(columns)):
        used = _bin(columns[c], orders[c], levels[c], sizes[c], means)
        shares, below, repeated = sizes[c, :used] / n, 0.0, c > 0
        for level in range(used):
            middle = (below + sizes[c, level] / 2) / n
            nodes[0, level], nodes[1, level] = math.cos(math.pi * middle), normal_score(middle)
            below += sizes[c, level]
            repeated = repeated and sizes[c, level] == sizes[c - 1, level]
        if repeated:  # All untied columns of one length have the same features of rank.
            for level in range(used):
                for k in range(SCORE, FEATURES):
                    bases[c, level, k] = bases[c - 1, level, k]
        else:
            # cos(k pi u) is a polynomial of degree k in cos(pi u).
            _polynomials(nodes[0], shares, bases[c], RANKS, COSINES, work)
            _polynomials(nodes[1], shares, bases[c], SCORE, 1, work)
        _polynomials(means, shares, bases[c], VALUES, 2, work)
        for k in range(FEATURES):
            level = 0
            while level < used and bases[c, level, k] == 0:
                level += 1
            alive[c, k + 1] = alive[c, k] + (level < used)


@kernel
def _group(columns: Array, orders: Array, groups: Array, scales: Array) -> None:
    for c in range(len(columns)):
        group = -1
        for place in range(groups.shape[1]):
            row = orders[c, place]
            group += place == 0 or columns[c, row] != columns[c, orders[c, place - 1]]
            groups[c, row] = group
            scales[c, group] += 1
        for each in range(group + 1):
            scales[c, each] = 1 / math.sqrt(scales[c, each])


@kernel
def _bin(values: Array, order: Array, levels: Array, sizes: Array, means: Array) -> int:
    """Fill in the levels, their sizes, and their mean winsorised values; return their number."""
    n = len(values)
    first, last = values[order[n // 10]], values[order[n - 1 - n // 10]]
    if first == last:  # Nearly all are equal, so the rest are no outliers.
        first, last = values[order[0]], values[order[n - 1]]
    unit = unit_factor(max(abs(first), abs(last)))
    origin, width = first * unit, last * unit - first * unit
    used, latest, start = 0, -LEVELS, 0
    for stop in range(1, n + 1):
        value = values[order[start]]
        if stop < n and values[order[stop]] == value:
            continue
        # Counted outward from the middle, so that negating the values mirrors the levels.
        offset = start + stop - n
        step = (abs(offset) * COSINES + n - 1) // n * (1 if offset > 0 else -1)
        if step != latest:
            means[used], used, latest = 0.0, used + 1, step
        scaled = (value * unit - origin) / width if width else 0.0
        means[used - 1] += (stop - start) * min(max(scaled, -1.0), 2.0)
        sizes[used - 1] += stop - start
        for place in range(start, stop):
            levels[order[place]] = used - 1
        start = stop
    for level in range(used):
        means[level] /= sizes[level]
    return used


@kernel(fastmath={"reassoc", "contract"})
def _polynomials(
    nodes: Array, shares: Array, basis: Array, first: int, degrees: int, work: Array
) -> None:
    """Orthonormal polynomials of the nodes under their shares, by Lanczos's recurrence."""
    used = len(shares)
    for level in range(used):
        work[0, level] = math.sqrt(shares[level])
    for k in range(1, min(degrees, used - 1) + 1):
        new = work[k]
        for level in range(used):
            new[level] = nodes[level] * work[k - 1, level]
        # The two terms of the recurrence; then all again, or rounding undoes the orthogonality.
        for step in range(max(k - 2, 0), 2 * k):
            old, overlap = work[step % k], 0.0
            for level in range(used):
                overlap += new[level] * old[level]
            for level in range(used):
                new[level] -= overlap * old[level]
        norm = 0.0
        for level in range(used):
            norm += new[level] * new[level]
        if norm < _BREAKDOWN**2:
            return
        for level in range(used):
            new[level] /= math.sqrt(norm)
            basis[level, first + k - 1] = new[level] / work[0, level]
