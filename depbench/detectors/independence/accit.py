"""The adaptive characteristic canonical independence test."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.decorators import detector
from depbench.core.detector import Finding, Pairs
from depbench.core.errors import NotApplicable
from depbench.core.validation import Array
from depbench.numerics.adaptive import vectors
from depbench.numerics.adaptive.evidence import evidence, neighbour_terms, pooled, prior, terms
from depbench.numerics.adaptive.features import (
    RANKS,
    SCORE,
    TABLES_FROM,
    VALUES,
    Features,
    features_of,
)

_MOST_COLUMNS = 2000
_JOINT_SHARE = 0.75
_PLAIN = 0.7


class _Vector(NamedTuple):
    joint: vectors.Joint
    singles: Features
    weights: Array


class _Views:
    """Prepared views. Their joint features are made on use, if either side is a vector."""

    def __init__(self, views: Array) -> None:
        if views.shape[2] > _MOST_COLUMNS:
            raise NotApplicable(
                f"accit takes at most {_MOST_COLUMNS:,} columns on a side, and there are "
                f"{views.shape[2]:,}. Try dcor."
            )
        self.views, self.univariate = views, views.shape[2] == 1
        self.columns = features_of(views[..., 0]) if self.univariate else None
        self._latest: tuple[int, _Vector] | None = None

    def vector(self, index: int) -> _Vector:
        if self._latest is None or self._latest[0] != index:
            joint = vectors.joint_of(self.views[index])
            singles = np.array([values for values, _ in joint.singles.values()])
            weights = np.array([weight for _, weight in joint.singles.values()])
            columns = features_of(singles.reshape(-1, self.views.shape[1]))
            self._latest = index, _Vector(joint, columns, weights)
        return self._latest[1]


def _prepare(views: Array) -> _Views:
    return _Views(views)


def _random_tables(
    x: _Views, y: _Views, left: int, right: int
) -> Callable[[int, np.random.Generator], Array] | None:
    """The statistic depends on the counts over levels alone, and Patefield's method draws those."""
    first, second = x.columns, y.columns
    if first is None or second is None or x.views.shape[1] < TABLES_FROM:
        return None
    law = scipy.stats.random_table(_sizes(first, left), _sizes(second, right))

    def draw(count: int, rng: np.random.Generator) -> Array:
        tables = law.rvs(count, method="patefield", random_state=rng)
        return np.array([pooled(terms(first, second, left, right, each)[1]) for each in tables])

    return draw


def _explain(x: Array, y: Array) -> Finding:
    first, second = _Views(x[None]), _Views(y[None])
    if first.columns and second.columns:
        return _explain_pair(first.columns, second.columns, 0, 0, "x", "y")
    a, b = first.vector(0), second.vector(0)
    found = _vector_terms(a, b, np.arange(len(x))[None])[0]
    if (best := int(found.argmax())) < len(vectors.BLOCKS):
        return Finding(vectors.BLOCKS[best].description.format(x="x", y="y"))
    i, j = divmod(best - len(vectors.BLOCKS), len(b.weights))
    x_name = "x" if first.univariate else f"{[*a.joint.singles][i]} of x"
    y_name = "y" if second.univariate else f"{[*b.joint.singles][j]} of y"
    return _explain_pair(a.singles, b.singles, i, j, x_name, y_name)


@detector(prepare=_prepare, shortcut=_random_tables, explain=_explain, min_n=3)
def accit(x: _Views, y: _Views, pairs: Pairs) -> Array:
    """Adaptive CCIT: every resolution at once, with nothing to tune. Ours.

    Samples the characteristic function of the ranks at 32 frequencies, adds low-order polynomials
    of the values, and averages Bayes factors over blocks of the correlations between the two sides'
    features. The statistic is ln(1 + that average): 0 for a constant, and mostly below 2 under
    independence. It is symmetric and free of units, and takes ties and vectors. For two columns,
    time grows as n log n.
    """
    if x.columns and y.columns:
        return evidence(x.columns, y.columns, *pairs[:3])
    if pairs.shuffled and not (np.ptp(pairs.left) or np.ptp(pairs.right)):
        jobs = [(pairs.left[0], pairs.right[0], pairs.orders)]
    else:
        orders = np.broadcast_to(pairs.orders, (len(pairs.left), pairs.orders.shape[1]))
        jobs = list(zip(pairs.left, pairs.right, orders[:, None], strict=True))
    found = (_vector_terms(x.vector(a), y.vector(b), each.copy()) for a, b, each in jobs)
    return np.array([pooled(row) for rows in found for row in rows])


