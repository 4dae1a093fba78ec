"""Pairing the rows of two files that hold the same samples."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from depbench.core.errors import InputError, unknown
from depbench.core.validation import Array
from depbench.tables.column_parsing import as_texts
from depbench.tables.ids import AUTOMATIC, as_ids, first_count, is_doubtful, matching_ids
from depbench.tables.row_selection import select_rows
from depbench.tables.table import Table, listed, numbered

_BY_POSITION = "--row-names none to pair the rows by position"


def pair_rows(first: Table, second: Table) -> list[Table]:
    """Both tables with their rows in step, and only those that ``rows`` and ``where`` choose.

    Rows are joined by their IDs, in the first table's order, or by position if there are none.
    """
    first.keys, second.keys = _stated_keys(first, second) or _found_keys(first, second)
    if first.keys:
        second = _joined(first, second)
    elif _empty_rows_are_samples(first, second):
        positions = _positions(first).union(_positions(second))
        first, second = _with_empty_rows(first, positions), _with_empty_rows(second, positions)
    return select_rows(first, second)


def check_no_shared_column(x: pd.DataFrame, y: pd.DataFrame) -> None:
    """Refuse a column that both files hold, such as a label: it would count as a component."""

    def fingerprints(frame: pd.DataFrame) -> dict[int, str]:
        numbers = frame.select_dtypes(["number", "bool"])
        columns = {name: each.to_numpy(complex) for name, each in numbers.items()}
        # Counted from the least, since one file may number its rows from 0 and the other from 1.
        return {
            hash((values - np.nanmin(values)).tobytes()): str(name)
            for name, values in columns.items()
            if numbers[name].nunique() > 1
        }

    right = fingerprints(y)
    for key, name in fingerprints(x).items():
        if key in right:
            raise InputError(
                f"Column {name!r} of the first file repeats column {right[key]!r} of the second, "
                "which alone makes a correlation of 1. Leave it out with --drop (a name, a "
                "position or 'last'), or choose the columns with --x and --y."
            )


def _stated_keys(first: Table, second: Table) -> tuple[list[int], list[int]] | None:
    """The columns of --on, of which each file takes those that it has, or of --row-names."""
    if not (on := first.options.on):
        labels = [[] if each.label is None else [each.label] for each in (first, second)]
        return (labels[0], labels[1]) if first.options.row_names else None
    left, right = [], []
    for spec in (x for each in on for x in ([each] if first.has(each) else each.split(","))):
        a, b = spec.split("=", 1) if "=" in spec and not first.has(spec) else (spec, spec)
        if not (first.has(a) or second.has(b)):
            raise unknown("column", a, [*first.names, *second.names])
        left += [first.find(a)] if first.has(a) else []
        right += [second.find(b)] if second.has(b) else []
    if len(left) != len(right):
        raise InputError("--on needs the ID column of each file, as in --on subject=patient.")
    return left, right


def _found_keys(first: Table, second: Table) -> tuple[list[int], list[int]]:
    frames = _readable(first), _readable(second)
    pairs = matching_ids(*frames)
    if not pairs and first.label is not None and second.label is not None:
        left, right = (as_ids(frame.iloc[:, 0]) for frame in frames)
        counting = None not in (first_count(left), first_count(right))
        if counting and all(AUTOMATIC.fullmatch(each.names[0]) for each in (first, second)):
            return [], []
        if not left.equals(right):
            raise _unmatched(first, second, left, right)
        pairs = [(0, 0)]
    pairings = {
        _partners(as_ids(frames[0].iloc[:, a]), as_ids(frames[1].iloc[:, b])).tobytes()
        for a, b in (pairs if pairs[1:] else ())
    }
    doubtful = any(is_doubtful(frames[0].iloc[:, a], frames[1].iloc[:, b]) for a, b in pairs[:1])
    if len(pairings) > 1 or doubtful:
        choices = listed([f"{first.names[a]}={second.names[b]}" for a, b in pairs], 3)
        problem = "may or may not be IDs" if doubtful else "are IDs that disagree"
        raise InputError(f"The columns {choices} {problem}. Pass --on with one, or {_BY_POSITION}.")
    return [a for a, _ in pairs[:1]], [b for _, b in pairs[:1]]


def _readable(table: Table) -> pd.DataFrame:
    """The columns' values, or their cells where those are faulty, as IDs such as 12b are."""
    frame = table.cells.copy(deep=False)
    for at in (at for at, each in enumerate(table.cells.dtypes) if each.kind == "O"):
        with suppress(InputError):
            frame.isetitem(at, table.values(at))
    return frame


