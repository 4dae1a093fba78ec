"""The store reuses all that it may, and nothing stale."""

import os
import subprocess
import sys
import textwrap
import threading

import numpy as np
import pytest

import depbench as db
from depbench.harness import origins

SCENARIO = "fading[n=10]"


def bystander(x, y):
    return y[0, 0]


@pytest.fixture
def rerun(tmp_path):
    """Run with a store. Gives the reasons of what was computed, and the first detector's value."""

    def run(detector, scenarios=(SCENARIO,), trials=4):
        study = db.Study({"mine": detector, "other": bystander}, scenarios, trials)
        planned = study.plan(jobs=1, store=tmp_path / "store")
        reasons = {each["detector"]: each["why"] for each in planned.work() if each["to_run"]}
        results = planned.execute()
        return reasons, results[next(iter(results))]["statistic"].values[0].flat[0]

    return run


def cell(namespace, source):
    """Run source as a notebook does."""
    exec(textwrap.dedent(source), namespace)
    return namespace.get("mine")


def test_the_same_study_again_computes_nothing(tmp_path, assert_same):
    log = tmp_path / "calls"

    def logged(x, y):
        with log.open("a") as file:
            file.write(".")
        return x[0, 0]

    study = db.Study([logged, "mic"], [SCENARIO, "vector.linear[n=10]"], trials=60)
    first, calls = study.run(store=tmp_path / "store"), log.read_text()
    assert_same(study.run(store=tmp_path / "store"), first)
    assert log.read_text() == calls


def test_more_trials_and_grid_points_are_topped_up(tmp_path, assert_same):
    db.Study([bystander], ["fading[snr=[1,2]]"], trials=30).run(store=tmp_path)
    larger = db.Study([bystander], ["fading[snr=[4,2]]"], trials=70)
    (work,) = larger.plan(store=tmp_path).work()
    assert (work["cached"], work["why"]) == (60, "more trials, grid points not yet run")
    assert_same(larger.run(store=tmp_path), larger.run())


def test_failures_are_retried(tmp_path, rerun):
    flag = tmp_path / "mended"

    def flaky(x, y):
        return 1.0 if flag.exists() else np.nan

    rerun(flaky)
    flag.touch()
    assert rerun(flaky) == ({"mine": "failed before"}, 1)


@pytest.mark.parametrize(
    "body",
    [
        "import helper\ndef mine(x, y): return helper.value()",
        "from helper import value\ndef mine(x, y): return value()",
        "def mine(x, y):\n    from helper import value\n    return value()",
    ],
)
def test_editing_a_helper_of_a_helper_reruns_only_its_user(tmp_path, rerun, body):
    (tmp_path / "mine.py").write_text(body)
    (tmp_path / "helper.py").write_text("import deep\ndef value(): return deep.K")
    (tmp_path / "deep.py").write_text("K = 1")
    selector = f"{tmp_path}/mine.py:mine"
    assert rerun(selector) == ({"mine": "new", "other": "new"}, 1)
    assert rerun(selector) == ({}, 1)
    (tmp_path / "deep.py").write_text("K = 2")
    assert rerun(selector) == ({"mine": "the value of deep.K changed in the detector"}, 2)


@pytest.mark.parametrize(
    "source",
    [
        "def mine(x, y): return {}",
        "def mine(x, y, k={}): return k",
        "K = {}\ndef mine(x, y): return K",
        "import numpy as np\nW = np.full(5000, {})\ndef mine(x, y): return W[2500]",
        "import pandas as pd\nT = pd.DataFrame(dict(a=[{}]))\ndef mine(x, y): return T.a[0]",
        "def make(k): return lambda x, y: k\nmine = make({})",
        "def inner(): return {}\ndef mine(x, y): return max(inner() for _ in x)",
        "import functools\n@functools.cache\ndef k(): return {}\ndef mine(x, y): return k()",
        "import functools\nmine = functools.partial(lambda x, y, k: k, k={})",
        "class Mine:\n    def __call__(self, x, y): return self.k\n    k = {}\nmine = Mine()",
        "import dataclasses\n@dataclasses.dataclass\nclass C:\n    k: int\nc = C({})\n"
        "def mine(x, y): return c.k",
        "import enum\nclass E(enum.Enum):\n    A = {}\ndef mine(x, y): return E.A.value",
        "import numba\n@numba.njit\ndef k(): return {}\ndef mine(x, y): return k()",
    ],
)
def test_a_notebook_function_reruns_when_what_it_reads_changes(rerun, source):
    namespace = {"__name__": "__main__"}
    assert rerun(cell(namespace, source.format(1)))[1] == 1
    assert rerun(cell(namespace, "unrelated = 5\n\n" + source.format(1))) == ({}, 1)
    reasons, value = rerun(cell(namespace, source.format(2)))
    assert (list(reasons), value) == (["mine"], 2)


