"""What a cell means: a number in either notation, a date, a missing value or text."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from depbench.core.errors import InputError

_NO_VALUE = (
    "na,n/a,n.a.,#n/a,#na,<na>,nan,NaN,-nan,NaT,null,none,missing,,.,..,?,-,--,–,—,"
    "#null!,#div/0!,#value!,#num!,#ref!,#nv,#wert!,#zahl!,#valeur!,#nombre!"
)
MISSING = frozenset(
    spelling for word in _NO_VALUE.split(",") for spelling in (word, word.upper(), word.title())
)

_GAPS = " '’\u00a0\u202f"
_GROUPING = {".": "," + _GAPS, ",": "." + _GAPS}
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?((\d+|[1-9]\d{{0,2}}([{grouping}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][-+−]?\d+)?"
    )
    for mark, grouping in _GROUPING.items()
}
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(grouping))
    for mark, grouping in _GROUPING.items()
}
_WORDS = {"true": 1, "false": 0, "inf": np.inf, "-inf": -np.inf, "infinity": np.inf}
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(\d{{4}}-\d\d|\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){{1,2}}"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([T ]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_UNITS = "%$€£¥"
_SAMPLE = 1000


class BadCell(InputError):
    """A cell that cannot be read. The table adds where it is."""

    def __init__(self, row: int, value: Any, problem: str) -> None:
        super().__init__(problem)
        self.row, self.value = row, value


def number(text: str, mark: str = ".") -> int | float | None:
    """The number that a text spells, given the decimal mark."""
    if not _NUMBER[mark].fullmatch(text):
        return _WORDS.get(text.lower())
    plain = text.translate(_TO_PYTHON[mark])
    return int(plain) if len(plain) < 40 and plain.lstrip("+-").isdigit() else float(plain)


def is_value(text: str) -> bool:
    """Whether a text is a number in some notation, or a date."""
    return any(number(bare(text), mark) is not None for mark in ".,") or bool(_DATE.fullmatch(text))


def bare(text: str) -> str:
    """Without a percent or currency sign, and the space that goes with it."""
    return text.strip(_UNITS).strip()


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that some text proves to be decimal: 1,5 does, but 1,500 does not."""
    marks = set()
    for text in texts:
        if len(fits := [mark for mark in ".," if _NUMBER[mark].fullmatch(text)]) == 1:
            marks.add(fits[0])
    return marks


def has_two_readings(text: str) -> bool:
    return len({number(text, mark) for mark in ".,"} - {None}) == 2


def parse_column(
    cells: pd.Series, missing: frozenset[str], decimal: str | None, dates: str | None
) -> pd.Series | None:
    """A column as numbers or dates; None if most of it is text. Raises BadCell for the rest."""
    if cells.dtype.kind != "O":
        return cells
    filled = cells.dropna()
    sample = _without(missing, filled.iloc[:: len(filled) // _SAMPLE + 1])
    if 2 * sum(not isinstance(each, str) or is_value(each) for each in sample) < len(sample):
        return None
    filled = _without(missing, filled)
    if 2 * sum(bool(_DATE.fullmatch(str(each))) for each in sample) > len(sample):
        return _dates(filled.astype(str), dates).reindex(cells.index)
    values = _numbers(filled, decimal).reindex(cells.index)
    whole = pd.api.types.infer_dtype(values) == "integer"
    return values if whole and values.abs().max() > 2**53 else values.astype(float)


def _without(missing: frozenset[str], cells: pd.Series) -> pd.Series:
    stripped = [each.strip() if isinstance(each, str) else each for each in cells.tolist()]
    cells = pd.Series(stripped, cells.index, dtype=object)
    return cells[~cells.isin(missing)]


def _numbers(cells: pd.Series, decimal: str | None) -> pd.Series:
    texts = {each: each for each in cells.tolist() if isinstance(each, str)}
    for unit in _UNITS:
        if all(isinstance(each, str) and unit in each for each in cells):
            texts = {key: text.replace(unit, "", 1).strip() for key, text in texts.items()}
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
        if decimal_marks([text]):
            raise BadCell(
                row,
                text,
                f"The others have the decimal mark {decimal!r}. Correct it, or pass --decimal.",
            )
        raise _stray(row, text, "number")
    return values


def _dates(texts: pd.Series, order: str | None) -> pd.Series:
    """One format serves the whole column: the one that fits the most cells."""
    first = next(filter(_DATE.fullmatch, texts))
    readings = [
        pd.to_datetime(texts, format=layout, errors="coerce", utc=True).dt.tz_localize(None)
        for layout in _date_formats(first, order)
    ]
    best, *others = sorted(readings, key=lambda each: each.isna().sum())
    if best.isna().any():
        raise _stray(row := best.isna().idxmax(), texts[row], "date like the others")
    for other in others:
        if other.notna().all() and (differ := other != best).any():
            problem = "The day or the month may come first. Pass --dates dmy or --dates mdy."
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
    year = "%Y" if len(match[2]) == 4 else "%y"
    orders = {"dmy": ("%d", "%m", year), "mdy": ("%m", "%d", year)}
    order = order or ("dmy" if match[1] == "." else None)
    return [match[1].join(orders[each]) + clock for each in ([order] if order else orders)]


def _stray(row: int, text: str, kind: str) -> BadCell:
    return BadCell(
        row,
        text,
        f"That is not a {kind}. Correct it, count it as missing with --na {text[:40]!r}, "
        "or leave it out with --rows or --drop.",
    )
