"""Axes that suit a grid's values or a score's range."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator, NullLocator

from depbench.core.score import Score
from depbench.core.validation import Array
from depbench.support.wording import number, plain
from depbench.views.drawing.markup import literal, tick_size, wrapped
from depbench.views.drawing.style import INK

_LONGEST_LABEL = 24

Naming = Callable[[str, int], str]
"""Gives what to write for a name, in at most so many characters."""


def is_geometric(values: Array) -> bool:
    """Whether numbers lie more evenly on a log scale, and span enough to need one."""
    ordered = np.unique(values)
    if len(ordered) < 3 or ordered[0] <= 0:
        return False
    linear, logarithmic = np.diff(ordered), np.diff(np.log(ordered))
    unevenness, span = logarithmic.std() / logarithmic.mean(), ordered[-1] / ordered[0]
    needed = 4 if unevenness < 0.1 else 8
    return bool(span >= needed and unevenness < linear.std() / linear.mean())


def grid_scale(
    axes: Axes, name: str, values: Array, named: Naming = literal, margin: float = 0.03
) -> Array:
    """Set up the x axis for a grid's values, and return where each lies."""
    axes.set_xlabel(named(name, 60))
    if values.dtype.kind not in "if":
        label_places(axes.xaxis, values.tolist(), named=named)
        axes.set_xlim(-0.5, len(values) - 0.5)
        return np.arange(len(values), dtype=float)
    places, geometric = values.astype(float), is_geometric(values)
    spaced = np.sort(np.log(places) if geometric else places)
    span = np.ptp(spaced) or 1.0
    limits = np.array([spaced[0] - margin * span, spaced[-1] + margin * span])
    if geometric:
        log_scale(axes, "x")
    axes.set_xlim(*(np.exp(limits) if geometric else limits))
    labels = [number(each) for each in np.sort(values).tolist()]
    room = (max(map(len, labels)) + 1) / _characters(axes.xaxis)
    fitting = (k for k in (1, 2, 3) if (np.diff(spaced[::k]) / span >= room).all())
    if (step := next(fitting, 0)) and (step == 1 or (geometric and len(labels) > 2 * step)):
        axes.set_xticks(np.sort(places)[::step], labels[::step])
    elif not geometric:
        axes.xaxis.set_major_locator(round_ticks(6, integer=values.dtype.kind == "i"))
    return places


def label_places(axis: Axis, values: Sequence[Any], named: Naming = literal) -> None:
    """Label the places 0, 1, ... with these values, or as many of them as fit."""
    most = _LONGEST_LABEL
    labels = [plain(number(each), most) for each in values]
    if axis is axis.axes.yaxis:
        step = int(np.ceil(1.9 * len(labels) / _characters(axis)))
    elif all(isinstance(each, str) for each in values) and len(labels) <= 12:
        most, step = min(max(int(_characters(axis) / len(labels)), 5), most), 1
    else:
        step = int(np.ceil((max(map(len, labels)) + 1) * len(labels) / _characters(axis)))
    axis.set_ticks(range(0, len(labels), step), [named(number(k), most) for k in values[::step]])


def log_scale(axes: Axes, which: str) -> None:
    """A log scale labelled in plain text, since mathematical text is slow."""
    (axes.set_xscale if which == "x" else axes.set_yscale)("log")
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_locator(_RoundLogLocator())
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())
    axis.set_minor_formatter("")


def score_range(score: Score, values: Array) -> tuple[float, float]:
    """The score's bounds. An infinite one is replaced by the furthest of the values and 0."""
    finite = values[np.isfinite(values)]
    low, high = np.where(
        np.isfinite(score.bounds), score.bounds, [finite.min(initial=0), finite.max(initial=0)]
    )
    return low, high if high > low else low + 1


def score_scale(axes: Axes, which: str, score: Score, level: float, values: Array) -> None:
    """Set the range of a score's axis, and mark the value that the score is judged against."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = score_range(score, values)
    if score.better == "lower" and score.bounds == (0, 1):  # Rates of error are mostly small.
        high = values[np.isfinite(values)].max(initial=2 * level)
    margin = 0.03 * (high - low)
    (axes.set_xlim if which == "x" else axes.set_ylim)(low - margin, high + margin)
    fifths = FixedLocator([0, 0.2, 0.4, 0.6, 0.8, 1])
    axis.set_major_locator(fifths if (low, high) == (0, 1) else round_ticks(7))
    axis.grid(True)
    mark = level if score.at_level else 0 if score.better == "zero" else score.mark
    if mark is not None:
        rule(axes, which, mark)


def title_y(axes: Axes, title: str) -> None:
    """Set the title of the y axis, which a low chart needs in two lines."""
    axes.set_ylabel(wrapped(title, axes.bbox.height / axes.figure.dpi + 0.25))


def round_ticks(most: int, integer: bool = False) -> MaxNLocator:
    return MaxNLocator(most, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=2 - integer)


def rule(axes: Axes, which: str, value: float) -> None:
    line = axes.axvline if which == "x" else axes.axhline
    line(value, color=INK, alpha=0.5, linewidth=0.7, linestyle=":", zorder=1)


class _RoundLogLocator(LogLocator):
    """Puts ticks at powers of ten, and also between those if the range is short."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        if vmax < 5 * vmin:
            return round_ticks(4).tick_values(vmin, vmax)
        axis: Any = self.axis
        decades = np.log10(vmax / vmin)
        room = _characters(axis) / (7 if axis is axis.axes.xaxis else 2.5)
        # The nearest two of 1, 2 and 5 are 0.3 decades apart, and those of 1 and 3 are 0.48.
        steps = (1, 2, 5) if decades < min(2.2, 0.3 * room) else (1, 3) if decades < 2 else (1,)
        return LogLocator(subs=steps, numticks=7).tick_values(vmin, vmax)


def _characters(axis: Axis) -> float:
    """About how many digits fit along an axis."""
    box = axis.axes.bbox
    length = (box.width if axis is axis.axes.xaxis else box.height) / axis.axes.figure.dpi
    return length * 72 / (0.6 * tick_size())
