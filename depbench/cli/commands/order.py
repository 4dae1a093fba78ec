"""``depbench order``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from depbench.cli import analysis
from depbench.cli.analysis import COLUMNS, File, OneDetector, Plot, Seed, reads_files
from depbench.cli.sampling import GroupsOption, RowOptions, SamplingOption, TimeOption
from depbench.core.errors import InputError
from depbench.tables import ReadOptions
from depbench.workflows.printing import JsonFlag, print_json

if TYPE_CHECKING:
    import pandas as pd

    from depbench.tables.table import Table

Columns = list[str] | None


@reads_files
def command(
    file: File,
    second: Annotated[
        Path | None, typer.Argument(help="The second data set, with the same rows.")
    ] = None,
    *,
    x: Annotated[Columns, typer.Option("--x", "-x", metavar="COLUMNS", help=COLUMNS)] = None,
    y: Annotated[
        Columns, typer.Option("--y", "-y", metavar="COLUMNS", help="The second set's columns.")
    ] = None,
    detector: OneDetector = None,
    sampling: SamplingOption = "auto",
    time: TimeOption = None,
    groups: GroupsOption = None,
    seed: Seed = 0,
    plot: Plot = None,
    as_json: JsonFlag = False,
    reading: list[ReadOptions],
) -> None:
    """Count the components correlated between two of your data sets.

    Give two files, or one with --x and --y. A few empty cells in wide tables are filled.
    Other rows with a missing value are dropped. Both are counted.
    """
    from depbench.inference.order import estimate_order

    rows = RowOptions(sampling, time, groups)
    if second is None:
        tables, left, right = _from_one(file, x, y, reading[0])
    else:
        tables, left, right = _from_two((file, second), x, y, reading, rows)
    known = rows.arguments(tables, left, right)
    analysis.print_table_notes(tables)
    paired = left.rename_axis("row")  # A named index says that the pairing is settled.
    result = estimate_order(paired, right, detector, nan_policy="omit", rng=seed, **known)
    analysis.save_plot(result.plot, plot)
    if as_json:
        print_json(result.to_dict())
    else:
        analysis.print_result(result, left, right)


def _from_one(
    file: Path, x: Columns, y: Columns, options: ReadOptions
) -> "tuple[list[Table], pd.DataFrame, pd.DataFrame]":
    from depbench.tables.reading import open_table
    from depbench.tables.table import listed

    table = open_table(file, options)
    if not (x and y):
        raise InputError(
            "Give a second file, or the columns of both data sets, as in --x 1-3 --y 4-8. "
            f"{file} has {listed(table.names)}."
        )
    left, right = table.numbers(x), table.numbers(y)
    analysis.check_apart(left, right)
    return [table], left, right


def _from_two(
    files: tuple[Path, Path], x: Columns, y: Columns, reading: list[ReadOptions], rows: RowOptions
) -> "tuple[list[Table], pd.DataFrame, pd.DataFrame]":
    from depbench.tables.categories import without_shared_categories
    from depbench.tables.pairing import check_no_shared_column, pair_rows
    from depbench.tables.reading import whole_table

    tables = pair_rows(whole_table(files[0], reading[0]), whole_table(files[1], reading[-1]))
    left, right = rows.variables(tables[0], x), rows.variables(tables[1], y)
    if not (x and y):
        check_no_shared_column(left, right)
        left, right = without_shared_categories(left, right, tables[0].notes)
    return tables, left, right
