"""The figure of a screen."""

import textwrap
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes

from depbench.inference.description.quantities import listed
from depbench.views.drawing.chart import Chart
from depbench.views.drawing.style import GREY, styled
from depbench.views.plots.analyses.panels import panels_of, short
from depbench.views.plots.analyses.screen_cells import Cells, cells_of

_MOST_CELLS = 500  # Along a side. With more, a cell could fall between the pixels.
_LONGEST_SIDE = 8.5  # Inches.
_NAME, _DIGITS = 0.188, 0.33  # The inches that a name needs along an axis, and a cell's number.
_BY_SIGN = "#2f974e", "#c43c3c", "#327cb7"  # 0, +1 and -1.


def heat_map(screened: xr.Dataset) -> Chart:
    """Draw a screen's strengths: red where a pair rises, blue where it falls, and else green.

    Related columns are side by side, and unscored pairs are grey. Beyond 500 columns, a cell shows
    the strongest of a block of pairs. A screen against one column is drawn as bars, for its
    strongest pairs. Of a list of pairs, it shows the 45 columns that come first.

    Parameters
    ----------
    screened : xarray.Dataset
        The result of `screen`, or a selection from it.

    Returns
    -------
    Chart
        A matplotlib Figure.

    Examples
    --------
    >>> penguins = pd.read_csv(depbench_datasets.path("penguins"))
    >>> screened = db.screen(penguins, "pearson", n_resamples=0, progress=False)
    >>> db.heat_map(screened).axes[0].get_title()
    '6 pairs'
    """
    return screen_figure(cells_of(screened, _MOST_CELLS))


@styled()
def screen_figure(cells: Cells, width: float | None = None) -> Chart:
    """`heat_map`, in at most ``width`` inches if that is given."""
    if cells.is_bars:
        return _bars(cells, min(width or 6.4, 6.4))
    signs, strengths = cells.pairs.sign.to_numpy(), cells.pairs.strength.to_numpy()
    count, names = max(strengths.shape), (cells.rows, cells.columns)
    left, below = (max(map(len, short(each))) / 18 for each in names)
    side = _LONGEST_SIDE if width is None else max(width - left - 0.3, 1.5)
    down, across = (min(3.2 + 0.25 * len(each), side) for each in names)
    size = (width, down + 0.7 * below + 1) if width else (across + left + 1.6, down + below)
    figure, (axes,) = panels_of(1, *size)
    shape: Any = "equal" if count <= 2 * min(strengths.shape) else "auto"
    look: dict[str, Any] = {"interpolation": "nearest", "aspect": shape, "vmax": 1}
    colours = colormaps["RdBu_r"].with_extremes(bad="#D0D0D0")
    scales = {"sign × strength": axes.imshow(signs * strengths, cmap=colours, vmin=-1, **look)}
    if (unsigned := (signs == 0) & (strengths > 0)).any():
        green = np.where(unsigned, strengths, np.nan)
        scales["strength, without a sign"] = axes.imshow(green, cmap="Greens", vmin=0, **look)
    _colour_bars(figure, scales, below=bool(width))

    step = -(-count // int(side / _NAME))
    rows, columns = ((range(0, len(each), step), short(each[::step])) for each in names)
    text: dict[str, Any] = {"fontsize": 9 if count * _DIGITS <= side else 8}
    axes.set_xticks(*columns, rotation=45, ha="right", rotation_mode="anchor", **text)
    axes.set_yticks(*rows, **text)
    if not cells.pairs.symmetric:
        axes.set(xlabel="as y", ylabel="as x")
    if cells.pairs.attrs.get("kept"):
        note = "; shown are the columns of the strongest, with grey for pairs that were not kept"
    elif max(cells.block) > 1:
        note = "; a cell shows the strongest of {} × {}".format(*cells.block)
    elif step > 1:
        note = f"; 1 in {step} of the {count} columns is named"
    else:
        note = " (*)" * bool(cells.found)
        _annotate(axes, cells.pairs, digits=count <= min(12, side / _DIGITS))
    axes.set_title(textwrap.fill(_tally(cells) + note, int(13 * (width or 99)) - 10))
    return figure


def _colour_bars(figure: Chart, scales: dict[str, Any], below: bool) -> None:
    """Beside the map, or in a strip below it where the width is scarce."""
    strip = 0.5 / figure.get_figheight()
    if below:
        figure.set_layout_engine("constrained", rect=(0, strip, 1, 1 - strip))
    for at, (label, image) in reversed(list(enumerate(scales.items()))):
        if below:
            axes = figure.add_axes((0.08 + 0.47 * at, 0.76 * strip, 0.39, 0.14 * strip))
            figure.colorbar(image, axes, orientation="horizontal").set_label(label, size=8)
        else:
            figure.colorbar(image, shrink=0.7, pad=0.01 if at else 0.05).set_label(label)


def _annotate(axes: Axes, pairs: xr.Dataset, digits: bool) -> None:
    signs, strengths = pairs.sign.to_numpy(), pairs.strength.to_numpy()
    found = pairs.qvalue.to_numpy() <= pairs.fdr
    for row, column in np.argwhere(np.isfinite(strengths)):
        strength = strengths[row, column]
        value = ("", "+", "−")[int(signs[row, column])] + f"{strength:.2f}".removeprefix("0")
        if label := value * digits + "*" * int(found[row, column]):
            ink = "white" if strength > 0.6 else "black"
            axes.text(column, row, label, ha="center", va="center", color=ink, fontsize=8)


def _bars(cells: Cells, width: float) -> Chart:
    best, count = cells.pairs.isel(column=0), len(cells.rows)
    figure, (axes,) = panels_of(1, width, 1.4 + 0.18 * count)
    faded = ~(best.qvalue <= best.fdr).to_numpy() & (cells.found is not None)
    colours = np.where(faded, GREY, np.array(_BY_SIGN)[best.sign.to_numpy().astype(int)])
    bars = axes.barh(range(count), best[cells.measure], color=colours)
    forms = zip(best.form.to_numpy(), best.strength.to_numpy(), strict=True)
    notes = [f"{k.removesuffix(' between groups')}, {v:.2f}" * (k != "none") for k, v in forms]
    axes.bar_label(bars, notes, size=8, padding=3)
    axes.margins(x=2.2 / width)  # For the notes, which do not shrink with the figure.
    axes.set_yticks(range(count), short(cells.rows), fontsize=8)
    axes.set_ylim(count - 0.4, -0.6)
    measure = best.detector if cells.measure == "statistic" else cells.measure
    axes.set_xlabel(f"{measure} with {short(cells.columns)[0]}")
    note = " (coloured)" * (cells.found is not None)
    note += f"; the {count} largest are shown" * (count < cells.scored)
    axes.set_title(textwrap.fill(_tally(cells) + note, int(13 * width) - 10))
    return figure


def _tally(cells: Cells) -> str:
    given = np.atleast_1d(cells.pairs.attrs.get("given", [])).tolist()
    note = f", given {listed(short(given))}" if given else ""
    if cells.found is None:
        return f"{cells.scored:,} pairs{note}"
    return f"{cells.found:,} of {cells.scored:,} pairs have q ≤ {cells.pairs.fdr:g}{note}"
