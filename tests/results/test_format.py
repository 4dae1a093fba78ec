"""Results that a release stored must open, whole, in every later release."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import depbench as db

SAVED = Path(__file__).with_name("format-1.nc")  # Never regenerate this file.


def test_format_version_1_opens_whole():
    results = db.load(SAVED)
    with xr.open_datatree(SAVED) as stored:
        assert set(results) == set(stored.children) == {"fading", "vectors", "order"}
        for label, group in stored.children.items():
            for name, variable in group.variables.items():
                np.testing.assert_array_equal(results[label][name], variable)


def test_format_version_1_gives_the_scores_that_it_gave_when_saved():
    columns = ["scenario", "detector", "score", "failed", "trials"]
    expected = pd.read_csv(SAVED.with_suffix(".csv"))[columns]
    results = db.load(SAVED)
    pd.testing.assert_frame_equal(results.summary()[columns], expected)
    assert set(results.failures()["message"]) == {"ValueError: too large"}
    assert set(results.leaderboard()["board"]) == {"univariate", "vector", "order"}
