"""A folder of figures and tables for a paper."""

import itertools
import math
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from depbench.core.errors import InputError
from depbench.core.files import replacing
from depbench.core.progress import Progress
from depbench.core.tasks import TASKS
from depbench.results.results import Results
from depbench.results.scores import LEVEL
from depbench.tables import write_table
from depbench.views.catalogue import options_of, plot
from depbench.views.chart import Chart, check_format, save_figure
from depbench.views.latex import latex_document
from depbench.views.papers import ccit, rp
from depbench.views.printed import leaderboard_table, score_table
from depbench.views.selection import Selection, axis_values, default_axes
from depbench.views.standings import standings

MOST_SLICES = 24
_PAPERS = {"ccit-paper": ccit.figures, "rp-paper": rp.figures}
_FREE_AXES = {"curves": 1, "difference": 1, "heat_map": 2}
_LONGEST_NAME = 100


def export(
    results: Results,
    folder: str | os.PathLike[str],
    *,
    views: Sequence[str] = ("curves",),
    formats: Sequence[str] = ("pdf", "svg"),
    score: str | None = None,
    level: float = LEVEL,
    progress: bool = False,
) -> list[Path]:
    """Write each view of each scenario, and the tables of scores. Returns the files."""
    for format in formats:
        check_format(format)
    summary = results.summary(score, level=level)
    scores = {
        k: score if score in TASKS[results[k].attrs["task"]].scores else None for k in results
    }
    planned = [
        (view, scenario, at)
        for view, scenario in itertools.product(dict.fromkeys(views), results)
        if "at" in options_of(view) and (view != "roc" or "statistic" in results[scenario])
        for at in _slices(results, scenario, view)
    ]
    files = _Folder(folder, formats)
    files.csv("summary", summary)
    # An earlier export's failures must not pass for these results'.
    if len(failures := results.failures()) or (files.path / "failures.csv").exists():
        files.csv("failures", failures)
    if len(ranking := results.leaderboard(level=level)):
        files.csv("leaderboard", ranking.assign(tied_with=ranking["tied_with"].map("; ".join)))
        for standing in standings(ranking):
            files.write(f"leaderboard-{standing.board}.tex", leaderboard_table(standing, level))
    for scenario in results:
        chosen = Selection(
            results, scenario, None, None, default_axes(results[scenario]), scores[scenario], level
        )
        files.write(files.name(f"scores-{scenario}") + ".tex", score_table(chosen))
    files.write("tables.tex", latex_document(k.name for k in files.paths if k.suffix == ".tex"))

    if _suite(results) in _PAPERS:
        for name, figure in paper_figures(results).items():
            files.figure(name, figure)
    with Progress("Drawing", len(planned), show=progress, delay=3) as bar:
        for view, scenario, at in planned:
            offered = {"score": scores[scenario], "level": level, "at": at}
            options = {key: value for key, value in offered.items() if key in options_of(view)}
            name = "-".join([view, scenario, *(f"{axis}={value}" for axis, value in at.items())])
            try:
                files.figure(name, plot(results, view, scenario, **options))
            except InputError as error:  # A sample needs its scenario's code, which may be gone.
                warnings.warn(f"Left out {name}: {error}", stacklevel=2)
            bar.advance()
    return files.paths


def paper_figures(results: Results) -> dict[str, Figure]:
    """The figures of the paper that a suite reproduces, by name."""
    if (suite := _suite(results)) not in _PAPERS:
        raise InputError(
            f"Only results of the suites {' and '.join(_PAPERS)} have a paper's figures."
        )
    return dict(_PAPERS[suite](results))


def _suite(results: Results) -> str:
    return results.provenance.get("study", {}).get("name", "")


class _Folder:
    def __init__(self, path: str | os.PathLike[str], formats: Sequence[str]) -> None:
        self.path, self.formats = Path(path).expanduser(), list(dict.fromkeys(formats))
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file; export writes into a folder.")
        self.paths: list[Path] = []
        self._taken: set[str] = set()

    def name(self, wanted: str) -> str:
        """A new stem that any file system, shell and LaTeX take as it is: 0.5 becomes 0p5."""
        spelled = re.sub(r"(?<=\d)\.(?=\d)", "p", wanted.replace("=-", "=m")).lower()
        stem = "-".join(re.findall("[a-z0-9]+", spelled))[:_LONGEST_NAME]
        numbered = (f"{stem}-{count}" for count in itertools.count(2))
        free = next(k for k in itertools.chain([stem], numbered) if k not in self._taken)
        self._taken.add(free)
        return free

    def write(self, name: str, text: str) -> None:
        with replacing(self._add(name)) as temporary:
            temporary.write_text(text, "utf-8")

    def csv(self, stem: str, table: pd.DataFrame) -> None:
        write_table(table, self._add(f"{stem}.csv"))

    def figure(self, wanted: str, figure: Figure) -> None:
        stem = self.name(wanted)
        for format in self.formats:
            save_figure(figure, self._add(f"{stem}.{format}"))
        if isinstance(figure, Chart) and not figure.table.empty:
            self.csv(stem, figure.table)

    def _add(self, name: str) -> Path:
        self.paths.append(self.path / name)
        return self.paths[-1]


def _slices(results: Results, scenario: str, view: str) -> Iterator[dict[str, Any]]:
    """Every setting of the axes that a view leaves out; past `MOST_SLICES`, only the default."""
    values = axis_values(results[scenario])
    held = default_axes(results[scenario])[_FREE_AXES.get(view, len(values)) :]
    held = [axis for axis in held if len(values[axis]) > 1]
    if math.prod(len(values[axis]) for axis in held) > MOST_SLICES:
        held = []
    for point in itertools.product(*(values[axis] for axis in held)):
        yield dict(zip(held, point, strict=True))
