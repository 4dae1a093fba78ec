"""The magics and the command accept and refuse the same arguments."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from IPython.core.error import UsageError

import depbench as db
from depbench.cli import main

STUDY = "-d pearson -s fading[n=30] --trials 50 -j 1"


@pytest.fixture
def saved(shell, tmp_path):
    """Results in the variable ``mine`` and in the file r.nc."""
    shell.user_ns["mine"] = db.Study("pearson", "fading[n=30]", 50).run(1, progress=False)
    shell.user_ns["mine"].save(tmp_path / "r.nc")


def status(line):
    with pytest.raises(SystemExit) as stopped:
        main(line.split())
    return stopped.value.code


@pytest.mark.usefixtures("saved")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("leaderboard r.nc --timeout 5", "--timeout cannot change"),
        ("leaderboard r.nc --only", "--only cannot change"),
        (f"run {STUDY} -o out.csv", "saved as NetCDF"),
        (f"run {STUDY} -o r.nc/inside/out.nc", "Cannot write"),
        (f"leaderboard {STUDY} -o r.nc/board.html", "Cannot write"),
    ],
)
def test_both_refuse_in_the_same_words_before_any_work(magic, tmp_path, capsys, line, message):
    with pytest.raises(UsageError, match=message) as refused:
        magic(line)
    assert status(line) == 1
    assert capsys.readouterr().err == f"Error: {refused.value}\n"
    assert {each.name for each in tmp_path.iterdir()} - {"ipython"} == {"r.nc"}


@pytest.mark.usefixtures("saved")
def test_a_variable_is_published_as_its_file_would_be(magic, tmp_path):
    magic("leaderboard mine -o magic.html")
    assert status("leaderboard r.nc -o command.html") == 0
    one, other = (json.loads((tmp_path / f"{k}.json").read_text()) for k in ("magic", "command"))
    assert one["leaderboard"] == other["leaderboard"]
    assert one["command"] == "depbench leaderboard study.toml -o magic.html"


def test_an_unfinished_run_writes_its_files_and_then_fails(magic, shell, tmp_path, capsys):
    (tmp_path / "own.py").write_text("def cracked(rng): return 1 / 0")
    with pytest.raises(UsageError, match="cracked: The scenario raised ZeroDivision") as failed:
        magic(f"run {STUDY} -s own.py:cracked -o r.nc --wait")
    shell.user_ns["mine"] = db.load("r.nc")
    assert "cracked: The scenario raised" in shell.user_ns["mine"]._repr_html_()
    with pytest.raises(UsageError, match=re.escape(str(failed.value))):
        magic("leaderboard mine -o board.html")
    assert "cracked is broken" in (tmp_path / "board.md").read_text()


@pytest.mark.usefixtures("saved")
@pytest.mark.parametrize("source", ["mine", f"{STUDY} --wait"])
def test_a_leaderboard_panel_ranks_by_the_score_that_was_asked_for(magic, source):
    assert set(magic(f"leaderboard {source} --score auc").figure.table["ranked_by"]) == {"auc"}


@pytest.mark.parametrize("name", ["run", "leaderboard"])
def test_a_magic_has_every_option_of_its_command(magic, capsys, name):
    status(f"{name} --help")
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out))
    magic(f"{name} --help")
    assert set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) == options | {"--wait"}


@pytest.mark.parametrize(
    "line",
    [
        "test t.csv -x a -y b --given c -d partial",
        "test t.csv -x a -y b --groups subject -d pearson --resamples 19",
        "test t.csv -x a -y b --sampling series -d pearson --resamples 19",
        "test t.csv -x a -y kind -d kruskal --resamples 19",
        "information t.csv -x a -y b -d gaussian",
        "run -d pearson -s rows.grouped[n=40] --sampling groups --permutations 19 "
        "--score pvalue_power --trials 5 -j 1",
    ],
)
def test_both_print_the_same_numbers(magic, capsys, line):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=[*"abc"])
    table.assign(subject=table.index // 4, kind=[*"uvw"] * 40).to_csv("t.csv", index=False)
    magic(f"{line} --json")
    printed = json.loads(capsys.readouterr().out)
    assert status(f"{line} --json") == 0
    assert printed
    assert printed == json.loads(capsys.readouterr().out)
