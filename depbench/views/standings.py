"""The leaderboard as text, for every medium that shows it. Nothing here imports matplotlib."""

import math
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from depbench import registry
from depbench.core.score import Score
from depbench.views.drawing.quantities import score_text, short_time

Row = dict[str, Any]
_WORDS = tomllib.loads(Path(__file__).with_name("standings.toml").read_text("utf-8"))


class Column(NamedTuple):
    field: str
    """The column of `Results.leaderboard` that it shows, and is sorted by."""
    title: str
    meaning: str
    score: Score

    def cell(self, row: Row) -> str:
        if pd.isna(value := row[self.field]):
            unmeasured = "unmeasured" * (not row["oracle"])
            return {"samples": row["samples_bound"], "size": unmeasured}.get(self.field, "")
        match self.field:
            case "rank":
                return f"{value}{'=' * row['shared']}"
            case "detector":
                return table_name(value, row["oracle"])
            case "low":
                ends = score_text(value, self.score), score_text(row["high"], self.score)
                return "" if math.isinf(row["score"]) else (" to " if value < 0 else "–").join(ends)
            case "samples":
                return f"{value:,.0f}"
            case "size":
                return f"{value:.3f}" + {True: " !", False: "", None: " ?"}[row["oversized"]]
            case "seconds":
                return short_time(value) + " *" * row["frontier"]
            case "coverage":  # Never rounded to all or nothing.
                return f"{value if value in (0, 1) else min(max(value, 0.01), 0.99):.0%}"
        return score_text(value, self.score, 3 if self.field == "score" else 2)


def table_name(detector: str, oracle: bool) -> str:
    return detector + " (oracle)" * (oracle and detector != "oracle")


def flat(leaderboard: pd.DataFrame) -> pd.DataFrame:
    """The leaderboard with one value in each cell, for CSV."""
    return leaderboard.assign(**{k: leaderboard[k].map("; ".join) for k in ("tied_with", "broken")})


def _columns(score: Score) -> Iterator[Column]:
    for field, words in _WORDS["columns"].items():
        title, meaning = (words[k].format(target=score.target or 0) for k in ("title", "meaning"))
        yield Column(field, title, meaning, score)


@dataclass(frozen=True)
class Standing:
    """One board. Columns without a value, and detectors that skip the whole board, are left out."""

    board: str
    title: str
    score: Score
    columns: list[Column]
    records: list[Row]
    absent: list[Row]

    def scoring(self, level: float | None = None) -> str:
        """A sentence that says what the score is."""
        name = self.score.heading(level) if level else self.score.title
        meaning = {"higher": "", "lower": "; lower is better", "zero": ", as a distance from 0"}
        demoted = " Too many false alarms rank last." * self.score.needs_size
        return f"Score: {name[0].lower()}{name[1:]}{meaning[self.score.better]}.{demoted}"

    @property
    def pending(self) -> int:
        """How many samples of the study have yet to run."""
        return int([*self.records, *self.absent][0]["pending"])

    @property
    def header(self) -> list[str]:
        return [each.title for each in self.columns]

    @property
    def rows(self) -> list[list[str]]:
        return [[each.cell(row) for each in self.columns] for row in self.records]

    @property
    def notes(self) -> list[str]:
        """Sentences for below the table: its `caveats`, and the ties that ranks do not show."""
        ranks = {k["detector"]: k["rank"] for k in self.records}
        ties = [
            f"{row['detector']} with {other}"
            for row in self.records
            for other in row["tied_with"]
            if ranks[other] > row["rank"]
        ]
        return [*self.caveats, *_listed({"Tied across ranks": ties})]

    @property
    def key(self) -> list[str]:
        """A sentence that explains the table's marks, if it has any."""
        columns = [each for each in self.columns if each.field != "detector"]
        cells = "".join(each.cell(row) for each in columns for row in self.records)
        return _listed({"Marks": [f"{k} {v}" for k, v in _WORDS["marks"].items() if k in cells]})

    @property
    def caveats(self) -> list[str]:
        rows, first = self.records, [*self.records, *self.absent][0]
        named = {
            "Unfinished, so nobody is ranked": [f"{self.pending:,} samples to go"]
            * bool(self.pending),
            "Broken scenarios, left out": first["broken"],
            "Answered nothing here": [k["detector"] for k in self.absent],
            "Failed samples": [f"{k['failed']:,} of {k['detector']}" for k in rows if k["failed"]],
            "Too many false alarms (!)": [k["detector"] for k in rows if k["oversized"]],
        }
        for row in (each for each in rows if each["no_score"] and not each["oracle"]):
            named.setdefault(f"{row['no_score']} So there is no score for", []).append(
                row["detector"]
            )
        task, sizes = registry.task_named(first["task"]), [k["size"] for k in rows]
        unmeasured = bool(task.size and rows and pd.isna(sizes).all())
        return _listed(named) + [_WORDS["unmeasured"]] * unmeasured


def _listed(named: Mapping[str, Sequence[str]]) -> list[str]:
    """No sentence starts with a label, which Markdown might misread."""
    return [" ".join(f"{k}: {', '.join(v)}.".split()) for k, v in named.items() if v]


def ranked_by(rows: pd.DataFrame) -> Score:
    """The score behind the rows of one board."""
    return registry.task_named(rows["task"].iloc[0]).score(rows["ranked_by"].iloc[0])


def standings(leaderboard: pd.DataFrame) -> list[Standing]:
    """The boards of `Results.leaderboard`."""
    found = []
    for (name, task), table in leaderboard.groupby(["board", "task"], sort=False):
        absent, score = (table["coverage"] == 0) & (table["failed"] == 0), ranked_by(table)
        table = table.assign(
            shared=table["rank"].duplicated(keep=False) | table["tied_with"].map(bool),
            samples_bound=table["samples_bound"].astype(object).fillna(""),
        )
        rows, others = (table[each].to_dict("records") for each in (~absent, absent))
        measured = table["size"][~absent].notna().any()
        columns = [k for k in _columns(score) if any(map(k.cell, rows))]
        columns = [k for k in columns if measured or k.field != "size"]
        title = next(k.title for k in registry.task_named(task).ranked_on if k.name == name)
        found.append(Standing(name, title, score, columns, rows, others))
    return found
