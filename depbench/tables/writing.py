"""Writing tables so that a spreadsheet shows names as text and never runs them."""

import csv
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from depbench.core.errors import InputError
from depbench.support.atomic_write import replacing

if TYPE_CHECKING:
    import pandas as pd

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
# Where decimals have commas, a spreadsheet starts a new cell after each semicolon.
_FORMULA = re.compile(r"\A(?=[\t\r])|(?:\A|(?<=;))(?![-+]?\d+\.?\d*\Z)(?=\s*[-+=@])")
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384


def table_suffix(path: str | os.PathLike[str], rows: int = 0, columns: int = 0) -> str:
    """The format that a path asks for. Call it before long work, to fail early."""
    if (suffix := Path(path).suffix.lower()) not in (*_SEPARATORS, ".xlsx"):
        raise InputError(f"Cannot write a table to {path}: end its name in .csv, .tsv or .xlsx.")
    if suffix == ".xlsx" and (rows > _SHEET_ROWS or columns > _SHEET_COLUMNS):
        raise InputError(
            f"An Excel sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns, which is "
            "too few for this table. Write a .csv file instead."
        )
    return suffix


def write_table(frame: "pd.DataFrame", path: str | os.PathLike[str]) -> None:
    """Write the columns, without the index, as CSV, TSV or Excel according to the suffix.

    Excel cells are typed as text. CSV and TSV have no types, so there an apostrophe goes before
    any text that a spreadsheet would take for a formula.

    Parameters
    ----------
    frame : pandas.DataFrame
        The table to write.
    path : str or path
        A file named ``*.csv``, ``*.tsv`` or ``*.xlsx``. An existing file is replaced.

    Examples
    --------
    >>> from depbench.tables import write_table
    >>> write_table(pd.DataFrame({"gene": ["=A1"], "count": [7]}), "genes.csv")
    >>> pd.read_csv("genes.csv").values.tolist()
    [["'=A1", 7]]
    """
    suffix = table_suffix(path, *frame.shape)
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            _write_workbook(frame, temporary)
            return
        frame = frame.rename(columns=_defused)
        texts = set(frame.columns)
        for position, dtype in enumerate(frame.dtypes):
            if dtype.kind == "O":
                frame.isetitem(position, frame.iloc[:, position].astype(object).map(_defused))
                texts.update(map(str, frame.iloc[:, position].tolist()))
        text = "".join(map(str, texts))
        frame.to_csv(
            temporary,
            index=False,
            sep=_SEPARATORS[suffix],
            lineterminator="\r\n",  # With both characters here, a cell that holds either is quoted.
            quoting=csv.QUOTE_NONNUMERIC if ";" in text else csv.QUOTE_MINIMAL,
            encoding="utf-8" if text.isascii() else "utf-8-sig",  # Excel needs the mark.
        )


def _defused(value: Any) -> Any:
    return _FORMULA.sub("'", value) if isinstance(value, str) else value


def _write_workbook(frame: "pd.DataFrame", path: Path) -> None:
    import pandas as pd

    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        sheet = writer.book.add_worksheet("Sheet1")
        sheet.add_write_handler(str, _write_text)
        frame.to_excel(writer, sheet_name="Sheet1", index=False, freeze_panes=(1, 0))


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    return sheet.write_string(row, column, text, *style) if text else 0
