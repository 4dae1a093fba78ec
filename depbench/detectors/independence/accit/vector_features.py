"""Groups of features of all of a view's columns at once."""

import math
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.detectors.independence.accit.column_features import (
    Features,
    features_of,
    normal_score,
)
from depbench.detectors.independence.accit.levels import clipped
from depbench.numerics.jit import kernel
from depbench.numerics.ranks import ranked
from depbench.numerics.sums import dot

GROUPS = "values", "scores", "whitened", "sizes", "radius", "products", "quadratic"
MOST_PAIRS = 256  # Of a column of x with one of y, to be tried on their own.
_MOST_MULTIPLIED = 12  # The columns whose products are features.
_MOST_CROSSED = 8  # The leading components whose products are features.
_EMPTY = 1e-10


class Group(NamedTuple):
    features: Array
    """Shape (count, n). Each has mean 0 and variance 1."""
    rank: float
    """Their effective number, which correlation among them lowers."""
    together: float
    """How much they rest on a few rows."""
    alone: float
    """How much one of them does, on average."""


class Vector(NamedTuple):
    """The features of one view."""

    dim: int
    groups: tuple[Group, ...]
    """In the order of `GROUPS`."""
    columns: Features
    """Those of the first principal component, and then of each column if there are few."""


def vector_of(view: Array) -> Vector:
    """Make a view's features from ranks and clipped values, so that no unit or outlier rules."""
    (n, dim), ranks = view.shape, ranked(view[None])
    raw = _scores_values_cosines(
        clipped(np.array(view.T, np.float64, order="C"), ranks.order), *ranks[1:]
    )
    scores, values = _group(raw[0]), _group(raw[1])
    axes, spread, _ = np.linalg.svd(scores.features, full_matrices=False)
    leading = axes.T[: min(np.count_nonzero(spread > 1e-6 * spread[:1]), max(n // 4, 1))]
    # Each rises with most of its columns, whichever sign the decomposition gave it.
    whitened = _group(leading @ scores.features * np.copysign(1, leading.sum(1, keepdims=True)))
    sizes = _group(np.abs(values.features))
    radius = _group(np.sqrt(np.square(values.features).sum(axis=0, keepdims=True)))
    products = _group(_products(raw[2, : dim if dim <= _MOST_MULTIPLIED else 0], 1))
    quadratic = _group(_products(whitened.features[:_MOST_CROSSED], 0))
    groups = values, scores, whitened, sizes, radius, products, quadratic
    # Rounded, so that rows which are equal stay tied.
    component = whitened.features[:1].sum(axis=0).round(9) if dim > 1 else view[:, 0]
    columns = np.vstack([component, view.T[: dim * (dim <= MOST_PAIRS)]])
    return Vector(dim, groups, features_of(columns))


def _group(rows: Array) -> Group:
    """Standardise these features, in place, and drop the constant ones."""
    count, *measures = _standardise(rows)
    return Group(rows[:count], *measures)


@kernel
def _scores_values_cosines(columns: Array, below: Array, upto: Array) -> Array:
    """Return each column's normal scores, its clipped values, and its centred cosine of rank."""
    (dim, n), made = columns.shape, np.empty((3, *columns.shape))
    # A mean rank is a multiple of one half, so the columns share these.
    scores, cosines, known = np.empty(2 * n), np.empty(2 * n), np.zeros(2 * n, np.bool_)
    for c in range(dim):
        values, total = columns[c], 0.0
        for i in range(n):
            k = below[c, i] + upto[c, i]
            if not known[k]:
                scores[k], cosines[k] = normal_score(k / (2 * n)), math.cos(math.pi * k / (2 * n))
                known[k] = True
            made[0, c, i], made[1, c, i], made[2, c, i] = scores[k], values[i], cosines[k]
            total += cosines[k]
        for i in range(n):
            made[2, c, i] -= total / n
    return made


@kernel
def _products(rows: Array, offset: int) -> Array:
    """Multiply every two features, and with an offset of 0 also each by itself."""
    (count, n), made = rows.shape, 0
    products = np.empty((count * (count + 1) // 2, n))
    for first in range(count):
        for second in range(first + offset, count):
            for i in range(n):
                products[made, i] = rows[first, i] * rows[second, i]
            made += 1
    return products[:made]


@kernel(fastmath={"reassoc", "contract"})
def _standardise(rows: Array) -> tuple[int, float, float, float]:
    """Move the rows that vary to the front, standardised. Return their count, and a `Group`'s."""
    n, count, alone = rows.shape[1], 0, 0.0
    excess = np.zeros(n)
    for k in range(len(rows)):
        mean, variance = 0.0, 0.0
        for i in range(n):
            mean += rows[k, i] * (1 / n)
        for i in range(n):
            variance += (rows[k, i] - mean) ** 2 * (1 / n)
        if variance > _EMPTY**2:
            scale = 1 / math.sqrt(variance)
            for i in range(n):
                unit = rows[k, i] = (rows[k, i] - mean) * scale
                excess[i] += unit * unit - 1
                alone += (unit * unit - 1) ** 2
            for i in range(n if count < k else 0):
                rows[count, i] = rows[k, i]
            count += 1
    if count == 0:
        return 0, 0.0, 0.0, 0.0
    # Satterthwaite's tr(C)² / tr(C²), for the features' correlation matrix C.
    kept = rows[:count]
    gram = np.dot(kept, kept.T) if count <= n else np.dot(kept.T, kept)
    rank = (count * n) ** 2 / dot(gram.ravel(), gram.ravel())
    return count, rank, rank * dot(excess, excess) / (count * count * n), alone / (count * n)
