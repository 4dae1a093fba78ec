"""The page, its Markdown and its JSON, for a study with troubles and for one that was stopped."""

import json
import re
import warnings

import pytest
from markdown_it import MarkdownIt

import depbench as db
from depbench.cli import main
from depbench.core.records import Status

pytestmark = pytest.mark.slow

NAMES = [f"weighted_rank_correlation_{k}_with_adaptive_bandwidth" for k in range(9)]
A4 = {"width": 703, "height": 1031}  # In CSS pixels, within the margins.
PHONE = {"width": 360, "height": 700}
CODE = """
import depbench as db

def moment(x, y, *, noise=0.0):
    return abs((x * y).mean() + noise * x[0, 0])

def fragile(x, y):
    if abs((x * y).mean()) < 0.1:
        raise ArithmeticError(f"too flat, case {int(len(x))}")
    return moment(x, y)

def shy(x, y):
    raise db.NotApplicable("wants more rows")

def line(rng, *, n=20):
    x = rng.normal(size=n)
    return x, 0.5 * x + rng.normal(size=n)

def cracked(rng):
    return 1 / 0
"""


def publish(results, page, *options):
    results.save(saved := page.with_suffix(".nc"))
    with pytest.raises(SystemExit) as stopped:
        main(["leaderboard", str(saved), "-o", str(page), *options])
    assert stopped.value.code == 1  # The files are written, but the study is not whole.
    return page


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    (file := tmp_path_factory.mktemp("code") / "mine.py").write_text(CODE)
    noises = 0, 0, 0.1, 0.15, 0.2, 0.3, 0.4, 0.8, 3
    detectors = {k: f"{file}:moment[noise={v}]" for k, v in zip(NAMES, noises, strict=True)}
    detectors |= {"fragile": f"{file}:fragile", "shy": f"{file}:shy", "pearson": "pearson"}
    scenarios = {"line": f"{file}:line[n=[20,40]]", "cracked": f"{file}:cracked"}
    study = db.Study(detectors, scenarios | {"st": "st.linear[n=40]"}, 60, description="1. A")
    with warnings.catch_warnings(action="ignore"):  # Of the broken scenario.
        return study.run(1, progress=False)


@pytest.fixture(scope="module")
def troubled(results, tmp_path_factory):
    return publish(results, tmp_path_factory.mktemp("troubled") / "board.html")


@pytest.fixture(scope="module")
def stopped(results, tmp_path_factory):
    """It has 25 trials of one scenario, and the last detector has not begun."""
    datasets = {k: results[k].copy(deep=True) for k in results}
    status = datasets["line"]["status"].values
    status[..., 25:] = status[-1] = datasets["st"]["status"].values[:] = Status.PENDING
    for each in datasets.values():
        each["reason"].values[each["status"].values == Status.PENDING] = -1
    page = tmp_path_factory.mktemp("stopped") / "board.html"
    return publish(db.Results(datasets, results.provenance), page)


@pytest.fixture(scope="module")
def browser(chromium):
    page, errors = chromium.new_page(), []
    page.on("pageerror", errors.append)

    def visit(path, size=None, media="screen"):
        page.set_viewport_size(size or {"width": 1280, "height": 800})
        page.emulate_media(media=media, color_scheme="dark")
        page.goto(path.as_uri())
        return page

    yield visit
    assert errors == []


def record(page):
    return json.loads(page.with_suffix(".json").read_text())


def texts(section):
    """Every text of the contents, in order."""
    yield section["title"]
    for block in section["blocks"]:
        pairs = block.get("terms", {}).items()
        yield from (block.get("text", ""), *block.get("header", []), *map(" ".join, pairs))
        yield from (cell for row in block.get("rows", []) for cell in row)
    for each in section["sections"]:
        yield from texts(each)


def squeezed(text):
    return re.sub(r"[\s:]", "", text)


def markdown_text(page):
    tokens = MarkdownIt().enable("table").parse(page.with_suffix(".md").read_text("utf-8"))
    parts = (part for each in tokens[1:] for part in each.children or [each])
    return "".join(each.content for each in parts)


@pytest.mark.parametrize("name", ["troubled", "stopped"])
def test_the_three_files_and_the_printed_page_say_the_same(request, browser, name):
    path = request.getfixturevalue(name)
    expected = [*map(squeezed, texts(record(path)["contents"]))]
    assert squeezed(markdown_text(path)) == "".join(expected)
    rest = squeezed(browser(path, A4, "print").inner_text("body"))
    for each in expected:
        assert each in rest
        rest = rest[rest.index(each) + len(each) :]


