"""Chatterjee's rank correlation."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.decorators import detector
from depbench.core.detector import Generators, Pairs
from depbench.core.validation import Array
from depbench.numerics.jit import kernel
from depbench.numerics.ranks import ranked


class Ordered(NamedTuple):
    order: Array
    """The rows by increasing value, with ties broken at random."""
    upto: Array
    spread: Array
    """The sum of l(n - l) over the rows, where l counts the values that are not smaller."""


def _ordered(views: Array, rng: Generators) -> Ordered:
    n = views.shape[1]
    order, below, upto = ranked(views)
    for each in np.flatnonzero((upto - below > 1).any(axis=1)).tolist():
        order[each] = np.argsort(below[each] * n + rng[each].permutation(n))
    return Ordered(order, upto, _spread(below))


def _spread(below: Array) -> Array:
    return (below * (float(below.shape[-1]) - below)).sum(axis=-1)


def _normal_pvalue(x: Array, y: Array, statistic: float) -> float:
    """One-sided, with the variance that allows for ties in y (Chatterjee's Theorem 2.3)."""
    ranks = ranked(np.stack([x, y]))
    if ranks.constant.any():
        return 1.0
    n = len(y)
    u, later = ranks.upto[1, ranks.order[1]] / n, np.arange(n - 1.0, -1, -1)
    # The paper's a - 2b + c² cancels badly when nearly all of y is one value. Counting ranks from
    # their median changes nothing in exact arithmetic, and leaves only small terms.
    u -= u[n // 2]
    weights = (2 * later + 1) / n**2
    a, b, c = weights @ u**2, np.mean(((np.cumsum(u) + later * u) / n) ** 2), weights @ u
    deviation = math.sqrt(a - 2 * b + c**2) / (_spread(ranks.below[1]) / n**3)
    return scipy.special.ndtr(-statistic * math.sqrt(n) / deviation)


@detector(prepare=_ordered, pvalue=_normal_pvalue, univariate=True, ranks_only=True, min_n=3)
def xi(x: Ordered, y: Ordered, pairs: Pairs) -> Array:
    """Chatterjee's xi: how nearly y is a function of x.

    Not symmetric. Near 0, on either side, under independence, and near 1 for any noiseless
    function; a constant scores 0. Ties in x are broken at random. Linear time after sorting. Its
    own p-value is the normal approximation, allowing for ties in y. Chatterjee (2021).
    """
    jumps = _jumps(x.order, y.upto, *pairs[:3])
    varied = (x.spread[pairs.left] > 0) & (y.spread[pairs.right] > 0)
    ratio = np.ones(len(jumps))
    np.divide(x.order.shape[1] / 2 * jumps, y.spread[pairs.right], out=ratio, where=varied)
    return 1 - ratio


@kernel
def _jumps(x_order: Array, y_rank: Array, left: Array, right: Array, orders: Array) -> Array:
    """The total distance that the rank of y moves as x increases."""
    jumps = np.empty(len(left))
    for pair in range(len(left)):
        rows, ranks, order = x_order[left[pair]], y_rank[right[pair]], orders[pair % len(orders)]
        total, previous = 0, ranks[order[rows[0]]]
        for i in range(len(rows)):
            rank = ranks[np.uint64(order[np.uint64(rows[i])])]
            total += abs(rank - previous)
            previous = rank
        jumps[pair] = total
    return jumps
