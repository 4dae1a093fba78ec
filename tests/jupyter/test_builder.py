import html
import re
import shutil
from contextlib import ExitStack, closing
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import depbench as db
from depbench import registry
from depbench.core.seeds import draw_trial
from depbench.jupyter.arguments import parse_options, split
from depbench.jupyter.builder import draft, parameter_steps
from depbench.jupyter.builder.panel import BuilderPanel
from depbench.registry.resolve import detector_for
from depbench.workflows.options import RunOptions
from depbench.workflows.studies import chosen_study


@pytest.fixture
def panel(tmp_path):
    made = db.builder(db.Study("pearson", "fading[n=[20,40]]", 50, seed=4), 1, tmp_path / "store")
    yield made
    made.close()


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Opens builders in an empty folder. They draw no preview and estimate no time."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(BuilderPanel, "_poll", lambda _: False)
    monkeypatch.setattr(BuilderPanel, "_declare_preview", lambda *_: None)
    with ExitStack() as panels:
        yield lambda start=None: panels.enter_context(closing(db.builder(start, 1, None)))


def source(panel, language="Python"):
    panel._change({"language": language})
    return html.unescape(re.search("<pre>(.*)</pre>", panel._code.html, re.DOTALL)[1])


def essence(study):
    """All that the numbers and their labels depend on, with the grids' axes in their order."""
    entries = [*study.detectors.items(), *study.scenarios.items()]
    fields = "trials", "seed", "permutations", "size_trials", "sampling", "score", "timeout"
    return (
        [(label, each.name, each.task.name, [*each.settings.items()]) for label, each in entries],
        [getattr(study, each) for each in fields],
    )


def copies(panel, variables=()):
    """The studies that the panel's Python, TOML and command make."""
    *making, last = source(panel).splitlines()
    assert last.startswith("results = study.run(")
    exec("\n".join(making), names := dict(variables))
    Path("study.toml").write_text(source(panel, "TOML"), "utf-8")
    _, name, *words = split(source(panel, "Command").splitlines()[-1])
    options = parse_options(RunOptions, words, name)
    commanded = chosen_study(options)
    commanded.score = options.score
    return names["study"], db.Study.load("study.toml"), commanded


def outputs(study):
    """What each detector returns on the first sample of each scenario, as a run would draw it."""
    samples = [
        draw_trial(next(k.grid()), study.seed, "dependent", 0) for k in study.scenarios.values()
    ]
    return [float(each(k.x, k.y)) for k in samples for each in study.detectors.values()]


def test_the_controls_make_the_study_and_the_code_repeats_it(panel, control, tmp_path):
    control(panel, "model").value = 2
    control(panel, "snr").value = 3.0
    control(panel, "Values of n").value = "10, 30"
    control(panel, "More detectors").value = "ccit[alpha=[0.1, 0.5]]"
    control(panel, "Scenarios").value = ["fading", "st.sine"]
    control(panel, "n").value = 20
    expected = db.Study(
        ["pearson", "ccit[alpha=[0.1,0.5]]"],
        ["fading[n=[10,30],model=2,snr=3]", "st.sine[n=20]"],
        50,
        4,
    )
    assert repr(panel.study) == repr(expected)
    panel.run()
    scores = panel.wait().summary()["score"]
    exec(source(panel), names := {})
    assert names["results"].summary()["score"].equals(scores)


@pytest.mark.parametrize("suite", sorted(registry.suites.entries()))
def test_every_suite_comes_out_as_it_went_in(opened, monkeypatch, suite):
    monkeypatch.setattr(draft, "drawable", lambda _, scenario: scenario)  # Drawing is slow.
    panel, study = opened(suite), db.Study.load(suite)
    (tab,) = panel._tabs.values()
    for kind in ("detectors", "scenarios"):
        for label in getattr(study, kind):  # Each passes through its controls.
            panel._form.choices[f"{tab.key} {kind} edited"] = label
            getattr(tab, kind).declare_editor()
    for each in (panel.study, *copies(panel)):
        assert essence(each) == essence(study)


