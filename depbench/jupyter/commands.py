"""The command line's own definitions, used from a notebook."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from IPython.core.error import UsageError

from depbench.cli import application
from depbench.core.errors import InputError

EXTRAS: dict[str, tuple[Any, Any]] = {
    "wait": (Annotated[bool, typer.Option("--wait", help="Hold the cell until the end.")], False),
    "task": (Annotated[str, typer.Option(help="The task of a plain function.")], "independence"),
}
"""The options that only magics have, each with its default."""


@contextmanager
def in_words() -> Iterator[None]:
    """IPython shows a UsageError as one line, without a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        raise UsageError(str(error)) from None
    except Exception as error:
        if hasattr(error, "format_message"):  # The parser's; its class moves between releases.
            raise UsageError(error.format_message()) from None
        raise


def options(
    command: Callable[..., Any], words: list[str], name: str, *extras: str, about: str = ""
) -> dict[str, Any] | None:
    """What a command would be called with, and the ``extras``; None if it only printed help."""
    added = [
        inspect.Parameter(each, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for each, (kind, default) in EXTRAS.items()
        if each in extras
    ]
    parameters = [
        # A notebook shows the answer itself, so it writes a file only when asked.
        each.replace(default=None) if each.name == "output" else each
        for each in (*inspect.signature(command).parameters.values(), *added)
    ]

    def capture(**given: Any) -> dict[str, Any]:
        return given

    vars(capture)["__signature__"] = inspect.Signature(parameters)
    capture.__annotations__ = {each.name: each.annotation for each in parameters}
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(help=about or command.__doc__)(capture)
    given = _call(app, words, name)
    return given if isinstance(given, dict) else None


def execute(words: list[str]) -> None:
    """Run a command as the terminal would, but with this notebook's detectors."""
    if status := _call(application(), words, "%depbench"):
        raise UsageError(f"{words[0]} ended with status {status}.")


def _call(app: typer.Typer, words: list[str], name: str) -> Any:
    # Not app(...), which would replace the exception hook.
    return typer.main.get_command(app).main(words, name, standalone_mode=False)
