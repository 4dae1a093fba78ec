"""The statistic and the p-value of one sample."""

from datetime import date
from typing import Any, get_args

import numpy as np

from depbench.core.categories import read_sample
from depbench.core.detector import Detector, Finding
from depbench.core.errors import InputError, unknown
from depbench.core.null_scheme import Null
from depbench.core.sample import Sample
from depbench.core.task import LEVEL
from depbench.core.validation import (
    Array,
    NanPolicy,
    as_count,
    as_generator,
    read_only,
)
from depbench.inference.conditional.judging import detector_given
from depbench.inference.conditional.result import ConditionalResult
from depbench.inference.conditional.test import conditional_test
from depbench.inference.defaults import RESAMPLES
from depbench.inference.description.findings import (
    column_names,
    finding,
    first_columns,
    given_names,
)
from depbench.inference.independence_result import IndependenceResult as IndependenceResult
from depbench.inference.sampling import arranged
from depbench.inference.schemes import scheme_for
from depbench.registry.resolve import Entry, detector_for
from depbench.resampling import detector_calls
from depbench.resampling.auto import auto, choose, is_plain
from depbench.resampling.lags import at_lag
from depbench.resampling.pvalue import MOST_RESAMPLES, Method, Outcome, is_constant, pvalue
from depbench.resampling.series.variable import Variable
from depbench.resampling.shuffle import independent
from depbench.tasks.independence.task import INDEPENDENCE


def statistic(
    x: Any,
    y: Any,
    detector: Entry | None = None,
    *,
    nan_policy: NanPolicy = "raise",
    rng: Any = None,
) -> float:
    """Measure how dependent x and y are, without a p-value.

    Parameters
    ----------
    x, y : arrays, lists, pandas or xarray objects of shape (n,) or (n, columns)
        Rows are samples. Text, booleans and ``pandas.Categorical`` are categories.
    detector : selector, Detector or function, default "accit"
        The measure to use, such as ``"dcor"`` or ``"ksg[k=5]"``.
    nan_policy : "raise" or "omit"
        "omit" drops the rows that have a missing value.
    rng : int or Generator, optional
        The seed, for a detector that makes random choices.

    Returns
    -------
    float
        The detector's statistic, which grows with dependence. It is 0 if x or y is constant.

    Examples
    --------
    >>> round(db.statistic([1, 2, 3, 4], [1, 3, 2, 4], "pearson"), 3)
    0.8
    """
    chosen = detector_for(INDEPENDENCE, detector)
    sample = read_sample({"x": x, "y": y}, nan_policy)[0]
    chosen.admit(sample)
    generator = as_generator(rng) if chosen.random or rng is not None else None
    if is_constant(sample):
        return 0.0
    return _observed(chosen, sample, generator)


