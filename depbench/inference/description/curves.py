"""The plainest shape that fits a few weighted means."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.numerics.jit import kernel

FLAT, RISES, FALLS, U, ARCH, CYCLES, IRREGULAR = range(7)
_BETTER = 1.05  # A shape with more turns must explain this much more than a plainer one.
_ENOUGH, _ENOUGH_OF_CYCLES = 0.75, 0.55  # The share of a curve that its shape must explain.
_FEWEST_FOR_CYCLES, _POINTS_A_CYCLE, _CYCLE_STEP = 7, 2.5, 0.125
_FEWEST_CYCLES = 0.875
_EQUAL = 1e-9  # Rounding, and so the order of the rows, must not split equal means into steps.


class Fit(NamedTuple):
    shape: int
    explained: float
    """The χ² that the shape explains, less what noise would give it."""
    evidence: float
    """That χ² less a price for the shape's freedom, so that noise seldom gives more than 0."""
    cycles: float


@kernel
def beyond_chance(chi2: float, degrees: float, sigmas: float) -> bool:
    """Whether a χ² is so many standard deviations high, by Wilson and Hilferty's cube root."""
    variance = 2 / (9 * max(degrees, 1))
    root = 1 - variance + sigmas * math.sqrt(variance)
    return degrees > 0 and chi2 > degrees * root * root * root


@kernel
def fit_shape(places: Array, means: Array, weights: Array, line: float) -> Fit:
    """Fit means at rising places. They are centred, and their weights are one over their variances.

    ``line`` is the z-score of a straight trend, which is the most sensitive sign of a weak one.
    """
    count, total = len(means), 0.0
    for k in range(count):
        total += weights[k] * means[k] ** 2
    steady = Fit(RISES if line > 0 else FALLS, line * line - 1, line * line - 3, 0.0)
    turning = flat = Fit(FLAT, 0.0, 0.0, 0.0)
    steady = _likelier(flat, steady)
    price = 3 + 2 * math.log(max(count, 1))  # For the search of a turning point.
    for way in (1, -1):
        left, right = _monotone(means, weights, way, False), _monotone(means, weights, way, True)
        steady = _likelier(
            steady, _steps(RISES if way > 0 else FALLS, left[count, 0], left[count, 1], 4)
        )
        for k in range(1, count):
            chi2, steps = left[k, 0] + right[count - k, 0], left[k, 1] + right[count - k, 1]
            turning = _likelier(turning, _steps(ARCH if way > 0 else U, chi2, steps, price))
    best = _plainer(steady, turning, _BETTER)
    whole = total - (count - 1)
    if count >= _FEWEST_FOR_CYCLES and beyond_chance(total - best.explained, count - 1, 1):
        best = _plainer(best, _wave(places, means, weights), _BETTER**2)
    enough = whole * (_ENOUGH_OF_CYCLES if best.shape == CYCLES else _ENOUGH)
    if best.explained < enough and beyond_chance(total - best.explained, count - 1, 3):
        return Fit(IRREGULAR, whole, max(whole - (count - 1), best.evidence), 0.0)
    return best


@kernel
def _steps(shape: int, chi2: float, steps: float, price: float) -> Fit:
    return Fit(shape, chi2 - (steps - 1), chi2 - 2 * (steps - 1) - price, 0.0)


@kernel
def _likelier(first: Fit, second: Fit) -> Fit:
    return second if second.evidence > first.evidence else first


@kernel
def _plainer(plain: Fit, other: Fit, margin: float) -> Fit:
    better = other.evidence > plain.evidence and other.explained > margin * plain.explained
    return other if better else plain


@kernel
def _monotone(means: Array, weights: Array, way: int, backwards: bool) -> Array:
    """The χ² and the number of steps of the isotonic fit to the first 0, 1, 2, ... means."""
    count, top, chi2 = len(means), 0, 0.0
    fits, pooled = np.zeros((count + 1, 2)), np.zeros((count, 2))
    for k in range(count):
        at = count - 1 - k if backwards else k
        mean, weight = way * means[at], weights[at]
        while top and pooled[top - 1, 0] > mean - _EQUAL:
            top -= 1
            chi2 -= pooled[top, 1] * pooled[top, 0] ** 2
            mean = (mean * weight + pooled[top, 0] * pooled[top, 1]) / (weight + pooled[top, 1])
            weight += pooled[top, 1]
        pooled[top, 0], pooled[top, 1] = mean, weight
        top, chi2 = top + 1, chi2 + weight * mean * mean
        fits[k + 1, 0], fits[k + 1, 1] = chi2, top
    return fits


@kernel
def _wave(places: Array, means: Array, weights: Array) -> Fit:
    """The best line plus sinusoid, of about one cycle or more from the first place to the last."""
    count, most, found = len(means), 0.0, 0.0
    waves = np.empty((2, count), np.complex128)
    for k in range(count):
        angle = 2 * math.pi * (places[k] - places[0]) / (places[-1] - places[0])
        waves[0, k] = cmath.rect(1.0, _FEWEST_CYCLES * angle)
        waves[1, k] = cmath.rect(1.0, _CYCLE_STEP * angle)
    tries, sums = (
        int((count / _POINTS_A_CYCLE - _FEWEST_CYCLES) / _CYCLE_STEP) + 1,
        np.empty((5, 5)),
    )
    for t in range(tries):
        sums[:] = 0
        for k in range(count):
            along = (places[k] - places[0]) / (places[-1] - places[0])
            row = 1.0, along, waves[0, k].real, waves[0, k].imag, means[k]
            for i in range(4):
                for j in range(i, 5):
                    sums[i, j] += weights[k] * row[i] * row[j]
            waves[0, k] *= waves[1, k]
        chi2 = 0.0
        for i in range(4):  # Gaussian elimination, which skips a term that the others hold.
            if sums[i, i] > 1e-3 * sums[0, 0]:
                chi2 += sums[i, 4] ** 2 / sums[i, i]
                for j in range(i + 1, 4):
                    for k in range(j, 5):
                        sums[j, k] -= sums[i, j] * sums[i, k] / sums[i, i]
        if chi2 > most:
            most, found = chi2, _FEWEST_CYCLES + t * _CYCLE_STEP
    return Fit(CYCLES, most - 4, most - 12 - 2 * math.log(tries), found)
