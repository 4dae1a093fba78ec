"""The one quantity on each side that shows the dependence of two variables best."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.sample import Levels
from depbench.core.validation import Array
from depbench.inference.description.bins import binned
from depbench.inference.description.forms import describe_pairs
from depbench.numerics.normal_scores import normal_scores

_MOST_ROWS, _MOST_COLUMNS, _MOST_MULTIPLIED, _MOST_NAMED = 20_000, 150, 12, 4
_JOINT = 0.85  # What a sum or a product shows counts for less, since a column is easier to read.


class Quantity(NamedTuple):
    """A column, or a number made from several."""

    name: str
    values: Array
    levels: Levels | None = None
    column: int | None = None
    """Its place in the variable, if it is one of the columns."""

    @property
    def unordered(self) -> bool:
        return self.levels is not None and not self.levels.ordered


def columns_of(
    view: Array, names: Sequence[str], levels: Sequence[Levels | None] = ()
) -> list[Quantity]:
    """A complex column gives its real and its imaginary part."""
    if np.iscomplexobj(view):
        parts = {"real": view.real, "imaginary": view.imag}
        return [
            Quantity(f"the {part} part of {name}", values[:, k])
            for k, name in enumerate(names)
            for part, values in parts.items()
        ]
    return [
        Quantity(name, view[:, k], levels[k] if levels else None, k) for k, name in enumerate(names)
    ]


def clearest(x: list[Quantity], y: list[Quantity]) -> tuple[Quantity, Quantity]:
    """Of the columns, their products, their distance from the centre and their weighted sums.

    The pair with the most evidence wins, after a price for the number of its kind that were tried.
    """
    if len(x) == len(y) == 1:
        return x[0], y[0]
    n = len(x[0].values)
    rows = np.random.default_rng(0).permutation(n)[:_MOST_ROWS]
    numbers = [[q for q in side if not q.unordered and np.ptp(q.values / 2)] for side in (x, y)]
    first, second = map(_scores, numbers) if all(numbers) else (np.empty((n, 0)),) * 2
    left, right = _kinds(x, numbers[0], first, second), _kinds(y, numbers[1], second, first)
    choices = [
        _best_pair(one, other, rows, 2 * math.log(len(one) * len(other)))
        for one, other in itertools.product(left, right)
    ]
    if 2 < (width := first.shape[1] + second.shape[1]) <= n / 4:
        u, v = _canonical_weights(first, second)
        sums = [_weighted(numbers[0], first, u)], [_weighted(numbers[1], second, v)]
        choices.append(_best_pair(*sums, rows, (width - 2) * max(math.log(n) / 2, 3)))
    return max(choices, key=lambda each: each[0])[1:]


def _kinds(
    columns: list[Quantity], numbers: list[Quantity], scores: Array, others: Array
) -> list[list[Quantity]]:
    if len(numbers) > _MOST_COLUMNS and scores.size:
        linked = np.argsort(-np.abs(scores.T @ others).max(axis=1))[:_MOST_COLUMNS]
        columns = [numbers[k] for k in linked] + [each for each in columns if each.unordered]
    if scores.shape[1] < 2:
        return [columns]
    size = f"the distance of ({listed([each.name for each in numbers])}) from the centre"
    axis = np.linalg.svd(scores[:_MOST_ROWS], full_matrices=False)[2][0]
    joint = [Quantity(size, np.linalg.norm(scores, axis=1)), _weighted(numbers, scores, axis)]
    pairs = itertools.combinations(range(len(numbers) * (len(numbers) <= _MOST_MULTIPLIED)), 2)
    products = [
        Quantity(
            f"the centred product of {numbers[i].name} and {numbers[j].name}",
            scores[:, i] * scores[:, j],
        )
        for i, j in pairs
        if len(scores) <= 10 * _MOST_ROWS
    ]
    return [each for each in (columns, joint, products) if each]


def _best_pair(
    x: list[Quantity], y: list[Quantity], rows: Array, price: float
) -> tuple[float, Quantity, Quantity]:
    both = x + y
    columns = binned(np.array([q.values[rows] for q in both]), [q.unordered for q in both])
    a, b = np.indices((len(x), len(y))).reshape(2, -1)
    found = describe_pairs(columns, a, b + len(x), np.full(len(a), len(a) < 1000))
    best = np.lexsort((found["strength"], found["evidence"]))[-1]
    first, second = x[a[best]], y[b[best]]
    share = _JOINT if None in (first.column, second.column) else 1
    return share * found["evidence"][best] - price, first, second


def _scores(columns: list[Quantity]) -> Array:
    """Normal scores, of shape (n, columns), so that no unit or outlier rules."""
    return scipy.stats.zscore(normal_scores(np.column_stack([each.values for each in columns])))


def _canonical_weights(x: Array, y: Array) -> tuple[Array, Array]:
    """With a slight ridge, which shares a weight among columns that repeat each other."""
    roots = [
        np.linalg.inv(np.linalg.cholesky(k.T @ k / len(k) + 1e-3 * np.eye(k.shape[1])))
        for k in (x, y)
    ]
    u, _, v = np.linalg.svd(roots[0] @ x.T @ y @ roots[1].T)
    return roots[0].T @ u[:, 0], roots[1].T @ v[0]


def _weighted(columns: list[Quantity], scores: Array, weights: Array) -> Quantity:
    """Named by its heaviest terms, with their signs. The heaviest is added."""
    if len(columns) == 1:
        return columns[0]
    weights = weights / weights[np.abs(weights).argmax()]
    heavy = sorted(k for k in np.argsort(-np.abs(weights))[:_MOST_NAMED] if abs(weights[k]) > 0.25)
    terms = " ".join(f"{'-+'[int(weights[k] > 0)]} {columns[k].name}" for k in heavy)
    name = f"a weighted sum ({terms.removeprefix('+ ')}{' …' * (len(heavy) < len(columns))})"
    return Quantity(name, (scores @ weights).round(9))  # Equal rows stay tied.


def listed(names: list[str]) -> str:
    return ", ".join(names if len(names) <= _MOST_NAMED else [names[0], "…", names[-1]])
