import re
import shutil
from xml.etree import ElementTree

import pytest

from depbench.views.drawing.chart import Chart
from depbench.views.drawing.svg import script, style_sheet, to_svg


@pytest.mark.parametrize("view", ["curves", "roc", "timing"])
def test_labels_stay_text(studied, awkward, view):
    chart = studied.plot(view)
    for text in (to_svg(chart), chart.to_bytes("svg").decode()):
        assert set(awkward) <= set(ElementTree.fromstring(text).itertext())
        assert "<script" not in text


def test_two_copies_of_a_chart_share_no_id_and_refer_only_to_their_own(studied):
    chart = studied.plot()
    texts = to_svg(chart), to_svg(chart)
    first, second = (set(re.findall(r' id="(\w+)"', each)) for each in texts)
    assert first == set(re.findall(r'(?:url\(|href=")#(\w+)', texts[0]))
    assert first
    assert not first & second
    assert "<style" not in texts[0]


@pytest.mark.parametrize("options", [{}, {"scenario": "order", "x": "noise"}])
def test_targets_lie_on_their_markers(studied, options):
    root = ElementTree.fromstring(to_svg(studied.plot(**options)))
    label = "pca_cca3" if options else "spearman"
    markers = [
        [float(k.get(a)) for a in "xy"]
        for k in root.findall(f".//*[@data-series='{label}']//{{*}}use")
    ]
    circles = [
        [float(k.get(a)) for a in ("cx", "cy")]
        for k in root.findall(f".//{{*}}circle[@data-series='{label}']")
    ]
    assert markers
    for marker, circle in zip(sorted(markers), sorted(circles), strict=True):
        assert circle == pytest.approx(marker, abs=0.06)


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_in_a_browser_points_answer_and_the_legend_hides_its_own_chart_only(studied):
    from playwright.sync_api import sync_playwright

    first, second = (to_svg(studied.plot(detectors=["<script>"], model=2)) for _ in range(2))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"],
        ).new_page()
        page.set_content(
            f"<style>{style_sheet()}</style><body style='color: rgb(1, 2, 3)'>"
            f"<div id=a>{first}</div><div id=b>{second}</div>"
            f"<script>{script()}; enhanceCharts(a); enhanceCharts(b);"
            "addEventListener('depbench-click', (event) => window.clicked = event.detail)</script>"
        )
        assert page.evaluate("getComputedStyle(a.querySelector('text')).fill") == "rgb(1, 2, 3)"
        point = page.locator("#a [data-click]").first
        point.click()
        assert page.evaluate("clicked")["at"] == {"model": 2, "snr": 1}
        assert "snr = 1\n<script>: 0." in page.locator(".depbench-tooltip").text_content()

        page.locator("#a [role=button]").click()
        assert point.is_hidden()
        assert page.locator("#b [data-click]").first.is_visible()
        page.evaluate("text => { a.innerHTML = text }", first)
        assert point.is_hidden()
        page.locator("#a [role=button]").press("Enter")
        assert point.is_visible()


@pytest.mark.parametrize(("dots", "images"), [(1000, 0), (1001, 1)])
def test_many_dots_are_an_image_on_a_page_but_never_in_a_file(dots, images):
    chart = Chart()
    chart.panels()[0].scatter(range(dots), range(dots))
    assert to_svg(chart).count("<image") == images
    assert b"<image" not in chart.to_bytes("svg")


@pytest.mark.parametrize("options", [{}, {"size": "column"}, {"view": "heat_map"}])
def test_texts_that_were_measured_before_stand_where_matplotlib_puts_them(studied, options):
    own = "module://depbench.views.drawing.svg_backend"
    usual, *cached = (studied.plot(**options).to_bytes("svg", backend=k) for k in (None, own, own))
    assert cached == [usual, usual]
