"""The figure of an independence test."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from depbench.core.validation import Array
from depbench.views.drawing.chart import Chart
from depbench.views.drawing.style import GREY, styled
from depbench.views.plots.analyses.density_map import density_of
from depbench.views.plots.analyses.panels import DATA, FINDING, headed_panels, short
from depbench.views.plots.analyses.scatter import along, label, scatter

if TYPE_CHECKING:
    from depbench.inference.independence import IndependenceResult

_MOST_STEPS = 20_000


@styled()
def independence_figure(result: "IndependenceResult", room: float = np.inf) -> Chart:
    """The data, beside the series or where the dependence lies, and the null distribution."""
    seen, own = result.shown, result.evidence
    located = (
        own.density is not None if own else result.finding and not (seen.x.levels or seen.y.levels)
    )
    drawers = [_data]
    drawers += [_series] if result.time is not None else [_relative_density] * bool(located)
    drawers += [_null_distribution] * bool(len(result.null))
    title = f"{result.detector} = {result.statistic:.3g}, p = {result.pvalue:.3g}"
    title += (
        "" if result.lag is None or (result.lag and result.finding) else f", at lag {result.lag}"
    )
    figure, panels = headed_panels(len(drawers), (3.1, 2.9), [title, result.finding or ""], room)
    for draw, axes in zip(drawers, panels, strict=True):
        draw(axes, result)
    return figure


def _data(axes: Axes, result: "IndependenceResult") -> None:
    seen = result.shown
    own_rows = not seen.about and len(seen.x.values) == result.n
    title = scatter(axes, seen.x, seen.y, result.times if own_rows else (None, None))
    axes.set_title(textwrap.fill(", ".join(filter(None, [title, seen.about])), 44))


def _series(axes: Axes, result: "IndependenceResult") -> None:
    """Both series against time, each on a scale of its own."""
    assert result.time is not None
    rows = slice(None, None, -(-result.n // _MOST_STEPS))
    time = along(axes.xaxis, result.time[rows])
    sides = zip((axes, axes.twinx()), (result.x, result.y), result.shown[1:3], strict=True)
    for (own, view, shown), name, colour in zip(sides, result.names, (DATA, FINDING), strict=True):
        own.plot(time, view[rows, shown.column or 0].real, color=colour, linewidth=0.8, alpha=0.8)
        own.set_ylabel(short([name])[0], color=colour)
        own.tick_params(axis="y", labelcolor=colour)
    axes.set(xlabel="time", title="The series")


def _relative_density(axes: Axes, result: "IndependenceResult") -> None:
    own, (x, y) = result.evidence, result.shown[1:3]
    found: Any = (own.density, own.edges) if own else density_of(x.values, y.values)
    density, edges = found
    reach = np.clip(np.abs(density - 1).max(), 1e-3, 1)
    limits: dict[str, Any] = {"vmin": 1 - reach, "vmax": 1 + reach}
    mesh = axes.pcolormesh(*edges, density.T, cmap="RdBu_r", rasterized=True, **limits)
    axes.figure.colorbar(mesh, extend="max").set_label("rows, over those expected")
    across, down = (label(f"quantile of {k}") for k in (own and own.axes) or (x.name, y.name))
    axes.set(xlabel=across, ylabel=down, title="Where it lies")
    axes.grid(False)


def _null_distribution(axes: Axes, result: "IndependenceResult") -> None:
    null_distribution(axes, result.null, result.compared)
    if not np.isclose(result.compared, result.statistic):
        axes.set_xlabel("statistic of what was tested")


def null_distribution(axes: Axes, null: Array, observed: float, how: str = "permutations") -> None:
    values = np.append(null, observed)
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    # Values that all tie still need bins of some width.
    margin = max((high - low) / 50, 1e-3 * max(abs(low), abs(high))) or 0.5
    bins = np.linspace(low - margin, high + margin, 61)
    axes.stairs(*np.histogram(null, bins), fill=True, color=GREY)  # Quicker to draw than 60 bars.
    axes.axvline(observed, color=FINDING, label="observed")
    axes.set(xlabel="statistic", ylabel=how)
    axes.set_title(f"{len(null):,} {how}")
    axes.legend()
