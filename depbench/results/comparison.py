"""The paired difference between two detectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from depbench.core.errors import InputError, unknown
from depbench.core.score import Score
from depbench.results.boards import BoardScores, boards_of
from depbench.results.frames import stacked
from depbench.results.paired import Paired
from depbench.results.scores import score_of, too_fine, trials_of


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The score of one detector minus that of another, on the same samples.

    `Results.compare` makes one. A skip counts as the worst value, as it does on the leaderboard.

    Attributes
    ----------
    a, b : str
        The labels of the two detectors.
    difference : float
        The score of ``a`` minus that of ``b``, with equal weight for each scenario on each board.
    low, high : float
        The ends of its 95% interval.
    significant : bool
        Whether that interval excludes 0.
    boards, scenarios, points : pandas.DataFrame
        The same for each board, scenario and grid point, in the columns ``score_a``, ``score_b``,
        ``difference``, ``low``, ``high`` and ``significant``.
    score : Score
        The score that was compared.

    Examples
    --------
    >>> results = db.Study(["genie", "pearson"], "fading[model=2,snr=4]", trials=100).run(jobs=1)
    >>> comparison = results.compare("genie", "pearson")
    >>> comparison.difference > 0 and comparison.significant
    True
    """

    a: str
    b: str
    difference: float
    low: float
    high: float
    boards: pd.DataFrame
    scenarios: pd.DataFrame
    points: pd.DataFrame
    score: Score

    @property
    def significant(self) -> bool:
        return self.low > 0 or self.high < 0

    def __repr__(self) -> str:
        better = self.a if self.score.sign * self.difference > 0 else self.b
        verdict = f"{better} is better" if self.significant else "a tie"
        return (
            f"<Comparison {self.a} - {self.b} = {self.difference:+.3f} "
            f"[{self.low:+.3f}, {self.high:+.3f}]: {verdict}>"
        )


def compare(datasets: Mapping[str, xr.Dataset], a: str, b: str, level: float) -> Comparison:
    boards = _shared_boards(datasets, a, b, level)
    if len(tasks := dict.fromkeys(each.task for each in boards)) > 1:
        raise InputError(
            f"{a} and {b} meet in the tasks {' and '.join(tasks)}, whose scores do not add. "
            "Choose one with score=."
        )
    score = boards[0].score
    columns = partial(_columns, score)
    by_board, by_scenario, by_point, means = [], [], [], []
    for board in boards:
        by_board.append({"board": board.name, **columns(board.scores.mean(board.weights()))})
        for label in dict.fromkeys(board.points["scenario"]):
            part = board.only(board.points["scenario"] == label)
            names = {"board": board.name, "scenario": label}
            means.append(part.scores.mean(part.weights()))
            by_scenario.append(names | columns(means[-1]))
            place = pd.DataFrame([*part.points["place"]]).to_dict("list")
            by_point.append(pd.DataFrame(names | place | columns(part.scores)))
    together = Paired.joined([each[:, None] for each in means])
    overall = columns(together.mean(np.full(len(means), 1 / len(means))))
    used = [datasets[each["scenario"]] for each in by_scenario]
    estimate = {name: float(overall[name]) for name in ("difference", "low", "high")}
    tables = {"boards": pd.DataFrame(by_board), "scenarios": pd.DataFrame(by_scenario)}
    tables["points"] = stacked(by_point, used, first=("board", "scenario"))
    return Comparison(a, b, **estimate, **tables, score=score)


def _shared_boards(
    datasets: Mapping[str, xr.Dataset], a: str, b: str, level: float
) -> list[BoardScores]:
    """The two detectors, at the points that both have reached and that no oracle skips."""
    labels = {key: each["detector"].values.tolist() for key, each in datasets.items()}
    known = dict.fromkeys(label for each in labels.values() for label in each)
    for label in {a, b} - known.keys():
        raise unknown("detector", label, known)
    pairs = {
        key: datasets[key].isel(detector=[each.index(a), each.index(b)])
        for key, each in labels.items()
        if a in each and b in each
    }
    if not pairs:
        raise InputError(f"{a} and {b} are detectors of different tasks, so they share no sample.")
    boards, unjudged = [], []
    for board in boards_of(pairs, level):
        blind = board.oracle[:, None] & board.cells["skipped"]
        # Answers that the score cannot judge, for lack of a p-value say, are not the worst ones.
        judged = board.cells["counted"] | (board.cells["answered"] == 0)
        unjudged += board.detectors[~judged.any(1)].tolist()
        shared = board.points["scored"] & (board.cells["reached"] & judged & ~blind).all(0)
        if shared.any():
            boards.append(board.only(shared))
    if not boards:
        if not any(score_of(k).resolves(trials_of(k, level)).any() for k in pairs.values()):
            raise InputError(too_fine(level))
        if unjudged:
            title = score_of(next(iter(pairs.values()))).title
            raise InputError(f"{title} was not measured for {unjudged[0]}.")
        raise InputError(f"There is no grid point with dependence at which {a} and {b} both ran.")
    return boards


def _columns(score: Score, pair: Paired) -> dict[str, Any]:
    least, most = score.ranked_bounds
    difference, low, high = (pair[0] - pair[1]).estimate((least - most, most - least))
    return {
        "score_a": pair.value[0],
        "score_b": pair.value[1],
        "difference": difference,
        "low": low,
        "high": high,
        "significant": (low > 0) | (high < 0),
    }
