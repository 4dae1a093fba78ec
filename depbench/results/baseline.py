"""Which detectors have become worse since an earlier leaderboard."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from depbench import registry
from depbench.core.errors import InputError
from depbench.core.selectors import parse
from depbench.numerics.laws import Z
from depbench.results.record import PARTS, Record

FALSE_ALARMS = 0.01
"""The chance of reporting any regression at all, when nothing has changed."""
_KEYS = ["board", "detector", "scenario"]


class Verdict(NamedTuple):
    regressions: pd.DataFrame
    """``board``, ``detector``, ``scenario`` (or empty), ``measure``, ``before`` and ``now``."""
    comparisons: int
    not_compared: list[str]
    """Detectors and scenarios of the baseline that are gone, or are now defined otherwise."""


def against(baseline: Record, current: Record) -> Verdict:
    """Test each detector's score on each scenario and board, and its size if that is flagged.

    The two runs are taken to be independent, which errs on the safe side when they share a seed.
    """
    scenarios = (each["provenance"]["study"]["scenarios"] for each in (baseline, current))
    before, now = ({label: _definition(each) for label, each in k.items()} for k in scenarios)
    same = [label for label in before if before[label] == now.get(label)]
    scores = _side_by_side(baseline, current, "by_scenario", _KEYS)
    scores = scores[scores["scenario"].isin(same)]
    if scores.empty:
        raise InputError(
            "The baseline shares no detector on any scenario with this study, so there is nothing "
            "to compare. Scenarios must have the same label and grid."
        )
    by_score = scores.fillna({"ranked_by_before": ""}).groupby(["task_now", "ranked_by_before"])
    scores = pd.concat([_score_tests(rows, *names) for names, rows in by_score]).sort_index()
    boards = scores.groupby(_KEYS[:2], sort=False, as_index=False).agg(
        before=("before", "mean"),
        now=("now", "mean"),
        sign=("sign", "first"),
        reach=("reach", lambda each: np.sqrt((each**2).sum()) / len(each)),
    )
    tests = [boards.assign(scenario="", measure="score"), scores]
    if before == now:  # Size is pooled over the scenarios, so it needs the same ones.
        sizes = _side_by_side(baseline, current, "leaderboard", _KEYS[:2])
        sizes = sizes[sizes["oversized_now"].eq(True)].assign(scenario="")
        tests.append(_tests(sizes, "size", -1, "size_low", "size_high"))
    table = pd.concat(tests, ignore_index=True)
    loss = (table["before"] - table["now"]) * table["sign"]
    worse = loss > -scipy.special.ndtri(FALSE_ALARMS / len(table)) / Z * table["reach"]
    ranked = dict.fromkeys(row["detector"] for row in baseline["leaderboard"] if not row["oracle"])
    left_out = [*(ranked.keys() - set(scores["detector"])), *(before.keys() - same)]
    return Verdict(table[worse][[*_KEYS, "measure", "before", "now"]], len(table), sorted(left_out))


def _definition(selector: str) -> tuple[str, Mapping[str, Any]]:
    """A scenario's name and settings. The file that defines it may move."""
    name, settings = parse(selector)
    return name.rpartition(":")[2], settings


def _side_by_side(baseline: Record, current: Record, part: str, keys: list[str]) -> pd.DataFrame:
    before, now = (
        pd.DataFrame(k[part], columns=PARTS[part], dtype=object) for k in (baseline, current)
    )
    return before.merge(now[now["oracle"].eq(False)], on=keys, suffixes=("_before", "_now"))


def _score_tests(rows: pd.DataFrame, task: str, name: str) -> pd.DataFrame:
    """``name`` is the score of the baseline, which must be the present one."""
    score = registry.task_named(task).score(name or None)
    if (now := rows["ranked_by_now"].iloc[0]) != score.name:
        raise InputError(f"The baseline is ranked by {score.name}, and this leaderboard by {now}.")
    # A score that is missing, or infinite and so null in JSON, is the worst there is.
    worst = dict.fromkeys(["score_before", "score_now"], score.worst)
    rows = rows.astype(dict.fromkeys(worst, float)).fillna(worst)
    return _tests(rows, "score", score.sign, "low", "high")


def _tests(rows: pd.DataFrame, measure: str, sign: int, *ends: str) -> pd.DataFrame:
    """``reach`` is the 95% margin of a loss, from the facing ends of the two intervals."""
    worse, better = ends[::sign]
    names = f"{measure}_before", f"{measure}_now", f"{worse}_before", f"{better}_now"
    before, now, near, far = (rows[each].astype(float) for each in names)
    reach = np.hypot((before - near).fillna(0), (now - far).fillna(0)).where(np.isfinite(now), 0)
    return rows[_KEYS].assign(measure=measure, sign=sign, before=before, now=now, reach=reach)
