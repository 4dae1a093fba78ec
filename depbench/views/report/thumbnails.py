"""A sample at the size of a stamp, without ticks or text."""

import numpy as np

from depbench.core.sample import Sample
from depbench.core.task import Task
from depbench.core.validation import Array
from depbench.support.tail_scale import tail_width
from depbench.views.drawing import svg
from depbench.views.drawing.chart import Chart
from depbench.views.drawing.style import DOTS, styled
from depbench.views.plots.samples import scattered

_WIDTH, _HEIGHT, _MARGIN = 110, 88, 5
_MOST_POINTS = 1000


@styled()
def thumbnail(task: Task, drawn: Sample) -> str:
    """The task's own picture, or else the first columns, as SVG."""
    if not task.picture:
        return _dots(*(next(iter(each.values())) for each in scattered(drawn)))
    task.picture(chart := Chart((1.9, 0.9)), drawn)
    chart.subplots_adjust(0.02, 0.03, 0.98, 0.97)
    for axes in chart.axes:
        axes.xaxis.set_visible(False)
        axes.yaxis.set_visible(False)
        axes.legend([], []).remove()
    return svg.to_svg(chart)


def _dots(x: Array, y: Array) -> str:
    """Written directly, since a page has many and matplotlib is slow."""
    kept = np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).astype(int)
    across = _MARGIN + (_WIDTH - 2 * _MARGIN) * _shares(x[kept])
    down = _MARGIN + (_HEIGHT - 2 * _MARGIN) * (1 - _shares(y[kept]))
    steps = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in zip(across, down, strict=True))
    size = np.clip(24 / np.sqrt(len(kept)), 2.2, 6)
    return (
        f'<svg width="{_WIDTH}" height="{_HEIGHT}" viewBox="0 0 {_WIDTH} {_HEIGHT}" fill="none">'
        f'<path d="M1 1V{_HEIGHT - 1}H{_WIDTH - 1}" stroke="currentColor" stroke-width="0.9"/>'
        f'<path d="{steps}" stroke="{DOTS}" stroke-width="{size:.1f}" stroke-linecap="round" '
        'opacity="0.8"/></svg>'
    )


def _shares(values: Array) -> Array:
    """Where each value lies from the least to the greatest, on the scale of the full picture."""
    if width := tail_width(values):
        values = np.arcsinh(values / width)
    return (values - values.min()) / span if (span := np.ptp(values)) else np.full(len(values), 0.5)
