"""Writes measured tables into the manual, so that no figure there is typed by hand.

A page marks the place of each table with ``<!-- measured: NAME -->`` and ``<!-- end -->``.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_DOCS = Path(__file__).parents[1] / "docs"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """Return a Markdown table whose first ``labels`` columns are text, and the others numbers."""
    rule = ["---"] * labels + ["--:"] * (len(header) - labels)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def published(page: str, name: str) -> str:
    """Return the table of this name, from a page such as ``"detectors/accit.md"``."""
    return _find(page, name)[1].strip()


def publish(page: str, name: str, markdown: str) -> None:
    """Replace the table of this name."""
    found = _find(page, name)
    before, after = found.string[: found.start(1)], found.string[found.end(1) :]
    (_DOCS / page).write_text(f"{before}\n\n{markdown.strip()}\n\n{after}", "utf-8", newline="\n")


def _find(page: str, name: str) -> re.Match[str]:
    marks = f"<!-- measured: {re.escape(name)} -->(.*?)<!-- end -->"
    if not (found := re.search(marks, (_DOCS / page).read_text("utf-8"), re.DOTALL)):
        raise LookupError(f"docs/{page} has no place marked <!-- measured: {name} -->.")
    return found
