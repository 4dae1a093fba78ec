"""Categories, groups and series each get a picture that shows what they are."""

import numpy as np

from depbench.views.plots.samples import preview


def test_categories_are_spread_into_strips_but_their_numbers_stay():
    chart = preview("categories.means")
    drawn, codes = chart.axes[0].lines[0].get_xdata(), chart.table["x"]
    assert {*codes} == {*chart.axes[0].get_xticks()} == {0, 1, 2, 3, 4}
    assert len({*drawn}) == len(codes)
    assert (np.round(drawn) == codes).all()


def test_the_largest_groups_have_a_colour_each_and_no_row_is_lost():
    lines = preview("rows.grouped[n=200]").axes[0].lines
    assert len({each.get_color() for each in lines}) == 7
    assert sum(len(each.get_xdata()) for each in lines) == 200


def test_series_are_drawn_along_their_rows_and_other_samples_are_not():
    for name in ("series.shocks", "series.bowl", "series.volatility"):
        chart = preview(name)
        (trace,) = (each for each in chart.axes if each.get_xlabel() == "row")
        assert (trace.lines[0].get_ydata() == chart.table["y"]).all()
    assert [len(preview(name).axes) for name in ("st.sine", "rows.sorted", "ties.zeros")] == [1] * 3
