"""The HTML that `Results` show as a cell's value. It uses no widgets, so any viewer shows it."""

import base64
from html import escape

from depbench.jupyter import markup
from depbench.results.results import Results
from depbench.results.unfinished import unfinished_message
from depbench.support.wording import counted
from depbench.views.drawing.chart import Chart
from depbench.views.standings import Standing, standings

PICTURE_DPI = 130


def summary(results: Results) -> str:
    """The size of the study, its leaderboards, and the curves of its first scenario."""
    if not len(results):
        return markup.note("There are no results.")
    points = sum(results[each]["checksum"].size for each in results)
    trials = results[next(iter(results))].sizes["trial"]
    sizes = (len(results.detectors), "detector"), (len(results), "scenario")
    counts = [counted(*each) for each in (*sizes, (points, "grid point"))]
    parts = [f"<b>Results:</b> {', '.join(counts)}, {trials:,} trials"]
    parts += map(markup.note, unfinished_message(results.datasets).splitlines())
    for standing in standings(results.leaderboard()):
        parts += (
            standing_table(standing),
            *map(markup.note, [standing.scoring(), *standing.key, *standing.notes]),
        )
    chart = results.plot()
    parts += [
        image(chart, chart.to_bytes("png", dpi=PICTURE_DPI)),
        "<p><code>.panel()</code> explores these results; <code>.summary()</code> lists them.</p>",
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def standing_table(standing: Standing) -> str:
    meanings = [each.meaning for each in standing.columns]
    return markup.table(standing.header, standing.rows, caption=standing.title, hints=meanings)


def image(chart: Chart, png: bytes) -> str:
    """An ``<img>`` element that holds this picture of the chart."""
    size = f'alt="{escape(chart.description)}" width="{chart.get_figwidth() * 100:.0f}"'
    return f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}" {size}>'
