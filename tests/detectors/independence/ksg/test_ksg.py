import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import digamma

from depbench import NotApplicable
from depbench.detectors.independence.ksg import ksg, neighbours


def standard_units(view):
    offsets = view - np.quantile(view, 0.5, axis=0, method="higher")
    fence = 6 * np.quantile(np.sort(np.abs(offsets), axis=0)[1:], 0.9, axis=0, method="lower")
    inner = offsets.clip(-fence, fence)
    return inner * (1 + np.log(np.maximum(np.abs(offsets) / fence, 1))) / inner.std(axis=0)


def slow_ksg(x, y, k, scaled=standard_units):
    a, b = (cdist(*[scaled(each)] * 2, "chebyshev") for each in (x, y))
    radii = np.sort(np.maximum(a, b))[:, [k]]
    margins = sum(digamma((each < radii).sum(axis=1)).mean() for each in (a, b))
    return digamma(k) + digamma(len(x)) - margins


@pytest.mark.parametrize("dims", [(1, 1), (1, 3), (2, 2)])
@pytest.mark.parametrize(("n", "k"), [(4, 3), (50, 1), (300, 3), (300, 10)])
def test_ksg_matches_the_definition(dims, n, k):
    rng = np.random.default_rng(n)
    x, y = (rng.standard_t(2, size=(n, dim)) for dim in dims)
    y += x[:, :1]
    assert ksg(x, y, k=k) == pytest.approx(slow_ksg(x, y, k), abs=1e-12)


def test_without_far_outliers_the_columns_are_plainly_standardised():
    x, noise = np.random.default_rng(0).normal(size=(2, 300, 2))
    plain = slow_ksg(x, x**3 / (1 + x**2) + noise, 3, lambda view: view / view.std(axis=0))
    assert ksg(x, x**3 / (1 + x**2) + noise) == pytest.approx(plain, abs=1e-12)


@pytest.mark.parametrize("outliers", [[1e4], [-1e9], [1e20] * 20, [-1.7e308, 1.7e308]], ids=str)
def test_far_outliers_leave_the_information(outliers):
    x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    y = 0.8 * x + 0.6 * noise
    x[: len(outliers)] = outliers
    # The estimate's standard deviation is about 0.015 at this size.
    assert ksg(x, y, rng=0) == pytest.approx(-np.log(0.6), abs=0.05)


@pytest.mark.parametrize("dim", [1, 2])
def test_the_tree_agrees_with_the_plain_searches_on_tied_data(monkeypatch, dim):
    x, noise = np.random.default_rng(0).normal(size=(2, 500, dim)).round(1)
    y = (x + noise)[:, 0]
    plain = ksg(x, y, rng=0)
    monkeypatch.setattr(neighbours, "_MIN_TREE_ROWS", 0)
    monkeypatch.setattr(neighbours, "_MAX_STRIP_ROWS", 0)
    assert ksg(x, y, rng=0) == plain


@pytest.mark.parametrize("k", [1, 3, 20])
@pytest.mark.parametrize(
    "shape",
    [
        lambda a, b: a + 1e-4 * b,
        lambda a, b: np.sign(b) + 1e-4 * b,
        lambda a, b: np.sign(b) * np.cos(a),
        lambda a, b: np.exp(3 * b),
    ],
    ids=["line", "clusters", "ring", "skewed"],
)
def test_the_search_by_strips_finds_the_neighbours_of_awkward_shapes(shape, k):
    a, b = np.random.default_rng(k).normal(size=(2, 400, 1))
    for x, y in (a, shape(a, b)), (shape(a, b), a):
        assert ksg(x, y, k=k) == pytest.approx(slow_ksg(x, y, k), abs=1e-12)


def discrete_cases():
    rng, n = np.random.default_rng(0), 5000
    coin, die = rng.integers(2, size=n), rng.integers(6, size=n)
    a, b = rng.normal(size=(2, n))
    return {
        "independent": (coin, die, 0),
        "equal": (die, die, np.log(6)),
        "mixed": (coin, coin + rng.random(n) / 2, np.log(2)),
        "rounded": (a.round(1), b.round(1), 0),
        "many zeros": (a * coin, b * (die < 2), 0),
        "tied but for rounding": (0.1 * die + 0.3 * coin - 0.1 * die, coin, np.log(2)),
        "ranks": (rng.permutation(n), rng.permutation(n), 0),
        "vectors": (np.c_[coin, die], die, np.log(6)),
        "correlated": (a.round(2), (0.8 * a + 0.6 * b).round(2), -np.log(0.6)),
    }


@pytest.mark.parametrize("name", discrete_cases())
def test_ksg_finds_the_true_information_of_tied_data(name):
    x, y, information = discrete_cases()[name]
    # The estimate's standard deviation is about 0.012 at this size.
    assert ksg(x, y, rng=1) == pytest.approx(information, abs=0.05)


def test_too_few_rows_for_k_and_too_many_of_vectors_are_refused():
    with pytest.raises(NotApplicable, match="k=10"):
        ksg(np.arange(10), np.arange(10), k=10)
    with pytest.raises(NotApplicable, match="rows of vectors"):
        ksg(np.ones((100_001, 2)), np.ones(100_001))
