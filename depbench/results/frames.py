"""Tidy tables of a study's scores and failures."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from depbench.core.validation import Array
from depbench.results.masks import count_true, is_finished
from depbench.results.schema import grid_parameters, messages_of, seconds_of
from depbench.results.scores import failed, score_of, scores_of, skipped, too_fine, trials_of


def summary_frame(
    datasets: Mapping[str, xr.Dataset], score: str | None, level: float
) -> pd.DataFrame:
    frames = []
    for label, dataset in datasets.items():
        scores, status = scores_of(dataset, score, level), dataset["status"].values
        declined, finished = skipped(dataset), is_finished(status)
        reasons = np.full(declined.shape, -1)
        reasons[declined] = dataset["reason"].values[declined].max((-2, -1))
        columns = {
            **{name: scores[name].values for name in ("score", "low", "high")},
            "seconds": seconds_of(dataset, score_of(dataset, score)),
            "failed": count_true(failed(dataset), 2),
            "trials": count_true(finished).min(-1),
            "skipped": np.where(
                declined
                | score_of(dataset, score).resolves(trials_of(dataset, level))
                | ~finished.any((-2, -1)),
                messages_of(dataset)[reasons],
                too_fine(level),
            ),
        }
        cells = np.indices(declined.shape).reshape(declined.ndim, -1)
        values = {name: each.ravel() for name, each in columns.items()}
        frames.append(pd.DataFrame({**_labels(label, dataset, cells), **values}))
    return stacked(frames, datasets.values())


def failure_frame(datasets: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    frames = []
    for label, dataset in datasets.items():
        where = np.unravel_index(np.flatnonzero(lost := failed(dataset)), lost.shape)
        messages = messages_of(dataset)[dataset["reason"].values[where]]
        frames.append(pd.DataFrame({**_labels(label, dataset, where), "message": messages}))
    return stacked(frames, datasets.values())


def count_failures(datasets: Mapping[str, xr.Dataset]) -> int:
    """The length of `failure_frame`, without making that table."""
    return sum(int(np.count_nonzero(failed(each))) for each in datasets.values())


def _labels(scenario: str, dataset: xr.Dataset, positions: Iterable[Array]) -> dict[str, Any]:
    at = dict(zip(dataset["status"].dims, positions, strict=False))
    labels = {name: dataset[name] for name in dict.fromkeys([*at, *grid_parameters(dataset)])}
    return {"scenario": scenario, **{str(k): v.values[at[v.dims[0]]] for k, v in labels.items()}}


def stacked(
    frames: list[pd.DataFrame],
    datasets: Iterable[xr.Dataset],
    first: tuple[str, ...] = ("scenario", "detector"),
) -> pd.DataFrame:
    """One table with the axes first. An integer axis that some scenarios lack stays integer."""
    axes = list(dict.fromkeys(axis for each in datasets for axis in grid_parameters(each)))
    for axis in axes:
        having = [frame for frame in frames if axis in frame]
        if len(having) < len(frames) and all(each[axis].dtype.kind == "i" for each in having):
            for frame in having:
                frame[axis] = frame[axis].astype("Int64")
    table = pd.concat(frames, ignore_index=True)
    return table[[name for name in dict.fromkeys([*first, *axes, *table]) if name in table]]
