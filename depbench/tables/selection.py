"""Choosing columns and rows from what a user types. It is parsed, never evaluated."""

import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from depbench.core.errors import InputError, unknown
from depbench.core.validation import Array
from depbench.tables.cells import MISSING, has_two_readings, number

_RANGE = re.compile(r"(\d+)\s*[-:]\s*(\d*)")
_COMPARISON = re.compile(r"(<=|>=|!=|==|=|<|>)")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def find_columns(specs: str | Sequence[str], names: Sequence[str]) -> list[int]:
    """The positions of comma-separated columns. A name that holds commas is matched whole."""
    lookup = _Lookup(names)
    positions: list[int] = []
    for spec in [specs] if isinstance(specs, str) else specs:
        parts = str(spec).split(",")
        while parts:
            sizes = range(min(len(parts), lookup.most_commas + 1), 1, -1)
            size = next((n for n in sizes if lookup.named(",".join(parts[:n]))), 1)
            positions += lookup.find(",".join(parts[:size]).strip())
            del parts[:size]
    return list(dict.fromkeys(positions))


def find_column(spec: str, names: Sequence[str]) -> int:
    first, *others = find_columns(spec, names)
    if others:
        raise InputError(f"{spec!r} is {len(others) + 1} columns, where one is needed.")
    return first


def plain(text: str) -> str:
    """A name without its letter case, its spacing and the way its accents are stored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class _Lookup:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.most_commas = max(name.count(",") for name in names)
        self._exact = {name: at for at, name in enumerate(names)}
        self._loose: dict[str, list[int]] = {}
        for at, name in enumerate(names):
            self._loose.setdefault(plain(name.removesuffix(f" #{at + 1}")), []).append(at)

    def named(self, text: str) -> list[int]:
        if (text := text.strip()) in self._exact:
            return [self._exact[text]]
        if len(found := self._loose.get(plain(text), [])) > 1:
            positions = " or ".join(f"'#{at + 1}'" for at in found[:5])
            raise InputError(f"{len(found)} columns are named {text!r}. Use {positions}.")
        return found

    def find(self, text: str) -> list[int]:
        if found := self.named(text):
            return found
        if array := [at for at, name in enumerate(self.names) if name.startswith(f"{text}[")]:
            return array
        if ":" in text and all(ends := [self.named(end) for end in text.split(":", 1)]):
            return self._between(ends[0][0] + 1, ends[1][0] + 1, text)
        if match := _RANGE.fullmatch(text):
            return self._between(int(match[1]), int(match[2] or len(self.names)), text)
        if (position := text.removeprefix("#")).isdecimal():
            return self._between(int(position), int(position), text)
        if text.lower() == "last":
            return [len(self.names) - 1]
        raise unknown("column", text, self.names)

    def _between(self, first: int, last: int, text: str) -> list[int]:
        return list(_within(first, last, len(self.names), f"Column {text}"))


def rows_in(spec: str, count: int) -> Array:
    """A mask for ranges such as ``1-50,60,100-``, which count from 1."""
    mask = np.zeros(count, dtype=bool)
    for part in map(str.strip, spec.split(",")):
        if not (match := _RANGE.fullmatch(f"{part}-{part}" if part.isdecimal() else part)):
            raise InputError(f"Cannot read --rows {spec!r}. Write it like 1-50,60,100-.")
        span = _within(int(match[1]), int(match[2] or count), count, f"--rows {part}")
        mask[span.start : span.stop] = True
    return mask


def _within(first: int, last: int, count: int, what: str) -> range:
    if not 1 <= first <= last <= count:
        raise InputError(f"{what} must lie within 1-{count}, the lower end first.")
    return range(first - 1, last)


def rows_where(condition: str, names: Sequence[str], column: Callable[[int], pd.Series]) -> Array:
    """A mask for ``COLUMN=A,B``, ``!=``, ``<`` and so on. Missing cells only equal NA."""
    parts = _COMPARISON.split(condition)
    if len(parts) < 3:
        raise InputError(f"Cannot read --where {condition!r}. Write it like group=a or 'age>=18'.")
    lookup = _Lookup(names)
    at = next((at for at in range(1, len(parts), 2) if lookup.named("".join(parts[:at]))), 1)
    cells = column(find_column("".join(parts[:at]), names))
    sign, text = parts[at], "".join(parts[at + 1 :]).strip().strip("'\"")
    if cells.dtype.kind == "O" and pd.api.types.infer_dtype(cells) != "integer":
        if sign in _ORDERINGS:
            raise InputError(f"--where {condition!r}: that column is text, so use = or !=.")
        cells = cells.map({each: str(each).strip() for each in cells.dropna().unique()})
        equal = _equal_text(cells, text)
    elif sign in _ORDERINGS:
        return _ORDERINGS[sign](cells, _value(text, cells, condition)).to_numpy()
    else:
        wanted = [each.strip() for each in text.split(",")]
        equal = cells.isin(
            [_value(each, cells, condition) for each in wanted if each not in MISSING]
        )
        equal |= cells.isna() & any(each in MISSING for each in wanted)
    return (~equal & cells.notna() if sign == "!=" else equal).to_numpy()


def _equal_text(cells: pd.Series, text: str) -> pd.Series:
    values = set(cells.dropna().unique())
    whole = plain(text) in map(plain, values)
    equal = pd.Series(False, cells.index)
    for wanted in [text] if whole else map(str.strip, text.split(",")):
        found = {wanted} & values or {each for each in values if plain(each) == plain(wanted)}
        if not found and wanted not in MISSING:
            raise unknown("value", wanted, sorted(values)[:10_000])
        equal |= cells.isin(found) if found else cells.isna()
    return equal


def _value(text: str, cells: pd.Series, condition: str) -> Any:
    value: Any
    if cells.dtype.kind == "M":
        value, form = pd.to_datetime(text, format="ISO8601", errors="coerce"), "2024-01-31"
        value = value.tz_convert(None) if value.tzinfo else value
    else:
        value, form = None if "," in text and has_two_readings(text) else number(text), "1234.5"
    if pd.isna(value):
        raise InputError(f"--where {condition!r}: write {text!r} in the form {form}.")
    return value
