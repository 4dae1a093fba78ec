"""Time depbench beside its peers, on one thread, and print a Markdown table.

The exit status is 1 if an answer differs from the peer's.
"""

import argparse
import inspect
import os
import sys
from importlib import import_module
from pathlib import Path

# Libraries read these once, as they load, and worker processes inherit them.
for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

from measuring import Row  # noqa: E402


def main() -> int:
    rows = find_rows()
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {', '.join(rows)}.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help="a row's name, or how names begin")
    parser.add_argument("--minepy", metavar="PYTHON", help="an interpreter that has minepy")
    options = parser.parse_args()
    for wanted in options.rows:
        if not any(name.startswith(wanted) for name in rows):
            parser.error(f"no row begins with {wanted!r}; the rows are {', '.join(rows)}")

    print("| Row | Work | Peer | Peer's time | Our time | Ratio | Target |")
    print("|---|---|---|--:|--:|--:|--:|")
    status = 0
    for name, row in rows.items():
        if not name.startswith(tuple(options.rows) or ""):
            continue
        try:
            cells = measured(row, options.minepy)
        except AssertionError as error:
            print(f"{name}: {error}", file=sys.stderr)
            cells, status = f"| | the answers differ | {row.target:g}×", 1
        print(f"| `{name}` | {row.work} | {row.peer} | {cells} |", flush=True)
    return status


def find_rows() -> dict[str, Row]:
    files = sorted(Path(__file__).with_name("rows").glob("*.py"))
    contents = (vars(import_module(f"rows.{file.stem}")) for file in files)
    return {name: each for names in contents for name, each in names.items() if type(each) is Row}


def measured(row: Row, minepy: str | None) -> str:
    """The last four cells of a row."""
    needs_minepy = "minepy" in inspect.signature(row.measure).parameters
    if needs_minepy and not minepy:
        return f"| | needs `--minepy` | {row.target:g}×"
    peer, ours = row.measure(minepy) if needs_minepy else row.measure()
    verdict = "" if peer / ours >= row.target else " (missed)"
    return f"{duration(peer)} | {duration(ours)} | {peer / ours:,.1f}× | {row.target:g}×{verdict}"


def duration(seconds: float) -> str:
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


if __name__ == "__main__":
    sys.exit(main())
