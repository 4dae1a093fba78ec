"""Prints a study's scores, ranks and failures as text."""

import sys

import numpy as np

from depbench.results.results import Results
from depbench.results.schema import grid_points
from depbench.results.scores import score_of
from depbench.views.drawing.quantities import score_text
from depbench.views.standings import standings
from depbench.workflows.printing import print_table

_MOST_ROWS = 60
_MOST_FAILURES = 8


def print_ranking(results: Results, level: float) -> None:
    """Print each board of the leaderboard."""
    for standing in standings(results.leaderboard(level=level)):
        if standing.records:
            print_table(standing.header, standing.rows, standing.title)
        print(standing.scoring(level), *standing.key, *standing.notes, "", sep="\n")


def print_grid_scores(results: Results, score: str | None, level: float) -> None:
    """Print the score at each grid point, if there are few enough to read."""
    summary = results.summary(score, level=level)
    if len(summary) > _MOST_ROWS * len(results.detectors):
        return
    for label in summary["scenario"].unique():
        scores, points = results.scores(label, score, level=level), grid_points(results[label])
        values, own = scores["score"].values, score_of(results[label], score)
        rows = [
            [*point.values(), *("-" if np.isnan(k) else score_text(k, own, 2) for k in found)]
            for point, found in zip(points, values.reshape(len(values), -1).T, strict=True)
        ]
        header = [*points[0], *map(str, scores["detector"].values)]
        print_table(header, rows, f"{label}: {scores.attrs['title']}")
        print()


def warn_of_failures(results: Results) -> None:
    """Say on standard error which detectors failed, with the first message of each."""
    failures = results.failures()
    if failures.empty:
        return
    print(f"{len(failures):,} samples failed, and count against their detectors:", file=sys.stderr)
    for detector, rows in list(failures.groupby("detector", sort=False))[:_MOST_FAILURES]:
        first = rows.iloc[0].dropna()
        where = ", ".join(f"{k}={v}" for k, v in first.drop(["detector", "message"]).items())
        print(f"  {detector}, {len(rows):,} times: {first['message']} ({where})", file=sys.stderr)
    print(
        "To debug one, save with run -o FILE; then r = depbench.load(FILE), and "
        "r.sample(**r.failures().iloc[0]) is its data.",
        file=sys.stderr,
    )
