"""The figure of a test of x and y given z."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from depbench.core.validation import Array
from depbench.inference.conditional.finding import Split
from depbench.inference.description.quantities import Quantity, listed
from depbench.support.tail_scale import compress_tails
from depbench.support.wording import plain
from depbench.views.drawing.chart import Chart
from depbench.views.drawing.style import COLOURS, INK, styled
from depbench.views.plots.analyses.independence import null_distribution
from depbench.views.plots.analyses.panels import headed_panels, short
from depbench.views.plots.analyses.scatter import label
from depbench.views.plots.levels import name_levels

if TYPE_CHECKING:
    from depbench.inference.conditional.result import ConditionalResult

_MOST_POINTS, _MOST_JITTERED = 4000, 25
_FEWEST_FOR_LINE = 8


@styled()
def conditional_figure(result: "ConditionalResult", room: float = np.inf) -> Chart:
    """The data as they are, beside what z leaves of them, and the null distribution."""
    shown, given = result.shown, plain(listed(list(result.given)), 60)
    count = 2 + bool(len(result.null))
    after = result.finding or f"given {given}, no link is shown"
    said = [
        f"Nothing given: {result.without_z()}",
        f"{result.detector}: p = {result.pvalue:.3g}; {after}",
    ]
    figure, panels = headed_panels(count, (3.3, 3.3), said, room)
    _scatter(panels[0], *shown.raw, shown.split)
    panels[0].set_title("As they are")
    left = (k if k.levels else k._replace(name=f"{k.name}, adjusted") for k in shown.left)
    _scatter(panels[1], next(left), next(left), shown.split)
    panels[1].set_title(textwrap.fill(f"Given {given}", 40))
    handles, names = panels[0].get_legend_handles_labels()
    across = min(len(names), 5, int(figure.get_figwidth() / 1.5))
    figure.legend(handles, names, loc="outside lower center", ncols=across, markerscale=2)
    if count > 2:
        null_distribution(panels[2], result.null, result.compared, result.resamples)
    return figure


def _scatter(axes: Axes, x: Quantity, y: Quantity, split: Split) -> None:
    """The rows in their parts' colours, with a line for each part and a dashed one for all."""
    rng, n = np.random.default_rng(0), len(x.values)
    drawn = rng.permutation(n) < _MOST_POINTS
    places = []
    for which, axis, each in zip("xy", (axes.xaxis, axes.yaxis), (x, y), strict=True):
        scale = "" if each.levels else compress_tails(axes, which, each.values)
        axis.set_label_text(label(each.name + scale))
        if each.levels:
            name_levels(axis, each.levels)
        distinct = np.unique(each.values)
        gap = np.diff(distinct).min() if 1 < len(distinct) <= min(_MOST_JITTERED, n / 2) else 0
        places.append(each.values + gap * rng.uniform(-0.25, 0.25, n))
    size = float(np.clip(2500 / drawn.sum(), 3, 20))
    name, *parts = short([split.name, *split.labels])
    for code, part in enumerate(parts):
        rows, colour = split.codes == code, COLOURS[code % len(COLOURS)]
        if rows.any():
            across, down = (each[rows & drawn] for each in places)
            dots = axes.scatter(across, down, s=size, color=colour, alpha=0.55, linewidths=0)
            dots.set_label(f"{name}: {part}")
            _line(axes, x, y, rows, color=colour)
    _line(axes, x, y, np.ones(n, bool), color=INK, linestyle="--", label="all rows")


def _line(axes: Axes, x: Quantity, y: Quantity, rows: Array, **look: Any) -> None:
    """The least-squares line, over the bulk of these rows."""
    across, down = x.values[rows], y.values[rows]
    if x.unordered or y.unordered or len(across) < _FEWEST_FOR_LINE or not np.ptp(across):
        return
    bulk = np.quantile(across, np.linspace(0.01, 0.99, 50))  # An asinh scale bends the line.
    axes.plot(bulk, np.polynomial.Polynomial.fit(across, down, 1)(bulk), linewidth=1.5, **look)
