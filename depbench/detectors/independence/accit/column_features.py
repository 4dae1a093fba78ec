"""Orthonormal features of a column's levels of rank."""

import math
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.detectors.independence.accit.blocks import prior
from depbench.detectors.independence.accit.families import (
    ARCS,
    BELL,
    LEVELS,
    MOST_COSINES,
    RANKS,
    SCORE,
    TRAITS,
    VALUES,
    WAVES,
    feature_count,
)
from depbench.detectors.independence.accit.levels import FEWEST_LEVELS, Levels, levels_of
from depbench.numerics.jit import kernel

_CYCLE_STEP = 0.4
_BREAKDOWN = 1e-6
_POLYNOMIALS = np.array(
    [(SCORE, BELL, 1), (VALUES, ARCS, 0), (ARCS, WAVES, 0), (RANKS, RANKS + MOST_COSINES, 1)]
)
"""The start and stop of each family of polynomials, and whether ranks alone decide it."""
_COUPLES = np.array([BELL, *range(WAVES, RANKS, 2)])
"""The starts of the other families, which hold two functions each."""


class Features(NamedTuple):
    """Several columns, each cut into levels of rank, with the features of those levels."""

    levels: Levels
    bases: Array
    """Shape (count, features, LEVELS): mean 0, variance 1, and uncorrelated in a family or wave.
    A feature that the levels are too few for is 0."""
    traits: Array
    """Shape (count, TRAITS): ties, coarseness, largest pile, skew and tails, near 0 if normal.
    Permuting leaves them alone, so a prior that follows them keeps the level exact."""
    spans: Array
    """Shape (count, spans, 2). For each of the prior's spans: how many of its features are not 0,
    and how much they rest on a few rows, as the variance over the mean of their sum of squares."""

    @property
    def n(self) -> int:
        return int(self.levels.of_rows.shape[1])


def features_of(columns: Array) -> Features:
    """Make the features of each column, given an array of shape (count, n)."""
    (count, n), levels = columns.shape, levels_of(columns)
    bases, spans = np.zeros((count, feature_count(n), LEVELS)), prior(n).spans
    made = Features(levels, bases, np.empty((count, TRAITS)), np.empty((count, len(spans), 2)))
    shares, work = levels.sizes / n, np.empty((MOST_COSINES + 2, LEVELS))
    repeated = np.zeros(count, bool)  # All untied columns have the same features of rank.
    repeated[1:] = (shares[1:] == shares[:-1]).all(axis=1)
    _sample_functions(levels.used, levels.sizes, levels.means, repeated, n, work, bases)
    _polynomials(levels.used, shares, repeated, work, bases)
    _orthonormal_couples(levels.used, shares, bases)
    _summarise(levels.used, shares, bases, spans, min(n, LEVELS - 1), work, made.traits, made.spans)
    return made


@kernel
def normal_score(share: float) -> float:
    """Approximate the standard normal quantile, up to a factor, by Tukey's lambda law at 0.14."""
    return share**0.14 - (1 - share) ** 0.14


