"""The page's charts and pictures, as SVG. Legends are HTML, so that names wrap and stay whole."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from depbench import registry
from depbench.core.score import Estimate
from depbench.core.selectors import parse
from depbench.results.record import Record
from depbench.results.results import Results
from depbench.results.scores import score_of, task_of
from depbench.support.wording import plain
from depbench.views.drawing import svg
from depbench.views.drawing.chart import Chart
from depbench.views.drawing.quantities import with_interval
from depbench.views.drawing.style import INK, Look
from depbench.views.plots.selection import axis_values, default_point, slices
from depbench.views.plots.timing import frontier_chart
from depbench.views.report.contents import ranking_of
from depbench.views.report.decorations import bars
from depbench.views.report.thumbnails import thumbnail

_SIZE = 3.4, 2.7  # Inches. A phone is as wide, so it shows the text at its full size.
_MOST_CHARTS = 6


class Key(NamedTuple):
    """One entry of a legend. ``sign`` is SVG."""

    series: str
    remark: str
    sign: str


class Drawings(NamedTuple):
    """What a section shows beside its text: charts with their legends, and a picture."""

    charts: list[tuple[str, list[Key]]]
    bars: Sequence[tuple[str, str, str]] = ()
    """In place of curves for a single grid point: each detector, its score, and the bar's CSS."""
    picture: str = ""
    note: str = ""


def drawings(results: Results, record: Record, *, show_rows: bool) -> dict[str, Drawings]:
    """By the id of a section."""
    found = {}
    for board, rows in ranking_of(record).groupby("board"):
        chart = frontier_chart(rows, results.detectors, _SIZE, legend=False)
        found[f"board-{board}"] = Drawings([_drawn(chart)])
    for number, label in enumerate(results, 1):
        if "broken" not in results[label].attrs:
            found[f"scenario-{number}"] = _card(results, label, record["level"], show_rows)
    return found


def _card(results: Results, label: str, level: float, show_rows: bool) -> Drawings:
    """A scenario's curves, with a chart for each setting of the other axes."""
    dataset = results[label]
    silent = dataset["seconds"].isnull().all(list(axis_values(dataset))).values
    drawn = dataset["detector"].values[~silent | silent.all()].tolist()
    options = {"detectors": drawn, "level": level, "size": _SIZE, "legend": False}
    settings = slices(dataset, 1) if dataset["checksum"].size > 1 else []
    charts = [results.plot("curves", label, at=at, **options) for at in settings[:_MOST_CHARTS]]
    private = not (show_rows or _is_public(results, label))
    notes = {
        f"And {len(settings) - len(charts)} more settings, which count.": settings[len(charts) :],
        "No sample is shown, since it may hold private rows; --show-rows adds one.": private,
    }
    note = " ".join(each for each, applies in notes.items() if applies)
    rows = [] if settings else _bars(results, label, level)
    return Drawings([*map(_drawn, charts)], rows, "" if private else _picture(results, label), note)


def _bars(results: Results, label: str, level: float) -> list[tuple[str, str, str]]:
    score, scores = score_of(results[label]), results.scores(label, level=level)
    estimates = np.column_stack([scores[each].values.ravel() for each in Estimate._fields])
    rows = zip(scores["detector"].values, estimates, bars(estimates, score), strict=True)
    return [(k, with_interval(score, *own), bar) for k, own, bar in rows if not np.isnan(own[0])]


def _is_public(results: Results, label: str) -> bool:
    """Whether anyone can draw this scenario. The user's own function may read their data."""
    registry.load_plugins()
    name = parse(results.provenance["study"]["scenarios"][label])[0]
    return name in registry.scenarios.installed and not registry.scenarios.installed[name].own_rows


def _picture(results: Results, label: str) -> str:
    """The first columns of a sample with the most rows; nothing if it cannot be drawn again."""
    axes = axis_values(results[label])
    point = default_point(axes) | {name: max(axes[name]) for name in axes.keys() & {"n"}}
    try:
        return thumbnail(task_of(results[label]), results.sample(label, **point))
    except Exception:  # The scenario is somebody else's code, and may be gone or broken.
        return ""


def _drawn(chart: Chart) -> tuple[str, list[Key]]:
    keys = [Key(plain(label), remark, _sign(look)) for label, (look, remark) in chart.keys.items()]
    return svg.to_svg(chart), keys


def _sign(look: Look) -> str:
    """A stretch of a curve, with its marker."""
    line, marker = look.line(), MarkerStyle(look.marker)
    (outline,) = marker.get_path().to_polygons(marker.get_transform() + Affine2D().scale(8, -8))
    colour = line["color"].replace(INK, "currentColor")
    dashes = "5 3" if look.dashed else "2 2" if look.dotted else "none"
    return (
        f'<svg viewBox="-12 -6 24 12" aria-hidden="true"><path d="M-12 0H12" stroke="{colour}" '
        f'stroke-width="1.6" stroke-dasharray="{dashes}"/><polygon fill="{colour}" '
        f'points="{" ".join(f"{each:.1f}" for each in np.ravel(outline))}"/></svg>'
    )
