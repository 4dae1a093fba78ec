"""`explore`, which opens the panel for a user's own table."""

from collections.abc import Iterable
from typing import Any

from depbench.core.task import LEVEL
from depbench.core.validation import as_generator
from depbench.inference.defaults import MIN_ROWS
from depbench.jupyter.explorer_panel import ExplorerPanel
from depbench.jupyter.explorer_table import ExploredTable
from depbench.registry.resolve import Entry
from depbench.resampling.pvalue import Method, draw_seed


def explore(
    frame: Any,
    detector: Entry | None = None,
    *,
    detectors: Iterable[Entry] | None = None,
    against: Any = None,
    given: Any = None,
    sampling: Entry = "auto",
    time: Any = None,
    groups: Any = None,
    max_lag: int = 0,
    fdr: float = LEVEL,
    n_resamples: int | None = None,
    method: Method | None = None,
    min_rows: int = MIN_ROWS,
    jobs: int | None = None,
    rng: Any = None,
) -> ExplorerPanel:
    """Screen a table in the background, in a panel where a click on a pair tests it.

    A pair is tested on the rows and with the null that the screen used for it. Every option but
    ``jobs`` and ``rng`` is also a control.

    Parameters
    ----------
    frame : DataFrame, array of shape (rows, columns), or mapping from names to columns
        The table, of numbers and categories.
    detector : selector, detector or function, optional
        The detector that screens, and is the first to test a pair.
    detectors : list of selectors, detectors or functions, optional
        The others that test a pair. By default, some usual ones for its kind of columns.
    against, given, sampling, time, groups, fdr, min_rows, jobs
        As in `screen`.
    max_lag, method
        As in `independence_test`. They apply to a pair's tests, and not to the screen.
    n_resamples : int, optional
        The permutations of a pair's tests, and of the screen's strong pairs. With 0, the screen
        has statistics only.
    rng : int or Generator, optional
        The same seed gives the same results.

    Returns
    -------
    ExplorerPanel
        It shows itself as a cell's value.

    Examples
    --------
    >>> penguins = pd.read_csv(depbench_datasets.path("penguins"))
    >>> panel = db.explore(penguins, "pearson", against="body_mass_g", detectors=[], rng=0)
    >>> panel.wait().pairs
    3
    >>> panel.close()
    """
    table = ExploredTable(
        frame, rng if isinstance(rng, int) else draw_seed(as_generator(rng)), jobs
    )
    return ExplorerPanel(
        table,
        [detectors] if isinstance(detectors, str) else detectors,
        detector=detector,
        against=against,
        given=given,
        sampling=sampling,
        time=time,
        groups=groups,
        max_lag=max_lag,
        fdr=fdr,
        n_resamples=n_resamples,
        method=method,
        min_rows=min_rows,
    )
