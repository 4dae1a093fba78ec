"""Text for a terminal or a log, in forms that every system and shell takes."""

import io
import re
import shlex
import sys
from collections.abc import Iterable

_BARE = re.compile(r"[\w+=:./-]+", re.ASCII)
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["$`!]|\\(\\|\n|\Z)')


def accept_any_text() -> None:
    """Keep printing from failing on a character, in a process that is ours.

    Python would write to a file or a pipe in the system's code page, such as cp1252 on Windows.
    """
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def command_line(words: Iterable[str]) -> str:
    """A command to paste into a shell. Only double quotes work in sh, cmd and PowerShell alike."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _BARE.fullmatch(word):
        return word
    return shlex.quote(word) if _SPECIAL_IN_DOUBLE_QUOTES.search(word) else f'"{word}"'
