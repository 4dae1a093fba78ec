"""The adaptive characteristic canonical independence test."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import scipy

from depbench.core.errors import NotApplicable
from depbench.core.pairs import Pairs
from depbench.core.sample import Kind
from depbench.core.validation import Array
from depbench.detectors.conditional.accit import given_z
from depbench.detectors.independence.accit import mixed, vectors
from depbench.detectors.independence.accit.bayes_factors import pool_terms
from depbench.detectors.independence.accit.column_features import features_of
from depbench.detectors.independence.accit.columns import evidence, table_evidence
from depbench.detectors.independence.accit.grid import grid_evidence
from depbench.detectors.independence.accit.levels import TABLES_FROM
from depbench.detectors.independence.accit.vector_features import vector_of
from depbench.registry.decorators import detector

_MOST_COLUMNS = 2000
_KEPT_VALUES = 2**17  # The features of views with so many values in all are kept for other pairs.


class _Views:
    """Prepared views. Their joint features are made on use, if either side is a vector."""

    def __init__(self, views: Array, kinds: Sequence[Kind] = ()) -> None:
        if views.shape[2] > _MOST_COLUMNS:
            raise NotApplicable(
                f"accit takes at most {_MOST_COLUMNS:,} columns on a side, and there are "
                f"{views.shape[2]:,}. Try dcor."
            )
        self.views, self.categorical = views, "category" in kinds
        plain = views.shape[2] == 1 and not self.categorical
        self.columns = features_of(views[..., 0]) if plain else None
        self.vector = lru_cache(1)(lambda index: vector_of(views[index]))
        kinds = kinds or ("number",) * views.shape[2]
        kept = _KEPT_VALUES // views[0].size + 1
        self.mixed = lru_cache(kept)(lambda index: mixed.Mixed(views[index], kinds))


def _random_tables(
    x: _Views, y: _Views, left: int, right: int
) -> Callable[[int, np.random.Generator], Array] | None:
    """Offer to draw the null law from random tables of counts, which is all a long sample uses."""
    first, second = x.columns, y.columns
    if first is None or second is None or x.views.shape[1] < TABLES_FROM:
        return None
    margins = first.levels.sizes[left], second.levels.sizes[right]
    law = scipy.stats.random_table(*(np.trim_zeros(each).astype(np.int64) for each in margins))

    def draw(count: int, rng: np.random.Generator) -> Array:
        tables = law.rvs(count, method="patefield", random_state=rng)
        return table_evidence(first, second, left, right, tables)

    return draw


@detector(prepare=_Views, shortcut=_random_tables, categories=True, min_n=3, variants=[given_z()])
def accit(x: _Views, y: _Views, pairs: Pairs) -> Array:
    """Adaptive CCIT: every resolution at once, with nothing to tune. Ours.

    Samples the characteristic functions of the ranks and of the values, adds a few slow features,
    and averages Bayes factors over blocks of the correlations between the two sides' features.
    The statistic is ln(1 + that average): 0 for a constant, and mostly below 2 under
    independence. It is symmetric and free of units, and takes ties, vectors and categories. For
    two columns, time grows as n log n. It also serves the conditional task.
    """
    if x.columns and y.columns:
        at_once = grid_evidence(x.columns, y.columns, pairs)
        return evidence(x.columns, y.columns, pairs) if at_once is None else at_once
    if pairs.shuffled and not (np.ptp(pairs.left) or np.ptp(pairs.right)):
        jobs = [(pairs.left[0], pairs.right[0], pairs.orders)]
    else:
        jobs = [(a, b, order[None]) for a, b, order in pairs.each()]
    if x.categorical or y.categorical:
        scored = [mixed.statistics(x.mixed(a), y.mixed(b), each.copy()) for a, b, each in jobs]
        return np.concatenate(scored)
    found = (vectors.terms(x.vector(a), y.vector(b), each.copy()) for a, b, each in jobs)
    return pool_terms(np.concatenate([*found]))
