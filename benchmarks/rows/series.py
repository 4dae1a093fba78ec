"""The default test on series."""

import numpy as np
from measuring import Times, race, row
from series_processes import remembering

import depbench as db


@row("Default test on two series, n = 200, 199 resamples", peer="hyppo's DcorrX", target=50)
def series_test() -> Times:
    from hyppo.time_series import DcorrX

    # This much memory takes the longest, since three comparisons are joined.
    x, y = remembering(0.6, np.random.default_rng(0).normal(size=(200, 2))).T
    return race(
        lambda: DcorrX().test(x, y, reps=199),
        lambda: db.independence_test(x, y, n_resamples=199, rng=0),
        agree=None,
    )
