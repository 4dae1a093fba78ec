"""accit for vectors: it tries pairs of single columns, and features of all columns at once."""

import math
from typing import NamedTuple

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.bayes_factors import (
    bayes_constants,
    evidence,
    log_bayes_factor,
)
from depbench.detectors.independence.accit.column_features import (
    Features,
)
from depbench.detectors.independence.accit.vector_features import Vector
from depbench.numerics.jit import kernel
from depbench.numerics.sums import dot, log_sum_exp

MOST_PAIRS = 256  # Of a column of x with one of y, to be tried on their own.

_COLUMNS_WEIGHT, _COMPONENTS_WEIGHT = 0.22, 0.04
"""The prior weights of all pairs of columns, and of the two first principal components."""


class JointBlock(NamedTuple):
    x: str
    y: str
    weight: float
    sparse: bool = False
    """Just one feature of each side is involved."""


def _with_mirrors(blocks: list[JointBlock]) -> list[JointBlock]:
    """Add each lopsided block with x and y exchanged, and make the weights sum to 1."""
    mirrors = [each._replace(x=each.y, y=each.x) for each in blocks if each.x != each.y]
    total = sum(each.weight for each in blocks + mirrors)
    return [each._replace(weight=each.weight / total) for each in blocks + mirrors]


BLOCKS = _with_mirrors(
    [
        JointBlock("values", "values", 0.17),
        JointBlock("scores", "scores", 0.03),
        JointBlock("whitened", "whitened", 0.07),
        JointBlock("sizes", "values", 0.018),
        JointBlock("sizes", "sizes", 0.027),
        JointBlock("products", "values", 0.027),
        JointBlock("quadratic", "whitened", 0.013),
        JointBlock("quadratic", "quadratic", 0.003),
        JointBlock("values", "values", 0.045, sparse=True),
        JointBlock("sizes", "values", 0.03, sparse=True),
        JointBlock("products", "values", 0.06, sparse=True),
        JointBlock("radius", "values", 0.02, sparse=True),
        JointBlock("radius", "radius", 0.085, sparse=True),
    ]
)
_LOG_WEIGHTS = np.log([(1 - _COLUMNS_WEIGHT - _COMPONENTS_WEIGHT) * k.weight for k in BLOCKS])


def terms(x: Vector, y: Vector, orders: Array) -> Array:
    """Return ln(weight × Bayes factor) of everything that is tried, as a row for each order.

    That is `BLOCKS`, the first principal components, and each column of x with each of y.
    """
    found = [joint_terms(x, y, orders)]
    found.append(_pair_terms(x.component, y.component, orders, _COMPONENTS_WEIGHT))
    if x.dim * y.dim <= MOST_PAIRS:
        found.append(_pair_terms(x.columns, y.columns, orders, _COLUMNS_WEIGHT))
    return np.hstack(found)


def _pair_terms(x: Features, y: Features, orders: Array, weight: float) -> Array:
    left, right = np.indices((len(x.levels), len(y.levels))).reshape(2, -1).repeat(len(orders), 1)
    found = evidence(x, y, Pairs(left, right, orders, True)).reshape(-1, len(orders)).T
    return as_terms(found, weight)


def as_terms(found: Array, weight: float) -> Array:
    """Turn statistics, a column for each pair of columns, into terms that share this weight."""
    with np.errstate(divide="ignore"):  # Undoes the ln(1 + ...), which is 0 for a constant.
        return found + np.log(-np.expm1(-found)) + math.log(weight / found.shape[1])


def joint_terms(x: Vector, y: Vector, orders: Array) -> Array:
    found = np.full((len(BLOCKS), len(orders)), -np.inf)
    for b, block in enumerate(BLOCKS):
        first, second = x.groups[block.x], y.groups[block.y]
        if first.rank and second.rank:
            uneven = first.unevenness[block.sparse] * second.unevenness[block.sparse]
            shape = first.rank, second.rank, uneven, block.sparse
            _block_terms(first.features, second.features, orders, *shape, found[b])
    return found.T + _LOG_WEIGHTS


@kernel(fastmath={"reassoc", "contract"})
def _block_terms(
    x: Array,
    y: Array,
    orders: Array,
    x_rank: float,
    y_rank: float,
    uneven: float,
    sparse: bool,
    found: Array,
) -> None:
    """Write the log Bayes factor of two groups of features to ``found``, for each order."""
    width, n = y.shape
    rows, shuffled, matrix = np.empty((n, width)), np.empty((n, width)), np.empty((len(x), width))
    for k in range(width):
        for i in range(n):
            rows[i, k] = y[k, i] / n
    entries = matrix.reshape(-1)
    first, second = (1.0, 1.0) if sparse else (x_rank, y_rank)
    slope, power, offset = bayes_constants(first, second, n, uneven)
    for t in range(len(orders)):
        for i in range(n):
            for k in range(width):
                shuffled[i, k] = rows[orders[t, i], k]
        np.dot(x, shuffled, matrix)
        if sparse:
            for k in range(len(entries)):
                entries[k] = log_bayes_factor(entries[k] ** 2, slope, power, offset)
            found[t] = log_sum_exp(entries) - math.log(len(entries))
        else:
            # Scaled as if there were x_rank and y_rank uncorrelated features.
            squares = min(dot(entries, entries) * x_rank * y_rank / len(entries), x_rank, y_rank)
            found[t] = log_bayes_factor(squares, slope, power, offset)
