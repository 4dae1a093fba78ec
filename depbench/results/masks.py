"""Masks over a study's trials, and their counts. A redraw takes dozens, of millions of trials."""

import math

import numpy as np

from depbench.core.records import Status
from depbench.core.validation import Array


def has_status(status: Array, wanted: Status) -> Array:
    """NumPy would widen every status to 64 bits to compare it with the enum itself."""
    return np.asarray(status == wanted.value)


def is_finished(status: Array) -> Array:
    return ~has_status(status, Status.PENDING)


def count_true(mask: Array, axes: int = 1) -> Array:
    """The sum over this many last axes. Counting bits is five times as fast as adding booleans."""
    rows = mask.reshape(*mask.shape[:-axes], math.prod(mask.shape[-axes:]))
    return np.bitwise_count(np.packbits(rows, -1)).sum(-1, int)
