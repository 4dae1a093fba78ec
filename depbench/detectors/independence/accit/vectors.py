"""accit for vectors: it tries pairs of single columns, and features of all columns at once."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.bayes_factors import (
    bayes_constants,
    log_bayes_factor,
)
from depbench.detectors.independence.accit.columns import evidence
from depbench.detectors.independence.accit.vector_features import GROUPS, MOST_PAIRS, Group, Vector
from depbench.numerics.jit import kernel
from depbench.numerics.sums import dot, log_sum_exp

_FEW_PRODUCTS = 40  # For so few, BLAS spends longer packing the features than multiplying them.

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
_PLACES = np.full((len(GROUPS), len(GROUPS), 2), -1)
"""For two groups, the place among `BLOCKS` of their dense block and of their sparse one, or -1."""
for _place, _block in enumerate(BLOCKS):
    _PLACES[GROUPS.index(_block.x), GROUPS.index(_block.y), int(_block.sparse)] = _place


def terms(x: Vector, y: Vector, orders: Array) -> Array:
    """Return ln(weight × Bayes factor) of everything that is tried, as a row for each order.

    That is `BLOCKS`, the first principal components, and each column of x with each of y.
    """
    left, right, log_weights = _tried_pairs(x.dim, y.dim)
    pairs = Pairs(left.repeat(len(orders)), right.repeat(len(orders)), orders, True)
    found = evidence(x.columns, y.columns, pairs).reshape(-1, len(orders)).T
    return np.hstack([joint_terms(x, y, orders), as_log_bayes_factors(found) + log_weights])


@lru_cache(maxsize=16)
def _tried_pairs(x_dim: int, y_dim: int) -> tuple[Array, Array, Array]:
    """Their places among each side's `Vector.columns`, and their log weights."""
    count = x_dim * y_dim
    left, right = np.divmod(np.arange(count if count <= MOST_PAIRS else 0), y_dim)
    weights = np.r_[_COMPONENTS_WEIGHT, np.full(len(left), _COLUMNS_WEIGHT / count)]
    return np.r_[0, left + 1], np.r_[0, right + 1], np.log(weights)


def as_log_bayes_factors(statistics: Array) -> Array:
    """Undo the ln(1 + ...), which is 0 for a constant."""
    with np.errstate(divide="ignore"):
        return np.asarray(statistics + np.log(-np.expm1(-statistics)))


def joint_terms(x: Vector, y: Vector, orders: Array) -> Array:
    return _block_terms(x.groups, y.groups, orders) + _LOG_WEIGHTS


@kernel
def _block_terms(x: tuple[Group, ...], y: tuple[Group, ...], orders: Array) -> Array:
    """Return the log Bayes factor of each of `BLOCKS`, as a row for each order."""
    n, found = orders.shape[1], np.full((len(orders), len(_LOG_WEIGHTS)), -np.inf)
    for j in range(len(y)):
        rows, shuffled = y[j].features, np.empty(y[j].features.shape)
        for t in range(len(orders)):
            for k in range(len(rows)):
                for i in range(n):
                    shuffled[k, i] = rows[k, np.uint64(orders[t, i])]
            for i in range(len(x)):
                dense, sparse = _PLACES[i, j, 0], _PLACES[i, j, 1]
                if max(dense, sparse) >= 0 and x[i].rank and y[j].rank:
                    products = _inner_products(x[i].features, shuffled)
                    if dense >= 0:
                        found[t, dense] = _dense_term(products, x[i], y[j], n)
                    if sparse >= 0:
                        found[t, sparse] = _sparse_term(products, x[i], y[j], n)
    return found


@kernel
def _inner_products(first: Array, second: Array) -> Array:
    count = len(first) * len(second)
    if count > _FEW_PRODUCTS:
        return np.dot(first, second.T).reshape(count)
    products = np.empty(count)
    for k in range(count):
        products[k] = dot(first[k // len(second)], second[k % len(second)])
    return products


@kernel
def _dense_term(products: Array, x: Group, y: Group, n: int) -> float:
    # Scaled as if there were x.rank and y.rank uncorrelated features.
    squares = dot(products, products) / (float(n) * n) * x.rank * y.rank / len(products)
    slope, power, offset = bayes_constants(x.rank, y.rank, n, x.together * y.together)
    return log_bayes_factor(min(squares, x.rank, y.rank), slope, power, offset)


@kernel
def _sparse_term(products: Array, x: Group, y: Group, n: int) -> float:
    """Average over the single products, which are overwritten."""
    slope, power, offset = bayes_constants(1.0, 1.0, n, x.alone * y.alone)
    for k in range(len(products)):
        products[k] = log_bayes_factor((products[k] / n) ** 2, slope, power, offset)
    return log_sum_exp(products) - math.log(len(products))
