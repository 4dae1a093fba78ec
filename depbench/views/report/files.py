"""The three files of a leaderboard."""

import json
import re
from functools import cache, partial
from pathlib import Path

import jinja2

from depbench.core.errors import InputError
from depbench.outputs import check_outputs, write_output
from depbench.results.record import GENERATOR, Record
from depbench.results.results import Results
from depbench.support.wording import plain
from depbench.views.drawing import svg
from depbench.views.report.charts import drawings
from depbench.views.report.contents import contents
from depbench.views.report.decorations import decorations

_HEAD = 400  # Bytes within which each file names its generator.
_MARKS = (
    f'<meta name="generator" content="{GENERATOR}">',
    f'"generator": "{GENERATOR}"',
    f"<!-- Written by {GENERATOR}. -->",
)


def report_paths(page: Path) -> list[Path]:
    """The page, the JSON and the Markdown. It refuses names that cannot be written."""
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise InputError(f"The output {page} must be a file ending in .html, such as board.html.")
    paths = [page, page.with_suffix(".json"), page.with_suffix(".md")]
    check_outputs(*paths, signed=_is_signed)
    return paths


def with_contents(results: Results, record: Record) -> Record:
    """What the JSON file holds. As on the page, the warnings come first."""
    described = contents(results, record)
    warnings = [each["text"] for each in described["blocks"] if each["kind"] == "warning"]
    return {"generator": GENERATOR, "warnings": warnings, **record, "contents": described}


def write_report(
    results: Results, record: Record, page: Path, *, show_rows: bool, spared: Path | None = None
) -> list[Path]:
    """Write the three files of a record `with_contents`, except ``spared``, and list them."""
    finite = json.loads(json.dumps(record), parse_constant=lambda _: None)  # JSON has no infinity.
    html = (
        _templates()
        .get_template("page.html")
        .render(
            contents=record["contents"],
            decorations=decorations(record),
            drawings=drawings(results, record, show_rows=show_rows),
            chart_script=svg.script(),
            chart_style=svg.style_sheet(),
        )
    )
    markdown = _templates().get_template("board.md").render(contents=record["contents"])
    texts = html, json.dumps(finite, indent=1) + "\n", markdown
    written = []
    for path, text in zip(report_paths(page), texts, strict=True):
        if not (spared and path.exists() and path.samefile(spared.expanduser())):
            write_output(path, partial(Path.write_text, data=text, encoding="utf-8"), _is_signed)
            written.append(path)
    return written


def _is_signed(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD)
    return any(mark.encode() in head for mark in _MARKS)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("depbench.views.report"),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["markdown"] = _markdown
    return environment


def _markdown(text: str, opens: bool = False) -> str:
    """Text that stays text in a table's cell or a paragraph, even if it ``opens`` a line."""
    escaped = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", plain(text, len(text)))
    escaped = re.sub(r"^(\d+(?=[.)])|(?=[-+>]))", r"\1\\", escaped.lstrip()) if opens else escaped
    return escaped.replace("&", "&amp;").replace("<", "&lt;")
