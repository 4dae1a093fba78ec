"""A chart as SVG for a web page, which `script` and `style_sheet` bring to life."""

import json
import math
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from itertools import groupby
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from matplotlib.collections import PathCollection

from depbench.core.validation import Array
from depbench.support.wording import plain
from depbench.views.drawing.chart import Chart, Target
from depbench.views.drawing.style import INK, MOST_VECTOR_POINTS

_BACKEND = "module://depbench.views.drawing.svg_backend"
_LINK = "{http://www.w3.org/1999/xlink}href"
_REACH = 6  # Points around a marker within which the pointer finds it.
# Few browsers have the type of figures for print, and Times is as narrow.
_RESTYLED = ("style", INK, "currentColor"), ("style", "'STIXGeneral'", "STIXGeneral, Times, serif")


def script() -> str:
    """JavaScript that defines ``enhanceCharts(element)``; see the file for its use."""
    return (files("depbench.views.drawing") / "static/chart.js").read_text("utf-8")


def style_sheet() -> str:
    return (files("depbench.views.drawing") / "static/chart.css").read_text("utf-8")


def to_svg(chart: Chart) -> str:
    """An ``<svg>`` element that is transparent, and takes its ink from the text around it.

    It has no style rule and no id in common with any other, so a page can hold many.
    """
    with _dots_as_pixels(chart):
        root = ElementTree.fromstring(chart.to_bytes("svg", transparent=True, backend=_BACKEND))
    prefix = f"c{uuid.uuid4().hex[:8]}"
    for element in list(root.iter()):
        _localise(element, prefix, chart)
    width, height = chart.get_size_inches()
    root.attrib = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": root.attrib["viewBox"],
        "width": f"{width * 110:.0f}",
        "height": f"{height * 110:.0f}",
        "class": "depbench-chart",
        "style": f"--legible-width: {width * 85:.0f}px",
        "role": "group",
        "aria-label": chart.description,
        "stroke-linejoin": "round",
    }
    layer = SubElement(root, "g", {"class": "depbench-targets", "fill": "transparent"})
    for _, group in groupby(chart.targets, lambda target: target.axes):
        targets = list(group)
        for target, box in zip(targets, _boxes(targets, chart).tolist(), strict=True):
            if math.isfinite(sum(box)):
                _add_target(layer, target, *box)
    return ElementTree.tostring(root, "unicode")


@contextmanager
def _dots_as_pixels(chart: Chart) -> Iterator[None]:
    """Thousands of dots are slow to write and to show. Files that are saved keep them as shapes."""
    drawn = (each for axes in chart.axes for each in axes.collections)
    dots = [
        each for each in drawn if isinstance(each, PathCollection) and not each.get_rasterized()
    ]
    if sum(np.shape(each.get_offsets())[0] for each in dots) <= MOST_VECTOR_POINTS:
        dots = []
    for each in dots:
        each.set_rasterized(True)
    try:
        yield
    finally:
        for each in dots:
            each.set_rasterized(False)


def _localise(element: Element, prefix: str, chart: Chart) -> None:
    element.tag = element.tag.rpartition("}")[2]
    element[:] = [each for each in element if not each.tag.endswith(("}style", "}metadata"))]
    element.tail, element.text = None, element.text if element.tag == "text" else None
    attributes = element.attrib
    if (name := attributes.pop("id", None)) in chart.tags:
        series, is_key = chart.tags[name]
        attributes["data-key" if is_key else "data-series"] = plain(series)
        if is_key and any(each.tag.endswith("}text") for each in element):
            attributes |= {"tabindex": "0", "role": "button"}
    elif name and element.tag != "g":
        attributes["id"] = prefix + name
    if link := attributes.pop(_LINK, None):
        attributes["href"] = f"#{prefix}{link[1:]}" if link[0] == "#" else link
    for key, old, new in (("clip-path", "#", f"#{prefix}"), *_RESTYLED):
        if key in attributes:
            attributes[key] = attributes[key].replace(old, new)


@np.errstate(invalid="ignore")  # An infinite score has no place.
def _boxes(targets: list[Target], chart: Chart) -> Array:
    """Left, top, width and height in the SVG's units, for targets on the same axes."""
    centres = np.array([(each.x, each.y) for each in targets], float)
    halves = np.array([each.extent or (0, 0) for each in targets]) / 2
    corners = np.array([targets[0].axes.transData.transform(centres + k * halves) for k in (-1, 1)])
    corners = corners * (72, -72) / chart.dpi + (0, 72 * chart.get_figheight())
    return np.hstack([corners.min(0), np.ptp(corners, axis=0)])


def _add_target(
    layer: Element, target: Target, x: float, y: float, width: float, height: float
) -> None:
    box = {"x": x, "y": y, "width": width, "height": height}
    shape = box if target.extent else {"cx": x, "cy": y, "r": _REACH}
    attributes = {key: f"{value:.1f}" for key, value in shape.items()}
    attributes["data-tip"] = json.dumps([*map(plain, target.tip.split("\n"))])
    if target.click is not None:
        attributes["data-click"] = json.dumps(target.click, default=np.generic.item)
    if target.series is not None:
        attributes["data-series"] = plain(target.series)
    SubElement(layer, "rect" if target.extent else "circle", attributes)
