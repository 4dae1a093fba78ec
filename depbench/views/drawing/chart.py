"""A matplotlib Figure that also carries its table, its tooltips and its click targets."""

import io
import os
import textwrap
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.layout_engine import LayoutEngine
from matplotlib.lines import Line2D

from depbench.core.errors import InputError
from depbench.support.atomic_write import replacing
from depbench.support.wording import plain
from depbench.views.drawing.markup import has_math, literal, tick_size
from depbench.views.drawing.markup import text_width as text_width
from depbench.views.drawing.style import FONT_SIZE, Look, styled
from depbench.views.drawing.surface import LONGEST_LABEL as LONGEST_LABEL
from depbench.views.drawing.surface import A, Surface
from depbench.views.drawing.surface import Target as Target

Size = tuple[float, float]
SIZE: Size = (6.5, 3.7)
"""Inches: the text width of a one-column paper."""

# Without a date, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "png": {},
}
_LEGEND_ROW = 0.175
_NARROW = 4.5
_EDGE = 0.1  # Inches to spare, since a screen may set text a little wider than it measures.


class Place(NamedTuple):
    """Where a view goes: on ``axes`` if there are any, and else in a chart of this ``size``."""

    size: Size | None = None
    axes: Axes | None = None
    legend: bool = True


class Chart(Surface, Figure):
    """A matplotlib Figure that also holds the numbers that it shows. `Results.plot` returns one.

    Attributes
    ----------
    table : DataFrame
        The numbers that are drawn.

    Methods
    -------
    save
    to_bytes

    Examples
    --------
    >>> study = db.Study("pearson", "fading[n=20,snr=[1,2]]", trials=20)
    >>> figure = study.run(jobs=1, progress=False).plot()
    >>> figure.table["snr"].tolist()
    [1.0, 2.0]
    >>> figure.save("power.svg")
    >>> figure.to_bytes("pdf")[:4]
    b'%PDF'
    """

    def __init__(self, size: Size | None = None, legend: bool = True, **options: Any) -> None:
        """Call it inside `styled`. Margins are in inches, as a layout engine doubles the time."""
        Figure.__init__(self, size or SIZE, **options)
        Surface.__init__(self, legend)
        self.tags: dict[str, tuple[str, bool]] = {}
        """For each gid: its series, and whether it is that series' entry in the legend."""
        self._hidden_engine: LayoutEngine | None = None

    def set_margins(
        self, left: float = 0.72, right: float = 0.15, bottom: float = 0.48, top: float = 0.52
    ) -> Size:
        """Leave this many inches around the axes, and return the size of the space inside."""
        width, height = self.get_size_inches()
        across, down = max(width - left - right, 0.2), max(height - top - bottom, 0.2)
        box = np.array([[left, bottom], [left + across, bottom + down]]) / (width, height)
        self.subplots_adjust(*box.flat)
        return across, down

    def panels(self, rows: int = 1, cols: int = 1, gap: float = 0.15, **room: Any) -> list[Axes]:
        """A grid of axes, row by row, ``gap`` inches apart and within the margins ``room``."""
        each = np.maximum(np.add(self.set_margins(**room), gap) / (cols, rows) - gap, 0.2)
        self.subplots_adjust(wspace=gap / each[0], hspace=gap / each[1])
        return list(self.subplots(rows, cols, squeeze=False).flat)

    def heading(self, title: str, subtitle: str = "") -> None:
        self.description = plain(f"{title}. {subtitle}")
        width, height = self.get_size_inches()
        for text, drop, size, alpha in ((title, 0.19, 1, 1), (subtitle, 0.36, -1, 0.7)):
            fits = int(width * 72 / (0.56 * (FONT_SIZE + size)))
            line = text if has_math(text) else literal(text.replace(r"\$", "$"), fits)
            self.text(0.08 / width, 1 - drop / height, line, size=FONT_SIZE + size, alpha=alpha)

    def notice(self, text: str) -> Self:
        lines = textwrap.fill(literal(text, 400), int(self.get_figwidth() * 10))
        self.text(0.5, 0.5, lines, ha="center", va="center", alpha=0.7)
        return self

    def tag(self, artist: A, series: str, *, key: bool = False) -> A:
        """Make an artist part of a series, which a click on its ``key`` hides or shows."""
        artist.set_gid(gid := f"series{len(self.tags)}")
        self.tags[gid] = series, key
        return artist

    def hide(self, series: Collection[str]) -> None:
        """Take these series out of the picture and the table, and dim them in the legend."""
        for artist in self.findobj(lambda each: each.get_gid() in self.tags):
            name, is_key = self.tags[str(artist.get_gid())]
            if name in series:
                artist.set(**{"alpha": 0.3} if is_key else {"visible": False})
        self.targets = [each for each in self.targets if each.series not in series]
        self.table = self.table.drop(columns=[*series], errors="ignore")
        if "detector" in self.table:
            self.table = self.table[~self.table["detector"].isin(series)]

    def keyed_panels(
        self, looks: Mapping[str, Look], remarks: Mapping[str, str], columns: int = 1, **room: float
    ) -> list[Axes]:
        """A row of axes, with a legend of the series on its right, or above it if it is narrow."""
        self.set_keys(looks, remarks)
        if not self.has_legend:
            return self.panels(1, columns, **room)
        width, height = self.get_size_inches()
        top = room.pop("top", 0.52)
        entry = text_width(map(self.key_text, looks)) + 0.62
        beside = width >= _NARROW or entry <= width / 4
        across = 1 if beside else max(int(width / (entry - 0.1)), 1)
        fits = max(across * int((height - top) / _LEGEND_ROW / (1 if beside else 2.5)), 2)
        shown = list(looks)
        if len(shown) > fits:
            shown = sorted(shown, key=lambda each: looks[each].muted)[: fits - 1]
        texts = [*map(self.key_text, shown)]
        texts += [f"and {len(looks) - len(shown)} more"] * (len(looks) > len(shown))
        right = text_width(texts) + 0.62
        # Placed directly: a Legend's own layout would be a third of the time of a redraw.
        for index, text in enumerate(texts):
            start = width - right + 0.14 if beside else 0.08 + index % across * (entry - 0.1)
            y = 1 - (top + (index // across + 0.5) * _LEGEND_ROW) / height
            label = self.text((start + 0.38) / width, y, text, size=FONT_SIZE - 0.5, va="center")
            if index < len(shown):
                xs = [(start + each) / width for each in (0, 0.15, 0.3)]
                handle = Line2D(xs, [y] * 3, markevery=[1], **looks[shown[index]].line())
                label.set_alpha(0.7 if looks[shown[index]].muted else None)
                self.tag(self.add_artist(handle), shown[index], key=True)
                self.tag(label, shown[index], key=True)
        if beside:
            return self.panels(1, columns, right=right, top=top, **room)
        top += (-(-len(texts) // across) + 0.5) * _LEGEND_ROW
        return self.panels(1, columns, top=top, right=0.25, **room)

    def fit_x_titles(self) -> None:
        """Move, and if need be shrink, each title of an x axis that would overrun the edge."""
        width = self.get_figwidth()
        for axes in self.axes:
            title, box = axes.xaxis.label, axes.get_position()
            if len(title.get_text()) * FONT_SIZE / 72 < box.width * width:
                continue  # It fits for certain, and measuring takes time.
            length = text_width([title.get_text()]) * float(title.get_fontsize()) / tick_size()
            scale = min((width - 2 * _EDGE) / length, 1)
            title.set_fontsize(float(title.get_fontsize()) * scale)
            last_centre = 1 - (_EDGE + length * scale / 2) / width
            title.set_x(min((last_centre - box.x0) / box.width, 0.5))

    @styled()
    def savefig(self, *arguments: Any, **options: Any) -> None:
        engine = self.get_layout_engine()
        if engine is None or options.get("bbox_inches"):
            return super().savefig(*arguments, **options)
        # If savefig saw the engine, it would draw everything twice. `draw` puts it back in time.
        self.set_layout_engine(None)
        self._hidden_engine = engine
        try:
            super().savefig(*arguments, **options)
        finally:
            self._hidden_engine = None
            self.set_layout_engine(engine)

    def draw(self, renderer: RendererBase) -> None:
        if self._hidden_engine:
            self.set_layout_engine(self._hidden_engine)
        super().draw(renderer)

    def to_bytes(self, format: str, **options: Any) -> bytes:
        """Give the figure as the contents of a file.

        Parameters
        ----------
        format : "pdf", "svg" or "png"
            The kind of file.
        **options
            Passed to matplotlib's ``savefig``, such as ``dpi``.

        Returns
        -------
        bytes
            The same figure always gives the same bytes.
        """
        check_format(format)
        self.savefig(buffer := io.BytesIO(), format=format, metadata=_METADATA[format], **options)
        return buffer.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the figure to a file.

        Parameters
        ----------
        path : str or path
            Its suffix, .pdf, .svg or .png, chooses the format.
        """
        content = self.to_bytes(Path(path).suffix[1:].lower())
        with replacing(path) as temporary:
            temporary.write_bytes(content)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.to_bytes("png"), {"width": round(self.get_figwidth() * 100)}


def check_format(format: str) -> None:
    if format not in _METADATA:
        raise InputError(f"Cannot write a figure as {format!r}; choose pdf, svg or png.")


def tall_enough(rows: int) -> Size:
    """The size of a chart with this many labelled rows."""
    return SIZE[0], min(max(1.05 + 0.22 * rows, 2.8), 40)


def with_legend(size: Size, rows: int) -> Size:
    """The size, made tall enough for a legend of this many rows."""
    return size[0], min(max(size[1], 0.6 + _LEGEND_ROW * rows), 6)
