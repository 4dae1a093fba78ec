"""Each expected finding is the rule that made the data."""

import numpy as np
import pandas as pd
import pytest

import depbench as db


def finding(x, y, detector="dcor", **options):
    return db.independence_test(x, y, detector, n_resamples=99, rng=0, **options).finding


@pytest.fixture
def noise():
    return np.random.default_rng(0).normal(size=(4, 500))


@pytest.mark.parametrize("levels", [5, 8, 20, 50, 10**6])
@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (lambda u, e: u + e / 4, "response rises with dose"),
        (lambda u, e: 1e200 * (e / 4 - u), "response falls with dose"),
        (lambda u, e: (u - 0.5) ** 2 + e / 30, "response follows a U over dose"),
        (lambda u, e: e / 30 - (u - 0.5) ** 2, "response follows an arch over dose"),
        (lambda u, e: u * e, "the spread of response grows with dose"),
        (lambda u, e: (1 - u) * e, "the spread of response shrinks with dose"),
        (lambda u, e: np.exp(4 * u + e / 2), "response rises with dose, and its spread grows"),
    ],
)
def test_plain_shapes_get_plain_words(shape, words, levels, noise):
    u = (np.random.default_rng(1).integers(levels, size=500) + 0.5) / levels
    x, y = pd.Series(u, name="dose"), pd.Series(shape(u, noise[0]), name="response")
    assert finding(x, y).partition(":")[0] == words


def test_cycles_are_counted_and_a_ring_is_not_simple(noise):
    angle = np.random.default_rng(1).uniform(0, 2 * np.pi, 500)
    wave = np.sin(4 * angle) + noise[0] / 2
    assert finding(angle, wave, "accit") == "y cycles with x, about 4 times"
    ring = np.array([np.cos(angle), np.sin(angle)]) + noise[:2] / 20
    assert finding(*ring, "accit") == "no simple form fits y against x"


def test_a_curve_on_its_side_is_told_the_right_way_round(noise):
    assert finding(noise[0] ** 2 + noise[1] / 9, noise[0]).startswith("x follows a U over y")


def test_success_rates_that_peak_early_are_an_arch():
    counts = np.repeat(range(6), 200)
    rates = np.array([0.35, 0.54, 0.46, 0.25, 0.17, 0])
    successes = np.tile(np.arange(200), 6) < 200 * rates[counts]
    assert "arch" in finding(counts, successes, sampling="independent")


def test_a_rare_value_does_not_hide_a_rise(noise):
    rare = np.arange(500) % 100 == 0
    assert finding(1 * rare, noise[0] + 50 * rare) == "y rises with x"


def test_the_related_columns_of_two_frames_are_named_and_drawn():
    rng = np.random.default_rng(0)
    x, y = (pd.DataFrame(rng.normal(size=(200, 3)), columns=[*k]) for k in ("abc", "pqr"))
    y["r"] -= 2 * x.c
    result = db.independence_test(x, y, "dcor", n_resamples=99)
    axes = result.plot().axes[0]
    assert (result.finding, axes.get_xlabel(), axes.get_ylabel()) == ("r falls with c", "c", "r")
    assert np.array_equal(axes.collections[0].get_offsets(), np.c_[x.c, y.r])
    assert finding(x.to_numpy(), y.to_numpy()) == "column 3 of y falls with column 3 of x"


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (lambda x: 2 * x.a * x.c, "the centred product of a and c"),
        (lambda x: x.a**2 + x.b**2 + x.c**2, "the distance of (a, b, c) from the centre"),
        (lambda x: 1.5 * x.a - x.b + x.c, "a weighted sum (a - b + c)"),
    ],
)
def test_what_columns_do_together_is_named(shape, words, noise):
    x = pd.DataFrame(noise[:3].T, columns=[*"abc"]).assign(constant=1)
    assert finding(x, shape(x).to_numpy() + noise[3]) == f"y rises with {words}"


def test_groups_are_named_whatever_their_spelling(noise):
    codes = np.random.default_rng(1).integers(3, size=500)
    for labels in np.array(["ash", "elm", "oak"]), np.array(["oak", "elm", "ash"]):
        wood, opening = pd.Series(labels[codes], name="wood"), "y differs between groups of wood:"
        low, _, high = map(str, labels)
        level, spread = (finding(wood, y, "accit") for y in (noise[0] + codes, noise[0] * 2**codes))
        assert level == f"{opening} it is highest in {high!r} and lowest in {low!r}"
        assert spread == f"{opening} its spread is widest in {high!r} and narrowest in {low!r}"


def test_a_shared_stand_in_does_not_reverse_the_direction(noise):
    x, y = noise[0], noise[1] - noise[0]
    x[::7] = y[::7] = -999
    words = finding(x, y, sampling="independent")
    assert words.startswith("y falls with x, apart from the 72 rows where x and y are both -999")


def test_equal_ratings_and_common_zeros_are_no_stand_in(noise):
    ratings = np.rint(noise[0])
    assert finding(ratings, ratings, sampling="independent") == "y rises with x"
    counts = np.random.default_rng(1).poisson(np.exp(noise[0] - 1), (2, 500))
    assert "--na" not in finding(*counts, sampling="independent")


def test_a_shared_trend_gives_no_direction(noise):
    x, y = np.cumsum([noise[0] + 1, noise[1] - noise[0] + 1], axis=1)
    assert np.corrcoef(x, y)[0, 1] > 0.9
    assert finding(x, y, "pearson").endswith("y falls with x")
    (pair,) = db.ranked(db.screen({"x": x, "y": y}, "pearson", n_resamples=99)).itertuples()
    assert (pair.form, pair.sign) == ("falls", -1)


def test_series_are_drawn_against_time_with_their_lag(noise):
    x, y = np.cumsum([noise[0], noise[1] - np.roll(noise[0], 3)], axis=1)
    result = db.independence_test(x, y, "pearson", max_lag=5, n_resamples=99)
    figure = result.plot()
    assert result.finding.endswith("y falls with x")
    assert "at lag 3" in figure.get_suptitle()
    assert np.array_equal([figure.axes[k].lines[0].get_ydata() for k in (1, -1)], [x, y])


def test_groups_are_described_within_and_between(noise):
    groups = np.arange(500) // 10
    level = 3 * noise[2, groups]
    words = finding(level + noise[0], level - noise[0] + noise[1], "pearson", groups=groups)
    assert words == "within groups, y falls with x; between groups, y rises with x"


def test_ties_are_drawn_by_count_or_by_jitter(noise):
    x, y = np.rint([noise[0], noise[0] + noise[1]])
    discs = db.independence_test(x, y, "pearson").plot().axes[0].collections[0]
    counts = np.array([np.sum((x == a) & (y == b)) for a, b in discs.get_offsets()])
    areas = discs.get_sizes()[counts > 5] / discs.get_sizes().max()
    assert counts.sum() == 500
    assert areas == pytest.approx(counts[counts > 5] / counts.max())
    dots = db.independence_test(x, noise[1], "pearson").plot().axes[0].collections[0].get_offsets()
    assert len(set(dots[:, 0])) == 500
    assert np.array_equal(np.rint(dots[:, 0]), x)
