"""The views of a whole study: its leaderboard, and its failures and skips."""

from typing import Any

import pandas as pd

from depbench.core.errors import InputError
from depbench.core.records import Status
from depbench.jupyter import markup
from depbench.jupyter.summary import standing_table
from depbench.jupyter.widgets import Content
from depbench.results.frames import count_failures
from depbench.results.results import Results
from depbench.results.schema import grid_axes
from depbench.results.scores import task_of
from depbench.support.wording import plain
from depbench.views.drawing.chart import SIZE, Chart, text_width
from depbench.views.drawing.style import COLOURS, styled
from depbench.views.plots.selection import describe_point
from depbench.views.plots.timing import frontier_chart
from depbench.views.standings import flat, standings

_MOST_ROWS = 200
_MOST_BARS = 30


def leaderboard(
    results: Results, table: pd.DataFrame, about: dict[str, Any], width: float
) -> Content:
    """The table of the board ``about["board"]``, above a chart of its scores against time."""
    if not (board := about.get("board")):
        ranked = any(task_of(each).ranked_on for each in results.datasets.values())
        why = "No trial has finished yet." if ranked else "No installed task ranks these results."
        return Content(html=markup.note(why))
    (standing,) = standings(table := table[table["board"] == board])
    chart = frontier_chart(table, results.detectors, (width, 3.0))
    chart.table = flat(table)
    notes = " ".join([standing.scoring(about.get("level")), *standing.key, *standing.notes])
    return Content(chart, above=standing_table(standing) + markup.note(notes), about=about)


def failures(results: Results, width: float = SIZE[0]) -> Content:
    """A row for each kind of failure, where a click shows its first sample; then the skips."""
    failed, skips = results.failures(), _skips(results)
    if failed.empty:
        return Content(html=markup.note("No sample has failed.") + skips)
    groups = failed.groupby(["scenario", "detector", "message"], sort=False)
    firsts = groups.head(1).assign(failed=groups["trial"].transform("size"))
    rows, clicks = [], []
    for row in firsts.nlargest(_MOST_ROWS, "failed").to_dict("records"):
        point = {axis: row[axis] for axis in grid_axes(results[row["scenario"]])}
        where = [
            row["scenario"],
            describe_point(point),
            f"{row['hypothesis']} trial {row['trial']}",
        ]
        first = ", ".join(filter(None, where))
        rows.append((row["detector"], f"{row['failed']:,}", plain(row["message"], 400), first))
        clicks.append({"at": point, **{k: row[k] for k in ("scenario", "hypothesis", "trial")}})
    shown = f"the {_MOST_ROWS} most common of {groups.ngroups:,} kinds"
    caption = f"Failures: {shown}" if groups.ngroups > _MOST_ROWS else "Failures"
    header = ("Detector", "Samples", "Message", "First in")
    advice = "Failures count against their detector. Click one to see its sample."
    above = markup.table(header, rows, caption=caption, clicks=clicks) + markup.note(advice)
    return Content(_failure_shares(results, failed, width), above=above + skips)


def first_failure(results: Results) -> InputError | None:
    """An error that counts the failed samples and quotes the first, or None if none failed."""
    if not (count := count_failures(results.datasets)):
        return None
    first = results.failures().iloc[0]
    return InputError(
        f"{count:,} samples failed; see the Failures tab. The first, of {first['detector']}: "
        + plain(first["message"], 400)
    )


def _skips(results: Results) -> str:
    groups = results.summary().groupby(["scenario", "detector"], sort=False)
    rows = [
        (detector, scenario, f"{len(given)}/{len(reasons)}", plain(given[0], 400))
        for (scenario, detector), reasons in groups["skipped"]
        if (given := list(filter(None, reasons)))
    ]
    header = ("Detector", "Scenario", "Grid points", "Reason")
    return markup.table(header, rows[:_MOST_ROWS], caption="Skips") if rows else ""


@styled()
def _failure_shares(results: Results, failed: pd.DataFrame, width: float) -> Chart:
    names, shares, letters = [], [], round(3.7 * width)
    counts = failed.value_counts(["detector", "scenario"]).head(_MOST_BARS)
    for (detector, scenario), count in counts.items():
        run = results[scenario]["status"].sel(detector=detector) != Status.PENDING
        names.append(f"{plain(detector, letters)} on {plain(scenario, letters)}")
        shares.append(count / int(run.sum()))
    chart = Chart((width, 1.1 + 0.22 * len(shares)))
    chart.heading("Failures", f"{len(failed):,} samples")
    (axes,) = chart.panels(left=text_width(names) + 0.25, right=0.25)
    axes.barh(range(len(names)), shares, 0.7, color=COLOURS[1], tick_label=names)
    axes.set(xlim=(0, 1), ylim=(len(shares) - 0.4, -0.6), xlabel="Share of its samples there")
    chart.table = failed
    return chart
