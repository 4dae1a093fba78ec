"""How the rows of a user's file were sampled: what the options say, and what the file shows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from depbench.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from depbench.core.validation import Array
    from depbench.tables.table import Table

SamplingOption = Annotated[
    str,
    typer.Option(
        metavar="[auto|independent|series]", help="How the rows came about; auto looks at them."
    ),
]
TimeOption = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The rows are a series; sort them by this.")
]
GroupsOption = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Rows with the same value are one subject's.")
]


@dataclass(frozen=True)
class RowOptions:
    """The values of --sampling, --time, --groups and --given."""

    sampling: str
    time: str | None
    groups: str | None
    given: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.sampling == "independent" and (self.time or self.groups):
            option = "--time" if self.time else "--groups"
            raise InputError(f"--sampling independent contradicts {option}. Leave out one.")

    def variables(
        self, table: "Table", columns: Sequence[str] | None, **options: bool
    ) -> "pd.DataFrame":
        """The chosen columns; or else all that hold numbers, but for the time and the groups."""
        if not columns:
            named = (_position(table, each) for each in (self.time, self.groups) if each)
            drop = [*table.options.drop, *(f"#{at + 1}" for at in named if at is not None)]
            table = replace(table, options=replace(table.options, drop=drop))
        return table.numbers(columns, **options)

    def without_copies(self, table: "Table") -> "Table":
        """The table without the rows that all its columns together show to be copies."""
        from depbench.inference.copied_rows import original_rows
        from depbench.resampling.repeated_rows import assumed

        undeclared = self.sampling == "auto" and not (self.time or self.groups)
        if not undeclared or (kept := original_rows(table.cells)) is None:
            return table
        table.notes.append(f"{assumed(len(table.cells), len(kept))}.")
        return replace(table, cells=table.cells.iloc[kept])

    def arguments(self, tables: "Sequence[Table]", *sides: "pd.DataFrame") -> dict[str, Any]:
        """The arguments of the same names, for x and y or for the one table of a screen."""
        from depbench.tables.subjects import labels

        found: dict[str, Any] = {"sampling": self.sampling, "time": None, "groups": None}
        if self.groups:
            found["groups"] = labels(*_locate(tables, self.groups))
        if self.time:
            found["time"] = _times(*_locate(tables, self.time))
        elif self.sampling != "independent":
            found |= _sorted_dates(tables, found["groups"])
        if self.given:
            found["given"] = _holder(tables, self.given[0].split(",")[0]).numbers(self.given)
        if self.sampling == "auto" and not self.groups:
            _check_no_subjects(tables, sides, found.get("given", ()))
            if found["sampling"] == "auto" and found["time"] is None:
                found |= _sorted_table(tables[0], sides)
        return found


def _position(table: "Table", column: str) -> int | None:
    try:
        return table.find(column)
    except InputError:
        return None


def _holder(tables: "Sequence[Table]", column: str) -> "Table":
    return next((each for each in tables if _position(each, column) is not None), tables[0])


def _locate(tables: "Sequence[Table]", column: str) -> "tuple[Table, int]":
    """The first of the tables that has the column, and its position there."""
    from depbench.tables.table import errors_about

    table = _holder(tables, column)
    with errors_about(table.path):
        return table, table.find(column)


def _times(table: "Table", position: int) -> "pd.Series":
    kept = replace(table, options=replace(table.options, drop=()))
    return kept.numbers(f"#{position + 1}", categories=False).iloc[:, 0]


def _sorted_dates(tables: "Sequence[Table]", groups: "pd.Series | None") -> dict[str, Any]:
    """The arguments that a sorted column of dates or years implies, which is noted."""
    from depbench.inference.timestamps import is_sorted

    for table in tables:
        for column, is_certain in _date_columns(table):
            known = column.notna().to_numpy()
            codes: Array | None = None if groups is None else groups.factorize()[0][known]
            if is_sorted(column[known].to_numpy(), codes):
                table.notes.append(f"Column {column.name!r} is sorted, so the order is time.")
                return {"time": column} if is_certain and known.all() else {"sampling": "series"}
    return {}


def _sorted_table(table: "Table", sides: "Sequence[pd.DataFrame]") -> dict[str, Any]:
    """The argument that follows if the file is merely sorted by a column, which is noted."""
    from depbench.inference.sort_key import assumed, sort_key

    tested = [column for side in sides for _, column in side.items()]

    def columns() -> "Iterator[pd.Series]":
        for at, name in enumerate(table.names):
            with suppress(InputError):  # A fault in a column that nobody asked for does no harm.
                yield table.values(at).rename(name)
        yield from (each for each in tested if each.name not in table.names)

    if (key := sort_key(columns(), tested)) is None:
        return {}
    table.notes.append(f"The rows count as independent: {assumed(key)}.")
    return {"sampling": "independent"}


def _date_columns(table: "Table") -> "Iterator[tuple[pd.Series, bool]]":
    """Each column of dates or years, and whether it has only this reading."""
    from depbench.tables.notation import DATE

    for at, (name, dtype) in enumerate(table.cells.dtypes.items()):
        if dtype.kind not in "MO" and str(name).lower() != "year":
            continue
        first = table.cells.iloc[:, at].dropna().head(5).astype(str).str.strip()
        if dtype.kind in "MO" and not any(map(DATE.fullmatch, first)):
            continue
        for attempt, order in enumerate((table.options.dates, "dmy", "mdy")):
            try:
                column = replace(table, options=replace(table.options, dates=order)).values(at)
            except InputError:  # A fault in a column that nobody asked for does no harm.
                continue
            if column.dtype.kind == "M" or (dtype.kind in "iuf" and column.is_unique):
                yield column.rename(name), not attempt
            if not attempt:
                break


def _check_no_subjects(
    tables: "Sequence[Table]", sides: "Sequence[pd.DataFrame]", given: Any
) -> None:
    """Ask for --groups if both variables, or two columns of a screen, follow repeated subjects."""
    from depbench.tables.subjects import follows, repeated_subjects

    for table in tables:
        for subjects in (each for each in repeated_subjects(table) if each.name not in given):
            name = subjects.name
            others = [side.drop(columns=name, errors="ignore") for side in sides]
            counts = [0 if side.empty else follows(side, subjects).sum() for side in others]
            if min(counts) and sum(counts) > 1 and not _are_copies(others, subjects):
                raise InputError(
                    f"{table.path}: Column {name!r} looks like {subjects.nunique():,} subjects "
                    f"with {subjects.count():,} rows among them, and the variables differ from "
                    f"one to the next. Pass --groups {_typed(str(name))} if rows of one subject "
                    "belong together, or --sampling independent if they do not."
                )


def _are_copies(sides: "Sequence[pd.DataFrame]", subjects: "pd.Series") -> bool:
    """Whether each subject's rows are copies of one, which the analysis removes itself."""
    count, rows = subjects.nunique(), [side[subjects.notna()].drop_duplicates() for side in sides]
    is_constant = all((side.groupby(subjects).nunique() <= 1).all(axis=None) for side in sides)
    return count >= 30 and is_constant and all(len(each) == count for each in rows)


def _typed(name: str) -> str:
    return name if name.isidentifier() else f'"{name}"'
