"""The picture that stands for a panel wherever its widgets do not run.

JupyterLab prefers a widget to any picture in the same output, even once the kernel is gone. So the
picture has an output of its own, after the widget's, and its style shows just one of the two.

A page that was reloaded no longer updates its old outputs. So the widget and the picture both bear
the picture's edition as a class, and the style says so when the two differ.
"""

import base64
import io
import time
import uuid
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any, ClassVar

import matplotlib.image
import numpy as np
from IPython.display import DisplayHandle, display

from depbench.jupyter import markup
from depbench.jupyter.summary import PICTURE_DPI, image
from depbench.jupyter.widgets import Content, on_screen

_WIDGET = "application/vnd.jupyter.widget-view+json"
_STYLE = (Path(__file__).with_name("static") / "saved.css").read_text("utf-8")
_WHY = (
    "A picture: the panel is not running. Run its cell for the controls, which need the same "
    "ipywidgets and anywidget in the Jupyter server's environment as in the kernel's."
)
Bundle = tuple[dict[str, Any], dict[str, Any]]
"""The data and the metadata of an output."""


class SavedPicture:
    """Displays a panel's widget, and keeps a copy of what it shows in the notebook."""

    _displayed: ClassVar[set["SavedPicture"]] = set()

    def __init__(self, widget: Any) -> None:
        self._widget, self._id = widget, _new_class()
        widget.add_class(self._id)
        self._output, self._edition, self._sent = DisplayHandle(), "", ""
        self._parts: list[Content] = []
        self._bundle: Bundle = {}, {}
        self._pictures: dict[Any, bytes] = {}
        self._drawn_at, self._unconfirmed, self._closed = 0.0, False, False

    @classmethod
    def update_all(cls, older_than: float = 0) -> None:
        """Update every picture of this age in seconds, since one panel may lie inside another."""
        for each in [*cls._displayed]:
            if time.monotonic() - each._drawn_at >= older_than:
                each.update()

    def display(self, *, with_widget: bool) -> None:
        self._redraw()  # Any earlier output takes the new picture too, since it has the same id.
        if not self._closed:
            self._displayed.add(self)
            if with_widget:
                view = {"version_major": 2, "version_minor": 0, "model_id": self._widget.model_id}
                display({_WIDGET: view, "text/plain": ""}, raw=True)
        self._send(self._output.display)

    def update(self, *, cell_ends: bool = False) -> None:
        """Replace the picture in all its outputs, if the panel has changed.

        nbconvert hears only of the cell that is running, so the end of one repeats the last update.
        """
        if self in self._displayed and (self._redraw() or (cell_ends and self._unconfirmed)):
            self._unconfirmed = not cell_ends
            self._send(self._output.update)

    def close(self) -> None:
        """Keep the picture as the panel is now."""
        self.update()
        self._displayed.discard(self)
        self._closed = True

    def _send(self, publish: Callable[..., None]) -> None:
        """The widget bears both editions while the picture is on its way."""
        self._widget.add_class(self._edition)
        publish(self._bundle[0], metadata=self._bundle[1], raw=True)
        if self._sent != self._edition:
            self._widget.remove_class(self._sent)
        self._sent = self._edition

    def _redraw(self) -> bool:
        """Make the picture anew if the panel has changed, and tell whether it had."""
        parts = [*on_screen(self._widget)]
        if self._bundle[0] and parts == self._parts:
            return False
        charts = [each.chart for each in parts if each.chart]
        pictures = {k: self._pictures.get(k) or k.to_bytes("png", dpi=PICTURE_DPI) for k in charts}
        html = "".join(
            markup.at_rest(above)
            + (image(chart, pictures[chart]) if chart else "")
            + markup.at_rest(below)
            for chart, below, above, _ in parts
        )
        self._edition = _new_class()
        style = _STYLE.replace("PANEL", self._id).replace("EDITION", self._edition)
        classes = f"depbench-saved {self._id}-saved {self._edition} tex2jax_ignore mathjax_ignore"
        html = (
            f'<style>{style}</style><div class="{classes}">'
            f"{html}<p><small>{escape(_WHY)}</small></p></div>"
        )
        titles = "; ".join(each.description for each in charts)
        data, metadata = {"text/html": html, "text/plain": f"<depbench panel: {titles}>"}, {}
        if charts:  # For viewers and formats without HTML.
            data["image/png"] = base64.b64encode(_stacked([*pictures.values()])).decode()
            metadata["image/png"] = {"width": round(max(k.get_figwidth() for k in charts) * 100)}
        self._parts, self._pictures, self._bundle = parts, pictures, (data, metadata)
        self._drawn_at = time.monotonic()
        return True


def _new_class() -> str:
    return f"depbench-{uuid.uuid4().hex[:8]}"


def _stacked(pictures: list[bytes]) -> bytes:
    """One PNG file that holds these, one below the other."""
    if len(pictures) == 1:
        return pictures[0]
    pixels = [matplotlib.image.imread(io.BytesIO(each)) for each in pictures]
    width = max(each.shape[1] for each in pixels)
    padded = [
        np.pad(k, [(0, 0), (0, width - k.shape[1]), (0, 0)], constant_values=1) for k in pixels
    ]
    matplotlib.image.imsave(buffer := io.BytesIO(), np.vstack(padded), format="png")
    return buffer.getvalue()
