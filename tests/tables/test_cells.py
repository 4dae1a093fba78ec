"""Years as names, words for nothing, detection limits, annotations, and ways to write time."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from depbench import InputError, independence_test
from depbench.tables import ReadOptions, read_table
from depbench.tables.reading import open_table

CASES = Path(__file__).with_name("cases")


def test_years_after_text_are_names(saved):
    path = CASES / "year_columns.csv"
    assert_array_equal(read_table(path, "2000,2005"), pd.read_csv(path)[["2000", "2005"]])
    wide_ranging = saved("town,2010,2005,2000\nA,10,12,9\nB,9000,8000,7000\nC,50,40,30\n")
    assert read_table(wide_ranging)["2005"].tolist() == [12, 8000, 40]


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("none", "'None' as missing in 17 of 40 rows, in 'children'"),
        ("dash", "'-' as missing in 6 of 20 rows, in 'dividend'"),
    ],
)
def test_a_word_taken_as_missing_is_named_and_counted(name, note):
    path = CASES / f"{name}_is_zero.csv"
    assert note in read_table(path).attrs["notes"][-1]
    assert "missing" not in str(read_table(path, "age" if name == "none" else "sales").attrs)


def test_none_is_a_label_among_words(saved):
    table = open_table(saved("x,pain\n1,None\n2,Mild \n3,NA\n4,?\n5,None\n"), ReadOptions())
    assert table.values(1).fillna("").tolist() == ["None", "Mild", "", "", "None"]


def test_a_word_for_a_gap_leaves_the_numbers_beside_it_as_they_were(saved):
    assert_array_equal(read_table(saved("x,y\n1,1.234\n2,-\n3,5.678\n")).y, [1.234, np.nan, 5.678])


def test_cells_below_a_limit_rank_lowest():
    lead = read_table(CASES / "lod.csv", "lead")
    expected = pd.read_csv(CASES / "lod.csv").lead.replace("<0.5", "0").astype(float)
    assert_array_equal(lead.lead.rank(), expected.rank())
    assert "'<0.5' as the lowest value in 21 of 60 rows" in lead.attrs["notes"][0]


@pytest.mark.parametrize("transpose", [False, True])
def test_limits_rank_within_their_own_variable(saved, transpose):
    rows = [
        ["id", "a", "b", "c", "d", "e"],
        ["x", "<0,5", "0,2", "< LOD", ">90", "95"],
        ["y", "<1", "7", "<1", "<1", "3"],
    ]
    text = "\n".join(map(";".join, rows if transpose else zip(*rows, strict=True)))
    ranks = read_table(saved(text), transpose=transpose).rank()
    assert ranks.to_dict("list") == {"x": [1.5, 3, 1.5, 5, 4], "y": [2, 5, 2, 2, 4]}


@pytest.mark.parametrize("bands", [["<18", "18-65", ">65"], ["<10", "<20", "<30"]])
def test_bands_are_labels(saved, bands):
    text = "x,band\n" + "".join(f"{at},{each}\n" for at, each in enumerate(bands * 2))
    assert read_table(saved(text)).band.tolist() == bands * 2


@pytest.mark.parametrize("drop", ["Start,End,Length", "start:length", ["Start,End", "Length,G3"]])
def test_annotations_are_dropped_before_transposing(drop):
    path = CASES / "counts_annotated.tsv"
    frame = read_table(path, transpose=True, drop=drop)
    expected = pd.read_csv(path, sep="\t", index_col=0).iloc[:, 3:].T
    assert_array_equal(frame, expected.drop(columns=["G3"] * isinstance(drop, list)))


def test_annotations_left_in_get_advice_that_removes_them_all():
    with pytest.raises(InputError, match=r"Column 'Start'.*every column that is no sample.*--drop"):
        read_table(CASES / "counts_annotated.tsv", transpose=True)


@pytest.mark.parametrize("name", ["Na", "NA", "nan"])
def test_a_variable_may_be_named_like_a_missing_value(saved, name):
    path = saved((CASES / "sodium.csv").read_text().replace("Na", name))
    assert read_table(path, transpose=True)[name].tolist() == [40.4, 4.65]


def test_seasons_are_labels_and_months_are_dates(saved):
    assert list(read_table(CASES / "seasons.csv")) == ["a", "b"]
    assert read_table(saved("m,x\n2000-01,1\n2000-02,2\n")).m.dt.month.tolist() == [1, 2]


@pytest.mark.parametrize("form", [r"\1Q\2", r"\1-Q\2", r"\1 Q\2", r"Q\2 \1"])
def test_quarters_are_time(saved, form):
    frame = pd.read_csv(CASES / "quarters.csv")
    text = frame.assign(q=frame.q.str.replace(r"(\d+)Q(\d)", form, regex=True)).to_csv(index=False)
    assert_array_equal(read_table(saved(text)).q, pd.PeriodIndex(frame.q, freq="Q").start_time)


@pytest.mark.parametrize("long", ["36:00:00", "1 days 12:00:00", '"1 day, 12:00:00"'])
def test_durations_are_read(saved, long):
    path = saved(f"wait,x\n0:30:00,1\n{long},2\n02:15:00,3\n")
    assert (read_table(path).wait / pd.Timedelta(hours=1)).tolist() == [0.5, 36, 2.25]
    assert read_table(path, where="wait>1:00:00").x.tolist() == [2, 3]


@pytest.mark.parametrize(("unit", "name"), [("h", "wait (hours)"), ("D", "wait (days)")])
def test_durations_are_analysed_in_hours_or_days(unit, name):
    waits = np.random.default_rng(0).permutation(30)
    durations = pd.Series(pd.to_timedelta(waits, unit=unit), name="wait")
    result = independence_test(durations, waits, "pearson", n_resamples=9, sampling="independent")
    assert_array_equal(result.x[:, 0], waits)
    assert result.names[0] == name


@pytest.mark.parametrize("hours", [9_999_999, 10**20])
def test_a_duration_too_long_to_hold_is_refused(saved, hours):
    with pytest.raises(InputError, match="not a duration"):
        read_table(saved(f"wait\n1:30:00\n2:00:00\n{hours}:00:00\n"))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "csv"])
def test_a_gap_among_labels_is_no_label(tmp_path, suffix):
    frame = pd.DataFrame({"x": range(12), "wood": ["oak", "ash", None] * 4})
    getattr(frame, f"to_{suffix}".replace("xlsx", "excel"))(path := tmp_path / f"t.{suffix}")
    assert read_table(path, "wood")["wood"].isna().tolist() == [False, False, True] * 4


def test_long_integers_keep_their_digits_beside_a_code_for_gaps(saved):
    path = saved("stamp\n" + "".join(f"{2**60 + k}\n" for k in range(3)) + "-999.0\n")
    assert_array_equal(read_table(path, na=["-999"])["stamp"], [0, 1, 2, np.nan])
