"""Time each analysis of a user's table, from Python and as a command, for docs/performance.md."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import scaling  # Limits the threads, so it comes before NumPy.

# isort: split
import numpy as np
import pandas as pd
from publishing import publish, table
from series_processes import remembering

import depbench as db
from depbench.support.progress import Progress

SIZES = 200, 20_000, 200_000
COMMAND_SIZES = SIZES[:2]
SIDES = ["x", "u", "z"], ["y", "v", "w"]
test = partial(db.independence_test, rng=0)
# Each analysis as a call, and as a command.
FEATURES: dict[str, tuple[Callable[[pd.DataFrame], Any], str]] = {
    "Test": (lambda t: test(t.x, t.y), "test -x x -y y"),
    "Test of a category": (lambda t: test(t.kind, t.y), "test -x kind -y y"),
    "Test of vectors": (lambda t: test(t[SIDES[0]], t[SIDES[1]]), "test -x x,u,z -y y,v,w"),
    "Test of series": (lambda t: test(t.walk, t.drift), "test -x walk -y drift"),
    "Test of groups": (
        lambda t: test(t.x, t.y, groups=t.subject),
        "test -x x -y y --groups subject",
    ),
    "Test given z": (lambda t: test(t.x, t.y, given=t.z), "test -x x -y y --given z"),
    "Information": (lambda t: db.mutual_information(t.x, t.y), "information -x x -y y"),
    "Order": (lambda t: db.estimate_order(t[SIDES[0]], t[SIDES[1]]), "order -x x,u,z -y y,v,w"),
    "Screen of 9 columns": (
        lambda t: db.screen(t.drop(columns="subject"), jobs=1, rng=0),
        "screen --drop subject -j 1",
    ),
}


def mixed_table(n: int) -> pd.DataFrame:
    rng = np.random.default_rng(n)
    frame = pd.DataFrame(rng.normal(size=(n, 6)).round(4), columns=list("xyzuvw"))
    frame["y"] += frame.x**2 / 2
    frame[["walk", "drift"]] = remembering(0.9, rng.normal(size=(n, 2))).round(4)
    return frame.assign(kind=rng.choice(list("abcd"), n), subject=rng.integers(n // 5, size=n))


def as_command(words: str, n: int) -> str:
    name, *options = words.split()
    return str(scaling.program("-m", "depbench", name, f"{n}.csv", *options)[0])


def main() -> None:
    Progress.muted = True
    tables, rows = {n: mixed_table(n) for n in SIZES}, []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for n in COMMAND_SIZES:
            tables[n].to_csv(f"{n}.csv", index=False)
        for name, (call, words) in FEATURES.items():
            calls = scaling.cells(partial(call, each) for each in tables.values())
            rows.append([name, *calls, *(as_command(words, n) for n in COMMAND_SIZES)])
            print(*rows[-1], sep="\t", flush=True)
    header = ["Rows", *(f"{n:,}" for n in SIZES), *(f"Command, {n:,}" for n in COMMAND_SIZES)]
    publish("performance.md", "features", table(header, rows))


if __name__ == "__main__":
    main()
