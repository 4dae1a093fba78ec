"""A study's results in the terminal."""

import sys

import numpy as np
import pandas as pd

from depbench.cli.output import print_table
from depbench.results.results import Results
from depbench.results.schema import grid_axes
from depbench.views.standings import KEY, standings

_MOST_ROWS = 60
_MOST_FAILURES = 8


def print_results(results: Results, score: str | None, level: float) -> None:
    _print_points(results, score, level)
    print_ranking(results.leaderboard(level=level))


def print_ranking(leaderboard: pd.DataFrame) -> None:
    for standing in standings(leaderboard):
        if standing.records:
            print_table(standing.header, standing.rows, standing.title)
        print(*standing.notes, "", sep="\n")
    print(f"Ranked by mean score. {KEY}")


def _print_points(results: Results, score: str | None, level: float) -> None:
    """The score at each grid point, where there are few enough to read."""
    summary = results.summary(score, level=level)
    if len(summary) > _MOST_ROWS * len(results.detectors):
        return
    for label in summary["scenario"].unique():
        scores, axes = results.scores(label, score, level=level), grid_axes(results[label])
        values = scores["score"].values
        rows = [
            [
                *(scores[axis].values[at] for axis, at in zip(axes, point, strict=True)),
                *("-" if np.isnan(each) else f"{each:.2f}" for each in values[:, *point]),
            ]
            for point in np.ndindex(values.shape[1:])
        ]
        header = [*axes, *map(str, scores["detector"].values)]
        print_table(header, rows, f"{label}: {scores.attrs['title']}")
        print()


def warn_of_failures(results: Results) -> None:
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
