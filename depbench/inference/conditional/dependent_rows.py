"""Series and groups, when z is given. Both are allowed for by adding to z."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.categories import indicators
from depbench.core.errors import InputError, NotApplicable
from depbench.core.null_scheme import NullScheme
from depbench.core.sample import Kind, Sample
from depbench.core.validation import Array, read_only
from depbench.numerics.covariates import design, linear_residuals, span
from depbench.numerics.scaling import standard_columns
from depbench.resampling import repeated_rows
from depbench.resampling.auto import auto
from depbench.resampling.given import Given, Side
from depbench.resampling.series.detection import both_remember
from depbench.resampling.series.innovations import FEWEST_ROWS
from depbench.resampling.series.scheme import series
from depbench.resampling.series.sorted_rows import sets_the_order
from depbench.resampling.series.variable import Variable
from depbench.resampling.shuffle import IF_INDEPENDENT, INDEPENDENT_ROWS, independent
from depbench.resampling.within_strata import aligned

_LAGS = 1, 3, 7, 13
_FADING = 0.8  # Of the weights in a mean of the past, which stands in for the further lags.
_ROWS_FOR_EACH_COLUMN = {True: 4, False: 12}  # A permutation knows nothing of the fit before it.


class Tested(NamedTuple):
    """The sides to test, whose z may hold more than the user's."""

    x: Side
    y: Side
    assumed: str


class Rows(NamedTuple):
    """What is known of the rows."""

    scheme: NullScheme
    timed: bool
    grouped: bool


def check_scheme(scheme: NullScheme) -> None:
    if scheme not in (auto, independent, series):
        raise InputError(
            f"The sampling {scheme.selector} does not keep x and y tied to z. With given, use "
            "auto, independent or series."
        )


def with_groups(given: Given, groups: Array | None) -> Given:
    """z, with the groups as one more category."""
    if groups is None:
        return given
    return Given(read_only(np.column_stack([given.view, groups])), (*given.kinds, "category"))


def without_copies(sample: Sample, scheme: NullScheme) -> tuple[Array | None, str]:
    """The rows left without those that repeat others in x, y and z, if any do; and words for it."""
    # With z first, near misses share their z, so that x's dependence on z cannot pass for copies.
    kinds = {"x": sample.kinds_of("x"), "y": (*sample.kinds_of("z"), *sample.kinds_of("y"))}
    joined = Sample(sample.x, np.hstack([sample.z, sample.y]), kinds=kinds)
    if scheme is not auto or (kept := repeated_rows.originals_of(joined)) is None:
        return None, ""
    return kept, f"{repeated_rows.assumed(sample.n, len(kept))}; otherwise "


def tested(x: Side, y: Side, rows: Rows, adaptable: bool) -> Tested:
    """Add the past of x, y and z to z until it explains the memory of x or of y.

    A detector that is not ``adaptable`` to such a z gets x and y less their linear fit on it.
    """
    assumed = "the rows are independent, given z and their groups; tested within groups only"
    if rows.scheme is independent or not _are_series(x, y, rows.timed):
        unrelated = "z explains any memory of the rows" if rows.timed else INDEPENDENT_ROWS
        return Tested(x, y, assumed if rows.grouped else unrelated)
    if rows.grouped:
        raise NotApplicable(
            "Within their groups the rows are series, in ways that z does not explain, and no test "
            "here allows for both. Test each group alone, or add the time to z."
        )
    for lags, first, second in _with_pasts(x, y, adaptable):
        if all(each.once(left_over).any() for each in (first, second)) and not _remember(
            first, second
        ):
            past = "the row before each was" if lags == 1 else f"the {lags} rows before each were"
            return Tested(first, second, f"the rows are a series, so {past} allowed for too")
    raise NotApplicable(
        "The rows look like a series whose memory neither z nor their own past explains, in as "
        f"many steps as {len(x.view):,} rows allow. Add the time, season or subject to z. "
        + IF_INDEPENDENT
    )


def left_over(side: Side) -> Array:
    """What z leaves of a side, as columns of numbers."""
    if side.given.is_coarse:
        return aligned(indicators(side.view, side.kinds), side.given.strata)
    return np.reshape([each.level for each in side.remainders], (-1, len(side.view))).T


def _are_series(x: Side, y: Side, timed: bool) -> bool:
    if len(x.view) < FEWEST_ROWS and timed:
        return True
    if not _remember(x, y):
        return False
    own, other = (Variable(each.view, None, 0, each.kinds) for each in (x, y))
    return timed or not (
        sets_the_order(own.sort_keys, y.once(left_over))
        or sets_the_order(other.sort_keys, x.once(left_over))
    )


def _remember(x: Side, y: Side) -> bool:
    """A spread that only follows z is no memory, but it is seldom worth the time to take it out."""
    return all(both_remember(x.once(each), y.once(each)) for each in (_memory, _even_memory))


def _memory(side: Side) -> float:
    left = side.once(left_over)
    return Variable(left, None, 0).memory if left.any() else 1.0


def _even_memory(side: Side) -> float:
    if side.given.is_coarse:
        return side.once(_memory)
    left = side.once(left_over)
    sizes = np.abs(left)
    spreads = np.maximum(sizes - side.given.regression.residuals(sizes), sizes.mean(axis=0) / 10)
    return Variable(left / spreads, None, 0).memory


def _with_pasts(x: Side, y: Side, adaptable: bool) -> Iterator[tuple[int, Side, Side]]:
    """Both sides, given z and more and more of the past of all three."""
    given, n = x.given, len(x.view)
    first, second = (standard_columns(indicators(each.view, each.kinds)) for each in (x, y))
    everything = np.hstack([first, second, design(given.view, given.kinds)])
    for lags in _LAGS:
        pasts = [everything[lags - k : n - k] for k in range(1, lags + 1)]
        if lags > 1:
            pasts.append(scipy.signal.lfilter([1], [1, -_FADING], everything, axis=0)[: n - lags])
        z = read_only(np.hstack([given.view[lags:], *pasts]))
        if n - lags < max(FEWEST_ROWS, _ROWS_FOR_EACH_COLUMN[adaptable] * z.shape[1]):
            return
        kinds = (*given.kinds, *_numbers(z.shape[1] - len(given.kinds)))
        if adaptable:
            longer = Given(z, kinds, has_past=True)
            yield lags, Side(x.view[lags:], x.kinds, longer), Side(y.view[lags:], y.kinds, longer)
        else:
            basis, same = span(design(z, kinds)), Given(given.view[lags:], given.kinds)
            left = (linear_residuals(each[lags:], basis).round(9) for each in (first, second))
            sides = [Side(read_only(each), _numbers(each.shape[1]), same) for each in left]
            yield lags, sides[0], sides[1]


def _numbers(count: int) -> tuple[Kind, ...]:
    kind: Kind = "number"
    return (kind,) * count
