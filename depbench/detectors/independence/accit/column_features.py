"""A column as at most 65 levels of rank, with orthonormal features of those levels."""

import math
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.numerics.jit import kernel
from depbench.numerics.scaling import unit_factor
from depbench.numerics.sums import dot

LEVELS = 65
ARC_DEGREES, FREQUENCIES = 8, 39
# Where each family starts among the features. docs/detectors/accit.md defines them.
SCORE, BELL, VALUES, ARCS = 0, 1, 3, 6
WAVES = ARCS + ARC_DEGREES
RANKS = WAVES + 2 * FREQUENCIES
FINE_FROM = 256
"""From this many rows, the ranks have 32 cosines instead of 16."""
TABLES_FROM = 50_000
"""From this many rows only the levels are used, so that a table of counts holds everything."""
FEWEST_LEVELS = 8
"""With fewer, neither a wave nor a likeness of neighbours means anything."""
TRAITS = 5
_MOST_BLOCKS = 64
_CYCLE_STEP = 0.4
_BREAKDOWN = 1e-6


class Features(NamedTuple):
    """Several columns, each cut into levels of rank, with the features of those levels."""

    levels: Array
    """Shape (count, n): each row's level. Equal values share one."""
    sizes: Array
    """Shape (count, LEVELS): the rows at each level."""
    bases: Array
    """Shape (count, LEVELS, features): mean 0, variance 1, and uncorrelated in a family or wave."""
    alive: Array
    """Shape (count, features + 1): how many features before each are not 0, as with few levels."""
    groups: Array
    """Shape (count, n): each row's place among the distinct values. Empty from TABLES_FROM rows."""
    scales: Array
    """Shaped like ``groups``: one over the root of each group's size, and 0 past the last group."""
    traits: Array
    """Shape (count, TRAITS): what the prior follows. See `_fill_traits`."""
    sides: Array
    """Shape (count, 2, blocks, 2): NaN until `block_sides` fills it in."""

    def used(self, column: int) -> Array:
        """Count the rows at each of the levels that a column uses."""
        return np.trim_zeros(self.sizes[column]).astype(np.int64)


def features_of(columns: Array) -> Features:
    """Make the features of each column, given an array of shape (count, n)."""
    columns = np.array(columns, dtype=np.float64, order="C")
    count, n = columns.shape
    fine = count, n if n < TABLES_FROM else 0
    width = RANKS + (16 if n < FINE_FROM else 32)
    made = Features(
        np.empty((count, n), np.uint8),
        np.zeros((count, LEVELS)),
        np.zeros((count, LEVELS, width)),
        np.zeros((count, width + 1), np.int64),
        np.empty(fine, np.uint16),
        np.zeros(fine),
        np.empty((count, TRAITS)),
        np.full((count, 2, _MOST_BLOCKS, 2), np.nan),
    )
    _fill_features(columns, np.argsort(columns), made)
    return made


@kernel
def normal_score(share: float) -> float:
    """Approximate the standard normal quantile, up to a factor, by Tukey's lambda law at 0.14."""
    return share**0.14 - (1 - share) ** 0.14


