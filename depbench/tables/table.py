"""A file's table. Columns are parsed when asked for, so a fault in another one does no harm."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from depbench.core.errors import InputError
from depbench.tables.cells import MISSING, number
from depbench.tables.columns import find_column, find_columns
from depbench.tables.options import ReadOptions
from depbench.tables.parsing import BadCell, is_text, parse_column


@contextmanager
def about(path: Path, notes: Sequence[str] = ()) -> Iterator[None]:
    """Name the file in any message, and add the notes that may explain it."""
    try:
        yield
    except InputError as error:
        raise InputError("\nNote: ".join([f"{path}: {error}", *notes])) from None


@dataclass
class Table:
    path: Path
    options: ReadOptions
    cells: pd.DataFrame
    """Indexed by the data rows, counted from 1 without the empty ones."""
    lines: pd.Series
    """Each data row's row in the file."""
    span: range
    """The rows of the file below the names, empty ones included."""
    decimal: str | None
    notes: list[str] = field(default_factory=list)
    label: int | None = None
    """The position of the row names."""

    @property
    def names(self) -> list[str]:
        return self.cells.columns.tolist()

    def numbers(
        self, columns: str | Sequence[str] | None = None, *, keep_empty: bool = False
    ) -> pd.DataFrame:
        """The chosen columns, or else all that hold numbers or dates; the rest are noted."""
        with about(self.path, self.notes):
            dropped = find_columns(self.options.drop, self.names)
            chosen = find_columns(columns, self.names) if columns else range(len(self.names))
            kept = [at for at in chosen if at not in dropped and (columns or at != self.label)]
            frame = self.cells.iloc[:, kept]
            text = self._parse(frame)
            if columns and text:
                raise InputError(
                    f"Column {text[0]!r} holds text, such as {frame[text[0]].dropna().iloc[0]!r}; "
                    "only numbers and dates can be analysed. --where selects rows by it."
                )
            frame = self._finite(frame.drop(columns=text))
            empty = list(frame.columns[frame.isna().all()])
            if columns and empty and not keep_empty:
                raise InputError(f"Column {empty[0]!r} has no values.")
            if len(empty) == frame.shape[1]:
                raise InputError(
                    f"No column of numbers is left among {listed(self.names)}. "
                    "If those are not its columns, pass --sep, --header or --transpose."
                )
        empty = [] if keep_empty else empty
        labels = [] if columns or self.label is None else [self.names[self.label]]
        for kind, names in {"row names": labels, "text": text, "empty": empty}.items():
            if names:
                self.notes.append(f"Left out as {kind}: {listed(names)}.")
        return frame.drop(columns=empty)

    def column(self, position: int) -> pd.Series | None:
        """One column as numbers or dates; None if it is text."""
        cells = self.cells.iloc[:, position]
        try:
            values = parse_column(cells, self._missing, self.decimal, self.options.dates)
        except BadCell as error:
            raise self._located(str(cells.name), error) from None
        return None if values is None else values.mask(values.isin(self._codes))

    def values(self, position: int) -> pd.Series:
        """One column as numbers, dates or text."""
        values = self.column(position)
        return self.cells.iloc[:, position] if values is None else values

    def is_text(self, position: int) -> bool:
        return is_text(self.cells.iloc[:, position], self._missing)

    def find(self, spec: str) -> int:
        return find_column(spec, self.names)

    @property
    def _missing(self) -> frozenset[str]:
        return MISSING | {*self.options.na}

    @property
    def _codes(self) -> list[float]:
        """The numbers that stand for a missing value, such as -999."""
        mark = self.decimal or "."
        codes = (number(each, mark if "," in each else ".") for each in self.options.na)
        return [code for code in codes if code is not None]

    def _parse(self, frame: pd.DataFrame) -> list[str]:
        """Parse in place the columns that need it, and name those that are text."""
        text = []
        for at, (name, dtype) in enumerate(frame.dtypes.items()):
            if dtype.kind != "O" and not self._codes:
                continue
            if (values := self.column(self.cells.columns.get_loc(name))) is None:
                text.append(name)
            elif values.dtype.kind != "O":
                frame.isetitem(at, values)
            elif values.notna().all() and values.abs().max() < 2**63:
                frame.isetitem(at, values.astype(np.int64))
            else:  # Long integers that no integer type holds are counted from their least.
                frame.isetitem(at, (values - values.dropna().min()).astype(float))
        return text

    def _finite(self, frame: pd.DataFrame) -> pd.DataFrame:
        inexact = frame.select_dtypes(["floating", "complexfloating"])
        for row, at in np.argwhere(np.isinf(inexact.to_numpy(na_value=0)))[:1]:
            value = str(inexact.iloc[row, at])
            problem = f"Only finite numbers can be analysed; --na={value} counts it as missing."
            raise self._located(inexact.columns[at], BadCell(frame.index[row], value, problem))
        return frame

    def _located(self, name: str, error: BadCell) -> InputError:
        line = int(self.lines[error.row])
        where = f"data row {error.row}" + (
            "" if line == error.row else f" (row {line} of the file)"
        )
        return InputError(f"Column {name!r} has {error.value[:60]!r} in {where}. {error}")


def distinct(names: Sequence[str]) -> list[str]:
    """Names on one line each; an empty or repeated one gets its position, as in ``x #3``."""
    names = [" ".join(str(name).split()) for name in names]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} #{at}".lstrip()
        for at, name in enumerate(names, 1)
    ]


def listed(names: Sequence[str], most: int = 20) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
