import numpy as np

from depbench.inference.screening.signs import Signs


def shows_memory(values):
    return Signs.of(values, ["number"] * len(values), min_rows=10).memory.min() < 1


def test_wide_tables_of_rare_values_seldom_show_memory_by_chance():
    # 20 tables at a true rate of 0.05 exceed 4 with probability 0.003.
    tables = np.random.default_rng(0).random((20, 300, 100)) < 0.05
    assert sum(shows_memory(each.astype(float)) for each in tables) <= 4


def test_one_series_among_many_columns_shows_memory():
    values = np.random.default_rng(0).normal(size=(50, 100))
    values[7] = values[7].cumsum()
    assert shows_memory(values)


def test_one_series_among_many_columns_leaves_the_other_pairs_alone():
    values = np.random.default_rng(0).normal(size=(300, 100))
    values[0] = values[0].cumsum()
    a, b = np.triu_indices(len(values), 1)
    signs = Signs.of(values, ["number"] * len(values), 10)
    suspected = signs.may_be_series(a, b)
    assert suspected[a == 0].any()
    # Each column that chance makes clear, one at most as a rule, brings 15% of its pairs.
    assert np.count_nonzero(suspected[a > 0]) < 100
