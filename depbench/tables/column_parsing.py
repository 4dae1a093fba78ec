"""Turning a column's cells into numbers or dates. One notation must fit the whole column."""

import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from depbench.core.errors import InputError
from depbench.tables import notation
from depbench.tables.notation import (
    BOUNDS,
    DATE,
    DURATION,
    QUARTER,
    is_value,
    unit_of,
    without_unit,
)
from depbench.tables.options import ReadOptions

_CELLS_JUDGED = 1000
_SEASON = re.compile(r"\d\d(\d\d)-(\d\d)")
_REMEDY = (
    "Correct it, count it as missing with --na {cell!r}, or leave it out with --rows or --drop."
)


class CellError(InputError):
    """A cell cannot be read. The table catches this and says where in the file the cell is."""

    def __init__(self, row: int, cell: str, problem: str) -> None:
        super().__init__(problem)
        self.row, self.cell = row, cell


def is_text(cells: pd.Series, options: ReadOptions) -> bool:
    """Whether most of a column is neither numbers nor dates."""
    return cells.dtype.kind == "O" and _kind(cells, options) == "text"


def parse_column(cells: pd.Series, options: ReadOptions, decimal: str | None) -> pd.Series | None:
    """A column as numbers or dates, or None if it is text. Raises CellError for a stray cell.

    Integers that a float would round stay Python integers, in a column of objects.
    """
    if cells.dtype.kind != "O":
        return cells
    if (kind := _kind(cells, options)) == "text":
        return None
    filled = _filled(cells, options)
    if kind == "dates":
        return _dates(filled.astype(str), options.dates).reindex(cells.index)
    if kind == "durations":
        spans = durations(filled.astype(str))
        _refuse(filled[spans.isna()].astype(str), f"That is not a duration. {_REMEDY}")
        return spans.reindex(cells.index)
    if (bounded := filled.map(_is_bound)).any():
        return _with_bounds(filled, bounded, decimal).reindex(cells.index)
    values = _numbers(filled, decimal).reindex(cells.index)
    whole = pd.api.types.infer_dtype(values) == "integer"
    return values if whole and values.abs().max() > 2**53 else values.astype(float)


def as_texts(cells: pd.Series) -> pd.Series:
    """Cells as text without surrounding spaces. Gaps stay gaps; pandas 2 would write "None"."""
    return cells.dropna().astype(str).str.strip().reindex(cells.index)


def durations(texts: pd.Series) -> pd.Series:
    """NaT for what is no duration, or has a million hours, since pandas 2 would wrap around."""
    return pd.to_timedelta(texts.str.replace(r",|.*\d{7}:.*", "", regex=True), errors="coerce")


