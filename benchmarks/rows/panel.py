"""How soon a panel answers a control, in a real JupyterLab. The peer is the time allowed."""

import runpy
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from measuring import Times, row

_DRIVER = Path(__file__).parents[2] / "tests" / "jupyter" / "lab.py"
_CHANGES = 17
_LONGEST_RUN = 900_000  # Milliseconds.
_STUDY = """study = db.Study(
    "ccit[alpha=[0.0001,0.0002,0.0005,0.001,0.002,0.005,0.01,0.02,0.05,0.1,0.2,0.5]]",
    "fading[model=[1,2],snr=[0.125,0.25,0.5,1,2,4,8,16,32,64],n={rows}]",
    trials={trials},
)
panel = db.live(study)"""
# The slowest kinds of view: the keywords of `Results.panel`, and the control to change.
_VIEWS = {
    "auc": ('score="auc"', "model"),
    "heat map": ('"heat_map", y="detector"', "Level"),
    "two panels": ('panels="model"', "Level"),
    "ten panels": ('panels="snr"', "Level"),
    "leaderboard": ('"leaderboard"', "Level"),
}
_NEW_LEVELS = 5  # The leaderboard keeps its tables, and only a first look is slow.
# From the change of a drop-down list to the first frame after the new chart has arrived.
_TIME_A_CHANGE = """(cell, title) => new Promise((resolve, reject) => {
    const titles = [...cell.querySelectorAll(".depbench-field > .widget-label")];
    const field = titles.find((each) => each.textContent === title).parentNode;
    const list = field.querySelector("select");
    const chart = () => cell.querySelector(".depbench-main svg"), old = chart();
    list.selectedIndex = (list.selectedIndex + 1) % list.length;
    // A run redraws the chart too, so there the new one must name the new model.
    const wanted = title === "model" ? `model = ${list.value}` : "", start = performance.now();
    list.dispatchEvent(new Event("change", { bubbles: true }));
    (function look() {
        const drawn = chart() !== old && chart()?.ariaLabel.includes(wanted);
        if (drawn) setTimeout(() => resolve((performance.now() - start) / 1000));
        else if (performance.now() - start > 20000) reject(new Error(`never drawn: ${title}`));
        else requestAnimationFrame(look);
    })();
})"""


@row("Redraw of 12 curves after a control changes, median", peer="200 ms", target=1)
def panel_redraw() -> Times:
    return Times(0.2, _median_redraw(100, 400, running=False))


@row("The same on a study of 10,000 trials", peer="200 ms", target=1)
def panel_redraw_large() -> Times:
    return Times(0.2, _large_study()["curves"])


@row("The same while a run keeps every core busy", peer="500 ms", target=1)
def panel_redraw_live() -> Times:
    return Times(0.5, _median_redraw(2000, 2000, running=True))


@row("The same during a run of 10,000 trials", peer="500 ms", target=1)
def panel_redraw_live_large() -> Times:
    return Times(0.5, _median_redraw(500, 10_000, running=True))


@row("Redraw of 12 AUC curves, 10,000 trials", peer="200 ms", target=1)
def panel_auc_large() -> Times:
    return Times(0.2, _large_study()["auc"])


@row("Redraw of a heat map of 120 cells, 10,000 trials", peer="200 ms", target=1)
def panel_heat_map_large() -> Times:
    return Times(0.2, _large_study()["heat map"])


@row("Redraw of a grid of 2 panels, 10,000 trials", peer="200 ms", target=1)
def panel_grid_large() -> Times:
    return Times(0.2, _large_study()["two panels"])


@row("Redraw of a grid of 10 panels, 10,000 trials", peer="200 ms", target=1)
def panel_wide_grid_large() -> Times:
    return Times(0.2, _large_study()["ten panels"])


@row("Leaderboard of 240 cells at a new level, 10,000 trials", peer="200 ms", target=1)
def panel_leaderboard_large() -> Times:
    return Times(0.2, _large_study()["leaderboard"])


def _median_redraw(rows: int, trials: int, *, running: bool) -> float:
    with _live_panel(rows, trials, running=running) as (notebook, cell):
        return _curves(notebook, cell)


@cache
def _large_study() -> dict[str, float]:
    """The median redraw of each view. They share one run, which takes longer than they do."""
    with _live_panel(20, 10_000, running=False) as (notebook, cell):
        medians = {"curves": _curves(notebook, cell)}
        for name, (keywords, control) in _VIEWS.items():
            cell = notebook.run(f"panel.results.panel({keywords})")
            notebook.shown(cell, ".depbench-main svg").scroll_into_view_if_needed()
            medians[name] = _median(notebook, cell, control, [1000] * _NEW_LEVELS)
    return medians


def _curves(notebook: Any, cell: Any) -> float:
    # With these pauses, some changes meet a live redraw.
    return _median(notebook, cell, "model", [100 * change for change in range(_CHANGES)])


def _median(notebook: Any, cell: Any, control: str, pauses: list[int]) -> float:
    """The median seconds for a change of the control, after each pause in milliseconds."""
    seconds = []
    for pause in pauses:
        notebook.page.wait_for_timeout(pause)
        seconds.append(cell.evaluate(_TIME_A_CHANGE, control))
    return statistics.median(seconds)


@contextmanager
def _live_panel(rows: int, trials: int, *, running: bool) -> Iterator[tuple[Any, Any]]:
    """A notebook, and its cell that shows the study while it runs or once it has ended."""
    from playwright.sync_api import expect, sync_playwright

    lab = runpy.run_path(str(_DRIVER))
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        with lab["serving"](Path(home)) as server, lab["new_notebook"](server, browser) as notebook:
            cell = notebook.run(_STUDY.format(rows=rows, trials=trials))
            expect(cell).to_contain_text(" left" if running else "Computed", timeout=_LONGEST_RUN)
            notebook.shown(cell, "circle[data-click]")
            yield notebook, cell
            if running and "Computed" in cell.inner_text():
                raise RuntimeError("The run ended before the timing did; give it more trials.")
