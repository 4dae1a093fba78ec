"""Finding the columns in which two tables hold the same IDs."""

import math
import re
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from depbench.core.errors import InputError
from depbench.tables.column_parsing import as_texts
from depbench.tables.column_selection import folded

AUTOMATIC = re.compile(r"(?i)#1|unnamed: 0|\.\.\.1|index|row[ ._]?(names?)?")
_NAME = re.compile(r"(?i)(.+[ ._])?id|(subject|patient|participant|sample)[ ._]?(id|no|name)?")
_EDGE = 50  # Numbers under any other name are tried in this many columns at each end.


class _Column(NamedTuple):
    at: int
    name: str
    ids: pd.Series
    values: set[str]
    distinct: bool
    plain: bool
    """Whether it is text or named like an ID. Other numbers may be measurements."""


def as_ids(column: pd.Series) -> pd.Series:
    """Cells as texts that agree whatever their letter case or type: 7, 7.0 and "7" do."""
    texts = column.astype(object).map(lambda x: folded(str(x)), na_action="ignore")
    return as_texts(texts.reset_index(drop=True)).str.removesuffix(".0")


def first_count(ids: pd.Series) -> int | None:
    """0 or 1 if the IDs only count the rows from there, as those of pandas and R do."""
    return next((k for k in (0, 1) if all(x == str(at) for at, x in enumerate(ids, k))), None)


def matching_ids(first: pd.DataFrame, second: pd.DataFrame) -> list[tuple[int, int]]:
    """The positions of the pairs of columns that have the best claim to hold the same IDs."""
    pairs = list(product(_candidates(first), _candidates(second)))
    claims: dict[tuple[bool, int], list[tuple[int, int]]] = {}
    for a, b in pairs:
        shared, plain = len(a.values & b.values), a.plain + b.plain
        # Two columns of distinct measurements share k values less than once in 2^k.
        most = 2 * shared >= min(len(a.values), len(b.values))
        most &= plain == 2 or shared > math.log2(100 * len(pairs))
        alike = plain == 2 and a.name == b.name and (shared or _NAME.fullmatch(a.name))
        if (most or alike) and {first_count(a.ids), first_count(b.ids)} != {0, 1}:
            claims.setdefault((a.distinct and b.distinct, plain), []).append((a.at, b.at))
    if len(claims.get((True, 0), ())) > 3:  # So many match only in tables of ranks.
        del claims[True, 0]
    return claims[max(claims)] if claims else []


def is_doubtful(a: pd.Series, b: pd.Series) -> bool:
    """Whether matching columns may be measurements: numbers, partly shared, not named as IDs."""
    if a.dtype.kind not in "iuf" or any(_NAME.fullmatch(str(each.name)) for each in (a, b)):
        return False
    return max(a.isin(b).mean(), b.isin(a).mean()) < 0.9


def check_ids(x: Any, y: Any, names: tuple[str, str] = ("x", "y"), *, alike: bool = False) -> None:
    """Refuse DataFrames whose ID columns disagree, unless one named index pairs their rows.

    With ``alike``, only columns of one name count, since x and y may be parts of one table.
    """
    if not (isinstance(x, pd.DataFrame) and isinstance(y, pd.DataFrame)):
        return
    if any(x.index.names) and x.index.equals(y.index):
        return
    x, y = (k.reset_index(allow_duplicates=True) if any(k.index.names) else k for k in (x, y))
    for a, b in matching_ids(x, y):
        (first, second), left, right = names, x.columns[a], y.columns[b]
        if alike and not (isinstance(left, str) and folded(left) == folded(str(right))):
            continue
        if not as_ids(x.iloc[:, a]).equals(as_ids(y.iloc[:, b])):
            raise InputError(
                f"{first}[{left!r}] and {second}[{right!r}] hold IDs that do not agree row by row. "
                f"To join them, use {first}.set_index({left!r}).align({second}.set_index({right!r})"
                f", join='inner', axis=0). If they are measurements, pass {second}.to_numpy()."
            )


def _candidates(frame: pd.DataFrame) -> list[_Column]:
    """The columns of text, dates or whole numbers that are nearly distinct or named like IDs."""
    found, width = [], frame.shape[1]
    for at, (name, dtype) in enumerate(frame.dtypes.items() if width > 1 else ()):
        named = bool(_NAME.fullmatch(name := folded(str(name))))
        plain = named or dtype.kind == "O" or (dtype.kind == "M" and at == 0)
        if not plain and (dtype.kind not in "iufM" or _EDGE <= at < width - _EDGE):
            continue
        if (column := frame.iloc[:, at]).dtype.kind == "f" and (column.dropna() % 1).any():
            continue
        if (distinct := column.nunique() > 0.9 * len(column)) or named:
            ids = as_ids(column)
            if not AUTOMATIC.fullmatch(name) or first_count(ids) is None:
                found.append(_Column(at, name, ids, set(ids.dropna()), distinct, plain))
    return found
