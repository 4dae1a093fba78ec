"""Time depbench beside its peers, on one thread, and write the rows into docs/performance.md.

Rows that are not run keep their figures. The exit status is 1 if an answer differs from the peer's.
"""

import argparse
import inspect
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

# Libraries read these once, as they load, and worker processes inherit them.
for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

from measuring import Row  # noqa: E402
from publishing import publish, published, table  # noqa: E402

_PLACE = "performance.md", "peers"
_HEADER = ["Work", "Peer", "Our time", "Ratio (target)"]


def main() -> int:
    rows = find_rows()
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {', '.join(rows)}.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help="a row's name, or how names begin")
    parser.add_argument("--minepy", metavar="PYTHON", help="an interpreter that has minepy")
    options = parser.parse_args()
    for wanted in options.rows:
        if not any(name.startswith(wanted) for name in rows):
            parser.error(f"no row begins with {wanted!r}; the rows are {', '.join(rows)}")

    status = 0
    for name, row in rows.items():
        if name.startswith(tuple(options.rows) or ""):
            try:
                cells = measured(row, options.minepy)
            except AssertionError as error:
                print(f"{name}: {error}", file=sys.stderr)
                cells, status = ["", "the answers differ"], 1
            print(name, *(cells or ["needs --minepy"]), sep="\t", flush=True)
            if cells:
                write(row, cells, rows.values())
    return status


def write(row: Row, cells: list[str], order: Iterable[Row]) -> None:
    """Put one row's figures into the manual's table."""
    lines = (line[2:-2].split(" | ") for line in published(*_PLACE).splitlines()[2:])
    known = {(work, peer): rest for work, peer, *rest in lines} | {(row.work, row.peer): cells}
    keys = [(each.work, each.peer) for each in order]
    publish(*_PLACE, table(_HEADER, [[*key, *known[key]] for key in keys if key in known], 2))


def find_rows() -> dict[str, Row]:
    files = sorted(Path(__file__).with_name("rows").glob("*.py"))
    contents = (vars(import_module(f"rows.{file.stem}")) for file in files)
    return {name: each for names in contents for name, each in names.items() if type(each) is Row}


def measured(row: Row, minepy: str | None) -> list[str]:
    """Return our time and the ratio, or nothing if the peer is missing."""
    needs_minepy = "minepy" in inspect.signature(row.measure).parameters
    if needs_minepy and not minepy:
        return []
    peer, ours = row.measure(minepy) if needs_minepy else row.measure()
    verdict = "" if peer / ours >= row.target else ", missed"
    return [duration(ours), f"{peer / ours:,.{1 + (peer < 2 * ours)}f}× ({row.target:g}×{verdict})"]


def duration(seconds: float) -> str:
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


if __name__ == "__main__":
    sys.exit(main())
