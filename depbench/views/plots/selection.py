"""The part of a study's results that one figure shows."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from depbench.core.errors import InputError, unknown
from depbench.core.task import LEVEL
from depbench.results.masks import count_true, is_finished
from depbench.results.results import Names as Names
from depbench.results.results import Results
from depbench.results.schema import followers, grid_axes, with_followers
from depbench.results.scores import score_of, task_of
from depbench.support.wording import number
from depbench.views.drawing.chart import Chart, Place, tall_enough
from depbench.views.drawing.markup import literal
from depbench.views.drawing.quantities import with_interval
from depbench.views.drawing.style import Look, highlighted, looks, told_apart_in_grey
from depbench.views.drawing.surface import LONGEST_LABEL, Inset, Surface
from depbench.views.plots.choices import on_grid, scenario_label

Point = Mapping[str, Any]
NO_ROWS_AXIS = "This view needs a grid with several values of n, or another axis as x."


def default_axes(dataset: xr.Dataset, held: Point | None = None) -> list[str]:
    """The axes that are not ``held``. Numeric and long ones, best to draw along, come first."""

    def merit(axis: str) -> tuple[bool, bool, int]:
        return dataset.sizes[axis] > 1, dataset[axis].dtype.kind in "if", dataset.sizes[axis]

    return sorted((k for k in grid_axes(dataset) if k not in (held or ())), key=merit, reverse=True)


def axis_values(dataset: xr.Dataset) -> dict[str, list[Any]]:
    return {axis: dataset[axis].values.tolist() for axis in grid_axes(dataset)}


def default_point(axes: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """The middle of each sweep, and the first of a few alternatives."""
    return {axis: each[(len(each) - 1) // 2 * (len(each) > 3)] for axis, each in axes.items()}


def slices(dataset: xr.Dataset, drawn: int, along: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Every setting of the axes that are left once ``along`` and the best ``drawn`` are drawn."""
    values, spare = axis_values(dataset), default_axes(dataset, dict.fromkeys(along))[drawn:]
    held = {axis: values[axis] for axis in spare if len(values[axis]) > 1}
    return [dict(zip(held, each, strict=True)) for each in itertools.product(*held.values())]


def has_rows_axis(dataset: xr.Dataset) -> bool:
    """Whether the grid sweeps the number of rows."""
    return dataset.sizes.get("n", 0) > 1 and _is_positive(dataset["n"].values)


def study_looks(results: Results, scenario: str) -> dict[str, Look]:
    """The look of every detector of a scenario."""
    labels = results[scenario]["detector"].values
    return looks(labels.tolist(), set(labels[results[scenario]["oracle"].values].tolist()))


def describe_point(point: Point) -> str:
    return ", ".join(f"{axis} = {number(value)}" for axis, value in point.items())


def trials_run(datasets: Sequence[xr.Dataset]) -> str:
    """The number of trials that have run at each grid point, in words."""
    planned = max(each.sizes["trial"] for each in datasets)
    done = np.concatenate(
        [count_true(is_finished(k["status"].values)).min(-1).ravel() for k in datasets]
    )
    least, most = done.min(initial=planned), done.max(initial=0)
    span = f"{least:,}" if least >= most else f"{least:,} to {most:,}"
    return f"{span} trials" if least == planned else f"{span} of {planned:,} trials so far"


