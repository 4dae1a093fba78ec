"""The result format: one Dataset for each scenario, in a DataTree that plain xarray opens."""

import json
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import xarray as xr

from depbench.core.answers import SMALLEST_PVALUE
from depbench.core.component import Component
from depbench.core.detector import Detector
from depbench.core.records import FACT_COUNT, Status
from depbench.core.scenario import Scenario
from depbench.core.score import Score
from depbench.core.selectors import Value, spell_value
from depbench.core.validation import Array

FORMAT_VERSION = 2
"""Version 1 is a special case of it, and so opens unchanged."""
# Names that the results use themselves. xarray's sel would take an axis "method" for its option.
RESERVED = {
    *("detector", "hypothesis", "trial", "oracle", "pvalue", "status", "rows", "checksum"),
    *("reason", "message", "messages", "seconds", "scenario", "score", "low", "high", "level"),
    *("failed", "skipped", "trials", "method", "tolerance", "drop", "indexers"),
    *("board", "difference", "significant", "score_a", "score_b", "detector_a", "detector_b"),
    *("null", "dependent", "to", "category_columns", "evidence", "pvalue_seconds", "least_pvalue"),
}
_STATUS_FLAGS = {
    "flag_values": np.array(list(Status), np.int8),
    "flag_meanings": " ".join(each.name.lower() for each in Status),
}


def build_dataset(
    scenario: Scenario,
    detectors: Mapping[str, Detector],
    trials: Array,
    facts: Array,
    messages: Mapping[int, str],
    score: str | None = None,
) -> xr.Dataset:
    """Copy TRIAL records of shape (detector, point, hypothesis, trial), and the points' facts."""
    axes, task = scenario.axes, scenario.task
    grid = tuple(len(values) for values in axes.values())
    cell = ("detector", *axes)
    dims = (*cell, "hypothesis", "trial")

    def unfolded(array: Array) -> Array:
        return array.reshape(len(array), *grid, *array.shape[2:]).copy()

    # Numbered in sorted order, so that the order in which workers reported leaves no trace.
    reasons, explained = np.full(trials.shape, -1, np.int32), trials["reason"] >= 0
    keys, places = np.unique(trials["reason"][explained], return_inverse=True)
    texts, numbers = np.unique(np.array([messages[k] for k in keys], str), return_inverse=True)
    reasons[explained] = numbers[places]
    answered, tested = trials["status"] == Status.OK, np.isfinite(trials["pvalue"])
    with np.errstate(invalid="ignore"):
        seconds, pvalue_seconds = (
            trials[field].sum((2, 3), float, where=counted) / counted.sum((2, 3))
            for field, counted in (("output_seconds", answered), ("seconds", tested))
        )
    variables: dict[str, Any] = {
        task.output: (dims, unfolded(trials["output"])),
        "status": (dims, unfolded(trials["status"]), _STATUS_FLAGS),
        "reason": (dims, unfolded(reasons)),
        "messages": ("message", texts),
        "seconds": (cell, unfolded(seconds)),
    }
    if tested.any() or any(k.pvalue or (k.resampling and task.tests) for k in detectors.values()):
        variables["pvalue"] = dims, unfolded(trials["pvalue"])
        variables["pvalue_seconds"] = cell, unfolded(pvalue_seconds)
    returned = np.isfinite(trials["evidence"]).any((2, 3))
    if task.tests and any(each.resampling for each in detectors.values()):
        least = [
            [1 / (k.resampling.resamples + 1) if k.resampling else 0] for k in detectors.values()
        ]
        # On series or groups, even a p-value that the detector returned is resampled.
        kept = -np.log10(np.maximum(trials["pvalue"], SMALLEST_PVALUE))
        replaced = (abs(kept - trials["evidence"]) > 1e-9).any((2, 3))
        variables["least_pvalue"] = cell, unfolded(np.where(returned & ~replaced, 0.0, least))
    if returned.any():
        variables["evidence"] = dims, unfolded(trials["evidence"])
    names = "checksum", "rows", *(f"columns_{each}" for each in task.inputs)
    for name, values in zip(names, facts.T, strict=False):
        variables[name] = tuple(axes), values.reshape(grid).copy()
    if ((mixed := facts[:, FACT_COUNT - 1 :]) > 0).any():
        variables["category_columns"] = tuple(axes), mixed.reshape(grid).copy()
    if task.truth:
        truth = np.fmax.reduce(trials["truth"])
        most, least = (each.reduce(truth, (1, 2)) for each in (np.fmax, np.fmin))
        truth = truth if (most > least).any() else most  # Stored once, if all trials share it.
        variables[f"true_{task.truth}"] = dims[1 : len(grid) + truth.ndim], unfolded(truth[None])[0]
    coords = {
        "detector": list(detectors),
        "oracle": ("detector", [each.oracle for each in detectors.values()]),
        **grid_coordinates(scenario),
        "hypothesis": list(task.hypotheses),
        "trial": np.arange(trials.shape[-1]),
    }
    fixed = {k: v for k, v in next(scenario.grid()).values.items() if k not in scenario.varying}
    attrs = {
        "task": task.name,
        "output": task.output,
        "scenario": scenario.name,
        "description": scenario.summary,
        "independent": int(scenario.independent),
        "parameters": json.dumps(fixed),
    }
    return xr.Dataset(variables, coords, attrs | ({"score": score} if task.offers(score) else {}))