def independence_test(
    x: Any,
    y: Any,
    detector: Entry | None = None,
    *,
    given: Any = None,
    sampling: Entry = "auto",
    time: Any = None,
    groups: Any = None,
    max_lag: int = 0,
    n_resamples: int = RESAMPLES,
    method: Method | None = None,
    nan_policy: NanPolicy = "raise",
    rng: Any = None,
    progress: bool = True,
) -> IndependenceResult | ConditionalResult:
    """Test whether x and y are independent, or whether they are once z is ``given``.

    Parameters
    ----------
    x, y : arrays, lists, pandas or xarray objects of shape (n,) or (n, columns)
        Rows are samples. Text, booleans and ``pandas.Categorical`` are categories.
    detector : selector, Detector or function, default "accit"
        The test to use, such as ``"dcor"`` or ``"ksg[k=5]"``. ``depbench list`` names them all.
    given : like x, optional
        The variables z to allow for. The result then holds the test without them as ``plain``.
        A detector of plain independence is tested within z's values, which must be few.
    sampling : "auto", "independent", "series", or another null scheme
        How the rows came about. "auto" permutes them freely unless they repeat each other, or both
        variables have memory. "independent" always does. The result says what it assumed.
    time : numbers or dates, one for each row, optional
        Give these if the rows are a series, to be sorted by them. An index of dates will also do.
    groups : labels, one for each row, optional
        Give these if the rows come in groups, such as repeated measures of subjects.
    max_lag : int
        Also try y up to this many steps after x, and before it. One p-value covers every lag.
    n_resamples : int
        The number B of permutations. The p-value is (1 + b) / (1 + B), where b of them score at
        least as high as the data, within rounding.
    method : "permutation" or "analytic", optional
        "analytic" is the detector's own p-value, which may be an approximation. It is the default
        for a function that returns one. It holds for independent rows and a single lag only;
        otherwise the rows are resampled all the same.
    nan_policy : "raise" or "omit"
        "omit" drops the rows that have a missing value, and counts them.
    rng : int or Generator, optional
        The same seed gives the same result.
    progress : bool
        Show a progress bar if the test takes more than a second.

    Returns
    -------
    IndependenceResult or ConditionalResult
        The p-value, what it assumes and the form that was found. With ``given``, it is the second.

    Examples
    --------
    The default test finds a parabola, which has no correlation.

    >>> x, noise = np.random.default_rng(0).normal(size=(2, 200))
    >>> db.independence_test(x, x**2 + noise, n_resamples=999, rng=0).pvalue
    0.001
    """
    chosen = detector_for(INDEPENDENCE, detector) if given is None else detector_given(detector)
    if method not in (None, *get_args(Method)):
        raise unknown("method", method, get_args(Method))
    size = as_count(n_resamples, "n_resamples", 1, MOST_RESAMPLES)
    scheme, arrangement = scheme_for(sampling, groups)
    sample, rows, dropped, dates = data = arranged(
        x, y, nan_policy, arrangement, time, groups, given=given
    )
    names, generator = column_names(x, y, sample), as_generator(rng)
    if given is not None:
        if max_lag:
            raise InputError("max_lag cannot go with given. Shift y yourself, and test each lag.")
        names = [*names, given_names(given, sample.z.shape[1])]
        return conditional_test(
            chosen, data, names, scheme, size, method, generator, progress, independence_test
        )
    chosen.admit(sample)
    most = _checked_lag(max_lag, sample)
    if most and sample.time is None and arrangement != "independent":
        sample = sample.replace(time=rows)  # Only in time do lags mean anything.

    def judge(null: Null) -> Outcome:
        return pvalue(chosen, null, size, generator, method=method, max_lag=most, progress=progress)

    if is_constant(sample):
        null = independent(sample, size)
    elif scheme is auto:
        null = choose(sample, size, *Variable.pair(sample, rows))
    else:
        null = scheme(sample, size)
    if is_plain(null, sample):
        plain = found = judge(null)
    else:
        plain, found = judge(independent(sample, size)), judge(null)
    observed = plain.statistic
    if found.lag != plain.lag or plain.of_pvalues:
        observed = _observed(chosen, at_lag(sample, found.lag), generator)
    own, seen = _own_finding(chosen, null, sample, found), first_columns(sample, names)
    if found.pvalue <= LEVEL and not own:  # Noise has a likeliest form too.
        seen = finding(sample, null, names, found.lag)
    seen = seen.detached()
    at = seen.x.column or 0, seen.y.column or 0
    ordered = sample.groups is None and not null.parts[0].exchangeable
    return IndependenceResult(
        finding=own.description if own else seen.words,
        evidence=own,
        shown=seen,
        statistic=observed,
        compared=found.statistic,
        pvalue=found.pvalue,
        plain_pvalue=plain.pvalue,
        assumed=null.assumed,
        lag=found.lag if most else None,
        max_lag=most,
        method=found.method,
        detector=chosen.selector,
        n=sample.n,
        dropped=dropped,
        n_resamples=len(found.null),
        null=read_only(found.null),
        x=read_only(sample.x.copy()),  # The caller may go on to change their own arrays.
        y=read_only(sample.y.copy()),
        names=(names[0][at[0]], names[1][at[1]]),
        levels=(sample.levels_of("x"), sample.levels_of("y")),
        times=(_times(x, rows, seen.x.column), _times(y, rows, seen.y.column)),
        time=next(k for k in (dates, sample.time, rows) if k is not None)
        if ordered or most
        else None,
    )


def _checked_lag(max_lag: int, sample: Sample) -> int:
    most = as_count(max_lag, "max_lag", 0, 10**6)
    if most and sample.groups is not None:
        raise InputError("max_lag needs one series, but the rows come in groups. Test each alone.")
    if most > sample.n // 4:
        raise InputError(
            f"max_lag={most} is too long for {sample.n:,} rows; the most is a quarter of them."
        )
    return most


def _observed(detector: Detector, sample: Sample, rng: np.random.Generator | None) -> float:
    return detector_calls.answer(detector, sample, rng).output


def _own_finding(detector: Detector, null: Null, sample: Sample, found: Outcome) -> Finding | None:
    """The detector's own account, unless it would be one of noise or of trends."""
    part, *others = null.parts
    if found.pvalue > LEVEL or found.lag or others:
        return None
    if not (part.exchangeable or part.sample is sample):
        return None
    return detector_calls.guarded(detector, detector.finding, part.sample)


def _times(data: Any, rows: Array, at: int | None) -> Array | None:
    """A column as ``datetime64``, by the clock of its own zone; None unless it is dates."""
    if at is None:
        return None
    column, at = (data.iloc[:, at], 0) if hasattr(data, "iloc") and data.ndim == 2 else (data, at)
    if getattr(getattr(column, "dtype", None), "kind", "O") not in "MO":
        return None
    column = np.asarray(column)
    column = column.reshape(len(column), -1)[rows, at]
    if isinstance(column[0], date):
        column = [each.replace(tzinfo=None) if hasattr(each, "tzinfo") else each for each in column]
    if not isinstance(column[0], date | np.datetime64):
        return None
    times = np.array(column, "M8[us]")
    # A calendar's axis, margins included, cannot reach a stand-in such as 9999-12-31.
    return (
        times
        if np.datetime64("1000") < times.min() <= times.max() < np.datetime64("9000")
        else None
    )
