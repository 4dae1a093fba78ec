"""Time depbench from small inputs to large and awkward ones, and print Markdown tables.

A cell gives CPU time on one thread and, from 10 MB up, the peak of memory that the work added.
For a command these are the totals of its processes, and the peak of the largest. Linux only.
"""

import argparse
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from run import duration  # Limits the threads, so it comes before NumPy.

# isort: split
import numba.core.event
import numpy as np
import pandas as pd

import depbench as db
from depbench import registry
from depbench.results.record import record_of
from depbench.support.progress import Progress
from depbench.views.export.files import export
from depbench.views.report.files import write_report

Work = Callable[[], Any]
Rows = Iterator[list[str]]

AWKWARD: dict[str, Callable[[Any, Any], tuple[Any, Any]]] = {
    "ties": lambda x, y: (x.round(), y.round()),
    "heavy tails": lambda x, y: (x / np.roll(x, 1, 0), y / np.roll(y, 1, 0)),
    "outlier": lambda x, y: (np.r_[x[1:], x[:1] + 1e9], np.r_[y[1:], y[:1] - 1e9]),
    "sorted": lambda x, y: (np.sort(x, 0), np.sort(y, 0)),
}
# Larger samples are allowed, but would take most of this program's time.
MOST_ROWS = {"mic": 10**4, "mice": 10**4, "tice": 10**5}


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return duration(self.seconds) + f", {self.megabytes:,.0f} MB" * (self.megabytes >= 10)


def cost(work: Work) -> Cost | str:
    """Measured in a fork, whose peak of memory starts afresh."""
    receiver, sender = multiprocessing.Pipe(False)
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(_cost(work)))
    child.start()
    sender.close()
    found = receiver.recv()
    child.join()
    return found


