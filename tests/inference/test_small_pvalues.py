"""A screen's pool, its splitting, and its quick look for copies."""

import math

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import depbench as db
from depbench.core.sample import Sample
from depbench.inference.screening.equal_rows import may_hold_copies
from depbench.inference.screening.sequential import Rest, discoveries, qvalues
from depbench.registry.decorators import make_detector
from depbench.resampling.null_law import NullLaw
from depbench.resampling.repeated_rows import originals
from depbench.resampling.shuffle import free_shuffles
from depbench.resampling.splitting import split_tail


def product(prepare=lambda views: views[..., 0], counts=None):
    """The sum of x times y, whose null law follows the columns' units, means and outliers."""

    def sums(x, y, pairs):
        if counts is not None:
            counts.append(len(pairs.left))
        return (x[pairs.left] * y[pairs.right[:, None], pairs.orders]).sum(axis=1)

    return make_detector(sums, prepare=prepare)


def centred(views):
    return views[..., 0] - views.mean(axis=1)


def split(x, y, seed, depth):
    sample = Sample(x[:, None], y[:, None])
    law = NullLaw(product(), free_shuffles(sample), Sample(x[None], y[None]), seed)
    return split_tail(law, x @ y - 1e-9, depth, 5)


@pytest.mark.parametrize("overlap", [22, 26])
def test_splitting_finds_the_tail_of_fishers_exact_test(overlap):
    # The tails are 8e-6 and 6e-9 or so. One estimate's log has a spread of about 0.7.
    x = 1.0 * (np.arange(100) < 40)
    y = np.roll(1.0 * (np.arange(100) < 30), overlap - 30)
    tails = [split(x, y, seed, 1e-12) for seed in range(12)]
    ratios = np.array([each.pvalue for each in tails]) / stats.hypergeom.sf(
        overlap - 1, 100, 40, 30
    )
    assert abs(np.log(ratios).mean()) < 0.8
    assert sum(each.final for each in tails) >= 10


def test_splitting_keeps_a_level_of_one_in_a_million_on_the_exact_law_of_a_rank_sum():
    # One pairing is drawn for each sum near the level, and weighed by that sum's exact chance.
    # The rate's standard error is about 0.17 of the level, and the margin is three of them.
    n, ones, level, rng = 60, 25, 1e-6, np.random.default_rng(0)
    ways = np.zeros((n + 1, ones + 1, n * ones))  # To choose so many of the first rows, by sum.
    ways[:, 0, 0] = 1
    for row in range(n):
        ways[row + 1, 1:] = ways[row, 1:] + np.roll(ways[row, :-1], row, axis=1)
    chances = ways[n, ones] / math.comb(n, ones)
    tails, rate = chances[::-1].cumsum()[::-1], 0.0
    for total in np.flatnonzero((tails < 10 * level) & (tails > level / 30)).tolist():
        x, left, rest = np.zeros(n), ones, total
        for row in reversed(range(n)):
            if rng.random() >= ways[row, left, rest] / ways[row + 1, left, rest]:
                x[row], left, rest = 1, left - 1, rest - row
        rate += chances[total] * (split(x, 1.0 * np.arange(n), total, level / 4).pvalue <= level)
    assert rate == pytest.approx(level, rel=0.5)


def test_splitting_is_valid_where_swaps_seldom_find_the_outliers():
    # The two outliers meet in one order of 2,000. Given that they do, a valid p is below a
    # tenth of that chance a tenth of the time at most. Without the data's own path it nearly
    # always is. The bound is the 99.9% point.
    rng, small = np.random.default_rng(0), 0
    for seed in range(12):
        x, y = rng.normal(size=(2, 2000))
        x[0] = y[0] = 1000
        x[1:], y[1:] = x[1:].clip(-0.01, 0.01), y[1:].clip(-0.01, 0.01)
        small += split(x, y, seed, 1e-5).pvalue < 0.1 / 2000
    assert small <= stats.binom.ppf(0.999, 12, 0.1)


def test_strong_pairs_cost_thousands_of_statistics_and_threads_change_nothing():
    table, counts = np.random.default_rng(1).normal(size=(150, 150)), []
    table[:, 1] += 3 * table[:, 0]
    one = db.screen(table, product(centred, counts), rng=0, jobs=1)
    assert one.qvalue[0, 1] <= 0.05
    assert sum(counts) < 20 * one.pairs  # Counting would take over 80 a pair.
    xr.testing.assert_identical(one, db.screen(table, product(centred), rng=0, jobs=2))


def unlike_columns(rng, rows=40):
    """Thirty columns of each kind, which differ in all that a pool could overlook."""
    return np.hstack(
        [
            rng.normal(size=(rows, 30)),
            rng.normal(size=(rows, 30)) * 1e-3,
            rng.poisson(0.3, size=(rows, 30)),
            np.where(rng.random((rows, 30)) < 0.3, np.nan, rng.lognormal(size=(rows, 30))),
        ]
    )


def test_pooled_p_values_are_honest_for_each_kind_of_pair():
    # Pairs that share a column are nearly independent. The bounds are 99.99% points, of a rate
    # that may be a fifth too high within a class.
    pvalues = db.screen(unlike_columns(np.random.default_rng(2)), product(centred), rng=0).pvalue
    for a, b in zip(*np.triu_indices(4), strict=True):
        block = pvalues.to_numpy()[30 * a : 30 * a + 30, 30 * b : 30 * b + 30]
        block = block[np.triu_indices(30, 1)] if a == b else block.ravel()
        for level in 0.01, 0.1, 0.5:
            assert (block <= level).sum() <= stats.binom.ppf(0.9999, len(block), 1.2 * level)
        assert (block <= 0.5).mean() > 0.25


