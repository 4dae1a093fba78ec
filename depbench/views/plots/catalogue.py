"""Every view of a study's results, by name."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import xarray as xr
from matplotlib.axes import Axes

from depbench.core.component import argument_names
from depbench.core.errors import InputError, unknown
from depbench.results.results import Results
from depbench.results.scores import task_of
from depbench.views.drawing.chart import Chart, Place
from depbench.views.drawing.markup import check_math, checked_labels
from depbench.views.drawing.style import MATH, PRINT, Look, highlighted, styled
from depbench.views.drawing.surface import Surface
from depbench.views.plots import journal
from depbench.views.plots.choices import held_axes, scenarios_for
from depbench.views.plots.curves import curves, difference, roc
from depbench.views.plots.distributions import distributions
from depbench.views.plots.heat_map import heat_map
from depbench.views.plots.pvalues import has_pvalues, pvalues
from depbench.views.plots.sample_size import sample_size
from depbench.views.plots.samples import sample
from depbench.views.plots.selection import (
    Names,
    Selection,
    axis_values,
    has_rows_axis,
)
from depbench.views.plots.timing import runtime, timing

_SCORING = "score", "level"
_LAYOUT = "size", "panels", "ncols", "ax", "legend", "labels"


class View(NamedTuple):
    title: str
    draw: Callable[..., Surface]
    selecting: Sequence[str] = ("detectors", *_SCORING)
    """The options that go into the `Selection` that ``draw`` receives."""
    suits: Callable[[xr.Dataset], bool] = lambda dataset: True
    free_axes: int | None = None
    """How many axes it draws along by its own choice; None if it shows one grid point."""
    along: Sequence[str] = ()
    """The axes that it always draws along."""
    shares_y: bool = True
    wide: bool = False
    """It needs half of a page's width, where others need a quarter."""


VIEWS = {
    "curves": View("Curves", curves, free_axes=1),
    "heat_map": View("Heat map", heat_map, _SCORING, free_axes=2, shares_y=False, wide=True),
    "difference": View("Difference", difference, _SCORING, free_axes=1),
    "sample_size": View("Sample size", sample_size, suits=has_rows_axis, free_axes=0, along=["n"]),
    "roc": View("ROC", roc, suits=lambda dataset: task_of(dataset).tests),
    "pvalues": View("Null p-values", pvalues, suits=has_pvalues),
    "distributions": View("Distributions", distributions, _SCORING, shares_y=False, wide=True),
    "timing": View("Time", timing),
    "runtime": View("Time against n", runtime, suits=has_rows_axis, free_axes=0, along=["n"]),
    "sample": View("Sample", sample, (), shares_y=False),
}


def options_of(view: str) -> list[str]:
    """The keywords that a view takes."""
    if view not in VIEWS:
        raise unknown("view", view, VIEWS)
    return ["at", *_LAYOUT, *VIEWS[view].selecting, *argument_names(VIEWS[view].draw)[2:]]


def plot(results: Results, view: str, scenario: Names, /, **options: Any) -> Any:
    """Draw a view, as `Results.plot` describes."""
    known = options_of(view)
    size, over, ncols, ax, legend, labels = (options.pop(each, None) for each in _LAYOUT)
    several = over == "scenario" or not isinstance(scenario, str | None)
    scenarios = scenarios_for(results, scenario, options.get("score"), several)
    held = held_axes(results, scenarios, options, known)
    in_print = several or over is not None or (size is not None and not journal.inches(size)[1])
    _check_layout(ax, grid=several or over is not None, size=size, ncols=ncols)
    given = {name: options.pop(name) for name in VIEWS[view].selecting if name in options}
    given |= {"labels": checked_labels(labels), "printed": in_print or ax is not None}
    draw, legend = partial(VIEWS[view].draw, **options), legend is None or bool(legend)

    with styled(*[PRINT] * in_print, MATH, reset=ax is None):
        check_math(given["labels"])
        parts = _parts(results, held, over, given)
        if ax is not None:
            return _on_axes(ax, draw(parts[0][1], Place(axes=ax, legend=legend)))
        if not in_print:
            chart = cast(Chart, draw(parts[0][1], Place(size, legend=legend)))
            chart.fit_x_titles()
            return chart
        if "highlight" in known and options.get("highlight") is None and len(parts) > 1:
            draw = partial(draw, highlight=_best_overall(chosen for _, chosen in parts))

        def draw_on(chosen: Selection, axes: Axes) -> Any:
            return draw(chosen, Place(axes=axes, legend=False))

        panels = [(title, partial(draw_on, chosen)) for title, chosen in parts]
        style = {"legend": legend, "shared": VIEWS[view].shares_y, "wide": VIEWS[view].wide}
        return journal.printed(panels, size or "page", ncols, **style)


def _check_layout(ax: object, *, grid: bool, size: object, ncols: object) -> None:
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}.")
    if ax is not None and (grid or size is not None):
        raise InputError("ax holds one panel and has its size, so panels and size cannot be given.")
    if ncols is not None and not grid:
        raise InputError("ncols needs a grid: give panels, or a list of scenarios.")


def _parts(
    results: Results, held: Mapping[str, dict[str, Any]], over: str | None, given: dict[str, Any]
) -> list[tuple[str, Selection]]:
    """The title and the selection of each panel."""
    places: list[tuple[str, dict[str, Any]]] = []
    for scenario, at in held.items():
        values = axis_values(results[scenario])
        if over in (None, "scenario"):
            places.append((scenario, {}))
        elif not isinstance(over, str) or over not in values:
            raise unknown(f"panels of {scenario}:", over, ["scenario", *values])
        elif over in at:
            raise InputError(f"{over} cannot both have a panel for each value and be held at one.")
        else:
            places += [(scenario, {over: each}) for each in values[over]]
    if len(places) > journal.MOST_PANELS:
        raise InputError(
            f"That is {len(places):,} panels, and a figure holds {journal.MOST_PANELS}. Choose "
            "fewer scenarios, or a shorter axis."
        )
    parts = []
    for scenario, own in places:
        chosen = Selection(results, scenario, at=held[scenario] | own, **given)
        words = chosen.name(scenario) * (len(held) > 1), chosen.settings(own)
        parts.append((", ".join(filter(None, words)), chosen))
    return parts


def _best_overall(parts: Iterable[Selection]) -> list[str]:
    """The detectors to highlight, which must be the same in all panels of one legend."""
    merit: Counter[str] = Counter()
    looks: dict[str, Look] = {}
    for chosen in parts:
        merit.update(chosen.changed(chosen.open_axes).merit)
        looks |= chosen.looks
    return [label for label, look in highlighted(looks, merit).items() if not look.muted]


def _on_axes(axes: Axes, inset: Any) -> Axes:
    if inset.note:
        axes.set_title(inset.note)
    # These were made under the user's settings.
    ticks = *axes.get_xticklabels(), *axes.get_yticklabels()
    for text in (axes.title, axes.xaxis.label, axes.yaxis.label, *ticks):
        text.set(parse_math=True, usetex=False)
    return axes
