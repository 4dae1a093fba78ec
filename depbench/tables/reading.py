"""From a path to a table: the reader of its format, then the steps that all formats share."""

import os
import zipfile
from pathlib import Path

from depbench.core.errors import InputError
from depbench.tables.arrays import read_arrays
from depbench.tables.cells import is_value
from depbench.tables.delimited import read_delimited
from depbench.tables.grid import Grid
from depbench.tables.layout import as_table, transposed
from depbench.tables.options import ReadOptions
from depbench.tables.rows import select_rows
from depbench.tables.summaries import drop_footer
from depbench.tables.table import Table, about
from depbench.tables.workbooks import read_workbook

MAX_BYTES = 10**9
_ARRAYS = (".npy", ".npz", ".mat")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def open_table(path: str | os.PathLike[str], options: ReadOptions) -> Table:
    """The table with the rows that the options choose."""
    return select_rows(whole_table(path, options))[0]


def whole_table(path: str | os.PathLike[str], options: ReadOptions) -> Table:
    path = Path(path).expanduser()
    with about(path):
        grid = _read_grid(path, options)
    with about(path, grid.notes):
        drop_footer(grid, options)
        table = as_table(path, grid, options)
    if options.transpose and path.suffix.lower() not in _ARRAYS:
        return transposed(table, grid.names)
    if grid.names is None:
        table.notes.append("Found no column names, so the columns are numbered from 1.")
    elif path.suffix.lower() not in _ARRAYS and all(map(is_value, grid.names[1:] or [""])):
        table.notes.append("The names are numbers. If variables are in rows, pass --transpose.")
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
