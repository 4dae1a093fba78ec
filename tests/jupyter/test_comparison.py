import gc
import io
import subprocess
import sys
from html.parser import HTMLParser

import ipywidgets
import pandas as pd
import pytest

import depbench as db
from depbench.jupyter import overviews
from depbench.jupyter.comparison import ComparisonPanel
from depbench.results.frames import count_failures
from depbench.results.scores import task_of
from depbench.views.drawing.style import GREY

VIEWS = ["curves", "heat_map", "difference", "distributions", "timing", "leaderboard", "failures"]


def tags(html):
    found, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.add(tag)
    parser.feed(html)
    return found


@pytest.mark.parametrize("scenario", ["fading", "vector.linear", "two_channel"])
def test_every_view_draws_for_grids_single_points_and_both_tasks(results, html_of, scenario):
    panel = results.panel(scenario=scenario)
    for view in VIEWS + ["roc"] * (scenario != "two_channel"):
        html = html_of(panel.choose(view=view))
        assert "<svg" in html, view
        assert "depbench-error" not in html, view
        assert not tags(html) & {"b", "i"}, view  # A label and a message hold these as text.


def test_the_controls_choose_the_rows_of_the_summary(results, control):
    panel = results.panel(detectors=["pearson", "genie"])
    for title, value in {"x axis": "n", "snr": 2, "model": 2, "Level": 0.1}.items():
        control(panel, title).value = value
    rows = results.summary(level=0.1).query("snr == 2 and model == 2 and detector != '=1+1<i>'")
    assert panel.figure.table["score"].tolist() == rows["score"].tolist()
    assert len(rows) == 4


def test_an_axis_that_is_held_leaves_the_x_axis_to_another(results, control):
    for panel in (results.panel(snr=2), results.panel(x="snr").choose(snr=2)):
        assert control(panel, "snr").value == 2
        assert panel.figure.table.equals(results.plot(snr=2).table)


def test_the_best_curves_by_the_chosen_score_are_highlighted(results):
    dataset = results["fading"].isel(detector=[0] * 10).assign_coords(detector=list("abcdefghij"))
    dataset["pvalue"].values[:5] = 0  # The first five have the worst size, and the same power.
    panel = ComparisonPanel(db.Results({"s": dataset}, results.provenance), own=["a"])
    lines = panel.choose(score="pvalue_size").figure.axes[0].lines
    assert [each.get_color() != GREY for each in lines[-10:]] == [True] + [False] * 4 + [True] * 5


def test_a_difference_and_a_leaderboard_are_of_the_chosen_score(results):
    table = results.panel("difference", score="auc", a="pearson", b="genie").figure.table
    areas = results.scores("fading", "auc")["score"].sel(detector="pearson")
    for row in table.to_dict("records"):
        assert row["score_a"] == pytest.approx(areas.sel({k: row[k] for k in areas.dims}).item())
    assert set(results.panel("leaderboard", score="auc").figure.table["ranked_by"]) == {"auc"}


@pytest.mark.parametrize("view", ["runtime", "sample_size", "pvalues"])
def test_the_panel_opens_as_plot_would_draw(results, view):
    assert results.panel(view).figure.table.equals(results.plot(view).table)


def test_a_choice_outlives_a_scenario_that_lacks_it(results, control):
    panel = results.panel(score="auc", model=2)
    control(panel, "Scenario").value = "two_channel"
    assert control(panel, "Score").value == "exact"
    assert control(panel, "model") is None
    control(panel, "Scenario").value = "fading"
    assert (control(panel, "Score").value, control(panel, "model").value) == ("auc", 2)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"view": "curve"}, "Did you mean 'curves'"),
        ({"scenario": "fadin"}, "Did you mean 'fading'"),
        ({"detectors": ["pearsn"]}, "Did you mean 'pearson'"),
        ({"modle": 2}, "Did you mean 'model'"),
        ({"model": 7}, "Choose from: 1, 2"),
        ({"level": 5}, "strictly between"),
        ({"view": "leaderboard", "scenario": "fadin"}, "Did you mean 'fading'"),
    ],
)
def test_a_wrong_choice_is_refused(results, choices, message):
    with pytest.raises(db.InputError, match=message):
        results.panel(**choices)


def test_a_click_shows_the_sample_that_was_scored(results, control):
    panel = results.panel()
    click = panel.figure.targets[2].click
    panel._canvas._handle_custom_msg({"click": click}, [])
    control(panel, "Trial").value = 7
    control(panel, "Sample").value = "null"
    drawn = panel._sample.content.chart.table
    scored = results["fading"].sel(detector="pearson", trial=7, hypothesis="null", **click["at"])
    assert abs(drawn["x"].corr(drawn["y"])) == pytest.approx(float(scored["statistic"]))


@pytest.mark.parametrize("view", [*VIEWS, "roc"])
def test_every_view_downloads_in_three_formats(results, view):
    canvas = results.panel(view)._canvas
    assert canvas.formats == ["pdf", "svg", "csv"]
    assert canvas.file("pdf")[1].startswith(b"%PDF")
    assert b"<svg" in canvas.file("svg")[1]
    table = pd.read_csv(io.BytesIO(canvas.file("csv")[1]), dtype=str, keep_default_na=False)
    assert len(table) == len(canvas.content.chart.table) > 0
    assert not table.map(lambda cell: cell.startswith("=")).any(axis=None)


