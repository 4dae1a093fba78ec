"""The trials that several runs hold of one scenario, in one dataset."""

import json
import math
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import xarray as xr

from depbench.core.errors import InputError
from depbench.core.records import Status
from depbench.results.merging.grids import MergedGrid
from depbench.results.schema import grid_axes, messages_of

_POINT = "grid point"  # No parameter can have this name.
_ROUNDING = 1e-6  # Other processors and libraries change the last digits.
_EMPTY = {"status": np.int8(Status.PENDING), "reason": ""}
_ZERO_IF_ABSENT = {"least_pvalue": "seconds", "category_columns": "rows"}
"""With a variable of the same shape, which is NaN where nothing is known."""


def merged_dataset(
    label: str,
    parts: Sequence[xr.Dataset],
    grid: MergedGrid,
    peers: Sequence[xr.Dataset],
    trials: int,
) -> xr.Dataset:
    """It has a row for each detector of ``peers``, since a board ranks all on every scenario."""
    detectors = xr.concat([each["oracle"] for each in peers], "detector").drop_duplicates(
        "detector"
    )
    whole = {
        "detector": detectors["detector"].values,
        _POINT: np.arange(math.prod(grid.sizes.values())),
        "trial": np.arange(trials),
    }
    flat = (_flattened(*each) for each in zip(_with_zeros(parts), grid.places, strict=True))
    merged = reduce(partial(_joined, label), (k.reindex(whole, fill_value=_EMPTY) for k in flat))

    variables: dict[Any, Any] = {}
    for name, each in merged.data_vars.items():
        variables[name] = each.variable.unstack({_POINT: grid.sizes}).transpose(
            "detector", *grid.sizes, "hypothesis", "trial", missing_dims="ignore"
        )
    reasons = variables["reason"]
    texts, numbers = np.unique(np.append(reasons.values, "").astype(str), return_inverse=True)
    variables["reason"] = reasons.dims, (numbers[:-1] - 1).astype(np.int32).reshape(reasons.shape)
    variables["messages"] = "message", texts[1:]
    variables["status"].attrs = parts[0]["status"].attrs
    attrs = parts[0].attrs | {"parameters": json.dumps(grid.fixed)}
    attrs.pop("score", None)
    broken = [attrs.pop("broken", None), *(each.attrs.get("broken") for each in parts)]
    if any(broken) and (merged["status"] == Status.PENDING).any():
        attrs["broken"] = next(filter(None, broken))
    coords: dict[Any, Any] = {**detectors.coords, **merged.drop_vars(_POINT).coords}
    return xr.Dataset(variables, coords | grid.coordinates, attrs)


def _with_zeros(parts: Sequence[xr.Dataset]) -> list[xr.Dataset]:
    """With the variables that a part leaves out because they would be 0, if another has them."""
    shapes = {k: like for k, like in _ZERO_IF_ABSENT.items() if any(k in each for each in parts)}
    return [
        each.assign({k: 0 * each[like] for k, like in shapes.items() if k not in each})
        for each in parts
    ]


def _flattened(dataset: xr.Dataset, places: list[int]) -> xr.Dataset:
    """With one axis for all grid points, and each reason as its text."""
    texts = messages_of(dataset)[dataset["reason"].values]
    dataset = dataset.assign(reason=dataset["reason"].copy(data=texts))
    axes = grid_axes(dataset)
    variables = {
        name: each.variable.stack({_POINT: axes}) if axes else each.expand_dims(_POINT).variable
        for name, each in dataset.drop_vars("messages").data_vars.items()
    }
    labels = {name: dataset[name].values for name in ("detector", "hypothesis", "trial")}
    return xr.Dataset(variables, {**labels, _POINT: places})


def _joined(label: str, first: xr.Dataset, second: xr.Dataset) -> xr.Dataset:
    """The first's trials, and the second's where the first has none or a failure."""
    for one, other in (first, second), (second, first):
        one.update({k: xr.full_like(other[k], np.nan) for k in other.keys() - one.keys()})
    if _differ(first["checksum"], second["checksum"]).any():
        raise InputError(
            f"Cannot merge: {label!r} drew other samples in one than in another, "
            "so its code or its data differ."
        )
    worth = [
        (k.status != Status.PENDING) * 1 + k.status.isin([Status.OK, Status.SKIPPED])
        for k in (first, second)
    ]
    answers = [k for k, v in first.data_vars.items() if {"detector", "trial"} <= {*v.dims}]
    conflict = (worth[0] + worth[1] == 4) & (first.status != second.status)
    for name in {*answers} - {*_EMPTY}:
        conflict |= _differ(first[name], second[name])
    for detector in conflict["detector"][conflict.any([_POINT, "hypothesis", "trial"])].values:
        raise InputError(
            f"Cannot merge: {detector} gave other answers on the same samples of "
            f"{label!r} in one than in another, so its code or its libraries differ."
        )
    taken = worth[1] > worth[0]
    counts = [
        ((k.status == Status.OK) & own).sum(["hypothesis", "trial"])
        for k, own in ((first, ~taken), (second, taken))
    ]
    joined = first.copy()
    for name in first.data_vars:
        both = first[name], second[name]
        if name in answers:
            joined[name] = both[0].where(~taken, both[1])
        elif name == "least_pvalue":  # Only answers tell whether a detector's own p-values stand.
            told = [each.where(count > 0) for count, each in zip(counts, both, strict=True)]
            most = xr.apply_ufunc(np.fmax, *told)
            joined[name] = most.fillna(both[0]).fillna(both[1])
        elif "detector" in both[0].dims:  # A mean time.
            weights = [count * each.notnull() for count, each in zip(counts, both, strict=True)]
            total = both[0].fillna(0) * weights[0] + both[1].fillna(0) * weights[1]
            joined[name] = total / (weights[0] + weights[1])
        else:  # What was drawn.
            joined[name] = xr.where(both[0].isnull(), both[1], both[0])
    return joined


def _differ(first: xr.DataArray, second: xr.DataArray) -> xr.DataArray:
    """Where both have a value, and not the same one."""
    alike = xr.apply_ufunc(partial(np.isclose, rtol=_ROUNDING, atol=1e-12), first, second)
    return first.notnull() & second.notnull() & ~alike
