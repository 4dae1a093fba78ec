import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from depbench.core.records import Status
from depbench.core.score import Trials
from depbench.numerics.laws import wilson
from depbench.results.roc import Roc
from depbench.results.scores import mean

tied = st.lists(st.integers(0, 5), min_size=30, max_size=30)


def roc(null, dependent, status=None):
    statistics = np.stack([null, dependent], axis=-2).astype(float)
    statistics = statistics.reshape(-1, *statistics.shape[-2:])
    given = np.where(np.isnan(statistics), Status.FAILED, Status.OK) if status is None else status
    return Roc(
        Trials(statistics, None, None, np.broadcast_to(given, statistics.shape), None, False, 0.05)
    )


@given(tied, tied, st.floats(0.001, 0.999))
def test_power_is_the_roc_polygon_read_at_the_level(null, dependent, level):
    cuts = np.arange(6, -1, -1)[:, None]
    corners = [(np.array(each) >= cuts).mean(1) for each in (null, dependent)]
    if np.isclose(corners[0], level).any():  # The polygon may be vertical there.
        level += 1e-4
    assert roc(null, dependent).power(level) == pytest.approx(np.interp(level, *corners))


@given(tied, st.floats(0.001, 0.999))
def test_the_size_on_the_null_is_exact_whatever_the_ties(null, level):
    assert roc(null, null).power(level) == pytest.approx(level)


@given(tied, tied, st.integers(0, 59))
def test_a_failure_never_raises_a_score(null, dependent, index):
    damaged = np.array([*null, *dependent], float)
    damaged[index] = np.nan
    before, after = roc(null, dependent), roc(damaged[:30], damaged[30:])
    assert after.power(0.1) <= before.power(0.1) + 1e-12
    assert after.area().score <= before.area().score + 1e-12


def test_pending_trials_are_left_out():
    null, dependent = np.random.default_rng(0).normal(size=(2, 100)) + np.array([[0], [1]])
    status = np.where(np.arange(100) < 60, Status.OK, Status.PENDING)
    partial, whole = roc(null, dependent, status), roc(null[:60], dependent[:60])
    np.testing.assert_array_equal(partial.estimate(0.05), whole.estimate(0.05))


@given(tied, tied)
def test_the_area_is_the_mann_whitney_statistic(null, dependent):
    expected = stats.mannwhitneyu(dependent, null).statistic / 30**2
    assert roc(null, dependent).area().score == pytest.approx(expected)


@pytest.mark.parametrize("trials", [100, 400])
@pytest.mark.parametrize(("shift", "spread"), [(0, 1), (1, 1), (1.7, 1), (3, 1), (1.7, 0.4)])
def test_intervals_cover_the_true_power_and_area(trials, shift, spread):
    # 2,000 studies: coverage has a standard error of 0.005, and the margin is four of those.
    noise = np.random.default_rng(1).normal(size=(2, 2000, trials))
    curves = roc(noise[0], shift + spread * noise[1])
    power = stats.norm.sf(stats.norm.isf(0.05), shift, spread)
    area = stats.norm.cdf(shift / np.hypot(1, spread))
    for truth, (_, low, high) in [(power, curves.estimate(0.05)), (area, curves.area())]:
        assert 0.93 <= np.mean((low <= truth) & (truth <= high)) <= 0.99


def test_a_clear_separation_has_a_useful_interval_at_few_trials():
    null, noise = np.random.default_rng(0).normal(size=(2, 30))
    wilson = stats.binomtest(30, 30).proportion_ci(method="wilson")
    assert roc(null, 100 + noise).estimate(0.05).low == pytest.approx(wilson.low)


def test_plain_intervals_match_scipy():
    hits, everything = np.arange(40) < 7, np.ones(40, bool)
    wilson = stats.binomtest(7, 40).proportion_ci(method="wilson")
    assert mean(hits, everything)[1:] == pytest.approx(wilson)
    student = stats.ttest_1samp(hits * 1.0, 0).confidence_interval()
    assert mean(hits * 1.0, everything)[1:] == pytest.approx(student)


def test_the_threshold_leaves_the_level_at_or_above_it():
    assert roc(np.arange(60), np.arange(60)).threshold(0.05) == 57


@given(tied, tied, st.sets(st.integers(0, 59), max_size=9), st.integers(15, 30))
def test_the_areas_terms_and_interval_are_those_of_all_pairs(null, dependent, failures, done):
    statistics = np.array([null, dependent], float)
    statistics.flat[[*failures]] = np.nan
    status = np.where(np.isnan(statistics), Status.FAILED, Status.OK)
    status[1, done:] = Status.PENDING
    curves = roc(*statistics, status)
    null, dependent = statistics[0], statistics[1, :done, None]
    wins = (dependent > null) + (dependent == null) / 2  # A failure, on either side, is a loss.
    area, shares = wins.mean(), (wins.mean(0), wins.mean(1))
    influence = curves.area_influence()
    assert influence.score == pytest.approx(area)
    assert influence.terms[0, 0] == pytest.approx(shares[0])
    assert influence.terms[0, 1, :done] == pytest.approx(shares[1])
    count = 30 * done / (1 + (14 + done / 2) * ((1 - area) / (2 - area) + area / (1 + area)))
    if delong := sum(each.var() / len(each) for each in shares):
        count = min(count, area * (1 - area) / delong)
    assert np.ravel(curves.area()) == pytest.approx([area, *wilson(area, count)])
