"""Several columns on a side: single variables to try in pairs, and features of all at once."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from depbench.numerics import Array
from depbench.numerics.adaptive.evidence import law, log_bayes_factor, with_mirrors
from depbench.numerics.adaptive.features import normal_score
from depbench.numerics.jit import kernel
from depbench.numerics.ranks import ranked

_MOST_SINGLE = 12  # With more columns than this, only their summaries get the full set of blocks.
_MOST_CROSSED = 8  # The leading components whose products are features.
_EMPTY = 1e-10
_crossings = cache(np.triu_indices)


class JointBlock(NamedTuple):
    x: str
    y: str
    weight: float
    description: str
    sparse: bool = False
    """Just one feature of each side is involved, and it may be any."""


BLOCKS: list[JointBlock] = with_mirrors(
    [
        JointBlock("linear", "linear", 0.4, "trends across many columns"),
        JointBlock("whitened", "whitened", 0.15, "a trend between combinations of columns"),
        JointBlock(
            "quadratic", "whitened", 0.08, "{y} follows squares or products of {x}'s columns"
        ),
        JointBlock("quadratic", "quadratic", 0.03, "their covariances are linked"),
        JointBlock("squares", "linear", 0.03, "{y} bends with many columns of {x}"),
        JointBlock("squares", "squares", 0.06, "the spreads of many columns are linked"),
        JointBlock("linear", "linear", 0.05, "a trend between two of the columns", True),
        JointBlock("squares", "linear", 0.02, "a column of {y} bends with one of {x}", True),
        JointBlock("squares", "squares", 0.02, "the spreads of two columns are linked", True),
    ]
)


class Joint(NamedTuple):
    """The features of one view."""

    groups: dict[str, Array]
    """Features of shape (n, count), each of mean 0 and variance 1."""
    ranks: dict[str, float]
    """The effective number of features in each group, which correlation among them lowers."""
    singles: dict[str, tuple[Array, float]]
    """By name, each variable to be tried on its own, with its prior weight."""


def joint_of(view: Array) -> Joint:
    """Built from each column's normal scores, so that no column's units or tails matter."""
    n, dim = view.shape
    linear = _unit(_normal_scores((ranked(view[None]).average - 0.5) / n).T)
    _, spread, axes = np.linalg.svd(linear, full_matrices=False)
    whitened = _unit(linear @ axes[spread > 1e-6 * spread.max(initial=0)][: max(n // 4, 1)].T)
    first, second = _crossings(min(whitened.shape[1], _MOST_CROSSED))
    products = whitened[:, first] * whitened[:, second]
    groups = {
        "linear": linear,
        "whitened": whitened,
        "squares": _unit(linear**2),
        "quadratic": _unit(products),
    }
    ranks = {name: _effective_rank(each) for name, each in groups.items()}
    singles = {}
    if dim <= _MOST_SINGLE:
        singles = {f"column {k + 1}": (view[:, k], 0.7 / dim) for k in range(dim)}
    if dim > 1 and whitened.size:
        # Rounded, so that rows which are equal stay tied.
        singles["the first principal component"] = whitened[:, 0].round(9), 0.1
        singles["the distance from the centre"] = np.linalg.norm(linear, axis=1).round(9), 0.2
    total = sum(weight for _, weight in singles.values())
    return Joint(groups, ranks, {k: (v, weight / total) for k, (v, weight) in singles.items()})


def joint_terms(x: Joint, y: Joint, orders: Array) -> Array:
    """The log of each block's weight times its Bayes factor, of shape (orders, blocks)."""
    found = np.full((len(orders), len(BLOCKS)), -np.inf)
    for b, block in enumerate(BLOCKS):
        first, second = x.groups[block.x], y.groups[block.y]
        if first.size and second.size:
            shape = x.ranks[block.x], y.ranks[block.y]
            found[:, b] = _block_terms(first.T.copy(), second, orders, *shape, block.sparse)
            found[:, b] += math.log(block.weight)
    return found


@kernel(fastmath={"reassoc", "contract"})
def _block_terms(
    x: Array, y: Array, orders: Array, x_rank: float, y_rank: float, sparse: bool
) -> Array:
    (n, width), found = y.shape, np.empty(len(orders))
    shuffled, matrix = np.empty((n, width)), np.empty((len(x), width))
    entries = matrix.reshape(-1)
    slope, power, offset = law(1.0, 1.0, n) if sparse else law(x_rank, y_rank, n)
    for t in range(len(orders)):
        for i in range(n):
            for k in range(width):
                shuffled[i, k] = y[orders[t, i], k] / n
        np.dot(x, shuffled, matrix)
        total = 0.0
        if sparse:
            peak = 0.0
            for each in entries:
                peak = max(peak, each * each)
            largest = log_bayes_factor(peak, slope, power, 0.0)
            for each in entries:
                total += math.exp(log_bayes_factor(each * each, slope, power, -largest))
            found[t] = offset + largest + math.log(total / len(entries))
        else:
            for each in entries:
                total += each * each
            # Scaled as if there were x_rank and y_rank uncorrelated features.
            squares = min(total * x_rank * y_rank / len(entries), min(x_rank, y_rank))
            found[t] = log_bayes_factor(squares, slope, power, offset)
    return found


@kernel
def _normal_scores(shares: Array) -> Array:
    scores = np.empty(shares.shape)
    for row in range(len(shares)):
        for i in range(shares.shape[1]):
            scores[row, i] = normal_score(shares[row, i])
    return scores


def _unit(features: Array) -> Array:
    """Those columns that vary, at mean 0 and variance 1."""
    centred = features - features.sum(axis=0) / len(features)
    deviations = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(features))
    varying = deviations > _EMPTY
    return np.ascontiguousarray(centred.compress(varying, axis=1) / deviations[varying])


def _effective_rank(features: Array) -> float:
    """Satterthwaite's tr(C)² / tr(C²), for the features' correlation matrix C."""
    narrow = features if features.shape[1] <= len(features) else features.T
    return float(features.size**2 / np.square(narrow.T @ narrow).sum()) if features.size else 0.0
