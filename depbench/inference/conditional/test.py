"""The p-value of one sample, given z."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from depbench.core.detector import Detector
from depbench.core.errors import NotApplicable
from depbench.core.null_scheme import NullScheme
from depbench.core.sample import Sample
from depbench.core.task import LEVEL
from depbench.core.validation import read_only
from depbench.inference.conditional.dependent_rows import (
    Rows,
    check_scheme,
    tested,
    with_groups,
    without_copies,
)
from depbench.inference.conditional.finding import adjusted
from depbench.inference.conditional.judging import admit, comparison, is_conditional, statistic
from depbench.inference.conditional.result import ConditionalResult
from depbench.inference.description.findings import Names
from depbench.inference.independence_result import IndependenceResult
from depbench.inference.sampling import Arranged
from depbench.resampling import repeated_rows
from depbench.resampling.given import Given, OwnLaw, Side
from depbench.resampling.pvalue import Method, Outcome, draw_seed, judge


def conditional_test(
    detector: Detector,
    data: Arranged,
    names: Names,
    scheme: NullScheme,
    resamples: int,
    method: Method | None,
    rng: np.random.Generator,
    progress: bool,
    plain_test: Callable[..., Any],
) -> ConditionalResult:
    """`independence_test` with ``given``. ``plain_test`` is the same without."""
    check_scheme(scheme)
    # The result looks at the data later, and the caller may go on to change their own arrays.
    whole = repeated_rows.rows_of(data.sample, np.arange(data.sample.n))
    kept, copies = without_copies(whole, scheme)
    sample = whole if kept is None else repeated_rows.rows_of(whole, kept)
    given = with_groups(Given(sample.z, sample.kinds_of("z")), sample.groups)
    x, y = (Side(sample.variables[k], sample.kinds_of(k), given) for k in "xy")
    rows = Rows(scheme, sample.time is not None, sample.groups is not None)
    try:
        admit(detector, x, y)
    except NotApplicable as error:
        if rows.grouped:
            raise NotApplicable(f"{error} The groups count as a part of z.") from None
        raise
    x, y, assumed = tested(x, y, rows, is_conditional(detector))
    compared = comparison(detector, x, y, rng, method)
    if isinstance(compared, Outcome):
        found, observed = compared, compared.statistic
    else:
        found = judge(compared, resamples, 1, progress)
        observed = statistic(detector, compared, rng)
    exact = x.given.is_coarse if detector.compare else not is_conditional(detector)
    exact &= x.given is given
    time = whole.time if data.dates is None else data.dates.copy()
    options = {"sampling": scheme, "time": time, "groups": whole.groups, "rng": draw_seed(rng)}
    options |= {"detector": None if is_conditional(detector) else detector}
    return ConditionalResult(
        detector=detector.selector,
        n=whole.n,
        dropped=data.dropped,
        statistic=observed,
        compared=found.statistic,
        pvalue=found.pvalue,
        given=tuple(names[2]),
        assumed=copies + assumed,
        method=found.method,
        resamples=compared.how if isinstance(compared, OwnLaw) else "permutations",
        exact=exact,
        n_resamples=len(found.null),
        null=read_only(found.null),
        _plain=partial(_plain, plain_test, whole, names, n_resamples=resamples, **options),
        _shown=partial(adjusted, sample, x, y, names, found.pvalue <= LEVEL),
    )


def _plain(
    test: Callable[..., IndependenceResult], sample: Sample, names: Names, **options: Any
) -> IndependenceResult:
    import pandas as pd

    from depbench.core.labels import decoded

    def frame(side: str, own: Any) -> "pd.DataFrame":
        columns = zip(sample.variables[side].T, sample.levels_of(side), strict=True)
        values = {k: decoded(v, levels) if levels else v for k, (v, levels) in enumerate(columns)}
        return pd.DataFrame(values).set_axis(list(own), axis=1)

    return test(frame("x", names[0]), frame("y", names[1]), progress=False, **options)
