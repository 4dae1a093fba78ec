import numpy as np
import pandas as pd
import pytest
import scipy.stats


@pytest.fixture
def data(tmp_path):
    x, z, noise = np.random.default_rng(0).normal(size=(3, 60))
    frame = pd.DataFrame({"x": x, "z": z, "y": x + noise, "group": ["a", "b"] * 30})
    frame.loc[0, "y"] = np.nan
    frame.to_csv(path := tmp_path / "data.csv", sep=";", decimal=",", index=False)
    return path, frame


def test_json_has_the_statistic_of_the_chosen_complete_rows(analyse, data):
    path, frame = data
    options = "--x X --y y -d pearson --where group=a --json"
    result = analyse("test", path, *options.split()).json
    rows = frame[frame.group == "a"].dropna()
    assert result["statistic"] == pytest.approx(scipy.stats.pearsonr(rows.x, rows.y).statistic)
    assert (result["n"], result["dropped"]) == (29, 1)


def test_a_command_repeats_until_its_seed_changes(analyse, data):
    command = "test", data[0], "--x", "x", "--y", "z", "-d", "pearson", "--json"
    assert analyse(*command).json == analyse(*command).json != analyse(*command, "--seed", 1).json


def test_several_detectors_give_what_each_gives_alone(analyse, data):
    command = "test", data[0], "--x", "x", "--y", "y", "--json"
    alone = [analyse(*command, "-d", name).json for name in ("pearson", "spearman")]
    assert analyse(*command, "-d", "pearson", "-d", "spearman").json == alone


def test_a_vector_is_named_and_plotted(analyse, data, tmp_path):
    plot = tmp_path / "test.png"
    outcome = analyse("test", data[0], "--x", "1-2", "--y", "y", "-d", "dcor", "--plot", plot)
    assert "'x', 'z'" in outcome.out
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_column_on_both_sides_is_refused(analyse, data):
    assert "'z' is in both" in analyse("test", data[0], "--x", "1-2", "--y", "2-3").err


def test_bad_input_is_a_message_on_standard_error(analyse, data):
    outcome = analyse("test", data[0], "--x", "grop", "--y", "y", "--json")
    assert (outcome.code, outcome.out) == (1, "")
    assert "Did you mean 'group'?" in outcome.err
