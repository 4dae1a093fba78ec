"""What the figures of one user's data share."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from depbench.support.wording import plain
from depbench.views.drawing.chart import LONGEST_LABEL, Chart
from depbench.views.drawing.style import COLOURS

DATA, FINDING = COLOURS[:2]


def panels_of(count: int, width: float, height: float) -> tuple[Chart, list[Axes]]:
    figure = Chart((width, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False)[0])


def headed_panels(
    count: int, size: tuple[float, float], heading: list[str], room: float
) -> tuple[Chart, list[Axes]]:
    """Panels of a size under a heading: in a row, or a column if the ``room`` is too narrow."""
    width, height = 1 + count * size[0], size[1]
    if is_narrow := width > room:
        width, height = min(room, 1 + size[0]), 0.3 + count * (height - 0.3)
    lines = [
        line for each in heading for line in textwrap.wrap(plain(each, 400), int(11.5 * width))
    ]
    figure = Chart((width, height + 0.2 * len(lines)), layout="constrained")
    figure.suptitle("\n".join(lines))
    panels = list(figure.subplots(*(count, 1) if is_narrow else (1, count), squeeze=False).flat)
    for axes in panels:
        axes.locator_params(nbins=5)  # Ticks take most of the time of a redraw.
    return figure, panels


def short(names: Any) -> list[str]:
    return [plain(name, LONGEST_LABEL) for name in np.asarray(names).tolist()]
