"""Sets of rows as bits, for counting what listed pairs of many columns have in common."""

import numpy as np

from depbench.core.validation import Array

_HELD_BYTES = 2**24


def rows_in_both(first: Array, second: Array, a: Array, b: Array) -> Array:
    """For each i, how many rows are true in both ``first[a[i]]`` and ``second[b[i]]``."""
    first, second = np.packbits(first, axis=1), np.packbits(second, axis=1)
    counts, step = np.empty(len(a), np.int64), _HELD_BYTES // first.shape[1] + 1
    for chunk in (slice(start, start + step) for start in range(0, len(a), step)):
        counts[chunk] = np.bitwise_count(first[a[chunk]] & second[b[chunk]]).sum(axis=1)
    return counts
