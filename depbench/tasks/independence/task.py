"""The independence task: a detector returns a statistic that grows with dependence."""

from dataclasses import replace
from functools import partial

import numpy as np

from depbench.core.records import Status
from depbench.core.score import Score, Trials
from depbench.core.task import HYPOTHESES, Board, Task
from depbench.core.validation import Array
from depbench.results.masks import count_true, has_status, is_finished
from depbench.results.roc import Roc
from depbench.tasks.independence import checks
from depbench.tasks.table_rows import Subsampling


def _has_pvalues(trials: Trials) -> Array:
    """The trials that were to get a p-value: all, none, or a grid point's first null ones."""
    tested = np.asarray(np.isfinite(trials.pvalue).any((-2, -1), keepdims=True))
    if not tested.any():
        return tested
    without = has_status(trials.status, Status.OK) & np.isnan(trials.pvalue)
    first_null = trials.null & ~np.logical_or.accumulate(without, axis=-1)
    return tested & (first_null | ~without.any((-2, -1), keepdims=True))


_proportion = partial(Score, better="higher", bounds=(0, 1))
_rejection_rate = partial(
    _proportion,
    value=lambda k: k.pvalue <= k.level,
    at_level=True,
    needs_pvalue=True,
    finest_level=lambda k: np.asarray(k.least_pvalue),
)
_POWER = _proportion(
    "power",
    "Size-adjusted power",
    at_level=True,
    # The largest of N null statistics is exceeded with chance 1 / (N + 1).
    finest_level=lambda k: 1 / (1 + count_true(is_finished(k.status) & k.null, 2)),
    target=0.8,
    estimate=lambda trials: Roc(trials).estimate(trials.level),
    influence=lambda trials: Roc(trials).power_influence(trials.level),
)
_AUC = _proportion(
    "auc",
    "Area under the ROC curve",
    mark=0.5,
    estimate=lambda trials: Roc(trials).area(),
    influence=lambda trials: Roc(trials).area_influence(),
)
_PVALUE_SIZE = _rejection_rate(
    "pvalue_size", "Real size", better="lower", applies=lambda k: _has_pvalues(k) & k.null
)
_PVALUE_POWER = _rejection_rate(
    "pvalue_power",
    "Real power",
    applies=lambda trials: _has_pvalues(trials) & ~trials.null,
    target=0.8,
    needs_size=True,
)

INDEPENDENCE = Task(
    "independence",
    "Are x and y dependent?",
    [_POWER, _AUC, _PVALUE_SIZE, _PVALUE_POWER],
    hypotheses=HYPOTHESES,
    output="statistic",
    size=replace(_PVALUE_SIZE, applies=lambda k: _has_pvalues(k) & (k.null | k.independent)),
    boards=[
        Board("univariate", "Independence of two variables", (1, 1), categories=False),
        Board("vector", "Independence of vectors", (2, np.inf), categories=False),
        Board("categories", "Independence with categories", categories=True),
    ],
    checks=[checks.direction, checks.units, checks.constants, checks.ties],
    probe="vector.dense[rho=0.95,n=100,dim=1]",
    default_detector="accit",
    example=(["accit", "dcor", "hsic", "ccit"], "fading[model=2,snr=[0.125,0.25,0.5,1,2]]"),
    from_table=Subsampling,
)
