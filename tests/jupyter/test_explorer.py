import io
import threading
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from IPython.display import display
from IPython.utils.capture import capture_output
from matplotlib.dates import num2date

import depbench as db
from depbench.jupyter.background import stoppable
from depbench.registry.resolve import resolve_detector


@pytest.fixture
def frame():
    x, noise, other = np.random.default_rng(0).normal(size=(3, 80))
    other[:5] = np.nan
    sites = [f"s{k}" for k in range(80)]
    return pd.DataFrame({"<b>x": x, "other": other, "y": x**2 + noise / 9, "site": sites})


def test_the_panel_screens_and_opens_on_the_strongest_pair(frame, html_of):
    panel = db.explore(frame, "dcor", detectors=["pearson"], rng=0)
    assert panel.wait().equals(db.screen(frame, "dcor", rng=0))
    verdicts = panel.verdicts().set_index("detector")
    for name in ("dcor", "pearson"):
        test = db.independence_test(frame["<b>x"], frame["y"], name, rng=0)
        assert verdicts.loc[name, ["statistic", "pvalue"]].tolist() == [test.statistic, test.pvalue]
    assert "Left out: site. The column &#x27;site&#x27;" in html_of(panel)
    assert "<b>" not in html_of(panel)


def click(panel, target):
    panel._map._handle_custom_msg({"click": target.click}, [])


def pair_on_show(panel):
    panel.wait()
    return list(panel._figure.content.chart.table.columns)


@pytest.mark.parametrize(("against", "cells"), [(None, 6), ("y", 2), (["y", "other"], 2)])
def test_each_cell_of_the_map_leads_to_its_own_pair(frame, against, cells):
    panel = db.explore(frame, "dcor", detectors=[], against=against, n_resamples=19, rng=0)
    panel.wait()
    targets = panel._map.content.chart.targets
    assert len(targets) == cells
    for target in targets[:3]:
        click(panel, target)
        statistic, rows = panel.verdicts().loc[0, ["statistic", "n"]]
        assert f"statistic {statistic:.3g}," in target.tip
        assert rows == (75 if "other" in target.tip else 80)


@pytest.mark.parametrize(("columns", "side"), [(46, 46), (203, 68)])
def test_the_cells_of_a_wide_map_answer_and_a_lone_pair_is_among_them(columns, side):
    table = np.random.default_rng(0).normal(size=(40, columns))
    table[:, -1] = table[:, 7] + table[:, -1] / 9
    panel = db.explore(table, "pearson", detectors=[], n_resamples=0, rng=0)
    screened, chart = panel.wait(), panel._map.content.chart
    assert len(chart.targets) >= side * (side - 1)
    signed, drawn = (screened.sign * screened.strength).values, chart.axes[0].images[0].get_array()
    places = [(int(each.click["x"]), int(each.click["y"])) for each in chart.targets]
    assert [signed[each] for each in places] == [drawn[k.y, k.x] for k in chart.targets]
    assert (7, columns - 1) in places
    click(panel, chart.targets[-1])
    assert pair_on_show(panel) == [*map(str, places[-1])]


def test_a_screen_too_wide_to_keep_every_pair_is_explored_too(monkeypatch, html_of):
    monkeypatch.setattr("depbench.jupyter.explorer_table.screen", partial(db.screen, keep=5))
    table = np.random.default_rng(0).normal(size=(40, 12))
    table[:, 9] += 3 * table[:, 2]
    panel = db.explore(table, "pearson", detectors=[], n_resamples=19, rng=0)
    assert pair_on_show(panel) == ["2", "9"]
    assert len(panel._map.content.chart.targets) == 10
    assert "The 5 strongest of 66 pairs" in html_of(panel)


def test_the_tests_of_a_pair_lead_with_the_detector_of_the_screen(frame, control):
    panel = db.explore(frame, "mic", detectors=["spearman", "pearson"], rng=0)
    panel.stop()
    control(panel, "Screen with").value = "pearson"
    assert panel.verdicts()["detector"].tolist() == ["pearson", "spearman"]
    panel._table._handle_custom_msg({"click": {"plotted": "spearman"}}, [])
    control(panel, "Screen with").value = "dcor"
    assert panel.verdicts()["detector"].tolist() == ["dcor", "spearman", "pearson"]
    assert panel._figure.content.chart.get_suptitle().startswith("dcor")


