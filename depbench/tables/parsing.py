"""From a column's cells to numbers or dates. One notation must serve the whole column."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from depbench.core.errors import InputError
from depbench.tables.cells import (
    DATE,
    SIGNS,
    UNIT,
    bare,
    decimal_marks,
    has_two_readings,
    is_value,
    number,
)

_SAMPLE = 1000


class BadCell(InputError):
    """A cell that cannot be read. The table adds where it is."""

    def __init__(self, row: int, value: Any, problem: str) -> None:
        super().__init__(problem)
        self.row, self.value = row, value


def is_text(cells: pd.Series, missing: frozenset[str]) -> bool:
    """Whether most of a column is neither numbers nor dates."""
    if cells.dtype.kind != "O":
        return False
    sample = _sample(cells, missing)
    texts = [each for each in sample if isinstance(each, str)]
    unit = _usual_unit(texts)
    words = sum(not is_value(bare(each) if _unit(each) in ("", unit) else each) for each in texts)
    return 2 * words > len(sample)


def parse_column(
    cells: pd.Series, missing: frozenset[str], decimal: str | None, dates: str | None
) -> pd.Series | None:
    """A column as numbers or dates; None if it is text. Raises BadCell for a cell that is not."""
    if cells.dtype.kind != "O":
        return cells
    if is_text(cells, missing):
        return None
    filled, sample = _without(missing, cells.dropna()), _sample(cells, missing)
    if 2 * sum(bool(DATE.fullmatch(str(each))) for each in sample) > len(sample):
        return _dates(filled.astype(str), dates).reindex(cells.index)
    values = _numbers(filled, decimal).reindex(cells.index)
    whole = pd.api.types.infer_dtype(values) == "integer"
    return values if whole and values.abs().max() > 2**53 else values.astype(float)


def _sample(cells: pd.Series, missing: frozenset[str]) -> pd.Series:
    filled = cells.dropna()
    return _without(missing, filled.iloc[:: len(filled) // _SAMPLE + 1])


def _without(missing: frozenset[str], cells: pd.Series) -> pd.Series:
    stripped = [each.strip() if isinstance(each, str) else each for each in cells.tolist()]
    cells = pd.Series(stripped, cells.index, dtype=object)
    return cells[~cells.isin(missing)]


def _unit(cell: Any) -> str:
    match = isinstance(cell, str) and UNIT.search(cell)
    return match[0].strip() if match else ""


def _usual_unit(cells: Iterable[Any]) -> str:
    """That of most cells. A word that follows only one number is a label, as in "1 Low"."""
    for unit, count in Counter(map(_unit, set(cells))).most_common(1):
        if count > 1 or unit in SIGNS:
            return unit
    return ""


def _numbers(cells: pd.Series, decimal: str | None) -> pd.Series:
    distinct = dict.fromkeys(cells.tolist())
    unit = _usual_unit(distinct)
    for each in distinct:
        if _unit(each) != unit:
            kind = f"number in {unit} like the others" if unit else "number"
            raise _stray((cells == each).idxmax(), str(each), kind)
    texts = {each: bare(each) for each in distinct if isinstance(each, str)}
    if decimal is None:
        marks = decimal_marks(texts.values())
        if not marks and (key := next((k for k in texts if has_two_readings(texts[k])), None)):
            raise BadCell(
                (cells == key).idxmax(),
                key,
                f"That may be {number(texts[key], '.')} or {number(texts[key], ',')}. "
                "Name the decimal mark with --decimal . or --decimal ,",
            )
        decimal = "," if marks == {","} else "."
    known = {key: number(text, decimal) for key, text in texts.items()}
    values = pd.Series([known.get(each, each) for each in cells], cells.index, dtype=object)
    if (stray := values.isna()).any():
        text = cells[row := stray.idxmax()]
        if decimal_marks([texts[text]]):
            raise BadCell(
                row,
                text,
                f"The others have the decimal mark {decimal!r}. Correct it, or pass --decimal.",
            )
        raise _stray(row, text, "number")
    _check_brackets(cells, values)
    return values


def _check_brackets(cells: pd.Series, values: pd.Series) -> None:
    """Beside minus signs, brackets mark something else, such as an estimate."""
    negative = cells[values < 0].astype(str)
    if (bracketed := negative.str.contains("(", regex=False)).any() and not bracketed.all():
        raise _stray(row := bracketed.idxmax(), negative[row], "number like the others")


def _dates(texts: pd.Series, order: str | None) -> pd.Series:
    """One format serves the whole column: the one that fits the most cells."""
    first = next(filter(DATE.fullmatch, texts))
    readings = [
        pd.to_datetime(texts, format=layout, errors="coerce", utc=True).dt.tz_localize(None)
        for layout in _date_formats(first, order)
    ]
    best, *others = sorted(readings, key=lambda each: each.isna().sum())
    if best.isna().any():
        raise _stray(row := best.isna().idxmax(), texts[row], "date like the others")
    for other in others:
        if other.notna().all() and (differ := other != best).any():
            problem = "The order of day, month and year is unclear. Pass --dates dmy, mdy or ymd."
            raise BadCell(row := differ.idxmax(), texts[row], problem)
    # A year 65 is read as 2065 and 70 as 1970, which tears a column of birthdays apart.
    if best.max().year - best.min().year > 60 and not re.search(r"\d{4}", first):
        problem = "Its century is unclear. Save the years with four digits, or --drop the column."
        raise BadCell(row := best.idxmax(), texts[row], problem)
    return best


def _date_formats(text: str, order: str | None) -> list[str]:
    if re.match(r"\d{4}", text):
        return ["ISO8601"]
    if not (match := re.match(r"\d+([-/.])\d+\1(\d+)", text)):
        return ["mixed"]  # The month is a word, so no cell can be read in two ways.
    clock = re.sub(r"[-+]\d\d:?\d\d$|Z$", "%z", text[match.end() :])
    clock, twelve_hours = re.subn("(?i)[ap]m", "%p", clock)
    for code in "%I" if twelve_hours else "%H", "%M", "%S", "%f":
        clock = re.sub(r"\d+", code, clock, count=1)
    codes = {"d": "%d", "m": "%m", "y": "%Y" if len(match[2]) == 4 else "%y"}
    orders = ["dmy"] if match[1] == "." else ["dmy", "mdy", *["ymd"] * (match[1] == "-")]
    orders = [order] if order else orders
    return [match[1].join(map(codes.__getitem__, each)) + clock for each in orders]


def _stray(row: int, text: str, kind: str) -> BadCell:
    return BadCell(
        row,
        text,
        f"That is not a {kind}. Correct it, count it as missing with --na {text[:40]!r}, "
        "or leave it out with --rows or --drop.",
    )