def test_files_are_found_from_here_whatever_their_names(opened, control, tmp_path):
    (folder := tmp_path / "it's a folder").mkdir()
    (folder / "my own.py").write_text("def sq(x, y, *, k=2): return (x**k).sum()", "utf-8")
    (folder / "t, 1.csv").write_text(
        "a b,c\n" + "".join(f"{k},{k % 7}\n" for k in range(40)), "utf-8"
    )
    (folder / "s.toml").write_text(
        """detectors = ["my own.py:sq[k=3]"]
        [scenarios]
        'the "first"' = 'table[file="t, 1.csv",x="a b",y=c]'""",
        "utf-8",
    )
    panel = opened(folder / "s.toml")
    control(panel, "More detectors").value = "pearson, it's a folder/my own.py:sq"
    study = db.Study.load(folder / "s.toml").changed(
        detectors=["pearson", f"{folder}/my own.py:sq"]
    )
    for each in (panel.study, *copies(panel)):
        assert ([*each.detectors], outputs(each)) == ([*study.detectors], outputs(study))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_a_detector_may_come_from_r(opened):
    pytest.importorskip("rpy2")
    Path("mine.R").write_text("total <- function(x, y, k = 1) k * sum(x)", "utf-8")
    study = db.Study("mine.R:total[k=2]", "fading[n=20]")
    assert [outputs(each) for each in copies(opened(study))] == [outputs(study)] * 3


def test_what_was_given_in_python_goes_by_its_variable_or_by_a_lent_name(shell, opened, control):
    shell.run_cell(
        "import numpy as np, depbench as db\n"
        "def dcor(x, y): return x.sum()\n"  # It must not turn into the built-in.
        "@db.detector\ndef named(x, y): return y.sum()\n"
        "rows = db.table_scenario(np.arange(50.0), np.arange(50) % 7, n=20)\n"
        "study = db.Study([dcor, named, lambda x, y: x.max()], rows)"
    )
    panel, study = opened(shell.user_ns["study"]), shell.user_ns["study"]
    control(panel, "n").value = 30
    assert "[dcor, 'named', 'python:lambda']" in source(panel)
    assert "[rows.with_params(n=30)]" in source(panel)
    assert "session: python:lambda" in source(panel)
    assert "\n%depbench run " in source(panel, "Command")
    study = study.changed(without=["table"], scenarios=shell.user_ns["rows"].with_params(n=30))
    for each in copies(panel, shell.user_ns):
        assert (essence(each), outputs(each)) == (essence(study), outputs(study))


def test_it_starts_from_results_saved_or_not(opened):
    @db.detector
    def mine(x, y, *, k=1):
        return k * x.sum()

    study = db.Study({"own": mine.with_params(k=2)}, "fading[n=[20,30]]", 5, 3)
    (results := study.plan().results()).save("r.nc")
    for start in (results, "r.nc", Path("r.nc")):
        assert essence(opened(start).study) == essence(study)
    del registry.detectors.defined["mine"]
    for start, message in (("r.nc", r"mine\[k=2\] of these"), ("quik", "'quick'"), (3, "from int")):
        with pytest.raises(db.InputError, match=message):
            opened(start)


def test_all_means_every_scenario_that_can_run_as_it_is(opened, control, html_of):
    panel = opened()
    panel._change({"independence scenarios family": "every family"})
    offered = [value for _, value in control(panel, "Scenarios").options]
    control(panel, "Scenarios").value = offered = [k for k in offered if k != "real.public"]
    assert {*offered} - {*panel.study.scenarios} == {"table"}
    control(panel, "Scenarios").value = [*panel.study.scenarios, "table"]
    assert "table needs a value for file, x, y" in html_of(panel)
    Path("my data (1).csv").write_text(
        "a b,c\n" + "".join(f"{k},{k % 7}\n" for k in range(40)), "utf-8"
    )
    for name, text in (("file", "my data (1).csv"), ("x", "a b"), ("y", "c")):
        control(panel, name).value = text
    assert panel.study.scenarios["table"].settings == {
        "file": "my data (1).csv",
        "x": "a b",
        "y": "c",
    }


@pytest.mark.parametrize("text", ["pearson, xi", "pearson xi", "xi,pearson,", " xi "])
def test_more_detectors_are_read_however_they_are_listed(opened, control, text):
    panel = opened(db.Study("pearson", "fading"))
    control(panel, "More detectors").value = text
    assert [*panel.study.detectors] == ["pearson", "xi"]


