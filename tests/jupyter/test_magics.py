import time

import pytest
from IPython.core.error import UsageError

import depbench as db
from depbench import registry
from depbench.harness.run import Run
from depbench.jupyter import magics
from depbench.jupyter.live import LivePanel
from depbench.workflows.run import checked_study

STUDY = "-d pearson -s fading[n=30, snr=[0.5, 2]] --trials 50 -j 1"
MINE = "def mine(x, y):\n    return abs(x.T @ y).item() ** {power}"


def test_run_gives_the_numbers_of_the_python_api(magic, tmp_path):
    panel = magic(f"run {STUDY} --seed 3 --level 0.1 --wait -o {{name}}$x.nc")
    study = db.Study("pearson", "fading[n=30,snr=[0.5,2]]", 50, 3)
    expected = study.run(jobs=1, progress=False).summary(level=0.1)["score"].tolist()
    assert panel.figure.table["score"].tolist() == expected
    assert db.load(tmp_path / "{name}$x.nc").summary(level=0.1)["score"].tolist() == expected


def test_a_cell_run_again_replaces_its_detector_and_recomputes_only_that(magic, html_of):
    first = magic(f"{STUDY} --wait", MINE.format(power=1))
    assert "Computed 400 samples for mine, pearson" in html_of(first)
    second = magic(f"{STUDY} --wait", MINE.format(power=2))
    assert "Computed 200 samples for mine in" in html_of(second)
    old, new = (
        each.results["fading"]["statistic"].sel(detector="mine") for each in (first, second)
    )
    assert new.values == pytest.approx(old.values**2)
    assert "Nothing to compute" in html_of(magic(STUDY, MINE.format(power=2)))


def test_a_cell_may_hold_helpers_a_grid_or_an_order_detector(magic):
    cell = "def half(k): return k / 2\ndef mine(x, y, *, k=1): return half(k)\ndef _spare(): ..."
    assert magic(f"-d mine[k=[1,2]] {STUDY}", cell).wait().detectors[:2] == [
        "mine[k=1]",
        "mine[k=2]",
    ]
    counted = magic("-s two_channel[dim_x=12] --trials 5 --task order", "def five(x, y): return 5")
    assert counted.wait().summary()["score"].tolist() == [1]


@pytest.mark.parametrize(
    ("line", "cell", "task", "hint"),
    [
        ("", "def mine(x, y): return half(x)\ndef half(v): ...", "independence", "and not half"),
        ("", "def mine(a, b): ...\ndef show(v): ...", "independence", "and not show"),
        ("", "def old(x, y): ...\ndef mine(x, y): ...", "independence", "and not old"),
        ("", "def mine(x, y): ...", "independence", "--task order"),
        ("", "def mine(a, b, c): ...", "conditional", ""),
        ("-s own --dry-run", "def mine(x, y): ...\ndef own(rng, *, n=9): ...", "independence", ""),
        ("", "def mine(x, y, z, rng, k=1): ...", "conditional", "-s conditional.curved"),
        ("quick --dry-run", "def mine(x, y): ...", "independence", "--task order"),
        ("rp-paper --dry-run", "def mine(x, y): ...", "order", "detector of the order task"),
        ("-s information.normal --dry-run", "def mine(a, b): ...", "information", "--task order"),
        ("-s conditional.bowl --dry-run", "def mine(a, b, c): ...", "conditional", ""),
        (
            "-d mine -s fading --dry-run",
            "def mine(x, y): ...\ndef f(x, y): ...",
            "independence",
            "",
        ),
    ],
)
def test_a_cell_finds_its_detector_and_its_task(magic, capsys, monkeypatch, line, cell, task, hint):
    monkeypatch.setattr(magics, "run_and_print", checked_study)
    magic(line, cell)
    assert {k: v.task.name for k, v in registry.detectors.defined.items()} == {"mine": task}
    assert hint in capsys.readouterr().out


def test_a_cell_serves_a_third_partys_task(magic, shell, capsys, location_plugin):
    shell.run_cell(location_plugin).raise_error()
    panel = magic("-d mean -s spread --trials 9 -j 1 --wait", "def same(v): return v.mean()")
    assert "--task" not in capsys.readouterr().out  # No other task has one input.
    assert panel.figure.table["score"].nunique() == 1
    assert {*panel.figure.table["detector"]} == {"same", "mean"}


def test_a_command_that_reads_files_says_so_of_a_data_frame(magic, shell):
    shell.run_cell("import pandas\nsurvey = pandas.DataFrame()")
    with pytest.raises(UsageError, match="survey is a variable, and screen reads a file"):
        magic("screen survey")


def test_a_detector_of_another_task_is_told_how_to_change_it(magic):
    magic("", "def five(x, y): return 5")
    with pytest.raises(UsageError, match="run its cell with --task order"):
        magic("run -d five -s two_channel")


def test_variables_serve_as_detectors_scenarios_and_results(magic, shell, tmp_path):
    shell.run_cell(
        "import depbench as db\ndef most(x, y, *, k=1): return k * x.max()\n"
        "rows = db.table_scenario(range(9), range(9), n=8)"
    )
    shell.user_ns["done"] = done = magic("run -d most[k=2] -s rows[n=9] --trials 3 -j 1").wait()
    assert (done["table"]["statistic"].sel(detector="most[k=2]") == 16).all()
    magic("merge done done -o both.nc")
    assert db.load(tmp_path / "both.nc").detectors == ["most[k=2]"]
    assert len(magic("show rows[n=7]").table) == 7
    shell.run_cell("study = db.Study(most, rows.with_params(n=9), seed=5)")
    recorded = magic("show study --trials 2 -d xi").results.provenance["study"]
    assert ([*recorded["detectors"]], recorded["trials"], recorded["seed"]) == (
        ["most", "xi"],
        2,
        5,
    )


