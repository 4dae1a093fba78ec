"""What the harness itself costs: for each trial, at start-up, and on a second worker."""

import tempfile
import time
from pathlib import Path

from measuring import Times, race, row
from release import python

import depbench as db

# The same trivial work for benchopt: one data set for each trial, and a solver that runs once.
_BENCHOPT = {
    "objective.py": """
from benchopt import BaseObjective

class Objective(BaseObjective):
    name = "first"
    sampling_strategy = "run_once"
    def set_data(self, x, y): self.x, self.y = x, y
    def get_objective(self): return dict(x=self.x, y=self.y)
    def evaluate_result(self, statistic): return dict(value=statistic)
    def get_one_result(self): return dict(statistic=0.0)
""",
    "datasets/normal.py": """
import numpy as np
from benchopt import BaseDataset

class Dataset(BaseDataset):
    name = "normal"
    parameters = {"trial": list(range(TRIALS))}
    def get_data(self):
        x, y = np.random.default_rng(self.trial).normal(size=(2, 100, 1))
        return dict(x=x, y=y)
""",
    "solvers/first.py": """
from benchopt import BaseSolver

class Solver(BaseSolver):
    name = "first"
    def set_objective(self, x, y): self.x, self.y = x, y
    def run(self, _): self.statistic = self.x[0, 0]
    def get_result(self): return dict(statistic=self.statistic)
""",
}


@row("Harness cost per sample, trivial detector, store on", peer="benchopt", target=200)
def harness_overhead() -> Times:
    def peer(trials: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            for name, source in _BENCHOPT.items():
                (path := Path(folder, "trivial", name)).parent.mkdir(exist_ok=True)
                path.write_text(source.replace("TRIALS", str(trials)))
            started = time.perf_counter()
            python("-m", "benchopt", "run", f"{folder}/trivial", "--no-plot", "--no-display")
            return time.perf_counter() - started

    def ours() -> float:
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            study = db.Study([lambda x, y: x[0, 0]], ["fading[n=100]"], trials=10_000)
            study.run(jobs=1, store=folder, progress=False)
            return (time.perf_counter() - started) / 20_000

    peer(1)
    # benchopt is spared its start-up, which the difference of two runs leaves out.
    return Times((peer(1010) - peer(10)) / 1000, min(ours() for _ in range(3)))


@row("`import depbench`", peer="`import hyppo`", target=10)
def start_import() -> Times:
    return race(lambda: python("-c", "import hyppo"), lambda: python("-c", "import depbench"), None)


@row("`depbench list`", peer="`import hyppo`", target=3)
def start_list() -> Times:
    return race(
        lambda: python("-c", "import hyppo"), lambda: python("-m", "depbench", "list"), None
    )


@row("Two workers, on a run of a minute", peer="one worker", target=1.8)
def two_workers() -> Times:
    def timed(trials: int, jobs: int) -> float:
        started = time.perf_counter()
        db.Study.load("ccit-paper", trials=trials).run(jobs=jobs, progress=False)
        return time.perf_counter() - started

    timed(50, 2)
    trials = round(200 * 60 / timed(200, 1))
    return Times(timed(trials, 1), timed(trials, 2))