def _kind(cells: pd.Series, options: ReadOptions) -> str:
    """What most of an evenly spread sample is: "text", "dates", "durations" or "numbers"."""
    if cells.dtype == "category":
        return "text"
    filled = _filled(cells.dropna().iloc[:: cells.count() // _CELLS_JUDGED + 1], options)
    sample = [each for each in filled if not _is_bound(each)] or list(filled)
    texts = [each for each in sample if isinstance(each, str)]
    units = "", _usual_unit(texts)
    words = sum(not is_value(without_unit(x) if unit_of(x) in units else x) for x in texts)
    seasons = [(k := _SEASON.fullmatch(x)) and (int(k[2]) - int(k[1])) % 100 == 1 for x in {*texts}]
    if 2 * words > len(sample) or (len(seasons) > 1 and all(seasons)):  # 2000-01, 2001-02, ...
        return "text"
    for kind, pattern in ("dates", DATE), ("durations", DURATION):
        if 2 * sum(map(bool, map(pattern.fullmatch, texts))) > len(sample):
            return kind
    return "numbers"


def _is_bound(cell: object) -> bool:
    return isinstance(cell, str) and cell.startswith(BOUNDS)


def _with_bounds(cells: pd.Series, bounded: pd.Series, decimal: str | None) -> pd.Series:
    """Cells such as <0.5 tie one step below all numbers and limits, and those such as >90 above."""
    limits = cells[bounded].str.lstrip("".join(BOUNDS) + "= ")
    stated = limits[[is_value(without_unit(each)) for each in limits]]
    known = _numbers(pd.concat([cells[~bounded], stated]), decimal).astype(float)
    step = known.drop_duplicates().sort_values().diff().min() if known.nunique() > 1 else 1
    ends = {True: known.min() - step, False: known.max() + step}
    return cells[bounded].str.startswith(BOUNDS[:2]).map(ends).combine_first(known)


def _filled(cells: pd.Series, options: ReadOptions) -> pd.Series:
    """The cells that are not missing, each as a number or as text without surrounding spaces."""
    cells = cells.dropna()
    plain = int | float | complex
    tidy = [
        x if isinstance(x, plain) and abs(x) < 1e300 else str(x).strip() for x in cells.tolist()
    ]
    cells = pd.Series(tidy, cells.index, dtype=object)
    return cells[~cells.isin(options.missing)]


def _usual_unit(texts: Iterable[str]) -> str:
    """The unit of most cells. A word that follows only one number is a label, as in "1 Low"."""
    for unit, count in Counter(map(unit_of, set(texts))).most_common(1):
        if count > 1 or unit in notation.SIGNS:
            return unit
    return ""


def _numbers(cells: pd.Series, decimal: str | None) -> pd.Series:
    distinct = cells.drop_duplicates()
    unit = _usual_unit(written := distinct.map(str))
    kind = f"number in {unit} like the others" if unit else "number"
    _refuse(written[written.map(unit_of) != unit], f"That is not a {kind}. {_REMEDY}")
    # A workbook's column may mix numbers, which need no parsing, with text.
    texts = {each: without_unit(each) for each in distinct if isinstance(each, str)}
    if decimal is None and not (marks := notation.decimal_marks(texts.values())):
        for cell, text in texts.items():
            if notation.has_two_readings(text):
                readings = " or ".join(str(notation.number(text, mark)) for mark in ".,")
                remedy = "Name the decimal mark with --decimal . or --decimal ,"
                _refuse(written[written == cell], f"That may be {readings}. {remedy}")
    decimal = decimal or ("," if marks == {","} else ".")
    known = {cell: notation.number(text, decimal) for cell, text in texts.items()}
    values = pd.Series([known.get(each, each) for each in cells], cells.index, dtype=object)
    if len(stray := cells[values.isna()]) and notation.decimal_marks([texts[stray.iloc[0]]]):
        remedy = "Correct it, or pass --decimal."
        _refuse(stray, f"The others have the decimal mark {decimal!r}. {remedy}")
    _refuse(stray, f"That is not a number. {_REMEDY} Write <LOD for a value below detection.")
    # Beside minus signs, brackets mark something else, such as an estimate.
    negative = cells[values < 0].astype(str)
    if not (bracketed := negative.str.contains("(", regex=False)).all():
        _refuse(negative[bracketed], f"That is not a number like the others. {_REMEDY}")
    return values


def _dates(texts: pd.Series, order: str | None) -> pd.Series:
    """The dates in the format that fits the most cells."""
    if QUARTER.fullmatch(first := next(filter(DATE.fullmatch, texts))):
        texts = texts.map(lambda text: QUARTER.sub(_first_month, text))
        first = QUARTER.sub(_first_month, first)
    readings = [
        pd.to_datetime(texts, format=each, errors="coerce", utc=True).dt.tz_localize(None)
        for each in _date_formats(first, order)
    ]
    best, *others = sorted(readings, key=lambda each: each.isna().sum())
    _refuse(texts[best.isna()], f"That is not a date like the others. {_REMEDY}")
    for other in (each for each in others if each.notna().all()):
        problem = "The order of day, month and year is unclear. Pass --dates dmy, mdy or ymd."
        _refuse(texts[other != best], problem)
    # A year 65 is read as 2065 and 70 as 1970, which tears a column of birthdays apart.
    if best.max().year - best.min().year > 60 and not re.search(r"\d{4}", first):
        problem = "Its century is unclear. Save the years with four digits, or --drop the column."
        _refuse(texts[best == best.max()], problem)
    return best


def _first_month(quarter: re.Match[str]) -> str:
    return f"{quarter[1] or quarter[4]}-{3 * int(quarter[2] or quarter[3]) - 2:02}"


def _date_formats(text: str, order: str | None) -> list[str]:
    """The formats that this date may have. pandas guesses none for two-digit years or AM/PM."""
    if re.match(r"\d{4}", text):
        return ["ISO8601"]
    if not (match := re.match(r"\d+([-/.])\d+\1(\d+)", text)):
        return ["mixed"]  # The month is a word, so no cell can be read in two ways.
    clock = re.sub(r"[-+]\d\d:?\d\d$|Z$", "%z", text[match.end() :])
    clock, twelve_hours = re.subn("(?i)[ap]m", "%p", clock, count=1)
    for code in "%I" if twelve_hours else "%H", "%M", "%S", "%f":
        clock = re.sub(r"\d+", code, clock, count=1)
    codes = {"d": "%d", "m": "%m", "y": "%Y" if len(match[2]) == 4 else "%y"}
    orders = {".": ["dmy"], "/": ["dmy", "mdy"], "-": ["dmy", "mdy", "ymd"]}[match[1]]
    return [
        match[1].join(codes[x] for x in each) + clock for each in ([order] if order else orders)
    ]


def _refuse(cells: pd.Series, problem: str) -> None:
    """Raise CellError for the first of these cells, if there is one."""
    for row, cell in cells.items():
        raise CellError(row, cell, problem.replace("{cell!r}", repr(cell[:40])))
