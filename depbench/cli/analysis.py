"""What the commands on users' own files share: their options, and how they report."""

import functools
import inspect
import itertools
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from depbench.core.errors import InputError
from depbench.outputs import check_outputs, write_output
from depbench.tables import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

    from depbench.core.detector import Detector
    from depbench.core.task import Task
    from depbench.inference.result import Result
    from depbench.tables.table import Table

COLUMNS = "Names, positions or ranges: age,3,5-9,a:d."
File = Annotated[Path, typer.Argument(help="Text, Excel, Parquet, Stata, NumPy or MATLAB.")]
XColumns = Annotated[list[str], typer.Option("--x", "-x", metavar="COLUMNS", help=COLUMNS)]
YColumns = Annotated[
    list[str], typer.Option("--y", "-y", metavar="COLUMNS", help="The other side.")
]
GivenColumns = Annotated[
    list[str] | None,
    typer.Option("--given", metavar="COLUMNS", help="Allow for these, such as age and sex."),
]
OneDetector = Annotated[
    str | None, typer.Option("--detector", "-d", metavar="SELECTOR", help="See depbench list.")
]
Detectors = Annotated[
    list[str] | None,
    typer.Option("--detector", "-d", metavar="SELECTOR", help="Repeat it to compare several."),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save a figure: .png, .pdf or .svg.")
]

# For each field of ReadOptions: its type, what its value is called, and its help.
_FILE_OPTIONS: dict[str, tuple[Any, str | None, str]] = {
    "rows": (str | None, "RANGES", "Use only these data rows, counted from 1: 1-50,60,100-."),
    "where": (list[str], "TEST", "Use only rows with group=a,b or 'age>=18'. Repeatable."),
    "drop": (list[str], "COLUMNS", "Leave out these columns."),
    "categories": (list[str], "COLUMNS", "These numbers are labels, such as postcodes."),
    "transpose": (bool, None, "The file has a variable in each row."),
    "sheet": (list[str], "NAME", "A workbook's sheet, or arrays. Twice for two files."),
    "header": (str | None, "ROWS", "The file's row with the names: 3, 1-2 or none."),
    "skip": (int, "N", "Ignore the first N rows of the file."),
    "row_names": (str | None, "COLUMN", "The column that names the rows, or none."),
    "sep": (str | None, "CHARACTER", "The separator: one character, tab or space."),
    "decimal": (str | None, "[.|,]", "The decimal mark."),
    "dates": (str | None, "[dmy|mdy|ymd]", "How to read 01/02/2024."),
    "na": (list[str], "TEXT", "One more spelling of a missing value, such as -999. Repeatable."),
    "encoding": (str | None, "NAME", "For text that is not Unicode or Windows-1252: cp1251."),
    "ragged": (bool, None, "Accept rows with too few or too many cells."),
    "empty_rows": (str | None, "[skip|missing]", "What an empty row is when two files are paired."),
    "on": (list[str], "COLUMNS", "Join two files by these IDs: id, or subject=patient."),
}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Add the file options. The command gets ``reading``: a ReadOptions for each --sheet."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {name: value for name in _FILE_OPTIONS if (value := arguments.pop(name))}
        sheets = given.pop("sheet", [None])
        if len(sheets) > 1 + bool(arguments.get("second")):
            raise InputError("Give --sheet at most once for each file.")
        if "on" in given and not arguments.get("second"):
            raise InputError("--on joins two files, and there is only one.")
        if plot := arguments.get("plot"):  # Fail before the work, not after it.
            from depbench.views.drawing.chart import check_format

            check_format(plot.suffix[1:].lower())
            check_outputs(plot)
        try:
            command(**arguments, reading=[ReadOptions(**given, sheet=each) for each in sheets])
        except InputError as error:
            raise type(error)(in_options(str(error))) from None

    own = inspect.signature(command).parameters
    parameters = [each for name, each in own.items() if name != "reading"]
    parameters += [_parameter(each.name, each.default) for each in fields(ReadOptions)]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapper


def _parameter(name: str, default: Any) -> inspect.Parameter:
    kind, metavar, text = _FILE_OPTIONS[name]
    flags = [f"--{name.replace('_', '-')}", *["--array"] * (name == "sheet")]
    option = typer.Option(*flags, metavar=metavar, help=text, show_default=False)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def chosen_detectors(
    task: "Task", selectors: list[str] | None, given: bool = False
) -> "list[Detector]":
    """One for each grid point of each selector; the task's default if there is none."""
    from depbench.inference.conditional.judging import detector_given
    from depbench.registry.resolve import detector_for

    find = detector_given if given else functools.partial(detector_for, task)
    entries = selectors or [str(task.default_detector)]
    return [point for each in entries for point in find(each).grid()]


def print_table_notes(tables: "Sequence[Table]") -> None:
    """Say how each file was read, with its name if there are two."""
    notes = ((each.path, note) for each in tables for note in each.notes)
    print_notes(f"{path}: {note}" if len(tables) > 1 else note for path, note in notes)


def print_notes(notes: Iterable[str]) -> None:
    """Say how a file was read. Standard output is kept for the result."""
    for note in dict.fromkeys(notes):
        print(f"Note: {note}", file=sys.stderr)


def in_options(text: str) -> str:
    """A message that names the arguments about rows as a command spells them."""
    text = re.sub(r'\bsampling="(\w+)"', r"--sampling \1", text)
    return re.sub(r"\bmax_lag\b", "--max-lag", re.sub(r"\bwith time=", "with --time", text))


def print_assumed(assumed: str) -> None:
    print(f"Assumed: {in_options(assumed)}.")


def check_apart(x: "pd.DataFrame", y: "pd.DataFrame", given: "pd.DataFrame | None" = None) -> None:
    options = {"--x": x, "--y": y, "--given": () if given is None else given}
    for first, second in itertools.combinations(options, 2):
        if shared := [name for name in options[first] if name in options[second]]:
            raise InputError(
                f"Column {shared[0]!r} is in both {first} and {second}. Keep it on one side."
            )


def print_result(result: "Result", x: "pd.DataFrame", y: "pd.DataFrame") -> None:
    print(f"{in_options(repr(result))}\n{sides(x, y, max(map(len, result.describe())))}")


def sides(x: "pd.DataFrame", y: "pd.DataFrame", width: int = 1) -> str:
    """The columns that were used, so that a wrong choice shows."""
    from depbench.tables.table import listed

    frames = {"x": x, "y": y}
    return "\n".join(f"  {key:{width}}  {listed(list(each), 8)}" for key, each in frames.items())


def save_plot(draw: Callable[[], Any], path: Path | None) -> None:
    if path:
        write_output(path, draw().save)