@pytest.mark.parametrize("name", ["dim_y", "independent_y", "correlated", "dim_x"])
def test_a_new_sweep_can_run_even_without_a_default(opened, control, name):
    panel = opened(db.Study("mdl", "two_channel[dim_x=20]"))
    control(panel, "Sweep").value = [name]
    values = panel.study.scenarios["two_channel"].axes[name]
    assert len(values) > 1
    assert all(type(each) is int for each in values)


def test_sweeps_make_lists_of_points_and_grids_of_detectors(opened, control, html_of):
    panel = opened(db.Study({"d": "dcor", "ccit": "ccit"}, "fading[n=[20,40],snr=[1,2,3]]"))
    control(panel, "Move together, as a list of points").value = ["n", "snr"]
    assert "equally many values, and not 2 and 3" in html_of(panel)
    control(panel, "Values of snr").value = "[3, 1]"
    panel._change({"independence detectors edited": "ccit"})
    control(panel, "Sweep").value = ["alpha"]
    control(panel, "Values of alpha").value = "0.1, 0.5"
    detectors = {"d": "dcor", "ccit": "ccit[alpha=[0.1,0.5]]"}
    for each in copies(panel):
        assert essence(each) == essence(db.Study(detectors, "fading[(n,snr)=[(20,3),(40,1)]]"))


def test_the_fields_on_offer_follow_the_task(opened, control):
    panel = opened(db.Study("pearson", "series.shocks"))
    assert control(panel, "Sampling") is None
    control(panel, "Size trials").value = 10
    assert [each.size_trials for each in copies(panel)] == [10] * 3
    chosen = {"Permutations": 99, "Sampling": "blocks", "Score": "pvalue_power", "Seed": "7"}
    for title, value in chosen.items():
        control(panel, title).value = value
    study = db.Study(
        "pearson", "series.shocks", seed=7, permutations=99, sampling="blocks", score="pvalue_power"
    )
    assert [*map(essence, copies(panel))] == [essence(study)] * 3
    panel._change({"task": "information"})
    assert control(panel, "Permutations") is None
    assert (panel.study.permutations, panel.study.seed) == (0, 7)


def test_a_scenario_that_fails_anywhere_on_its_grid_disables_run(opened, control, html_of):
    panel = opened(db.Study("mdl", ["series.channels", "two_channel[dim_x=[30,20,3]]"]))
    assert "two_channel[dim_x=3] cannot be drawn" in html_of(panel)
    assert panel._runner.disabled
    with pytest.raises(db.InputError, match="dim_x=3"):
        panel.run()


def test_results_are_marked_old_for_as_long_as_the_study_differs(panel, control, html_of):
    db.detector(lambda x, y: 1.0, name="mine")
    control(panel, "More detectors").value = "mine"
    panel.run().stop()
    for title, value, old in (
        ("Trials", 100, True),
        ("Trials", 50, False),
        ("Seed", "x", True),
        ("Seed", "4", False),
        ("Preview at n", 40, False),
    ):
        control(panel, title).value = value
        assert ("results are old" in html_of(panel)) == old
    db.detector(lambda x, y: 2.0, name="mine")
    assert panel.study
    assert "results are old" in html_of(panel)


def test_the_builder_starts_with_each_tasks_default_detector(opened):
    panel = opened()
    for name, task in registry.tasks.installed.items():
        panel._change({"task": name})
        assert detector_for(task, None).name in panel.study.detectors


def test_the_preview_follows_the_sliders(panel, control):
    control(panel, "Preview at n").value = 40
    control(panel, "snr").value = 30.0
    drawn = panel._canvas.content.chart.table
    assert len(drawn) == 40
    assert drawn["x"].corr(drawn["y"]) > 0.9  # The true correlation is 60/61.


def test_the_estimate_counts_only_what_the_store_lacks(panel, html_of):
    panel._settle()
    assert "200 samples to compute, in about" in html_of(panel)
    panel.run().wait()
    panel._settle()
    assert "Every sample is in the store." in html_of(panel)


