"""Mutual information from nearest neighbours."""

import math
from typing import Annotated, NamedTuple

import numpy as np
import scipy

from depbench.core.decorators import detector
from depbench.core.detector import Generators, Pairs
from depbench.core.errors import NotApplicable
from depbench.core.parameters import Range
from depbench.core.validation import Array
from depbench.numerics.neighbours import Cloud, neighbour_counts
from depbench.numerics.scaling import standardised

_MAX_VECTOR_ROWS = 100_000  # In many dimensions every pair of rows must be compared.
_WIDEST_ROUNDING = 1e-5  # Of a standard deviation.


class Variable(NamedTuple):
    cloud: Cloud
    rounding: float
    """Distances that differ by less than this may have been equal before rounding."""


def _variables(views: Array, k: int, rng: Generators) -> list[Variable | None]:
    """Each view in standard units and free of ties; None for a constant."""
    _, n, dim = views.shape
    if n <= k:
        raise NotApplicable(f"ksg needs more rows than its k={k} neighbours, and there are {n}.")
    if dim > 1 and n > _MAX_VECTOR_ROWS:
        raise NotApplicable(
            f"ksg takes at most {_MAX_VECTOR_ROWS:,} rows of vectors, and there are {n:,}."
        )
    return [_variable(*each) for each in zip(views, standardised(views), rng, strict=True)]


def _variable(raw: Array, points: Array, rng: np.random.Generator) -> Variable | None:
    roundings = []
    for original, column in zip(raw.T, points.T, strict=True):
        low, high = original.argmin(), original.argmax()
        if span := column[high] - column[low]:
            ends = np.array([original[low], original[high]])
            ends /= np.abs(ends).max()
            relative = 4 * np.finfo(float).eps / (ends[1] - ends[0])
            roundings.append(min(relative * span, _WIDEST_ROUNDING))
            _spread_ties(column, roundings[-1], rng)
    return Variable(Cloud(points), max(roundings)) if roundings else None


def _spread_ties(column: Array, rounding: float, rng: np.random.Generator) -> None:
    """Scatter tied values, in place, up to a quarter of the way to the nearest other value.

    The original values can still be read off, so the mutual information stays as it was.
    """
    order = np.argsort(column)
    gaps = np.diff(column[order])
    distinct = gaps > rounding
    if distinct.all() or not distinct.any():
        return
    value = np.concatenate([[0], np.cumsum(distinct)])
    sides = np.concatenate([[math.inf], gaps[distinct], [math.inf]])
    reach = np.minimum(sides[:-1], sides[1:]) / 4 * (np.bincount(value) > 1)
    column[order] += reach[value] * rng.uniform(-1, 1, len(column))[order]


@detector(prepare=_variables, min_n=4, max_n=10**7)
def ksg(
    x: list[Variable | None],
    y: list[Variable | None],
    pairs: Pairs,
    *,
    k: Annotated[int, Range(1, 100)] = 3,
) -> Array:
    """Mutual information in nats, from the k nearest neighbours.

    The first estimator of Kraskov, Stögbauer and Grassberger (2004), on standardised columns. Takes
    vectors. Near 0, on either side, under independence; a constant scores 0. Tied values are
    scattered at random. Time grows as n log n in few dimensions, and as n² in many.
    """
    n = pairs.orders.shape[1]
    digamma = scipy.special.digamma(np.arange(1.0, n + 1))
    scores = np.zeros(len(pairs.left))
    for pair, (left, right) in enumerate(zip(pairs.left, pairs.right, strict=True)):
        if (a := x[left]) and (b := y[right]):
            order = pairs.orders[pair % len(pairs.orders)]
            counts = neighbour_counts(a.cloud, b.cloud, order, k, a.rounding + b.rounding)
            joint, first, second = digamma[counts].sum(axis=1) / n
            scores[pair] = digamma[-1] + joint - first - second
    return scores
