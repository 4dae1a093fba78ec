"""How soon a panel answers a control, in a real JupyterLab. The peer is the time allowed."""

import runpy
import shutil
import statistics
import tempfile
from pathlib import Path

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
# From the change of a drop-down list to the first frame after the new chart has arrived.
_TIME_A_CHANGE = """cell => new Promise((resolve, reject) => {
    const titles = [...cell.querySelectorAll(".depbench-field > .widget-label")];
    const field = titles.find((each) => each.textContent === "model").parentNode;
    const list = field.querySelector("select");
    list.selectedIndex = 1 - list.selectedIndex;
    const wanted = `model = ${list.value}`, start = performance.now();
    list.dispatchEvent(new Event("change", { bubbles: true }));
    (function look() {
        const drawn = cell.querySelector(".depbench-main svg")?.ariaLabel.includes(wanted);
        if (drawn) setTimeout(() => resolve((performance.now() - start) / 1000));
        else if (performance.now() - start > 20000) reject(new Error(`never drawn: ${wanted}`));
        else requestAnimationFrame(look);
    })();
})"""


@row("Redraw of 12 curves after a control changes, median", peer="200 ms", target=1)
def panel_redraw() -> Times:
    return Times(0.2, _median_redraw(100, 400, running=False))


@row("The same on a study of 10,000 trials", peer="200 ms", target=1)
def panel_redraw_large() -> Times:
    return Times(0.2, _median_redraw(20, 10_000, running=False))


@row("The same while a run keeps every core busy", peer="500 ms", target=1)
def panel_redraw_live() -> Times:
    return Times(0.5, _median_redraw(2000, 2000, running=True))


@row("The same during a run of 10,000 trials", peer="500 ms", target=1)
def panel_redraw_live_large() -> Times:
    return Times(0.5, _median_redraw(500, 10_000, running=True))


def _median_redraw(rows: int, trials: int, *, running: bool) -> float:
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
            seconds = []
            for change in range(_CHANGES):
                # Some changes then meet a live redraw.
                notebook.page.wait_for_timeout(100 * change)
                seconds.append(cell.evaluate(_TIME_A_CHANGE))
            if running and "Computed" in cell.inner_text():
                raise RuntimeError("The run ended before the timing did; give it more trials.")
    return statistics.median(seconds)
