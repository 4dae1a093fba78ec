"""accit for pairs of single columns."""

from collections.abc import Sequence

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.bayes_factors import pooled
from depbench.detectors.independence.accit.column_features import Features
from depbench.detectors.independence.accit.correlations import (
    correlations,
    listed,
    of_table,
    reading,
)
from depbench.detectors.independence.accit.measures import measure
from depbench.detectors.independence.accit.neighbours import neighbour_terms

_CORRELATIONS_AT_ONCE = 250_000


def evidence(x: Features, y: Features, pairs: Pairs) -> Array:
    """Return ln(1 + the Bayes factor averaged over the prior) for each pair of columns."""
    count, step = len(pairs.left), _CORRELATIONS_AT_ONCE // len(listed(x.n)[0])
    if count <= step:
        return pooled(x, y, pairs.left, pairs.right, measures(x, y, pairs))
    chunks = (np.arange(k, min(k + step, count)) for k in range(0, count, step))
    return np.concatenate([evidence(x, y, pairs.select(each)) for each in chunks])


def measures(x: Features, y: Features, pairs: Pairs) -> Array:
    """Return a column for each pair: what each block measures, and the neighbours' two terms."""
    found = np.zeros((len(reading(x.n).blocks) + 2, len(pairs.left)))
    measure(correlations(x, y, pairs), reading(x.n), found)
    neighbour_terms(x, y, pairs, found[-2:])
    return found


def table_evidence(
    x: Features, y: Features, left: int, right: int, tables: Sequence[Array]
) -> Array:
    """Return the `evidence` of two long columns for each table of counts at their levels."""
    found = np.zeros((len(reading(x.n).blocks), len(tables)))
    measure(np.column_stack([of_table(x, y, left, right, k) for k in tables]), reading(x.n), found)
    return pooled(x, y, np.full(len(tables), left), np.full(len(tables), right), found)
