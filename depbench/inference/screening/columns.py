"""From a user's table to named columns of numbers and categories."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from depbench.core.categories import kind_of
from depbench.core.detector import Detector
from depbench.core.errors import InputError, unknown
from depbench.core.labels import Unusable, coded, decoded
from depbench.core.sample import Kind, Levels
from depbench.core.validation import Array, as_view, read_only
from depbench.inference.screening.signs import Signs


@dataclass(frozen=True)
class Columns:
    names: list[Any]
    values: Array
    """Of shape (columns, rows), with NaN for an empty cell."""
    levels: list[Levels | None]
    """The labels of each column whose values are codes."""
    reasons: dict[str, str]
    """The columns that were left out, each with a sentence that says why."""
    places: Array
    """Their numbers in the whole table, of which these may be a few."""
    signs: Signs

    @property
    def left_out(self) -> list[str]:
        return list(self.reasons)

    @cached_property
    def kinds(self) -> list[Kind]:
        return list(map(kind_of, self.levels))

    @cached_property
    def present(self) -> Array:
        return ~np.isnan(self.values)

    def only(self, chosen: Array) -> "Columns":
        """The columns at these positions."""
        names, levels = ([each[k] for k in chosen.tolist()] for each in (self.names, self.levels))
        signs = Signs(*(each[chosen] for each in self.signs))
        return Columns(
            names, read_only(self.values[chosen]), levels, {}, self.places[chosen], signs
        )

    def frame(self) -> pd.DataFrame:
        """The columns as a table again, with labels in place of codes."""
        frame = pd.DataFrame(self.values.T, columns=self.names)
        for at, levels in enumerate(self.levels):
            if levels:
                frame.isetitem(at, decoded(self.values[at], levels))
        return frame

    def position(self, name: Hashable) -> int:
        spelt = [str(each) for each in self.names]
        if str(name) in self.reasons:
            raise InputError(self.reasons[str(name)])
        if str(name) not in spelt:
            raise unknown("column", name, spelt)
        return spelt.index(str(name))


def as_frame(table: Any) -> pd.DataFrame:
    try:
        if isinstance(table, Mapping):
            return pd.DataFrame({name: _labelled(column) for name, column in table.items()})
        return pd.DataFrame(_labelled(table))
    except (ValueError, TypeError) as error:
        raise InputError(
            f"Cannot read this {type(table).__name__} as a table ({error}). Pass a DataFrame, "
            "an array of shape (rows, columns), or a mapping from names to columns of one length."
        ) from None


def take_labels(frame: pd.DataFrame, time: Any, groups: Any) -> tuple[pd.DataFrame, Any, Any]:
    """The table, times and groups, where either may have been given as the name of a column."""
    spelt, labels, taken = [str(each) for each in frame.columns], [], set()
    for given in time, groups:
        if isinstance(given, str | int):
            if str(given) not in spelt:
                raise unknown("column", given, spelt)
            taken.add(place := spelt.index(str(given)))
            given = frame.iloc[:, place]
        labels.append(given)
    if taken:
        frame = frame.iloc[:, [k for k in range(len(spelt)) if k not in taken]]
    return frame, labels[0], labels[1]


def read_columns(frame: pd.DataFrame, detector: Detector | None = None) -> Columns:
    """The columns of numbers, and those of categories unless the detector cannot take them."""
    read, reasons = {}, {}
    # A Series costs more to make than its column does to read.
    are_floats = set(frame.dtypes) == {np.dtype(float)}
    columns = frame.to_numpy().T if are_floats else (column for _, column in frame.items())
    for name, column in zip(distinct_names(list(frame.columns)), columns, strict=True):
        try:
            read[name] = _read(column, f"The column {name!r}", detector)
        except Unusable as reason:
            reasons[str(name)] = str(reason)
    if len(read) < 2:
        why = "".join(f" {each}" for each in list(reasons.values())[:3])
        raise InputError(f"Screening needs two columns, and found {len(read)}.{why}")
    values, levels = zip(*read.values(), strict=True)
    return Columns(
        list(read),
        read_only(np.stack(values)),
        list(levels),
        reasons,
        np.arange(len(read)),
        Signs.none(len(read)),
    )


def _labelled(data: Any) -> Any:
    """xarray's objects as those of pandas, so that their rows are paired by label."""
    return data.to_pandas() if hasattr(data, "to_pandas") else data


def distinct_names(labels: list[Any]) -> list[Any]:
    """Whole numbers stay as they are. Otherwise names are text, and a second x is "x (2)"."""
    if all(type(each) is int for each in labels) and len(set(labels)) == len(labels):
        return labels
    taken, seen = set(map(str, labels)), Counter[str]()
    names = []
    for label in map(str, labels):
        seen[label] += 1
        while seen[label] > 1 and f"{label} ({seen[label]})" in taken:
            seen[label] += 1
        names.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return names


def _read(column: Any, name: str, detector: Detector | None) -> tuple[Array, Levels | None]:
    """A column's numbers or codes, and its labels."""
    if column.dtype.kind in "Ob" and (found := coded(column, name)):
        if len(found[1].names) == 1 and not found[1].ordered:
            raise Unusable(f"{name} holds the same text throughout.")
        if detector and not detector.categories and found[1].kind == "category":
            raise Unusable(f"{name} holds categories. {detector.without_categories}")
        return found
    if column.dtype.kind == "O" and 2 * sum(map(_is_value, column.dropna())) < column.count():
        raise Unusable(f"{name} holds objects that are neither numbers nor labels.")
    return as_view(column, name, allow_missing=True)[:, 0], None


def _is_value(cell: Any) -> bool:
    return isinstance(cell, Number | np.bool_ | np.datetime64 | date)
