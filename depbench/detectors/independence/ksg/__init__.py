"""Mutual information from nearest neighbours."""

import math
from typing import Annotated

import numpy as np
import scipy

from depbench.core.detector import Generators
from depbench.core.errors import NotApplicable
from depbench.core.pairs import Pairs
from depbench.core.parameters import Range
from depbench.core.validation import Array
from depbench.detectors.independence.ksg.neighbours import Variable, neighbour_counts
from depbench.registry.decorators import detector

_MAX_VECTOR_ROWS = 100_000  # In many dimensions every pair of rows must be compared.
_WIDEST_ROUNDING = 1e-5  # Of a standard deviation.
_FENCE = 6  # Times the deviation that nine in ten values keep to: 10 σ of normal data.
_EPS = float(np.finfo(float).eps)


def _variables(views: Array, k: int, rng: Generators) -> list[Variable | None]:
    """Bring each view to standard units and break its ties. A constant view becomes None."""
    _, n, dim = views.shape
    if n <= k:
        raise NotApplicable(f"ksg needs more rows than its k={k} neighbours, and there are {n}.")
    if dim > 1 and n > _MAX_VECTOR_ROWS:
        raise NotApplicable(
            f"ksg takes at most {_MAX_VECTOR_ROWS:,} rows of vectors, and there are {n:,}."
        )
    return [_variable(*each) for each in zip(views, rng, strict=True)]


def _variable(view: Array, rng: np.random.Generator) -> Variable | None:
    points, roundings, orders = np.zeros(view.shape), [], np.argsort(view.T)
    for raw, column, order in zip(view.T, points.T, orders, strict=True):
        if raw[order[0]] < raw[order[-1]]:
            line, rounding = _in_standard_units(raw[order])
            column[order] = line
            _spread_ties(column, order, line[1:] - line[:-1], rounding, rng)
            roundings.append(rounding)
    # Only ties have moved, and a stable sort is quick on what is nearly sorted.
    order = orders[0, np.argsort(points[orders[0], 0], kind="stable")]
    return Variable(points, order, max(roundings)) if roundings else None


def _in_standard_units(line: Array) -> tuple[Array, float]:
    """Divide sorted values by their standard deviation; also return their rounding error.

    Far outliers would shrink all the rest to a point. They count only as far as a fence, and lie
    beyond it by a logarithm; an increasing map leaves the mutual information as it was.
    """
    if max(-line[0], line[-1]) > 1e300:
        line = line / 4  # So that no difference overflows.
    median = line[len(line) // 2]
    offsets = line - median
    sizes = np.sort(np.abs(offsets))
    # Values that are tied with the median, if only but for rounding, say nothing of the spread.
    tied = min(sizes.searchsorted(4 * _EPS * abs(median), "right"), len(line) - 1)
    reach = sizes[tied + 9 * (len(line) - 1 - tied) // 10]
    fence = sizes[-1] if sizes[-1] / _FENCE <= reach else _FENCE * reach
    inner = offsets.clip(-fence, fence) / fence
    centred = inner - inner.sum() / len(line)
    deviation = math.sqrt(centred @ centred / len(line))
    if fence < sizes[-1]:
        inner *= 1 + (np.log(np.maximum(np.abs(offsets), fence)) - np.log(fence))
    rounding = 4 * _EPS * (abs(median) / fence + 1) / deviation
    return inner / deviation, min(rounding, _WIDEST_ROUNDING)


def _spread_ties(
    column: Array, order: Array, gaps: Array, rounding: float, rng: np.random.Generator
) -> None:
    """Scatter tied values, in place, up to a quarter of the way to the nearest other value.

    The original values can still be read off, so the mutual information stays as it was.
    """
    distinct = gaps > rounding
    if distinct.all() or not distinct.any():
        return
    value = np.concatenate([[0], np.cumsum(distinct)])
    sides = np.concatenate([[math.inf], gaps[distinct], [math.inf]])
    reach = np.minimum(sides[:-1], sides[1:]) / 4 * (np.bincount(value) > 1)
    column[order] += reach[value] * rng.uniform(-1, 1, len(column))[order]


@detector(task=["independence", "information"], prepare=_variables, min_n=4, max_n=10**7)
def ksg(
    x: list[Variable | None],
    y: list[Variable | None],
    pairs: Pairs,
    *,
    k: Annotated[int, Range(1, 100)] = 3,
) -> Array:
    """Mutual information in nats, from the k nearest neighbours.

    The first estimator of Kraskov, Stögbauer and Grassberger (2004), on standardised columns with
    far outliers drawn in. Takes vectors. Near 0, on either side, under independence; a constant
    scores 0. Ties are scattered at random. Time grows as n log n in few dimensions, n² in many.
    """
    n = pairs.orders.shape[1]
    digamma = scipy.special.digamma(np.arange(1.0, n + 1))
    scores = np.zeros(len(pairs.left))
    for pair, (i, j, order) in enumerate(pairs.each()):
        if (a := x[i]) and (b := y[j]):
            counts = neighbour_counts(a, b, order, k)
            joint, first, second = digamma[counts].sum(axis=1) / n
            scores[pair] = digamma[-1] + joint - first - second
    return scores
