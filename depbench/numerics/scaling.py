"""Centring and scaling that survive large offsets, extreme units and constants."""

import math
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array, read_only
from depbench.numerics.jit import kernel
from depbench.numerics.shared_work import shared

Scaling = tuple[float, float, float, float]
"""The factor, origin, mean and scale that `standardise` applies, in that order."""


class Standardised(NamedTuple):
    """Columns of mean square 1, or of zeros. Their sizes were ``spreads * 2**exponents``."""

    columns: Array
    spreads: Array
    exponents: Array


def long_side_first(view: Array) -> Array:
    """The same table, laid out so that NumPy's loops run along its longer side."""
    return np.asarray(view, order="F" if len(view) > view.shape[1] else "C")


def standard_columns(view: Array) -> Array:
    """Columns of mean 0 and variance 1, from any units. A constant one becomes exactly 0."""
    return _standardised(view, center=True).columns


@shared
def standard_table(view: Array) -> Standardised:
    """`standard_columns` of a whole data set, read-only and laid out `long_side_first`."""
    columns, *sizes = _standardised(long_side_first(view), center=True)
    return Standardised(read_only(columns), *sizes)


def uncentred_table(view: Array) -> Standardised:
    """Like `standard_table`, but measured from 0."""
    return _standardised(long_side_first(view), center=False)


def _standardised(view: Array, *, center: bool) -> Standardised:
    if np.iscomplexobj(view) and not view.imag.any():
        view = view.real
    exponents = np.maximum(np.frexp(np.abs(view).max(axis=0))[1], -1022)
    scaled = view * np.ldexp(1.0, -exponents)
    if center:
        scaled -= scaled[0].copy()
        scaled -= scaled.mean(axis=0)
    spreads = np.sqrt(np.einsum("ij,ij->j", scaled.conj(), scaled).real / len(scaled))
    scaled /= np.where(spreads > 0, spreads, 1)
    return Standardised(scaled, spreads, exponents)


@kernel(fastmath={"reassoc", "nnan", "nsz"})
def find_scaling(values: Array) -> tuple[Scaling, float]:
    """Return the scaling to mean 0 and variance 1, and the largest magnitude that results.

    The values are scaled to below 1 and counted from the first, so sums lose nothing to an offset.
    A constant becomes exactly 0.
    """
    factor = unit_factor(_largest_magnitude(values))
    origin, total = values[0] * factor, 0.0
    for i in range(len(values)):
        total += standardise(values[i], (factor, origin, 0.0, 1.0))
    mean, squares, largest = total / len(values), 0.0, 0.0
    for i in range(len(values)):
        square = standardise(values[i], (factor, origin, mean, 1.0)) ** 2
        squares, largest = squares + square, max(largest, square)
    scale = math.sqrt(len(values) / squares) if squares > 0 else 0.0
    return (factor, origin, mean, scale), math.sqrt(largest) * scale


@kernel
def standardise(value: float, scaling: Scaling) -> float:
    """Scale one value. As a kernel of its own, it is safe from its callers' reordering of sums."""
    factor, origin, mean, scale = scaling
    return (value * factor - origin - mean) * scale


@kernel
def _largest_magnitude(values: Array) -> float:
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
