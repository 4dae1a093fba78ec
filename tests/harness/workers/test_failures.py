"""Whatever a detector does to one sample costs only that sample."""

import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

import depbench as db

SCENARIO = "fading[n=10]"
signals = pytest.mark.skipif(os.name == "nt", reason="No signal ends a process on Windows.")


def first(x, y):
    return x[0, 0]


def faulty(fault, limit):
    return lambda x, y: fault() if x[0, 0] >= limit else x[0, 0]


@pytest.fixture(scope="module")
def clean():
    return db.Study([first], [SCENARIO], trials=60).run(jobs=1)["fading"]["statistic"].values[0]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda: np.nan, "returned NaN"),
        (lambda: np.ma.masked, "returned NaN"),
        (lambda: SimpleNamespace(pvalue=2.0), "outside [0, 1]"),
        (lambda: "0.5", "returned str"),
        (lambda: None, "returned NoneType"),
        (lambda: 1j, "returned complex"),
        (lambda: np.ones(2), "returned ndarray"),
        (lambda: sys.exit(3), "SystemExit"),
        (lambda: os._exit(3), "died (exit code 3)"),
        pytest.param(lambda: os.kill(os.getpid(), signal.SIGKILL), "died (Killed", marks=signals),
        (lambda: time.sleep(600), "timeout of 3 s"),
    ],
)
def test_a_fault_is_recorded_and_its_sample_can_be_had_back(clean, fault, message):
    detectors = {"faulty": faulty(fault, clean.max()), "sound": first}
    results = db.Study(detectors, [SCENARIO], trials=60, timeout=3).run(jobs=2)
    ((_, failure),) = results.failures().iterrows()
    assert message in failure["message"]
    assert results.sample(**failure).x[0, 0] == clean.max()
    expected = [np.where(clean == clean.max(), np.nan, clean), clean]
    np.testing.assert_array_equal(results["fading"]["statistic"], expected)
    assert results.summary()["failed"].tolist() == [1, 0]


def test_a_batch_that_raises_loses_only_the_sample_at_fault(clean):
    largest = clean.max()

    @db.detector(batch=True)
    def batched(x, y):
        assert x[:, 0, 0].max() < largest
        return x[:, 0, 0]

    values = db.Study([batched], [SCENARIO], trials=60).run(jobs=1)["fading"]["statistic"][0]
    np.testing.assert_array_equal(values, np.where(clean == largest, np.nan, clean))


@pytest.mark.parametrize(
    ("fault", "tries"), [(lambda: os._exit(1), 6), (lambda: time.sleep(600), 3)]
)
def test_a_detector_that_never_answers_is_given_up_after_three_samples(tmp_path, fault, tries):
    """A crash is tried twice, and a hang once."""
    log = tmp_path / "calls"

    def fatal(x, y):
        with log.open("a") as file:
            file.write(".")
        fault()

    scenarios = ["fading[n=[10,20,30]]", "vector.linear[n=9]"]
    summary = (
        db.Study([fatal, first], scenarios, trials=60, timeout=1)
        .run(3, tmp_path / "store")
        .summary()
    )
    by_detector = summary.groupby("detector")
    assert by_detector["failed"].unique().to_dict() == {"fatal": 120, "first": 0}
    assert by_detector["score"].max()["fatal"] == 0
    assert len(log.read_text()) == tries


def test_a_detector_that_crashes_only_in_its_first_scenario_is_scored_in_the_others():
    def fussy(x, y):
        return os._exit(1) if len(x) == 10 else 0.0

    summary = db.Study([fussy], [SCENARIO, "vector.linear[n=9]"], trials=5).run(jobs=1).summary()
    assert summary["failed"].tolist() == [10, 0]


def test_a_slow_import_counts_toward_neither_the_timeout_nor_the_timings(tmp_path, monkeypatch):
    (site := tmp_path / "site-packages").mkdir()
    (site / "sluggish.py").write_text("import time; time.sleep(3.5)")
    monkeypatch.syspath_prepend(site)

    def patient(x, y):
        import sluggish  # noqa: F401

        return 0.0

    summary = db.Study([patient], [SCENARIO], trials=1, timeout=2).run(jobs=1).summary()
    assert summary["failed"][0] == 0
    assert summary["seconds"][0] < 3.5 / 2  # What it would be with the import counted.


def test_a_slow_compilation_does_not_count_toward_the_timeout():
    def compiling(x, y, kernels=[]):  # noqa: B006
        import numba.extending

        if not kernels:
            numba.extending.overload(stub := lambda: None)(lambda: time.sleep(3) or (lambda: 1.0))
            kernels.append(numba.njit(lambda: stub()))
        return kernels[0]()

    assert db.Study([compiling], [SCENARIO], trials=1, timeout=1.5).run(jobs=1).failures().empty


