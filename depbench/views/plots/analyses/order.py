"""The figure of an order estimate."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from depbench.core.validation import Array
from depbench.support.wording import counted
from depbench.views.drawing.chart import Chart
from depbench.views.drawing.style import DOTS, GREY, styled
from depbench.views.plots.analyses.panels import DATA, FINDING, short

if TYPE_CHECKING:
    from depbench.inference.components import Side
    from depbench.inference.order import OrderResult

_MOST_POINTS = 5000
_MOST_COLUMNS = 12
_MOST_COMPONENTS = 10


@styled()
def order_figure(result: "OrderResult") -> Chart:
    """A panel for each kind of evidence that the detector gave; below, what the components are."""
    drawers = {"correlations": _correlations, "votes": _votes, "criterion": _criterion}
    given = {k: v for k in drawers if (v := getattr(result, k)) is not None and len(v)}
    sides = result.components.sides if result.order else {}
    count = max(len(given), 1)
    size = (10.3, 6.4) if sides else (1 + 3.1 * count, 3.1 if given else 1)
    figure = Chart(size, layout="constrained")
    grid = figure.add_gridspec(1 + bool(sides), 1)
    panels = [figure.add_subplot(each) for each in _across(grid[0], count + bool(sides))]
    figure.suptitle(f"{result.detector}: {counted(result.order, 'correlated component')}")
    for axes, (name, values) in zip(panels, given.items(), strict=False):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        drawers[name](axes, values, result)
    if sides:
        _scores(panels[-1], *(side.scores[:, 0].real for side in sides.values()))
        for place, (name, side) in zip(_across(grid[1], 2), sides.items(), strict=True):
            _loadings(figure.add_subplot(place), name, side)
    if not given:
        panels[0].set_axis_off()
        panels[0].text(0.5, 0.5, "This detector gives only the count.", ha="center", va="center")
    return figure


def _across(row: Any, count: int) -> list[Any]:
    return list(row.subgridspec(1, count))


def _correlations(axes: Axes, values: Array, result: "OrderResult") -> None:
    numbers = np.arange(1, len(values) + 1)
    axes.bar(numbers, values, color=np.where(numbers <= result.order, DATA, GREY))
    if (chance := result.chance) is not None:
        edges = np.arange(len(chance) + 1) + 0.5
        axes.stairs(chance, edges, baseline=None, color=FINDING, label="shuffled rows", zorder=3)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    ranks = f" at ranks {result.ranks[0]} and {result.ranks[1]}" if result.ranks else ""
    axes.set(xlabel=f"component{ranks}", ylabel="canonical correlation", ylim=(0, 1))


def _scores(axes: Axes, x: Array, y: Array) -> None:
    step = -(-len(x) // _MOST_POINTS)
    size = np.clip(2000 * step / len(x), 3, 22)
    axes.scatter(x[::step], y[::step], s=size, color=DOTS, alpha=0.6, linewidths=0)
    axes.set(xlabel="score in x", ylabel="score in y", title="Component 1")


def _loadings(axes: Axes, name: str, side: "Side") -> None:
    """The columns that load most, taken from each component in turn and grouped by component."""
    loadings = side.loadings[:, :_MOST_COMPONENTS]
    loadings = abs(loadings) if np.iscomplexobj(loadings) else loadings
    sizes = abs(loadings)
    rows = list(dict.fromkeys(np.argsort(-sizes, axis=0).ravel().tolist()))[:_MOST_COLUMNS]
    rows.sort(key=lambda row: (sizes[row].argmax(), -sizes[row].max()))
    image = axes.imshow(loadings[rows], cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
    axes.figure.colorbar(image, ax=axes).set_label("loading")
    labels = short([str(side.names[row]) for row in rows])
    axes.set_yticks(range(len(rows)), labels)
    axes.set_xticks(range(sizes.shape[1]), [str(k + 1) for k in range(sizes.shape[1])])
    axes.set(xlabel="component", title=f"{len(rows)} of the {len(sizes):,} columns of {name}")
    axes.grid(False)


def _votes(axes: Axes, values: Array, result: "OrderResult") -> None:
    axes.plot(np.arange(1, len(values) + 1), values, "o", color=DATA, markersize=4)
    axes.axhline(result.order, color=FINDING, linewidth=1, zorder=1, label="chosen")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="rank", ylabel="order voted for")
    axes.legend()


def _criterion(axes: Axes, values: Array, result: "OrderResult") -> None:
    axes.plot(values, "o-", color=DATA, markersize=4)
    axes.axvline(result.order, color=FINDING, linewidth=1, zorder=1, label="chosen")
    axes.set(xlabel="order", ylabel="criterion")
    axes.legend()
