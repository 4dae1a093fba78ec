import itertools
import os
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import depbench as db
from depbench.registry.decorators import make_detector


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30, 5)), columns=["u", "v", "w", "tied", "gappy"])
    frame["v"] = 2 * frame.u + 1
    frame["tied"] = frame.tied.round()
    frame.loc[:5, "gappy"] = np.nan
    return frame


def upper(values):
    return np.asarray(values)[np.triu_indices(len(values), 1)]


def test_each_statistic_is_that_of_the_rows_both_columns_have(frame, detector):
    if detector.random:
        pytest.skip("makes random choices")
    screened = db.screen(frame, detector, n_resamples=0)
    for a, b in itertools.permutations(frame, 2):
        cell, rows = screened.sel(a=a, b=b), frame[[a, b]].dropna()
        assert cell.statistic.item() == pytest.approx(db.statistic(rows[a], rows[b], detector))
        assert cell.n == len(rows)
    assert screened.pvalue.isnull().all()


def test_threads_change_nothing_and_the_true_pair_comes_first(frame, detector):
    one, two = (db.screen(frame, detector, n_resamples=499, rng=0, jobs=jobs) for jobs in (1, 2))
    xr.testing.assert_identical(one, two)
    best = db.ranked(one).iloc[0]
    assert {best.a, best.b} == {"u", "v"}
    assert best.qvalue <= 0.05


def test_q_values_are_benjamini_hochberg_over_the_distinct_pairs(frame):
    screened = db.screen(frame, "dcor", rng=0)
    p = upper(screened.pvalue)
    expected = [min(len(p) * each / np.sum(p <= each) for each in p[p >= mine]) for mine in p]
    assert upper(screened.qvalue) == pytest.approx(expected)
    assert np.array_equal(screened.qvalue, screened.qvalue.T, equal_nan=True)


def test_sequential_p_values_are_valid_at_every_level(detector, draw):
    # Against one column, independent columns give independent tests, but for a shared table's
    # own error; its 9,999 draws add 4% to the variance. The bound is the 99.99% point.
    rng = np.random.default_rng(1)
    screened = db.screen(draw(rng, (20, 401)), detector, against=0, n_resamples=9999, rng=rng)
    p = screened.pvalue
    for level in 0.01, 0.05, 0.2, 0.5:
        assert (p <= level).sum() <= stats.binom.ppf(0.9999, 400, level)
    if screened.statistic.any():  # mid scores every variable with few values as 0.
        assert (p <= 0.5).sum() > 40


@pytest.mark.parametrize("name", ["dcor", "spearman", "accit"])
@pytest.mark.parametrize("as_if_large", [False, True])
def test_the_false_discovery_rate_holds(name, as_if_large, draw, monkeypatch):
    if as_if_large:
        monkeypatch.setattr("depbench.inference.screening.sequential._MANY_PAIRS", 0)
    rng, shares, found = np.random.default_rng(2), [], []
    for _ in range(40):
        table = draw(rng, (25, 8)).astype(float)
        table[:, 1::2] = table[:, ::2]
        table[:3, :3] = np.nan
        hits = db.ranked(db.screen(table, name, fdr=0.2, n_resamples=999, rng=rng, jobs=1))
        hits = hits[hits.qvalue <= 0.2]
        false = hits.a // 2 != hits.b // 2
        shares.append(false.sum() / max(len(hits), 1))
        found.append((~false).sum())
    assert np.mean(shares) <= 0.2 + 3 * stats.sem(shares)
    assert np.mean(found) > 3.9


@pytest.mark.parametrize("name", ["dcor", "spearman"])
def test_a_lone_true_pair_is_found_among_thousands(name):
    table = np.random.default_rng(3).normal(size=(30, 80))
    table[:, 9] = table[:, 70] + table[:, 9] / 3
    best = db.ranked(db.screen(table, name, rng=0)).iloc[0]
    assert (best.a, best.b) == (9, 70)
    assert best.qvalue <= 0.05


def test_p_values_that_stopped_at_the_verdict_are_marked_and_bound_the_finished_ones():
    rng = np.random.default_rng(6)
    table = rng.normal(size=(1000, 26)) + np.outer(rng.normal(size=1000), np.arange(26) < 20)
    quick, full = (db.screen(table, "pearson", n_resamples=each, rng=0) for each in (None, 999))
    bound, early, late = upper(quick.upper_bound), upper(quick.pvalue), upper(full.pvalue)
    assert bound.sum() >= 190
    assert not full.upper_bound.any()
    assert (late[bound] <= early[bound]).all()
    assert np.array_equal(late[~bound], early[~bound])
    assert np.array_equal(quick.qvalue <= 0.05, full.qvalue <= 0.05)


