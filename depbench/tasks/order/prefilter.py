"""An order detector's count on rows that may be series, groups or copies."""

from typing import Any

import numpy as np

from depbench.core.detector import Detector
from depbench.core.errors import NotApplicable
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.numerics.cca import shuffled_correlations
from depbench.numerics.linear_scale import Scaled, largest_kurtosis, on_linear_scale
from depbench.numerics.shared_work import sharing_work_on
from depbench.resampling.detector_calls import output
from depbench.resampling.group_effects import unit_columns
from depbench.resampling.prefilter import Prefiltered, prefilter
from depbench.resampling.prefilter.memory import memory_pvalue
from depbench.resampling.prefilter.whitening import logarithms
from depbench.tasks.order.task import ORDER

_BOTH = "within and between them"
_MOST_COMPONENTS = 50
_LONG_TAILED = 4.5  # A kurtosis.
_SERIES = 1e-9  # A p-value for memory.
_SHUFFLES = 199
_MOST_LOSSES = 1  # p = 0.01


def count_allowing_for_rows(
    detector: Detector, sample: Sample, rng: np.random.Generator | None
) -> tuple[Any, str]:
    """What the detector returns on the prefiltered sample, and a line on what was assumed.

    With groups, it counts within them and in their means, and the larger count stands. That is a
    second chance of a false alarm, so the means must also pass a permutation test at level 0.01.
    """
    with sharing_work_on(sample.x, sample.y):  # The detector may choose the scales too.
        return _count(detector, sample, rng)


def _count(detector: Detector, sample: Sample, rng: np.random.Generator | None) -> tuple[Any, str]:
    assumed, rows, means = _on_linear_scales(sample)

    def count(part: Sample) -> Any:
        try:
            detector.admit(part)
            return output(detector, ORDER, part, rng)
        except NotApplicable as error:
            if part.n == sample.n:
                raise
            raise NotApplicable(f"{error} Only {part.n:,} rows are left, as {assumed}.") from None

    if rows is None or means is None:
        return count(rows or means or sample), assumed
    within = count(rows)
    try:
        between = count(means)
    except NotApplicable:
        only = f"within them only, as {detector.name} needs more groups"
        return within, assumed.replace(_BOTH, only)
    wins = ORDER.read(between) > ORDER.read(within) and _are_correlated(means)
    return between if wins else within, assumed


def _on_linear_scales(sample: Sample) -> Prefiltered:
    """Prefilter skewed tables after their transform, which residuals would no longer allow."""
    x, y = _untailed(sample.x), _untailed(sample.y)
    if not (
        changes := [f"{k} as {v.scale}" for k, v in (("x", x), ("y", y)) if v.scale != "values"]
    ):
        return prefilter(sample)
    found = prefilter(linear := sample.replace(x=read_only(x.table), y=read_only(y.table)))
    if found.rows is linear:
        return found._replace(rows=sample)
    return found._replace(assumed=f"{found.assumed}; {' and '.join(changes)}")


def _untailed(view: Array) -> Scaled:
    """Only long tails call for a transform here: trends, waves and walks would be bent by one."""
    if largest_kurtosis(view) <= _LONG_TAILED:
        return Scaled(view, "values")
    # Normal scores of growing series would jump at the start and the end of both tables.
    may_grow = (view.real.min(axis=0) > 0).any()
    if may_grow and memory_pvalue(view) < _SERIES and (logs := logarithms(view)) is not view:
        return Scaled(logs, "logarithms")
    return on_linear_scale(view)


def _are_correlated(sample: Sample) -> bool:
    """Whether the leading components' largest canonical correlation beats fixed shuffles."""
    x, y = _leading(sample.x), _leading(sample.y)
    observed, chance = np.linalg.norm(x.T @ y, 2), shuffled_correlations(x, y, _SHUFFLES)[:, 0]
    return bool(np.count_nonzero(chance >= observed * (1 - 1e-9)) <= _MOST_LOSSES)


def _leading(view: Array) -> Array:
    vectors, values, _ = np.linalg.svd(unit_columns(view), full_matrices=False)
    count = min(max(2, len(view) // 6), _MOST_COMPONENTS, np.count_nonzero(values > 1e-8))
    return np.asarray(vectors[:, :count])
