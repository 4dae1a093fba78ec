"""A file's table. Columns are parsed when asked for, so a fault in another one does no harm."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from depbench.core.errors import InputError
from depbench.tables.categories import as_category, holds_labels
from depbench.tables.column_parsing import CellError, as_texts, is_text, parse_column
from depbench.tables.column_selection import find_columns, finds, folded
from depbench.tables.notation import BOUNDS, LABELS, SURELY_MISSING, number
from depbench.tables.options import ReadOptions

_MOST_NOTED = 20
_BEYOND = {True: "the lowest value", False: "the highest value"}


@contextmanager
def errors_about(path: Path, notes: Sequence[str] = ()) -> Iterator[None]:
    """Name the file in any InputError, and add the notes that may explain it."""
    try:
        yield
    except InputError as error:
        raise InputError("\nNote: ".join([f"{path}: {error}", *notes])) from None


@dataclass
class Table:
    """All columns of a file. `numbers` gives those to analyse, and `values` any single one."""

    path: Path
    options: ReadOptions
    cells: pd.DataFrame
    """The cells, with text unparsed. The index counts the rows that are not empty, from 1."""
    lines: pd.Series
    """For each row of ``cells``, its row number in the file."""
    span: range
    """The file's row numbers below the column names, those of empty rows included."""
    decimal: str | None
    """The decimal mark, if the user or the file's first rows have settled it."""
    notes: list[str]
    """Sentences that tell the user what was left out or assumed."""
    label: int | None = None
    """The position of the column that holds the row names."""
    keys: Sequence[int] = ()
    """The positions of the columns by which its rows were joined to another table's."""
    gaps: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The words that were read as missing numbers, by the file's row and the column's position."""

    @property
    def names(self) -> list[str]:
        return self.cells.columns.tolist()

    def find(self, spec: str) -> int:
        """The position of the one column that a user has named."""
        if len(found := find_columns(spec, self.names)) > 1:
            raise InputError(f"{spec!r} is {len(found)} columns, where one is needed.")
        return found[0]

    def has(self, spec: str) -> bool:
        return finds(spec, self.names)

    def is_text(self, position: int) -> bool:
        return is_text(self.cells.iloc[:, position], self.options)

    def values(self, position: int) -> pd.Series:
        """One column as numbers, dates, categories or text, with its missing cells empty."""
        if (values := self._parsed(position)) is not None:
            return values
        if (cells := self.cells.iloc[:, position]).dtype != "category":
            cells = as_texts(cells)
        return cells.mask(cells.isin({*(self.options.missing - LABELS), *self.options.na}))

    def marks(self, names: pd.Index) -> pd.DataFrame:
        """Of these columns' cells, only limits such as <0.5 and doubtful words for a gap."""
        cells = self.cells[names].select_dtypes(["object", "string"]).astype(object)
        words = self.options.missing - SURELY_MISSING
        texts = {x for x in pd.unique(cells.to_numpy().ravel()) if isinstance(x, str)}
        texts = {x for x in texts if x.strip() in words or x.strip().startswith(BOUNDS)}
        return cells.where(cells.isin(texts - SURELY_MISSING - {*self.options.na}))

    def numbers(
        self,
        columns: str | Sequence[str] | None = None,
        *,
        keep_empty: bool = False,
        categories: bool = True,
    ) -> pd.DataFrame:
        """The chosen columns, or else all but IDs and free text, which are noted."""
        with errors_about(self.path, self.notes):
            ids = [at for at in dict.fromkeys([self.label, *self.keys]) if at is not None]
            dropped = find_columns(self.options.drop, self.names)
            chosen = find_columns(columns, self.names) if columns else range(len(self.names))
            kept = [at for at in chosen if at not in dropped and (columns or at not in ids)]
            frame, text = self._parse(kept, categories)
            if columns and text:
                example = self.cells[text[0]].dropna().iloc[0]
                raise InputError(
                    f"Column {text[0]!r} holds text, such as {example!r}, where numbers"
                    f"{', dates or labels that repeat' if categories else ' or dates'} are needed. "
                    "--where selects rows by it."
                )
            self._check_finite(frame)
            empty = list(frame.columns[frame.isna().all()])
            if columns and empty and not keep_empty:
                raise InputError(f"Column {empty[0]!r} has no values.")
            if len(empty) == frame.shape[1]:
                raise InputError(
                    f"No column of numbers is left among {listed(self.names)}. "
                    "If those are not its columns, pass --sep, --header or --transpose."
                )
        empty = [] if keep_empty else empty
        labels = [] if columns else [self.names[at] for at in ids]
        for kind, names in {"row names": labels, "text": text, "empty": empty}.items():
            if names:
                self.notes.append(f"Left out as {kind}: {listed(names)}.")
        gaps = self.gaps.reindex(
            self.lines[frame.index], columns=self.gaps.columns.intersection(kept)
        )
        gaps = gaps.set_axis(frame.index).rename(columns=dict(enumerate(self.names)))
        self._note_marks(gaps.join(self.marks(frame.select_dtypes(exclude="category").columns)))
        self._note_spellings(frame.select_dtypes("category"))
        return frame.drop(columns=empty)

    def _note_spellings(self, labelled: pd.DataFrame) -> None:
        """Labels such as North and NORTH are not merged, since AA and aa may be two genotypes."""
        doubtful = []
        for name, column in labelled.items():
            forms = {label: folded(label) for label in map(str, column.cat.categories)}
            counts = Counter(forms.values())
            if twins := [label for label, form in forms.items() if counts[form] > 1]:
                doubtful.append(f"{listed(twins, 4)} in {name!r}")
        if doubtful:
            more = f"; and so in {len(doubtful) - 3:,} more" * (len(doubtful) > 3)
            self.notes.append(
                "Kept apart, though they differ only in case, spacing or Unicode form: "
                f"{'; '.join(doubtful[:3])}{more}."
            )

    def _note_marks(self, marks: pd.DataFrame) -> None:
        for text in pd.Series(marks.to_numpy().ravel()).value_counts().index[:_MOST_NOTED]:
            found, word = marks == text, text.strip()
            meaning = "missing" if word in self.options.missing else _BEYOND[word[0] in BOUNDS[:2]]
            self.notes.append(
                f"Took {word!r} as {meaning} in {found.any(axis=1).sum():,} of {len(marks):,} "
                f"rows, in {listed(list(marks.columns[found.any()]), 5)}."
                + " If it means zero, write 0."
                * (meaning == "missing")
            )

    def _parsed(self, position: int) -> pd.Series | None:
        """One column as numbers or dates, or None if it is text."""
        cells = self.cells.iloc[:, position]
        try:
            values = parse_column(cells, self.options, self.decimal)
        except CellError as error:
            if holds_labels(cells, self.options):
                return None
            raise self._cell_error(str(cells.name), error.row, error.cell, str(error)) from None
        # A code for missing values, such as -999, also stands for -999.0.
        codes = [number(x, self.decimal or "." if "," in x else ".") for x in self.options.na]
        return None if values is None else values.mask(values.isin({*codes} - {None}))

    def _parse(self, positions: list[int], categories: bool) -> tuple[pd.DataFrame, list[str]]:
        """Those of these columns that can be analysed, and the names of the others."""
        frame, text = self.cells.iloc[:, positions], []
        for at, (name, dtype) in enumerate(frame.dtypes.items()):
            if dtype.kind != "O" and not self.options.na:
                continue
            if (values := self._parsed(positions[at])) is None:
                if categories and (labels := as_category(self.values(positions[at]))) is not None:
                    frame.isetitem(at, labels)
                else:
                    text.append(name)
            elif values.dtype.kind != "O":
                frame.isetitem(at, values)
            elif values.notna().all() and values.abs().max() < 2**63:
                frame.isetitem(at, values.astype(np.int64))
            else:  # Long integers that no integer type holds are counted from their least.
                frame.isetitem(at, (values - values.dropna().min()).astype(float))
        return frame.drop(columns=text), text

    def _check_finite(self, frame: pd.DataFrame) -> None:
        inexact = frame.select_dtypes(["floating", "complexfloating"])
        for row, at in np.argwhere(np.isinf(inexact.to_numpy(na_value=0))):
            cell = str(inexact.iloc[row, at])
            problem = f"Only finite numbers can be analysed; --na={cell} counts it as missing."
            raise self._cell_error(inexact.columns[at], frame.index[row], cell, problem)

    def _cell_error(self, name: str, row: int, cell: str, problem: str) -> InputError:
        line = "" if self.lines[row] == row else f" (row {self.lines[row]} of the file)"
        return InputError(f"Column {name!r} has {cell[:60]!r} in data row {row}{line}. {problem}")


def numbered(cells: pd.DataFrame, names: Sequence[str]) -> tuple[pd.DataFrame, pd.Series]:
    """A table's ``cells`` and ``lines``, from cells that are indexed by their rows in the file.

    A name that is empty or repeated gets its position, as in ``x #3``.
    """
    counts = Counter(names := [" ".join(str(name).split()) for name in names])
    names = [x if x and counts[x] == 1 else f"{x} #{at}".lstrip() for at, x in enumerate(names, 1)]
    index = pd.RangeIndex(1, len(cells) + 1)
    return cells.set_axis(index).set_axis(names, axis=1), pd.Series(cells.index, index)


def listed(names: Sequence[str], most: int = 20) -> str:
    """The first names in quotes, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
