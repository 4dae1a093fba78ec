"""Reading delimited text. The first rows settle the dialect, and pandas reads the rest."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd
from bs4.dammit import UnicodeDammit

from depbench.core.errors import InputError
from depbench.tables.layout import HEAD_ROWS, Layout, Rows, find_layout
from depbench.tables.notation import (
    MISSING,
    SURELY_MISSING,
    decimal_marks,
    is_value,
    settled_mark,
    without_unit,
)
from depbench.tables.options import MAX_BYTES, SEPARATORS, ReadOptions, check_size

_CELLS_JUDGED = 20_000
_MOST_COLUMNS = 100_000
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_TWO_NUMBERS = re.compile(r"\d+\s+-?\d+")
# Before 3.1, pandas by default misses the last bit of a third of all floats. Since then it is
# exact, and warns against this option.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_FLOATS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


def read_text(path: Path, options: ReadOptions) -> tuple[pd.DataFrame, Layout]:
    """The cells below the column names. Columns of plain numbers are parsed already."""
    if not (data := _unpacked(path)):
        raise InputError("It holds no data.")
    _check_width(data)
    stated = [options.encoding] if options.encoding else []
    text = UnicodeDammit(data, stated, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(
            "It holds NUL bytes, so it is not plain text. Save it as CSV, give it the suffix of "
            "its format (.xlsx, .parquet, .dta, .gz), or pass --encoding (such as utf-16-le)."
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


def _unpacked(path: Path) -> bytes:
    if (suffix := path.suffix.lower()) == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [x for x in archive.namelist() if not re.search(r"/$|(^|/)\.\w", x)]
            if len(names) != 1:
                raise InputError(f"It holds {len(names)} files. Unpack the one that you need.")
            return archive.read(names[0])
    with _OPENERS.get(suffix, open)(path, "rb") as file:
        check_size(len(data := file.read(MAX_BYTES + 1)))
        return data


def _check_width(data: bytes) -> None:
    """Refuse, before anything is parsed, rows so long that pandas would run out of memory."""
    for line in data[: 40 * _MOST_COLUMNS].splitlines()[:HEAD_ROWS]:
        cells = [line.count(sep) + 1 for sep in b",;|\t"] + [len(line.split(None, _MOST_COLUMNS))]
        if max(cells) > _MOST_COLUMNS:
            raise InputError(
                f"It has more than {_MOST_COLUMNS:,} columns, which is the limit. Save it with a "
                "variable in each row and pass --transpose, or save it as .npy."
            )


def _read(data: bytes, sep: str, options: ReadOptions) -> tuple[pd.DataFrame, Layout]:
    head = [_stripped(row) for row in islice(_rows(data, sep), options.skip + HEAD_ROWS)]
    layout = find_layout(head, options, spaced=sep == " ")
    names, start, body = layout.names, layout.start, head[layout.start :]
    if not any(map(any, body)):
        raise InputError("It has no rows of data.")
    # R writes no name above its row names. Between commas, only its quotes tell such a row from
    # one that a decimal comma has split.
    quoted = next(islice(io.BytesIO(data), start, None)).startswith(b'"')
    if names and (sep != "," or quoted) and _has_row_names(body, len(names)):
        names.insert(0, "")
    width = max(len(names or ()), *map(len, body))
    judged = body[: _CELLS_JUDGED // width + 1]
    marks = decimal_marks({without_unit(cell) for row in judged for cell in row})
    layout.decimal = decimal = options.decimal or settled_mark(marks)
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
        keep_default_na=False,
        **_EXACT_FLOATS,
    )
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        # The first column of a file to transpose holds names, even if one of them is NA.
        sure = dict.fromkeys(range(options.transpose, width), (*SURELY_MISSING, *options.na))
        cells = read(io.BytesIO(data), na_values={0: [""]} | sure).copy()  # One block for a type.
        words = cells.select_dtypes(["object", "string"])
        words = pd.DataFrame(words.to_numpy(object), columns=words.columns, dtype=object)
        words = words.where(words.isin(options.missing)).dropna(axis=1, how="all")
        if not words.empty:
            cells = read(io.BytesIO(data), na_values=options.missing).copy()
        # Beside a missing cell, long integers have become floats and lost digits.
        floats = cells.select_dtypes("floating")
        long = (abs(floats.to_numpy()) >= 2**53).any(axis=0)
        if len(again := floats.columns[long | floats.columns.isin(doubts)]):
            exact = dict.fromkeys(again, object)
            cells = read(io.BytesIO(data), na_values=options.missing, dtype=exact)
    # Among text, a word such as None may be a label. Among numbers, it is kept for a note.
    texts = words.columns.intersection(cells.select_dtypes(["object", "string"]).columns)
    cells[texts] = cells[texts].astype(object).mask(words[texts].notna(), words[texts])
    layout.gaps = words.drop(columns=texts).set_axis(words.index + start + 1)
    layout.length = len(cells)
    # pandas pads short and empty rows silently, so count their cells where there may be any.
    last = cells.iloc[:, -1]
    if last.isna().any() or width > len(names or body[0]) or last.dtype.kind == "O":
        rows = islice(_rows(data, sep), start, None)
        layout.widths = [len(row) if "".join(row).strip() else 0 for row in rows]
        cells = cells[list(map(bool, layout.widths))]
    return cells, layout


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
    """The first separator that sets a value apart in most lines.

    Commas are tried late, since they may be decimal marks. `csv.Sniffer` will not do: it gives up
    on a remark below the table or on one short row.
    """
    lines = [each for each in islice(io.BytesIO(data), skip, skip + HEAD_ROWS) if each.strip()]
    lower = [re.sub(rb'"[^"]*"', b"0", each[:2000]) for each in lines[len(lines) // 2 :]]

    def splits(line: bytes, sep: str) -> bool:
        cells = _stripped(line.decode(errors="ignore").split(sep))
        if len(cells) < 2 or all(each.endswith((",", ";")) for each in cells[:-1]):
            return False
        if sep == "," and all(map(_TWO_NUMBERS.fullmatch, cells[1:-1] or [""])):
            return False  # Decimal commas between spaces.
        return any(
            is_value(without_unit(each)) or is_value(each) or each in MISSING for each in cells
        )

    fits = (sep for sep in "\t;|," if 2 * sum(splits(line, sep) for line in lower) > len(lower))
    # Spaces separate the columns of a file, but not the words of a file's only column.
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
