"""The commands on files that hold categories."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from depbench import InputError
from depbench.tables import read_table

FILE = Path(__file__).with_name("category.csv")


def test_a_category_is_tested_against_a_number(analyse):
    # Kruskal and Wallis's test gives p = 2e-11.
    assert analyse("test", FILE, "--x", "wood", "--y", "load", "--json").json["pvalue"] < 0.01


def test_a_screen_takes_a_category_as_its_target(analyse):
    pairs = analyse("screen", FILE, "--against", "ok", "--json").json
    assert {each["a"] for each in pairs if each["qvalue"] <= 0.05} == {"wood", "load"}
    assert "dcor takes no categories: 'wood'" in analyse("screen", FILE, "-d", "dcor").err


def test_an_open_ended_scale_is_a_category(tmp_path):
    (path := tmp_path / "a.csv").write_text("x,children\n" + "1,0\n2,1\n3,2\n4,3+\n5,NA\n" * 3)
    children = read_table(path).children
    assert children.cat.categories.tolist() == ["0", "1", "2", "3+"]
    assert children.isna().sum() == 3


@pytest.mark.parametrize("twin", ["SÜD", "Su\u0308d"])
def test_labels_that_may_be_one_are_kept_apart_and_noted(tmp_path, twin):
    rows = "x,region\n" + "1,Süd\n2,Nord\n" * 5
    (path := tmp_path / "a.csv").write_text(rows, encoding="utf-8")
    assert not read_table(path).attrs["notes"]
    path.write_text(f"{rows}3,{twin}\n", encoding="utf-8")
    frame = read_table(path)
    (note,) = frame.attrs["notes"]
    assert frame.region.nunique() == 3
    assert repr(twin) in note
    assert "Nord" not in note


def test_a_category_that_both_files_hold_is_no_component(analyse, tmp_path):
    rng = np.random.default_rng(0)
    site = rng.choice(list("NSW"), 80)
    for name in "ab":
        frame = pd.DataFrame(rng.normal(size=(80, 3)), columns=[name + k for k in "uvw"])
        frame.assign(site=site).to_csv(tmp_path / f"{name}.csv", index=False)
    outcome = analyse("order", tmp_path / "a.csv", tmp_path / "b.csv", "--json")
    assert outcome.json["order"] == 0
    assert "both files hold: 'site'" in outcome.err


def test_numbers_that_are_stated_to_be_labels_give_the_answer_of_words(analyse, tmp_path):
    table = pd.read_csv(FILE)
    codes = dict(zip(table.wood.unique(), range(80331, 0, -7919), strict=False))
    table.assign(wood=table.wood.map(codes)).to_csv(path := tmp_path / "codes.csv", index=False)
    test = "--x", "wood", "--y", "load", "--json"
    words = analyse("test", FILE, *test).json["statistic"]
    assert analyse("test", path, *test, "--categories", "Wood,ok").json["statistic"] == words
    assert analyse("test", path, *test).json["statistic"] != words
    with pytest.raises(InputError, match="'woood'"):
        read_table(path, categories="woood")
