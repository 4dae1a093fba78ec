"""Splits and parses a magic's arguments, and reports mistakes as IPython does."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import typer
from IPython.core.error import UsageError

from depbench.core.errors import InputError

T = TypeVar("T")
_QUOTED_OR_CHARACTER = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*')|.""", re.DOTALL)


class Interrupted(KeyboardInterrupt):
    """An interrupt that IPython shows as one line. Like any other, it halts Run All."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@contextmanager
def one_line_interrupt(message: str = "Interrupted.") -> Iterator[None]:
    """Show this message in place of the traceback if the user interrupts the block."""
    try:
        yield
    except Interrupted:
        raise
    except (KeyboardInterrupt, typer.Abort):
        raise Interrupted(message) from None


@contextmanager
def usage_errors() -> Iterator[None]:
    """Turn a user's mistake into a UsageError, which IPython shows without a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        raise UsageError(str(error)) from None
    except Exception as error:
        if hasattr(error, "format_message"):  # The parser's; its class moves between releases.
            raise UsageError(error.format_message()) from None
        raise


def split(line: str) -> list[str]:
    """Split a line into words as a shell would, but keep spaces and quotes inside brackets."""
    words: list[str] = []
    quote, depth, inside = "", 0, False
    for character in line:
        if not (quote or depth) and character.isspace():
            inside = False
            continue
        if not inside:
            if character == "#":
                break
            words.append("")
            inside = True
        if character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
            character *= depth > 0
        elif not quote:
            depth = max(depth + (character == "[") - (character == "]"), 0)
        words[-1] += character
    if quote or depth:
        raise InputError(f"A {'quote' if quote else 'bracket'} is not closed in {words[-1]}")
    return words


def split_at_commas(text: str) -> list[str]:
    """The parts of a text between those commas that are outside brackets and quotes."""
    parts, depth = [""], 0
    for token in _QUOTED_OR_CHARACTER.findall(text):
        depth += (token in "[(") - (token in "])")
        if token == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += token
    return [each.strip() for each in parts if each.strip()]


def parse_options(kind: type[T], words: list[str], magic: str) -> T | None:
    """The words as a dataclass of options, or None if they only asked for help."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command()(kind)
    options = invoke(app, words, magic)
    return options if isinstance(options, kind) else None


def invoke(app: typer.Typer, words: list[str], magic: str) -> Any:
    """Run a Typer application, and return its command's value or exit status."""
    # Not app(...), which would replace the exception hook.
    return typer.main.get_command(app).main(words, magic, standalone_mode=False)