def test_tables_downloaded_at_two_levels_are_told_apart(results):
    files = [results.panel(level=level)._canvas.file("csv") for level in (0.05, 0.1)]
    assert files[0][0] != files[1][0]
    tables = [pd.read_csv(io.BytesIO(content)) for _, content in files]
    assert [set(each["level"]) for each in tables] == [{0.05}, {0.1}]
    assert set(tables[0]["scored_by"]) == {"power"}


@pytest.mark.parametrize("view", ["sample_size", "distributions", "timing", "leaderboard"])
def test_a_narrow_panel_cuts_off_no_title(results, view):
    panel = results.panel(view)
    panel._problem._handle_custom_msg({"width": 350}, [])
    chart = panel.figure
    chart.to_bytes("png", dpi=chart.dpi)  # Drawing places the titles.
    assert chart.get_figwidth() == 3.5
    title = chart.axes[0].xaxis.label.get_window_extent()
    assert 0 <= title.x0 < title.x1 <= chart.bbox.width


@pytest.mark.parametrize(
    ("detectors", "scenario", "options"),
    [
        (["pearson", "dcor"], "fading[n=[20,30]]", {"permutations": 19}),
        (["partial"], "conditional.curved[n=[20,30]]", {}),
        (["ksg"], "information.normal[n=[20,30]]", {}),
    ],
)
def test_each_task_offers_all_its_scores_and_a_grid(html_of, control, detectors, scenario, options):
    results = db.Study(detectors, scenario, 20, **options).run(jobs=1, progress=False)
    task, panel = task_of(results[next(iter(results))]), results.panel()
    scores = [name for _, name in control(panel, "Score").options]
    assert scores == [each.name for each in task.scores]
    for score in scores:
        control(panel, "Score").value = score
        assert panel.figure.table["score"].equals(results.summary(score)["score"]), score
    views = panel._form.offered["view"]
    assert ("pvalues" in views) == task.tests
    for view in views:
        assert "depbench-error" not in html_of(panel.choose(view=view)), view
    assert len(panel.choose(view="curves", score=scores[0], panels="n").figure.axes) == 2


def test_the_frontiers_legend_names_every_detector(results):
    labels = [f"copy{each}" for each in range(18)]
    dataset = results["fading"].isel(detector=[0] * 18).assign_coords(detector=labels)
    chart = db.Results({"s": dataset}, results.provenance).panel("leaderboard").figure
    assert {each.get_text() for each in chart.texts} >= set(labels)


def test_failures_are_counted_and_listed_with_the_skips(results, html_of):
    # 8 grid points have n = 20, each with 40 trials of two hypotheses.
    assert count_failures(results.datasets) == len(results.failures()) == 640
    html = html_of(results.panel("failures"))
    assert "ValueError: too &lt;b&gt;few&lt;/b&gt; rows" in html
    assert "pearson takes one column on each side" in html


def test_failures_of_long_labels_keep_their_own_bars_and_any_axis_its_value(results):
    labels = [f"long_detector[k={k},and_then=more_settings]" for k in (1, 2)]
    dataset = results["fading"].isel(detector=[2, 2]).assign_coords(detector=labels)
    renamed = db.Results({"s": dataset.rename(n="count")}, results.provenance)
    content = overviews.failures(renamed)
    assert [bar.get_width() for bar in content.chart.axes[0].patches] == [0.5, 0.5]
    assert "count = 20" in content.above


def test_results_without_a_finished_trial_say_so(html_of):
    empty = db.Study(["pearson", "xi"], ["fading[snr=[1,2]]"]).plan().results()
    panel = empty.panel()
    for view in [*VIEWS, "roc"]:
        expected = "No sample has failed" if view == "failures" else "No trial has finished"
        assert expected in html_of(panel.choose(view=view)), view
    assert "unfinished: 3,200 of 3,200 samples" in empty._repr_html_()


def test_an_error_is_shown_in_words_and_then_cleared(results, html_of, control, monkeypatch):
    panel = results.panel()
    with monkeypatch.context() as patch:
        patch.setattr(db.Results, "plot", lambda *_, **__: 1 / 0)
        control(panel, "model").value = 2
    assert "ZeroDivisionError: division by zero" in html_of(panel)
    assert "<svg" not in html_of(panel)
    control(panel, "model").value = 1
    assert "depbench-error" not in html_of(panel)


def test_closing_a_panel_frees_its_widgets(results):
    def open_widgets():
        widgets = (each for each in gc.get_objects() if issubclass(type(each), ipywidgets.Widget))
        return {each.model_id for each in widgets if each.comm}

    before = open_widgets()
    panel = results.panel().choose(view="heat_map")
    assert open_widgets() > before
    panel.close()
    assert open_widgets() <= before


def test_the_summary_ranks_draws_and_keeps_labels_as_text(results):
    html = results._repr_html_()
    assert "4 detectors, 3 scenarios, 19 grid points, 40 trials" in html
    assert {"table", "img"} <= tags(html)
    assert "i" not in tags(html)
    univariate, vector, _ = html.split("<caption>")[1:]
    assert "Failed samples: 640" in univariate
    assert "Answered nothing here: pearson" in vector


def test_only_panels_import_ipywidgets():
    script = (
        "import sys, depbench as db, depbench.cli\n"
        "depbench.cli.application(), db.screen\n"
        "db.Study('pearson', 'fading').plan().results()._repr_html_()\n"
        "sys.exit('ipywidgets' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
