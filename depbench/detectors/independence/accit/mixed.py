"""accit for variables that hold categories, alone or beside numbers."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from depbench.core.categories import indicators
from depbench.core.pairs import Pairs
from depbench.core.sample import Kind
from depbench.core.validation import Array
from depbench.detectors.independence.accit import vectors
from depbench.detectors.independence.accit.bayes_factors import pool_terms
from depbench.detectors.independence.accit.categories import (
    Category,
    against_category,
    against_number,
    category_of,
)
from depbench.detectors.independence.accit.column_features import Features, features_of
from depbench.detectors.independence.accit.columns import evidence
from depbench.detectors.independence.accit.vector_features import MOST_PAIRS, Vector, vector_of

_COLUMNS_WEIGHT = 0.4  # Indicators suit the joint blocks less well than numbers do.


class Mixed:
    """One view, whose features are made on use."""

    def __init__(self, view: Array, kinds: Sequence[Kind]) -> None:
        self.view, self.kinds = view, kinds

    @cached_property
    def columns(self) -> list[Category | Features]:
        return [
            category_of(column) if kind == "category" else features_of(column[None])
            for column, kind in zip(self.view.T, self.kinds, strict=True)
        ]

    @cached_property
    def vector(self) -> Vector:
        return vector_of(indicators(self.view, self.kinds))


def statistics(x: Mixed, y: Mixed, orders: Array) -> Array:
    """Return ln(1 + the averaged Bayes factor) for each order of y's rows."""
    count = len(x.kinds) * len(y.kinds)
    if count == 1:
        return _evidence(x.columns[0], y.columns[0], orders)
    terms = [vectors.joint_terms(x.vector, y.vector, orders) + math.log(1 - _COLUMNS_WEIGHT)]
    if count <= MOST_PAIRS:
        found = np.transpose([_evidence(a, b, orders) for a in x.columns for b in y.columns])
        terms.append(vectors.as_log_bayes_factors(found) + math.log(_COLUMNS_WEIGHT / count))
    return pool_terms(np.hstack(terms))


def _evidence(x: Category | Features, y: Category | Features, orders: Array) -> Array:
    if not isinstance(x, Features):
        if isinstance(y, Features):
            return against_number(x, y, orders)
        return against_category(x, y, orders)
    if isinstance(y, Features):
        return evidence(x, y, Pairs.permuting(orders))
    inverses = np.empty_like(orders)
    np.put_along_axis(inverses, orders, np.arange(orders.shape[1]), axis=1)
    return against_number(y, x, inverses)
