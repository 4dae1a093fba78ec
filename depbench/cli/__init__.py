"""The ``depbench`` command: thin wrappers over the Python API."""

import atexit
import gc
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from depbench import __version__
from depbench.cli import commands
from depbench.core.errors import InputError
from depbench.support.terminal import accept_any_text
from depbench.workflows.options import LeaderboardOptions, RunOptions
from depbench.workflows.printing import one_line_warnings


def application() -> typer.Typer:
    """The whole command: the workflows, and the function ``command`` of each command module."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        result_callback=_start_workflow,
    )

    @app.callback(invoke_without_command=True)
    def depbench(
        version: bool = typer.Option(False, "--version", help="Show the version."),
    ) -> None:
        """Benchmark dependence detectors, or run them on your own data."""
        if version:
            print(f"depbench {__version__}")
            raise typer.Exit

    by_name: dict[str, type] = {"run": RunOptions, "leaderboard": LeaderboardOptions}
    for each in pkgutil.iter_modules(commands.__path__):
        by_name[each.name] = import_module(f"{commands.__name__}.{each.name}").command
    for name, command in sorted(by_name.items()):
        app.command(name.replace("_", "-"))(command)
    return app


def _start_workflow(options: object, **global_options: object) -> None:
    """Typer passes each command's value here, which for a workflow is its parsed options."""
    if isinstance(options, RunOptions):
        from depbench.workflows.run import run_and_print

        run_and_print(options)
    elif isinstance(options, LeaderboardOptions):
        from depbench.workflows.leaderboard import publish

        raise typer.Exit(publish(options))


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command, showing errors and warnings as one line each, and exit."""
    if arguments is None:  # In a process of our own.
        accept_any_text()
        gc.set_threshold(1_000_000)  # Collecting garbage would be a quarter of start-up.
        atexit.register(gc.freeze)
    try:
        with one_line_warnings():
            application()(arguments, prog_name="depbench")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
