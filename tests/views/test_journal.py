"""Figures for print, the user's own axes and labels, and the views of a simulation section."""

import io
import re

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure

import depbench as db
from depbench.core.records import Status
from depbench.views.drawing.style import styled
from depbench.views.export.files import export
from depbench.views.plots.catalogue import VIEWS


def drawn(axes, name):
    (line,) = (each for each in axes.lines if each.get_label() == name)
    return line


def texts(chart):
    """What the reader sees as plain text; mathematics is left out."""
    svg = chart.to_bytes("svg").decode()
    return re.findall(r"<text[^>]*>([^<]+)</text>", svg)


def test_a_grid_has_each_scenarios_scores_one_legend_and_one_title_of_each_axis(along_n):
    chart = along_n.plot(panels="scenario", score="auc")
    for axes, scenario in zip(chart.axes, along_n, strict=True):
        scores = along_n.scores(scenario, "auc")["score"].sel(detector="dcor")
        assert (
            drawn(axes, "dcor").get_ydata().tolist()
            == scores.isel(noise=0, missing_dims="ignore").values.tolist()
        )
    # An axis that was held by default must be named, since print has no subtitle.
    assert [each.get_title() for each in chart.axes] == ["line\nnoise = 0.5", "bowl"]
    seen = texts(chart)
    assert [seen.count(k) for k in ("dcor", "$x$", "n", "Area under the ROC curve")] == [1] * 4
    assert set(chart.table["scenario"]) == set(along_n)


def test_panels_over_an_axis_hold_it_at_each_value_on_one_scale(along_n):
    chart = along_n.plot("difference", a="dcor", b="genie", panels="noise", ncols=1)
    assert [each.get_title() for each in chart.axes] == ["noise = 0.5", "noise = 3"]
    assert chart.axes[0].get_ylim() == chart.axes[1].get_ylim()
    assert chart.table["noise"].tolist() == [0.5] * 4 + [3] * 4


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("view", VIEWS)
def test_at_a_columns_width_all_text_is_legible_and_inside(along_n, view):
    chart = along_n.plot(view, size="column", labels={"pearson": r"$|\hat\rho|$"})
    chart.draw_without_rendering()
    assert chart.get_figwidth() == 3.25
    assert min(k.get_fontsize() for k in chart.findobj(mpl.text.Text) if k.get_text()) >= 7
    box = chart.get_tightbbox()
    assert min(*box.min, *(chart.get_size_inches() - box.max)) >= 0


def test_in_print_fonts_are_embedded_and_curves_differ_without_colour(along_n):
    chart = along_n.plot(size="column", labels={"n": "$n$"})
    pdf = chart.to_bytes("pdf")
    assert pdf.count(b"/FontFile2") == pdf.count(b"/Type /FontDescriptor") > 0
    assert b"/Type3" not in pdf
    styles = [key.look.line() for key in chart.keys.values()]
    for feature in ("marker", "linestyle"):
        assert len({each[feature] for each in styles}) == len(styles)


def test_a_view_draws_on_the_users_axes_whatever_their_settings(along_n):
    with mpl.rc_context({"text.parse_math": False}):
        figure = Figure()
        left, right = figure.subplots(1, 2)
        assert along_n.plot("curves", "bowl", ax=left, labels={"n": r"$\nu$"}) is left
        along_n.plot("runtime", "bowl", ax=right, legend=False)
    scores = along_n.scores("bowl")["score"].sel(detector="dcor")
    assert drawn(left, "dcor").get_ydata().tolist() == scores.values.tolist()
    assert left.xaxis.label.get_parse_math()
    assert (len(left.get_legend().texts), right.get_legend()) == (4, None)
    assert len(right.get_legend_handles_labels()[0]) == 4


@pytest.mark.parametrize("view", ["curves", "heat_map", "difference", "sample_size"])
def test_only_labels_are_mathematics(along_n, view):
    dataset = along_n["bowl"].assign_coords(detector=["a", r"$\no$", r"\$5 $", "b"])
    results = db.Results({r"$\bad$": dataset}, along_n.provenance)
    seen = " ".join(texts(results.plot(view, labels={"n": r"$\nu$"})))
    assert r"$\bad$" in seen
    assert r"$\no$" in seen
    assert r"\$5 $" in seen
    assert r"\nu" not in seen


def test_axes_say_which_power_it_is(along_n):
    titles = [along_n.plot(score=k).axes[0].get_ylabel() for k in ("power", "pvalue_power")]
    assert titles == ["Size-adjusted power at level 0.05", "Real power at level 0.05"]


def test_the_runtime_is_that_of_the_summary(along_n):
    axes = along_n.plot("runtime", "bowl", size="column").axes[0]
    rows = along_n.summary().query("scenario == 'bowl' and detector == 'dcor'")
    np.testing.assert_array_equal(drawn(axes, "dcor").get_xydata(), rows[["n", "seconds"]])
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")


def test_the_curve_of_pvalues_is_their_distribution_function(along_n):
    chart = along_n.plot("pvalues", "bowl", n=20, up_to=0.5, size="column")
    null = along_n["bowl"]["pvalue"].sel(detector="pearson", n=20, hypothesis="null").values
    levels, shares = drawn(chart.axes[0], "pearson").get_xydata().T
    np.testing.assert_allclose(shares, (null <= levels[:, None]).mean(1))
    assert chart.keys["dcor"].remark == "(no value)"


