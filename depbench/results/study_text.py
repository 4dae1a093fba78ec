"""Writes the keywords of a study as TOML or as Python."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

STUDY_FILE = "study.toml"
"""What a command calls the file, where the study is shown beside it."""
_WIDTH = 100
_INDENT = "    "


def as_toml(keywords: Mapping[str, Any]) -> str:
    """The text of a study file."""
    lines, tables = [], []
    for key, value in keywords.items():
        if isinstance(value, Mapping):
            tables += ["", f"[{key}]", *(f"{_toml(k)} = {_toml(v)}" for k, v in value.items())]
        elif isinstance(value, list):
            lines.append(_enclosed(f"{key} = [", map(_toml, value), "]"))
        else:
            lines.append(f"{key} = {_toml(value)}")
    return "\n".join([*lines, *tables, ""])


def as_python(
    keywords: Mapping[str, Any], start: str = "Study", entry: Callable[[str], str] = repr
) -> str:
    """The call that makes the study. ``entry`` writes the selector of a detector or a scenario."""

    def argument(key: str, value: Any) -> str:
        if isinstance(value, Mapping):
            return _enclosed(f"{key}={{", (f"{k!r}: {entry(v)}" for k, v in value.items()), "}")
        if isinstance(value, list):
            return _enclosed(f"{key}=[", map(entry, value), "]")
        return f"{key}={value!r}"

    return _enclosed(f"{start}(", (argument(*each) for each in keywords.items()), ")")


def _toml(value: Any) -> str:
    # JSON's texts and numbers are TOML's, which also wants the delete character escaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _enclosed(opening: str, items: Iterable[str], closing: str) -> str:
    """The items on one line if they fit, and otherwise on a line each."""
    items = list(items)
    if len(line := opening + ", ".join(items) + closing) <= _WIDTH and "\n" not in line:
        return line
    lines = (_INDENT + each.replace("\n", f"\n{_INDENT}") + "," for each in items)
    return "\n".join([opening, *lines, closing])
