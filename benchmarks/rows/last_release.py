"""This version beside the release before it. Both import this file."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from measuring import Times, best_time, race, row, sample
from release import PEER, beside_release, python

import depbench as db


@row("Default test, n = 200, with its check for series", peer=PEER, target=0.85)
def release_test() -> Times:
    return beside_release(_test_seconds)


@row("Default statistic on vectors, in a study", peer=PEER, target=3)
def release_vectors() -> Times:
    return beside_release(_vector_seconds)


@row("Default screen with q-values, 300 columns × 200 rows, 15 true pairs", peer=PEER, target=8)
def default_screen() -> Times:
    return beside_release(_screen_seconds, rounds=1)


@row("`depbench test`, small file", peer=PEER, target=1.5)
def release_command() -> Times:
    with tempfile.TemporaryDirectory() as folder:
        test = partial(python, *_test_command(Path(folder)))
        return race(partial(test, released=True), test, agree=None)


@row("`depbench test`, first run after installing", peer=PEER, target=2)
def release_first_run() -> Times:
    def first(released: bool) -> float:
        with tempfile.TemporaryDirectory() as folder:
            command = _test_command(Path(folder))
            return best_time(lambda: python(*command, released=released, NUMBA_CACHE_DIR=folder))

    python("-c", "import depbench.cli", released=True)  # Installs it.
    return Times(first(released=True), first(released=False))


def _test_seconds() -> float:
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    test = partial(db.independence_test, x, y, rng=0)
    test()
    return best_time(test)


def _vector_seconds() -> float:
    """The harness's own timing, which leaves out compiling and the drawing of samples."""
    scenarios = [f"vector.{name}[n=100]" for name in ("linear", "quadratic", "dense", "xor")]
    results = db.Study(["accit"], scenarios, trials=100).run(jobs=1, progress=False)
    return float(np.mean([each["seconds"].mean() for each in results.datasets.values()]))


def _screen_seconds() -> float:
    table = np.random.default_rng(0).normal(size=(200, 300))
    table[:, 1:30:2] += table[:, :30:2]
    screen = partial(db.screen, rng=0, jobs=1, progress=False)
    screen(table[:, 28:108])
    screen(table, n_resamples=0)  # Some kernels serve only wide tables.
    start = time.perf_counter()
    qvalues = screen(table).qvalue.to_numpy()
    seconds = time.perf_counter() - start
    assert (qvalues.diagonal(1)[:30:2] <= 0.05).all(), "A true pair was lost."
    return seconds


def _test_command(folder: Path) -> list[str]:
    table = np.column_stack(sample(200))
    np.savetxt(file := folder / "small.csv", table, "%.4f", ",", header="a,b", comments="")
    return ["-m", "depbench", "test", str(file), "--x", "a", "--y", "b"]
