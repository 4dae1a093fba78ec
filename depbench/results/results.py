"""The results of a study: its scored trials, with their figures and tables."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from depbench.core.errors import InputError
from depbench.results.netcdf import read_groups
from depbench.results.schema import FORMAT_VERSION
from depbench.results.scored_trials import ScoredTrials
from depbench.support.atomic_write import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from depbench.jupyter.comparison import ComparisonPanel
    from depbench.views.drawing.chart import Chart

Names = str | Iterable[str] | None


class Results(ScoredTrials):
    """Every trial of a study. `Study.run`, `load` and `merge` return one.

    ``results[label]`` is the xarray Dataset of one scenario, and a loop gives the labels. The raw
    outputs are kept, so another score or level needs no new run.

    Attributes
    ----------
    datasets : dict of xarray.Dataset
        The trials of each scenario, by its label. docs/results.md describes the variables.
    provenance : dict
        The study, the versions of the libraries, the kind of machine and the date.

    Examples
    --------
    >>> study = db.Study(["pearson", "spearman"], "fading[snr=[1,4],n=50]", trials=40)
    >>> results = study.run(jobs=1)
    >>> results.summary()[["detector", "snr"]].values.tolist()
    [['pearson', 1.0], ['pearson', 4.0], ['spearman', 1.0], ['spearman', 4.0]]
    >>> results.scores("fading", "auc")["score"].dims, results.roc("fading").dims
    (('detector', 'snr'), ('detector', 'snr', 'level'))

    Rank the detectors, and compare two of them.

    >>> ranks, means = results.scored_by("auc").leaderboard(), results.by_scenario()
    >>> results.compare("pearson", "spearman")
    <Comparison pearson - spearman = ...>

    Look for trouble, and get the data of a trial back.

    >>> len(results.failures()), len(results.unfinished())
    (0, 0)
    >>> results.scenario("fading").axes, results.sample("fading", trial=7, snr=4)
    ({'snr': [1.0, 4.0]}, <Sample of x (50, 1), y (50, 1)>)

    Make a figure, a table and a panel, and keep the trials.

    >>> results.plot(size="column").save("power.pdf")
    >>> results.to_latex("power.tex", caption="Power at $n = 50$.")
    >>> panel = results.panel("roc", snr=4)
    >>> results.save("results.nc")
    """

    @overload
    def plot(
        self, view: str = ..., scenario: Names = ..., *, ax: "Axes", **options: Any
    ) -> "Axes": ...
    @overload
    def plot(self, view: str = ..., scenario: Names = ..., **options: Any) -> "Chart": ...
    def plot(self, view: str = "curves", scenario: Names = None, **options: Any) -> Any:
        r"""Draw one view of the results.

        Parameters
        ----------
        view : str
            "curves", "heat_map", "difference", "sample_size", "roc", "pvalues", "distributions",
            "timing", "runtime" or "sample". docs/figures.md says what each shows.
        scenario : str or list of str, default the first
            The label of the scenario to draw. A list gives a panel for each.
        score, level
            The score and the level, as for `summary`.
        detectors, highlight : list of str, optional
            The detectors to draw, and those that keep their colour while the rest turn grey.
        detector, a, b : str, optional
            The one detector of "heat_map" or "distributions", and the two of "difference".
        x, y : str, optional
            The grid axes to draw along. Only "heat_map" takes ``y``, which may be "detector".
        bands : bool, optional
            Whether "curves" shows the 95% bands.
        target, up_to : float, optional
            The score that "sample_size" must reach, and the largest level that "pvalues" shows.
        trial, hypothesis : optional
            Which sample the view "sample" shows, as for `sample`.
        panels, ncols : optional
            ``panels`` is "scenario" or an axis. It makes a grid with a panel for each value,
            ``ncols`` across, and one legend.
        size : "column", "page", float or (float, float), optional
            A width draws for print, in inches if it is a number. A pair is width and height.
        ax : matplotlib Axes, optional
            Draw on these axes, and return them.
        legend : bool
            False leaves the legend out.
        labels : mapping, optional
            What to write for a detector, scenario, axis or score, as in ``{"snr": r"$\rho$"}``.
            Only these may hold mathematics.
        **options
            The value at which to hold an axis, as in ``model=2``. If the axis has the name of
            an option, write ``at={"size": 2}``.

        Returns
        -------
        Chart
            A matplotlib Figure, with the numbers behind it as ``table``.
        """
        from depbench.views.plots.catalogue import plot

        return plot(self, view, scenario, **options)

    def to_latex(
        self, path: str | os.PathLike[str] | None = None, *, scenarios: Names = None, **options: Any
    ) -> str | None:
        """Write a LaTeX table with a column for each detector and a row for each grid point.

        Bold marks the best in each row and those tied with it, or for a size those above the level.

        Parameters
        ----------
        path : str or path, optional
            The file to write. An existing file is replaced.
        scenarios, detectors : list of str, optional
            The labels to include. By default, all those of the first task that has the score.
        score, level, labels
            These are the same as for `plot`.
        average : bool
            Whether to give each scenario a single row, with the mean over its grid.
        caption, label : str, optional
            The caption may hold mathematics. The meaning of the table's marks is added to it.
        **options
            The value at which to hold an axis, as in ``n=100``.

        Returns
        -------
        str or None
            The text of the table, if no ``path`` was given.
        """
        from depbench.views.export.latex_tables import score_table

        table = score_table(self, scenarios, **options)
        if path is None:
            return table
        with replacing(path) as temporary:
            temporary.write_text(table, "utf-8")
        return None

    def panel(
        self, view: str = "curves", scenario: str | None = None, **choices: Any
    ) -> "ComparisonPanel":
        """Show every view with its controls, in a notebook.

        Parameters
        ----------
        view, scenario : str
            The view and the scenario on which it opens, as for `plot`.
        **choices
            The first settings of its controls, named as the keywords of `plot`.

        Returns
        -------
        ComparisonPanel
            The panel, which appears when it is the last value of a cell.
        """
        from depbench.jupyter.comparison import ComparisonPanel

        return ComparisonPanel(self).choose(view=view, scenario=scenario, **choices)

    def _repr_html_(self) -> str:
        from depbench.jupyter.summary import summary

        return summary(self)


def load(path: str | os.PathLike[str]) -> Results:
    """Read results from a file. This runs no code of whoever wrote it.

    Parameters
    ----------
    path : str or path
        A file that `Results.save` or ``depbench run -o`` wrote, in this or an earlier release.

    Returns
    -------
    Results
        Every trial of the study.

    Examples
    --------
    >>> db.Study("pearson", "fading[n=30]", trials=20).run(jobs=1).save("results.nc")
    >>> db.load("results.nc")
    <Results of pearson on fading: 40 ok>
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}.")
    try:
        text, datasets = read_groups(path)
        provenance = json.loads(text)
        version = provenance["format_version"]
    except (OSError, ValueError, LookupError, RuntimeError) as error:
        raise InputError(f"{path} is not a file of depbench results, or is damaged.") from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this depbench reads up to "
            f"{FORMAT_VERSION}. Upgrade depbench."
        )
    labels = provenance["study"]["scenarios"]
    return Results({label: datasets[label] for label in labels}, provenance)
