"""A panel in a notebook that is opened again, and in front ends other than JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
CHART = ".depbench-main svg"
SECOND = "fading. model = 2 · 100 trials"
PANEL = """import depbench as db
study = db.Study(["pearson", "spearman"], "fading[model=[1,2],snr=[0.1,0.3,1,3],n=30]", 100)
study.run(jobs=1, store="shared", progress=False).panel()"""


def choose_the_second_model(area):
    expect(area.locator(CHART)).to_contain_text("model = 1")
    area.locator(".depbench-field", has_text="model").last.locator("select").select_option("2")
    expect(area.locator(CHART)).to_contain_text("model = 2")
    expect(area.locator(".depbench-saved img")).to_have_attribute("alt", SECOND)
    expect(area.locator(".depbench-saved")).to_be_hidden()


def expect_only_the_picture(page):
    expect(page.locator(".jp-OutputArea img:visible")).to_have_attribute("alt", SECOND)
    shown = page.locator(".jp-Notebook").inner_text()
    assert "the panel is not running" in shown
    assert not any(each in shown for each in ("Loading widget", "model not found", "error"))


def test_a_notebook_that_is_saved_shut_down_and_reopened_shows_its_last_figure(
    chromium, lab, server
):
    with lab.new_notebook(server, chromium) as notebook:
        page, cell = notebook.page, notebook.run(PANEL)
        notebook.shown(cell, CHART)
        choose_the_second_model(cell)
        saved = notebook.save()
        notebook.shut_down()
        notebook.open()  # With a new kernel, which has never heard of the widgets.
        expect(page.locator(".jp-Notebook")).to_contain_text("model not found")
        expect_only_the_picture(page)

    # With no kernel, and as a stranger's notebook, whose styles and widgets are not trusted.
    saved.metadata.kernelspec.name = "absent"
    nbformat.write(saved, server.folder / "sent.ipynb")
    with lab.new_page(chromium) as page:
        lab.Notebook(page, server, "sent.ipynb").open(kernel=False)
        expect_only_the_picture(page)


def test_a_panel_works_in_notebook_7_and_shows_its_figure_without_anywidget(chromium, lab, server):
    with lab.new_notebook(server, chromium, "notebooks") as notebook:
        page, cell = notebook.page, notebook.run(PANEL)
        notebook.shown(cell, CHART)
        choose_the_second_model(cell)
        notebook.save()
        page.route("**/extensions/anywidget/**", lambda route: route.abort())
        notebook.open()
        cell.locator(".depbench-panel").wait_for(state="attached")
        expect_only_the_picture(page)


def test_a_panel_on_a_reloaded_page_says_when_its_picture_falls_behind(chromium, lab, server):
    with lab.new_notebook(server, chromium) as notebook:
        cell = notebook.run(PANEL)
        panel = notebook.shown(cell, ".depbench-panel")

        def remark():
            return panel.evaluate("panel => getComputedStyle(panel, '::after').content")

        choose_the_second_model(cell)
        assert remark() == "none"
        notebook.save()
        notebook.open().shown(cell, CHART)
        assert remark() == "none"
        cell.get_by_role("button", name="ROC").click()
        notebook.wait_for(lambda: "older picture" in remark())


def test_a_panel_works_in_voila(chromium, lab, server):
    with lab.new_page(chromium) as page:
        page.goto(server.address(f"voila/render/{server.write(PANEL)}"))
        chart = page.locator(CHART)
        chart.get_by_role("button", name="spearman").click()
        expect(page.locator(".depbench-chips [aria-pressed=false]")).to_have_text("spearman")
        expect(chart).not_to_contain_text("spearman")
        expect(page.locator("img:visible")).to_have_count(0)