def _cost(work: Work) -> Cost | str:
    """The best of as many calls as fit in a moment. One that compiles or imports is left out."""
    before, times = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, []
    while sum(times) < 0.1:
        with numba.core.event.install_recorder("numba:compile") as compiled:
            start, modules = time.process_time(), len(sys.modules)
            try:
                work()
            except db.NotApplicable:
                return "refused"
            if not compiled.buffer and len(sys.modules) == modules:
                times.append(time.process_time() - start)
    return Cost(min(times), (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024)


def cells(works: Iterable[Work | None]) -> list[str]:
    """The first, which is the smallest, also runs here, so that every fork starts warm."""
    first, *rest = works
    with suppress(db.NotApplicable):
        first()
    return [str(cost(each)) if each else "–" for each in (first, *rest)]


def worst(call: Callable[[Any, Any], Any], x: Any, y: Any) -> str:
    costs = {name: cost(partial(call, *change(x, y))) for name, change in AWKWARD.items()}
    name = max(costs, key=costs.__getitem__)
    return f"{costs[name]} ({name})"


def sample(n: int, dim_x: int = 1, dim_y: int = 1) -> tuple[Any, Any]:
    rng = np.random.default_rng(n)
    x, y = rng.standard_normal((n, dim_x)), rng.standard_normal((n, dim_y))
    y[:, :2] += np.sin(x[:, : min(dim_y, 2)])
    return x, y


def built_in(task: str) -> dict[str, db.Detector]:
    return {
        name: each
        for name, each in sorted(registry.detectors.entries().items())
        if each.task.name == task and not each.oracle and "." not in name
    }


def statistics() -> Rows:
    """`statistic`. The awkward inputs have 10⁵ rows, or the most that the row shows."""
    sizes, vectors = (20, 10**3, 10**4, 10**5, 10**6), ((100, 5, 4), (3000, 5, 4), (300, 200, 200))
    yield ["Detector", *(f"n = {n:,}" for n in sizes), "Worst awkward input", *map(shape, vectors)]
    samples = [sample(n) for n in sizes]
    for name, detector in built_in("independence").items():
        call, most = partial(db.statistic, detector=name, rng=0), MOST_ROWS.get(name, sizes[-1])
        row = cells(partial(call, x, y) if len(x) <= most else None for x, y in samples)
        row.append(worst(call, *sample(min(most, 10**5))))
        wide = (partial(call, *sample(*each)) for each in vectors)
        yield [name, *row, *(["–"] * len(vectors) if detector.univariate else cells(wide))]


def tests() -> Rows:
    """`independence_test` with 999 permutations. The awkward inputs have 300 rows."""
    sizes, vectors = (20, 300, 3000), (200, 5, 4)
    yield ["Detector", *(f"n = {n:,}" for n in sizes), "Worst awkward input", shape(vectors)]
    for name, detector in built_in("independence").items():
        call = partial(db.independence_test, detector=name, progress=False)
        most = MOST_ROWS.get(name, 10**6) // 10
        row = cells(partial(call, *sample(n)) if n <= most else None for n in sizes)
        wide = ["–"] if detector.univariate else cells([partial(call, *sample(*vectors))])
        yield [name, *row, worst(call, *sample(300)), *wide]


def orders() -> Rows:
    """`estimate_order`. The awkward inputs have the second shape."""
    shapes = (20, 5, 4), (100, 40, 30), (60, 2000, 1500), (1000, 100, 80), (10**5, 10, 8)
    yield ["Detector", *map(shape, shapes), "Worst awkward input"]
    for name in built_in("order"):
        call = partial(db.estimate_order, detector=name, rng=0)
        row = cells(partial(call, *sample(*each)) for each in shapes)
        yield [name, *row, worst(call, *sample(*shapes[1]))]


def screens() -> Rows:
    """`screen` of all pairs of columns, a tenth of which depend on a neighbour."""
    shapes = (200, 10), (200, 40), (2000, 10)
    yield ["Detector", *(f"{n:,} × {dim}" for n, dim in shapes), "200 × 300, no p-values"]
    for name in ("accit", "dcor", "hsic", "spearman", "xi"):
        call = partial(db.screen, detector=name, jobs=1, rng=0, progress=False)
        works = [partial(call, table(*each)) for each in shapes]
        yield [name, *cells([*works, partial(call, table(200, 300), n_resamples=0)])]


def scenarios() -> Rows:
    """Drawing 10⁵ rows in all from the slowest scenario of each family, at its other defaults."""
    sizes = 20, 1000, 10**5
    yield ["Family", *(f"n = {n:,}" for n in sizes)]
    families: dict[str, list[db.Scenario]] = {}
    for name, each in sorted(registry.scenarios.entries().items()):
        if not name.startswith(("table", "real.", "hyppo.")):
            families.setdefault(name.partition(".")[0], []).append(each)
    for family, members in families.items():
        costs = [[cost(partial(draw, each, n)) for each in members] for n in sizes]
        yield [family, *(str(max(each)) for each in costs)]


def results() -> Rows:
    """What follows a study of 3 detectors on 2 scenarios."""
    sizes = (400, 6), (4000, 6), (400, 60)
    yield ["Work", *(f"{trials:,} trials, {points} points" for trials, points in sizes)]
    made = [study(*each).run(progress=False) for each in sizes]
    works: dict[str, Callable[[db.Results, Path], Any]] = {
        "`summary`": lambda each, path: each.summary(),
        "`leaderboard`": lambda each, path: each.leaderboard(),
        "`save`": lambda each, path: each.save(path),
        "`load`": lambda each, path: db.load(path),
        "The HTML page": lambda each, path: write_report(
            each, record_of(each, 0.05) | {"command": ""}, path.with_suffix(".html")
        ),
        "`export`": lambda each, path: export(each, path.with_suffix("")),
    }
    for title, work in works.items():
        yield [title, *cells(partial(work, v, Path(f"{k}.nc")) for k, v in enumerate(made))]


def studies() -> Rows:
    """A program that calls `Study.run` for 3 detectors on 2 scenarios."""
    sizes = (400, 6), (4000, 6), (400, 60)
    yield ["Store", *(f"{trials:,} trials, {points} points" for trials, points in sizes)]
    for index, each in enumerate(sizes):
        Path(f"{index}.toml").write_text(study(*each).to_toml())
    code = "import depbench as db; db.Study.load('{0}.toml').run(1, 'store{0}')"
    for title in ("Empty", "Full"):
        yield [title, *(str(program("-c", code.format(k))[0]) for k in range(len(sizes)))]


def first_runs() -> Rows:
    """The first run after installing, with nothing compiled."""
    yield ["Command", "Cost", "Mentions compiling"]
    table(200, 10).to_csv("first.csv", index=False)
    for index, words in enumerate([*ANALYSES, "run quick --trials 20 -j 1 --no-store"]):
        empty = dict.fromkeys(("NUMBA_CACHE_DIR", "DEPBENCH_CACHE"), f"{Path.cwd()}/empty{index}")
        found, said = program("-m", "depbench", *words.format("first.csv").split(), **empty)
        yield [f"`{words.split()[0]}`", str(found), "yes" if "compiling" in said.lower() else "no"]


ANALYSES = "test {} -x 1 -y 2", "order {} -x 1-5 -y 6-10", "screen {} -j 1"
PARTS = statistics, tests, orders, screens, scenarios, studies, results, first_runs


def shape(sizes: tuple[int, int, int]) -> str:
    return "{:,} × ({:,} + {:,})".format(*sizes)


def table(n: int, columns: int) -> pd.DataFrame:
    values = np.random.default_rng(columns).standard_normal((n, columns))
    values[:, 1::10] += values[:, ::10] ** 2
    return pd.DataFrame(values).add_prefix("v")


def draw(scenario: db.Scenario, n: int) -> None:
    scenario.with_params(n=n).draw(np.random.default_rng(0), 10**5 // n)


def study(trials: int, points: int) -> db.Study:
    shapes = "sine", "circle"
    noises = np.linspace(0.1, 3, points).round(3).tolist()
    detectors = ["ccit", "dcor", "xi"]
    return db.Study(detectors, [f"st.{each}[n=30,noise={noises}]" for each in shapes], trials)


def program(*arguments: str, **variables: str) -> tuple[Cost, str]:
    """The cost of running Python with these arguments, and what it wrote to standard error."""
    done = subprocess.run(
        [sys.executable, "-c", _PARENT, sys.executable, *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*map(float, done.stdout.split())), done.stderr


# A child's peak starts at its parent's size, so a small program stands between. It adopts the
# workers (prctl 36), whose cost would be lost if they outlived the command by a moment.
_PARENT = """
import contextlib, ctypes, os, resource, subprocess, sys
ctypes.CDLL(None).prctl(36, 1)
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
with contextlib.suppress(ChildProcessError):
    while os.wait(): pass
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def main() -> None:
    parts = {each.__name__: each for each in PARTS}
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Parts: {', '.join(parts)}.")
    parser.add_argument("parts", nargs="*", metavar="PART", help="a part's name; by default, all")
    chosen = parser.parse_args().parts or parts
    for name in set(chosen) - set(parts):
        parser.error(f"there is no part {name!r}; the parts are {', '.join(parts)}")
    warnings.simplefilter("ignore", UserWarning)  # Detectors warn of the awkward inputs.
    Progress.muted = True
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in chosen:
            print(f"{parts[name].__doc__}\n")
            for index, row in enumerate(parts[name]()):
                rule = "\n|---|" + "--:|" * (len(row) - 1)
                print(f"| {' | '.join(row)} |{rule * (index == 0)}", flush=True)
            print()


if __name__ == "__main__":
    main()
