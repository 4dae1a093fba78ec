"""One value that two columns have in the same rows, as when -999 marks an outage of both."""

import numpy as np

from depbench.core.validation import Array
from depbench.numerics.row_sets import rows_in_both

_FEWEST_ROWS = 3
_SPIKE = 4  # How many times commoner than any other value.
_TOGETHER, _TOGETHER_IF_APART = 0.9, 0.5


def odd_value(column: Array) -> tuple[float, bool]:
    """A repeated value that may be a stand-in, or NaN; and whether it lies far from the others."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(values) < 4:
        return np.nan, False
    halves = values / 2  # Their differences cannot overflow.
    for end, near, far in (0, 1, -1), (-1, -2, 0):
        apart = abs(halves[end] - halves[near]) > abs(halves[near] - halves[far])
        if apart and counts[end] >= _FEWEST_ROWS:
            return values[end], True
    second, first = np.partition(counts, -2)[-2:]
    return (values[counts.argmax()] if first >= _SPIKE * second else np.nan), False


def shared_values(columns: Array, a: Array, b: Array) -> Array:
    """For each pair of rows of ``columns``, the odd value that they have together, or NaN."""
    odd, apart = np.full(len(columns), np.nan), np.zeros(len(columns), bool)
    for k in np.union1d(a, b):
        odd[k], apart[k] = odd_value(columns[k])
    shared = np.where(odd[a] == odd[b], odd[a], np.nan)
    if len(pairs := np.flatnonzero(~np.isnan(shared))):
        a, b = a[pairs], b[pairs]
        marks, present = columns == odd[:, None], ~np.isnan(columns)
        both = rows_in_both(marks, marks, a, b)
        first, second = rows_in_both(marks, present, a, b), rows_in_both(present, marks, a, b)
        n = np.maximum(rows_in_both(present, present, a, b), 1)
        # Cohen's kappa: how much of the possible agreement beyond chance there is.
        chance, most = first * second / n, (first + second) / 2
        needed = np.where(apart[a] | apart[b], _TOGETHER_IF_APART, _TOGETHER)
        shared[pairs[(both < _FEWEST_ROWS) | (both - chance < needed * (most - chance))]] = np.nan
    return shared
