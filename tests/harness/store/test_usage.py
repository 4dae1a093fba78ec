"""``depbench store`` shows what the store holds, and prunes only what no longer applies."""

import json
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import depbench as db
from depbench.cli import main
from depbench.core.records import Status
from depbench.harness.plan import pending_units, plan_jobs
from depbench.harness.workers.units import Report

STORE = Path(".depbench")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DEPBENCH_STORE", raising=False)


def fill(k, *scenarios, seed=0):
    """Store trials of version k of a detector, without a worker. Gives how many were missing."""
    Path("mine.py").write_text(f"def mine(x, y, k={k}): return k")
    study = db.Study(["mine.py:mine", "pearson"], scenarios or ["fading[n=10]"])
    return skip_all(plan_jobs(study.detectors, study.scenarios, 2, seed, STORE))


def skip_all(jobs):
    for job, point, unit in pending_units(jobs):
        job.record(point, unit, Report.of(unit).mark(..., Status.SKIPPED, "not computed"))
    for job in jobs:
        job.flush(tidy=True)
    return sum(job.to_run for job in jobs)


def store(capsys, *options):
    with suppress(SystemExit):
        main(["store", *options])
    return capsys.readouterr()


def files():
    return {each for each in Path().rglob("*") if each.is_file() and each.name != "mine.py"}


def test_pruning_thirty_edits_keeps_the_version_that_ran_last(capsys):
    fill(0, "st.linear[n=10]", seed=1)
    for k in [*range(30), 7]:
        fill(k)
    before = files()
    shown = json.loads(store(capsys, "--json").out)
    assert files() == before
    assert shown["bytes"] == sum(each.stat().st_size for each in before)
    assert "Freed" in store(capsys, "--prune").out
    assert shown["bytes"] - shown["outdated"] == sum(each.stat().st_size for each in files())
    assert len([*STORE.glob("*/*")]) == 3  # Version 7, and Pearson on both scenarios.
    assert fill(7) == 0


def test_another_table_is_no_new_version(capsys):
    for seed, name in enumerate("ab"):
        values = np.random.default_rng(seed).random((40, 2))
        np.savetxt(f"{name}.csv", values, delimiter=",", header="x,y", comments="")
        fill(1, f"table[file={name}.csv,x=x,y=y,n=10]")
    assert json.loads(store(capsys, "--json").out)["outdated"] == 0


def test_another_task_or_null_scheme_is_no_new_version(capsys):
    for scenario in ("fading[n=10]", "conditional.linear"):
        skip_all(db.Study("accit", scenario, 2).plan(1, STORE)._plan)
    for sampling in ("independent", "series"):
        skip_all(db.Study("auto", "two_channel", 2, sampling=sampling).plan(1, STORE)._plan)
    assert len([*STORE.glob("*/*")]) == 4
    assert json.loads(store(capsys, "--json").out)["outdated"] == 0


@pytest.mark.skipif(os.name == "nt", reason="Windows lets few users make links.")
def test_pruning_deletes_no_file_of_the_users(capsys):
    fill(1)
    old = next(k for k in STORE.glob("*/*") if "mine" in (k / "stamps.json").read_text())
    fill(2)
    (outside := Path("outside") / ("b" * 24)).mkdir(parents=True)
    (STORE / ("a" * 24)).symlink_to(outside.parent.resolve())
    own = [old / "notes.txt", old / "copy.npz", STORE / "stamps.json", outside / "stamps.json"]
    for each in own:
        each.write_text("mine")
    store(capsys, "--prune")
    assert sorted(each.name for each in old.iterdir()) == ["copy.npz", "notes.txt"]
    assert all(each.read_text() == "mine" for each in own)


def test_a_missing_store_is_named(capsys):
    assert "There is no store at" in store(capsys).err
