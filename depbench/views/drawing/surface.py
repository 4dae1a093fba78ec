"""What a view draws on: a chart of its own, or axes in a figure that holds more."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple, Self, TypeVar

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from depbench.views.drawing.markup import literal
from depbench.views.drawing.style import Look

LONGEST_LABEL = 34
A = TypeVar("A", bound=Artist)


class Target(NamedTuple):
    """A point, or a box of ``extent`` centred on it, that has a tooltip and may be clicked."""

    axes: Axes
    x: float
    y: float
    tip: str
    click: Mapping[str, Any] | None = None
    series: str | None = None
    extent: tuple[float, float] | None = None


class Key(NamedTuple):
    """A series' entry in a legend."""

    look: Look
    remark: str


class Surface(ABC):
    def __init__(self, legend: bool = True) -> None:
        self.table = pd.DataFrame()
        """The numbers that are drawn."""
        self.targets: list[Target] = []
        self.keys: dict[str, Key] = {}
        self.labels: Mapping[str, str] = {}
        """What to write in place of a series' name."""
        self.description = ""
        self.has_legend = legend

    @abstractmethod
    def notice(self, text: str) -> Self:
        """Say in the middle why there is nothing to draw."""

    @abstractmethod
    def panels(self, **room: Any) -> list[Axes]:
        """The axes to draw on. ``room`` is the margins that they need, in inches."""

    @abstractmethod
    def keyed_panels(self, looks: Mapping[str, Look], remarks: Mapping[str, str]) -> list[Axes]:
        """The axes to draw on, with a legend of these series."""

    @abstractmethod
    def tag(self, artist: A, series: str) -> A:
        """Make an artist part of a series."""

    def set_keys(self, looks: Mapping[str, Look], remarks: Mapping[str, str]) -> None:
        self.keys = {series: Key(look, remarks.get(series, "")) for series, look in looks.items()}

    def key_text(self, series: str) -> str:
        name = self.labels.get(series) or literal(series, LONGEST_LABEL)
        return f"{name} {self.keys[series].remark}".strip()

    def add_legend(self, parent: Any, **options: Any) -> Legend:
        """Give axes or a figure a legend of `keys`."""
        handles = [Line2D([], [], **key.look.line()) for key in self.keys.values()]
        legend = parent.legend(handles, ["-"] * len(handles), **options)
        # Set afterwards, since matplotlib leaves out a name that starts with an underscore.
        for text, series in zip(legend.get_texts(), self.keys, strict=True):
            text.set_text(self.key_text(series))
        return legend


class Inset(Surface):
    """Axes that belong to another figure, whose owner sees to the margins."""

    def __init__(self, axes: Axes, legend: bool = True) -> None:
        super().__init__(legend)
        self.axes = axes
        self.note = ""
        """What the picture cannot be understood without, such as the detector that it shows."""
        self.rows = 0
        """The number of labelled rows that it needs the height for."""
        self._labelled: set[str] = set()

    def notice(self, text: str) -> Self:
        inches = self.axes.bbox.width / self.axes.figure.dpi
        lines = textwrap.fill(literal(text, 200), max(int(inches * 13), 12))
        self.axes.text(0.5, 0.5, lines, ha="center", va="center", transform=self.axes.transAxes)
        self.axes.set_axis_off()
        return self

    def panels(self, **room: Any) -> list[Axes]:
        return [self.axes]

    def keyed_panels(self, looks: Mapping[str, Look], remarks: Mapping[str, str]) -> list[Axes]:
        self.set_keys(looks, remarks)
        if self.has_legend:
            self.add_legend(self.axes)
        return [self.axes]

    def tag(self, artist: A, series: str) -> A:
        """Label a series' first artist, so that the owner can make a legend of their own."""
        if series in self.keys.keys() - self._labelled:
            artist.set_label(self.key_text(series))
            self._labelled.add(series)
        owner = self.axes.figure
        return owner.tag(artist, series) if isinstance(owner, Surface) else artist