@pytest.mark.parametrize(
    ("line", "waiting", "shown"),
    [
        (f"run {STUDY} --wait", (LivePanel, "wait"), "Stopped. What is done is stored; the same"),
        (f"leaderboard {STUDY} -o b.html", (Run, "execute"), "Interrupted."),
        ("list", (registry.Catalogue, "entries"), "Interrupted."),
    ],
)
def test_an_interrupt_shows_one_line_and_halts(shell, monkeypatch, capsys, line, waiting, shown):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(*waiting, interrupt)
    monkeypatch.setattr(LivePanel, "start", lambda self: self)
    assert not shell.run_cell(f"%depbench {line}").success
    (printed,) = capsys.readouterr().out.splitlines()
    assert printed.startswith(shown)


def test_a_bare_cell_registers_what_it_decorates(magic, capsys):
    magic("", "import depbench as db\n@db.detector\ndef one(x, y): return 1\ndef helper(): ...")
    assert "Registered one." in capsys.readouterr().out
    magic("list one")
    assert "your own code" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "cell", "message"),
    [
        ("run -d dcorr -s fading", None, "Did you mean 'dcor'"),
        ("run quick --trails 3", None, "--trials"),
        ("run -s fading[n=3", None, "bracket is not closed"),
        (f"run {STUDY} --score exact", None, "Unknown score"),
        ("run fading[n=9] -d xi", None, "fading is a scenario, and not a suite. Put -s"),
        ("rnu", None, "No such command"),
        ("show", None, "Nothing has been run"),
        ("show missing.nc", None, "no file"),
        ("", "x = 1", "defines no detector"),
        ("", "def dcor(x, y): return 0", "Give yours another"),
        ("", "x = 1\ndef mine(x, y:", "Line 2 of the code"),
        ("-s fading", "def mine(x, y, z): ...", "detector of the conditional task"),
        ("--task order", "import depbench\n@depbench.detector\ndef f(x, y): ...", 'task="order"'),
    ],
)
def test_a_slip_gets_one_line_and_no_traceback(magic, line, cell, message):
    with pytest.raises(UsageError, match=message):
        magic(line, cell)


def test_no_magic_replaces_a_file_of_the_users(magic, tmp_path):
    lines = {"data.csv": f"run {STUDY} -o data.csv", "board.html": f"leaderboard {STUDY} --json"}
    for name, line in lines.items():
        (tmp_path / name).write_text("Mine.")
        with pytest.raises(UsageError, match=f"would replace {name}"):
            magic(line)
        assert (tmp_path / name).read_text() == "Mine."


def test_show_and_leaderboard_open_what_exists_and_compute_nothing(magic, shell, tmp_path):
    assert not magic(f"show {STUDY}").results.summary()["trials"].any()
    shell.user_ns["mine"] = done = magic(f"run {STUDY} -o r.nc").wait()
    for source in ("", "mine", "r.nc", STUDY):
        assert magic(f"show {source}").results.summary().equals(done.summary())
    assert len(magic("show fading[n=25]").table) == 25
    for source in ("mine", "r.nc", f"{STUDY} --wait"):
        assert magic(f"leaderboard {source}").figure.table["rank"].tolist() == [1]
    with pytest.raises(UsageError, match="finished"):
        magic("leaderboard mine --trials 9")
    assert not (tmp_path / "board.html").exists()
    magic("leaderboard r.nc -o board.html")
    assert (tmp_path / "board.html").exists()


def test_help_and_dry_runs_come_from_the_command_line(magic, capsys):
    magic("run --help")
    assert {"--without", "--wait"} <= {*capsys.readouterr().out.split()}
    assert magic(f"run {STUDY} --dry-run") is None
    assert "Estimated time" in capsys.readouterr().out


def test_a_stopped_run_keeps_what_is_done_and_writes_no_file(magic, html_of, tmp_path):
    slow = "import time\ndef slow(x, y):\n    time.sleep(0.002)\n    return x[0, 0]"
    line = "-s fading[n=10] --trials 100000 -j 1"
    panel = magic(f"{line} -o r.nc", slow)
    while not panel.results.summary()["trials"].any():
        time.sleep(0.05)
    kept = panel.stop().summary()["trials"].item()
    assert 0 < kept < 100000
    assert "r.nc was not written" in html_of(panel)
    assert not (tmp_path / "r.nc").exists()
    assert magic(f"show -d slow {line}").results.summary()["trials"].item() == kept


def test_a_broken_detector_or_executor_is_reported_in_the_panel(magic, html_of):
    panel = magic(f"{STUDY} --wait", "def mine(x, y): return undefined")
    assert "The first, of mine: NameError" in html_of(panel)
    panel = db.live(db.Study("pearson", "fading[n=20]", 5), executor=Closed())
    with pytest.warns(RuntimeWarning, match="no more work"):
        panel.wait()
    assert "RuntimeError: no more work" in html_of(panel)


def test_a_panel_whose_run_never_began_can_be_closed():
    panel = LivePanel(db.Study("pearson", "fading").plan())
    panel.close()
    assert not panel.results.summary()["trials"].any()


class Closed:
    def submit(self, *task):
        raise RuntimeError("no more work")
