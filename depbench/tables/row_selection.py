"""Choosing rows by --rows and --where. What a user types is parsed, never evaluated."""

import operator
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from depbench.core.errors import InputError, unknown
from depbench.core.validation import Array
from depbench.tables.categories import with_stated_categories
from depbench.tables.column_parsing import durations
from depbench.tables.column_selection import RANGE, ColumnFinder, checked_range, folded, normalized
from depbench.tables.notation import MISSING, has_two_readings, is_value, number
from depbench.tables.summary_rows import check_no_summary
from depbench.tables.table import Table, errors_about

_COMPARISON = re.compile(r"(<=|>=|!=|==|=|<|>)")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_PERIODS = {len("2024"): "Y", len("2024-01"): "M"}
_QUOTES = "'\""


def select_rows(*tables: Table) -> list[Table]:
    """The chosen rows of paired tables. A condition applies to the first that has its column."""
    first = tables[0]
    kept = first.cells.index
    if first.options.rows is not None:
        with errors_about(first.path):
            kept = kept[rows_in(first.options.rows, len(kept))]
    if (kept := kept[kept.isin(tables[-1].cells.index)]).empty:
        raise InputError(f"None of --rows {first.options.rows} has a partner.")
    for condition in first.options.where:
        table = next((each for each in tables if _sign_after_name(condition, each)), first)
        with errors_about(table.path):
            kept = kept[_meets(condition, _with_rows(kept, table))]
            if kept.empty:
                raise InputError(f"No row is left where {condition}.")
    for table in tables:
        check_no_summary(table, kept, len(first.cells))
    return with_stated_categories([_with_rows(kept, table) for table in tables])


def rows_in(spec: str, count: int) -> Array:
    """A mask for ranges such as ``1-50,60,100-``, which count from 1."""
    mask = np.zeros(count, dtype=bool)
    for part in map(str.strip, str(spec).split(",")):
        if not (match := RANGE.fullmatch(f"{part}-{part}" if part.isdecimal() else part)):
            raise InputError(f"Cannot read --rows {spec!r}. Write it like 1-50,60,100-.")
        span = checked_range(int(match[1]), int(match[2] or count), count, f"--rows {part}")
        mask[span.start : span.stop] = True
    return mask


def _with_rows(kept: pd.Index, table: Table) -> Table:
    return table if kept.equals(table.cells.index) else replace(table, cells=table.cells.loc[kept])


def _sign_after_name(condition: str, table: Table) -> int | None:
    """The index of the sign that follows a column's name, which may hold one, as "age>65" does."""
    parts, finder = _COMPARISON.split(condition), ColumnFinder(table.names)
    return next((at for at in range(1, len(parts), 2) if finder.named("".join(parts[:at]))), None)


def _meets(condition: str, table: Table) -> Array:
    """A mask for ``COLUMN=A,B``, ``<`` and so on. ``!=`` keeps the rows that ``=`` does not."""
    parts = _COMPARISON.split(condition)
    if len(parts) < 3:
        raise InputError(f"Cannot read --where {condition!r}. Write it like group=a or 'age>=18'.")
    at = _sign_after_name(condition, table) or 1
    column = table.find("".join(parts[:at]))
    sign, text = parts[at], normalized("".join(parts[at + 1 :]))
    wanted = [each.strip(" " + _QUOTES) for each in text.split(",")]
    cells = table.cells.iloc[:, column]
    # A word is sought among the cells as they are written, even if most of them are numbers.
    words = sign not in _ORDERINGS and not any(is_value(each) or each in MISSING for each in wanted)
    if not (words and cells.dtype.kind == "O"):
        cells = table.values(column)
    if cells.dtype == "category":
        cells = pd.Series(cells.to_numpy(), cells.index)
    if cells.dtype.kind == "M" and ":" not in text:  # A year, month or day means all of it.
        cells = cells.dt.to_period(_PERIODS.get(len(wanted[0]), "D")).dt.start_time
    if cells.dtype.kind == "O" and pd.api.types.infer_dtype(cells) != "integer":
        if sign in _ORDERINGS:
            raise InputError(f"--where {condition!r}: that column is text, so use = or !=.")
        cells = cells.map({each: normalized(str(each)) for each in cells.dropna().unique()})
        values = _spellings(text, wanted, cells, condition)
    elif sign in _ORDERINGS:
        return _ORDERINGS[sign](cells, _value(text.strip(_QUOTES), cells, condition)).to_numpy()
    else:
        values = [_value(each, cells, condition) for each in wanted if each not in MISSING]
    equal = cells.isin(values) | (cells.isna() & any(each in MISSING for each in wanted))
    return (~equal if sign == "!=" else equal).to_numpy()


def _spellings(text: str, wanted: list[str], cells: pd.Series, condition: str) -> list[str]:
    """The texts that a condition means. If a column has "North" and "north", it must say which."""

    def key(value: str) -> str:
        return folded(value).strip("." + _QUOTES)

    known = defaultdict(list)
    for value in (values := sorted(cells.dropna().unique())):
        known[key(value)].append(value)
    wanted = [text.strip(_QUOTES)] if key(text) in known else wanted
    found = []
    for each in wanted:
        alike = known[key(each)]
        if not alike and each not in MISSING:
            raise unknown("value", each, values[:10_000])
        if text.startswith(tuple(_QUOTES)) and each in alike:
            alike = [each]
        elif len(alike) > 1 and not set(alike) <= set(wanted):
            raise InputError(
                f"--where {condition!r}: the column has {' and '.join(map(repr, alike))}. List "
                f"them all, or quote those that you mean, as in \"COLUMN='{alike[0]}'\"."
            )
        found += alike
    return found


def _value(text: str, cells: pd.Series, condition: str) -> Any:
    value: Any
    if cells.dtype.kind == "M":
        value, form = pd.to_datetime(text, format="ISO8601", errors="coerce"), "2024-01-31"
        value = value.tz_convert(None) if value.tzinfo else value
    elif cells.dtype.kind == "m":
        value, form = durations(pd.Series([text if ":" in text else ""]))[0], "36:00:00"
    else:
        value, form = None if "," in text and has_two_readings(text) else number(text), "1234.5"
    if pd.isna(value):
        raise InputError(f"--where {condition!r}: write {text!r} in the form {form}.")
    return value
