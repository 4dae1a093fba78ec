"""From a grid of cells to a table: even rows, distinct names, row names, and transposing."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from depbench.core.errors import InputError
from depbench.tables.grid import Grid
from depbench.tables.options import ReadOptions
from depbench.tables.rows import rows_in
from depbench.tables.table import Table, distinct

_LABEL = re.compile(r"#1|unnamed: 0|\.\.\.1|index|row[ ._]?(names?)?|(\w+[ ._])?id", re.IGNORECASE)


def as_table(path: Path, grid: Grid, options: ReadOptions) -> Table:
    cells = grid.cells
    if cells.empty:
        raise InputError("It has no rows of data.")
    if grid.widths is not None:
        _check_widths(grid, grid.widths[cells.index], options)
    names = grid.names or [str(at) for at in range(1, cells.shape[1] + 1)]
    names = [*names, *[""] * (cells.shape[1] - len(names))]
    while len(names) > 1 and not (grid.names and names[-1]) and cells.iloc[:, -1].isna().all():
        names, cells = names[:-1], cells.iloc[:, :-1]  # Left by a separator at each line's end.
    index = pd.RangeIndex(1, len(cells) + 1)
    lines = pd.Series(cells.index, index)
    cells = cells.set_axis(index).set_axis(distinct(names), axis=1)
    table = Table(path, options, cells, lines, grid.span, grid.decimal, grid.notes)
    return replace(table, label=_row_names(table))


def _check_widths(grid: Grid, widths: pd.Series, options: ReadOptions) -> None:
    """A row with a cell too many or too few may have the others in the wrong columns."""
    if options.ragged:
        return
    expected = len(grid.names) if grid.names else int(widths.mode()[0])
    unnamed = grid.names and not grid.names[-1]
    bad = (widths < expected - bool(unnamed)) | grid.cells.iloc[:, expected:].notna().any(axis=1)
    if options.rows is not None and not options.transpose:
        bad &= rows_in(options.rows, len(bad))
    if bad.any():
        row = bad.idxmax()
        raise InputError(
            f"Row {row} has {widths[row]} cells where {expected} are expected, so its values may "
            "be in the wrong columns. Write NA in empty cells and quotes around cells that hold "
            "the separator, or pass --sep; --ragged reads the row from the left as it is."
        )


def _row_names(table: Table) -> int | None:
    """The first column, if it tells the rows apart and is text or is named like row names."""
    if (stated := table.options.row_names) is not None:
        return None if stated.lower() == "none" else table.find(stated)
    first = table.cells.iloc[:, 0]
    if table.cells.shape[1] == 1 or first.dtype.kind not in "iuOf":
        return None
    if table.is_text(0):
        return 0 if table.options.transpose or first.dropna().is_unique else None
    if not _LABEL.fullmatch(table.names[0]) or not first.is_unique:
        return None
    return 0 if first.dtype.kind != "f" or (first % 1 == 0).all() else None


def transposed(table: Table, header: list[str] | None) -> Table:
    """The row names become the column names, and the old column names the first column."""
    options = table.options
    # An empty column stays, as a sample without values: dropping it could shift a pairing.
    numbers = replace(table, options=replace(options, drop=()), notes=[]).numbers(keep_empty=True)
    text = [
        name for at, name in enumerate(table.names) if name not in numbers and at != table.label
    ]
    index = pd.RangeIndex(1, numbers.shape[1] + 1)
    cells = numbers.T.set_axis(index)
    if table.label is None:
        corner, names = "", [str(row) for row in cells.columns]
    else:
        corner = header[table.label] if header else ""
        names = table.cells.iloc[:, table.label].fillna("").tolist()
    if header:
        old = dict(zip(table.names, header, strict=False))
        first = pd.Series([old.get(name, "") for name in numbers], index, dtype=object)
        cells, names = pd.concat([first, cells], axis=1), [corner, *names]
    notes = table.notes + [f"Left out as text: {', '.join(map(repr, text))}."] * bool(text)
    cells = cells.set_axis(distinct(names), axis=1)
    span = range(1, len(index) + 1)
    result = Table(table.path, options, cells, index.to_series(), span, table.decimal, notes)
    result.label = _row_names(replace(result, options=ReadOptions()))
    return result