def grid_coordinates(grid: Component) -> dict[str, Any]:
    """Each axis, and each parameter that moves along one."""
    moving = {k: (axis, coordinate(v)) for k, (axis, v) in grid.varying.items() if k != axis}
    return {axis: coordinate(values) for axis, values in grid.axes.items()} | moving


def coordinate(values: Sequence[Value]) -> Array:
    """An axis of numbers stays numeric; any other is labelled as in a selector."""
    if all(type(each) in (int, float) for each in values):
        if (numbers := np.array(values)).dtype.kind != "O":  # An integer may exceed 64 bits.
            return numbers
    elif all(isinstance(each, str) for each in values):
        return np.array(values)
    return np.array([spell_value(each) for each in values])


def seconds_of(dataset: xr.Dataset, score: Score) -> Array:
    """The time for each sample of all that a score needed, over detector and grid."""
    with_pvalue = score.needs_pvalue and "pvalue_seconds" in dataset
    return dataset["pvalue_seconds" if with_pvalue else "seconds"].values


def messages_of(dataset: xr.Dataset) -> Array:
    """The texts that ``reason`` indexes. Its -1 gives the empty text."""
    return np.array([*map(str, dataset["messages"].values), ""], object)


def grid_axes(dataset: xr.Dataset) -> list[str]:
    return [str(dim) for dim in dataset["seconds"].dims if dim != "detector"]


def followers(dataset: xr.Dataset, axis: str) -> list[str]:
    """The other parameters that move along an axis which is a list of points."""
    return [str(k) for k in dataset.coords if dataset.variables[k].dims == (axis,) and k != axis]


def grid_parameters(dataset: xr.Dataset) -> list[str]:
    """The grid's axes, each with its `followers` after it."""
    return [name for axis in grid_axes(dataset) for name in (axis, *followers(dataset, axis))]


def with_followers(dataset: xr.Dataset, point: Mapping[str, Any]) -> dict[str, Any]:
    """Values of axes, each with those of its `followers`, unless its label holds them all."""
    whole = {}
    for axis, value in point.items():
        whole[axis] = value
        for name in followers(dataset, axis) if "," not in axis else ():
            whole[name] = dataset[name].values[dataset[axis].values == value].item()
    return whole


def grid_points(dataset: xr.Dataset) -> list[dict[str, Any]]:
    """Every grid point `with_followers`, the last axis varying fastest."""
    steps = (
        [with_followers(dataset, {axis: value}) for value in dataset[axis].values.tolist()]
        for axis in grid_axes(dataset)
    )
    return [{k: v for step in each for k, v in step.items()} for each in product(*steps)]
