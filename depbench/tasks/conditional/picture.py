"""The picture of x, y and z: y against x as they are, and with z's effect taken out."""

from typing import TYPE_CHECKING

import numpy as np

from depbench.core.sample import Sample
from depbench.numerics.regression import Regression
from depbench.support.panel_pair import is_upright, panel_pair
from depbench.support.tail_scale import compress_tails

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_POINTS = 1000


def before_and_after(figure: "Figure", sample: Sample) -> None:
    """The first columns of x and y, with a colour for each third of z's first column."""
    pair = np.column_stack([sample.x[:, 0], sample.y[:, 0]])
    left_over = Regression(sample.z, sample.kinds_of("z")).residuals(pair)
    kept = np.linspace(0, sample.n - 1, min(sample.n, _MOST_POINTS)).astype(int)
    z, name = sample.z[kept, 0], "z1" if sample.z.shape[1] > 1 else "z"
    thirds = np.searchsorted(np.quantile(z, [1 / 3, 2 / 3]), z)
    size = min(1.1 * figure.get_figheight(), 3)
    panels = panel_pair(figure, 0.36)
    for axes, points, suffix in zip(panels, (pair, left_over), ("", ", given z"), strict=True):
        for third in np.unique(thirds):
            ends = dict.fromkeys(f"{end(z[thirds == third]):.3g}" for end in (np.min, np.max))
            label = f"{name}: {' to '.join(ends)}"
            axes.plot(*points[kept][thirds == third].T, f"C{third}o", ms=size, mew=0, label=label)
        for which, values in zip("xy", points.T, strict=True):
            axes.set(**{f"{which}label": which + suffix + compress_tails(axes, which, values, 2)})
    # Below the heading, which takes the whole margin.
    lines = 3 if is_upright(figure) else 1
    figure.subplots_adjust(top=figure.subplotpars.top - 0.2 * lines / figure.get_figheight())
    spacing = {"handletextpad": 0, "borderaxespad": 0, "borderpad": 0}
    panels[0].legend(loc="lower left", bbox_to_anchor=(0, 1.02), ncols=3 // lines, **spacing)
