"""Real clicks in a real JupyterLab. The tests share one notebook, each in cells of its own."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
CHART = ".depbench-main svg"
RESULTS = (
    "db.Study(['pearson', 'spearman'], 'fading[model=[1,2],snr=[0.1,0.3,1,3],n=30]', 100)"
    ".run(jobs=1, store='shared', progress=False)"
)
STALL = """() => {
    const make = URL.createObjectURL;
    URL.createObjectURL = (blob) => {
        const stall = "await new Promise((done) => setTimeout(done, 2500));";
        return make(blob.type === "text/javascript" ? new Blob([stall, blob], blob) : blob);
    };
    window.endStall = () => void (URL.createObjectURL = make);
}"""
SLOW = """%%depbench -s fading[n=10,snr=[1,2]] --trials 200000 -j 1
import time
def {name}(x, y):
    time.sleep(0.002)
    return abs(x.T @ y).item()"""


def field(cell, title):
    heading = cell.page.get_by_text(title, exact=True).and_(cell.page.locator(".widget-label"))
    return cell.locator(".depbench-field").filter(has=heading)


def press(cell, text):
    cell.get_by_role("button", name=text, exact=True).first.click()


def download(cell, format):
    """The name and the bytes of the first file of this format that the cell offers."""
    with cell.page.expect_download() as offer:
        press(cell, format)
    return offer.value.suggested_filename, offer.value.path().read_bytes()


def test_controls_redraw_and_a_click_shows_a_sample_that_downloads(notebook):
    cell = notebook.run(f"{RESULTS}.panel()")
    chart = notebook.shown(cell, CHART)
    expect(chart).to_contain_text("model = 1")
    field(cell, "model").locator("select").select_option("2")
    expect(chart).to_contain_text("model = 2")
    cell.locator(".depbench-chips").get_by_text("pearson").click()
    expect(chart).not_to_contain_text("pearson")

    cell.locator("circle[data-click]").nth(1).click()
    expect(cell.locator(".depbench-side svg")).to_contain_text("model = 2, snr = 0.3")
    _, content = download(cell.locator(".depbench-side"), "CSV")
    assert pd.read_csv(io.BytesIO(content)).shape == (30, 2)

    for tab, text in {"ROC": "False-alarm rate", "Leaderboard": "Score against time"}.items():
        press(cell, tab)
        expect(chart).to_contain_text(text)
    assert download(cell, "PDF")[1].startswith(b"%PDF")


def test_a_click_on_the_legend_reaches_the_chip_the_downloads_and_the_saved_picture(notebook):
    cell = notebook.run(f"{RESULTS}.panel()")
    chart = notebook.shown(cell, CHART)
    before = notebook.pictures(cell)
    chart.get_by_role("button", name="spearman").click()
    expect(chart.locator("[data-series=spearman]")).to_have_count(0)
    chip = cell.locator(".depbench-chips").get_by_text("spearman")
    expect(chip).to_have_attribute("aria-pressed", "false")
    name, content = download(cell, "CSV")
    assert "level-0.05" in name
    assert set(pd.read_csv(io.BytesIO(content))["detector"]) == {"pearson"}
    assert b"spearman" not in download(cell, "SVG")[1]
    notebook.wait_for(lambda: notebook.pictures(cell) != before)
    expect(cell.locator("img")).to_be_hidden()


def test_a_panel_that_opens_on_a_cpu_twenty_times_slower_is_whole(notebook):
    throttle = notebook.page.context.new_cdp_session(notebook.page)
    throttle.send("Emulation.setCPUThrottlingRate", {"rate": 20})
    # However fast this machine is, the widgets' scripts then miss anywidget's two seconds.
    notebook.page.evaluate(STALL)
    try:
        cell = notebook.run(f"{RESULTS}.panel()")
        chart = notebook.shown(cell, CHART)
        field(cell, "model").locator("select").select_option("2")
        expect(chart).to_contain_text("model = 2")
    finally:
        throttle.send("Emulation.setCPUThrottlingRate", {"rate": 1})
        notebook.page.evaluate("endStall()")
    chart.get_by_role("button", name="spearman").click()
    expect(cell.locator(".depbench-chips [aria-pressed=false]")).to_have_text("spearman")
    assert download(cell, "PDF")[1].startswith(b"%PDF")


def test_a_third_party_task_has_its_tabs_its_score_and_its_sample(notebook, location_plugin):
    study = "db.Study(['mean', 'median'], 'spread[dof=[2,30]]', 20)"
    cell = notebook.run(f"{location_plugin}\ndb.live({study}, jobs=1)")
    chart = notebook.shown(cell, CHART)
    expect(cell).to_contain_text("Computed 80 samples")
    expect(chart).to_contain_text("Mean absolute error")
    expect(cell.locator(".depbench-tabs")).not_to_contain_text("ROC")
    cell.locator("circle[data-click]").last.click()
    expect(cell.locator(".depbench-side svg")).to_contain_text("spread: 50 rows")
    press(cell, "Leaderboard")
    expect(cell.locator(".depbench-main table")).to_contain_text("Centre of a sample")


def test_a_button_can_display_a_panel(notebook):
    cell = notebook.run(
        f"import ipywidgets\npanel, area = {RESULTS}.panel(), ipywidgets.Output()\n"
        "opener = ipywidgets.Button(description='Open')\n"
        "opener.on_click(area.capture()(lambda _: display(panel)))\ndisplay(opener, area)"
    )
    notebook.shown(cell, ".widget-button")
    for count in (1, 2):
        press(cell, "Open")
        expect(cell.locator(CHART)).to_have_count(count)
    expect(cell.locator("img:visible")).to_have_count(0)


def test_a_live_run_fills_in_and_stops_and_its_picture_is_saved(notebook):
    cell = notebook.run(SLOW.format(name="slow"))
    chart = notebook.shown(cell, CHART)
    (before,) = notebook.pictures(cell)
    notebook.shown(cell, "circle[data-click]")
    expect(chart).not_to_have_attribute("aria-label", chart.get_attribute("aria-label"))
    expect(notebook.run("print(6 * 7)")).to_contain_text("42")  # The kernel is free meanwhile.
    press(cell, "Stop")
    expect(cell).to_contain_text(re.compile(r"Stopped after [1-9]"))
    expect(chart).to_contain_text("of 200,000 trials so far")
    notebook.wait_for(lambda: notebook.pictures(cell) != [before])
    assert len(notebook.pictures(cell)) == 1


def test_curves_grow_while_a_cell_waits_and_an_interrupt_keeps_them(notebook):
    cell = notebook.run(SLOW.format(name="awaited").replace("-j 1", "-j 1 --wait"))
    notebook.shown(cell, "circle[data-click]")
    expect(cell).to_contain_text("interrupt the kernel to stop")
    notebook.page.evaluate("void jupyterapp.commands.execute('notebook:interrupt-kernel')")
    expect(cell).to_contain_text("the same line resumes")
    expect(cell).to_contain_text(re.compile(r"Stopped after [1-9]"))


def test_a_cell_run_again_ends_its_old_run_and_recomputes_only_its_detector(notebook):
    cell = notebook.run(SLOW.format(name="endless"))
    notebook.shown(cell, "circle[data-click]")
    expect(notebook.run("old = _; print('held', old._run.finished)")).to_contain_text("held False")
    source = "%%depbench -d pearson -s fading[n=20] --trials 50 -j 1\ndef mine(x, y): return {}"
    notebook.rerun(cell, source.format("abs(x.T @ y).item()"))
    expect(cell).to_contain_text("Computed 200 samples for mine, pearson")
    expect(notebook.run("print('ended', old._run.finished)")).to_contain_text("ended True")
    notebook.rerun(cell, source.format("1"))
    expect(cell).to_contain_text("Computed 100 samples for mine in")
    # A constant statistic scores the level.
    expect(cell.locator("[data-tip*='mine: 0.050']")).to_have_count(1)


def test_the_builder_previews_copies_and_runs(notebook):
    cell = notebook.run("db.builder(db.Study('pearson', 'fading[n=20]', 50), jobs=1)")
    preview = notebook.shown(cell, "svg.depbench-chart").first
    expect(preview).to_contain_text("20 rows")
    field(cell, "n").locator(".noUi-handle").press("ArrowRight")
    expect(preview).to_contain_text("30 rows")
    press(cell, "spearman")
    expect(cell).to_contain_text("200 samples to compute, in about")
    expect(cell.locator(".depbench-code")).to_contain_text("spearman")
    press(cell, "Copy")
    expect(cell).to_contain_text("Copied")
    copied = notebook.page.evaluate("navigator.clipboard.readText()")
    assert "detectors=['pearson', 'spearman'], scenarios=['fading[n=30]']" in copied
    press(cell, "Run")
    expect(cell).to_contain_text("Computed 200 samples")


def test_the_stop_button_ends_a_screen(notebook):
    cell = notebook.run(
        "import time\ndef sleepy(x, y): return time.sleep(0.1) or 0.0\n"
        "db.explore([[*range(k, k + 200)] for k in range(20)], sleepy)"  # 19,900 pairs.
    )
    notebook.shown(cell, "text=Screening with sleepy")
    press(cell, "Stop")
    expect(cell).to_contain_text("Stopped.")
    expect(cell.get_by_role("button", name="Screen again")).to_be_visible()


def test_a_click_on_a_pair_shows_its_plot_and_verdicts(notebook):
    cell = notebook.run(
        "import numpy as np\nu, w = np.random.default_rng(0).normal(size=(2, 50))\n"
        "db.explore({'u': u, 'twice': 2 * u, 'noise': w}, 'pearson', detectors=['spearman'], rng=0)"
    )
    notebook.shown(cell, "svg[aria-label='twice against u']")
    expect(cell.get_by_role("row").filter(has_text="spearman")).to_contain_text("dependent")
    cell.get_by_role("cell", name="noise").first.click()
    notebook.shown(cell, "svg[aria-label*='noise']")
    expect(cell.get_by_role("row").filter(has_text="spearman")).to_contain_text("not shown")
