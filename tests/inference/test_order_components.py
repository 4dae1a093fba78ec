"""What an order estimate says of its components, and what it does with empty cells."""

import json

import numpy as np
import pandas as pd
import pytest

import depbench as db


def tables(rng, order, n=150, columns=60, noise=1.0):
    shared = rng.normal(size=(n, order))
    sources = (np.hstack([shared, rng.normal(size=(n, 3))]) for _ in "xy")
    return [
        each @ rng.normal(size=(order + 3, columns)) + noise * rng.normal(size=(n, columns))
        for each in sources
    ]


@pytest.fixture
def named():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 200, 4))
    y[:, 3] -= 3 * x[:, 1]
    rows = [f"s{k}" for k in range(200)]
    return pd.DataFrame(x, rows, list("abcd")), pd.DataFrame(y, rows, list("efgh"))


@pytest.mark.parametrize("name", ["auto", "mdl"])
def test_loadings_are_the_correlations_of_named_columns_with_the_scores(named, name):
    result = db.estimate_order(*named, name)
    scores, loadings = result.scores, result.loadings
    for side, table in zip("xy", named, strict=True):
        pd.testing.assert_series_equal(
            loadings[side][1], table.corrwith(scores[side][1]), check_names=False
        )
    assert scores["x"][1].corr(scores["y"][1]) == pytest.approx(result.correlations[0])
    assert loadings["x"].loc["b", 1] > 0.9 > -0.9 > loadings["y"].loc["h", 1]
    assert "x: b +" in repr(result)
    assert json.loads(json.dumps(result.to_dict()))["loadings"]["y"]["h"][0] < -0.9
    assert "h" in [text.get_text() for ax in result.plot().axes for text in ax.get_yticklabels()]


def test_scores_keep_their_labels_when_rows_are_dropped_and_sorted(named):
    x, y = named
    x.iloc[5, 0] = np.nan
    scores = db.estimate_order(x, y, nan_policy="omit", time=-np.arange(200)).scores["x"][1]
    assert "s5" not in scores.index
    assert scores.corr(x["b"]) > 0.9


def test_chance_follows_the_law_of_independent_sets():
    # The squares of the canonical correlations sum to pq / (n - 1) on average. The mean of 20
    # shuffles has a standard error of 1%.
    x, y = np.random.default_rng(0).normal(size=(2, 200, 30))
    result = db.estimate_order(x, x + y, "mdl")
    assert (result.chance**2).sum() == pytest.approx(30 * 30 / 199, rel=0.04)
    assert f"{result.chance[0]:.3f}" in result.describe()["chance"]


def test_complex_components_can_be_saved_as_json():
    x, y = tables(np.random.default_rng(0), 2, columns=20)
    result = db.estimate_order(x[:, :10] + 1j * x[:, 10:], y[:, :10] + 1j * y[:, 10:])
    assert np.shape(json.loads(json.dumps(result.to_dict()))["scores"]["x"]) == (150, 2, 2)


@pytest.mark.parametrize("law", [np.positive, np.exp], ids=["Gaussian", "lognormal"])
@pytest.mark.parametrize("noise", [0.1, 1])
def test_gaps_in_the_same_places_of_both_tables_leave_the_order(law, noise):
    rng, same = np.random.default_rng(0), 0
    for order in (0, 2) * 4:
        x, y = map(law, tables(rng, order, noise=noise))
        gaps = rng.random(x.shape) < 0.005
        result = db.estimate_order(*np.where(gaps, np.nan, [x, y]), nan_policy="omit")
        assert (result.n, result.filled) == (150, 2 * gaps.sum())
        same += result.order == order
    assert same >= 6  # At 96% right, fewer come once in 300 seeds.
    assert f"{result.filled} empty cells" in repr(result)


def test_a_row_with_many_gaps_is_still_dropped():
    x, y = tables(np.random.default_rng(0), 1)
    x[0, :30] = y[1:21, 0] = np.nan
    result = db.estimate_order(x, y, nan_policy="omit")
    assert (result.dropped, result.filled) == (1, 20)


@pytest.mark.parametrize("name", ["auto", "mdl"])
def test_components_are_those_of_the_data_as_they_were_at_the_call(named, name):
    x, y = (np.array(each, order="C") for each in named)
    expected = db.estimate_order(x, y, name).to_dict()
    result = db.estimate_order(x, y, name)
    x[:], y[:] = x[::-1].copy(), 0
    assert result.to_dict() == expected
