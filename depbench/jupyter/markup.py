"""Builds the small pieces of HTML in panels, with all of the user's text escaped."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from depbench.core.errors import InputError, describe

_NUMERIC = re.compile(r"[^A-Za-z]*(e-?\d+|[nm]?s[ *]*)?")
_FOR_USE = re.compile(
    r'<p class="depbench-(hint|note depbench-advice)">[^<]*</p>|<button.*?</button>'
    r'| (class|role|data-click)="[^"]*"'
)
_MOST_SAVED_ROWS = 40
_LONG_TABLE = re.compile(
    rf"(</thead>(?:<tr(?:(?!</tr>).)*</tr>){{{_MOST_SAVED_ROWS}}})<tr.*?</table>", re.S
)


def note(text: str) -> str:
    return f'<p class="depbench-note">{escape(text)}</p>'


def advice(text: str) -> str:
    """A note on what to click, which the saved picture leaves out."""
    return f'<p class="depbench-note depbench-advice">{escape(text)}</p>'


def hint(text: str) -> str:
    """A remark beside the download buttons."""
    return f'<p class="depbench-hint">{escape(text)}</p>'


def warning(text: str) -> str:
    return f'<p class="depbench-warning">{escape(text)}</p>'


def problem(error: BaseException) -> str:
    """An error's message, preceded by its type unless it is an InputError."""
    text = str(error) if isinstance(error, InputError) else describe(error)
    return f'<p class="depbench-error" role="alert">{escape(text)}</p>'


def code(text: str) -> str:
    button = '<button class="depbench-copy">Copy</button>'
    return f'<div class="depbench-code">{button}<pre>{escape(text)}</pre></div>'


def at_rest(html: str) -> str:
    """Markup from this module for a page on which nothing can be clicked or scrolled."""
    return _LONG_TABLE.sub(r"\1<tr><td>…</td></tr></table>", _FOR_USE.sub("", html))


def table(
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    caption: str = "",
    hints: Sequence[str] = (),
    clicks: Sequence[Mapping[str, Any]] = (),
    selected: int | None = None,
) -> str:
    """A table whose numbers align right. A click on a row sends its entry of ``clicks``."""
    texts = [list(map(str, row)) for row in rows]
    sides = [
        "right" if all(_NUMERIC.fullmatch(row[column]) for row in texts) else "left"
        for column in range(len(header))
    ]

    def cells(tag: str, row: Sequence[str], extras: Sequence[str]) -> str:
        return "".join(
            f'<{tag} style="text-align:{side}"{extra}>{escape(text)}</{tag}>'
            for text, side, extra in zip(row, sides, extras, strict=True)
        )

    lines = [f"<caption>{escape(caption)}</caption>"] * bool(caption)
    titles = [f' title="{escape(each)}"' for each in hints] or [""] * len(header)
    lines.append(f"<thead><tr>{cells('th', header, titles)}</tr></thead>")
    for index, row in enumerate(texts):
        click = escape(json.dumps(clicks[index], default=np.generic.item)) if clicks else ""
        opening = '<tr aria-selected="true">' if index == selected else "<tr>"
        extras = [click and f' data-click="{click}"'] * len(row)
        lines.append(f"{opening}{cells('td', row, extras)}</tr>")
    return f'<div class="depbench-table"><table>{"".join(lines)}</table></div>'