@pytest.mark.parametrize(
    ("title", "value", "message"),
    [
        ("Values of n", "1, 2", "n=1 is not a whole number of at least 4"),
        ("More detectors", "dcorr", "Did you mean"),
        ("Detectors", [], "at least one detector"),
        ("Scenarios", [], "at least one scenario"),
    ],
)
def test_a_study_that_cannot_run_says_why(panel, control, html_of, title, value, message):
    good = control(panel, title).value
    control(panel, title).value = value
    assert message in html_of(panel)
    assert panel._runner.disabled
    control(panel, title).value = good
    assert not panel._runner.disabled


def test_a_run_takes_the_latest_definition(panel, control):
    db.detector(lambda x, y: 1.0, name="mine")
    assert panel.study
    control(panel, "Detectors").value = ["mine"]
    db.detector(lambda x, y: 2.0, name="mine")
    assert np.all(panel.run().wait()["fading"]["statistic"] == 2)


def test_every_scenario_gets_valid_sliders_and_sweeps():
    for scenario in registry.scenarios.entries().values():
        for name, parameter in scenario.parameters.items():
            if steps := parameter_steps.slider_steps(parameter, parameter.default):
                swept = parameter_steps.sweep(parameter, parameter.default, lambda _: True)
                assert parameter.default in swept, (scenario, name)
                assert len(swept) > 1, (scenario, name)
                scenario.with_params(**{name: steps})  # Raises for a value outside its range.


def test_the_run_button_shows_why_a_run_cannot_start(panel, html_of, tmp_path):
    panel._settle()
    (tmp_path / "store").write_text("A file in the store's place.")
    panel._runner.click()
    assert "it must be a folder" in html_of(panel)


def test_the_preview_is_drawn_again_only_when_its_scenario_changes(panel, control):
    before = panel._canvas.content
    control(panel, "Trials").value = 100
    assert panel._canvas.content is before
    control(panel, "model").value = 2
    assert panel._canvas.content is not before


def test_a_list_shows_its_usual_choice_and_can_return_to_it(opened, control):
    panel = opened()
    assert control(panel, "Detector to set up").label == "none"
    for label, score in (("Area under the ROC curve", "auc"), ("Size-adjusted power", None)):
        control(panel, "Score").label = label
        assert (control(panel, "Score").label, panel.study.score) == (label, score)


@pytest.mark.parametrize(
    ("detector", "scenario"),
    [("partial", "conditional.curved"), ("mdl", "two_channel"), ("pearson", "series.shocks")],
)
def test_the_preview_fits_a_narrow_window_without_overlaps(detector, scenario):
    with closing(db.builder(db.Study(detector, scenario), 1, None)) as panel:
        panel._resize(360)
        chart = panel._canvas.content.chart
    chart.draw_without_rendering()
    boxes = [each.get_tightbbox() for each in chart.axes]
    assert chart.get_figwidth() <= 3.6
    assert all(each.x0 >= 0 and each.x1 <= chart.bbox.x1 for each in boxes)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_every_task_offers_all_that_serves_it(shell, opened, control, location_plugin):
    shell.run_cell(location_plugin).raise_error()
    panel = opened()
    assert "location" in panel._form.offered["task"]
    for name, task in registry.tasks.entries().items():
        panel._change({"task": name, f"{name} scenarios family": "every family"})
        offered = panel._form.offered
        for kind in ("detectors", "scenarios"):
            serving = {k for k, v in getattr(registry, kind).entries().items() if v.serves(name)}
            assert {*offered[f"{name} {kind}"]} == serving
        assert offered[f"{name} score"][1:] == [each.name for each in task.scores[1:]]
        assert [*map(essence, copies(panel))] == [essence(panel.study)] * 3


def test_a_third_partys_task_runs_and_is_scored_its_own_way(
    shell, opened, control, location_plugin
):
    shell.run_cell(location_plugin).raise_error()
    panel = opened()
    panel._change({"task": "location", "trials": 50})
    control(panel, "Detectors").value = ["median"]
    live = panel.run()
    samples = [panel.wait().sample("spread", trial) for trial in range(50)]
    errors = [abs(np.median(each.variables["values"]) - each.truth.centre) for each in samples]
    assert live.figure.table["score"].item() == pytest.approx(np.mean(errors))
