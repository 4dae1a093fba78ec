"""A folder of figures and tables for a paper."""

import itertools
import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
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
from depbench.views.latex import latex_document, latex_table
from depbench.views.papers import ccit, rp
from depbench.views.selection import Selection, axis_values, default_axes
from depbench.views.style import number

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
    if len(failures := results.failures()):
        files.csv("failures", failures)
    for scenario in results:
        chosen = Selection(
            results, scenario, None, None, default_axes(results[scenario]), scores[scenario], level
        )
        files.write(files.name(f"scores-{scenario}") + ".tex", _score_table(chosen))
    files.write("tables.tex", latex_document(k.name for k in files.paths if k.suffix == ".tex"))

    if paper := _PAPERS.get(results.provenance.get("study", {}).get("name")):
        for name, figure in paper(results):
            files.figure(name, figure)
    with Progress("Drawing", len(planned), show=progress, delay=3) as bar:
        for view, scenario, at in planned:
            offered = {"score": scores[scenario], "level": level, "at": at}
            options = {key: value for key, value in offered.items() if key in options_of(view)}
            name = "-".join([view, scenario, *(f"{axis}={value}" for axis, value in at.items())])
            files.figure(name, plot(results, view, scenario, **options))
            bar.advance()
    return files.paths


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


def _score_table(chosen: Selection) -> str:
    """Detectors across and grid points down; without a grid, a row for each detector."""
    table, keys = chosen.table, chosen.axes

    def cells(rows: list[dict[str, Any]]) -> list[str]:
        return [fixed(row["score"]) + "†" * bool(row["failed"]) for row in rows]

    names = {
        k: f"{k} (oracle)" if v.dashed and k != "oracle" else k for k, v in chosen.looks.items()
    }
    if keys:
        first = chosen.rows[chosen.detectors[0]]
        columns = [[number(row[axis]) for row in first] for axis in keys]
        columns += map(cells, chosen.rows.values())
        header = [*keys, *names.values()]
    else:
        columns = [[*names.values()], cells([row for (row,) in chosen.rows.values()])]
        header = ["detector", "score"]
    distances = abs(table[["low", "high"]].to_numpy() - table[["score"]].to_numpy())
    reach = np.fmax.reduce(distances, None, initial=0)
    notes = {
        f"{chosen.score_title} on {chosen.scenario}, {chosen.subtitle}.": True,
        f"Each 95% interval ends within {np.ceil(100 * reach) / 100:.2f} of its score.": reach,
        "A dash: skipped, or no value.": table["score"].isna().any(),
        "† Some samples failed.": table["failed"].any(),
    }
    caption = " ".join(note for note, applies in notes.items() if applies)
    frame = pd.DataFrame(list(zip(*columns, strict=True)), columns=header)
    return latex_table(frame, caption, max(len(keys), 1))


def fixed(value: float, digits: int = 2) -> str:
    return "–" if np.isnan(value) else f"{value:z.{digits}f}".replace("-", "−")