def test_a_bound_on_its_p_value_does_not_cost_the_strongest_pair_its_rank():
    rng = np.random.default_rng(7)
    table = rng.normal(size=(1000, 1)) + 2 * rng.normal(size=(1000, 24))
    table[:, :20] = table[:, :20].round(1)  # The untied rest read a table, for finer p-values.
    table[:, 1] = table[:, 0]
    pairs = db.ranked(db.screen(table, "spearman", rng=0))
    assert (pairs.a[0], pairs.b[0]) == (0, 1)
    assert pairs.pvalue[0] > pairs.pvalue.min()


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        (lambda s: s.sel(a=["u", "v"], b=["w", "v", "u"]), ["uv", "uw", "vw"]),
        (lambda s: s.sel(a=["u", "v"], b=["v", "u"]), ["uv"]),
        (lambda s: s.sel(a="v"), ["uv", "vw"]),
        (lambda s: s.sel(a="w", b="u"), ["uw"]),
        (lambda s: s.sel(a=["w"]).transpose("b", "a"), ["uw", "vw"]),
        (lambda s: s.where(s.statistic > 0.99), ["uv"]),
    ],
)
def test_a_selection_from_a_screen_lists_each_of_its_pairs_once(frame, select, expected):
    pairs = db.ranked(select(db.screen(frame[["u", "v", "w"]], "pearson", rng=0)))
    assert sorted("".join(sorted(each)) for each in pairs.a + pairs.b) == expected
    for pair in pairs.itertuples():
        assert pair.statistic == pytest.approx(abs(frame[pair.a].corr(frame[pair.b])))


def test_labelled_columns_of_a_mapping_are_paired_by_label(frame):
    mapping = {"u": xr.DataArray(frame.u), "v": xr.DataArray(frame.v[::-1])}
    assert db.ranked(db.screen(mapping, "pearson", n_resamples=0)).statistic[0] == pytest.approx(1)


def counting(**options):
    """A product of centred columns that counts the columns it prepares and the pairs it scores."""
    counts = {"prepared": 0, "scored": 0}

    def prepare(views):
        counts["prepared"] += len(views)
        return stats.zscore(stats.rankdata(views[..., 0], axis=1), axis=1)

    def product(x, y, pairs):
        counts["scored"] += len(pairs.left)
        return abs((x[pairs.left] * y[pairs.right[:, None], pairs.orders]).mean(axis=1))

    return make_detector(product, prepare=prepare, **options), counts


def test_full_columns_are_prepared_once_and_null_pairs_stop_early():
    detector, counts = counting()
    db.screen(np.random.default_rng(4).normal(size=(30, 40)), detector, rng=0)
    assert counts["prepared"] == 40
    assert counts["scored"] < 780 * 200


def test_untied_ranks_share_one_table():
    detector, counts = counting(ranks_only=True)
    table = np.random.default_rng(4).normal(size=(30, 60))
    screened = db.screen(table + table[:, :1] * 9 + table[:, 1:2], detector, n_resamples=9999)
    assert counts["scored"] <= 2 * 1770 + 9999
    assert np.median(upper(screened.pvalue)) == 1e-4


def test_an_asymmetric_detector_shows_both_directions_and_tests_the_larger():
    def follows(x, y):
        return -np.abs(np.diff(y[np.argsort(x[:, 0]), 0])).mean() / y.std()

    cause = np.random.default_rng(5).uniform(size=60)
    table = {"effect": np.cos(12 * cause), "cause": cause}
    screened = db.screen(table, follows, n_resamples=199, rng=0)
    for a, b in itertools.permutations(table):
        cell = screened.sel(a=a, b=b)
        assert cell.statistic == db.statistic(table[a], table[b], follows)
        assert cell.pvalue == 1 / 200
    assert not screened.symmetric
    assert db.ranked(screened).loc[0, ["a", "b"]].tolist() == ["cause", "effect"]