def test_an_unfinished_run_says_so_first_and_names_no_winner(stopped, browser):
    page, said = browser(stopped), f"unfinished: {11 * 2 * 2 * 25:,} of {12 * 3 * 2 * 60:,} samples"
    assert said in page.inner_text("header")
    assert all(said in stopped.with_suffix(k).read_text("utf-8")[:200] for k in (".md", ".json"))
    assert "0 to 25 of 60 planned trials" in page.inner_text("header")
    assert page.locator(".rank, .worst_gap, .best").count() == 0
    assert not re.search("first,", page.inner_text("main"), re.IGNORECASE)
    assert "not been run yet. So there is no score for: pearson." in page.inner_text("main")
    assert page.locator(".ranking tbody th").all_text_contents()[:9] == NAMES
    assert page.locator("td.coverage").all_text_contents()[:9] == ["100%"] * 9


def test_an_unfinished_run_is_no_baseline(stopped, capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["leaderboard", "quick", "--baseline", str(stopped.with_suffix(".json"))])
    assert "cannot be a baseline" in capsys.readouterr().err


def test_a_broken_scenario_is_named_and_changes_no_score(results, troubled, browser):
    header = browser(troubled).inner_text("header")
    assert re.search("cracked is broken.*ZeroDivisionError", header)
    assert "unfinished" not in header
    without = db.Results({k: results[k] for k in ("line", "st")}, {}).leaderboard()
    for field in ("detector", "score", "low", "tied_with"):
        expected = json.loads(without[field].to_json(orient="values", double_precision=15))
        shown = [row[field] for row in record(troubled)["leaderboard"]]
        assert shown == (pytest.approx(expected) if field in ("score", "low") else expected)


def test_ties_worst_scenarios_and_reasons_need_no_pointer(troubled, browser):
    page = browser(troubled, A4, "print")
    rows = page.locator("#board-univariate-ties tbody tr").all_inner_texts()
    listed = {name: rest for name, *rest in (each.split("\t") for each in rows)}
    ranked = [each for each in record(troubled)["leaderboard"] if each["rank"]]
    assert NAMES[1] in listed[NAMES[0]][0]
    for row, rank in zip(ranked, page.locator("td.rank").all_inner_texts(), strict=True):
        assert listed[row["detector"]] == ["; ".join(row["tied_with"]), row["worst_scenario"]]
        assert rank.endswith("=") or not row["tied_with"]
    failures = page.inner_text("#board-univariate-failures")
    for part in ("line: ArithmeticError: too flat, case 20", "wants more rows", "a false alarm"):
        assert part in failures


OVERFLOWING = """[...document.querySelectorAll("html, .scroll, th, td, pre, figcaption")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.className)"""
LEAST_TEXT = """Math.min(...[...document.querySelectorAll(".chart text")].map((each) =>
    parseFloat(getComputedStyle(each).fontSize) * each.ownerSVGElement.getScreenCTM().a))"""


def test_it_prints_whole_on_a4_and_keeps_its_shades(troubled, browser):
    page = browser(troubled, A4, "print")
    assert page.evaluate(OVERFLOWING) == []
    for cell, rule, value in (
        (".best", "printColorAdjust", "exact"),
        ("body", "backgroundColor", "rgb(255, 255, 255)"),
    ):
        assert page.eval_on_selector(cell, f"(each) => getComputedStyle(each).{rule}") == value


def test_a_phone_shows_legible_charts_and_whole_names(troubled, browser):
    page = browser(troubled, PHONE)
    assert set(page.evaluate(OVERFLOWING)) <= {"scroll"}
    assert page.evaluate(LEAST_TEXT) >= 10.5
    for names in (".ranking tbody th", ".scores thead th", "#scenario-1 [data-key]", ".point th"):
        assert {each.strip() for each in page.locator(names).all_inner_texts()} >= set(NAMES)


def test_the_keyboard_sorts_reads_values_and_hides_a_curve(troubled, browser):
    page = browser(troubled)
    page.get_by_role("button", name="Detector").press("Enter")
    assert page.locator(".ranking tbody th").all_text_contents() == ["fragile", "pearson", *NAMES]
    page.focus("#board-univariate-scores .scroll")
    for key in ("ArrowRight", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    second = record(troubled)["leaderboard"][1]["detector"]
    assert page.inner_text("#readout").startswith(f"{second} on st · ")
    page.focus("#scenario-1 .chart")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#readout").startswith(f"n = 20 · {NAMES[0]}: ")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert page.get_attribute(":focus", "aria-pressed") == "false"
    assert page.locator(f"#scenario-1 g[data-series='{NAMES[0]}']").first.is_hidden()


def test_a_users_own_scenario_has_no_picture(troubled, browser):
    page = browser(troubled)
    assert [page.locator(f"#scenario-{k} .picture").count() for k in (1, 2, 3)] == [0, 0, 1]