def test_the_pair_on_show_is_always_one_of_the_screen(frame, control):
    frame["sort"] = np.array(["low", "middle", "high"])[np.digitize(frame["y"], [0.2, 1])]
    panel = db.explore(frame, detectors=[], n_resamples=19, rng=0)
    assert "other" not in pair_on_show(panel)
    control(panel, "Against").value = ("other",)
    assert pair_on_show(panel)[1] == "other"
    control(panel, "and").value = ("y",)
    assert panel.wait()["b"].values.tolist() == ["other", "y"]
    assert pair_on_show(panel)[1] == "y"
    panel.choose("sort", "y")
    control(panel, "Screen with").value = "pearson"  # It leaves categories out.
    assert "sort" not in pair_on_show(panel)
    control(panel, "Given").value = ("y",)
    control(panel, "Screen with").value = "partial"
    assert pair_on_show(panel) == ["<b>x", "other", "y"]


def test_every_option_of_a_screen_and_of_a_test_is_an_argument():
    wanted = {*signature(db.screen).parameters, *signature(db.independence_test).parameters}
    missing = wanted - {*signature(db.explore).parameters}
    for_batch_jobs = {"keep", "store", "executor", "progress"}
    assert missing == {"x", "y", "nan_policy"} | for_batch_jobs


def test_tables_and_arrays_may_stand_for_names(frame, control):
    rng = np.random.default_rng(1)
    options = {name: pd.DataFrame(rng.normal(size=(80, 2))).add_prefix(name) for name in "tz"}
    options = {"against": options["t"], "given": options["z"], "time": rng.permutation(80)}
    panel = db.explore(frame, "partial", detectors=[], min_rows=78, rng=0, **options)
    assert panel.wait().identical(db.screen(frame, "partial", min_rows=78, rng=0, **options))
    passed = control(panel, "Given").value
    control(panel, "Given").value = ()
    assert len(pair_on_show(panel)) == 2
    control(panel, "Given").value = passed
    assert pair_on_show(panel)[2:] == ["z0", "z1"]


@pytest.mark.parametrize(
    ("x", "title", "value", "option"),
    [
        ("kind", "Sampling", "independent", {"sampling": "independent"}),
        ("x", "Sampling", "series", {"sampling": "series"}),
        ("x", "Time", ("day",), {"time": "day"}),
        ("x", "Groups", ("kind",), {"groups": "kind"}),
        ("x", "Given", ("kind",), {"given": "kind"}),
    ],
)
def test_each_control_gives_the_numbers_of_the_functions(control, x, title, value, option):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"kind": rng.choice([*"abcdef"], 90), "day": rng.permutation(90)})
    table["x"], table["y"] = rng.multivariate_normal([0, 0], [[1, 0.15], [0.15, 1]], 90).T
    table.loc[7, "y"] = np.nan
    shared = {"n_resamples": 99, "rng": 0}
    panel = db.explore(table, detectors=[], **shared)
    control(panel, title).value = value
    assert panel.wait().identical(db.screen(table, **option, **shared))
    columns = {key: table.get(name, name) for key, name in option.items()}
    test = db.independence_test(table[x], table["y"], nan_policy="omit", **columns, **shared)
    verdict = panel.choose(x, "y").verdicts().iloc[0]
    for name in ("statistic", "pvalue", "n", "assumed"):
        assert verdict[name] == getattr(test, name)


def test_a_saved_notebook_keeps_the_map_and_the_pair_last_on_show(frame, shell):
    panel = db.explore(frame, "pearson", detectors=[], n_resamples=19, rng=0)
    with capture_output() as captured:
        display(panel)
        panel.choose("other", "y").wait()
    data = captured.outputs[-1].data
    assert "Screen with pearson; y against other" in data["text/plain"]
    assert data["text/html"].count("image/png") == 2
    panel.close()


