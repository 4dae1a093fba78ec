"""The evidence of dependence in what blocks of correlations measure."""

import math
from typing import Any

import numpy as np

from depbench.core.validation import Array
from depbench.detectors.independence.accit.blocks import LEADING, PEAK, prior
from depbench.detectors.independence.accit.column_features import Features
from depbench.numerics.jit import interpreted, kernel


def pooled(x: Features, y: Features, left: Array, right: Array, measures: Array) -> Array:
    """Return ln(1 + the Bayes factor averaged over the prior) for each pair of columns.

    ``measures`` has a column for each pair and a row for each block. Any further rows hold terms
    that are ready.
    """
    if (left == left[0]).all() and (right == right[0]).all():  # Permutations share the rest.
        left, right = left[:1], right[:1]
    # Each pair has its own product and sums, so that its last digit does not depend on the batch.
    traits, slopes = np.hstack([x.traits[left], y.traits[right]]), prior(x.n).slopes
    logs = (traits[:, None] @ slopes[:, 1:].T)[:, 0] + slopes[:, 0]
    logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
    terms, count = np.empty(measures.shape[::-1]), len(slopes)
    np.add(log_bayes_factors(x, y, left, right, measures[:count]).T, logs, terms[:, :count])
    terms[:, count:] = measures[count:].T
    return pool_terms(terms)


def pool_terms(terms: Array) -> Array:
    """Return ln(1 + the sum of exp(terms)) for each row: 0 when there is no evidence at all.

    A term is ln(weight × Bayes factor).
    """
    largest = terms.max(axis=1, initial=0.0)
    total = np.exp(terms - largest[:, None]).sum(axis=1)
    return np.asarray(largest + np.log1p(total + np.expm1(-largest)))


def log_bayes_factors(
    x: Features, y: Features, left: Array, right: Array, measures: Array
) -> Array:
    """Return each block's log Bayes factor for each pair, from what the block measures."""
    sides = prior(x.n).sides
    constants = np.empty((3, len(sides), len(left)))
    _fill_constants(x.spans, y.spans, left, right, sides, x.n, constants)
    return np.asarray(interpreted(log_bayes_factor)(measures, *constants))


@kernel
def _fill_constants(
    x: Array, y: Array, left: Array, right: Array, sides: Array, n: int, out: Array
) -> None:
    """Write the three `bayes_constants` of each block and pair."""
    for b in range(len(sides)):
        i, j, kind = sides[b, 0], sides[b, 1], sides[b, 2]
        x_count, y_count, slope, power, offset = -1.0, -1.0, 0.0, 0.0, 0.0
        for t in range(len(left)):
            first, second = x[left[t], i, 0], y[right[t], j, 0]
            if first != x_count or second != y_count:  # Most columns have all their features.
                x_count, y_count = first, second
                if first and second and kind == PEAK:
                    first, second = 2.0, 1.0
                elif first and second and kind == LEADING:
                    # Two directions are fitted. The factor allows for their choice among many.
                    first, second = min(1.5 * (first + second) - 1, n - 2.0), 1.0
                slope, power, offset = bayes_constants(first, second, n, 0.0)
            scale = 1 / inflation(x[left[t], i, 1] * y[right[t], j, 1], n)
            out[0, b, t], out[1, b, t], out[2, b, t] = slope, power * scale, offset * scale


@kernel
def bayes_constants(
    first: float, second: float, n: int, unevenness: float
) -> tuple[float, float, float]:
    """Return the slope, power and offset of the Bayes factor of a block of this many features.

    It is that of regressing the fewer features on the more, under Zellner's prior with g set to the
    signal that such a block could just detect. See `log_bayes_factor`.

    Features that rest on a few rows give chance a longer tail. So the log is divided by how much
    that inflates the block's variance, which the product of the two sides' ``unevenness`` gives.
    """
    fewer, free = min(first, second), 1 - max(first, second) / (n - 1)
    if fewer == 0 or free < 1e-9:  # The fit is the same for every order of the rows.
        return 0.0, 0.0, -np.inf
    entries = first * second
    g = (4 + 2.5 * math.sqrt(2 * entries / max(free, 0.05))) / entries
    scale = 0.5 / inflation(unevenness, n)
    return g / (1 + g) / fewer, scale * (n - 1) * fewer, -scale * entries * math.log1p(g)


@kernel
def inflation(unevenness: float, n: int) -> float:
    """Return what `bayes_constants` divides a log Bayes factor by."""
    return 1 + unevenness / (2 * n)


@kernel
def log_bayes_factor(squares: Any, slope: Any, power: Any, offset: Any) -> Any:
    """Return a block's log Bayes factor, from its sum of squared correlations and its constants."""
    return offset - power * math.log(1 - slope * squares)
