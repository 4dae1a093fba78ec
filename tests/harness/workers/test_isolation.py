"""Nothing that a detector does reaches another, or outlasts its own work."""

import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import depbench as db

SCENARIO = "fading[n=10]"
# The child leaves the worker's process group, and its own parent ends at once.
DAEMON = """
import re, subprocess, sys
START = '''import subprocess, sys
child = [sys.executable, "-IS", "-c", "import time; time.sleep(300)"]
print(subprocess.Popen(child, stdout=subprocess.DEVNULL, start_new_session=True).pid)'''

def start(started=[]):
    if not started:
        started.append(subprocess.check_output([sys.executable, "-IS", "-c", START]))
        with open("children", "ab") as file:
            file.write(started[0])

def finishing(x, y):
    return start() or 0.0

def stuck(x, y):
    start()
    re.match("(a+)+b", "a" * 80)  # Never ends, and holds the GIL.
"""


def underflowing(x, y):
    return np.exp(-1e4 * x**2).sum()


def test_a_detectors_settings_reach_no_other_detector_scenario_or_study(assert_same):
    def meddling(x, y):
        np.seterr(all="raise")
        np.exp = np.sqrt = np.random.default_rng = None
        return 0.0

    alone = db.Study([underflowing, "pearson"], [SCENARIO], trials=20)
    expected = alone.run(jobs=1)
    together = alone.changed(detectors=[meddling]).run(jobs=1)
    assert together.failures().empty
    assert together.unfinished().empty
    np.testing.assert_array_equal(
        together["fading"]["statistic"][:2], expected["fading"]["statistic"]
    )
    assert_same(alone.run(jobs=1), expected)


def test_a_leak_is_bounded_and_reaches_no_neighbour():
    def weight(x, y):
        return psutil.Process().memory_info().rss / 2**20

    def leaking(x, y, kept=[]):  # noqa: B006
        kept.append(np.ones(2**19))  # 4 MiB, so 1,200 MiB in all.
        return weight(x, y)

    results = db.Study([leaking, weight], ["fading[n=2000,snr=[1,2,3]]"], trials=50).run(jobs=1)
    leaked, beside = results["fading"]["statistic"].values
    assert np.ptp(beside) < 50
    assert 400 < np.ptp(leaked) < 1150


@pytest.fixture
def children(tmp_path, monkeypatch):
    """Lists the detector's children that still run."""
    monkeypatch.chdir(tmp_path)
    Path("daemon.py").write_text(DAEMON)
    Path("children").touch()

    def running():
        pids = [*filter(psutil.pid_exists, map(int, Path("children").read_text().split()))]
        return [k for k in pids if psutil.Process(k).status() != psutil.STATUS_ZOMBIE]

    yield running
    for pid in running():
        os.kill(pid, signal.SIGKILL)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can follow a daemon")
def test_a_detectors_children_end_with_its_work(children):
    assert db.Study(["daemon.py:finishing"], [SCENARIO], trials=1).run(jobs=1).failures().empty
    assert Path("children").read_text()
    until(lambda: not children())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can follow a daemon")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_stuck_detector_and_its_children_end_with_the_caller(children, name):
    program = f"import depbench; depbench.Study('daemon.py:stuck', '{SCENARIO}').run(jobs=1)"
    with psutil.Popen([sys.executable, "-c", program]) as caller:
        until(children)
        below = caller.children(recursive=True)
        caller.send_signal(getattr(signal, name))
    until(lambda: not any(k.is_running() and k.status() != psutil.STATUS_ZOMBIE for k in below))
    assert not children()
