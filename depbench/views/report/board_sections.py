"""What a leaderboard says of one board: its verdict, ranks, ties, failures and scenarios."""

import math
from collections.abc import Iterator

from depbench import registry
from depbench.core.score import Score
from depbench.results.record import Record
from depbench.support.wording import counted
from depbench.views.drawing.quantities import score_text
from depbench.views.report.blocks import Block, Section, section, table, text
from depbench.views.standings import Row, Standing, table_name

_MOST_COLUMNS = 20  # Detectors that fit across a sheet of A4.
_COST_OF_NO_ANSWER = "Skips and failures count against their detector."
_COST_OF_A_FAILED_NULL = (
    "A failed null sample counts as a false alarm. That raises the size, and the threshold for "
    "size-adjusted power, which is 0 where more than the level's share of null samples fail."
)


def board_section(standing: Standing, record: Record) -> Section:
    grids = score_grids(standing, record)
    scenarios = len(grids[0]) if grids else 0
    blocks = [
        text("lead", f"{_verdict(standing, scenarios)} {standing.scoring(record['level'])}"),
        table("ranking", standing.header, standing.rows),
        *(text("note", each) for each in (*standing.key, *standing.caveats)),
    ]
    parts = {
        "scores": ("Score on each scenario", [*_scores(standing.score, grids)]),
        "ties": ("Ties and worst scenarios", [_ties(standing)]),
        "failures": ("Failures and skips", [*_failures(standing)]),
    }
    sections = [section(f"board-{standing.board}-{k}", *part) for k, part in parts.items()]
    filled = [each for each in sections if each["blocks"]]
    return section(f"board-{standing.board}", standing.title, blocks, filled)


def score_grids(standing: Standing, record: Record) -> list[list[list[Row]]]:
    """The rows of ``by_scenario``, scenarios down and detectors across, in tables that print."""
    rows = (each for each in record["by_scenario"] if each["board"] == standing.board)
    if not (own := {(each["scenario"], each["detector"]): each for each in rows}):
        return []
    scenarios, detectors = (
        dict.fromkeys(k for k, _ in own),
        [k["detector"] for k in standing.records],
    )
    width = math.ceil(len(detectors) / math.ceil(len(detectors) / _MOST_COLUMNS or 1)) or 1
    return [
        [
            [own[scenario, each] for each in detectors[start : start + width]]
            for scenario in scenarios
        ]
        for start in range(0, len(detectors), width)
    ]


def has_score(cell: Row) -> bool:
    """Whether a row of ``by_scenario`` has a number that is more than the price of a skip."""
    return cell["score"] is not None and bool(cell["coverage"] or cell["failed"])


def _verdict(standing: Standing, scenarios: int) -> str:
    """It never starts with a label, which Markdown might misread."""
    over = f"over {counted(scenarios, 'scenario')}"
    if standing.pending:
        return (
            f"No ranks yet. The scores are {over}, at the points that all who began have reached."
        )
    if not (ranked := [row for row in standing.records if row["rank"]]):
        return "No detector is ranked."
    first = [row for row in ranked if row["rank"] == 1]
    names = ", ".join(
        row["detector"] + " (with too many false alarms)" * bool(row["oversized"]) for row in first
    )
    if len(ranked) == 1:
        return f"Only one detector can be ranked, {over}: {names}."
    if len(first) > 1:
        return f"Tied for first, {over}: {names}."
    ties = ", ".join(first[0]["tied_with"])
    return f"First, {over}: {names}{f', though tied with {ties}' * bool(ties)}."


def _words(header: list[str], rows: list[list[str]]) -> Block:
    """A table of a label and texts, without the rows and columns that say nothing."""
    rows = [row for row in rows if any(row[1:])]
    kept = [index for index in range(len(header)) if any(row[index] for row in rows)]
    return table("words", [header[k] for k in kept], [[row[k] for k in kept] for row in rows])


def _ties(standing: Standing) -> Block:
    rows = [
        [row["detector"], "; ".join(row["tied_with"]), row["worst_scenario"]]
        for row in standing.records
        if row["rank"]
    ]
    return _words(["Detector", "Tied with", "Worst scenario"], rows)


def _failures(standing: Standing) -> Iterator[Block]:
    every = [k for k in (*standing.records, *standing.absent) if k["failed"] or not k["oracle"]]

    def count(row: Row) -> str:
        nulls = f" ({row['failed_null']:,} null)" * bool(row["failed_null"])
        return f"{row['failed']:,}{nulls}" * bool(row["failed"])

    rows = [[k["detector"], count(k), k["first_failure"], k["first_skip"]] for k in every]
    if listed := _words(["Detector", "Failed samples", "First failure", "First skip"], rows):
        yield listed
        nulls = registry.task_named(every[0]["task"]).tests and any(k["failed"] for k in every)
        yield text("note", _COST_OF_NO_ANSWER + f" {_COST_OF_A_FAILED_NULL}" * nulls)


def _scores(score: Score, grids: list[list[list[Row]]]) -> Iterator[Block]:
    def shown(cell: Row) -> str:
        if not has_score(cell):
            return "–"
        percent = f"{100 * cell['score']:.0f}" if score.bounds == (0, 1) else ""
        partial = cell["coverage"] < 1 and not cell["oracle"]
        return (percent or score_text(cell["score"], score)) + "†" * partial

    for grid in grids:
        header = ["Scenario", *(table_name(k["detector"], k["oracle"]) for k in grid[0])]
        rows = [[line[0]["scenario"], *map(shown, line)] for line in grid]
        places = ((i, j, cell) for i, line in enumerate(grid) for j, cell in enumerate(line, 1))
        yield table("scores", header, rows, [(i, j) for i, j, cell in places if cell["best"]])
    if grids:
        yield text(
            "note",
            f"{'In percent, averaged' if score.bounds == (0, 1) else 'Averaged'} over each "
            "scenario's grid. The best is in bold, a dash is no score, and † marks that some "
            "samples were not answered.",
        )
