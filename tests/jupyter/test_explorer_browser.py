import pytest

pytestmark = pytest.mark.slow


def test_a_cell_of_a_wide_map_has_a_tooltip_and_a_click_brings_its_pair_into_view(notebook):
    from playwright.sync_api import expect

    page = notebook.page
    page.set_viewport_size({"width": 1440, "height": 800})
    cell = notebook.run(
        "import numpy as np\ntable = np.random.default_rng(0).normal(size=(40, 60))\n"
        "db.explore(table, 'pearson', detectors=['spearman'], n_resamples=19, rng=0)"
    )
    notebook.shown(cell, "svg[aria-label*=' against ']")
    cell.get_by_text("Screen with").first.evaluate("label => label.scrollIntoView()")
    target = cell.locator("""rect[data-click='{"x": "57", "y": "3"}']""")
    target.hover()
    expect(cell.locator(".depbench-tooltip")).to_contain_text("57 3 statistic")
    target.click()
    expect(notebook.shown(cell, "svg[aria-label='3 against 57']")).to_be_in_viewport(ratio=0.99)
    expect(cell.get_by_role("row").filter(has_text="spearman").first).to_be_in_viewport()