def test_one_against_all_corrects_for_its_own_pairs_only(frame):
    screened = db.screen(frame, "dcor", against="v", rng=0)
    assert screened.a.values.tolist() == ["u", "w", "tied", "gappy"]
    best = screened.sel(a="u", b="v")
    assert best.qvalue.item() == pytest.approx(4 * best.pvalue.item())
    with pytest.raises(db.InputError, match="Did you mean 'gappy'"):
        db.screen(frame, against="gapy")


def test_pairs_with_too_few_rows_are_marked_and_constants_get_p_one(frame):
    frame["rare"] = frame.u.where(frame.index < 9)
    frame["flat"] = 0.1
    frame["flat beside gappy"] = frame.gappy.isna()
    screened = db.screen(frame, "dcor", rng=0)
    rare = screened.sel(a="rare", b="u")
    assert rare.n == 9
    assert np.isnan([rare.statistic, rare.pvalue, rare.qvalue]).all()
    assert (screened.pairs, screened.unscored) == (21, 7)
    assert db.ranked(screened).pvalue.isna().tolist() == [False] * 21 + [True] * 7
    for a, b in ("flat", "u"), ("flat beside gappy", "gappy"):
        cell = screened.sel(a=a, b=b)
        assert (cell.statistic, cell.pvalue) == (0, 1)


def test_text_is_left_out_and_named_and_repeated_names_are_numbered(frame, tmp_path):
    frame.columns = ["x", "x", "x (2)", "y", "z"]
    frame.insert(0, "country", ["Chad", "Peru", "Fiji", None, None] * 6)
    screened = db.screen(frame, "dcor", n_resamples=0)
    assert screened.left_out == ["country"]
    assert screened.a.values.tolist() == ["x", "x (3)", "x (2)", "y", "z"]
    screened.to_netcdf(tmp_path / "screen.nc")


def test_columns_of_other_objects_are_left_out_like_text(frame):
    days = pd.date_range("2024", periods=30)
    others = {"clock": days.time, "period": days.to_period()}
    screened = db.screen(frame.assign(day=days.date, **others), "dcor", n_resamples=0)
    assert screened.left_out == list(others)


@pytest.mark.parametrize("dtype", [object, str])
def test_a_stray_word_is_an_error_with_its_row(frame, dtype):
    frame["w"] = frame.w.astype(dtype)
    frame.loc[12, "w"] = "broken"
    with pytest.raises(db.InputError, match="'w' has the text 'broken' in row 12"):
        db.screen(frame)


def test_arrays_and_mappings_are_tables_too(frame):
    expected = db.screen(frame, "dcor", rng=0).pvalue
    mapping = {name: list(column) for name, column in frame.items()}
    for table in frame.to_numpy(), mapping, xr.DataArray(frame), frame.to_xarray():
        assert np.array_equal(db.screen(table, "dcor", rng=0).pvalue, expected, equal_nan=True)


def test_a_users_function_stays_on_one_thread(frame):
    threads = set()
    db.screen(frame, lambda x, y: threads.add(threading.get_ident()) or 1.0, n_resamples=9)
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (np.zeros((3, 100_001)), {}, "5,000,050,000 pairs, and the limit"),
        (np.eye(5), {}, "share 10 rows"),
        (np.arange(20), {}, "two columns"),
        (np.zeros((20, 2, 2)), {}, "as a table"),
        ({"a": [1, 2], "b": [1]}, {}, "as a table"),
        ({"a": [1, 2], "b": [1, np.inf]}, {}, "'b' has an infinite value in row 1"),
        (np.eye(12) * 1j, {}, "complex"),
        (np.eye(12), {"fdr": 5}, "fdr"),
        (np.eye(12), {"jobs": 0}, "jobs"),
    ],
)
def test_what_cannot_be_screened_is_refused(table, options, message):
    with pytest.raises(db.InputError, match=message):
        db.screen(table, "dcor", **options)


def test_the_blas_that_kernels_load_later_is_held_to_one_thread():
    program = """
import depbench as db, numpy as np, threadpoolctl
seen = set()
def mine(x, y):
    import scipy.linalg.cython_blas  # As numba does for a matrix product.
    seen.update(each["num_threads"] for each in threadpoolctl.threadpool_info())
    return 0.0
db.screen(np.arange(24.0).reshape(12, 2), mine, n_resamples=0)
print(seen)
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert (
        subprocess.check_output([sys.executable, "-c", program], env=environment).strip() == b"{1}"
    )