@kernel
def cycles(feature: int) -> float:
    """How many cycles a wave has across the middle 80% of a column."""
    return _CYCLE_STEP * ((feature - WAVES) // 2 + 2)


@kernel
def _fill_features(columns: Array, orders: Array, out: Features) -> None:
    levels, sizes, bases, alive, _, _, traits, _ = out
    (count, n), width = columns.shape, bases.shape[2]
    work, means = np.empty((width - RANKS + 2, LEVELS)), np.empty(LEVELS)
    for c in range(count):
        used = _bin_into_levels(columns[c], orders[c], out, c, means)
        repeated = c > 0
        for level in range(used):
            work[0, level] = math.sqrt(sizes[c, level] / n)
            repeated = repeated and sizes[c, level] == sizes[c - 1, level]
        if repeated:  # All untied columns of one length have the same features of rank.
            for level in range(used):
                bases[c, level, SCORE] = bases[c - 1, level, SCORE]
                for k in range(RANKS, width):
                    bases[c, level, k] = bases[c - 1, level, k]
        else:
            _rank_features(sizes[c, :used], n, bases[c], work)
        low, high = levels[c, orders[c, (n - 1) // 2]], levels[c, orders[c, n // 2]]
        _value_features(means[:used], (means[low] + means[high]) / 2, bases[c], work)
        _fill_traits(sizes[c, :used], n, bases[c], traits[c])
        if used >= FEWEST_LEVELS:
            _wave_features(means[:used], bases[c], work)
        for k in range(width):
            level = 0
            while level < used and bases[c, level, k] == 0:
                level += 1
            alive[c, k + 1] = alive[c, k] + (level < used)


@kernel
def _fill_traits(sizes: Array, n: int, basis: Array, out: Array) -> None:
    """Write a column's ties, coarseness, largest pile, skew and tails, all near 0 if it is normal.

    Permuting leaves them alone, so a prior that follows them keeps the level exact.
    """
    untied, pile, third, fourth = min(n, LEVELS - 1), 0.0, 0.0, 0.0
    for level in range(len(sizes)):
        share, value = sizes[level] / n, basis[level, VALUES]
        pile, third = max(pile, share), third + share * value * value * value
        fourth += share * value * value * value * value
    kept = min(len(sizes) / untied, 1.0)
    out[0], out[1], out[2] = math.sqrt(1 - kept), -math.log(kept) / 3, 2 * max(pile - 2 / untied, 0)
    out[3], out[4] = math.tanh(abs(third)), math.tanh(math.log(max(fourth, 1.0) / 3))


@kernel
def _rank_features(sizes: Array, n: int, basis: Array, work: Array) -> None:
    cosines, scores, below = np.empty(len(sizes)), np.empty(len(sizes)), 0.0
    for level in range(len(sizes)):
        middle = (below + sizes[level] / 2) / n
        cosines[level], scores[level] = -math.cos(math.pi * middle), normal_score(middle)
        below += sizes[level]
    # cos(k pi u) is a polynomial of degree k in -cos(pi u), which rises with the values.
    _polynomials(cosines, basis, RANKS, basis.shape[1] - RANKS, work)
    _polynomials(scores, basis, SCORE, 1, work)


@kernel
def _value_features(means: Array, median: float, basis: Array, work: Array) -> None:
    used, arcs = len(means), np.empty(len(means))
    for level in range(used):
        offset = means[level] - median
        bell = math.exp(-1.5 * offset * offset) * work[0, level]
        work[1, level], work[2, level] = offset * bell, bell
        arcs[level] = math.sin(math.pi * min(max(0.8 * means[level], -0.5), 0.5))
    for k in range(1, 3):
        _orthonormalise(work, k, used, basis, BELL)
    _polynomials(means, basis, VALUES, ARCS - VALUES, work)
    _polynomials(arcs, basis, ARCS, ARC_DEGREES, work)


@kernel
def _wave_features(means: Array, basis: Array, work: Array) -> None:
    """Write a cosine and a sine of the values for each frequency: the characteristic function."""
    used, spacing = len(means), np.inf
    turns, phases = np.empty(used, np.complex128), np.empty(used, np.complex128)
    for level in range(used):
        angle = 2 * math.pi * _CYCLE_STEP * means[level]
        turns[level] = complex(math.cos(angle), math.sin(angle))
        phases[level] = turns[level] * work[0, level]
        if level and means[level] > means[level - 1] + _BREAKDOWN:
            spacing = min(spacing, means[level] - means[level - 1])
    for first in range(WAVES, RANKS, 2):
        if cycles(first) * spacing > 0.5 + _BREAKDOWN:  # On a lattice it repeats a slower wave.
            return
        for level in range(used):
            phases[level] *= turns[level]
            work[1, level], work[2, level] = phases[level].real, phases[level].imag
        for k in range(1, 3):
            _orthonormalise(work, k, used, basis, first)


@kernel
def clipped(values: Array, order: Array) -> Array:
    """Scale the values so that their middle 80% runs from -1/2 to 1/2, and clip them at ±3/2."""
    n = len(values)
    first, last = values[order[n // 10]], values[order[n - 1 - n // 10]]
    if first == last:  # Nearly all are equal, so the rest are no outliers.
        first, last = values[order[0]], values[order[n - 1]]
    unit = unit_factor(max(abs(first), abs(last)))
    origin, width, scaled = first * unit, last * unit - first * unit, np.zeros(n)
    for i in range(n if width else 0):
        scaled[i] = min(max((values[i] * unit - origin) / width - 0.5, -1.5), 1.5)
    return scaled


@kernel
def _bin_into_levels(values: Array, order: Array, out: Features, c: int, means: Array) -> int:
    """Fill in column c's levels and groups, and each level's mean clipped value; count levels."""
    n, scaled, levels, sizes = len(values), clipped(values, order), out.levels[c], out.sizes[c]
    groups, scales, used, latest, start, group = out.groups[c], out.scales[c], 0, -LEVELS, 0, 0
    for stop in range(1, n + 1):
        value = values[order[start]]
        if stop < n and values[order[stop]] == value:
            continue
        # Counted outward from the middle, so that negating the values mirrors the levels.
        offset = start + stop - n
        step = (abs(offset) * (LEVELS // 2) + n - 1) // n * (1 if offset > 0 else -1)
        if step != latest:
            means[used], used, latest = 0.0, used + 1, step
        means[used - 1] += (stop - start) * scaled[order[start]]
        sizes[used - 1] += stop - start
        for place in range(start, stop):
            levels[order[place]] = used - 1
            if len(groups):
                groups[order[place]], scales[group] = group, 1 / math.sqrt(stop - start)
        start, group = stop, group + 1
    for level in range(used):
        means[level] /= sizes[level]
    return used


@kernel
def _polynomials(nodes: Array, basis: Array, first: int, degrees: int, work: Array) -> None:
    """Write orthonormal polynomials of the nodes into the basis, by Lanczos's recurrence."""
    used = len(nodes)
    for k in range(1, min(degrees, used - 1) + 1):
        for level in range(used):
            work[k, level] = nodes[level] * work[k - 1, level]
        _orthonormalise(work, k, used, basis, first)


@kernel(fastmath={"reassoc", "contract"})
def _orthonormalise(work: Array, k: int, used: int, basis: Array, first: int) -> None:
    """Make row k orthonormal to those before it, or 0, and a feature of the family at ``first``.

    The rows are functions of the levels times row 0, the roots of the levels' shares.
    The last row is scratch.
    """
    # The last two rows hold most of it; then all again, or rounding undoes the orthogonality.
    for step in range(max(k - 2, 0), 2 * k):
        old = step - k * (step >= k)
        overlap = dot(work[k, :used], work[old])
        for level in range(used):
            work[k, level] -= overlap * work[old, level]
    norm = dot(work[k, :used], work[k])
    scale = 1 / math.sqrt(norm) if norm > _BREAKDOWN**2 else 0.0
    for level in range(used):
        work[k, level] *= scale
        work[-1, level] = work[k, level] / work[0, level]  # Apart, so that it is vectorised.
    for level in range(used):
        basis[level, first + k - 1] = work[-1, level]
