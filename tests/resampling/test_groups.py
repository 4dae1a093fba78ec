import numpy as np
import pytest

import depbench as db
from depbench.resampling.strata import orders_within

# 100 trials at a true rate of 0.05 exceed 12 rejections with probability 0.0015.
TRIALS, MOST = 100, 12
SIZES = np.arange(1, 21)
UNEVEN = np.repeat(np.arange(20), SIZES)
EVEN, VISIT = np.divmod(np.arange(200), 10)


def pvalue(x, y, groups, detector="pearson", **options):
    settings = {"n_resamples": 99, "rng": 0} | options
    return db.independence_test(x, y, detector, groups=groups, **settings).pvalue


def measure(rng, groups, spread=1.0):
    return spread * rng.normal(size=groups.max() + 1)[groups] + rng.normal(size=len(groups))


def walks(rng, count=20, length=10):
    return rng.normal(size=(count, length)).cumsum(axis=1).ravel()


UNRELATED = {
    "levels": (lambda rng: measure(rng, UNEVEN), UNEVEN, None),
    "sizes": (lambda rng: SIZES[UNEVEN] / 4 + measure(rng, UNEVEN, 0.5), UNEVEN, None),
    "walks without times": (walks, EVEN, None),
    "a common trend": (lambda rng: VISIT + walks(rng), EVEN, VISIT),
    "two long walks": (lambda rng: walks(rng, 2, 100), EVEN // 10, np.arange(200) % 100),
    "one walk, cut up": (lambda rng: walks(rng, 1, 200), np.arange(200) // 5, None),
}


@pytest.mark.parametrize("case", UNRELATED)
def test_the_level_is_held(case):
    rng, (draw, groups, time) = np.random.default_rng(0), UNRELATED[case]
    found = [
        pvalue(draw(rng), draw(rng), groups, time=time, n_resamples=39, rng=rng)
        for _ in range(TRIALS)
    ]
    assert np.count_nonzero(np.array(found) <= 0.05) <= MOST


def test_a_slope_is_found_under_levels_that_hide_it():
    rng = np.random.default_rng(0)
    x = measure(rng, UNEVEN, 0)
    levels = 100 * rng.normal(size=(2, 20))[:, UNEVEN]
    assert pvalue(x + levels[0], x + measure(rng, UNEVEN, 0) + levels[1], UNEVEN) == 0.01


def test_a_treatment_of_whole_groups_is_found_between_them():
    treated = EVEN % 2
    y = 5 * treated + measure(np.random.default_rng(0), EVEN)
    result = db.independence_test(treated, y, groups=EVEN, n_resamples=99, rng=0)
    assert result.pvalue == 0.01
    assert "between them only" in result.assumed


def test_the_reason_for_testing_only_within_groups_is_the_true_one():
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    scheduled = db.independence_test(VISIT, y, "pearson", groups=EVEN, n_resamples=39)
    assert scheduled.assumed.endswith("only, as one variable has the same mean in all")
    few = db.independence_test(x, y, "pearson", groups=EVEN // 7, n_resamples=39)
    assert few.assumed.endswith("only, as there are too few to compare")


def test_a_curve_across_groups_is_found_in_a_vector():
    rng = np.random.default_rng(0)
    x = measure(rng, pairs := np.arange(300) // 2)
    assert pvalue(np.c_[x, measure(rng, pairs)], np.sin(3 * x), pairs, "accit") == 0.01


@pytest.mark.parametrize("time", [None, VISIT])
def test_a_trend_over_visits_is_found(time):
    y = VISIT + measure(np.random.default_rng(0), EVEN)
    assert pvalue(VISIT, y, EVEN, time=time) == 0.01


@pytest.mark.parametrize("count", [2, 20])
def test_shared_steps_are_found_in_a_shuffled_panel(count):
    rng = np.random.default_rng(0)
    groups, time = np.divmod(rows := rng.permutation(200), 200 // count)
    x = walks(rng, count, 200 // count)
    y = x + walks(rng, count, 200 // count)
    assert pvalue(x[rows], y[rows], groups, time=time) == 0.01


@pytest.mark.parametrize("count", [1, 2, 4, 6])
def test_too_few_treated_groups_are_refused(count):
    groups = np.arange(120) % count
    y = 9 * (groups % 2) + measure(np.random.default_rng(0), groups)
    with pytest.raises(db.InputError, match="too few to decide"):
        pvalue(groups % 2 if count > 1 else y, y, groups)


def test_a_few_short_series_are_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(db.InputError, match="3 groups of at most 10 rows are too few"):
        pvalue(walks(rng, 3), walks(rng, 3), EVEN[:30], time=VISIT[:30])


@pytest.mark.parametrize("unit", [2.0**-600, 2.0**600])
def test_units_and_the_spelling_of_labels_do_not_matter(unit):
    rng = np.random.default_rng(0)
    x, y = measure(rng, UNEVEN), measure(rng, UNEVEN)
    assert pvalue(unit * x, y, [f"s{99 - k}" for k in UNEVEN]) == pvalue(x, y, UNEVEN)


def test_copies_within_groups_count_once():
    rng = np.random.default_rng(0)
    x, y, rows = measure(rng, EVEN), measure(rng, EVEN), np.r_[:200, :50]
    assert pvalue(x[rows], y[rows], EVEN[rows]) == pvalue(x, y, EVEN)


def test_orders_within_strata_are_uniform_and_do_not_depend_on_the_batch():
    strata = np.array([1, 0, 1, 0, 1])
    orders = orders_within(strata, 3, 0, 12_000)
    assert (strata[orders] == strata).all()
    assert (orders[7:9] == orders_within(strata, 3, 7, 2)).all()
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert counts == pytest.approx([1000] * 12, abs=120)  # Four standard errors.
