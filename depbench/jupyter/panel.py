"""The base class of panels, which redraws, polls background work, and displays in a cell.

Panels draw on the kernel's event loop and never in a thread of their own. matplotlib's settings are
global, so a thread that drew while a cell ran would restyle that cell's figures.
"""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from IPython.core.getipython import get_ipython

from depbench.jupyter import markup
from depbench.jupyter.form import Form
from depbench.jupyter.saved import SavedPicture
from depbench.jupyter.widgets import Canvas, Content, close_all, column
from depbench.views.drawing.chart import SIZE, Size

_TICK = 0.1  # Seconds between looks at the work in the background.
_SAVING_DELAY = 0.15  # Seconds. The saved picture waits, so that a redraw reaches the screen first.
_SAVING_PAUSE = 3.0  # Seconds between saved pictures while that work goes on.
_PIXELS_PER_INCH = 100
_LEAST_ROOM = 2.75


class Panel(ABC):
    """Shown as a cell's value. ``widget`` is the ipywidgets box, for layouts of your own."""

    def __init__(self) -> None:
        self.widget = column(css="depbench-panel tex2jax_ignore mathjax_ignore")
        self._form, self._problem = Form(self._change), Canvas(on_resize=self._resize)
        self._room = math.inf
        """The panel's width in inches, if a browser has found it too narrow for a usual chart."""
        # Since ipykernel 7, controls may be served by a thread beside the one that runs cells.
        self._lock = threading.RLock()
        self._shell: Any = get_ipython()
        self._loop: Any = getattr(getattr(self._shell, "kernel", None), "io_loop", None)
        self._following, self._closed = False, False
        self._saved, self._saving = SavedPicture(self.widget), 0
        self._shown_early: object = None
        self._on_close = ExitStack()
        self._on_close.callback(close_all, self.widget)
        self._on_close.callback(self._form.close)
        self._cell = self._request().get("metadata", {}).get("cellId")
        hooks: dict[str, Any] = {
            "pre_run_cell": self._before_cell,
            "post_run_cell": lambda _: self._saved.update(cell_ends=True),
            "post_execute": self._save_soon,  # It also follows each message from a widget.
        }
        if self._shell:
            for hook in hooks.items():
                self._shell.events.register(*hook)
                self._on_close.callback(self._shell.events.unregister, *hook)

    def close(self) -> None:
        """End the panel's work and free its widgets. Running its cell again does this."""
        with self._lock:
            self._saved.close()
            self._closed = True
            self._on_close.close()

    @abstractmethod
    def _draw(self) -> None:
        """Declare the controls, and draw what they choose."""

    def _poll(self) -> bool:
        """Show what the work in the background has yielded, and tell whether it goes on."""
        return False

    def _change(self, choices: dict[str, Any]) -> None:
        """Redraw with these choices, which come from a control or a click."""
        with self._lock:
            self._form.choices |= choices
            self._refresh()

    def _fit(self, size: Size) -> Size:
        """The size of a chart, made no wider than the panel."""
        return min(size[0], self._room), size[1]

    def _resize(self, pixels: int) -> None:
        room = max(pixels / _PIXELS_PER_INCH, _LEAST_ROOM)
        if (room := room if room < SIZE[0] else math.inf) != self._room:
            self._room = room
            self._refresh()

    def _refresh(self) -> None:
        with self._lock, self._showing_errors():
            if not self._closed:
                self._draw()
                self._problem.draw()

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._problem.draw(partial(Content, html=markup.problem(error)))

    def _follow(self) -> None:
        """Poll between cells, until the work ends."""
        if self._loop and not self._following:
            self._following = True
            self._loop.add_callback(self._tick)

    def _tick(self) -> None:
        with self._lock:
            self._following = self._step()
            if self._following:
                self._loop.call_later(_TICK, self._tick)

    def _settle(self) -> None:
        """Poll from inside a cell, which holds up the event loop, until the work ends."""
        while self._step():
            time.sleep(_TICK)

    def _step(self) -> bool:
        with self._lock:
            going_on = not self._closed and self._poll()
        SavedPicture.update_all(_SAVING_PAUSE * going_on)
        return going_on

    def _save_soon(self) -> None:
        """Update the saved picture, unless another change comes first."""

        def save(turn: int) -> None:
            if turn == self._saving:
                self._saved.update()

        self._saving += 1
        if self._loop:
            self._loop.add_callback(self._loop.call_later, _SAVING_DELAY, save, self._saving)

    def _show_early(self) -> None:
        """Display the panel now, in place of its next display by this cell or button."""
        self._ipython_display_()
        self._shown_early = self._execution()

    def _ipython_display_(self) -> None:
        if self._shown_early == self._execution():
            self._shown_early = None
        elif self._shell:
            self._saved.display(with_widget=hasattr(self._shell, "kernel"))

    def _request(self) -> dict[str, Any]:
        """The front end's message that is being served, for a cell or for a widget."""
        return getattr(self._shell, "parent_header", {})

    def _execution(self) -> object:
        return getattr(self._shell, "execution_count", 0), self._request().get("msg_id")

    def _before_cell(self, _: object) -> None:
        running = self._request().get("metadata", {})
        if self._cell and self._cell in (running.get("cellId"), *running.get("deletedCells", ())):
            self.close()
