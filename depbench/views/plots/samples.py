"""The picture of one sample of a scenario."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from depbench.core.errors import InputError
from depbench.core.sample import Sample
from depbench.core.seeds import draw_trial
from depbench.core.task import Task
from depbench.core.validation import Array
from depbench.registry.resolve import Entry, resolve_scenario
from depbench.support.panel_pair import is_upright
from depbench.support.tail_scale import compress_tails
from depbench.views.drawing.chart import SIZE, Chart, Place, Size
from depbench.views.drawing.scales import round_ticks
from depbench.views.drawing.style import COLOURS, DOTS, GREY, MOST_VECTOR_POINTS, styled
from depbench.views.drawing.surface import Surface
from depbench.views.plots.selection import Selection, default_point, describe_point

_MOST_COLUMNS = 3
_LOW = 3.0  # Inches. A lower chart has room for one column fewer.
_STACKED = 5.4  # Inches. A narrower picture stacks its panels, to this height.
_MOST_GROUPS = 6
_MOST_TICKS = 13
_MOST_POINTS = 5000


def sample(
    chosen: Selection, place: Place, trial: int = 0, hypothesis: str = "dependent"
) -> Surface:
    """The sample that the detectors saw in one trial. An inset has room for its first columns."""
    drawn = chosen.source.sample(chosen.scenario, trial, hypothesis, **chosen.point)
    if place.axes is None:
        subtitle = filter(None, [describe_point(chosen.point), f"{hypothesis} trial {trial}"])
        return picture(chosen.task, drawn, chosen.scenario, " · ".join(subtitle), size=place.size)
    if chosen.task.picture:
        raise InputError(
            f"A sample of the {chosen.task.name} task needs a figure of its own, so it takes "
            "neither ax, panels nor a width as its size."
        )
    inset, (xs, ys) = chosen.surface(place), scattered(drawn)
    inset.table = pd.DataFrame(xs | ys)
    _draw_pairs([place.axes], [next(iter(xs))], [next(iter(ys))], drawn)
    return inset


def preview(scenario: Entry, *, seed: int = 0, within: Size = SIZE) -> Chart:
    """The first dependent sample of a scenario that need not have been run."""
    grid = resolve_scenario(scenario)
    point = default_point(grid.axes)
    drawn = draw_trial(grid.with_params(**point), seed, "dependent", 0)
    return picture(grid.task, drawn, grid.name, describe_point(point), within=within)


@styled()
def picture(
    task: Task,
    drawn: Sample,
    title: str,
    subtitle: str = "",
    size: Size | None = None,
    within: Size = SIZE,
) -> Chart:
    """The task's own picture, or else its second input against its first.

    Without a ``size`` it has the one that suits it, cut to fit ``within``.
    """
    sides = [_columns(view, name) for name, view in drawn.variables.items()]
    series = not task.picture and _is_series(drawn)
    chart = Chart(size or fitting_size(within, wide=bool(task.picture) or series))
    chart.table = pd.DataFrame({name: column for each in sides for name, column in each.items()})
    widths = [view.shape[1] for view in drawn.variables.values()]
    shape = f"{drawn.n:,} rows" + f", {' + '.join(map(str, widths))} columns" * (max(widths) > 1)
    if drawn.n > _MOST_POINTS and not task.picture:
        shape = f"{_MOST_POINTS:,} of {shape}"
    if drawn.groups is not None:
        shape += f" in {len(np.unique(drawn.groups)):,} groups"
    chart.heading(f"{title}: {shape}", subtitle)
    if task.picture:
        chart.set_margins()
        task.picture(chart, drawn)
    elif series:
        _draw_series(chart, drawn)
    else:
        most = _MOST_COLUMNS - (chart.get_figheight() < _LOW)
        across, down = (list(each)[:most] for each in scattered(drawn))
        _draw_pairs(chart.panels(len(down), len(across), gap=0.1), across, down, drawn)
    return chart


def fitting_size(within: Size, *, wide: bool) -> Size:
    """The size of a picture. A ``wide`` one, of several panels, grows tall if it lacks the room."""
    if wide and within[0] < _STACKED:
        return within[0], _STACKED
    width, height = (6.5, 3.0) if wide else (4.4, 3.7)
    return min(width, within[0]), min(height, within[1])


def _is_series(drawn: Sample) -> bool:
    """Whether x and y are single numbers in rows that have times, or whose truth says series."""
    views = drawn.variables
    single = all(each.shape[1] == 1 and np.isrealobj(each) for each in views.values())
    ordered = drawn.time is not None or bool(drawn.truth and drawn.truth.series)
    return ordered and single and [*views] == ["x", "y"] and drawn.groups is None


def _draw_series(chart: Chart, drawn: Sample) -> None:
    """x and y along their rows, beside one against the other."""
    chart.set_margins()
    if is_upright(chart):
        panels = chart.subplot_mosaic("x;y;.;p", height_ratios=(3, 3, 1, 6))
    else:
        panels = chart.subplot_mosaic("xp;yp", width_ratios=(3, 2), gridspec_kw={"wspace": 0.36})
    time = np.arange(drawn.n) + 1 if drawn.time is None else drawn.time
    kept = _kept(drawn.n)
    for name in "xy":
        values = drawn.variables[name][kept, 0]
        panels[name].plot(time[kept], values, color=DOTS, linewidth=0.9)
        _scale(panels[name], "y", name, values, 2, labelled=True)
    panels["x"].set_xticks([])
    panels["y"].xaxis.set_major_locator(round_ticks(5))
    panels["y"].set_xlabel("row" if drawn.time is None else "time")
    _draw_pairs([panels["p"]], ["x"], ["y"], drawn)


def scattered(drawn: Sample) -> tuple[dict[str, Array], dict[str, Array]]:
    """The columns for the x and y axes. A sample with one input is drawn against its rows."""
    first, *others = (_columns(view, name) for name, view in drawn.variables.items())
    return (first, others[0]) if others else ({"row": np.arange(drawn.n) + 1.0}, first)


def _columns(view: Array, name: str) -> dict[str, Array]:
    columns = {f"{name}{k + 1}" if view.shape[1] > 1 else name: v for k, v in enumerate(view.T)}
    if not np.iscomplexobj(view):
        return columns
    parts = {"Re": np.real, "Im": np.imag}
    return {f"{part} {k}": of(v) for k, v in columns.items() for part, of in parts.items()}


def _kept(rows: int) -> Array:
    return np.linspace(0, rows - 1, min(rows, _MOST_POINTS)).astype(int)


def _draw_pairs(panels: list[Axes], across: list[str], down: list[str], drawn: Sample) -> None:
    """Each category is a strip, and each of the largest groups has a colour."""
    xs, ys = scattered(drawn)
    kept, categories = _kept(drawn.n), _categories(drawn)
    columns = {name: (xs | ys)[name][kept] for name in (*across, *down)}
    spread = np.random.default_rng(0).uniform(-0.3, 0.3, (len(columns), len(kept)))
    placed = {k: v + spread[at] * (k in categories) for at, (k, v) in enumerate(columns.items())}
    side = min(panels[0].bbox.size) / panels[0].figure.dpi
    dots = {
        "markersize": np.clip(25 * side / np.sqrt(len(kept)), 1.5, 4),
        "rasterized": len(kept) * len(panels) > MOST_VECTOR_POINTS,
    }
    for index, axes in enumerate(panels):
        y, x = down[index // len(across)], across[index % len(across)]
        for rows, look in _looks(None if drawn.groups is None else drawn.groups[kept]):
            axes.plot(placed[x][rows], placed[y][rows], "o", **look, **dots)
        for which, name, count, labelled in (
            ("x", x, len(across), y == down[-1]),
            ("y", y, len(down), x == across[0]),
        ):
            _scale(axes, which, name, columns[name], count, labelled, name in categories)


def _categories(drawn: Sample) -> set[str]:
    """The names of the columns that hold categories."""
    return {
        column
        for name in drawn.categorical
        for column, kind in zip(
            _columns(drawn.variables[name], name), drawn.kinds[name], strict=True
        )
        if kind == "category"
    }


def _looks(groups: Array | None) -> list[tuple[Any, dict[str, Any]]]:
    """Sets of rows, each with the look of its dots."""
    if groups is None:
        return [(slice(None), {"color": DOTS, "alpha": 0.7})]
    labels, counts = np.unique(groups, return_counts=True)
    largest = labels[np.argsort(-counts, kind="stable")[:_MOST_GROUPS]]
    coloured = [
        (groups == k, {"color": colour}) for k, colour in zip(largest, COLOURS, strict=False)
    ]
    return [(~np.isin(groups, largest), {"color": GREY, "alpha": 0.4}), *coloured]


def _scale(
    axes: Axes,
    which: str,
    name: str,
    values: Array,
    panels: int,
    labelled: bool,
    category: bool = False,
) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    if category:
        codes = np.unique(values)
        axis.set_ticks(codes[:: 1 + len(codes) * panels // _MOST_TICKS])
        axis.set_major_formatter("{x:g}")
        name += " (category)"
    else:
        axis.set_major_locator(round_ticks(7 if panels == 1 else 4))
        name += compress_tails(axes, which, values, panels) * (panels == 1)
    if labelled:
        axis.set_label_text(name)
    else:
        axis.set_ticks([])
