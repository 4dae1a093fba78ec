"""The study builder: pick detectors and scenarios, see the cost, run, and copy the code."""

from depbench.harness.study import Location
from depbench.jupyter.builder.panel import BuilderPanel
from depbench.jupyter.builder.start import Start
from depbench.workflows.options import DEFAULT_STORE


def builder(
    study: Start | None = None, jobs: int | None = None, store: Location | None = DEFAULT_STORE
) -> BuilderPanel:
    """Open a panel in which to put a study together, run it and copy its code.

    Parameters
    ----------
    study : Study, str, path or Results, optional
        What to start from: a study, a suite's name, a TOML file, or results, saved or not.
    jobs : int, optional
        The number of worker processes, by default one for each core.
    store : path or None, default ".depbench"
        The folder that keeps finished trials, so that a later run computes only what changed.

    Returns
    -------
    BuilderPanel
        It shows its controls as a cell's value.

    Examples
    --------
    >>> panel = db.builder("rp-paper", store=None)
    >>> panel.study.trials == db.Study.load("rp-paper").trials
    True
    >>> panel.close()
    """
    return BuilderPanel(study, jobs, store)
