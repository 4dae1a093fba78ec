"""Tables of independent rows that were sorted by one of their columns.

Sorting gives a trend to every column that is related to the key, so two of those look like series.
The whole table shows the difference: the key is there, and it explains all the memory.
"""

import itertools
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import legvander

from depbench.core.validation import Array
from depbench.numerics.scaling import standard_columns
from depbench.resampling.series.detection import both_remember
from depbench.resampling.series.memory import column_memory, features_memory, rank_features
from depbench.resampling.series.sorted_rows import is_monotone, is_sorted_sample

_FEWEST_ROWS = 100  # In fewer, a curve can take up a series' wandering.
_LEVEL = 0.03  # The share of sorted tables in which chance leaves too much memory.
_LABELS = 3  # A category is seen through the indicators of its commonest labels.
_DEGREES = 3, 12
_OWN_MEANS = 7  # So many levels of the key, as of a rating, may each have a mean of their own.
_TIME = re.compile("time|date|year|quarter|month|week|day|hour|period|wave|step", re.IGNORECASE)


def assumed(key: str) -> str:
    return f"the table is sorted by {key!r}, which explains its trends"


def sort_key(table: Iterable[pd.Series], tested: Iterable[pd.Series]) -> str | None:
    """The name of the column that the rows are sorted by, if they are otherwise independent.

    It is None too if no two of the ``tested`` columns would pass for series.
    """
    # Neither is looked at further than it must be, since a wide table is slow to read.
    memory = itertools.accumulate(map(_least_memory, tested), _two_least, initial=(1.0, 1.0))
    if not any(both_remember(*each) for each in memory):
        return None
    table = list(table)
    orders = ((column, _in_order(column)) for column in table)
    keys = [(column, values) for column, values in orders if is_monotone(_known(values))]
    if not keys or any(_is_time(column) for column, _ in keys):
        return None
    if sum(_grows_unevenly(_known(values)) for _, values in keys) > 1:  # Running totals.
        return None
    others = [each for column in table for each in _numbers(column)]
    full = [each for each in others if not np.isnan(each).any()]
    for column, values in keys:
        known = ~np.isnan(values)
        if known.mean() > 0.5 and is_sorted_sample(values[known], (each[known] for each in full)):
            curves = _curves(values)
            if all(_memory_left(each, curves) * len(others) > _LEVEL for each in others):
                return str(column.name)
    return None


def table_key(table: pd.DataFrame) -> str | None:
    """`sort_key` with every column tested. The first rows clear most tables of plain numbers."""
    if all(isinstance(each, np.dtype) and each.kind in "iuf" for each in set(table.dtypes)):
        head = table.iloc[:_FEWEST_ROWS].to_numpy(float)
        if ((head[1:] > head[:-1]).any(axis=0) & (head[1:] < head[:-1]).any(axis=0)).all():
            return None
    columns = [column for _, column in table.items()]
    return sort_key(columns, columns)


def _is_time(column: pd.Series) -> bool:
    return column.dtype.kind in "Mm" or bool(_TIME.search(str(column.name)))


def _in_order(column: pd.Series) -> Array:
    """Numbers, or NaN for gaps, that are monotone if the rows are sorted by this column."""
    if column.dtype.kind in "iufb":
        return column.to_numpy(float, na_value=np.nan)
    codes = column.factorize(sort=column.dtype.kind in "Mm")[0]
    return np.where(codes < 0, np.nan, codes)


def _grows_unevenly(values: Array) -> bool:
    """Unlike a bracket, or the rows' numbers."""
    steps = np.diff(values)
    return bool(np.count_nonzero(steps) > len(steps) / 2 and np.ptp(steps))


def _numbers(column: pd.Series) -> list[Array]:
    """What of a column may show memory. One that is in order itself is left out."""
    known = _known(values := _in_order(column))
    if len(known) < _FEWEST_ROWS or is_monotone(known):
        return []
    if column.dtype.kind in "iufbMm":
        return [values]
    common = pd.Series(known).value_counts().index[:_LABELS]
    return [np.where(np.isnan(values), np.nan, values == label) for label in common]


def _known(values: Array) -> Array:
    return np.asarray(values[~np.isnan(values)])


def _least_memory(column: pd.Series) -> float:
    return min((column_memory(_known(each)) for each in _numbers(column)), default=1.0)


def _two_least(least: tuple[float, float], value: float) -> tuple[float, float]:
    return min(least[0], value), min(least[1], max(least[0], value))


def _curves(key: Array) -> Array:
    """Polynomials of the key's rank; too few to fit a mean to each of many subjects."""
    runs = pd.factorize(key, use_na_sentinel=False)[0]
    sizes = np.bincount(runs)
    ranks = ((2 * sizes.cumsum() - sizes) / len(key) - 1)[runs]
    degree = np.clip(min(round(len(key) ** (1 / 3)), len(sizes) // 4), *_DEGREES)
    return np.asarray(legvander(ranks, len(sizes) - 1 if len(sizes) <= _OWN_MEANS else degree))


def _memory_left(values: Array, curves: Array) -> float:
    """The p-value for memory in what the curves leave of a column's level and spread."""
    known = ~np.isnan(values)
    features, curves = rank_features(values[known]).T, curves[known]
    left = features - curves @ np.linalg.lstsq(curves, features, rcond=None)[0]
    return features_memory(np.ascontiguousarray(standard_columns(left.round(9)).T))
