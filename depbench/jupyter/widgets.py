"""depbench's own widgets, a canvas and a row of chips, and helpers that lay widgets out."""

import re
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets
import traitlets
from anywidget import AnyWidget

from depbench.jupyter import markup
from depbench.support.wording import number, plain
from depbench.tables import write_table
from depbench.views.drawing import svg
from depbench.views.drawing.chart import Chart

_STATIC = Path(__file__).with_name("static")


class Content(NamedTuple):
    """A chart with HTML below and above it; any may be missing."""

    chart: Chart | None = None
    html: str = ""
    above: str = ""
    about: Mapping[str, Any] = {}
    """Settings that the chart's title leaves out. Downloads have them in name and columns."""


def _script(name: str) -> str:
    return "".join((_STATIC / each).read_text("utf-8") for each in (name, "widget.js"))


class _View(AnyWidget):
    """Runs a script on the traits of the box that holds it; widget.js says why."""

    box = traitlets.Unicode().tag(sync=True)


class _CanvasView(_View):
    _esm = svg.script() + _script("canvas.js")
    _css = svg.style_sheet() + (_STATIC / "panel.css").read_text("utf-8")


class _ChipsView(_View):
    _esm = _script("chips.js")


class _Scripted(ipywidgets.Box):
    """A widget that one of our scripts draws."""

    def __init__(self, view: type[_View], css: str = "", **traits: Any) -> None:
        model_id = uuid.uuid4().hex
        super().__init__([view(box=model_id)], model_id=model_id, **traits)
        _add_classes(self, f"depbench-box {css}")


class Canvas(_Scripted):
    """Shows a chart with its download buttons, some HTML, or the error that prevented either.

    ``on_toggle`` is told of a click on the legend, and returns whether it has dealt with it. If
    not, the canvas hides or shows that series. ``on_resize`` is told its width in pixels.
    """

    html = traitlets.Unicode().tag(sync=True)
    formats = traitlets.List(traitlets.Unicode()).tag(sync=True)
    measures = traitlets.Bool().tag(sync=True)

    def __init__(
        self,
        on_click: Callable[[Any], None] = lambda _: None,
        css: str = "",
        *,
        on_toggle: Callable[[str], bool] = lambda _: False,
        on_resize: Callable[[int], None] | None = None,
    ) -> None:
        measures = on_resize is not None
        super().__init__(_CanvasView, css + " depbench-ruler" * measures, measures=measures)
        self.content = Content()
        self._on_click, self._on_toggle, self._on_resize = on_click, on_toggle, on_resize
        self._make: Callable[[], Content] = Content
        self._key: object = None
        self._hidden: set[str] = set()
        self._revealing = False
        self.on_msg(self._receive)

    def draw(self, make: Callable[[], Content] = Content, key: object = None) -> None:
        """Show what ``make`` returns, unless the last drawing had the same ``key``."""
        if key is None or key != self._key:
            self._make, self._key = make, key
            self._show()

    def reveal(self) -> None:
        """Scroll to the next drawing, in the view of the panel that is being used."""
        self._revealing = True

    def file(self, format: str) -> tuple[str, bytes]:
        """The name and the bytes of a download."""
        chart, about = self.content.chart or Chart(), self.content.about
        settings = " ".join(f"{name} {number(value)}" for name, value in about.items())
        words = f"{chart.description.partition(' · ')[0][:100]} {settings}"
        stem = "-".join(re.findall(r"−?[^\W_]+(?:\.\d+)?", words))
        name = f"{stem or 'figure'}.{format}"
        if format != "csv":
            return name, chart.to_bytes(format)
        table = chart.table.assign(**{k: v for k, v in about.items() if k not in chart.table})
        with tempfile.TemporaryDirectory() as folder:
            write_table(table, path := Path(folder, "table.csv"))
            return name, path.read_bytes()

    def _show(self) -> None:
        try:
            content, picture = self._make(), ""
            if chart := content.chart:
                if hidden := self._hidden & chart.keys.keys():
                    chart.hide(hidden)
                picture = svg.to_svg(chart)
        except Exception as error:
            content, picture = Content(html=markup.problem(error)), ""
        self.content = content
        with self.hold_sync():
            self.html = content.above + picture + content.html
            self.formats = ["pdf", "svg", "csv"] if content.chart and content.chart.axes else []
        if self._revealing and self.html:
            self._revealing = False
            self.send({"reveal": True})

    def _toggle(self, shown_as: str) -> None:
        keys = self.content.chart.keys if self.content.chart else ()
        series = next((each for each in keys if plain(each) == shown_as), None)
        if series is not None and not self._on_toggle(series):
            self._hidden ^= {series}
            self._show()

    def _receive(self, _: object, message: dict[str, Any], buffers: object) -> None:
        try:
            if "click" in message:
                self._on_click(message["click"])
            elif "toggle" in message:
                self._toggle(message["toggle"])
            elif "width" in message and self._on_resize:
                self._on_resize(message["width"])
            elif "download" in message:
                name, content = self.file(message["download"])
                self.send({"name": name, "view": message["view"]}, [content])
        except Exception as error:
            self.html += markup.problem(error)


class Chips(_Scripted):
    """Tabs if ``value`` is one text, and toggles if it is a list."""

    options = traitlets.List(traitlets.Tuple()).tag(sync=True)  # (label, value), as in a Dropdown.
    value = traitlets.Any().tag(sync=True)
    hints = traitlets.Dict().tag(sync=True)
    colours = traitlets.Dict().tag(sync=True)
    bulk = traitlets.Bool(True).tag(sync=True)  # Whether toggles offer "all" and "none".

    def __init__(self, **traits: Any) -> None:
        super().__init__(_ChipsView, **traits)


def row(*children: Any, css: str = "") -> Any:
    return _add_classes(ipywidgets.HBox(children), f"depbench-row {css}")


def column(*children: Any, css: str = "") -> Any:
    return _add_classes(ipywidgets.VBox(children), css)


def _add_classes(widget: Any, css: str) -> Any:
    for name in css.split():
        widget.add_class(name)
    return widget


def button(text: str, action: Callable[[], object], style: str = "") -> Any:
    made = ipywidgets.Button(description=text, button_style=style)
    made.on_click(lambda _: action())
    return made


def on_screen(widget: Any) -> Iterator[Content]:
    """The charts and texts in a widget and its parts, without the controls."""
    if widget.layout.display == "none":
        return
    if isinstance(widget, Canvas):
        yield widget.content
    elif isinstance(widget, ipywidgets.HTML):
        yield Content(html=f"<div>{widget.value}</div>")
    else:
        for each in getattr(widget, "children", ()):
            yield from on_screen(each)


def close_all(widget: Any) -> None:
    """Close a widget and its parts. Until then, ipywidgets keeps them and their callbacks alive."""
    parts = (getattr(widget, name, None) for name in ("layout", "style"))
    for each in (*getattr(widget, "children", ()), *filter(None, parts)):
        close_all(each)
    widget.close()
