"""Bringing the columns, or the rows, of a data set to comparable sizes."""

import math

import numpy as np

from depbench.core.validation import Array
from depbench.numerics.scaling import standard_table, uncentred_table

_SAME_UNIT = math.log(4)  # Columns whose sizes differ by up to this factor are left as they are.
_MEDIAN_STEPS = 3
_ROUNDING = 1e-15


def in_common_units(view: Array, *, center: bool) -> Array:
    """Drop the constant columns, and even out the others' sizes the more, the more they differ.

    Among columns in one unit, the larger hold more signal. Sizes that are far apart tell of units
    instead, and would let a few columns decide the principal components.
    """
    columns, spreads, exponents = standard_table(view) if center else uncentred_table(view)
    if not (varying := spreads > 0).any():
        return columns[:, :0]
    sizes = _evened_sizes(np.log(spreads[varying]) + math.log(2) * exponents[varying])
    kept = columns if varying.all() else columns[:, varying]
    return np.asarray(kept * (sizes / math.sqrt(len(view))))


def directions(view: Array, *, center: bool) -> Array:
    """Return each row's direction from the spatial median, or from 0. A row there stays 0.

    The columns, which must vary, are first balanced again by a size that outliers cannot sway.
    """
    offsets = view - _median(view) if center else view.copy()
    deviations = np.abs(offsets)
    typical, largest = np.median(deviations, axis=0), deviations.max(axis=0)
    sizes = np.where(typical > _ROUNDING * largest, typical, largest)
    offsets *= _evened_sizes(np.log(sizes)) / sizes
    lengths = np.linalg.norm(offsets, axis=1)
    for _ in range(_MEDIAN_STEPS if center and view.shape[1] > 1 else 0):  # Weiszfeld's steps.
        if lengths.all():
            offsets -= np.average(offsets, axis=0, weights=1 / lengths)
            lengths = np.linalg.norm(offsets, axis=1)
    return np.asarray(offsets / np.where(lengths > 0, lengths, 1)[:, None])


def _evened_sizes(log_sizes: Array) -> Array:
    """Map the columns' log sizes to the sizes that they should have, the largest being 1."""
    below = log_sizes - log_sizes.max()
    return np.asarray(np.exp(below * (_SAME_UNIT / max(-below.min(), _SAME_UNIT)) ** 2))


def _median(view: Array) -> Array:
    real = np.median(view.real, axis=0)
    return np.asarray(real + 1j * np.median(view.imag, axis=0) if np.iscomplexobj(view) else real)
