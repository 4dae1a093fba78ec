"""From a path to a table: its format, its names, the rows that are data, and those chosen."""

import os
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from depbench.core.errors import InputError
from depbench.tables.arrays import read_arrays
from depbench.tables.cells import is_value
from depbench.tables.delimited import read_delimited
from depbench.tables.grid import Grid
from depbench.tables.options import ReadOptions
from depbench.tables.selection import rows_in, rows_where
from depbench.tables.summaries import check_no_summary, drop_footer
from depbench.tables.table import Table, about, distinct
from depbench.tables.workbooks import read_workbook

MAX_BYTES = 10**9
_ARRAYS = (".npy", ".npz", ".mat")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_LABEL = re.compile(r"#1|unnamed: 0|\.\.\.1|index|row[ ._]?(names?)?|(\w+[ ._])?id", re.IGNORECASE)


def open_table(path: str | os.PathLike[str], options: ReadOptions) -> Table:
    """The table with the rows that the options choose."""
    table = select_rows(whole := whole_table(path, options))
    check_no_summary(whole, table.cells.index)
    return table


def whole_table(path: str | os.PathLike[str], options: ReadOptions) -> Table:
    path = Path(path).expanduser()
    with about(path):
        grid = _read_grid(path, options)
    with about(path, grid.notes):
        drop_footer(grid, options)
        table = _table(path, grid, options)
        table.label = _row_names(table)
    if options.transpose and path.suffix.lower() not in _ARRAYS:
        return _transposed(table, grid.names)
    if grid.names is None:
        table.notes.append("Found no column names, so the columns are numbered from 1.")
    elif path.suffix.lower() not in _ARRAYS and all(map(is_value, grid.names[1:] or [""])):
        table.notes.append("The names are numbers. If variables are in rows, pass --transpose.")
    return table


def select_rows(table: Table) -> Table:
    with about(table.path):
        if (rows := table.options.rows) is not None:
            table = replace(table, cells=table.cells[rows_in(str(rows), len(table.cells))])
        for condition in table.options.where:
            mask = rows_where(condition, table.names, table.values)
            if not mask.any():
                raise InputError(f"No row is left where {condition}.")
            table = replace(table, cells=table.cells[mask])
    return table


def _read_grid(path: Path, options: ReadOptions) -> Grid:
    if not path.exists() or path.is_dir():
        raise InputError("There is no such file.")
    size, suffix = path.stat().st_size, path.suffix.lower()
    if suffix in _ARRAYS + _WORKBOOKS and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(each.file_size for each in archive.infolist())
    if size > MAX_BYTES:
        raise InputError(
            f"It holds {size / 1e9:.2f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. Save only "
            "the columns that you need, or load it in Python and pass the arrays."
        )
    if suffix in _ARRAYS:
        return read_arrays(path, options)
    if suffix in _WORKBOOKS:
        return read_workbook(path, options)
    return read_delimited(path.read_bytes(), options)


def _table(path: Path, grid: Grid, options: ReadOptions) -> Table:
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
    return Table(path, options, cells, lines, grid.span, grid.decimal, grid.notes)


def _check_widths(grid: Grid, widths: pd.Series, options: ReadOptions) -> None:
    """A row with a cell too many or too few may have the others in the wrong columns."""
    if options.ragged:
        return
    expected = len(grid.names) if grid.names else int(widths.mode()[0])
    unnamed = grid.names and not grid.names[-1]
    bad = (widths < expected - bool(unnamed)) | grid.cells.iloc[:, expected:].notna().any(axis=1)
    if options.rows is not None and not options.transpose:
        bad &= rows_in(str(options.rows), len(bad))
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
    sample = first.dropna().iloc[:1000]
    if first.dtype.kind == "O" and 2 * sum(is_value(str(each).strip()) for each in sample) < len(
        sample
    ):
        return 0 if table.options.transpose or first.dropna().is_unique else None
    if not _LABEL.fullmatch(table.names[0]) or not first.is_unique:
        return None
    return 0 if first.dtype.kind != "f" or (first % 1 == 0).all() else None


def _transposed(table: Table, header: list[str] | None) -> Table:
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