def test_a_size_from_a_few_trials_says_so():
    study = db.Study(["pearson", "dcor"], ["st.linear[n=20]"], trials=30, size_trials=10)
    results = study.run(jobs=1, progress=False)
    assert [each.remark for each in results.plot("pvalues").keys.values()] == ["", "(10 trials)"]
    assert "10 to 30 null samples" in results.to_latex(score="pvalue_size")


def test_a_sample_size_beyond_the_grid_is_shown_as_a_bound(along_n):
    chart = along_n.plot("sample_size", "bowl")
    rows = chart.table.set_index("detector")
    assert rows.loc["pearson", ["samples", "bound", "high"]].tolist() == [80, ">", np.inf]
    assert "&gt; 80" in texts(chart)
    power = along_n.scores("bowl")["score"].sel(detector="dcor")
    assert power["n"][power < 0.8].max() < rows["samples"]["dcor"] < power["n"][power > 0.8].min()


def test_print_says_that_a_run_is_unfinished(with_status):
    chart = with_status(Status.PENDING, np.s_[..., 30:]).plot(size="column", model=1)
    assert "30 of 40 trials so far" in texts(chart)


def test_a_narrow_chart_keeps_its_width_for_the_curves(along_n):
    assert along_n.plot(size=(3.4, 2.7)).axes[0].get_position().width > 0.7
    bare = along_n.plot(size=(3.4, 2.7), legend=False)
    assert ("dcor" in texts(bare), "dcor" in bare.keys) == (False, True)


def test_a_difference_is_refused_where_the_score_was_not_measured(along_n):
    with pytest.raises(db.InputError, match="Real size was not measured for dcor"):
        along_n.compare("pearson", "dcor", "pvalue_size")
    assert along_n.compare("pearson", "$x$", "pvalue_size").difference == 0


def test_export_offers_the_views_as_grids_for_print(along_n, tmp_path):
    views = ["runtime", "sample_size", "pvalues"]
    export(along_n, tmp_path, views=views, formats=["svg"], size="page", grid=True)
    assert {each.stem for each in tmp_path.glob("*.svg")} == {
        f"{k}-independence".replace("_", "-") for k in views
    }
    assert r"\label{tab:size-independence}" in (tmp_path / "size-independence.tex").read_text()


def test_exporting_all_views_leaves_out_the_users_own_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("depbench.views.export.files.VIEWS", {"sample": VIEWS["sample"]})
    x, y = np.random.default_rng(0).normal(size=(2, 60))
    study = db.Study(["pearson"], {"mine": db.table_scenario(x, y)}, trials=20)
    results = study.plan().results()
    for view, count in (("all", 0), ("sample", 2)):
        export(results, tmp_path, views=[view], formats=["svg"])
        assert len([*tmp_path.glob("sample-*")]) == count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": "colum"}, 'not "column", "page"'),
        ({"size": 0.4}, "use at="),
        ({"panels": "nois"}, "Did you mean 'noise'"),
        ({"panels": "noise", "noise": 3}, "cannot both"),
        ({"panels": "noise", "ncols": 0}, "ncols=0"),
        ({"ncols": 2}, "needs a grid"),
        ({"panels": "noise", "ax": Figure().subplots()}, "one panel"),
        ({"ax": Figure().subplots(2)}, "one matplotlib Axes"),
        ({"labels": {"n": r"$\nonsense$"}}, "the label of n: Unknown symbol"),
        ({"view": "sample_size", "target": 80}, "between 0 and 1"),
        ({"panels": "scenario", "noise": 3}, "bowl has noise=0.2"),
        ({"scenario": []}, "empty"),
    ],
)
def test_a_wrong_layout_is_named(along_n, options, message):
    with pytest.raises(db.InputError, match=message):
        along_n.plot(**options)


def test_a_grid_scores_each_panel_once_and_keeps_nothing_for_the_next_figure(studied, monkeypatch):
    results = db.Results({"fading": studied["fading"].copy(deep=True)}, studied.provenance)
    scored, summary = [], db.Results.summary
    monkeypatch.setattr(db.Results, "summary", lambda *a, **k: scored.append(1) or summary(*a, **k))
    before = results.plot(panels="model", score="auc").table["score"]
    assert len(scored) == 2
    results["fading"]["statistic"].values *= -1
    after = results.plot(panels="model", score="auc").table["score"]
    np.testing.assert_allclose(after, 1 - before, atol=1e-12)


@pytest.mark.parametrize("options", [{}, {"bbox_inches": "tight"}])
def test_a_grid_is_saved_as_matplotlib_would_save_it(along_n, options):
    ours, plain = (along_n.plot(panels="scenario") for _ in range(2))
    for width in (6.5, 4):  # The layout must follow a change after the first save.
        for each in (ours, plain):
            each.set_figwidth(width)
        with styled():
            Figure.savefig(plain, expected := io.BytesIO(), format="png", **options)
        assert ours.to_bytes("png", **options) == expected.getvalue()