def test_a_data_file_or_environment_variable_that_it_reads_is_followed(
    tmp_path, rerun, monkeypatch
):
    def mine(x, y):
        return float((tmp_path / "weight.txt").read_text()) * float(os.environ["GAIN"])

    for weight, gain in [(1, 1), (2, 1), (2, 3)]:
        (tmp_path / "weight.txt").write_text(str(weight))
        monkeypatch.setenv("GAIN", str(gain))
        assert rerun(mine)[1] == weight * gain
        assert rerun(mine)[0] == {}


def test_hidden_dependencies_are_always_recomputed(rerun):
    rerun(mine := lambda x, y: eval("1"))
    assert rerun(mine)[0]["mine"].startswith("never stored: it calls eval")


def test_a_helper_that_cannot_travel_is_imported_afresh(tmp_path, rerun):
    (tmp_path / "mine.py").write_text("import locked\ndef mine(x, y): return locked.K")
    for k in (1, 22):
        (tmp_path / "locked.py").write_text(f"import threading\nlock = threading.Lock()\nK = {k}")
        assert rerun(f"{tmp_path}/mine.py:mine")[1] == k


def test_a_value_that_cannot_reach_the_workers_is_named():
    lock = threading.Lock()
    with pytest.raises(db.InputError, match=r"cannot be sent to the workers.*lock"):
        db.Study([lambda x, y: lock.locked()], [SCENARIO]).run()


def test_editing_a_scenario_reruns_that_scenario(tmp_path):
    def planned(scale):
        def scaled(rng):
            return rng.random(5), scale * rng.random(5)

        return db.Study([bystander], [scaled, SCENARIO], trials=3).plan(store=tmp_path)

    planned(1).execute()
    reasons = [each["why"] for each in planned(2).work()]
    assert reasons == ["the value of scale changed in the scenario", ""]


def test_only_the_packages_that_a_detector_uses_matter(tmp_path, rerun, monkeypatch):
    site = tmp_path / "site-packages"

    def install(name, version, requires=""):
        (info := site / f"{name}-0.dist-info").mkdir(parents=True, exist_ok=True)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n{requires}")
        (site / f"{name}.py").touch()
        monkeypatch.syspath_prepend(site)
        for each in vars(origins).values():  # As in a new process.
            getattr(each, "cache_clear", int)()

    def mine(x, y):
        import used  # noqa: F401

        return 1.0

    install("beneath", 1)
    install("used", 1, "Requires-Dist: beneath>=1")
    rerun(mine)
    install("unrelated", 1)
    assert rerun(mine)[0] == {}
    install("beneath", 2)
    assert rerun(mine)[0] == {"mine": "the package beneath changed in the detector"}


def test_a_new_process_finds_the_same_fingerprints(tmp_path):
    script = """
import depbench as db, numpy as np, scipy.stats
NAMES = {"a", "b", "c"}
def mine(x, y): return len(NAMES) * scipy.stats.rankdata(np.ravel(x))[0] * db.statistic(x, y)
run = db.Study([mine, "dcor", "mic"], ["fading[n=9]"], trials=2).plan(store="s")
print(run.total, len(run.execute().failures()))
"""
    command = [sys.executable, "-c", script]
    outputs = [subprocess.check_output(command, cwd=tmp_path, text=True) for _ in range(2)]
    assert outputs == ["12 0\n", "0 0\n"]
