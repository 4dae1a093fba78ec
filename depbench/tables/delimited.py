"""CSV, TSV and space-separated text. The first rows settle the dialect; pandas reads the rest."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import islice, zip_longest

import pandas as pd
from bs4.dammit import UnicodeDammit

from depbench.core.errors import InputError
from depbench.tables.cells import MISSING, bare, decimal_marks, is_value, settled_mark
from depbench.tables.grid import Grid
from depbench.tables.header import HEAD_ROWS, Rows, find_header
from depbench.tables.options import SEPARATORS, ReadOptions

_CELLS_JUDGED = 20_000
_TWO_NUMBERS = re.compile(r"\d+\s+-?\d+")


def read_delimited(data: bytes, options: ReadOptions) -> Grid:
    if not data:
        raise InputError("It holds no data.")
    stated = [options.encoding] if options.encoding else []
    text = UnicodeDammit(data, stated, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(
            "It holds NUL bytes, so it is not plain text. Save it as CSV, give it the suffix of "
            "its format (.xlsx, .npy, .npz, .mat), or pass --encoding (such as utf-16-le)."
        )
    data = text.replace("\r\n", "\n").replace("\r", "\n").encode()
    del text
    sep = SEPARATORS.get(options.sep or "", options.sep) or _separator(data, options.skip)
    if sep == " ":
        data = data.replace(b"\t", b" ")
    try:
        return _read(data, sep, options)
    except (pd.errors.ParserError, csv.Error) as error:
        raise InputError(
            f"It does not split into even rows at {sep!r} ({str(error).split(': ')[-1].strip()}). "
            "Close any open quote, put quotes around cells that hold the separator, or pass --sep."
        ) from None


def _read(data: bytes, sep: str, options: ReadOptions) -> Grid:
    head = [_stripped(row) for row in islice(_rows(data, sep), options.skip + HEAD_ROWS)]
    header = find_header(head, options, spaced=sep == " ")
    names, start = header.names, header.start
    body = head[start:]
    if not any(map(any, body)):
        raise InputError("It has no rows of data.")
    width = max(map(len, body))
    # R writes no name above its row names. Between commas, only its quotes tell such a row from
    # one that a decimal comma has split.
    quoted = next(islice(io.BytesIO(data), start, None)).startswith(b'"')
    if names and (sep != "," or quoted) and _has_row_names(body, len(names)):
        names = ["", *names]
    width = max(width, len(names or ()))
    judged = body[: _CELLS_JUDGED // width + 1]
    marks = decimal_marks({bare(cell) for row in judged for cell in row})
    decimal = options.decimal or settled_mark(marks)
    doubts = _may_have_thousands(judged, sep, marks) if not decimal and b"." in data else []
    read = partial(
        pd.read_csv,
        sep=r"\s+" if sep == " " else sep,
        header=None,
        names=range(width),
        skiprows=start,
        skip_blank_lines=False,
        skipinitialspace=True,
        decimal=decimal or ".",
        na_values=MISSING | {*options.na},
    )
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        cells = read(io.BytesIO(data)).copy()  # One block for each type: fast when wide.
        # Beside a missing cell, long integers have become floats and lost digits.
        floats = cells.select_dtypes("floating")
        long = (abs(floats.to_numpy()) >= 2**53).any(axis=0)
        if len(again := floats.columns[long | floats.columns.isin(doubts)]):
            cells = read(io.BytesIO(data), dtype=dict.fromkeys(again, object))
    span = range(start + 1, start + 1 + len(cells))
    grid = Grid(cells.set_axis(span), names, span, decimal, notes=header.notes)
    # pandas pads short and empty rows silently, so count their cells where there may be any.
    last = cells.iloc[:, -1]
    if last.isna().any() or width > len(names or body[0]) or last.dtype.kind == "O":
        rows = islice(_rows(data, sep), start, None)
        widths = pd.Series([len(row) if "".join(row).strip() else 0 for row in rows], span)
        grid.cells, grid.widths = grid.cells[widths > 0], widths[widths > 0]
    return grid


def _has_row_names(body: Rows, named: int) -> bool:
    """Whether each row has one cell more than the names, and it is the first, not the last."""
    rows = [row for row in body if any(row)]
    return (
        all(len(row) == named + 1 for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and 2 * sum(bool(row[-1]) for row in rows) > len(rows)
    )


def _rows(data: bytes, sep: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    return csv.reader(
        map(str.strip, lines) if sep == " " else lines, delimiter=sep, skipinitialspace=True
    )


def _stripped(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row]


def _separator(data: bytes, skip: int) -> str:
    """The first that sets a value apart in most lines; commas come late, being decimal too."""
    lines = [each for each in islice(io.BytesIO(data), skip, skip + HEAD_ROWS) if each.strip()]
    lower = [re.sub(rb'"[^"]*"', b"0", each[:2000]) for each in lines[len(lines) // 2 :]]

    def splits(line: bytes, sep: str) -> bool:
        cells = _stripped(line.decode(errors="ignore").split(sep))
        if len(cells) < 2 or all(each.endswith((",", ";")) for each in cells[:-1]):
            return False
        if sep == "," and all(map(_TWO_NUMBERS.fullmatch, cells[1:-1] or [""])):
            return False  # Decimal commas between spaces.
        return any(is_value(bare(each)) or is_value(each) or each in MISSING for each in cells)

    fits = (sep for sep in "\t;|," if 2 * sum(splits(line, sep) for line in lower) > len(lower))
    # Spaces part the columns of a file, but not the words of a file's only column.
    spaced = any(splits(b" ".join(line.split()), " ") for line in lower)
    present = (sep for sep in "\t;" if all(sep.encode() in line for line in lines))
    commas = all(b"," in line for line in lines)
    return next(fits, " " if spaced else next(present, "," if commas else "\t"))


def _may_have_thousands(rows: Rows, sep: str, marks: set[str]) -> list[int]:
    """The columns to be judged as text, since pandas takes any point, as in 1.234, for decimal."""
    if sep not in ";\t" and "," not in marks:
        return []
    return [
        at
        for at, cells in enumerate(zip_longest(*rows, fillvalue=""))
        if (sep == ";" or any(map(str.isdigit, cells))) and not decimal_marks(cells)
    ]
