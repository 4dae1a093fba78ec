"""A study's grid points, sorted onto the boards on which detectors are ranked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from depbench.core.records import Status
from depbench.core.score import Score, Trials
from depbench.core.task import Board, Task, check_scoring
from depbench.core.validation import Array
from depbench.results.masks import count_true, has_status, is_finished
from depbench.results.paired import Paired, paired_scores
from depbench.results.schema import grid_points, messages_of, seconds_of
from depbench.results.scores import failed, score_of, skipped, task_of, trial_values, trials_of

_POINT = np.dtype([("scenario", "O"), ("place", "O"), ("scored", "?")])
_CELL = np.dtype(
    [(name, "f8") for name in ("seconds", "answered", "failed", "failed_null", "nulls", "alarms")]
    + [(name, "?") for name in ("reached", "skipped", "resolved", "counted")]
    + [("reason", "O")]
)


@dataclass(frozen=True)
class BoardScores:
    """Arrays have the shape (detector, point).

    In an unfinished run, the points are those that every detector that has begun has reached.
    """

    name: str
    task: str
    score: Score
    detectors: Array
    oracle: Array
    points: Array
    """Each one's ``scenario`` label, its ``place`` along the axes, and whether it is ``scored``:
    it is not where the score does not apply, as in scenarios that count toward size alone."""
    scores: Paired
    cells: Array
    """``answered`` is a share of the samples; ``failed``, ``failed_null``, ``nulls`` and ``alarms``
    are counts. ``reason`` is that of the first failure or skip. ``resolved`` says whether there
    are enough trials for the level, and ``counted`` whether the score then has a value."""
    pending: int = 0
    """The samples of the whole study that have yet to run, outside the broken scenarios."""
    broken: tuple[str, ...] = ()
    """The study's scenarios that raised an error, which are on no board."""

    def weights(self, chosen: Array | bool = True) -> Array:
        """Equal for each scenario that has chosen points, and within it for each. NaN for none."""
        chosen = self.points["scored"] & chosen
        member = self.points["scenario"][:, None] == np.unique(self.points["scenario"])
        each = chosen / np.maximum((chosen * 1.0 @ member) @ member.T, 1)
        with np.errstate(invalid="ignore"):
            return each / each.sum(-1, keepdims=True)

    def only(self, chosen: Array) -> "BoardScores":
        """The board of the points in a mask."""
        if chosen.all():
            return self
        scores, cells = self.scores[:, chosen], self.cells[:, chosen]
        return replace(self, points=self.points[chosen], scores=scores, cells=cells)


def boards_of(datasets: Mapping[str, xr.Dataset], level: float) -> list[BoardScores]:
    """A scenario whose grid varies the number of columns can lie on two boards."""
    check_scoring([], None, level)
    broken = tuple(label for label, each in datasets.items() if "broken" in each.attrs)
    datasets = {label: each for label, each in datasets.items() if label not in broken}
    tasks = {label: task_of(each) for label, each in datasets.items()}
    ordered = sorted(tasks.values(), key=lambda task: (not task.tests, task.name))
    parts: dict[str, list[BoardScores]] = {k.name: [] for task in ordered for k in task.ranked_on}
    pending = sum(
        int(np.count_nonzero(~is_finished(k["status"].values))) for k in datasets.values()
    )
    for label, dataset in datasets.items():
        task, score, trials = tasks[label], score_of(dataset), trials_of(dataset, level)
        cells, (scores, counted) = (
            _cells(dataset, task, score, trials),
            paired_scores(score, trials),
        )
        cells["counted"] = counted
        places = grid_points(dataset)
        by_size = task.size is not None and score.name == task.size.name
        scored = np.asarray(counted.any(0) & (by_size or not trials.independent))
        points = np.array([(label, *each) for each in zip(places, scored, strict=True)], _POINT)
        who = dataset["detector"].values.astype(object), dataset["oracle"].values
        for board in task.ranked_on:
            if (chosen := cells["reached"].any(0) & _lies_on(board, dataset, task)).any():
                whole = BoardScores(board.name, task.name, score, *who, points, scores, cells)
                parts[board.name].append(whole.only(chosen))
    boards = (_shared(_joined(each)) for each in parts.values() if each)
    return [replace(each, pending=pending, broken=broken) for each in boards if len(each.points)]


def _shared(board: BoardScores) -> BoardScores:
    """Work that a detector has not reached must count neither for it nor against it."""
    reached = board.cells["reached"]
    return board.only(np.all(reached[reached.any(1)], axis=0))


def _lies_on(board: Board, dataset: xr.Dataset, task: Task) -> Array:
    """Which grid points do. One that could not be drawn goes with the widest that was."""
    columns = np.max([dataset[f"columns_{each}"].values.ravel() for each in task.inputs], axis=0)
    columns = np.nan_to_num(columns, nan=np.nan_to_num(columns, nan=1).max())
    fits = (board.columns[0] <= columns) & (columns <= board.columns[1])
    mixed = "category_columns" in dataset and dataset["category_columns"].values.ravel() != 0
    return np.asarray(fits if board.categories is None else fits & (mixed == board.categories))


def _joined(parts: list[BoardScores]) -> BoardScores:
    if len(parts) == 1:
        return parts[0]
    return replace(
        parts[0],
        points=np.concatenate([each.points for each in parts]),
        scores=Paired.joined([each.scores for each in parts]),
        cells=np.concatenate([each.cells for each in parts], axis=1),
    )


def _cells(dataset: xr.Dataset, task: Task, score: Score, trials: Trials) -> Array:
    status, samples = trials.status, (-2, -1)
    finished, answered = is_finished(status), has_status(status, Status.OK)
    cells = np.zeros(status.shape[:-2], _CELL)
    cells["seconds"], cells["skipped"] = seconds_of(dataset, score), skipped(dataset)
    cells["resolved"] = score.resolves(trials)
    cells["reached"] = finished.any(-1).all(-1) & (cells["resolved"] | finished.all(samples))
    cells["answered"] = count_true(answered, 2) / np.maximum(count_true(finished, 2), 1)
    cells["answered"] *= cells["reached"]
    lost = failed(dataset)
    cells["failed"], cells["failed_null"] = count_true(lost, 2), count_true(lost & trials.null, 2)
    reasons = dataset["reason"].values.reshape(*cells.shape, -1)
    first = np.take_along_axis(reasons, (reasons >= 0).argmax(-1, keepdims=True), -1)[..., 0]
    cells["reason"] = messages_of(dataset)[first]
    if task.size:
        alarms, nulls = trial_values(task.size, trials, ranked=True)
        nulls[cells["skipped"]] = False
        cells["nulls"], cells["alarms"] = count_true(nulls), alarms.sum(-1, where=nulls)
    return cells.reshape(len(cells), -1)