def _partners(left: pd.Series, right: pd.Series) -> Array:
    """For each ID on the right, the position of its first occurrence on the left, or -1."""
    known = pd.Series(left.index, left)[(left.notna() & ~left.duplicated()).to_numpy()]
    return known.reindex(right, fill_value=-1).to_numpy()


def _joined(first: Table, second: Table) -> Table:
    """The second table with each row numbered as its partner is, and the others above those."""
    tables, ids = (first, second), []
    for table in tables:
        keys = replace(table, cells=table.cells.iloc[:, table.keys])
        start, *rest = (as_ids(each) for _, each in _readable(keys).items())
        ids.append(start.str.cat(rest, sep=", ") if rest else start)
    if ids[0].equals(ids[1]):
        return second
    for table, own, other in zip(tables, ids, ids[::-1], strict=True):
        written = as_texts(table.cells.iloc[:, table.keys[0]]).to_numpy(object, na_value="")
        if not (paired := own.notna() & own.isin(other)).any():
            raise _unmatched(first, second, *ids)
        if len(repeated := written[paired & own.duplicated()]):
            raise InputError(
                f"{table.path}: Column {table.names[table.keys[0]]!r} repeats the ID "
                f"{repeated[0]!r}, so its partner is unclear. Correct it, name the columns that "
                f"tell the rows apart, as in --on subject,visit, or pass {_BY_POSITION}."
            )
        note = f"Joined by {listed([table.names[at] for at in table.keys])}."
        if alone := list(written[~paired]):
            note += f" Without a partner, and left out: {len(alone):,} of {len(own):,} rows"
        table.notes.append(note + f" ({listed(alone, 10)})." * bool(alone))
    partners = _partners(*ids) + 1
    index = np.where(partners, partners, len(first.cells) + (partners == 0).cumsum())
    return replace(second, cells=second.cells.set_axis(index), lines=second.lines.set_axis(index))


def _unmatched(first: Table, second: Table, left: pd.Series, right: pd.Series) -> InputError:
    return InputError(
        f"The IDs differ: {first.path} has {listed(list(left), 3)}, and {second.path} has "
        f"{listed(list(right), 3)}. Name the columns to join by with --on, or pass {_BY_POSITION}."
    )


def _empty_rows_are_samples(first: Table, second: Table) -> bool:
    """Whether empty rows are samples without values, and not merely spacing."""
    left, right = _positions(first), _positions(second)
    same_count = len(left) == len(right)
    in_step = max(left[-1], right[-1]) < min(len(first.span), len(second.span))
    meaning = first.options.empty_rows
    if meaning is None and same_count and in_step and not np.array_equal(left, right):
        raise InputError(
            f"{first.path} and {second.path} have empty rows in different places. Pass "
            "--empty-rows missing if those are samples without values, or --empty-rows skip "
            "if they only space the file."
        )
    if same_count and meaning != "missing":
        return False
    if (in_step and meaning == "missing") or (left[-1] == right[-1] and meaning is None):
        return True
    raise _uneven(first, second)


def _positions(table: Table) -> pd.Index:
    return pd.Index(table.lines - table.span.start)


def _with_empty_rows(table: Table, positions: pd.Index) -> Table:
    """The table with a row of missing values at each of these positions that it lacks."""
    # As objects, long integers keep their digits beside the new gaps.
    exact = dict.fromkeys(table.cells.select_dtypes(["integer", "bool"]), object)
    cells = table.cells.astype(exact).set_axis(table.lines).reindex(positions + table.span.start)
    cells, lines = numbered(cells, table.names)
    return replace(table, cells=cells, lines=lines)


def _uneven(first: Table, second: Table) -> InputError:
    return InputError(
        f"{first.path} has {len(first.cells):,} rows of data and {second.path} has "
        f"{len(second.cells):,}. Rows are paired samples, so both need the same ones; "
        "if samples are in columns, pass --transpose."
    )
