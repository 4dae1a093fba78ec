"""The default test and screen on rows that follow one another in time.

A bound on false alarms is the binomial's 99.9% point at the rate that the test names.
"""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter

import depbench as db
from depbench.inference.timestamps import as_dates

N = 150
T = np.arange(N)


def ar(persistence, shocks):
    return lfilter([1], [1, -persistence], shocks)


def run(x, y, detector=None, **options):
    return db.independence_test(x, y, detector, **{"n_resamples": 39, "rng": 0} | options)


def related_walks(rng, n=N):
    return (rng.normal(size=n) + 0.6 * rng.normal(size=(2, n))).cumsum(axis=1)


def assert_rare(pvalues, rate):
    assert np.count_nonzero(np.array(pvalues) <= 0.05) <= stats.binom.ppf(0.999, len(pvalues), rate)


UNRELATED = {
    "AR": lambda rng: ar(0.7, rng.normal(size=N)),
    "drift": lambda rng: rng.normal(0.3, size=N).cumsum(),
    "price": lambda rng: np.exp(rng.normal(0.02, 0.05, N).cumsum()),
    "season": lambda rng: 3 * (T % 7 > 4) + rng.normal(size=N),
    "wet season": lambda rng: np.maximum(np.sin(np.pi * T / 6) + rng.normal(size=N), 0) ** 2,
    "growing spread": lambda rng: np.exp(T / 60) * rng.normal(size=N),
    "rounded walk": lambda rng: np.round(0.4 * rng.normal(size=N).cumsum()),
    "running total": lambda rng: rng.uniform(size=N).cumsum(),
}


@pytest.mark.parametrize("process", UNRELATED.values(), ids=UNRELATED)
def test_unrelated_series_are_rarely_called_dependent(process):
    rng = np.random.default_rng(0)
    assert_rare([run(process(rng), process(rng), rng=rng).pvalue for _ in range(100)], 0.06)


def test_every_detector_finds_related_walks_and_keeps_the_plain_answer_too(detector):
    rng = np.random.default_rng(0)
    steps = rng.normal(size=60)
    assert run(steps.cumsum(), (steps + rng.normal(0, 0.1, 60)).cumsum(), detector).pvalue <= 0.05
    x, y = rng.normal(1, size=(2, 60)).cumsum(axis=1)
    drifting = run(x, y, detector)
    assert "series" in drifting.assumed
    assert drifting.plain_pvalue == run(x, y, detector, sampling="independent").pvalue


def test_vectors_of_series_are_tested_as_series():
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(60, 2, 80, 3)).cumsum(axis=2)
    assert_rare([run(x, y, "dcor", rng=rng).pvalue for x, y in tables], 0.06)
    assert run(tables[0, 0], tables[0, 0, :, :2] + tables[0, 1, :, :2] / 2, "dcor").pvalue <= 0.05


def test_independent_rows_nearly_always_get_the_plain_answer():
    # At most 1 sample in 100 should be taken for a series.
    rng, differing = np.random.default_rng(0), 0
    for x, noise in rng.normal(size=(200, 2, 100)):
        ours, plain = (run(x, 0.2 * x + noise, sampling=k) for k in ("auto", "independent"))
        differing += not np.array_equal(ours.null, plain.null)
    assert differing <= stats.binom.ppf(0.999, 200, 0.01)


