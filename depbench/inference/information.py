"""The mutual information of one sample."""

from typing import Any

from depbench.core.categories import read_sample
from depbench.core.validation import NanPolicy, as_generator
from depbench.registry.resolve import Entry, detector_for
from depbench.resampling import detector_calls
from depbench.tasks.information.task import INFORMATION


def mutual_information(
    x: Any, y: Any, detector: Entry | None = None, *, nan_policy: NanPolicy = "raise", rng: Any = 0
) -> float:
    """Estimate the mutual information of x and y.

    Parameters
    ----------
    x, y : arrays, lists, pandas or xarray objects of shape (n,) or (n, columns)
        Rows are samples. Columns may be continuous, discrete or categories.
    detector : selector, Detector or function, default "rank_ksg"
        The default gives the same value in any units, and after any monotone map of a column.
    nan_policy : "raise" or "omit"
        "omit" drops the rows that have a missing value.
    rng : int or Generator
        The seed with which tied values are scattered.

    Returns
    -------
    float
        The estimate in nats, which is never below 0. Divide by ln 2 for bits.

    Examples
    --------
    >>> round(db.mutual_information([0, 1] * 500, [5, 7] * 500), 2)
    0.69
    """
    chosen = detector_for(INFORMATION, detector)
    chosen.admit(sample := read_sample({"x": x, "y": y}, nan_policy)[0])
    estimate = detector_calls.output(chosen, INFORMATION, sample, as_generator(rng))
    return max(0.0, INFORMATION.read(estimate))
