"""Dates as the times of rows."""

from datetime import date
from typing import Any

import numpy as np

from depbench.core.errors import InputError
from depbench.core.validation import Array, in_utc

_WORKING_WEEKS = 3  # Dates that skip fewer weekends than this may do so by chance.


def as_dates(values: Any) -> Array | None:
    """One column of dates or periods as ``datetime64``; None if it holds anything else."""
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind not in "MO":
        return None
    if kind == "O":
        first = next((each for each in values if each is not None), None)
        if not (isinstance(first, date | np.datetime64) or hasattr(first, "to_timestamp")):
            return None
    import pandas as pd

    try:
        index = pd.Index(values if hasattr(values, "iloc") else list(np.asarray(values)))
        if isinstance(index, pd.PeriodIndex):
            return np.asarray(index.asfreq("us", "start").astype(np.int64)).view("M8[us]")
        local = in_utc(index) if index.dtype == object else pd.DatetimeIndex(index)
    except (TypeError, ValueError):
        return None
    # Whole days go by their own calendar, and clock times by UTC, which no summer time shifts.
    plain = local.tz_localize(None)
    daily = local.tz is None or (plain.normalize() == plain)[plain.notna()].all()
    return np.asarray(plain if daily else local.tz_convert(None))


def in_steps(dates: Array) -> Array:
    """Dates as numbers whose usual step is 1, so that months and working days leave no gaps."""
    known = ~np.isnat(dates)
    distinct, codes = np.unique(dates[known], return_inverse=True)
    if len(distinct) < 2:
        raise InputError("time holds fewer than two different dates, so it cannot order the rows.")
    days, months = distinct.astype("M8[D]"), distinct.astype("M8[M]")
    if np.diff(days).min() >= np.timedelta64(28, "D") and np.diff(months).all():
        counts = (months - months[0]).astype(np.float64)
    elif np.diff(days).all() and len(days) >= 5 * _WORKING_WEEKS and np.is_busday(days).all():
        counts = np.busday_count(days[0], days).astype(np.float64)
    else:
        counts = (distinct - distinct[0]).astype(np.float64)
    steps = np.full(len(dates), np.nan)
    steps[known] = counts[codes] / np.quantile(np.diff(counts), 0.5, method="lower")
    return steps


def is_sorted(values: Array, groups: Array | None = None) -> bool:
    """Whether values change, and only rise or only fall; within each group, if there are any."""
    before, after = values[:-1], values[1:]
    if groups is not None:
        order = np.argsort(groups, kind="stable")
        inside = np.diff(groups[order]) == 0
        before, after = values[order[:-1][inside]], values[order[1:][inside]]
    return bool((before < after).any() != (before > after).any())