def test_a_lag_is_found_for_a_pair_of_series(control, html_of):
    x, noise = np.random.default_rng(0).normal(size=(2, 103))
    table = {"x": x[3:], "y": x[:-3] + noise[3:] / 2}
    panel = db.explore(table, "pearson", detectors=[], n_resamples=99, rng=0).choose("x", "y")
    assert panel.verdicts()["pvalue"][0] > 0.05
    control(panel, "Lags").value = 4
    assert panel.verdicts().loc[0, ["pvalue", "lag"]].tolist() == [0.01, 3]
    assert "y follows x by 3 steps" in html_of(panel)


def test_a_pair_is_tested_without_the_copies_that_only_the_whole_table_shows():
    rng = np.random.default_rng(0)
    survey = pd.DataFrame(rng.integers(1, 6, (300, 14))).add_prefix("item")
    joined = survey.iloc[rng.permutation(np.r_[:300, :90])]
    panel = db.explore(joined, "pearson", detectors=[], rng=0).choose("item0", "item1")
    clean = joined.drop_duplicates()
    expected = db.independence_test(clean["item0"], clean["item1"], "pearson", rng=0)
    verdict = panel.verdicts().iloc[0]
    assert (verdict["n"], verdict["pvalue"]) == (300, expected.pvalue)
    assert verdict["assumed"].startswith("90 of the 390 rows are copies")
    assert len(panel._figure.content.chart.table) == 300


def test_a_pair_is_a_series_if_the_other_columns_showed_the_screen_that_it_is():
    rng = np.random.default_rng(0)
    total, trend = rng.exponential(size=100).cumsum(), np.arange(100) + rng.normal(0, 9, 100)
    table = {"total": total, "trend": trend, "walk": rng.normal(size=100).cumsum()}
    assert db.independence_test(total, trend, "pearson", rng=0).pvalue == 0.001
    panel = db.explore(table, "pearson", detectors=[], rng=0).choose("total", "trend")
    assert panel.wait()["pvalue"].loc["total", "trend"] > 0.01
    assert panel.verdicts()["pvalue"][0] > 0.01


@pytest.mark.parametrize(
    ("title", "value", "message"),
    [("Groups", ("pen",), "groups"), ("Sampling", "independent", "contradicts")],
)
def test_a_choice_that_cannot_work_says_why_and_can_be_undone(
    control, html_of, title, value, message
):
    levels = np.random.default_rng(0).normal(size=(3, 2)).repeat(10, 0)
    table = pd.DataFrame(levels + np.random.default_rng(1).normal(size=(30, 2)) * [0, 1])
    table = table.assign(pen=np.arange(30) // 10, day=range(30))
    panel = db.explore(table, "pearson", detectors=[], time="day", rng=0)
    before, old = panel.wait(), control(panel, title).value
    control(panel, title).value = value
    with pytest.raises(db.InputError, match=message):
        panel.wait()
    assert 'role="alert"' in html_of(panel)
    control(panel, title).value = old
    assert panel.wait().identical(before)
    assert 'role="alert"' not in html_of(panel)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"x": "y", "y": "y"}, "two different columns"),
        ({"x": "y", "y": "other", "given": "other"}, "Unknown column to test: 'other'"),
        ({"against": "Y"}, "Unknown column 'Y'"),
        ({"lags": 2}, "Unknown option 'lags'"),
    ],
)
def test_a_wrong_choice_in_code_is_refused(frame, choices, message):
    panel = db.explore(frame, "pearson", detectors=[], n_resamples=0)
    with pytest.raises(db.InputError, match=message):
        panel.choose(**choices)
    panel.close()


def test_one_detectors_error_leaves_the_other_verdicts(frame, html_of):
    def broken(x, y):
        raise ValueError("no luck")

    panel = db.explore(frame, "pearson", detectors=[broken], rng=0).choose("y", "other")
    assert panel.verdicts()["pvalue"].notna().tolist() == [True, False]
    assert "no luck" in html_of(panel)


