"""Opening a file as a table: the reader of its format, then the steps that all formats share."""

import os
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from depbench.core.errors import InputError, describe
from depbench.tables.array_files import read_arrays
from depbench.tables.column_selection import finds
from depbench.tables.ids import AUTOMATIC
from depbench.tables.layout import Layout
from depbench.tables.notation import is_value
from depbench.tables.options import ReadOptions, check_size
from depbench.tables.row_selection import rows_in, select_rows
from depbench.tables.summary_rows import without_footer
from depbench.tables.table import Table, errors_about, numbered
from depbench.tables.text_files import read_text
from depbench.tables.typed_files import read_typed
from depbench.tables.workbooks import read_workbook

_READERS = {
    **dict.fromkeys([".npy", ".npz", ".mat"], read_arrays),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".parquet", ".feather", ".arrow", ".dta"], read_typed),
}
_ROW_NAMES = re.compile(rf"{AUTOMATIC.pattern}|(\w+[ ._])?id")
_POSITION = re.compile(r"\s*(#?\d+([-:]\d*)?|last)\s*$")


def open_table(path: str | os.PathLike[str], options: ReadOptions) -> Table:
    """The table with the rows that the options choose."""
    return select_rows(whole_table(path, options))[0]


def whole_table(path: str | os.PathLike[str], options: ReadOptions) -> Table:
    """The table with all its rows, before ``rows`` and ``where`` choose among them."""
    path = Path(path).expanduser()
    with errors_about(path):
        cells, layout = _read(path, options)
    with errors_about(path, layout.notes):
        table = _as_table(path, options, cells, layout)
    if _READERS.get(path.suffix.lower()) is read_arrays:  # They are named and transposed already.
        return table
    if options.transpose:
        return _transposed(table, layout.names)
    if layout.names is None:
        table.notes.append("Found no column names, so the columns are numbered from 1.")
    elif all(map(is_value, layout.names[1:] or [""])):
        table.notes.append("The names are numbers. If variables are in rows, pass --transpose.")
    return table


def _read(path: Path, options: ReadOptions) -> tuple[pd.DataFrame, Layout]:
    if not path.exists() or path.is_dir():
        raise InputError("There is no such file.")
    check_size(path.stat().st_size)
    try:
        if (suffix := path.suffix.lower()) in (*_READERS, ".zip") and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(sum(each.file_size for each in archive.infolist()))
        return _READERS.get(suffix, read_text)(path, options)
    except (InputError, PermissionError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        if "pickle" in str(error):
            raise InputError(
                "It holds no plain array, and Python objects are never loaded, since they can "
                "run code. Save the numbers with np.save(path, array.astype(float))."
            ) from None
        raise InputError(
            f"It is damaged, or not a {path.suffix or 'text'} file ({describe(error)}). If it is "
            "plain text, give it the suffix .csv."
        ) from None


def _as_table(path: Path, options: ReadOptions, cells: pd.DataFrame, layout: Layout) -> Table:
    """Leave out the footer, check the rows' lengths, and name the columns and the rows."""
    span = range(layout.start + 1, layout.start + 1 + layout.length)
    cells = without_footer(cells.set_axis(cells.index + span.start), options, layout.notes)
    if cells.empty:
        raise InputError("It has no rows of data.")
    if layout.widths and not options.ragged:
        _check_widths(cells, pd.Series(layout.widths, span)[cells.index], layout.names, options)
    names = layout.names or [str(at) for at in range(1, cells.shape[1] + 1)]
    names = [*names, *[""] * (cells.shape[1] - len(names))]
    while len(names) > 1 and not (layout.names and names[-1]) and cells.iloc[:, -1].isna().all():
        names, cells = names[:-1], cells.iloc[:, :-1]  # Left by a separator at each line's end.
    table = Table(path, options, *numbered(cells, names), span, layout.decimal, layout.notes)
    return replace(table, label=_find_row_names(table), gaps=layout.gaps)


def _check_widths(
    cells: pd.DataFrame, widths: pd.Series, names: list[str] | None, options: ReadOptions
) -> None:
    """Refuse a row with too many or too few cells, whose values may be in the wrong columns."""
    expected = len(names) if names else int(widths.mode()[0])
    too_few = widths < expected - bool(names and not names[-1])
    bad = too_few | cells.iloc[:, expected:].notna().any(axis=1)
    if options.rows is not None and not options.transpose:
        bad &= rows_in(options.rows, len(bad))
    for row, width in widths[bad].items():
        raise InputError(
            f"Row {row} has {width} cells where {expected} are expected, so its values may "
            "be in the wrong columns. Write NA in empty cells and quotes around cells that hold "
            "the separator, or pass --sep; --ragged reads the row from the left as it is."
        )


def _find_row_names(table: Table) -> int | None:
    """The first column, if it tells the rows apart and is text or is named like row names."""
    if (stated := table.options.row_names) is not None:
        return None if stated.lower() == "none" else table.find(stated)
    first = table.cells.iloc[:, 0]
    if table.cells.shape[1] == 1 or first.dtype.kind not in "iuOf":
        return None
    if table.is_text(0):
        return 0 if table.options.transpose or table.values(0).dropna().is_unique else None
    whole = first.dtype.kind != "f" or (first % 1 == 0).all()
    return 0 if _ROW_NAMES.fullmatch(table.names[0]) and first.is_unique and whole else None


def _transposed(table: Table, header: list[str] | None) -> Table:
    """The row names become the column names, and the old column names the first column."""
    label = table.label
    names = [] if label is None else [*table.cells.iloc[:, label].to_numpy(object, na_value="")]
    # What --drop cannot mean after transposing is a column of the file, such as an annotation.
    known = ["" if label is None else table.names[label], *map(str, names)]
    specs = [x for k in table.options.drop for x in ([k] if k in known else k.split(","))]
    early = [k for k in specs if table.has(k) and not (_POSITION.match(k) or finds(k, known))]
    options = (
        replace(table.options, drop=[k for k in specs if k not in early])
        if early
        else table.options
    )
    # Limits and words for gaps are set aside, to be read beside the values of their variable.
    marks = table.marks(table.cells.columns).dropna(axis=1, how="all")
    cells = table.cells.copy()
    cells[marks.columns] = cells[marks.columns].mask(marks.notna())
    source = replace(table, cells=cells, options=replace(options, drop=early), notes=[])
    # An empty column stays, as a sample without values: dropping it could shift a pairing.
    numbers = source.numbers(keep_empty=True, categories=False)
    table.notes += [each for each in source.notes if not each.startswith("Left out as row names")]
    for name in marks.columns.intersection(numbers.columns):
        numbers[name] = marks[name].fillna(numbers[name])
    span = range(1, numbers.shape[1] + 1)
    cells = numbers.T.set_axis(span).infer_objects()
    names = names or list(cells)
    if header:
        as_written = dict(zip(table.names, header, strict=False))
        first = pd.Series([as_written.get(name, "") for name in numbers], span, dtype=object)
        cells = pd.concat([first, cells], axis=1)
        names = ["" if label is None else header[label], *names]
    table = Table(table.path, options, *numbered(cells, names), span, table.decimal, table.notes)
    return replace(table, label=_find_row_names(replace(table, options=ReadOptions())))
