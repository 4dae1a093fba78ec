"""The default null scheme, which chooses among the others from the data."""

import numpy as np

from depbench.core.errors import NotApplicable
from depbench.core.null_scheme import Null
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.registry.decorators import null_scheme
from depbench.resampling import repeated_rows
from depbench.resampling.groups import groups
from depbench.resampling.series.detection import both_remember, is_series
from depbench.resampling.series.innovations import FEWEST_ROWS
from depbench.resampling.series.scheme import series_null
from depbench.resampling.series.variable import Variable
from depbench.resampling.shuffle import IF_INDEPENDENT, INDEPENDENT_ROWS, free_shuffles


@null_scheme
def auto(sample: Sample, resamples: int | None = None) -> Null:
    """Permute the rows freely, unless they come in groups, repeat each other or are a series."""
    return choose(sample, resamples, *Variable.pair(sample))


def choose(sample: Sample, resamples: int | None, x: Variable, y: Variable) -> Null:
    """`auto`, given the sample's two variables."""
    if sample.groups is not None:
        return groups(sample)
    if (kept := repeated_rows.originals_of(sample)) is not None:
        first, second = _without_copies(x, kept), _without_copies(y, kept)
        time = None if sample.time is None else sample.time[kept]
        thinned = sample.replace(x=first.view, y=second.view, time=time)
        if thinned.n < FEWEST_ROWS and is_series(x, y, timed=time is not None):
            raise NotApplicable(
                f"The rows look like a series that was filled in: only {thinned.n} of {sample.n:,} "
                f"are new, which are too few to test; that takes {FEWEST_ROWS}. " + IF_INDEPENDENT
            )
        # Slow series that are rounded come back to the same values without being copies.
        rounded = all(repeated_rows.has_ties(each.view) for each in (first, second))
        if not (rounded and is_series(first, second, timed=time is not None)):
            null = _by_memory(thinned, resamples, first, second)
            copies = repeated_rows.assumed(sample.n, len(kept))
            return null._replace(assumed=f"{copies}; otherwise {null.assumed}")
    return _by_memory(sample, resamples, x, y)


def is_plain(null: Null, sample: Sample) -> bool:
    """Whether this null is the free shuffle of the whole sample."""
    return len(null.parts) == 1 and null.parts[0].exchangeable and null.parts[0].sample is sample


def _by_memory(sample: Sample, resamples: int | None, x: Variable, y: Variable) -> Null:
    if is_series(x, y, timed=sample.time is not None):
        return series_null(sample, x, y)
    assumed = INDEPENDENT_ROWS
    if y.shows_memory and both_remember(x.memory, y.memory):
        assumed += ", and ordered by x or y; if their order is time, say so with time="
    return Null(assumed, [free_shuffles(sample, resamples)])


def _without_copies(variable: Variable, kept: Array) -> Variable:
    """The kept rows. A copy that had a time of its own leaves no gap."""
    time = variable.time
    if time is not None:
        time = np.append(0, np.diff(time))[kept].cumsum()
    return Variable(read_only(variable.view[kept]), time, variable.key, variable.kinds)