def _vector_terms(x: _Vector, y: _Vector, orders: Array) -> Array:
    """For each order, the terms of the joint blocks and then of each pair of single variables."""
    found = [vectors.joint_terms(x.joint, y.joint, orders) + np.log(_JOINT_SHARE)]
    weights = (1 - _JOINT_SHARE) * np.outer(x.weights, y.weights).ravel()
    left, right = np.indices((len(x.weights), len(y.weights))).reshape(2, -1).repeat(len(orders), 1)
    single = evidence(x.singles, y.singles, left, right, orders)
    with np.errstate(divide="ignore"):  # Undoes the ln(1 + ...), which is 0 for a constant.
        single = (single + np.log(-np.expm1(-single))).reshape(len(weights), len(orders))
    return np.hstack([*found, single.T + np.log(weights)])


def _explain_pair(
    x: Features, y: Features, left: int, right: int, x_name: str, y_name: str
) -> Finding:
    """The block with the most evidence, and the density that the blocks' posterior mean implies."""
    sizes, n = (_sizes(x, left), _sizes(y, right)), x.levels.shape[1]
    cells = x.levels[left].astype(np.int64) * len(sizes[1]) + y.levels[right]
    table = np.bincount(cells, minlength=len(sizes[0]) * len(sizes[1])).reshape(len(sizes[0]), -1)
    matrix, found = terms(x, y, left, right, table)
    if np.isneginf(found).all():
        return Finding("none can be told from so few values")
    finest = neighbour_terms(x, y, left, right, np.arange(n)[None], 0, 1)[0]
    if max(finest) > found.max():
        follower, leader = (y_name, x_name) if finest[0] >= finest[1] else (x_name, y_name)
        return Finding(
            f"{follower} is alike at neighbouring values of {leader} (finest resolution)"
        )
    blocks, shrunk = prior(n).blocks, np.zeros_like(matrix)
    for block, share in zip(blocks, scipy.special.softmax(found), strict=True):
        entries = matrix[at := np.ix_(block.x, block.y)]
        # James and Stein's factor takes out what noise alone would put in the block.
        noise, squares = np.count_nonzero(entries) / (n - 1), np.square(entries).sum()
        shrunk[at] += share * _tapered(entries) * (1 - noise / squares if squares > noise else 0)
    density = 1 + x.bases[left, : len(sizes[0])] @ shrunk @ y.bases[right, : len(sizes[1])].T
    # A tight curve fills the large blocks too, but one strong correlation describes it better.
    single = [abs(matrix[b.x[0], b.y[0]]) * (len(b.x) * len(b.y) == 1) for b in blocks]
    strong = (block for block, size in zip(blocks, single, strict=True) if size > _PLAIN)
    best = next(strong, blocks[int(found.argmax())])
    way = "rises" if matrix[best.x[0], best.y[0]] > 0 else "falls"
    words = best.description.format(x=x_name, y=y_name, way=way)
    if "{x}" not in best.description and (x_name, y_name) != ("x", "y"):
        words += f", for {x_name} and {y_name}"
    first = max(each for each in (VALUES, SCORE, RANKS) if each <= best.x.start)
    words += f" (resolution {best.x.stop - first} × {best.y.stop - first})"
    edges = [np.append(0, each.cumsum() / n) for each in sizes]
    return Finding(words, np.maximum(density, 0), (edges[0], edges[1]))


def _tapered(entries: Array) -> Array:
    """A square block cut off sharply would ring, and show ripples where no rows lie."""
    if min(entries.shape) <= 2:
        return entries
    window = np.cos(np.pi / 2 * np.arange(len(entries)) / len(entries))
    return entries * np.outer(window, window)


def _sizes(features: Features, index: int) -> Array:
    return np.trim_zeros(features.sizes[index]).astype(np.int64)
