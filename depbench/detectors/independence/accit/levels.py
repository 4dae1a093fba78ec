"""Columns cut into levels of rank."""

import math
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.detectors.independence.accit.families import LEVELS
from depbench.numerics.jit import Arrays, kernel
from depbench.numerics.scaling import unit_factor

TABLES_FROM = 50_000
"""From this many rows only the levels are used, so that a table of counts holds everything."""
FEWEST_LEVELS = 8
"""With fewer, neither a wave nor a likeness of neighbours means anything."""


class Levels(NamedTuple):
    """Each field has a row for each column."""

    of_rows: Array
    """Each row's level. Equal values share one."""
    used: Array
    """The number of levels in use, which are the first."""
    sizes: Array
    """The rows at each level."""
    means: Array
    """Each level's mean `clipped` value."""
    groups: Array
    """Each row's place among the distinct values. Empty from `TABLES_FROM` rows."""
    scales: Array
    """Shaped like ``groups``: one over the root of each group's size, and 0 past the last group."""


def levels_of(columns: Array) -> Levels:
    """Cut each column, given an array of shape (count, n)."""
    columns = np.array(columns, dtype=np.float64, order="C")
    (count, n), orders = columns.shape, columns.argsort()
    fine = count, n if n < TABLES_FROM else 0
    levels = Levels(
        np.empty((count, n), np.uint8),
        np.empty(count, np.int64),
        np.zeros((count, LEVELS)),
        np.zeros((count, LEVELS)),
        np.empty(fine, np.uint16),
        np.zeros(fine),
    )
    _cut(columns, orders, clipped(columns, orders), tuple(levels))
    return levels


def clipped(columns: Array, orders: Array) -> Array:
    """Scale each column so that its middle 80% runs from -1/2 to 1/2, and clip it at ±3/2."""
    scaled = np.zeros(columns.shape)
    _clip(columns, orders, scaled)
    return scaled


@kernel
def _clip(columns: Array, orders: Array, scaled: Array) -> None:
    count, n = columns.shape
    for c in range(count):
        first, last = columns[c, orders[c, n // 10]], columns[c, orders[c, n - 1 - n // 10]]
        if first == last:  # Nearly all are equal, so the rest are no outliers.
            first, last = columns[c, orders[c, 0]], columns[c, orders[c, n - 1]]
        unit = unit_factor(max(abs(first), abs(last)))
        origin, width = first * unit, last * unit - first * unit
        for i in range(n if width else 0):
            scaled[c, i] = min(max((columns[c, i] * unit - origin) / width - 0.5, -1.5), 1.5)


@kernel
def _cut(columns: Array, orders: Array, scaled: Array, out: Arrays) -> None:
    of_rows, used, sizes, means, groups, scales = out
    count, n = columns.shape
    for c in range(count):
        level, latest, start, group = -1, -LEVELS, 0, 0
        for stop in range(1, n + 1):
            first = orders[c, start]
            if stop < n and columns[c, orders[c, stop]] == columns[c, first]:
                continue
            # Counted outward from the middle, so that negating the values mirrors the levels.
            offset = start + stop - n
            step = (abs(offset) * (LEVELS // 2) + n - 1) // n * (1 if offset > 0 else -1)
            level, latest = level + (step != latest), step
            means[c, level] += (stop - start) * scaled[c, first]
            sizes[c, level] += stop - start
            for place in range(start, stop):
                of_rows[c, orders[c, place]] = level
                if groups.size:
                    groups[c, orders[c, place]] = group
                    scales[c, group] = 1 / math.sqrt(stop - start)
            start, group = stop, group + 1
        used[c] = level + 1
        for level in range(used[c]):
            means[c, level] /= sizes[c, level]
