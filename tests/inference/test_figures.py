import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.colors import same_color

import depbench as db
from depbench.views.drawing.style import GREY

AWKWARD = r"<b>$\cost$"


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return figure.axes


def test_a_test_is_drawn_as_its_data_beside_its_null_distribution(base):
    result = db.independence_test(pd.Series(base[0], name=AWKWARD), base[1], "dcor", rng=0)
    data, _, null, _ = drawn(result.plot())
    assert np.array_equal(data.collections[0].get_offsets(), np.column_stack(base))
    assert data.get_xlabel() == AWKWARD
    assert null.patches[0].get_data().values.sum() == 999
    assert null.lines[0].get_xdata()[0] == result.statistic


@pytest.mark.parametrize("value", [0.0, 1e200])
def test_a_null_distribution_without_spread_is_drawn(base, value):
    result = db.independence_test(*base, lambda x, y: value, n_resamples=9)
    assert drawn(result.plot())[1].patches[0].get_data().values.sum() == 9


def test_a_form_is_named_and_located_only_where_dependence_is_shown():
    x = pd.Series(np.arange(100) % 50, name="age")
    related, unrelated = (
        db.independence_test(x, y, "accit", rng=0)
        for y in (x.to_numpy() ** 2, np.arange(100) // 50)
    )
    assert related.finding in repr(related)
    assert "quantile of age" in [each.get_xlabel() for each in drawn(related.plot())]
    assert unrelated.finding is None
    assert len(drawn(unrelated.plot())) == 2


def test_the_map_of_a_test_peaks_at_a_planted_cluster():
    x, y = np.random.default_rng(0).random((2, 3000))
    rows = np.random.default_rng(1).choice(3000, 150)
    x[rows], y[rows] = 0.2 + x[rows] / 50, 0.7 + y[rows] / 50
    mesh = db.independence_test(x, y, "accit", n_resamples=19).plot().axes[1].collections[0]
    peak = np.unravel_index(mesh.get_array().argmax(), mesh.get_array().shape)
    assert mesh.get_coordinates()[peak].tolist() == pytest.approx([0.22, 0.7], abs=0.04)


def test_the_notebook_display_has_a_picture_and_keeps_names_as_text(base, covariance):
    covariance.__name__ = AWKWARD
    page = db.independence_test(base[0], np.ones(100), covariance)._repr_html_()
    assert "data:image/png;base64," in page
    assert "&lt;b&gt;" in page
    assert AWKWARD not in page


def test_an_order_gets_a_panel_for_each_kind_of_evidence(base):
    count = db.Count(1, (2, 2), np.array([0.9, 0.2]), np.array([1, 1]), np.array([3, 1, 2.0]))
    bars, votes, criterion = drawn(db.estimate_order(*base, lambda x, y: count).plot())
    assert [bar.get_height() for bar in bars.patches] == [0.9, 0.2]
    assert votes.lines[0].get_ydata().tolist() == [1, 1]
    assert criterion.lines[0].get_ydata().tolist() == [3, 1, 2]
    assert len(drawn(db.estimate_order(*base, lambda x, y: 0).plot())) == 1


@pytest.mark.parametrize("columns", [2, 5, 350])
def test_a_heat_map_names_its_own_cells_and_never_crowds_the_names(columns):
    table = np.random.default_rng(0).normal(size=(12, columns))
    screened = db.screen(table, "pearson", n_resamples=0)
    axes = drawn(db.heat_map(screened))[0]
    ticks, names = axes.get_yticks(), [int(each.get_text()) for each in axes.get_yticklabels()]
    assert min(columns, 30) <= len(names) <= 45
    cells = axes.images[0].get_array().filled(np.nan)[np.ix_(ticks, ticks)]
    signed = screened.sign * screened.strength
    assert np.array_equal(cells, signed.sel(a=names, b=names), equal_nan=True)


@pytest.mark.parametrize(
    ("a", "b", "tally"),
    [([0, 1], [2, 3, 4], "0 of 6"), ([0, 1, 2], [2, 0, 1], "1 of 3"), ([0, 1], [1, 2], "1 of 3")],
)
def test_a_selection_from_a_screen_is_drawn_and_counted_as_it_is(a, b, tally):
    table = np.random.default_rng(0).normal(size=(60, 5))
    table[:, 1] += 3 * table[:, 0]
    screened = db.screen(table, "pearson", fdr=0.01, rng=0)
    axes = drawn(db.heat_map(screened.sel(a=a, b=b)))[0]
    rows, columns = (
        [int(t.get_text()) for t in each.get_ticklabels()] for each in (axes.yaxis, axes.xaxis)
    )
    assert (sorted(rows), sorted(columns)) == (sorted(a), sorted(b))
    cells = axes.images[0].get_array().filled(np.nan)
    signed = screened.sign * screened.strength
    assert np.array_equal(cells, signed.sel(a=rows, b=columns), equal_nan=True)
    assert axes.get_title().startswith(tally)


@pytest.mark.parametrize(
    "form",
    [
        pd.Series,
        pd.DataFrame,
        np.array,
        lambda d: d.date.tolist(),
        lambda d: d.tz_localize("Asia/Tokyo"),
    ],
)
def test_dates_are_plotted_as_dates(form):
    days, y = pd.date_range("2020-01-01", periods=30), np.where(np.arange(30) == 0, np.nan, 1.5)
    result = db.independence_test(form(days), y * np.arange(30), "pearson", nan_policy="omit")
    places = drawn(result.plot())[0].collections[0].get_offsets()[:, 0]
    assert places.tolist() == list(range(18263, 18292))  # Days since 1970.


@pytest.mark.parametrize("given", [None, np.arange(200) % 2])
def test_heavy_tails_leave_the_bulk_of_a_plot_visible(given):
    rng = np.random.default_rng(0)
    x, y = rng.lognormal(sigma=3, size=200), rng.normal(size=200)
    axes = drawn(db.independence_test(x, y, "pearson", given=given, n_resamples=9).plot())[0]
    left, right = axes.transData.transform([(k, 0) for k in np.quantile(x, [0.1, 0.9])])[:, 0]
    assert right - left > axes.bbox.width / 5
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("x (asinh scale)", "y")


def test_a_stand_in_for_no_date_can_be_plotted():
    days = np.array(["2020-01-01", "2020-03-01", "9999-12-31", "2021-01-01"], "M8[D]")
    assert len(drawn(db.independence_test(days, [1, 2, 4, 3], "pearson").plot())) == 2


def test_only_a_data_frame_is_taken_for_one():
    x = xr.DataArray([[1.0], [2], [4], [3]], dims=("rows", "columns"))
    assert db.independence_test(x, [1, 2, 4, 3], "pearson").statistic == pytest.approx(1)


def test_one_against_all_is_drawn_as_bars_from_the_strongest(base):
    table = {"noise": np.arange(100) % 7, AWKWARD: base[0], "y": base[1]}
    (axes,) = drawn(db.heat_map(db.screen(table, "dcor", against="y", rng=0)))
    assert [each.get_text() for each in axes.get_yticklabels()] == [AWKWARD, "noise"]
    assert axes.patches[0].get_width() == pytest.approx(0.701822, abs=1e-6)


def test_only_discoveries_have_coloured_bars_if_any_pair_was_tested():
    y, noise = np.random.default_rng(0).normal(size=(2, 100))
    table = {"linked": y + noise, "short": np.where(np.arange(100) < 12, y, np.nan), "y": y}

    def greys(**options):
        screened = db.screen(table, "pearson", against="y", time=np.arange(100), rng=0, **options)
        (axes,) = drawn(db.heat_map(screened))
        bars = zip(axes.get_yticklabels(), axes.patches, strict=True)
        return screened.undecided, [k.get_text() for k, v in bars if same_color(v.get_fc(), GREY)]

    assert greys() == (1, ["short"])  # Twelve rows of a series are too few for a test.
    assert greys(n_resamples=0) == (0, [])


def test_the_bars_of_series_show_what_was_tested_and_not_their_trends():
    own, other, noise = np.random.default_rng(0).normal(size=(3, 100))
    table = {"trend": other + 3, "linked": own + noise / 3, "y": own + 3}
    screened = db.screen(pd.DataFrame(table).cumsum(), "pearson", against="y", rng=0)
    assert screened.statistic.loc["trend", "y"] > screened.statistic.loc["linked", "y"]
    (axes,) = drawn(db.heat_map(screened))
    assert [each.get_text() for each in axes.get_yticklabels()] == ["linked", "trend"]
    assert axes.patches[0].get_width() > 3 * axes.patches[1].get_width()


def test_matplotlib_is_imported_only_for_a_plot_and_pyplot_never():
    program = """
import sys, depbench as db
result = db.estimate_order([1, 2, 3], [3, 1, 2], lambda x, y: 0)
db.independence_test, db.screen, repr(result)
assert "matplotlib" not in sys.modules
result.plot()
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
