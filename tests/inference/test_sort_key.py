"""A table that is only sorted gets the answers of independent rows, and series do not."""

import depbench_datasets
import numpy as np
import pandas as pd
import pytest

import depbench as db
from depbench.inference.sort_key import sort_key

KEYS = {
    "continuous": lambda z: z,
    "age": lambda z: np.round(40 + 12 * z),
    "rating": lambda z: np.round(z).clip(-2, 2),
    "labels": lambda z: np.array(list("bca"))[np.digitize(z, [-0.5, 0.5])],
    "with gaps": lambda z: np.where(z > 1.5, np.nan, z),
}


def key_of(table):
    columns = [table[name] for name in table]
    return sort_key(columns, columns)


def sorted_table(rng, kind="continuous", n=300):
    z, a, b, c = rng.normal(size=(4, n))
    table = {"key": KEYS[kind](z), "a": z + a, "b": np.round(z * z + b), "c": z + c > 0}
    return pd.DataFrame(table).sort_values("key", kind="stable").assign(number=range(n))


@pytest.mark.parametrize("kind", KEYS)
def test_the_key_is_found(kind):
    """Chance hides it in about 6% of tables, and so in over 5 of 20 once in 1,000 runs."""
    rng = np.random.default_rng(0)
    assert sum(key_of(sorted_table(rng, kind)) == "key" for _ in range(20)) >= 15


def test_series_and_subjects_do_not_pass_for_sorted_rows():
    rng, n = np.random.default_rng(0), 300
    trends = np.linspace(0, 3, n) + rng.normal(size=(2, n))
    walks, totals = rng.normal(size=(2, n)).cumsum(1), rng.exponential(size=(2, n)).cumsum(1)
    subjects = np.sort(rng.integers(20, size=n))
    cases = [
        ({"total": totals[0]}, walks),
        ({"after": np.arange(n) > 100}, walks),
        ({"t": np.arange(n) / 10}, trends),
        ({"y": np.arange(n) // 12}, trends),
        ({"Time (s)": totals[0]}, trends),
        ({"at": pd.to_datetime(totals[0], unit="h")}, trends),
        ({"cases": totals[0], "deaths": totals[1]}, trends),
        ({"who": subjects}, rng.normal(size=(2, 20))[:, subjects] + rng.normal(size=(2, n))),
    ]
    for keys, (a, b) in cases:
        assert key_of(pd.DataFrame(keys | {"a": a, "b": b})) is None, keys.keys()


def test_a_survey_that_is_sorted_by_income_is_screened_as_independent_rows():
    voters = pd.read_csv(depbench_datasets.path("election"))[["age", "educ", "PID", "income"]]
    found, plain = (db.screen(voters, sampling=k, rng=0) for k in ("auto", "independent"))
    assert found.equals(plain)
    assert found.assumed.startswith("the table is sorted by 'income'")


def test_a_column_that_is_mostly_empty_is_no_key():
    """Its gaps would take up a step that two series make when it stops."""
    rng, early = np.random.default_rng(0), np.arange(300) < 100
    a, b = 2 * early + rng.normal(size=(2, 300))
    dose = np.where(early, np.sort(rng.normal(size=300)), np.nan)
    assert key_of(pd.DataFrame({"dose": dose, "a": a, "b": b})) is None