@kernel
def _sample_functions(
    used: Array, sizes: Array, means: Array, repeated: Array, n: int, work: Array, bases: Array
) -> None:
    """Write the functions of each family. Of polynomials, only their variable is written."""
    for c in range(len(used)):
        below, median, spacing = 0.0, 0.0, np.inf
        for level in range(used[c]):
            mean, upto = means[c, level], below + sizes[c, level]
            median += mean * ((below <= (n - 1) // 2 < upto) + (below <= n // 2 < upto)) / 2
            if level and mean > means[c, level - 1] + _BREAKDOWN:
                spacing = min(spacing, mean - means[c, level - 1])
            if not repeated[c]:
                bases[c, SCORE, level] = normal_score((below + upto) / (2 * n))
                # cos(k pi u) is a polynomial of degree k in -cos(pi u), which rises with u.
                bases[c, RANKS, level] = -math.cos(math.pi * (below + upto) / (2 * n))
            below = upto
        for level in range(used[c]):
            mean = means[c, level]
            offset, angle = mean - median, 2 * math.pi * _CYCLE_STEP * mean
            bell = math.exp(-1.5 * offset * offset)
            bases[c, BELL, level], bases[c, BELL + 1, level] = offset * bell, bell
            bases[c, VALUES, level] = mean
            # Rows 0 and 1 hold the turn from one frequency to the next, and 2 and 3 the wave.
            work[0, level] = work[2, level] = math.cos(angle)
            work[1, level] = work[3, level] = math.sin(angle)
            bases[c, ARCS, level] = math.sin(math.pi * min(max(0.8 * mean, -0.5), 0.5))
        # A cosine and a sine of the values for each frequency: the characteristic function.
        for first in range(WAVES, RANKS if used[c] >= FEWEST_LEVELS else 0, 2):
            cycles = _CYCLE_STEP * ((first - WAVES) // 2 + 2)  # Across the middle 80%.
            if cycles * spacing > 0.5 + _BREAKDOWN:  # On a lattice it repeats a slower wave.
                break
            for level in range(used[c]):
                cosine, sine = work[2, level], work[3, level]
                work[2, level] = cosine * work[0, level] - sine * work[1, level]
                work[3, level] = cosine * work[1, level] + sine * work[0, level]
                bases[c, first, level], bases[c, first + 1, level] = work[2, level], work[3, level]


@kernel(fastmath={"reassoc", "contract"})
def _polynomials(used: Array, shares: Array, repeated: Array, work: Array, bases: Array) -> None:
    """Grow orthonormal polynomials of each family's variable, by Lanczos's recurrence.

    Row k of ``work`` holds that of degree k times row 0, the roots of the levels' shares. The last
    row holds the variable.
    """
    for c in range(len(used)):
        count = used[c]
        for level in range(count):
            work[0, level] = math.sqrt(shares[c, level])
        for family in range(len(_POLYNOMIALS)):
            first, stop = _POLYNOMIALS[family, 0], min(_POLYNOMIALS[family, 1], bases.shape[1])
            if _POLYNOMIALS[family, 2] and repeated[c]:
                for feature in range(first, stop):
                    for level in range(count):
                        bases[c, feature, level] = bases[c - 1, feature, level]
                continue
            for level in range(count):
                work[-1, level], bases[c, first, level] = bases[c, first, level], 0.0
            for k in range(1, min(stop - first + 1, count)):
                for level in range(count):
                    work[k, level] = work[-1, level] * work[k - 1, level]
                # The last two hold most of it; then all again, or rounding would build up.
                for step in range(max(k - 2, 0), 2 * k):
                    old, overlap = step - k * (step >= k), 0.0
                    for level in range(count):
                        overlap += work[k, level] * work[old, level]
                    for level in range(count):
                        work[k, level] -= overlap * work[old, level]
                variance = 0.0
                for level in range(count):
                    variance += work[k, level] * work[k, level]
                scale = _to_unit(variance)
                for level in range(count):
                    work[k, level] *= scale
                    bases[c, first + k - 1, level] = work[k, level] / work[0, level]


@kernel(fastmath={"reassoc", "contract"})
def _orthonormal_couples(used: Array, shares: Array, bases: Array) -> None:
    """Standardise each couple's first function, and what that leaves of the second."""
    for c in range(len(used)):
        for k in _COUPLES:
            u_mean, v_mean, u_variance, v_variance, covariance = 0.0, 0.0, 0.0, 0.0, 0.0
            for level in range(used[c]):
                u_mean += shares[c, level] * bases[c, k, level]
                v_mean += shares[c, level] * bases[c, k + 1, level]
            for level in range(used[c]):
                u, v = bases[c, k, level] - u_mean, bases[c, k + 1, level] - v_mean
                u_variance += shares[c, level] * u * u
                covariance += shares[c, level] * u * v
            u_scale = _to_unit(u_variance)
            for level in range(used[c]):
                u = (bases[c, k, level] - u_mean) * u_scale
                v = bases[c, k + 1, level] - v_mean - covariance * u_scale * u
                bases[c, k, level], bases[c, k + 1, level] = u, v
                v_variance += shares[c, level] * v * v
            v_scale = _to_unit(v_variance)
            for level in range(used[c]):
                bases[c, k + 1, level] *= v_scale


@kernel
def _to_unit(variance: float) -> float:
    """The factor that gives variance 1, or 0 if only rounding is left of a function."""
    return 1 / math.sqrt(variance) if variance > _BREAKDOWN**2 else 0.0


@kernel(fastmath={"reassoc", "contract"})
def _summarise(
    used: Array,
    shares: Array,
    bases: Array,
    spans: Array,
    untied: int,
    work: Array,
    traits: Array,
    out: Array,
) -> None:
    """Write `Features.traits`, and `Features.spans` to ``out``."""
    for c in range(len(used)):
        pile, third, fourth = 0.0, 0.0, 0.0
        for level in range(used[c]):
            share, value = shares[c, level], bases[c, VALUES, level]
            pile, third = max(pile, share), third + share * value * value * value
            fourth += share * value * value * value * value
        kept = min(used[c] / untied, 1.0)
        traits[c, 0], traits[c, 1] = math.sqrt(1 - kept), -math.log(kept) / 3
        traits[c, 2], traits[c, 3] = 2 * max(pile - 2 / untied, 0.0), math.tanh(abs(third))
        traits[c, 4] = math.tanh(math.log(max(fourth, 1.0) / 3))
        for span in range(len(spans)):
            start, stop, mean, square = spans[span, 0], spans[span, 1], 0.0, 0.0
            for level in range(used[c]):
                work[0, level] = 0.0
            for k in range(start, stop):
                for level in range(used[c]):
                    work[0, level] += bases[c, k, level] * bases[c, k, level]
            for level in range(used[c]):
                mean += shares[c, level] * work[0, level]
                square += shares[c, level] * work[0, level] * work[0, level]
            alive = round(mean)  # Each feature has variance 1, or is 0.
            out[c, span, 0] = alive if start < stop else used[c] - 1  # Steps: the levels.
            out[c, span, 1] = max(square - mean * mean, 0.0) / max(alive, 1)
