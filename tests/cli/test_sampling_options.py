import depbench_datasets
import numpy as np
import pandas as pd
import pytest

import depbench as db

RNG = np.random.default_rng(0)
SUBJECT = np.arange(120) // 6
A, B = 2 * RNG.normal(size=(2, 20))[:, SUBJECT] + RNG.normal(size=(2, 120))
RISING = np.exp(RNG.normal(size=(2, 120))).cumsum(axis=1)
DAYS = pd.date_range("2020-01-01", periods=120)
QUICK = "-x", "a", "-y", "b", "-d", "pearson", "--resamples", 99


@pytest.fixture
def file(tmp_path):
    def save(name="data.csv", rows=slice(None), **columns):
        pd.DataFrame(columns).iloc[rows].to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("subject", SUBJECT),
        ("PatientID", 1000 + 7 * SUBJECT),
        ("id", [f"x{k}y" for k in SUBJECT]),
        ("store_id", SUBJECT),
        ("who", [f"S{k:02}" for k in SUBJECT]),
    ],
)
@pytest.mark.parametrize("command", ["test", "order", "screen"])
def test_repeated_subjects_make_the_command_ask(analyse, file, command, name, values):
    path = file(**{name: values}, a=A, b=B)
    outcome = analyse(command, path, *(QUICK[:4] if command != "screen" else ()))
    assert outcome.code == 1
    assert f"--groups {name}" in outcome.err
    assert "--sampling independent" in outcome.err


@pytest.mark.parametrize(
    ("name", "values", "b"),
    [
        ("species", [f"kind of {k}" for k in SUBJECT], B),
        ("species_id", SUBJECT, B),
        ("year", 2000 + SUBJECT, B),
        ("rating", SUBJECT // 2, B),
        ("PID", SUBJECT // 3, B),  # Party identification, on seven levels.
        ("patient_age", 20 + SUBJECT, B),
        ("subject", np.repeat(["maths", "music", "history", "french", "latin"], 24), B),
        ("subject", SUBJECT, np.arange(120) % 6),  # Only one variable follows it.
        ("id", np.arange(120), B),
    ],
)
def test_ordinary_columns_do_not(analyse, file, name, values, b):
    assert analyse("test", file(**{name: values}, a=A, b=b), *QUICK).code == 0


def test_either_answer_gives_what_the_function_gives(analyse, file):
    path = file(subject=[f"S{k}" + " " * (at % 2) for at, k in enumerate(SUBJECT)], a=A, b=B)
    answers = {"--groups subject": {"groups": SUBJECT}}
    answers["--sampling independent"] = {"sampling": "independent"}
    for options, known in answers.items():
        expected = db.independence_test(A, B, "pearson", n_resamples=99, rng=0, **known)
        found = analyse("test", path, *QUICK, *options.split(), "--json").json
        assert (found["pvalue"], found["assumed"]) == (expected.pvalue, expected.assumed)


def test_the_groups_are_no_variable_of_a_screen_or_of_two_files(analyse, file):
    out = analyse("screen", file(id=SUBJECT, a=A, b=B), "--groups", "id", "-d", "pearson").out
    assert "1 of 1 pairs" in out
    assert "20 independent groups" in out
    paths = file("x.csv", id=SUBJECT, a=A), file("y.csv", id=SUBJECT, b=B)
    assert analyse("order", *paths, "--groups", "id", "--json").json["ranks"] == [1, 1]


@pytest.mark.parametrize(
    "time",
    [
        {"when": DAYS},
        {"when": DAYS[::-1].strftime("%d.%m.%Y")},
        {"when": pd.date_range("2000", periods=120, freq="MS").strftime("%d/%m/%Y")},  # Ambiguous.
        {"when": DAYS.where(np.arange(120) != 9)},
        {"Year": 1900 + np.arange(120)},
    ],
)
def test_sorted_dates_show_that_the_order_is_time(analyse, file, time):
    outcome = analyse("test", file(**time, a=RISING[0], b=RISING[1]), *QUICK, "--json")
    assert "series" in outcome.json["assumed"]
    assert outcome.json["n"] == 120
    assert f"Column {next(iter(time))!r} is sorted, so the order is time" in outcome.err


def test_time_sorts_the_rows_and_the_lag_is_named(analyse, file):
    path = file(rows=np.random.default_rng(1).permutation(120), t=DAYS, a=A, b=np.roll(A, 2))
    assert (
        "b follows a by 2 steps" in analyse("test", path, *QUICK, "--time", "t", "--max-lag", 3).out
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--groups subjet", "Did you mean 'subject'"),
        ("--time subject", "holds text"),
        ("--sampling independent --groups subject", "contradicts --groups"),
        ("--groups subject --max-lag 2", "--max-lag needs one series"),
        ("--sampling series --rows 1-9", "say so with --sampling independent"),
    ],
)
def test_errors_speak_of_the_options(analyse, file, options, message):
    path = file(subject=[f"S{k}" for k in SUBJECT], a=A, b=B)
    assert message in analyse("test", path, *QUICK, *options.split()).err


def test_the_other_columns_show_copies_among_two_ratings(analyse, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({k: rng.integers(1, 6, 200) for k in "ab"} | {"kg": rng.normal(size=200)})
    copied = pd.concat([table, table[:60]]).sample(frac=1, random_state=rng)
    copied.to_csv(tmp_path / "joined.csv", index=False)
    copied.drop_duplicates().to_csv(tmp_path / "clean.csv", index=False)
    test = "--x", "a", "--y", "b", "--json"
    found, clean = (analyse("test", tmp_path / k, *test) for k in ("joined.csv", "clean.csv"))
    assert found.json == clean.json
    assert "60 of the 260 rows are copies" in found.err


def test_a_file_that_is_sorted_by_a_third_column_holds_independent_rows(analyse):
    command = "test", depbench_datasets.path("election"), "-x", "educ", "-y", "age", "--json"
    found, plain = analyse(*command), analyse(*command, "--sampling", "independent")
    assert found.out == plain.out
    assert "sorted by 'income'" in found.err
