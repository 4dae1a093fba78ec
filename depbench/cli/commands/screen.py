"""``depbench screen``."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from depbench.cli import analysis
from depbench.cli.analysis import COLUMNS, File, GivenColumns, OneDetector, Plot, Seed, reads_files
from depbench.cli.sampling import GroupsOption, RowOptions, SamplingOption, TimeOption
from depbench.core.errors import InputError
from depbench.core.task import LEVEL
from depbench.inference.defaults import MIN_ROWS, MOST_KEPT, WIDE_KEPT
from depbench.outputs import check_outputs, write_output
from depbench.tables import ReadOptions, write_table
from depbench.tables.writing import table_suffix
from depbench.workflows.options import DEFAULT_STORE, Scheduler
from depbench.workflows.printing import JsonFlag, print_json, print_table
from depbench.workflows.scheduler import connected, resumable

if TYPE_CHECKING:
    import pandas as pd

    from depbench.tables.table import Table


@reads_files
def command(
    file: File,
    second: Annotated[
        Path | None, typer.Argument(help="Another table, whose columns are the targets.")
    ] = None,
    *,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMNS", help="Test only these columns against the rest."),
    ] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--columns", metavar="COLUMNS", help=COLUMNS)
    ] = None,
    given: GivenColumns = None,
    detector: OneDetector = None,
    sampling: SamplingOption = "auto",
    time: TimeOption = None,
    groups: GroupsOption = None,
    fdr: Annotated[float, typer.Option(help="The false discovery rate.")] = LEVEL,
    resamples: Annotated[
        int | None, typer.Option(min=0, help="Permutations for strong pairs; 0 for no p-values.")
    ] = None,
    min_rows: Annotated[int, typer.Option(min=2, help="Score no pair with fewer rows.")] = MIN_ROWS,
    top: Annotated[int, typer.Option(min=0, help="How many pairs the table shows.")] = 20,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save the pairs: .csv, .tsv, .xlsx."),
    ] = None,
    keep: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MOST_KEPT,
            help=f"The most pairs to list; by default all, or {WIDE_KEPT:,} of over {MOST_KEPT:,}.",
        ),
    ] = None,
    store: Annotated[
        Path | None,
        typer.Option(help=f"Where to resume from; {DEFAULT_STORE} for over {MOST_KEPT:,} pairs."),
    ] = None,
    no_store: Annotated[
        bool, typer.Option("--no-store", help="Neither read nor keep finished blocks.")
    ] = False,
    scheduler: Scheduler = None,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Threads.")] = None,
    seed: Seed = 0,
    plot: Plot = None,
    as_json: JsonFlag = False,
    reading: list[ReadOptions],
) -> None:
    """Rank all pairs of your file's columns by their dependence.

    With two files, each column of the first meets each of the second. Each pair uses the rows that
    both columns have. q-values are Benjamini and Hochberg's.
    """
    import pandas as pd

    import depbench as db
    from depbench.resampling.shuffle import INDEPENDENT_ROWS
    from depbench.tables.table import listed

    rows = RowOptions(sampling, time, groups, given or ())
    tables, sides = _read(file, second, columns, against, reading, rows)
    if output and output.expanduser().resolve() in [each.path.resolve() for each in tables]:
        raise InputError(f"-o {output} would overwrite the data. Choose another name.")
    widths = [each.shape[1] for each in sides]
    count = math.prod(widths) if sides[1:] else math.comb(widths[0], 2)
    if count > MOST_KEPT:
        keep, store = keep or WIDE_KEPT, store or Path(os.getenv("DEPBENCH_STORE") or DEFAULT_STORE)
    if output:
        table_suffix(output, rows=min(count, keep or count))
        check_outputs(output)
    settings = rows.arguments(tables, *sides)
    analysis.print_table_notes(tables)
    frame = sides[0].rename_axis("row")  # A named index says that the pairing is settled.
    if second:
        settings["against"] = sides[1]
    elif against:
        frame, settings["against"] = pd.concat(sides, axis=1), list(sides[1])
    settings |= {"fdr": fdr, "n_resamples": resamples, "min_rows": min_rows}
    if store := None if no_store else store:
        analysis.print_notes([f"Finished blocks of pairs are kept in {store}."])
    settings |= {"keep": keep, "jobs": jobs, "store": store, "rng": seed}
    with connected(scheduler) as client, resumable(store):
        screened = db.screen(frame, detector, executor=client, **settings)
    if kept := screened.attrs["kept"]:
        analysis.print_notes([kept])
    if left_out := screened.attrs["left_out"]:
        reason = f"{screened.attrs['detector']} takes no categories"
        analysis.print_notes([f"Left out, since {reason}: {listed(left_out)}."])
    if sparse := [name for side in sides for name in side.columns[side.count() < min_rows]]:
        analysis.print_notes([f"Not scored, with fewer than {min_rows} values: {listed(sparse)}."])
    pairs = db.ranked(screened)
    if output:
        write_output(output, lambda path: write_table(pairs, path))
    analysis.save_plot(lambda: db.heat_map(screened), plot)
    if as_json:
        print_json(pairs.to_dict("records"))
        if (assumed := screened.attrs["assumed"]) != INDEPENDENT_ROWS and resamples != 0:
            analysis.print_notes([f"Assumed: {analysis.in_options(assumed)}."])
    else:
        _print_ranking(pairs, screened.attrs, top)
    is_guess = settings["sampling"] == "auto" and settings["time"] is None and not groups
    if is_guess and "are a series" in screened.attrs["assumed"]:
        note = "If the order of the rows means nothing, --sampling independent may find more pairs."
        analysis.print_notes([note])
    unbeaten = pairs.pvalue <= 1 / (resamples + 1) if resamples else False
    if undecided := (unbeaten & (pairs.qvalue > fdr)).sum():
        note = f"--resamples {resamples} is too few to decide {undecided:,} of the pairs."
        analysis.print_notes([f"{note} Without it, each pair gets as many as it needs."])


def _read(
    file: Path,
    second: Path | None,
    columns: list[str] | None,
    against: list[str] | None,
    reading: list[ReadOptions],
    rows: RowOptions,
) -> "tuple[Sequence[Table], list[pd.DataFrame]]":
    """The tables; and the columns to screen, followed by the targets if there are any."""
    from depbench.tables.pairing import pair_rows
    from depbench.tables.reading import open_table, whole_table

    tables: Sequence[Table]
    if second:
        tables = pair_rows(whole_table(file, reading[0]), whole_table(second, reading[-1]))
    else:
        tables = [rows.without_copies(open_table(file, reading[0]))]
    frame = rows.variables(tables[0], columns, keep_empty=True)  # Their pairs are unscored.
    if not (second or against):
        return tables, [frame]
    targets = rows.variables(tables[-1], against)
    return tables, [
        frame if second else frame.drop(columns=targets.columns, errors="ignore"),
        targets,
    ]


def _print_ranking(pairs: "pd.DataFrame", facts: dict[str, Any], top: int) -> None:
    from depbench.inference.screening.result import KEEP_MORE

    shown, given = pairs.head(min(top, facts["pairs"])), ", ".join(facts.get("given", ()))
    rows = [
        [
            r.a,
            r.b,
            r.form,
            _sign(r.sign),
            "" if math.isnan(r.strength) else f"{r.strength:.2f}",
            r.statistic,
            *(_probability(p, r.upper_bound) for p in (r.pvalue, r.qvalue)),
            r.n,
            *([_sign(r.plain_sign), _probability(r.plain_qvalue, False)] if given else []),
        ]
        for r in shown.itertuples()
    ]
    title = f"The strongest {len(shown):,} of {facts['pairs']:,} pairs, by {facts['detector']}"
    header = ["a", "b", "form", "sign", "strength", "statistic", "p-value", "q-value", "rows"]
    if given:
        header, title = [*header, "plain sign", "plain q"], f"{title}, given {given}"
    print_table(header, rows, title)
    if pairs.qvalue.notna().any():
        found = f"{facts['discoveries']:,}{' or more' * facts['kept'].endswith(KEEP_MORE)}"
        print(f"Pairs found dependent at a false discovery rate of {facts['fdr']:g}: {found}.")
        analysis.print_assumed(facts["assumed"])
    if facts["undecided"]:
        why = "for reasons like that above" if given else "for too few rows or groups to decide"
        print(f"No p-value, {why}: {facts['undecided']:,}.")
    if shown.upper_bound.any():
        print("<= marks a verdict that was final early; --resamples gives finer p-values.")
    if facts["unscored"]:
        why = f"for sharing fewer than {facts['min_rows']} rows"
        print(f"Pairs not scored, {why}: {facts['unscored']:,}.")


def _sign(value: float) -> str:
    return "+" if value > 0 else "-" if value < 0 else ""


def _probability(value: float, is_bound: bool) -> str:
    return "" if math.isnan(value) else f"{'<= ' if is_bound else ''}{value:.3g}"
