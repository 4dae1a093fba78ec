import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def data(tmp_path):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 40))
    frame = pd.DataFrame({"=a": a, "b": b, "c": a + noise / 2, "rare": b, "kind": "text"})
    frame.loc[5:, "rare"] = np.nan
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    return path, frame


def test_pairs_are_ranked_and_notes_stay_out_of_the_json(analyse, data):
    path, frame = data
    outcome = analyse("screen", path, "-d", "pearson", "--json")
    best, *_, last = outcome.json
    assert {best["a"], best["b"]} == {"=a", "c"}
    assert best["statistic"] == pytest.approx(frame["=a"].corr(frame.c))
    assert (last["n"], last["pvalue"]) == (5, None)
    assert "Left out as text: 'kind'" in outcome.err


def test_one_column_against_chosen_others(analyse, data):
    options = "-d pearson --against C --columns 1-2 --json"
    pairs = analyse("screen", data[0], *options.split()).json
    assert [(each["a"], each["b"]) for each in pairs] == [("=a", "c"), ("b", "c")]


def test_the_table_is_short_but_the_saved_file_has_every_pair(analyse, data, tmp_path):
    saved, plot = tmp_path / "pairs.csv", tmp_path / "map.svg"
    outcome = analyse("screen", data[0], "-d", "pearson", "--top", 1, "-o", saved, "--plot", plot)
    assert "strongest 1 of 3 pairs" in outcome.out
    assert "fewer than 10 rows: 3" in outcome.out
    assert "fewer than 10 values: 'rare'" in outcome.err
    pairs = pd.read_csv(saved)
    assert len(pairs) == 6
    assert {*pairs.a, *pairs.b} == {"'=a", "b", "c", "rare"}
    assert "<svg" in plot.read_text(encoding="utf-8")


def test_too_few_resamples_for_a_verdict_are_pointed_out(analyse, data):
    command = "screen", data[0], "-d", "pearson", "--resamples"
    assert "too few" in analyse(*command, 19).err
    assert "too few" not in analyse(*command, 99).err


def test_the_data_are_never_overwritten(analyse, data):
    before = data[0].read_bytes()
    assert "overwrite" in analyse("screen", data[0], "-o", data[0]).err
    assert data[0].read_bytes() == before


def test_a_wide_screen_says_what_it_kept_and_only_it_is_stored_unasked(
    analyse, data, tmp_path, monkeypatch
):
    monkeypatch.setenv("DEPBENCH_STORE", str(store := tmp_path / "store"))
    command = "screen", data[0], "-d", "pearson"
    assert "kept" not in analyse(*command).err
    monkeypatch.setattr("depbench.cli.commands.screen.MOST_KEPT", 5)
    monkeypatch.setattr("depbench.cli.commands.screen.WIDE_KEPT", 2)
    analyse(*command, "--no-store")
    assert not store.exists()
    outcome = analyse(*command, "--keep", 1, "--plot", tmp_path / "map.png")
    assert "The strongest 1 of the 3 pairs were kept, with every discovery" in outcome.err
    assert "store" in outcome.err
    assert list(store.rglob("*.npz"))


def test_a_count_of_discoveries_that_keep_cut_short_says_so(analyse, tmp_path):
    noise = np.random.default_rng(0).normal(size=(60, 6))
    np.save(path := tmp_path / "alike.npy", noise + 3 * noise[:, :1])
    assert "of 0.05: 15." in analyse("screen", path, "-d", "pearson").out
    assert " or more." in analyse("screen", path, "-d", "pearson", "--keep", 2).out


def test_series_that_were_only_guessed_come_with_the_way_out(analyse, tmp_path):
    np.save(path := tmp_path / "walks.npy", np.random.default_rng(0).normal(size=(99, 2)).cumsum(0))
    command = "screen", path, "-d", "pearson"
    assert "--sampling independent" in analyse(*command).err
    assert "--sampling independent" not in analyse(*command, "--sampling", "series").err
