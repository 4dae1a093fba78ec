"""A task's scores, applied to the dataset of a scenario."""

import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy
import xarray as xr

from depbench import registry
from depbench.core.errors import InputError
from depbench.core.records import Status
from depbench.core.score import Estimate, Score, Trials
from depbench.core.task import LEVEL, Task, check_scoring
from depbench.core.validation import Array
from depbench.numerics.laws import wilson
from depbench.results.masks import count_true, has_status, is_finished


def task_of(dataset: xr.Dataset) -> Task:
    """The dataset's task. Without its plugin, one that shows the outputs and ranks nothing."""
    try:
        return registry.task_named(name := dataset.attrs["task"])
    except InputError:
        output, hypotheses = dataset.attrs["output"], dataset["hypothesis"].values.tolist()
    warnings.warn(
        f"No installed plugin defines the task {name}, so each score is only the mean {output}.",
        stacklevel=1,  # One place, so that it is said once.
    )
    raw = Score("mean", f"Mean {output}", lambda k: k.output, better="higher", unanswered=np.nan)
    return Task(name, name, [raw], hypotheses=hypotheses, output=output, boards=[])


def score_of(dataset: xr.Dataset, name: str | None = None) -> Score:
    """The score of this name; by default the study's choice, or else the task's first."""
    task, chosen = task_of(dataset), dataset.attrs.get("score")
    return task.score(name or (chosen if task.offers(chosen) else None))


def offering(datasets: Mapping[str, xr.Dataset], score: str | None) -> dict[str, xr.Dataset]:
    """The datasets whose task has this score; all of them for None."""
    check_scoring(map(task_of, datasets.values()), score, LEVEL)
    return {k: v for k, v in datasets.items() if score is None or task_of(v).offers(score)}


def trials_of(dataset: xr.Dataset, level: float = LEVEL) -> Trials:
    task, status = task_of(dataset), dataset["status"]

    def spread(name: str) -> Array:
        if name not in dataset:
            return np.broadcast_to(np.nan, status.shape)
        return dataset[name].variable.set_dims(dict(status.sizes)).values

    output, truth, pvalue = map(spread, (task.output, f"true_{task.truth}", "pvalue"))
    if "evidence" in dataset:
        output = np.where(np.isnan(evidence := spread("evidence")), output, evidence)
    # Written out along the trials, since logic on a broadcast last axis is many times slower.
    null = np.repeat((dataset["hypothesis"].values == "null")[:, None], status.shape[-1], -1)
    null = np.broadcast_to(null, status.shape)
    least = np.nan_to_num(dataset["least_pvalue"].values) if "least_pvalue" in dataset else 0.0
    independent = bool(dataset.attrs["independent"])
    return Trials(output, truth, pvalue, status.values, null, independent, level, least)


def trial_values(score: Score, trials: Trials, *, ranked: bool = False) -> tuple[Array, Array]:
    """Each sample's value and whether it counts, along one last axis.

    Where the result is to be ``ranked``, no failure or skip is left out. Nothing counts where the
    level is finer than the trials resolve.
    """
    assert score.value
    values = np.broadcast_to(score.value(trials), trials.status.shape)
    counted = is_finished(trials.status) & (
        score.applies(trials) if score.applies else ~trials.null
    )
    counted[~score.resolves(trials)] = False
    answered = has_status(trials.status, Status.OK) & ~np.isnan(values)
    instead: Any = score.worst if score.unanswered is None else score.unanswered
    if np.isnan(instead):
        instead, counted = score.worst, counted & (answered | ranked)
    instead **= 1 + score.root
    if score.better == "zero" and instead == score.worst:  # Or skips would cancel a bias.
        bias = values.sum((-2, -1), keepdims=True, where=answered & counted)
        instead = np.copysign(instead, bias)
    elif values.dtype == bool and instead in (0, 1):
        instead = bool(instead)
    shape = *counted.shape[:-2], -1
    filled = values.astype(np.result_type(values, instead))
    np.copyto(filled, instead, where=~answered)
    return filled.reshape(shape), counted.reshape(shape)


def scores_of(dataset: xr.Dataset, name: str | None = None, level: float = LEVEL) -> xr.Dataset:
    """``score``, ``low`` and ``high`` over detector and grid; NaN where there is no number."""
    check_scoring([], None, level)
    score, trials = score_of(dataset, name), trials_of(dataset, level)
    values = np.where(skipped(dataset), np.nan, estimates(score, trials))
    cells = dataset["seconds"]
    return xr.Dataset(
        {k: (cells.dims, v) for k, v in zip(Estimate._fields, values, strict=True)},
        cells.coords,
        {"score": score.name, "title": score.title, "level": level},
    )


@np.errstate(divide="ignore", invalid="ignore")
def estimates(score: Score, trials: Trials) -> Array:
    """The score and its interval's ends, along a first axis; NaN where the level is too fine."""
    estimate = score.estimate(trials) if score.estimate else mean(*trial_values(score, trials))
    values = np.sqrt(np.maximum(estimate, 0)) if score.root else np.array(estimate)
    return np.where(score.resolves(trials), values, np.nan)


def too_fine(level: float) -> str:
    """Why a score has no number at a level that its trials do not resolve."""
    needed = math.ceil(1 / level - 1 - 1e-9)
    return f"The level {level:g} needs at least {needed:,} trials, or for a p-value resamples."


def mean(values: Array, counted: Array) -> Estimate:
    """The mean along the last axis, with Wilson's interval for booleans and else Student's."""
    count = count_true(counted)
    if values.dtype == bool:
        share = count_true(values & counted) / count
        return Estimate(share, *wilson(share, count))
    centre = values.sum(-1, where=counted) / count
    variance = ((values - centre[..., None]) ** 2).sum(-1, where=counted) / (count - 1)
    spread = scipy.special.stdtrit(count - 1, 0.975) * np.sqrt(variance / count)
    return Estimate(centre, centre - spread, centre + spread)


def skipped(dataset: xr.Dataset) -> Array:
    """Where a detector declined every sample."""
    status = dataset["status"].values
    declined = has_status(status, Status.SKIPPED)
    return np.asarray(declined.any((-2, -1)) & (declined | ~is_finished(status)).all((-2, -1)))


def failed(dataset: xr.Dataset) -> Array:
    """The samples that a detector failed on, or declined without declining them all."""
    status = dataset["status"].values
    unanswered = is_finished(status) & ~has_status(status, Status.OK)
    unanswered[skipped(dataset)] = False
    return unanswered
