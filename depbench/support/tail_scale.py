"""The scale of an axis whose values have heavy tails, for every picture of a sample."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def tail_width(values: Any) -> float:
    """The linear part of an asinh scale if heavy tails would leave the bulk a dot, or else 0."""
    middle = np.ptp(np.quantile(values, [0.25, 0.75]))
    # The scale is linear about zero, so it does nothing for a bulk that lies far from there.
    is_heavy = middle < np.ptp(values) / 20 and abs(np.median(values)) < np.ptp(values) / 2
    return float(middle / 2) if is_heavy else 0.0


def compress_tails(axes: "Axes", which: str, values: Any, panels: int = 1) -> str:
    """Give the x or y axis an asinh scale if it needs one, and return what its label should add.

    The axis has fewer ticks if it is one of several ``panels`` in a row.
    """
    if not (width := tail_width(values)):
        return ""
    low, high = np.min(values), np.max(values)
    (axes.set_xscale if which == "x" else axes.set_yscale)("asinh", linear_width=width)
    decades = 10 ** np.arange(np.ceil(np.log10(2 * width)), np.log10(max(-low, high)))
    decades = decades[:: 1 + len(decades) * panels // 4]
    axis = axes.xaxis if which == "x" else axes.yaxis
    ticks = [each for each in (*-decades[::-1], 0, *decades) if low - width <= each <= high]
    axis.set_ticks(ticks, [f"{each:.10g}".replace("-", "−", int(each < 0)) for each in ticks])
    axis.set_ticks([], minor=True)
    return " (asinh scale)"