def test_a_table_made_for_a_later_sample_is_not_timed(clean):
    largest, tables = clean.max(), []

    def tabulating(x, y):
        from depbench.support.untimed import untimed_work

        if x[0, 0] == largest and not tables:
            with untimed_work("making a table"):
                tables.append(time.sleep(2.5))
        return 0.0

    summary = db.Study([tabulating], [SCENARIO], trials=60, timeout=1.5).run(jobs=1).summary()
    assert summary["failed"][0] == 0
    assert summary["seconds"][0] < 2.5 / 120  # What it would be with the table counted.


def test_the_timeout_is_for_one_sample_without_the_warm_up_or_the_drawing():
    def slow_detector(x, y):
        time.sleep(1.5)
        return 1

    def slow_scenario(rng, trials, pauses=[3]):  # noqa: B006
        time.sleep(pauses.pop() if pauses else 0)
        return db.Sample(*rng.random((2, trials, 5)), db.Truth(order=1))

    study = db.Study([slow_detector], [db.scenario(slow_scenario, task="order")], 1, timeout=2)
    assert study.run(jobs=1).failures().empty


def test_a_detector_that_uses_the_global_stream_is_not_moved_by_another():
    def careless(x, y):
        return np.random.random()  # noqa: NPY002

    def statistics(detectors, jobs):
        results = db.Study(detectors, [SCENARIO], trials=60).run(jobs=jobs)
        return results["fading"]["statistic"].sel(detector="mine").values

    alone = statistics({"mine": careless}, 1)
    assert len(np.unique(alone)) == alone.size
    np.testing.assert_array_equal(statistics({"other": careless, "mine": careless}, 2), alone)


def test_a_scenario_with_a_generator_of_its_own_is_refused():
    own = np.random.default_rng(0)
    with pytest.raises(db.InputError, match="different samples from one seed"):
        db.Study([first], [lambda rng: (own.random(5), own.random(5))]).run(jobs=1)


def test_a_detector_may_print(capfd):
    def chatty(x, y):
        print("hello")
        return 1.0

    assert db.Study([chatty], [SCENARIO], trials=2).run(jobs=1).failures().empty
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda: 1 / 0, "The scenario raised ZeroDivisionError"),
        (lambda: np.nan, "drew a NaN"),
        (lambda: os._exit(3), "In the scenario, the worker process died (exit code 3)"),
    ],
)
def test_a_broken_scenario_leaves_its_own_trials_pending(fault, reason, tmp_path):
    def shaky(rng, n=5):
        return rng.random(n), rng.random(n) + (fault() if n == 5 else 0)

    study = db.Study([first], [db.scenario(shaky).with_params(n=[5, 6])], 3)
    with pytest.warns(RuntimeWarning, match="6 of 12 samples are pending"):
        study.run(jobs=1).save(tmp_path / "r.nc")
    results = db.load(tmp_path / "r.nc")
    assert results.summary()["trials"].tolist() == [0, 3]
    assert results.failures().empty
    ((_, row),) = results.unfinished().iterrows()
    assert row["broken"]
    assert reason in row["reason"]


@signals
def test_workers_that_keep_being_killed_from_outside_leave_trials_pending():
    def doomed(x, y):
        subprocess.run([sys.executable, "-IS", "-c", f"import os; os.kill({os.getpid()}, 9)"])

    with pytest.warns(RuntimeWarning, match="killed from outside"):
        results = db.Study([doomed], [SCENARIO], trials=1).run(jobs=1)
    assert results.failures().empty
    assert results.unfinished()[["done", "broken"]].to_numpy().tolist() == [[0, False]]


def test_a_scenario_that_breaks_its_contract_is_an_error():
    study = db.Study([first], [lambda rng: (rng.random(5), rng.random(6))])
    with pytest.raises(db.InputError, match="5 rows of x but 6 rows of y"):
        study.run(jobs=1)


def test_a_stopped_run_keeps_what_is_done(tmp_path):
    def slow(x, y):
        time.sleep(0.002)
        return x[0, 0]

    study = db.Study([slow], [SCENARIO], trials=20_000)
    run = study.plan(jobs=1, store=tmp_path).start()
    while not (run.done or run.finished):
        time.sleep(0.01)
    run.stop()
    trials = run.wait().summary()["trials"][0]
    assert 0 < trials < 20_000
    assert study.plan(store=tmp_path).work()[0]["cached"] == 2 * trials
