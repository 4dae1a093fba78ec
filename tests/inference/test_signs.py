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