@pytest.mark.parametrize(
    "x",
    [
        np.linspace(0, 3, N),
        np.geomspace(0.1, 3, N),
        np.sort(np.random.default_rng(0).uniform(0, 3, N))[::-1],
        np.repeat([0.0, 0.4, 1.2], N // 3),
        np.tile(np.linspace(0, 3, 15), N // 15),
        T * 0.618034 % 1,
    ],
    ids=["grid", "logarithmic", "sorted", "categories", "replicates", "lattice"],
)
@pytest.mark.parametrize("noise", [0, 0.3])
def test_a_curve_on_sorted_or_designed_rows_stays_significant(x, noise):
    y = np.sin(4 * x) + noise * np.random.default_rng(1).normal(size=N)
    for result in run(x, y), run(y, x):
        assert result.pvalue == 1 / 40
        assert result.time is None


def test_two_rising_series_are_no_evidence_once_the_order_is_known_to_be_time():
    rng, index = np.random.default_rng(0), pd.period_range("1990-01", periods=60, freq="M")
    totals = rng.exponential(size=(60, 2, 60)).cumsum(axis=2)
    assert_rare([run(pd.Series(x, index), pd.Series(y, index)).pvalue for x, y in totals], 0.06)


def test_rows_out_of_order_are_sorted_by_their_time():
    rng = np.random.default_rng(0)
    (x, y), order = rng.normal(size=(2, N)).cumsum(axis=1), rng.permutation(N)
    assert run(x[order], y[order], time=T[order]).pvalue == run(x, y, time=T).pvalue


def test_a_jump_across_dropped_rows_is_no_evidence():
    rng, pvalues = np.random.default_rng(0), []
    for x, y in rng.normal(0.5, size=(80, 2, 300)).cumsum(axis=2):
        x[np.arange(300) % 30 >= rng.integers(8, 25)] = np.nan
        pvalues.append(run(x, y, nan_policy="omit", rng=rng).pvalue)
    assert_rare(pvalues, 0.06)


@pytest.mark.parametrize("frequency", ["D", "B", "MS"])
def test_dates_against_a_series_ask_for_a_trend(frequency):
    rng, dates = np.random.default_rng(0), pd.date_range("2001", periods=N, freq=frequency)
    rising = ar(0.4, rng.normal(size=N)) + T / 20
    assert run(dates, rising).pvalue == run(rising, dates).pvalue == 1 / 40
    assert_rare([run(dates, ar(0.9, each)).pvalue for each in rng.normal(size=(30, N))], 0.06)


def test_p_values_go_far_below_one_in_n():
    assert run(*related_walks(np.random.default_rng(0)), n_resamples=4999).pvalue < 0.1 / N


@pytest.mark.parametrize("change", [lambda v: v + 1e7, lambda v: v * 1e-200, lambda v: v * 1e200])
def test_units_and_offsets_change_nothing(change):
    x, y = np.exp(np.random.default_rng(0).normal(0.02, 0.05, (2, N)).cumsum(axis=1))
    assert run(change(x), change(y), "dcor").compared == pytest.approx(
        run(x, y, "dcor").compared, 1e-4
    )


def test_the_answer_gives_the_datas_own_statistic_and_the_plain_verdict():
    x, y = np.random.default_rng(0).normal(1, size=(2, N)).cumsum(axis=1)
    result = run(x, y, "pearson", method="analytic", n_resamples=199)
    assert result.statistic == pytest.approx(abs(np.corrcoef(x, y)[0, 1]))
    assert result.method == "permutation"
    assert result.pvalue == (1 + np.count_nonzero(result.null >= result.compared)) / 200
    assert result.plain_pvalue < 1e-50
    assert ('sampling="independent"' in repr(result)) == (result.pvalue > 0.05)


@pytest.mark.parametrize("lag", [-4, 0, 3])
def test_the_lag_is_named_in_steps_of_time_even_across_gaps(lag):
    rng = np.random.default_rng(0)
    x, y = related_walks(rng, N + 10)
    x, y, kept = x[5:-5], y[5 - lag :][:N], rng.uniform(size=N) < 0.9
    result = run(x[kept], y[kept], time=T[kept], max_lag=6)
    assert (result.lag, result.pvalue) == (lag, 1 / 40)


def test_one_p_value_covers_all_lags():
    rng = np.random.default_rng(0)
    pairs = ar(0.6, rng.normal(size=(100, 2, 100)))
    assert_rare([run(x, y, "pearson", max_lag=8, rng=rng).pvalue for x, y in pairs], 0.06)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sampling": "series"}, "12 are too few"),
        ({"time": np.arange(12)}, "12 are too few"),
        ({"max_lag": 4}, "too long for 12 rows"),
        ({"max_lag": -1}, "max_lag"),
        ({"max_lag": 1, "groups": np.arange(12) // 2}, "one series"),
        ({"sampling": "serie"}, "series"),
        ({"sampling": "truncated_shift"}, "12 are too few"),
    ],
)
def test_what_cannot_be_decided_is_an_error(options, message):
    with pytest.raises(db.InputError, match=message):
        run(*related_walks(np.random.default_rng(0), 12), **options)


def test_filling_in_a_short_series_does_not_make_it_long_enough():
    x, y = np.random.default_rng(0).normal(size=(2, 12)).cumsum(axis=1).repeat(10, axis=1)
    with pytest.raises(db.InputError, match="only 12 of 120 are new"):
        run(x, y)


@pytest.mark.parametrize("scheme", ["shifts", "blocks", "surrogates", "truncated_shift"])
def test_a_published_null_holds_its_level_on_short_memory_and_finds_dependence(scheme):
    rng = np.random.default_rng(0)
    pairs = ar(0.4, rng.normal(size=(100, 2, N)))
    assert_rare([run(x, y, "pearson", sampling=scheme, rng=rng).pvalue for x, y in pairs], 0.06)
    assert run(pairs[0, 0], pairs[0].sum(axis=0), "pearson", sampling=scheme).pvalue <= 0.05


def test_the_truncated_shift_follows_its_definition():
    (x, y), r = np.random.default_rng(0).normal(size=(2, 80)), 19
    scores = [abs(np.corrcoef(x[r:-r], y[k : k + 80 - 2 * r])[0, 1]) for k in range(2 * r + 1)]
    expected = min(1, np.count_nonzero(scores >= scores[r]) / (r + 1))
    assert run(x, y, "pearson", sampling="truncated_shift").pvalue == pytest.approx(expected)


def test_a_screen_of_series_finds_the_related_pairs_and_few_others():
    # With 3 true pairs at a rate of 0.05, about 0.2 false ones are expected, and 3 once in 500.
    rng = np.random.default_rng(0)
    related = [each for _ in range(3) for each in related_walks(rng)]
    table = np.transpose(related + [process(rng) for process in UNRELATED.values() for _ in "ab"])
    screened = db.screen(table, n_resamples=2999, rng=0, jobs=1)
    found = {*zip(*np.nonzero(np.triu(screened.qvalue <= 0.05)), strict=True)}
    assert found >= {(0, 1), (2, 3), (4, 5)}
    assert len(found) <= 3 + 2
    assert "series" in screened.assumed
    assert db.screen(table, n_resamples=2999, rng=0, jobs=2).identical(screened)


def test_a_screen_never_takes_a_running_total_for_sorted_rows():
    # Beside the noisy trend alone, these uneven steps would pass for a sorted sample's.
    rng = np.random.default_rng(0)
    total, walk = rng.exponential(size=N).cumsum(), rng.normal(size=N).cumsum()
    table = np.transpose([total, walk, T / 20 + rng.normal(size=N)])
    assert "independent" not in db.screen(table, "pearson", n_resamples=39, rng=0).assumed


def test_a_screen_sorts_by_a_named_column_and_leaves_short_pairs_undecided():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(N, 3)).cumsum(axis=0), columns=[*"abc"]).assign(day=T)
    table.loc[15:, "c"] = np.nan
    screened = db.screen(table, "pearson", time="day", rng=0)
    assert screened.identical(
        db.screen(table.sample(frac=1, random_state=0), "pearson", time="day", rng=0)
    )
    assert (screened.a.values.tolist(), screened.undecided) == ([*"abc"], 2)
    assert screened.pvalue.sel(b="c").isnull().all()
    with pytest.raises(db.InputError, match="15 are too few"):
        db.screen(table[:15], "pearson", time="day")


@pytest.mark.parametrize(
    "season", [np.arange(100) % 24 / 8, 4.0 * (np.arange(100) % 12 == 11)], ids=["ramp", "peak"]
)
def test_a_season_of_few_cycles_is_no_evidence(season):
    # A test of level 0.07 rejects more than 20 of 150 about once in 600 runs.
    rng = np.random.default_rng(0)
    pairs = season + rng.normal(size=(150, 2, 100))
    pvalues = np.array([db.independence_test(*k, n_resamples=39, rng=rng).pvalue for k in pairs])
    assert (pvalues <= 0.05).sum() <= 20


def test_dates_before_1677_are_dates():
    months = np.arange("1659-01", "1660-01", dtype="M8[M]")
    for dates in months.tolist(), pd.period_range("1659-01", periods=12, freq="M"):
        assert np.array_equal(as_dates(dates), months)
