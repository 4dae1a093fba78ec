"""The leaderboard, and the scores on each scenario behind it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import scipy

from depbench.core.validation import Array
from depbench.results.boards import Board
from depbench.results.intervals import wilson

TARGET = 0.8
"""The score whose cost in samples is reported."""
_SIZE_TOLERANCE = 1.1  # Enough trials would convict any approximate p-value, however good.
_FALSE_FLAGS = 0.01

LEADERBOARD = (
    *("board", "rank", "detector", "oracle", "score", "low", "high", "tied_with"),
    *("worst_gap", "worst_scenario", "oracle_gap", "samples", "reached", "early"),
    *("size", "size_low", "size_high", "worst_size", "oversized"),
    *("seconds", "frontier", "coverage", "failed"),
)
BY_SCENARIO = (
    *("board", "scenario", "detector", "oracle", "score", "low", "high", "gap"),
    *("samples", "reached", "early", "seconds", "coverage", "failed"),
)


def leaderboard(boards: Iterable[Board], level: float) -> pd.DataFrame:
    tables = []
    for board in boards:
        table = pd.DataFrame(_measures(board) | _sizes(board, level))
        table = table.assign(**_ranks(board, table), **_gaps(board), frontier=_frontier(table))
        tables.append(table.sort_values(["oracle", "score"], ascending=[True, False]))
    return _stacked(tables, LEADERBOARD).astype({"rank": "Int64"})


def by_scenario(boards: Iterable[Board]) -> pd.DataFrame:
    tables = []
    for board in boards:
        for label in dict.fromkeys(board.scenarios[board.scored]):
            columns = _measures(board.only(board.scenarios == label))
            best = columns["score"].max(where=~board.oracle, initial=0)
            tables.append(
                pd.DataFrame(columns | {"scenario": label, "gap": best - columns["score"]})
            )
    return _stacked(tables, BY_SCENARIO)


def _stacked(tables: list[pd.DataFrame], columns: tuple[str, ...]) -> pd.DataFrame:
    return (pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()).reindex(
        columns=columns
    )


def _measures(board: Board) -> dict[str, Any]:
    """An oracle is judged only where it knows the truth; any other detector, everywhere."""
    cells = board.cells
    judged = ~board.oracle[:, None] | (cells["answered"] > 0)
    seconds = np.nan_to_num(cells["seconds"]) * board.weights(~np.isnan(cells["seconds"]))
    return {
        "board": board.name,
        "detector": board.detectors,
        "oracle": board.oracle,
        **board.scores.mean(board.weights(judged)).estimate()._asdict(),
        **_samples_needed(board, judged),
        "seconds": seconds.sum(-1),
        "timed": ~np.isnan(cells["seconds"][:, board.scored]).any(-1),
        "coverage": (cells["answered"] * board.weights()).sum(-1).round(12),
        "failed": cells["failed"].sum(-1).astype(int),
    }


def _ranks(board: Board, table: pd.DataFrame) -> dict[str, Any]:
    """One more than the number that are significantly better, and never above a higher score.

    A detector that left samples unanswered is beaten by any higher score. Otherwise failing
    erratically could widen its intervals, and so win it a tie.
    """
    means, ranked = board.scores.mean(board.weights()), ~board.oracle & board.scored.any()
    lead, low, _ = np.stack([(means[row] - means).estimate(-1) for row in range(len(ranked))], 1)
    rivals = ranked[:, None] & ranked & ~np.eye(len(ranked), dtype=bool)
    beats = rivals & np.where(table["coverage"] < 1, lead > 1e-12, low > 0)
    counted = (1 + beats.sum(0)) * ranked
    rank = np.where(lead > -1e-12, counted[:, None], 0).max(0)
    tied = rivals & ~beats & ~beats.T
    return {
        "rank": np.where(ranked, rank, np.nan),
        "tied_with": [tuple(board.detectors[each]) for each in tied],
    }


def _gaps(board: Board) -> dict[str, Any]:
    scores, ranked = board.scores.value, ~board.oracle
    known = board.cells["answered"][board.oracle].sum(0) > 0
    oracle = scores[board.oracle].max(0, initial=0)
    gaps = {"oracle_gap": np.where(ranked, (oracle - scores) @ board.weights(known), np.nan)}
    labels = np.array([*dict.fromkeys(board.scenarios[board.scored])], object)
    if not len(labels):
        return gaps
    means = scores @ board.weights(board.scenarios == labels[:, None]).T
    behind = means[ranked].max(0, initial=0) - means
    worst = np.where(ranked, behind.max(1), np.nan)
    where = np.where(worst > 0, labels[behind.argmax(1)], "")
    return gaps | {"worst_gap": worst, "worst_scenario": where}


def _samples_needed(board: Board, judged: Array) -> dict[str, Array]:
    """The geometric mean over the curves along n, and the shares that end and start on target."""
    curves: dict[tuple[Any, ...], dict[float, int]] = {}
    for index, (label, point) in enumerate(zip(board.scenarios, board.points, strict=True)):
        if isinstance(point.get("n"), int | float):
            others = (value for axis, value in point.items() if axis != "n")
            curves.setdefault((label, *others), {})[point["n"]] = index
    # Each curve is entered at its first point, so that scenarios weigh equally here too.
    logs, reached, early = np.zeros((3, *judged.shape))
    entered = np.zeros(len(board.points), bool)
    for curve in curves.values():
        if len(curve) > 1 and min(curve) > 0:
            rows, at = map(np.array, zip(*sorted(curve.items()), strict=True))
            scores, entered[at[0]] = board.scores.value[:, at], True
            logs[:, at[0]] = np.log([_crossing(rows, each) for each in scores])
            reached[:, at[0]] = scores[:, -1] >= TARGET
            early[:, at[0]] = (scores >= TARGET).all(1)
    weights = board.weights(entered & judged)
    return {
        "samples": np.exp((logs * weights).sum(-1)),
        "reached": (reached * weights).sum(-1).round(12),
        "early": (early * weights).sum(-1).round(12),
    }


def _crossing(rows: Array, scores: Array) -> float:
    """Where a curve rises through the target for good; an end of the grid if it lies beyond.

    The probit of power is close to a line in √n, so that is where it is interpolated.
    """
    last = np.flatnonzero(scores < TARGET).max(initial=-1)
    if last in (-1, len(rows) - 1):
        return float(rows[max(last, 0)])
    probits = scipy.special.ndtri(np.clip(scores[last : last + 2], 0.001, 0.999))
    return float(np.interp(scipy.special.ndtri(TARGET), probits, rows[last : last + 2] ** 0.5) ** 2)


def _sizes(board: Board, level: float) -> dict[str, Array]:
    """The rate of false alarms, tested on the whole board, on each scenario and at each point."""
    member = board.scenarios[:, None] == np.unique(board.scenarios)
    alarms, nulls = (
        np.hstack([each.sum(-1, keepdims=True), each @ member, each])
        for each in (board.cells["alarms"], board.cells["nulls"])
    )
    chance = scipy.special.bdtrc(alarms - 1, nulls.astype(int), min(level * _SIZE_TOLERANCE, 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        rates = alarms / nulls
        low, high = wilson(rates[:, 0], nulls[:, 0])
    return {
        "size": rates[:, 0],
        "size_low": low,
        "size_high": high,
        "worst_size": np.fmax.reduce(rates[:, : 1 + member.shape[1]], axis=1),
        "oversized": chance.min(-1) * np.maximum((nulls > 0).sum(-1), 1) < _FALSE_FLAGS,
    }


def _frontier(table: pd.DataFrame) -> Array:
    """Those that no rival beats in one of score and time while matching it in the other."""
    eligible = (table["timed"] & ~table["oracle"] & table["score"].notna()).to_numpy()
    merits = np.stack([table["score"], -table["seconds"]], axis=-1)
    lead = merits[eligible, None] - merits
    return eligible & ~((lead >= 0).all(-1) & (lead > 0).any(-1)).any(0)
