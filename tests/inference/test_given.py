import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy

import depbench as db
from depbench.resampling.within_strata import strata_null


def given(x, y, z, detector=None, **options):
    return db.independence_test(x, y, detector, given=z, rng=0, progress=False, **options)


@pytest.fixture
def birds():
    """Simpson's paradox: depth falls with mass overall, and rises within each species."""
    rng = np.random.default_rng(0)
    kind, (size, noise, other) = rng.integers(3, size=150), rng.normal(size=(3, 150))
    species = np.array(["wren", "jay", "owl"])[kind]
    columns = {"mass": 4 * kind + size, "depth": size - 4 * kind + noise, "wing": 4 * kind + other}
    return pd.DataFrame(columns | {"species": species})


@pytest.mark.parametrize("name", [None, "pearson", "dcor", "partial"])
def test_the_answer_sets_the_plain_result_beside_the_adjusted_one(birds, name):
    result = given(birds.mass, birds.depth, birds.species, name, n_resamples=199)
    assert result.pvalue <= 0.005
    assert result.finding == "within every species, depth rises with mass"
    assert "depth falls with mass" in result.describe()["nothing given"]
    assert result.exact == (name != "partial")


def test_a_link_that_z_explains_is_said_to_be_gone(birds):
    result = given(birds.mass, birds.wing, birds.species, n_resamples=199)
    assert result.plain.pvalue == 0.005 < 0.05 < result.pvalue
    assert "no link is shown once species is allowed for" in repr(result)
    assert result.plot().axes[1].get_ylabel() == "wing, adjusted"


@pytest.mark.parametrize("name", [None, lambda x, y: abs(np.corrcoef(x.T, y.T)[0, 1])])
def test_a_result_outlasts_pickling_and_changes_to_the_callers_arrays(name):
    rng = np.random.default_rng(0)
    z, (e, noise) = rng.integers(20, size=80).astype(float), rng.normal(size=(2, 80))
    x, y, time = z + e, z + e + noise, np.arange(80).astype("M8[D]")
    read, unread = (given(x, y, z, name, time=time, n_resamples=39) for _ in range(2))
    expected = repr(read), read.to_dict()
    for each in (x, y, z, time):
        rng.shuffle(each)
    for result in (read, unread):
        copy = pickle.loads(pickle.dumps(result))
        assert (repr(copy), copy.to_dict()) == expected


def test_two_labels_are_groups_and_do_not_rise_or_fall(birds):
    sex = pd.Series(np.where(birds.mass.diff() > 0, "male", "female"), name="sex")
    result = given(sex, birds.depth + 3 * (sex == "male"), birds[["species", "wing"]])
    assert result.finding.endswith("groups of sex: it is highest in 'male' and lowest in 'female'")


def test_a_series_beside_a_category_is_described_with_z_taken_out():
    rng = np.random.default_rng(0)
    z, (walk, noise) = rng.integers(2, size=300), rng.normal(size=(2, 300)).cumsum(axis=1)
    x = pd.DataFrame({"b": rng.choice(list("pqr"), 300), "a": walk + 200 * z})

    @db.detector(categories=True)
    def last(x, y):
        return abs(np.corrcoef(x[:, -1], y[:, 0])[0, 1])

    result = given(x, walk + noise / 9 - 200 * z, z, last, n_resamples=39)
    assert "series" in result.assumed
    # The steps that the two walks share have a correlation of 0.99.
    assert np.corrcoef(*(each.values for each in result.shown.left))[0, 1] > 0.9


def test_the_statistic_is_the_detectors_own_where_its_pvalues_are_permuted(birds):
    x, y, z = birds.mass, birds.depth, birds.wing
    left = (each - np.polynomial.Polynomial.fit(z, each, 1)(z) for each in (x, y))
    result = given(x, y, z, "partial", method="permutation", n_resamples=19)
    assert result.statistic == pytest.approx(abs(np.corrcoef(*left)[0, 1]))

    def with_pvalue(x, y):
        return abs(np.corrcoef(x.T, y.T)[0, 1]), scipy.stats.pearsonr(x[:, 0], y[:, 0]).pvalue

    table = birds[["mass", "depth"]]
    screened = db.screen(table, with_pvalue, given=np.ones(150), n_resamples=39, rng=0)
    assert screened.statistic.loc["mass", "depth"] == pytest.approx(abs(x.corr(y)))


