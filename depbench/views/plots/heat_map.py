"""A score over two axes, as coloured cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from depbench.core.errors import InputError
from depbench.core.validation import Array
from depbench.support.wording import number
from depbench.views.drawing.chart import Place
from depbench.views.drawing.markup import literal, text_width, tick_size
from depbench.views.drawing.scales import Naming, label_places, score_range
from depbench.views.drawing.surface import Surface, Target
from depbench.views.plots.selection import Names, Selection

_MOST_VECTOR_CELLS = 2500


def heat_map(
    chosen: Selection,
    place: Place,
    detector: str | None = None,
    detectors: Names = None,
    x: str | None = None,
    y: str | None = None,
) -> Surface:
    """One ``detector``'s score over two axes, or that of ``detectors`` with ``y="detector"``."""
    if x is not None and x == y:
        raise InputError(f"x and y are both {x!r}; a heat map needs two different axes.")
    spare = [each for each in chosen.open_axes if each not in (x, y)]
    x = x or (spare.pop(0) if spare else None)
    y = y or next((each for each in spare if chosen.whole.sizes[each] > 1), "detector")
    single = "detector" not in (x, y)
    if single or (detector and detectors is None):
        detectors = detector or chosen.oracles_last[0]
    chosen = chosen.changed([each for each in (x, y) if each and each != "detector"], detectors)
    subject = chosen.name(chosen.detectors[0]) if single else ""
    chart = chosen.surface(
        place, subject, note=subject, rows=len(chosen.detectors) * (y == "detector")
    )
    if reason := chosen.why_empty:
        return chart.notice(reason)

    columns, rows = (_ordered(chosen, each) for each in (x, y))
    column_of, row_of = ({v: k for k, v in enumerate(each)} for each in (columns, rows))
    records = [row for own in chosen.rows.values() for row in own]
    places = [(row_of[row[y]], column_of[row[x] if x else ""]) for row in records]
    values = np.full((len(rows), len(columns)), np.nan)
    values[tuple(np.transpose(places))] = chosen.table["score"]
    low, high = score_range(chosen.score, values)
    limits = (-(top := max(-low, high)), top) if chosen.score.better == "zero" else (low, high)
    names = [chosen.name(number(each)) for each in rows]
    title = chosen.score_title
    axes = draw_cells(chart, values, names, columns, title, limits, y != "detector", chosen.name)
    axes.set_xlabel(chosen.name(x or "", 60))
    if y != "detector":
        axes.set_ylabel(chosen.name(y, 40))
        axes.invert_yaxis()
    chart.targets += [
        Target(axes, column, line, chosen.tip(row), chosen.click(row), extent=(1, 1))
        for (line, column), row in zip(places, records, strict=True)
    ]
    return chart


def draw_cells(
    chart: Surface,
    values: Array,
    rows: Sequence[str],
    columns: Sequence[Any],
    title: str,
    limits: tuple[float, float] = (0, 1),
    y_title: bool = False,
    named: Naming = literal,
) -> Axes:
    """Draw a matrix and its colour bar. Row 0 is on top, and cell i, j is centred at x=j, y=i.

    NaN stays blank. ``rows`` are written as they are, and ``columns`` as they are ``named``.
    ``y_title`` leaves room for a label on the y axis.
    """
    (axes,) = chart.panels(left=text_width(rows) + (0.45 if y_title else 0.2), right=0.9)
    colours, scale = colormaps["RdBu_r" if limits[0] < 0 else "viridis"], Normalize(*limits)
    edges = (np.arange(count + 1) - 0.5 for count in values.shape[::-1])
    mesh = axes.pcolormesh(*edges, values, cmap=colours, norm=scale, edgecolors="face", lw=0.2)
    mesh.set_rasterized(values.size > _MOST_VECTOR_CELLS)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    label_places(axes.xaxis, columns, named=named)
    label_places(axes.yaxis, rows, named=lambda name, most: name)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)

    width, height = np.divide(axes.bbox.size, axes.figure.dpi)
    bar = axes.inset_axes((1 + 0.1 / width, 0, 0.1 / width, 1))
    axes.figure.colorbar(mesh, bar, label=title)
    bar.spines[:].set_visible(False)
    bar.tick_params(length=2)
    if width > 0.3 * len(columns) and height > 0.14 * len(rows):
        light = colours(scale(values))[..., :3] @ (0.3, 0.59, 0.11) > 0.5
        centred: dict[str, Any] = {"ha": "center", "va": "center", "size": tick_size() - 1}
        digits = "z.2f" if 0.1 <= max(map(abs, limits)) < 100 else "z.2g"
        for row, column in np.argwhere(np.isfinite(values)):
            ink = "black" if light[row, column] else "white"
            axes.text(column, row, f"{values[row, column]:{digits}}", color=ink, **centred)
    return axes


def _ordered(chosen: Selection, axis: str | None) -> list[Any]:
    if axis is None:
        return [""]
    values = chosen.dataset[axis].values
    return (np.sort(values) if values.dtype.kind in "if" else values).tolist()
