"""A scatter plot in which rows with equal values do not hide each other."""

import textwrap

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from depbench.core.validation import Array
from depbench.inference.description.bins import binned
from depbench.inference.description.quantities import Quantity
from depbench.support.tail_scale import compress_tails
from depbench.support.wording import plain
from depbench.views.drawing.style import DOTS
from depbench.views.plots.analyses.panels import FINDING
from depbench.views.plots.levels import name_levels

_MOST_POINTS = 5000
_MOST_COUNTED, _MOST_JITTERED, _MOST_TICKED = 25, 60, 12  # Distinct values along an axis.
_SIDE = 150  # Of the panel, in points.


def scatter(axes: Axes, x: Quantity, y: Quantity, times: tuple[Array | None, Array | None]) -> str:
    """Draw y against x, as dates if ``times`` has them. Returns a caption.

    If both have few values, a disc shows the count of each pair. If one has, it is jittered.
    """
    columns, levels = [], []
    for which, quantity, moments in zip("xy", (x, y), times, strict=True):
        axis = axes.xaxis if which == "x" else axes.yaxis
        columns.append(along(axis, quantity.values if moments is None else moments))
        levels.append(np.unique(columns[-1]))
        axis.set_label_text(label(quantity.name))
        if quantity.levels:
            name_levels(axis, quantity.levels)
        elif moments is None and len(levels[-1]) <= _MOST_TICKED and _whole(levels[-1]):
            axis.set_ticks(levels[-1])
        elif moments is None:
            axis.set_label_text(label(quantity.name + compress_tails(axes, which, columns[-1])))
    n, most = len(x.values), max(map(len, levels))
    few = [len(each) <= min(_MOST_JITTERED, n / 2) for each in levels]
    if all(few) and most <= _MOST_COUNTED:
        caption = f"{n:,} rows, " + _discs(axes, columns, most)
    else:
        caption = _dots(
            axes, columns, [k if tied else None for k, tied in zip(levels, few, strict=True)]
        )
    if any(few) and min(map(len, levels)) > 1 and not y.unordered:
        own_bins = few[0] and (x.unordered or len(levels[0]) <= _MOST_COUNTED)
        _means(axes, columns[0], columns[1], x, own_bins)
        caption += ", with means"
    return caption


def along(axis: Axis, values: Array) -> Array:
    """Where values lie along an axis, which is made a calendar if they are dates."""
    if values.dtype.kind != "M":
        return values
    axis.set_major_locator(locator := dates.AutoDateLocator(minticks=2, maxticks=6))
    axis.set_major_formatter(dates.ConciseDateFormatter(locator))
    return dates.date2num(values)


def label(name: str) -> str:
    return textwrap.fill(plain(name, 90), 36)


def _whole(levels: Array) -> bool:
    return bool(
        np.abs(levels).max() < 1e4 and np.ptp(levels) < _MOST_TICKED and not (levels % 1).any()
    )


def _discs(axes: Axes, columns: list[Array], across: int) -> str:
    cells, counts = np.unique(np.column_stack(columns), axis=0, return_counts=True)
    areas = (_SIDE / max(across, 5)) ** 2 * counts / counts.max()
    axes.scatter(cells[:, 0], cells[:, 1], s=areas.clip(1.5), color=DOTS, alpha=0.7, linewidths=0)
    axes.margins(0.7 / max(across, 4))
    return f"up to {counts.max():,} a disc"


def _dots(axes: Axes, columns: list[Array], levels: list[Array | None]) -> str:
    rng, n = np.random.default_rng(0), len(columns[0])
    rows = np.arange(n) if n <= _MOST_POINTS else rng.choice(n, _MOST_POINTS, replace=False)
    places, jittered = [each[rows] for each in columns], False
    for k, values in enumerate(levels):
        if values is not None and len(values) > 1:
            places[k] = places[k] + np.diff(values).min() * rng.uniform(-0.25, 0.25, len(rows))
            jittered = True
    size = np.clip(2000 / len(rows), 3, 22)
    axes.scatter(places[0], places[1], s=size, color=DOTS, alpha=0.6, linewidths=0)
    return f"{len(rows):,} of " * (len(rows) < n) + f"{n:,} rows" + ", jittered" * jittered


def _means(axes: Axes, across: Array, down: Array, x: Quantity, own_bins: bool) -> None:
    """The mean of y at each value of x, or in each band of it."""
    cut = binned(across[None])
    groups = np.unique(across if own_bins else cut.bands[0, cut.bins[0]], return_inverse=True)[1]
    sizes = np.bincount(groups)
    means = (np.bincount(groups, each / sizes[groups]) for each in (across, down))
    axes.plot(*means, "o" if x.unordered else "o-", color=FINDING, linewidth=1, markersize=3)