@pytest.mark.parametrize(("name", "levels"), [(None, 2), ("pearson", 2), (None, 10**6)])
def test_trends_of_opposite_signs_are_found_and_named(name, levels):
    rng = np.random.default_rng(0)
    z, (x, noise) = rng.integers(levels, size=200), rng.normal(size=(2, 200))
    result = given(x, np.where(2 * z < levels, -x, x) + noise, z, name)
    assert result.pvalue == 0.001
    high, low = ("1", "0") if levels == 2 else ("high", "low")
    assert result.finding == f"y rises with x where z is {high}, and falls where it is {low}"


def test_turned_resamples_are_what_the_permuted_data_would_give():
    # This is what makes the test exact.
    rng = np.random.default_rng(0)
    strata, (x, y) = np.arange(40) % 2, rng.normal(size=(2, 40, 1))
    raw, _, turned = strata_null(db.Sample(x, y), strata).parts
    for order, own in zip(raw.draw(7, 0, 20), turned.draw(7, 0, 20), strict=True):
        again = strata_null(db.Sample(x, y[order]), strata).parts[2]
        np.testing.assert_allclose(again.sample.y, turned.sample.y[own])


def test_a_constant_z_gives_the_plain_statistic():
    x, noise = np.random.default_rng(0).normal(size=(2, 100))
    y = np.sin(3 * x) + noise
    assert given(x, y, np.full(100, 0.1)).statistic == pytest.approx(db.statistic(x, y))


NULLS = {
    "curves": lambda z, e: np.sin(2 * z[:, 0]) + z.prod(axis=1) + 0.5 * e,
    "spreads": lambda z, e: np.exp(0.6 * z[:, 0]) * e,
    "ratings": lambda z, e: np.round(z.sum(axis=1) / 1.4 + e).clip(-2, 2),
}


def test_shared_curves_spreads_and_lattices_are_not_taken_for_dependence():
    rng, pvalues = np.random.default_rng(0), []
    for law in NULLS.values():
        z = rng.normal(size=(600, 2))
        table = np.column_stack([law(z, rng.normal(size=600)) for _ in range(7)])
        screened = db.screen(table, given=z, n_resamples=99, rng=0, jobs=1)
        pvalues += [*db.ranked(screened).pvalue]
    # Of 63 valid tests, more than 9 reject once in 1,000 times. Partial correlation rejects 21.
    assert np.count_nonzero(np.array(pvalues) <= 0.05) <= 9


@pytest.mark.parametrize(
    "link", [np.square, lambda e: np.exp(e / 2) * np.resize([1, -1, -1, 1, 1, -1], len(e))]
)
def test_links_without_correlation_are_found_among_vectors_and_categories(link):
    rng = np.random.default_rng(0)
    z, (e, noise, other) = rng.standard_t(3, (300, 2)), rng.normal(size=(3, 300))
    x = pd.DataFrame({"a": z[:, 0] + e, "b": other, "c": rng.choice(list("pqr"), 300)})
    assert given(x, z.sum(axis=1) + link(e) + noise / 2, z).pvalue == 0.001


def test_units_and_offsets_change_nothing():
    rng = np.random.default_rng(0)
    z, (e, noise) = rng.normal(size=(200, 2)), rng.normal(size=(2, 200))
    x, y = np.sin(2 * z[:, 0]) + e, z[:, 0] ** 2 + e / 4 + noise
    moved = given(1e-200 * x, 1e6 + y, z * [1e200, 1] + [0, 1e5])
    assert moved.statistic == pytest.approx(given(x, y, z).statistic, rel=1e-4)


def test_unrelated_walks_are_not_linked_but_their_shared_steps_are():
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(12, 120)).cumsum(axis=1)
    pairs = [*itertools.pairwise(walks[1:])]
    results = [given(x + walks[0], y + walks[0], walks[0], n_resamples=99) for x, y in pairs]
    assert sum(each.pvalue <= 0.05 for each in results) <= 3  # More has a chance of 0.001.
    related = given(walks[1], walks[1] + walks[2], walks[0])
    assert related.pvalue == 0.001
    assert "series" in related.assumed


