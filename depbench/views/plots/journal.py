"""A figure for print: one panel or a grid of them, at a given width and with one legend."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from depbench.core.errors import InputError
from depbench.views.drawing.chart import Chart
from depbench.views.drawing.markup import text_width, wrapped
from depbench.views.drawing.surface import Inset, Key

WIDTHS = {"column": 3.25, "page": 6.5}
"""Inches. Most journals' columns and pages are this wide, or a little wider."""
MOST_PANELS = 48
_INCHES = 1.5, 50
_LEAST_PANEL = 1.55
_ROW, _LEGEND_ROW = 0.2, 0.15
_HANDLE = 0.56

Panel = tuple[str, Callable[[Axes], Inset]]
"""A title, and what draws the panel."""


def inches(size: Any) -> tuple[float, float | None]:
    """The width that ``size`` asks for, and the height if it gives one."""
    sides = np.ravel([WIDTHS.get(size, size) if isinstance(size, str) else size]).tolist()
    numbers = all(isinstance(each, int | float) and 0 < each <= _INCHES[1] for each in sides)
    if not numbers or len(sides) not in (1, 2) or (len(sides) == 1 and sides[0] < _INCHES[0]):
        raise InputError(
            f'size={size!r} is not "column", "page", a width of {_INCHES[0]} to {_INCHES[1]} '
            "inches, or (width, height). To hold an axis called size, use at=."
        )
    return sides[0], (*sides, None)[1]


def printed(
    panels: Sequence[Panel], size: Any, ncols: int | None, *, legend: bool, shared: bool, wide: bool
) -> Chart:
    """Draw the panels row by row. If ``shared``, those of one quantity get one range of y."""
    width, height = inches(size)
    if ncols is None:
        most = max(int(width / (_LEAST_PANEL * (1 + wide))), 1) if panels[1:] else 1
        ncols = math.ceil(len(panels) / math.ceil(len(panels) / most))
    elif not isinstance(ncols, int) or ncols < 1:
        raise InputError(f"ncols={ncols!r} is not a whole number above 0.")
    ncols = min(ncols, len(panels))
    nrows = math.ceil(len(panels) / ncols)
    # Views choose their ticks by the room that they find, so it starts near its final width.
    chart = Chart((width, height or 8 * nrows), legend)
    chart.set_margins(left=0.5, right=0.05)
    grid = chart.add_gridspec(nrows, ncols, wspace=0.08, hspace=0.02)
    insets = [draw(chart.add_subplot(grid[k])) for k, (_, draw) in enumerate(panels)]
    grid.update(wspace=None, hspace=None)
    chart.set_layout_engine("constrained")
    chart.table = pd.concat([each.table for each in insets], ignore_index=True)
    chart.targets = [target for each in insets for target in each.targets]
    chart.description = " ".join(f"{each.description}." for each in insets)

    note = insets[0].note if len({each.note for each in insets}) == 1 else ""
    for (title, _), inset in zip(panels, insets, strict=True):
        lines = filter(None, (title, inset.note * (not note)))
        inset.axes.set_title("\n".join(wrapped(each, (width - 0.5) / ncols) for each in lines))
    above = _add_heading(chart, insets, note)
    each_width = (width - 0.5) / ncols
    each_height = max(min(0.62 * each_width + 0.5, 3.2), *(_ROW * k.rows + 0.5 for k in insets))
    each_height += _LEGEND_ROW * max(each.axes.get_title().count("\n") for each in insets)
    chart.set_figheight(height or nrows * each_height + above + 0.15)
    drawn = [each.axes for each in insets if each.axes.axison]
    if shared:
        _share_y(drawn)
    _label_once(chart, drawn, (each_width, chart.get_figheight() / nrows - 0.3))
    return chart


def _add_heading(chart: Chart, insets: list[Inset], note: str) -> float:
    """Put the panels' common note and legend on top, and return the inches that they take."""
    chart.labels = insets[0].labels
    for series in dict.fromkeys(series for each in insets for series in each.keys):
        keys = [each.keys[series] for each in insets if series in each.keys]
        look = min((key.look for key in keys), key=lambda each: each.muted)
        chart.keys[series] = Key(look, _common_remark([key.remark for key in keys]))
    rows = 0
    if chart.keys and chart.has_legend:
        widths = [text_width([chart.key_text(each)]) + _HANDLE for each in chart.keys]
        # A legend fills column by column.
        for rows in range(1, len(widths) + 1):
            columns = np.array_split(widths, math.ceil(len(widths) / rows))
            if sum(each.max() for each in columns) <= chart.get_figwidth():
                break
        place = {"loc": "outside upper center", "ncols": len(columns), "title": note or None}
        legend = chart.add_legend(chart, **place)
        for series, *parts in zip(chart.keys, legend.get_lines(), legend.get_texts(), strict=True):
            for each in parts:
                chart.tag(each, series, key=True)
    elif note:
        chart.suptitle(note)
    return _LEGEND_ROW * (rows + bool(note))


def _common_remark(remarks: list[str]) -> str:
    """One remark for all panels. Counts of failures are each panel's own, so they are not given."""
    if len(remarks) > 1 and any("failed" in each for each in remarks):
        return "(some failed)"
    if len(set(remarks)) == 1:
        return remarks[0]
    return "(some skipped)" if any("skipped" in each for each in remarks) else "(some missing)"


def _share_y(panels: list[Axes]) -> None:
    """Give panels of one quantity one range, and write ticks that repeat only once in a row."""
    if len({each.get_ylabel() for each in panels}) == 1 and panels[0].get_ylabel():
        limits = np.array([each.get_ylim() for each in panels])
        for axes in panels:
            axes.set_ylim(limits.min(), limits.max())
    previous = None
    for axes in panels:
        spec: Any = axes.get_subplotspec()
        ticks = spec.rowspan, [each.get_text() for each in axes.get_yticklabels()]
        axes.tick_params(labelleft=ticks != previous)
        previous = ticks


def _label_once(chart: Chart, panels: list[Axes], room: tuple[float, float]) -> None:
    """Move an axis's title to the figure's edge if all panels have the same."""
    sides = (("xaxis", chart.supxlabel), ("yaxis", chart.supylabel))
    for (name, on_edge), own, whole in zip(sides, room, chart.get_size_inches(), strict=True):
        titles = [getattr(each, name).label for each in panels]
        if len(titles) > 1 and len({each.get_text() for each in titles}) == 1:
            if text := titles[0].get_text():
                on_edge(wrapped(text, whole - 0.1), ma="center")
            for each in titles:
                each.set_text("")
        for each in titles:
            each.set_text(wrapped(each.get_text(), own))
