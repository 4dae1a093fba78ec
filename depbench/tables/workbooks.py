"""Excel and OpenDocument workbooks."""

from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from depbench.core.errors import InputError, unknown
from depbench.tables.cells import bare, decimal_marks, settled_mark
from depbench.tables.grid import Grid
from depbench.tables.header import HEAD_ROWS, find_header
from depbench.tables.options import ReadOptions


def read_workbook(path: Path, options: ReadOptions) -> Grid:
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = book.sheet_names
        for name in sheets if options.sheet is None else [_sheet(str(options.sheet), sheets)]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if rows := sheet.to_python(skip_empty_area=False):
                break
    except CalamineError as error:
        raise InputError(
            f"It is not a readable workbook ({error}). If it is text, give it the suffix .csv."
        ) from None
    head = [list(map(_text, row)) for row in rows[: options.skip + HEAD_ROWS]]
    margin = next((at for at, cells in enumerate(zip(*head, strict=True)) if any(cells)), 0)
    header = find_header([row[margin:] for row in head], options)
    start, notes = header.start, header.notes
    body = {
        at: [
            each if isinstance(each, float | int) else _text(each) or None for each in row[margin:]
        ]
        for at, row in enumerate(rows[start:], start + 1)
    }
    cells = pd.DataFrame(list(body.values()), list(body), dtype=object).dropna(how="all")
    typed = (each for row in rows[start : len(head)] for each in row if isinstance(each, str))
    decimal = options.decimal or settled_mark(decimal_marks(map(bare, typed)))
    if options.sheet is None and len(sheets) > 1:
        notes.append(f"Read the sheet {name!r} of {sheets}; --sheet picks another.")
    span = range(start + 1, len(rows) + 1)
    return Grid(cells.infer_objects(), header.names, span, decimal, notes=notes)


def _sheet(wanted: str, sheets: list[str]) -> str:
    known = {str(at): name for at, name in enumerate(sheets, 1)}
    known |= {name.strip().casefold(): name for name in sheets}
    if (key := wanted.strip().casefold()) not in known:
        raise unknown("sheet", wanted, sheets)
    return known[key]


def _text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