class Selection:
    """Some detectors of one scenario, along the ``free`` axes, with the others held ``at``.

    ``labels`` are the user's wording for names, and ``printed`` gives looks that survive in grey.
    """

    def __init__(
        self,
        results: Results,
        scenario: str | None,
        detectors: Names = None,
        at: Point | None = None,
        free: Sequence[str] = (),
        score: str | None = None,
        level: float = LEVEL,
        labels: Mapping[str, str] | None = None,
        printed: bool = False,
    ) -> None:
        self.labels, self.printed = labels or {}, printed
        self.source, self.scenario = results, scenario_label(results, scenario)
        self.whole, self.at, self.free = results[self.scenario], at or {}, free
        self.task, self.score, self.level = task_of(self.whole), score_of(self.whole, score), level
        self._every = study_looks(results, self.scenario)
        if printed:
            self._every = told_apart_in_grey(self._every)
        self.detectors = list(self._every) if detectors is None else self._known(detectors)
        self.looks = {label: self._every[label] for label in self.detectors}
        self.axes = grid_axes(self.whole)
        self._tables: dict[tuple[Any, ...], pd.DataFrame] = {}
        self._places: dict[tuple[Any, ...], str] = {}
        for axis in (each for each in (*free, *self.at) if each not in self.axes):
            raise unknown(f"axis of {self.scenario}:", axis, self.axes)
        for axis in (each for each in free if each in self.at):
            raise InputError(f"{axis} cannot be both drawn along an axis and held at one value.")
        values = axis_values(self.whole)
        held = default_point(values) | {**self.at}
        self.point = {k: on_grid(k, v, values[k]) for k, v in held.items() if k not in free}

    def changed(
        self, free: Sequence[str] = (), detectors: Names = None, score: str | None = None
    ) -> "Selection":
        """The same selection along other axes, and with other detectors or score if given."""
        detectors, score = (
            self.detectors if detectors is None else detectors,
            score or self.score.name,
        )
        showing = self.level, self.labels, self.printed
        other = Selection(self.source, self.scenario, detectors, self.at, free, score, *showing)
        other._tables = self._tables  # So one figure scores the same trials only once.
        return other

    def along(self, x: str | None) -> "Selection":
        """The selection along ``x``, by default the number of rows; along none if that is fixed."""
        if x is None:
            return self.changed(["n"] if has_rows_axis(self.whole) else [])
        swept = self.changed([x])
        if not _is_positive(swept.whole[x].values):
            raise InputError(f"x={x!r} cannot stand for n: its values are not all above 0.")
        return swept

    @property
    def open_axes(self) -> list[str]:
        """The axes that the user did not hold, in the order of `default_axes`."""
        return default_axes(self.whole, self.at)

    @property
    def oracles_last(self) -> list[str]:
        """All the scenario's detectors, in the order in which a view takes its default ones."""
        return sorted(self._every, key=lambda label: self._every[label].dashed)

    @cached_property
    def dataset(self) -> xr.Dataset:
        wanted = {axis: [value] for axis, value in self.point.items()}
        wanted["detector"] = self.detectors
        places = {k: self.whole.indexes[k].get_indexer(v) for k, v in wanted.items()}
        return self.whole.isel({axis: _as_slice(each) for axis, each in places.items()})

    @property
    def results(self) -> Results:
        return Results({self.scenario: self.dataset}, self.source.provenance)

    @property
    def table(self) -> pd.DataFrame:
        """The rows of `Results.summary` that are selected."""
        key = self.score.name, tuple(self.detectors), tuple(self.point.items())
        if key not in self._tables:
            self._tables[key] = self.results.summary(self.score.name, level=self.level)
        return self._tables[key]

    def name(self, name: str, most: int = LONGEST_LABEL) -> str:
        """What a figure writes for a detector, a scenario, an axis or one of its values."""
        return self.labels.get(name) or literal(name, most)

    def settings(self, point: Point) -> str:
        """Values of axes, as a figure writes them. A label for ``model=2`` replaces the whole."""
        return ", ".join(
            self.labels.get(f"{axis}={number(value)}".replace("−", "-"))
            or f"{self.name(axis)} = {self.name(number(value), 60)}"
            for axis, value in with_followers(self.whole, point).items()
        )

    def surface(self, place: Place, subject: str = "", *, note: str = "", rows: int = 0) -> Surface:
        """What to draw on, with this selection's heading and table.

        ``rows`` is the number of labelled rows. An inset has no heading, and keeps only the
        ``note``, the axes that the user left to be held by default, and any lack of trials.
        """
        surface: Chart | Inset
        trials = trials_run([self.dataset])
        title = self.name(self.scenario, 100) + f": {subject}" * bool(subject)
        moving = ((k, axis) for axis in self.free for k in followers(self.whole, axis))
        along = [f"{self.name(k)} varies with {self.name(x)}" for k, x in moving if "," not in x]
        subtitle = " · ".join(filter(None, (self.settings(self.point), *along, trials)))
        if place.axes is None:
            surface = Chart(place.size or (tall_enough(rows) if rows else None), place.legend)
            surface.heading(title, subtitle)
        else:
            surface = Inset(place.axes, place.legend)
            notes = note, self.settings(self.held_by_default), *along, trials * (not self.finished)
            surface.note, surface.rows = ", ".join(filter(None, notes)), rows
            surface.description = f"{title}. {subtitle}"
        surface.table, surface.labels = self.table, self.labels
        return surface

    @property
    def held_by_default(self) -> dict[str, Any]:
        return {k: v for k, v in self.point.items() if k not in self.at and self.whole.sizes[k] > 1}

    @property
    def score_title(self) -> str:
        return self.labels.get(self.score.name) or literal(self.score.heading(self.level))

    @property
    def score_phrase(self) -> str:
        """The title, for the middle of a sentence."""
        return (
            self.labels.get(self.score.name) or self.score_title[0].lower() + self.score_title[1:]
        )

    @property
    def finished(self) -> bool:
        return bool(is_finished(self.dataset["status"].values).all())

    @cached_property
    def rows(self) -> dict[str, list[dict[str, Any]]]:
        """The rows of `table` for each detector. This is faster than ``to_dict``."""
        names = list(self.table)
        rows: dict[str, list[dict[str, Any]]] = {label: [] for label in self.detectors}
        for values in zip(*(self.table[name].tolist() for name in names), strict=True):
            rows[values[1]].append(dict(zip(names, values, strict=True)))
        return rows

    @property
    def remarks(self) -> dict[str, str]:
        """The note on skips or failures that follows each detector's name in a legend."""
        return {label: _remark(rows) for label, rows in self.rows.items()}

    @property
    def why_empty(self) -> str:
        """Why there is no score to draw; empty if there is one."""
        if not self.detectors:
            return "No detector is chosen."
        if self.table["score"].notna().any():
            return ""
        if not self.table["trials"].any():
            return "No trial has finished yet."
        if self.table["skipped"].astype(bool).all():
            return f"Skipped: {self.table['skipped'].iloc[0]}"
        return f"{self.score.title}: no chosen detector has a value here."

    @property
    def row_names(self) -> list[str]:
        """The detectors' names with their remarks, for the ticks of an axis."""
        return [f"{self.name(label)} {remark}".strip() for label, remark in self.remarks.items()]

    @property
    def merit(self) -> dict[str, float]:
        """A number that is higher for better curves, for each detector that has one."""
        merit = {}
        for label, rows in self.rows.items():
            if np.isfinite(scores := np.array([row["score"] for row in rows])).any():
                scores = abs(scores) if self.score.better == "zero" else scores
                merit[label] = np.nansum(scores) if self.score.sign > 0 else -np.nanmean(scores)
        return merit

    def highlighted(self, chosen: Names) -> dict[str, Look]:
        return highlighted(self.looks, self.merit, None if chosen is None else self._known(chosen))

    def tip(self, row: Mapping[str, Any]) -> str:
        value = with_interval(self.score, row["score"], row["low"], row["high"])
        if np.isnan(row["score"]):
            value = row["skipped"] or ("no value" if row["trials"] else "pending")
        failed = f", {row['failed']:,} failed" if row["failed"] else ""
        return f"{self.place(row)}\n{row['detector']}: {value}{failed}"

    def place(self, row: Mapping[str, Any]) -> str:
        point = {axis: row[axis] for axis in self.axes}
        if (key := tuple(point.values())) not in self._places:
            self._places[key] = describe_point(with_followers(self.whole, point)) or self.scenario
        return self._places[key]

    def click(self, row: Mapping[str, Any]) -> dict[str, Any]:
        point = {axis: row[axis] for axis in self.axes}
        return {"scenario": self.scenario, "detector": row.get("detector"), "at": point}

    def _known(self, names: str | Iterable[str]) -> list[str]:
        labels = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        for label in (each for each in labels if each not in self._every):
            raise unknown(f"detector of {self.scenario}:", label, self._every)
        return labels


def _as_slice(places: np.ndarray) -> slice | np.ndarray:
    """A slice if the places are consecutive, which saves a copy of every trial."""
    consecutive = len(places) and (np.diff(places) == 1).all()
    return slice(places[0], places[-1] + 1) if consecutive else places


def _is_positive(values: np.ndarray) -> bool:
    return values.dtype.kind in "if" and bool((values > 0).all())


def _remark(rows: list[dict[str, Any]]) -> str:
    skips = sum(bool(row["skipped"]) for row in rows)
    if failed := sum(row["failed"] for row in rows):
        return f"({failed:,} failed)"
    if skips:
        return "(skipped)" if skips == len(rows) else "(some skipped)"
    if all(np.isnan(row["score"]) for row in rows):
        return "(no value)" if any(row["trials"] for row in rows) else "(pending)"
    return ""