def test_pairs_that_differ_in_a_way_no_trait_shows_are_not_pooled():
    def by_first_digit(views):
        return centred(views) * 10.0 ** (views.max(axis=1) * 1e6 % 1 * 6)

    table = np.random.default_rng(3).normal(size=(30, 80))
    default, plain = (
        db.screen(table, product(by_first_digit), n_resamples=each, rng=0).pvalue.to_numpy()
        for each in (None, 999)
    )
    assert np.array_equal(default[plain > 0.02], plain[plain > 0.02])


def test_a_pair_that_rests_on_few_rows_gets_its_own_small_p_value():
    # Indicators have Fisher's exact law. Counting to ten losses, or splitting, errs by a factor
    # of 4 less than once in a hundred. The pool alone could not go below 5e-5.
    rng = np.random.default_rng(7)
    table = 1.0 * (rng.random((100, 80)) < 0.15)
    table[:, :6] = 0
    for k, ones, overlap in (0, 3, 2), (2, 4, 3), (4, 15, 10):
        rows = rng.permutation(100)
        table[rows[:ones], k] = table[rows[ones - overlap :][:ones], k + 1] = 1
    found = db.screen(table, product(centred), sampling="independent", rng=0)
    for k, ones, overlap in (0, 3, 2), (2, 4, 3), (4, 15, 10):
        ratio = found.pvalue[k, k + 1] / stats.hypergeom.sf(overlap - 1, 100, ones, ones)
        assert ratio > 1 / 4
        assert ratio < 4 or found.upper_bound[k, k + 1]
    assert found.qvalue[4, 5] <= 0.05


def test_a_long_pair_with_outliers_is_counted_and_not_split(monkeypatch):
    monkeypatch.delattr("depbench.inference.screening.sequential.split_tail")
    table = np.random.default_rng(8).normal(size=(600, 2))
    table[:, 1] += 3 * table[:, 0]
    table[:2] *= [[100], [80]]
    found = db.screen(table, product(centred), sampling="independent", fdr=2e-4, rng=0)
    assert found.pvalue[0, 1] < 1 / 300


@pytest.mark.parametrize("rows", ["series", "groups"])
def test_only_free_shuffles_are_split(rows, monkeypatch):
    monkeypatch.delattr("depbench.inference.screening.sequential.split_tail")
    x, y = np.random.default_rng(9).normal(size=(2, 60))
    options = {
        "series": {"sampling": "series"},
        "groups": {"groups": np.arange(60) // 10},
    }
    found = db.screen({"x": x, "y": x + y / 5}, "pearson", fdr=3e-4, rng=0, **options[rows])
    assert found.pvalue[0, 1] < 0.05


def test_a_screen_given_z_splits_only_for_its_plain_q_values(monkeypatch):
    laws = []
    monkeypatch.setattr(
        "depbench.inference.screening.sequential.split_tail",
        lambda law, *others: laws.append(law) or split_tail(law, *others),
    )
    x, y, z = np.random.default_rng(10).normal(size=(3, 60))
    found = db.screen({"x": x, "y": x + y / 5}, "pearson", given=z[:, None] > 0, fdr=3e-4, rng=0)
    assert len(laws) == 1
    assert found.plain_qvalue[0, 1] <= 3e-4
    assert found.qvalue[0, 1] <= 3e-4


def test_the_false_discovery_rate_holds_with_a_pool_and_no_strong_pair_is_lost():
    rng, shares = np.random.default_rng(4), []
    for _ in range(2):
        table = unlike_columns(rng, 100)[:, :90]
        table[:, 1::2] += 2 * table[:, ::2]
        pairs = db.ranked(db.screen(table, product(centred), fdr=0.2, rng=rng))
        found = pairs[pairs.qvalue <= 0.2]
        true = found.a // 2 == found.b // 2
        shares.append(1 - true.mean())
        assert true.sum() == 45
    assert np.mean(shares) <= 0.2 + 3 * math.sqrt(0.2 * 0.8 / (2 * 56))


def test_pairs_that_are_only_counted_weigh_in_q_values_like_the_others():
    pvalues = np.random.default_rng(5).beta(0.3, 1, 500).round(2) + 1e-4
    rest, expected = Rest(*np.unique(pvalues[50:], return_counts=True)), pvalues.clip(max=1)
    rest, expected = (
        rest._replace(values=rest.values.clip(max=1)),
        stats.false_discovery_control(expected),
    )
    assert qvalues(pvalues[:50].clip(max=1), rest) == pytest.approx(expected[:50])
    assert discoveries(pvalues[:50], rest, 0.1) == np.sum(expected <= 0.1)


def test_the_quick_look_misses_no_copies_and_clears_most_other_pairs():
    rng = np.random.default_rng(6)
    fresh = [rng.normal(size=120).round(k % 3) for k in range(9)]
    fresh += [rng.poisson(k, 120) for k in (0.5, 2, 8, 30)]
    rows = [np.arange(120), np.arange(120) // 2, np.sort(rng.integers(90, size=120))]
    rows += [rng.integers(k, size=120) for k in (50, 120)]
    values = pd.DataFrame([rng.permutation(k)[each] for each in rows for k in fresh]).to_numpy(
        float, copy=True
    )
    values[::4, rng.random(120) < 0.1] = np.nan
    a, b = np.triu_indices(len(values), 1)
    views = (
        values[[i, j]][:, ~np.isnan(values[i] + values[j]), None] for i, j in zip(a, b, strict=True)
    )
    copies = np.array([originals(*each) is not None for each in views])
    doubtful = may_hold_copies(values, a, b)
    assert copies.sum() > 100
    assert doubtful[copies].all()
    assert doubtful[b < len(fresh)].mean() < 0.1
