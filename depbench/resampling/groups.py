"""The null scheme for rows that come in groups, such as repeated measures of subjects."""

from functools import partial

import numpy as np

from depbench.core.categories import indicators
from depbench.core.errors import NotApplicable
from depbench.core.null_scheme import Null, Resamples
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.registry.decorators import null_scheme
from depbench.resampling import panels
from depbench.resampling.group_effects import Grouping, by_group, size_strata, without_time
from depbench.resampling.series.detection import looks_like_series
from depbench.resampling.series.innovations import FEWEST_ROWS
from depbench.resampling.series.scheme import series
from depbench.resampling.strata import can_decide, orders_within

_FEWEST_TO_STRATIFY = 12


@null_scheme
def groups(sample: Sample) -> Null:
    """Permute the rows within each group, and the groups' means among groups of like size.

    The groups must be independent of each other. If the rows have times, or neighbours within a
    group are alike on both sides, each group is a series, and stays whole.
    """
    if sample.groups is None or len(sample.variables) > 2:
        raise NotApplicable("The null scheme groups needs x, y and the group of each row.")
    sample, grouping, copies = by_group(sample)
    if len(grouping) == 1:
        raise NotApplicable(
            "All rows are in one group, and one group is too few to decide. "
            "To test within it, leave out the groups."
        )
    (x, y), time = _numbers(sample), sample.time
    if time is None and _are_series(grouping, x, y):
        time = grouping.places.astype(np.float64)
    if time is None or not all(grouping.centred(each).any() for each in (x, y)):
        kind, within = "", _within(sample, grouping)
    else:
        kind, within = panels.within(x, y, grouping, time)
        x, y = without_time(x, time), without_time(y, time)
    between, relation = _between(x, y, grouping), "independent"
    if between and len(grouping) >= _FEWEST_TO_STRATIFY and looks_like_series(between[0].sample):
        # Such as the months of one series. Only what ignores the levels may exchange the groups.
        within, relation = within[:1] if kind else within, "successive"
        between = list(series(between[0].sample).parts) if len(grouping) >= FEWEST_ROWS else []
    elif between and within and not kind:
        between += _spreads(x, y, grouping)
    if not (within or between):
        raise NotApplicable(
            f"{len(grouping):,} groups are too few to decide: x or y hardly varies within them, "
            "and groups of like size cannot be exchanged in enough different ways to give a "
            "p-value of 0.05. More groups are needed, not more rows in each."
        )
    tested = "within and between them"
    if not (within and between):
        tested = "within them only" if within else "between them only"
        tested += f", as {_why_not_between(x, y, grouping)}" if within else ""
    line = f"the rows come in {len(grouping):,} {relation} groups{kind}; tested {tested}{copies}"
    return Null(line, within + between)


def _why_not_between(x: Array, y: Array, grouping: Grouping) -> str:
    if all(np.ptp(grouping.summaries(each), axis=0).any() for each in (x, y)):
        return "there are too few to compare"
    return "one variable has the same mean in all"


def _numbers(sample: Sample) -> list[Array]:
    """x and y with indicators for categories, whose codes have no mean."""
    return [indicators(sample.variables[name], sample.kinds_of(name)) for name in "xy"]


def _are_series(grouping: Grouping, x: Array, y: Array) -> bool:
    """Rows that follow one side's order, as doses or a fixed schedule do, are no series."""
    if not grouping.have_memory(x, y) or grouping.is_sorted(x) or grouping.is_sorted(y):
        return False
    return all(without_time(each, grouping.places, fewest=1).any() for each in (x, y))


def _within(sample: Sample, grouping: Grouping) -> list[Resamples]:
    """The values show a curve that runs across groups; centred, a slope under large levels."""
    rows = grouping.sizes[grouping.codes] > 1
    x, y, strata = sample.x[rows], sample.y[rows], grouping.codes[rows]
    if not can_decide(x, y, strata):
        return []
    draw = partial(orders_within, strata)
    centred = (read_only(grouping.centred(each)[rows]) for each in _numbers(sample))
    plain = Sample(read_only(x), read_only(y), kinds=sample.kinds)
    return [Resamples(plain, draw), Resamples(Sample(*centred), draw, about=panels.WITHIN)]


def _spreads(x: Array, y: Array, grouping: Grouping) -> list[Resamples]:
    """How widely the groups' rows scatter, if that differs between groups on both sides."""
    rows = grouping.sizes[grouping.codes] > 2
    if len(larger := Grouping(grouping.codes[rows])) < 2:
        return []
    x, y = (np.sqrt(abs(larger.centred(each[rows]))) for each in (x, y))
    if not (larger.differ(x) and larger.differ(y)):
        return []
    return _between(x, y, larger, "in the spreads of groups")


def _between(
    x: Array, y: Array, grouping: Grouping, about: str = "between groups"
) -> list[Resamples]:
    x, y = read_only(grouping.summaries(x)), read_only(grouping.summaries(y))
    strata = size_strata(grouping.sizes) * (len(grouping) >= _FEWEST_TO_STRATIFY)
    if not can_decide(x, y, strata) and not can_decide(x, y, strata := 0 * strata):
        return []

    def draw(seed: int, start: int, count: int) -> Array:
        return orders_within(strata, seed ^ 1, start, count)  # A stream apart from the rows'.

    return [Resamples(Sample(x, y), draw, about=about)]
