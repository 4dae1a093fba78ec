"""Ridge canonical correlations between samples of two characteristic functions.

The real features √2 sin(kαv) and √2 (cos(kαv) - 1), k > 0, are a unitary map of exp(jkαv) less a
constant. They are whitened by a QR factorisation, since a covariance matrix would square a
condition number that is 10⁴ or more.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from depbench.numerics import Array
from depbench.numerics.features import CHUNK, cross_products, subtract_combination
from depbench.numerics.jit import kernel
from depbench.numerics.scaling import largest_magnitude, standardise
from depbench.numerics.sums import dot

_DEGREE = 16
_NEGLIGIBLE = 1e-14  # The most that leaving out one whitened feature may change a statistic.


class Features(NamedTuple):
    whitened: Array
    """Shape (count, width, n). Cross products of two such are the whitened cross-covariance."""
    ranks: Array
    """How many features each variable has; the rest of the width is unused."""


def whitened_features(values: Array, n_z: int, alpha: float, ridge: float) -> Features:
    """For values of shape (count, n)."""
    count, n = values.shape
    width = n_z - n_z % 2
    # The last row holds the values. Rows that are never written take no memory.
    whitened, ranks = np.empty((count, width + 1, n)), np.empty(count, np.int64)
    whitened[:, -1] = values
    _whiten(whitened, _polynomials(n_z), n_z, alpha, ridge, ranks)
    return Features(whitened, ranks)


@lru_cache
def _polynomials(n_z: int) -> Array:
    """The features' Taylor series in the highest frequency's phase, rotated to be triangular.

    Entry (j, p) multiplies the power p + 1 in feature j. Feature j starts at the power j + 1 and
    has every second power, so at small phases all but the first few vanish beside the ridge.
    """
    frequencies = 1 - 2 * np.arange(n_z // 2)[:, None] / (n_z - 1)
    polynomials = np.zeros((_DEGREE, _DEGREE))
    for parity in (0, 1):
        powers = np.arange(parity + 1, _DEGREE + 1, 2)
        terms = [(-1) ** (power // 2) * math.sqrt(2) / math.factorial(power) for power in powers]
        triangle = np.linalg.qr(frequencies**powers * terms, mode="r")
        polynomials[parity::2, parity::2][: len(triangle)] = triangle
    return polynomials


@kernel
def _whiten(
    whitened: Array, polynomials: Array, n_z: int, alpha: float, ridge: float, ranks: Array
) -> None:
    count, width, n = len(whitened), whitened.shape[1] - 1, whitened.shape[2]
    highest = alpha * (n_z - 1) / 2
    work, triangle = np.empty((width + 1, CHUNK)), np.empty((width + 1, width + 1))
    for variable in range(count):
        features, values = whitened[variable], whitened[variable, width]
        standardise(values)
        phase = highest * largest_magnitude(values)
        rank, degree = _truncation(polynomials, phase, min(math.sqrt(ridge), highest), width)
        ranks[variable] = rank
        # The ridge is extra rows of data. A first feature of ones, with no ridge, centres the rest.
        for j in range(rank + 1):
            for k in range(rank + 1):
                triangle[j, k] = math.sqrt(n * ridge) if j == k and j else 0.0
        for start in range(0, n, CHUNK):
            chunk = values[start : start + CHUNK]
            if degree <= _DEGREE:
                _series(chunk, highest, polynomials, rank, degree, work)
            else:
                _waves(chunk, alpha, n_z, work)
            for j in range(rank):
                kept, made = features[j, start:], work[j + 1]
                for i in range(len(chunk)):
                    kept[i] = made[i]
            _absorb(triangle, work, rank, len(chunk))
        for start in range(0, n, CHUNK):
            _solve(triangle, features, rank, start)


@kernel
def _truncation(polynomials: Array, phase: float, floor: float, width: int) -> tuple[int, int]:
    """The rank and the degree that matter beside ``floor``. Above _DEGREE no series will do."""
    degree, remainder = 0, math.sqrt(width) * phase
    while remainder > 1e-11 * floor:
        degree += 1
        remainder *= phase / (degree + 1)
        if degree > _DEGREE:
            return width, degree
    rank, power = 0, phase
    while rank < degree and (polynomials[rank, rank] * power) ** 2 > _NEGLIGIBLE * floor**2:
        rank, power = rank + 1, power * phase
    return rank, degree


@kernel(fastmath={"contract"})
def _series(
    values: Array, highest: float, polynomials: Array, rank: int, degree: int, work: Array
) -> None:
    """Write the polynomial features to the rows of ``work`` from 1 on."""
    power = work[0]
    for i in range(len(values)):
        power[i] = 1.0
    for j in range(rank):
        feature, last = work[j + 1], j + (degree - 1 - j) // 2 * 2
        coefficient = polynomials[j, last]
        for i in range(len(values)):
            power[i] *= highest * values[i]
            feature[i] = coefficient * power[i]
        for p in range(last - 2, j - 1, -2):
            coefficient = polynomials[j, p]
            for i in range(len(values)):
                feature[i] = feature[i] * (highest * values[i]) ** 2 + coefficient * power[i]


@kernel
def _waves(values: Array, alpha: float, n_z: int, work: Array) -> None:
    """Write √2 (exp(jkαv) - 1) to the rows of ``work`` from 1 on, without ever adding the 1."""
    steps = np.empty((2, len(values)))
    for i in range(len(values)):
        angle = alpha * values[i] / 4
        sine, cosine = math.sin(angle), math.cos(angle)
        half = complex(-2 * sine * sine, 2 * sine * cosine)
        whole = half * (half + 2)
        first = math.sqrt(2.0) * (whole if n_z % 2 else half)
        steps[0, i], steps[1, i] = whole.real, whole.imag
        work[1, i], work[2, i] = first.imag, first.real
    for j in range(3, n_z, 2):
        for i in range(len(values)):
            sine, cosine = work[j - 2, i], work[j - 1, i] + math.sqrt(2.0)
            work[j, i] = sine + (sine * steps[0, i] + cosine * steps[1, i])
            work[j + 1, i] = work[j - 1, i] + (cosine * steps[0, i] - sine * steps[1, i])


@kernel
def _absorb(triangle: Array, work: Array, rank: int, size: int) -> None:
    """Add rows to a QR factorisation, by Householder reflections; ``triangle`` is R transposed."""
    for i in range(size):
        work[0, i] = 1.0
    for j in range(rank + 1):
        column, old = work[j, :size], triangle[j, j]
        new = math.sqrt(old * old + dot(column, column))
        triangle[j, j] = new
        for k in range(j + 1, rank + 1):
            other, above = work[k, :size], triangle[k, j]
            triangle[k, j] = (old * above + dot(column, other)) / new
            weight = (above + triangle[k, j]) / (old + new)
            for i in range(size):
                other[i] -= weight * column[i]


@kernel
def _solve(triangle: Array, features: Array, rank: int, start: int) -> None:
    """Multiply a chunk of features by the inverse of R, in place."""
    for k in range(rank):
        feature = features[k, start : start + CHUNK]
        subtract_combination(feature, triangle[k + 1, 1 : k + 1], features, start)
        mean, scale = triangle[k + 1, 0] / triangle[0, 0], 1 / triangle[k + 1, k + 1]
        for i in range(len(feature)):
            feature[i] = (feature[i] - mean) * scale


@kernel
def coherences(
    x: Array,
    x_ranks: Array,
    y: Array,
    y_ranks: Array,
    left: Array,
    right: Array,
    orders: Array,
    shuffled: bool,
    largest: bool,
) -> Array:
    """For each pair, the largest squared canonical correlation, or the sum of them all."""
    statistics = np.empty(len(left))
    for pair in range(len(left)):
        a, b, order = left[pair], right[pair], orders[pair % len(orders)]
        cross = cross_products(x[a, : x_ranks[a]], y[b, : y_ranks[b]], order, shuffled)
        coherence = np.empty((len(cross), len(cross)))
        trace = _square(cross, coherence)
        statistics[pair] = min(_largest_eigenvalue(coherence, trace), 1.0) if largest else trace
    return statistics


@kernel
def _square(matrix: Array, out: Array) -> float:
    """Write the matrix times its transpose, and return the trace of that."""
    trace = 0.0
    for j in range(len(matrix)):
        for k in range(j + 1):
            out[j, k] = out[k, j] = dot(matrix[j], matrix[k])
        trace += out[j, j]
    return trace


@kernel
def _largest_eigenvalue(matrix: Array, trace: float) -> float:
    """Square a positive semi-definite matrix until only its leading eigenvector is left."""
    if trace < 1e-300:
        return trace
    source, power, scaled = matrix, np.empty_like(matrix), np.empty_like(matrix)
    for _ in range(50):  # Eigenvalues that 50 squarings cannot part are equal to 14 digits.
        for j in range(len(matrix)):
            for k in range(len(matrix)):
                scaled[j, k] = source[j, k] * (1 / trace)
        source, trace = power, _square(scaled, power)
        if trace > 1 - 1e-8:
            break
    return dot(matrix.ravel(), power.ravel()) / trace
