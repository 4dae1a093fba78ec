"""The tables of a paper: scores across scenarios, and the leaderboard."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from depbench.core.errors import InputError
from depbench.core.score import Score
from depbench.core.task import LEVEL
from depbench.results.results import Results
from depbench.results.schema import grid_axes, with_followers
from depbench.support.wording import number
from depbench.views.drawing.markup import checked_labels
from depbench.views.drawing.quantities import score_text
from depbench.views.export.folder import slug
from depbench.views.export.latex import latex_table
from depbench.views.export.latex_text import Bold, Latex, escape, with_math
from depbench.views.export.verdicts import Line, best_and_tied, is_size, lines_of, oversized
from depbench.views.plots.choices import held_axes, scenarios_for
from depbench.views.plots.selection import Names, Selection, trials_run
from depbench.views.standings import Standing, table_name

_LEFT_TO_CSV = ("oracle_gap", "samples")
_OPTIONS = "scenarios", "detectors", "score", "level", "average", "caption", "label", "labels", "at"


def score_table(
    results: Results,
    scenarios: Names = None,
    /,
    *,
    detectors: Names = None,
    score: str | None = None,
    level: float = LEVEL,
    average: bool = False,
    caption: str | None = None,
    label: str | None = None,
    labels: Mapping[Any, str] | None = None,
    **held: Any,
) -> str:
    """Detectors across, and scenarios and grid points down, as `Results.to_latex` describes."""
    names = scenarios_for(results, scenarios, score, several=True)
    parts = []
    for name, at in held_axes(results, names, held, _OPTIONS).items():
        free = [axis for axis in grid_axes(results[name]) if axis not in at]
        parts.append(Selection(results, name, detectors, at, free, score, level))
    if any(each.detectors != parts[0].detectors for each in parts):
        raise InputError("The scenarios have different detectors; choose some with detectors=.")
    table = _ScoreTable(parts, average, checked_labels(labels))
    opening = table.subject if caption is None else with_math(caption)
    frame, keys = table.frame()
    return latex_table(frame, Latex(" ".join([opening, *map(escape, table.notes)])), keys, label)


class _ScoreTable:
    def __init__(self, parts: list[Selection], average: bool, labels: dict[str, str]) -> None:
        self.parts, self.first, self.labels = parts, parts[0], labels
        self.average = average
        self.lines = [line for each in parts for line in lines_of(each, average)]
        self.of_size, self.finished = is_size(self.first), all(each.finished for each in parts)
        self.places = 3 if self.of_size else 2
        self.oracles = np.array([look.dashed for look in self.first.looks.values()])
        self.bold, self.oversized = oversized(self.lines, self.first.level)
        self.oversized &= self.of_size or self.first.score.needs_size
        if not self.of_size:
            rivals, sign = ~self.oracles & ~self.oversized & self.finished, self.first.score.sign
            self.bold = np.array([best_and_tied(each, sign, rivals) for each in self.lines])
        self.bold &= ~np.isnan([each.scores for each in self.lines])

    def name(self, name: str, otherwise: str | None = None) -> str:
        return with_math(self.labels[name]) if name in self.labels else otherwise or name

    @property
    def subject(self) -> str:
        """The score, and the scenario and the values of axes that all lines share."""
        score = self.first.score
        title = escape(self.name(score.name, score.heading(self.first.level)))
        where = f" on {escape(self.name(self.first.scenario))}" * (len(self.parts) == 1)
        points = [with_followers(each.whole, each.point) for each in self.parts]
        # A parameter that follows a held axis may do so differently in each scenario.
        held = {
            k: v for one in points for k, v in one.items() if all(p.get(k, v) == v for p in points)
        }
        settings = (
            f", {escape(self.name(k))} = {escape(self.name(number(v)))}" for k, v in held.items()
        )
        return f"{title}{where}{''.join(settings)}."

    @property
    def notes(self) -> list[str]:
        reach = np.fmax.reduce([each.reach for each in self.lines], None, initial=0)
        if self.first.score.bounds == (0, 1):
            reach = np.ceil(10**self.places * reach) / 10**self.places
        axes = [*dict.fromkeys(axis for each in self.parts for axis in each.free)]
        over = escape(self.name(axes[0])) if len(axes) == 1 else "each scenario's grid"
        means = "Means of absolute values" if self.first.score.better == "zero" else "Means"
        trials = f"Each grid point has {trials_run([each.dataset for each in self.parts])}"
        if self.of_size and (nulls := [int(n) for k in self.lines for n in k.nulls if n]):
            span = " to ".join(f"{each:,}" for each in sorted({min(nulls), max(nulls)}))
            trials = f"Each entry has {span} null samples" + " so far" * (not self.finished)
        within = f", and 95% intervals lie within ±{self._text(reach)}" * bool(reach)
        bold = "the best in its row, and those not significantly worse on the same samples"
        if self.of_size:
            bold = "significantly above the level"
        elif len(self.lines) == 1:
            bold = bold.replace(" in its row", "")
        missing = "not measured" if self.of_size else "skipped, or no value"
        notes = {
            Latex(f"{means} over {over}."): self.average,
            f"{trials}{within}.": True,
            f"Bold: {bold}.": self.bold.any(),
            "No measured size is significantly above the level.": self.of_size
            and reach
            and not self.oversized.any(),
            "! Too many false alarms"
            + ", so never bold" * (not self.of_size)
            + ".": self.oversized.any(),
            f"A dash: {missing}.": any(np.isnan(each.scores).any() for each in self.lines),
            "† Some samples failed.": any(each.failed.any() for each in self.lines),
        }
        return [note for note, applies in notes.items() if applies]

    def frame(self) -> tuple[pd.DataFrame, int]:
        """The cells, and how many columns name a line. A single line is set down the page."""
        header = [
            Latex(escape(self.name(label, table_name(label, bool(oracle)))) + " !" * bool(flagged))
            for label, oracle, flagged in zip(
                self.first.looks, self.oracles, self.oversized, strict=True
            )
        ]
        cells = [self._cells(*each) for each in zip(self.lines, self.bold, strict=True)]
        if len(self.lines) == 1:
            return pd.DataFrame({"Detector": header, "Score": cells[0]}, dtype=object), 1
        axes = [*dict.fromkeys(axis for each in self.lines for axis in each.point)]
        several = len(self.parts) > 1
        keys = ["Scenario"] * several + [*map(self.name, axes)]
        rows = [
            [self.name(line.scenario)] * several
            + [self.name(number(line.point[k])) if k in line.point else "" for k in axes]
            + own
            for line, own in zip(self.lines, cells, strict=True)
        ]
        return pd.DataFrame(rows, columns=pd.Index(keys + header, object), dtype=object), len(keys)

    def _cells(self, line: Line, bold: Any) -> list[str]:
        texts = (
            self._text(k) + "†" * bool(n) for k, n in zip(line.scores, line.failed, strict=True)
        )
        return [Bold(text) if marked else text for text, marked in zip(texts, bold, strict=True)]

    def _text(self, value: float) -> str:
        return _fixed(value, self.first.score, self.places)


def leaderboard_table(standing: Standing, level: float) -> str:
    """One board, in the columns that fit across a page."""
    board = replace(standing, columns=[k for k in standing.columns if k.field not in _LEFT_TO_CSV])
    best = next((each for each in board.records if pd.notna(each["rank"])), None)
    bold = {best["detector"], *best["tied_with"]} if best else set()
    rows = [
        [
            Bold(cell) if column.field == "score" and record["detector"] in bold else cell
            for cell, column in zip(cells, board.columns, strict=True)
        ]
        for cells, record in zip(board.rows, board.records, strict=True)
    ]
    title = f"{board.title}, with equal weight for each scenario."
    meaning = ["Bold: the best, and those tied with it."] * bool(bold)
    caption = " ".join([title, board.scoring(level), *meaning, *board.key, *board.notes])
    frame = pd.DataFrame(rows, columns=board.header, dtype=object)
    return latex_table(frame, caption, keys=2, label=f"tab:leaderboard-{slug(board.board)}")


def _fixed(value: float, score: Score, places: int) -> str:
    value = float(f"{value:.12g}")  # Or equal means, summed in another order, could round apart.
    return "–" if np.isnan(value) else score_text(value, score, places).replace("-", "−")
