"""Which figures and tables an export holds, and writing them."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from depbench.core.errors import InputError
from depbench.core.task import LEVEL
from depbench.outputs import check_outputs, is_listed
from depbench.results.results import Results
from depbench.results.scores import task_of
from depbench.support.progress import Progress
from depbench.tables import write_table
from depbench.views.drawing.chart import Chart, check_format
from depbench.views.export.folder import Folder
from depbench.views.export.latex import latex_document
from depbench.views.export.latex_tables import leaderboard_table, score_table
from depbench.views.papers import ccit, rp
from depbench.views.plots.catalogue import VIEWS, options_of, plot
from depbench.views.plots.journal import inches
from depbench.views.plots.selection import slices
from depbench.views.standings import flat, standings

MOST_SLICES = 24
_PAPERS = {"ccit-paper": ccit.figures, "rp-paper": rp.figures}
_GRID = 16


def export(
    results: Results,
    folder: str | os.PathLike[str],
    *,
    views: Sequence[str] = ("curves",),
    formats: Sequence[str] = ("pdf", "svg"),
    score: str | None = None,
    level: float = LEVEL,
    size: str | float | None = None,
    grid: bool = False,
    progress: bool = False,
) -> list[Path]:
    """Write each view of each scenario, and the tables of scores. Returns the files.

    With ``grid``, one figure has a panel for each scenario of a task.
    It writes nothing if that would replace a file other than an earlier export's.
    """
    for format in (formats := list(dict.fromkeys(formats))):
        check_format(format)
    if size is not None:
        inches(size)
    files, ranking = Folder(folder), results.leaderboard(score, level=level)
    frames = {"summary.csv": results.summary(score, level=level)}
    # An earlier export's failures must not pass for these results'.
    if len(failures := results.failures()) or is_listed(files.path / "failures.csv"):
        frames["failures.csv"] = failures
    if len(ranking):
        frames["leaderboard.csv"] = flat(ranking)
    texts = {f"leaderboard-{k.board}.tex": leaderboard_table(k, level) for k in standings(ranking)}
    for name, table in _tables(results, score, level):
        stem = files.stem(name)
        texts[f"{stem}.tex"] = table(label=f"tab:{stem}")
    texts["tables.tex"] = latex_document(texts)
    planned = _figures(results, views, grid, score=score, level=level, size=size)
    figures = {files.stem(name): draw for name, draw in planned}
    names = [*frames, *texts, *(f"{k}.{end}" for k in figures for end in (*formats, "csv"))]
    check_outputs(*(files.path / name for name in names))

    for name, frame in frames.items():
        files.write(name, partial(write_table, frame))
    for name, text in texts.items():
        files.write(name, partial(Path.write_text, data=text, encoding="utf-8"))
    with Progress("Drawing", len(figures), show=progress, delay=3) as bar:
        for stem, draw in figures.items():
            try:
                chart = draw()
            except InputError as error:  # A sample needs its scenario's code, which may be gone.
                warnings.warn(f"Left out {stem}: {error}", stacklevel=2)
            else:
                for format in formats:
                    files.write(f"{stem}.{format}", chart.save)
                if not chart.table.empty:
                    files.write(f"{stem}.csv", partial(write_table, chart.table))
            bar.advance()
    return files.written


def paper_figures(results: Results) -> dict[str, Chart]:
    """Draw the figures of the paper that a suite reproduces.

    Parameters
    ----------
    results : Results
        The results of the suite "ccit-paper" or "rp-paper".

    Returns
    -------
    dict of Chart
        Each figure, by its name.

    Examples
    --------
    >>> study = db.Study.load("ccit-paper", detectors=["genie", "ccit"], trials=20, size_trials=0)
    >>> list(db.paper_figures(study.run(jobs=1)))
    ['figure1-densities', 'figure2-mutual-information', 'figure3-detection']
    """
    if not (figures := _PAPERS.get(_suite(results))):
        suites = " and ".join(_PAPERS)
        raise InputError(f"Only results of the suites {suites} have a paper's figures.")
    return {name: draw() for name, draw in figures(results)}


def _suite(results: Results) -> str:
    return results.provenance.get("study", {}).get("name", "")


def _score_for(results: Results, scenario: str, score: str | None) -> str | None:
    """The score if this scenario's task offers it, or else None for the scenario's default."""
    return score if task_of(results[scenario]).offers(score) else None


def _tables(
    results: Results, score: str | None, level: float
) -> Iterator[tuple[str, Callable[..., str]]]:
    """The name of each table of scores, and how to write it given its label."""
    table = partial(score_table, results, level=level)
    for task, scenarios in _by_task(results).items():
        own, size = _score_for(results, scenarios[0], score), task_of(results[scenarios[0]]).size
        for scenario in scenarios:
            yield f"scores-{scenario}", partial(table, scenario, score=own)
        if len(scenarios) > 1:
            yield f"means-{task}", partial(table, scenarios, score=own, average=True)
        if size and task_of(results[scenarios[0]]).offers(size.name):
            sizes = {k: results.scores(k, size.name, level=level)["score"] for k in scenarios}
            if measured := [k for k, each in sizes.items() if each.notnull().any()]:
                yield f"size-{task}", partial(table, measured, score=size.name)


def _by_task(results: Results) -> dict[str, list[str]]:
    scenarios: dict[str, list[str]] = {}
    for label in results:
        scenarios.setdefault(results[label].attrs["task"], []).append(label)
    return scenarios


def _figures(
    results: Results, views: Sequence[str], grid: bool, **common: Any
) -> Iterator[tuple[str, Callable[[], Chart]]]:
    """The name of each figure, and how to draw it. ``common`` are options of every view."""
    if _suite(results) in _PAPERS:
        yield from _PAPERS[_suite(results)](results)
    for view in dict.fromkeys(k for name in views for k in (VIEWS if name == "all" else [name])):
        takes, named = options_of(view), view in views
        suited = [k for k in results if VIEWS[view].suits(results[k])]
        if view == "sample":  # The user's own rows are written only on request.
            suited = [k for k in suited if named or not _has_own_rows(results, k)]
        if named and not suited:
            warnings.warn(f"The view {view} suits none of these scenarios.", stacklevel=3)
        for name, scenarios, at in _subjects(results, view, suited, grid):
            own = {"score": _score_for(results, scenarios[0], common["score"]), "at": at}
            options = {key: value for key, value in (common | own).items() if key in takes}
            if view == "sample" and task_of(results[scenarios[0]]).picture:
                options["size"] = None  # Such a picture has its own.
            chosen = scenarios if len(scenarios) > 1 else scenarios[0]
            yield f"{view}-{name}", partial(plot, results, view, chosen, **options)


def _has_own_rows(results: Results, scenario: str) -> bool:
    try:
        return results.scenario(scenario).own_rows
    except InputError:  # Nor can it be drawn then, which is said when that is tried.
        return False


def _subjects(
    results: Results, view: str, scenarios: list[str], grid: bool
) -> Iterator[tuple[str, list[str], dict[str, Any]]]:
    """The name, the scenarios and the held axes of each figure of a view."""
    free, along = VIEWS[view].free_axes, VIEWS[view].along
    for task, every in _by_task(results).items():
        own = [each for each in every if each in scenarios]
        if grid and own and not (view == "sample" and task_of(results[own[0]]).picture):
            yield from ((task, own[k : k + _GRID], {}) for k in range(0, len(own), _GRID))
            continue
        for scenario in own:
            settings = [{}] if free is None else slices(results[scenario], free, along)
            for at in settings if len(settings) <= MOST_SLICES else [{}]:
                name = "-".join([scenario, *(f"{axis}={value}" for axis, value in at.items())])
                yield name, [scenario], at