@pytest.mark.parametrize("action", ["stop", "close"])
def test_a_screen_that_is_no_longer_wanted_ends_within_one_call(frame, html_of, action):
    began, resume, calls = threading.Event(), threading.Event(), []

    def held(x, y):
        calls.append(began.set())
        resume.wait()
        return 1.0

    panel = db.explore(frame, held, detectors=[])
    assert began.wait(120)
    ((future, _),) = panel._screens._jobs.values()
    getattr(panel, action)()
    resume.set()
    assert future.exception()
    assert len(calls) == 1
    with pytest.raises(db.InputError, match="stopped"):
        panel.wait()
    if action == "stop":
        assert "Stopped." in html_of(panel)
        panel._stopper.click()
        assert panel.wait().pairs == 3


def test_a_stoppable_detector_stops_in_its_shortcut_too():
    quick = replace(resolve_detector("pearson"), shortcut=lambda *_: lambda count, rng: [0] * count)
    draw = stoppable(quick, stop := threading.Event()).shortcut(None, None, 0, 0)
    assert draw(2, None) == [0, 0]
    stop.set()
    with pytest.raises(CancelledError):
        draw(2, None)


@pytest.mark.parametrize("kind", ["naive", "zoned", "objects"])
def test_dates_are_drawn_and_downloaded_as_dates(kind):
    days = pd.date_range("2020-01-01", periods=30, tz="Asia/Tokyo" if kind == "zoned" else None)
    table = {"day": days.date if kind == "objects" else days, "y": [np.nan, *range(29)]}
    panel = db.explore(pd.DataFrame(table, index=range(30, 0, -1)), "pearson", detectors=[])
    panel.choose("day", "y").wait()
    axes = panel._figure.content.chart.axes[0]
    assert [each.date() for each in num2date(axes.collections[0].get_offsets()[:, 0])] == [
        *days.date[1:]
    ]
    assert "Jan" in panel._figure.html
    saved = pd.read_csv(io.BytesIO(panel._figure.file("csv")[1]))
    assert (saved["day"][0][:10], saved["y"][0], len(saved)) == ("2020-01-02", 0, 29)


def test_a_screen_that_fails_says_why(frame, html_of):
    panel = db.explore(frame.head(5), "pearson")
    with pytest.raises(db.InputError, match="No two columns share"):
        panel.wait()
    assert "No two columns share" in html_of(panel)


@pytest.mark.parametrize("known", ["nothing", "index", "time", "groups"])
def test_the_screen_and_the_verdicts_allow_for_dependent_rows(known):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(0.3, size=(120, 2)).cumsum(0), columns=["a", "b"])
    options = {}
    if known == "index":
        table = table.set_axis(pd.date_range("2020-01-01", periods=120)).sample(
            frac=1, random_state=0
        )
    elif known == "time":
        table, options = table.assign(t=range(120)).sample(frac=1, random_state=0), {"time": "t"}
    elif known == "groups":
        table = pd.DataFrame(rng.normal(size=(12, 2)).repeat(10, 0), columns=["a", "b"])
        table, options = table.assign(id=np.arange(120) // 10), {"groups": "id"}
    panel = db.explore(table, "dcor", detectors=[], rng=0, **options)
    screened, (pvalue,) = panel.wait(), panel.verdicts()["pvalue"]
    panel.close()
    assert screened["a"].values.tolist() == ["a", "b"]
    assert min(screened["pvalue"].sel(a="a", b="b"), pvalue) > 0.01
    assert (
        db.independence_test(table["a"], table["b"], "dcor", sampling="independent").pvalue < 0.01
    )


def test_open_ended_scales_and_postcodes_are_explored_as_categories(html_of):
    rng = np.random.default_rng(0)
    level = rng.integers(4, size=80)
    frame = pd.DataFrame({"kids": np.array(["0", "1", "2", "3+"])[level]})
    frame["post"] = rng.choice(["10115", "02134", "80331", "SW1A 1AA"], 80)
    frame["rent"] = 2 * (level % 2) + rng.normal(size=80)
    panel = db.explore(frame, detectors=["dcor"], rng=0)
    assert panel.wait().equals(db.screen(frame, rng=0))
    assert panel.verdicts().pvalue[0] == 0.001
    assert "dcor takes numbers only" in html_of(panel)
