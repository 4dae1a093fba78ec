"""Two tables made into rows that are nearly independent, for methods that have no resamples."""

from typing import NamedTuple

import numpy as np

from depbench.core.errors import NotApplicable
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.resampling import repeated_rows
from depbench.resampling.group_effects import Grouping, by_group, without_time
from depbench.resampling.prefilter.boundaries import hidden_groups
from depbench.resampling.prefilter.memory import both_remember, either_remembers
from depbench.resampling.prefilter.whitening import flattened, logarithms, residuals
from depbench.resampling.pvalue import is_constant
from depbench.resampling.series.innovations import FEWEST_ROWS
from depbench.resampling.shuffle import IF_INDEPENDENT, INDEPENDENT_ROWS

FEWEST_GROUPS = 10
"""For their means to be compared."""
_LONG_STEP = 1.5


class Prefiltered(NamedTuple):
    """A sample's rows, and its groups' means. Either may be None, but not both."""

    assumed: str
    rows: Sample | None
    means: Sample | None = None


def prefilter(sample: Sample) -> Prefiltered:
    """Remove copies of rows, the levels of groups and the memory of series, where there are any.

    Independent rows come back as they are. ``sample.time`` says that the order is time.
    """
    if is_constant(sample):
        return Prefiltered(INDEPENDENT_ROWS, sample)
    if sample.groups is not None:
        sample, grouping, copies = by_group(sample)
        line, rows, means = _of_groups(sample, grouping)
        if means is not None and both_remember(means.x, means.y):
            line, means = line.replace("independent", "successive"), _whitened(means)
        return Prefiltered(f"the rows come in {line}{copies}", rows, means)
    fewer = repeated_rows.collapse(sample)
    if fewer is None:
        return _of_ordered_rows(sample)
    found, copies = _of_ordered_rows(fewer, gaps=False), repeated_rows.assumed(sample.n, fewer.n)
    is_rounded = all(repeated_rows.has_ties(each) for each in (fewer.x, fewer.y))
    if is_rounded and found.rows is not fewer:  # Slow series come back to the same rounded values.
        return _of_ordered_rows(sample)
    line = copies if found.assumed == INDEPENDENT_ROWS else f"{found.assumed}; {copies}"
    return found._replace(assumed=line)


def _of_ordered_rows(sample: Sample, *, gaps: bool = True) -> Prefiltered:
    x, y, time = sample.x, sample.y, sample.time
    if time is not None and sample.n < FEWEST_ROWS:
        raise NotApplicable(
            f"{sample.n} rows of a series are too few to decide; it takes {FEWEST_ROWS}. "
            + IF_INDEPENDENT
        )
    if time is not None and not either_remembers(x, y):
        return Prefiltered("the rows are a series, but show no memory", sample)
    if time is None and (sample.n < FEWEST_ROWS or not both_remember(x, y)):
        return Prefiltered(INDEPENDENT_ROWS, sample)
    if (grouping := hidden_groups(logarithms(x), logarithms(y))) is not None:
        line, rows, means = _of_groups(Sample(x, y), grouping)
        # Runs may be the stages of one series.
        return Prefiltered(f"the rows seem to run in {line}", rows, means and _whitened(means))
    lags = min(sample.n // 8, max(13, sample.n // 20), 26)
    usable = _follow_closely(time if gaps else None, sample.n)[lags:]
    rows = _pair(*(flattened(residuals(each, lags)[usable]) for each in (x, y)))
    if rows is None:
        raise NotApplicable(
            "The rows are series, and x or y follows wholly from its own past, as a line or a "
            "wave does. That is too little to decide. If the order of the rows is not time, say "
            'so with sampling="independent".'
        )
    return Prefiltered("the rows are series; counted in what their own past leaves open", rows)


def _whitened(means: Sample) -> Sample:
    lags = 1 + (means.n >= 2 * FEWEST_ROWS)
    return Sample(*(read_only(residuals(each, lags)) for each in (means.x, means.y)))


def _follow_closely(time: Array | None, n: int) -> Array:
    """The rows that do not follow a gap, unless gaps are so many that they are the rule."""
    if time is None:
        return np.ones(n, bool)
    steps = np.diff(time)
    return np.r_[True, steps <= max(_LONG_STEP * np.median(steps), np.quantile(steps, 0.7))]


def _of_groups(sample: Sample, grouping: Grouping) -> Prefiltered:
    x, y, time, count = sample.x, sample.y, sample.time, len(grouping)
    is_panel = grouping.have_memory(x, y) and not _sorted_within(x, y, grouping)
    if grouping.sizes.max() > 1 and (time is not None or is_panel):
        time = grouping.places.astype(np.float64) if time is None else time
        kind, rows = ", each a series", _within_panel(x, y, grouping, time)
        x, y = without_time(x, time), without_time(y, time)
    else:
        kind, rows = "", _pair(grouping.contrasts(x), grouping.contrasts(y))
    means = _pair(grouping.summaries(x), grouping.summaries(y)) if count >= FEWEST_GROUPS else None
    if count == 1 or (rows is None and means is None):
        raise NotApplicable(
            "All rows are in one group, and one group is too few to decide. Leave out the groups."
            if count == 1
            else f"{count:,} groups are too few to decide: x or y hardly varies within them, and "
            f"comparing groups takes at least {FEWEST_GROUPS} that differ."
        )
    where = "within them only" if means is None else "between them only"
    if rows is not None and means is not None:
        where = "within and between them"
    return Prefiltered(f"{count:,} independent groups{kind}; counted {where}", rows, means)


def _sorted_within(x: Array, y: Array, grouping: Grouping) -> bool:
    return grouping.is_sorted(x) or grouping.is_sorted(y)


def _within_panel(x: Array, y: Array, grouping: Grouping, time: Array) -> Sample | None:
    """Residuals from each group's own past, as contrasts within groups and then within times."""
    typical = int(np.median(grouping.sizes[grouping.codes]))
    lags = min(typical // 8 + 1, 13) if typical > 2 else 0
    usable = grouping.places >= lags
    rest = Grouping(grouping.codes[usable])
    moments = time[usable][rest.places > 0]
    order = np.argsort(moments, kind="stable")
    times, sides = Grouping(moments[order]), []
    for view in x, y:
        left = grouping.without_time_and_groups(view, time)
        left = rest.contrasts(residuals(left, lags, usable[lags:]) if lags else left)
        sides.append(times.contrasts(left[order]) if 1.5 * len(times) <= len(left) > 0 else left)
    return _pair(*sides)


def _pair(x: Array, y: Array) -> Sample | None:
    """None if nothing varies on one of the sides."""
    varies = len(x) > 1 and all((each != each[0]).any() for each in (x, y))
    return Sample(read_only(x), read_only(y)) if varies else None