def test_groups_join_z():
    rng = np.random.default_rng(0)
    subject, z = rng.integers(12, size=120), rng.normal(size=120)
    x, y = 3 * rng.normal(size=12)[subject] + z + rng.normal(size=(2, 120))
    assert given(x, y, z).pvalue == 0.001 < 0.05 < given(x, y, z, groups=subject).pvalue


def test_what_cannot_be_tested_is_refused_with_the_reason():
    x, y, z = np.random.default_rng(0).normal(size=(3, 40))
    for options, words in (
        ({"x": np.sin(z)}, "z determines x"),
        ({"z": np.random.default_rng(1).normal(size=(40, 30))}, "too many columns"),
        ({"detector": "dcor"}, "only by testing within its values"),
        ({"z": "age"}, "is a name"),
        ({"max_lag": 2}, "max_lag cannot go with given"),
    ):
        with pytest.raises(db.InputError, match=words):
            given(**{"x": x, "y": y, "z": z} | options)


def test_a_screen_keeps_the_pair_that_z_does_not_explain(birds):
    birds.loc[:4, "species"], birds.loc[5:9, "wing"] = None, np.nan
    birds["code"] = birds.species.map({"wren": 1.0, "jay": 2.5, "owl": 7.0})
    screened = db.screen(birds, given="species", rng=0)
    pairs = db.ranked(screened).set_index(["a", "b"])
    assert [*pairs.index[pairs.qvalue <= 0.05]] == [("mass", "depth")]
    assert pairs.loc["mass", "depth"][["sign", "plain_sign", "n"]].tolist() == [1, -1, 145]
    assert (pairs.plain_qvalue <= 0.05).all()
    assert screened.undecided == 3
    assert "z determines" in screened.assumed
    alone = given(birds.mass, birds.wing, birds.species, nan_policy="omit")
    assert screened.statistic.loc["mass", "wing"] == pytest.approx(alone.statistic)


def test_a_screen_given_z_counts_copies_once_even_beside_a_column_that_differs():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 3)), columns=["x", "y", "z"])
    joined = table.iloc[rng.permutation(np.r_[:60, :40])].reset_index(drop=True)
    joined["visit"] = rng.normal(size=100)
    screened = db.screen(joined, "partial", given="z", rng=0)
    expected = given(table.x, table.y, table.z, "partial").pvalue
    assert screened.pvalue.loc["x", "y"] == pytest.approx(expected)
    assert "40 of the 100 rows are copies" in screened.assumed


def test_a_coarse_x_that_follows_z_is_no_sign_of_copies():
    # Copies are sought at level 0.003, so 2 of 10 tables would be a chance in 2,500.
    rng, found = np.random.default_rng(0), 0
    for z in rng.integers(8, size=(10, 300)):
        x, y = rng.normal(z, 0.5).round(), rng.normal(z).round(1)
        found += "copies" in given(x, y, z, "partial").assumed
    assert found < 2


def test_the_explorer_allows_for_z_until_told_not_to(birds):
    panel = db.explore(birds, given="species", detectors=["pearson"], rng=0)
    assert panel.wait().equals(db.screen(birds, given="species", rng=0))
    assert (panel.choose("mass", "wing").verdicts().pvalue > 0.05).all()
    assert (panel.choose(given=None).verdicts().pvalue == 0.001).all()


def test_a_function_of_x_y_and_z_may_return_a_bare_pvalue(birds):
    def fisher(x, y, z):
        plane = np.column_stack([np.ones(len(z)), z])
        left = (each - plane @ np.linalg.lstsq(plane, each)[0] for each in (x[:, 0], y[:, 0]))
        return scipy.stats.pearsonr(*left).pvalue

    table = birds[["mass", "depth", "wing"]]
    expected = fisher(*(table[[name]].to_numpy() for name in table))
    with pytest.warns(UserWarning, match="behave as p-values"):
        assert given(table.mass, table.depth, table.wing, fisher).pvalue == pytest.approx(expected)
    with pytest.warns(UserWarning, match="behave as p-values"):
        screened = db.screen(table, fisher, given="wing", rng=0)
    assert screened.pvalue.loc["mass", "depth"] == pytest.approx(expected)
