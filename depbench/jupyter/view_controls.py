"""The controls of one view of some results, and the keywords of `Results.plot` that they set."""

import json
from collections.abc import Collection, Sequence
from typing import Any

import xarray as xr

from depbench.core.task import LEVEL, Task
from depbench.jupyter.form import Form
from depbench.results.results import Results
from depbench.results.schema import followers, with_followers
from depbench.results.scores import score_of, task_of
from depbench.support.wording import number
from depbench.views.drawing.style import INK
from depbench.views.plots.catalogue import VIEWS, options_of
from depbench.views.plots.journal import MOST_PANELS
from depbench.views.plots.selection import axis_values, default_axes, default_point, study_looks

_LEVELS = (0.001, 0.005, 0.01, 0.05, 0.1, 0.2)
_AT_A_LEVEL = ("roc", "pvalues", "distributions")  # They mark it, whatever the score.
_MOST_LISTED = 3  # More values than these make a slider.


class ViewControls:
    """Declares a view's controls on a form. The axes ``held`` are not drawn along by default."""

    def __init__(
        self, form: Form, results: Results, view: str, scenario: str, held: Collection[str]
    ) -> None:
        self._form, self._results, self._view, self._held = form, results, view, held
        self._scenario, self._takes = scenario, options_of(view)
        self._task = task_of(results[scenario])

    def declare(self, own: Collection[str]) -> dict[str, Any]:
        """The keywords that the controls stand at. The detectors ``own`` are offered first."""
        form, task, takes = self._form, self._task, self._takes
        form.pick("scenario", "Scenario", list(self._results))
        panels, labels = self._panels()
        datasets = [self._results[each] for each in labels]
        chosen: dict[str, Any] = {"scenario": labels if panels == "scenario" else self._scenario}
        chosen |= {"panels": panels, **self._drawn_axes(datasets, panels)}
        looks = study_looks(self._results, labels[0])
        looks = {
            k: v for k, v in looks.items() if all(k in d.indexes["detector"] for d in datasets)
        }
        rivals = sorted(looks, key=lambda label: (looks[label].dashed, label not in own))
        several = (
            "detector" not in takes or chosen.get("y", "detector" * task.discrete) == "detector"
        )
        if not several:
            chosen["detector"] = form.pick("detector", "Detector", rivals)
        if "a" in takes:
            chosen["a"] = form.pick("a", "Detector", rivals)
            chosen["b"] = form.pick("b", "minus", [each for each in rivals if each != chosen["a"]])
        chosen["at"] = self._held_axes(datasets, chosen)
        if "score" in takes and self._view != "pvalues":  # It draws the size, whatever the score.
            chosen["score"] = pick_score(form, task, score_of(datasets[0]).name)
        if (self._view in _AT_A_LEVEL and task.tests) or task.score(chosen.get("score")).at_level:
            chosen["level"] = pick_level(form)
        if several and "detectors" in takes:
            colours = {k: v.colour.replace(INK, "var(--ink)") for k, v in looks.items()}
            wanted = form.toggles("detectors", "", looks, looks, colours=colours)
            chosen["detectors"] = [each for each in looks if each in wanted]
        return chosen

    def _panels(self) -> tuple[str | None, list[str]]:
        """What has a panel for each of its values, if anything, and the scenarios to draw."""
        form, view = self._form, VIEWS[self._view]
        kin = [
            label
            for label, each in self._results.datasets.items()
            if each.attrs["task"] == self._task.name and view.suits(each)
        ]
        values = axis_values(self._results[self._scenario])
        axes = [k for k in values if 1 < len(values[k]) <= MOST_PANELS and k not in view.along]
        options = {None: "one"} | {k: f"by {k}" for k in ["scenario"] * (len(kin) > 1) + axes}
        if (panels := form.pick("panels", "Panels", options)) != "scenario":
            return panels, [self._scenario]
        wanted = form.toggles("scenarios", "", kin, kin[:MOST_PANELS])
        return panels, [each for each in kin if each in wanted] or [self._scenario]

    def _drawn_axes(self, datasets: Sequence[xr.Dataset], panels: str | None) -> dict[str, Any]:
        """The x and y axes, among those that every scenario sweeps."""
        axes = default_axes(datasets[0], {panels: None} if panels else None)
        axes = [axis for axis in axes if all(each.sizes.get(axis, 0) > 1 for each in datasets)]
        unheld = [each for each in axes if each not in self._held]
        chosen: dict[str, Any] = {}
        if "x" in self._takes and not VIEWS[self._view].along:
            chosen["x"] = self._form.pick("x", "x axis", axes, next(iter(unheld), None))
        if "y" in self._takes:
            spare = [each for each in axes if each != chosen["x"]]
            first = next((each for each in spare if each in unheld), "detector")
            chosen["y"] = self._form.pick("y", "y axis", [*spare, "detector"], first)
        return chosen

    def _held_axes(self, datasets: Sequence[xr.Dataset], chosen: dict[str, Any]) -> dict[str, Any]:
        drawn = {*map(chosen.get, ("x", "y", "panels")), *VIEWS[self._view].along}
        if chosen.get("x", "") is None and len(datasets) > 1:  # Each is drawn along its own.
            held = dict.fromkeys(self._held)
            drawn.update(axis for each in datasets for axis in default_axes(each, held)[:1])
        values = {k: v for k, v in _shared_values(datasets).items() if v and k not in drawn}
        at = {}
        for axis, usual in default_point(values).items():
            dataset = next(each for each in datasets if axis in each.dims)
            points = {value: with_followers(dataset, {axis: value}) for value in values[axis]}
            labels = {value: ", ".join(map(number, k.values())) for value, k in points.items()}
            slides = len(labels) > _MOST_LISTED and not followers(dataset, axis)
            control = self._form.slide if slides else self._form.pick
            at[axis] = control(f"at {axis}", ", ".join(points[usual]), labels, usual)
        return at


def pick_score(form: Form, task: Task, usual: str) -> str:
    return form.pick("score", "Score", {each.name: each.title for each in task.scores}, usual)


def pick_level(form: Form) -> float:
    return form.pick("level", "Level", sorted({*_LEVELS, form.choices.get("level", LEVEL)}), LEVEL)


def _shared_values(datasets: Sequence[xr.Dataset]) -> dict[str, list[Any]]:
    """For each axis, the values at which all the scenarios that have it can be shown."""
    shared = {axis: values for each in datasets[::-1] for axis, values in axis_values(each).items()}
    for dataset in datasets:
        own = {k: [v] for k, v in json.loads(dataset.attrs["parameters"]).items()}
        own |= {k: [] for axis in axis_values(dataset) for k in followers(dataset, axis)}
        own |= axis_values(dataset)
        shared = {k: [each for each in v if each in own.get(k, v)] for k, v in shared.items()}
    return shared
