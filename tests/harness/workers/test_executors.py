import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import depbench as db
from depbench.cli import main

pytestmark = pytest.mark.slow

SCENARIO = "fading[snr=[1,2],n=10]"


def noisy(x, y, rng):
    time.sleep(0.001)
    return x[0, 0] * rng.random()


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    http = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        LocalCluster(n_workers=2, scheduler_kwargs=http, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_one_worker_two_workers_a_process_pool_and_dask_agree(client, assert_same):
    study = db.Study([noisy, "dcor"], [SCENARIO], trials=120)
    expected = study.run(jobs=1)
    assert_same(study.run(jobs=2), expected)
    assert_same(study.run(executor=client), expected)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert_same(study.run(executor=pool), expected)


def test_a_crash_on_dask_costs_only_its_own_sample(client, assert_same):
    def fatal(x, y):
        return os._exit(1) if x[0, 0] > 2.5 else x[0, 0]

    study = db.Study([fatal], [SCENARIO], trials=30)
    results = study.run(executor=client.get_executor())
    assert 0 < len(results.failures()) < 10
    assert_same(results, study.run())


def test_a_cluster_needs_no_copy_of_the_users_files(client, tmp_path, assert_same):
    (tmp_path / "far_helper.py").write_text("def half(v): return v / 2")
    (tmp_path / "far.py").write_text(
        "def far(x, y):\n    import far_helper\n    return far_helper.half(x[0, 0])"
    )
    study = db.Study([f"{tmp_path}/far.py:far"], [SCENARIO], trials=5)
    address, saved = client.scheduler.address, tmp_path / "r.nc"
    arguments = ["-d", f"{tmp_path}/far.py:far", "-s", SCENARIO, "--trials", "5", "--no-store"]
    with pytest.raises(SystemExit, match="0"):
        main(["run", *arguments, "--scheduler", address, "-o", str(saved)])
    run = study.plan(executor=client.get_executor())
    for file in tmp_path.glob("*.py"):
        file.unlink()
    results = run.execute()
    assert results.failures().empty
    assert_same(db.load(saved), results)


def test_a_dask_worker_killed_part_way_changes_nothing(client, assert_same):
    study = db.Study([noisy], [SCENARIO], trials=1000)
    victim = next(iter(client.run(os.getpid).values()))
    run = study.plan(executor=client.get_executor()).start()
    while not (run.done or run.finished):
        time.sleep(0.01)
    psutil.Process(victim).kill()
    assert run.done < run.total
    assert_same(run.wait(), study.run())


def test_a_lost_scheduler_leaves_trials_pending_and_the_next_run_resumes(
    tmp_path, monkeypatch, capsys, assert_same
):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("import time\ndef slow(x, y): return time.sleep(0.004) or x[0, 0]")
    command = ["run", "-d", "mine.py:slow", "-s", SCENARIO, "--trials", "200", "-o", "r.nc"]
    http = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    options = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_kwargs": http}
    with (
        LocalCluster(1, 1, processes=False, dashboard_address=None, **options) as cluster,
        ThreadPoolExecutor(1) as background,
    ):
        ended = background.submit(main, [*command, "--scheduler", cluster.scheduler_address])
        while not (ended.done() or any(Path(".depbench").rglob("[!.]*.npz"))):
            time.sleep(0.01)
        cluster.close()
        assert ended.exception().code == 1
    assert "The study is unfinished" in capsys.readouterr().err
    cut_short = db.load("r.nc")
    assert cut_short.failures().empty
    assert "executor" in (reason := cut_short.unfinished()["reason"][0]) or "scheduler" in reason
    study = db.Study(["mine.py:slow"], [SCENARIO], trials=200)
    assert 0 < study.plan(store=".depbench").total < 800
    assert_same(study.run(store=".depbench"), study.run())


class Elsewhere(ThreadPoolExecutor):
    """Runs each task after the first ``usual`` ones in a new Python, after some other code."""

    def __init__(self, preamble, usual=0):
        super().__init__(1)
        self.preamble, self.usual = preamble, usual

    def submit(self, function, task):
        self.usual -= 1
        return super().submit(function if self.usual >= 0 else self.elsewhere, task)

    def elsewhere(self, task):
        program = f"""import os, pickle, sys; {self.preamble}
try: answer = pickle.loads(sys.stdin.buffer.read())
except Exception as error: answer = error
sys.stdout.buffer.write(pickle.dumps(answer))"""
        ran = subprocess.run([sys.executable, "-P", "-c", program], input=task, capture_output=True)
        if isinstance(answer := pickle.loads(ran.stdout), Exception):
            raise answer
        return answer


def install(folder, version):
    (record := folder / "site-packages" / f"mylib-{version}.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: mylib\nVersion: {version}\n")
    (record.parent / "mylib.py").write_text("K = 1")
    return record.parent


def dependent_on_its_machine(x, y):
    import mylib

    return mylib.K * float(os.getenv("MY_K", "1"))


@pytest.fixture
def machines(tmp_path, monkeypatch):
    """Code that makes a new Python differ from this one, in each of several ways."""
    monkeypatch.syspath_prepend(own := install(tmp_path / "here", "2.0"))
    other = install(tmp_path / "there", "1.0")
    copy = shutil.copytree(Path(db.__file__).parent, tmp_path / "copy" / "depbench")
    with (copy / "core" / "seeds.py").open("a") as file:
        file.write("SAMPLES = 7")
    (old := tmp_path / "old" / "depbench").mkdir(parents=True)
    (old / "__init__.py").touch()
    return {
        "package": f"sys.path.insert(0, {str(other)!r})",
        "no package": "pass",
        "variable": f"sys.path.insert(0, {str(own)!r}); os.environ['MY_K'] = '3'",
        "edited": f"sys.path.insert(0, {str(copy.parent)!r})",
        "old": f"sys.path.insert(0, {str(old.parent)!r})",
        "none": "sys.path[:] = []; sys.meta_path[:] = sys.meta_path[:0]",
    }


@pytest.mark.parametrize(
    ("machine", "difference"),
    [
        ("package", "the package mylib is 1.0 there and 2.0 here"),
        ("no package", "the module mylib is not installed there"),
        ("variable", "gives 3 there and 1 here, so the environment differs in MY_K"),
        ("edited", r"depbench is \S+ \(code \w+\) there and"),
        ("old", "depbench is another one"),
        ("none", "depbench is not installed there"),
    ],
)
def test_a_cluster_that_differs_is_refused(machines, machine, difference, tmp_path):
    study = db.Study([dependent_on_its_machine], [SCENARIO], trials=2)
    with Elsewhere(machines[machine]) as cluster, pytest.raises(db.InputError, match=difference):
        study.run(store=tmp_path / "store", executor=cluster)
    assert not list((tmp_path / "store").rglob("*.npz"))


def test_a_different_worker_that_joins_later_is_refused_and_nothing_is_lost(machines, tmp_path):
    study = db.Study([dependent_on_its_machine], [SCENARIO], trials=100)
    with (
        Elsewhere(machines["variable"], usual=5) as cluster,  # Three probes and two units.
        pytest.warns(RuntimeWarning, match="the environment differs in MY_K"),
    ):
        results = study.run(store=tmp_path / "store", executor=cluster)
    assert results["fading"]["statistic"].sum() == results.unfinished()["done"][0] == 200
    assert (study.run(store=tmp_path / "store")["fading"]["statistic"] == 1).all()


def test_a_screen_on_dask_is_the_same_from_python_and_the_command(client, tmp_path):
    def mine(x, y):
        return abs(x[:, 0] @ y[:, 0])

    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 80)).round(6)).add_prefix("v")
    frame["v79"] += 3 * frame.v0.round()
    for options in {"detector": mine, "n_resamples": 0}, {}:
        expected = db.screen(frame, keep=50, rng=0, **options)
        assert db.screen(frame, keep=50, rng=0, executor=client, **options).identical(expected)
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    options = ["--keep", "50", "--scheduler", client.scheduler.address, "-o", tmp_path / "out.csv"]
    with pytest.raises(SystemExit, match="0"):
        main(["screen", *map(str, [data, *options])])
    assert pd.read_csv(options[-1]).qvalue.tolist() == pytest.approx(expected.qvalue.values)
