"""The ``depbench`` command: thin wrappers over the Python API."""

import atexit
import gc
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

import typer

from depbench import __version__
from depbench.cli import commands
from depbench.core.errors import InputError


def application() -> typer.Typer:
    """Each module of ``commands`` gives one command: its function ``command``."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )

    @app.callback(invoke_without_command=True)
    def depbench(
        version: bool = typer.Option(False, "--version", help="Show the version."),
    ) -> None:
        """Benchmark dependence detectors, or run them on your own data."""
        if version:
            print(f"depbench {__version__}")
            raise typer.Exit

    for each in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{each.name}")
        app.command(each.name.replace("_", "-"))(module.command)
    return app


def _show_warning(message: object, *source: object, **more: object) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # The process is ours, and collecting during imports is a quarter of it.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            application()(arguments, prog_name="depbench")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
