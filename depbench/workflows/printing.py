"""Prints a readable table, or one JSON value."""

import json
import math
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import numpy as np
import typer

from depbench.support.wording import printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value instead of a table.")]


@contextmanager
def one_line_warnings() -> Iterator[None]:
    """Print each warning of the block without its place in the source."""

    def show(message: object, *source: object, **more: object) -> None:
        print(f"Warning: {message}", file=sys.stderr)

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield


def print_json(value: Any) -> None:
    """Print strict JSON, in which NaN and the infinities are null."""
    # Piece by piece, since a screen's million pairs would take gigabytes as one text.
    json.dump(_jsonable(value), sys.stdout, indent=2, allow_nan=False)
    print()


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """Print a table, without reading any cell as markup. Columns of numbers align right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        words = any(
            isinstance(row[index], str) and row[index].strip("-.0123456789") for row in rows
        )
        table.add_column(Text(name), justify="left" if words else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(each)) for each in row))
    console = Console()
    if not console.is_terminal:  # A pipe or a log has no width to wrap to.
        console.width = 1000
    if title:
        console.print(Text(title, style="bold"))
    console.print(table)


def _cell(value: Any) -> str:
    value = _jsonable(value)
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else printable(value)


def _jsonable(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _jsonable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
