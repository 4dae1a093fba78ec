"""Write the ranking of each suite into docs/standings.md.

A source is a suite's name, which is run as far as the store lacks it, or its saved results.
"""

import argparse
from pathlib import Path

from publishing import publish, table

import depbench as db
from depbench.views.standings import Standing, standings

SUITES = ["real", "independence", "order", "dependent-rows"]
FIELDS = ["rank", "detector", "score", "low", "worst_gap", "size"]


def board(standing: Standing) -> str:
    """Coverage is shown only on a board where some detector lacks answers."""
    partial = any(row["coverage"] < 1 for row in standing.records if not row["oracle"])
    columns = [k for k in standing.columns if k.field in FIELDS + ["coverage"] * partial]
    rows = [[each.cell(row) for each in columns] for row in standing.records]
    return f"### {standing.title}\n\n{table([each.title for each in columns], rows, labels=2)}"


def headline(real: Standing) -> str:
    scores = {row["detector"]: row["score"] for row in real.records}
    ours, rival = scores.pop("accit"), max(scores, key=scores.get)
    return (
        f"On real tables that had no part in its tuning, the default test has mean power {ours:.2f}"
        f", against {scores[rival]:.2f} for the strongest published test, `{rival}`."
    )


def publish_suite(results: db.Results) -> None:
    if len(results.unfinished()):
        raise SystemExit("These results are unfinished, so they rank nobody.")
    made = results.provenance
    facts = "{study[trials]} trials, {date:.10}, {machine[system]} {machine[architecture]}."
    suite, boards = made["study"]["name"], standings(results.leaderboard())
    publish("standings.md", suite, "\n\n".join([facts.format_map(made), *map(board, boards)]))
    if suite == "real":
        publish("../README.md", "headline", headline(boards[0]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=SUITES)
    for source in parser.parse_args().sources:
        saved = Path(source).suffix == ".nc"
        publish_suite(db.load(source) if saved else db.Study.load(source).run(store=".depbench"))
