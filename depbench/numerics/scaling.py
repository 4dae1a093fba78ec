"""Centring and scaling that survive large offsets, extreme units and constants."""

import math

import numpy as np

from depbench.numerics import Array
from depbench.numerics.jit import kernel


def standardised(views: Array) -> Array:
    """A copy of shape (count, n, dim) with each column at mean 0 and variance 1 (divisor n).

    A constant column becomes exactly 0.
    """
    columns = np.array(views.transpose(0, 2, 1), dtype=np.float64, order="C")
    _standardise_rows(columns.reshape(-1, views.shape[1]))
    return np.ascontiguousarray(columns.transpose(0, 2, 1))


@kernel
def _standardise_rows(rows: Array) -> None:
    for row in range(len(rows)):
        standardise(rows[row])


@kernel
def standardise(values: Array) -> None:
    """Bring a 1-D array to mean 0 and variance 1 (divisor n), in place; a constant to 0."""
    _shrink(values)
    squares = centre(values)
    if squares > 0:
        factor = math.sqrt(len(values) / squares)
        for i in range(len(values)):
            values[i] *= factor


@kernel(fastmath={"reassoc"})
def centre(values: Array) -> float:
    """Subtract the mean from numbers of moderate size, in place; return their sum of squares."""
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    mean, squares = total / len(values), 0.0
    for i in range(len(values)):
        values[i] -= mean
        squares += values[i] * values[i]
    return squares


@kernel
def _shrink(values: Array) -> None:
    """Scale to below 1 and count from the first value, so that sums lose nothing to an offset."""
    factor = unit_factor(largest_magnitude(values))
    origin = values[0] * factor
    for i in range(len(values)):
        values[i] = values[i] * factor - origin


@kernel
def largest_magnitude(values: Array) -> float:
    """The largest absolute value of a contiguous 1-D array."""
    # Magnitudes order as their bits do, and a loop over integers is vectorised.
    bits, largest = values.view(np.int64), 0
    for i in range(len(bits)):
        largest = max(largest, bits[i] & 0x7FFF_FFFF_FFFF_FFFF)
    return np.int64(largest).view(np.float64)


@kernel
def unit_factor(magnitude: float) -> float:
    """The power of two that brings a magnitude to just below 1. Scaling by it rounds nothing."""
    return math.ldexp(1.0, min(-math.frexp(magnitude)[1], 1023))
