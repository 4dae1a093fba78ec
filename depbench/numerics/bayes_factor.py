"""Evidence that two sets of weighted principal components share one more correlated direction.

Write h_j(a) for the coefficient of z**j in the product of (1 - z a_i)**(-β/2). If the sets are
independent, with weights v and w, the squared singular values σ² of their weighted coherence give

    R_j = h_j(σ²) h_j(1, ..., 1) / (h_j(v) h_j(w))

a mean of 1 at every degree j, where there are as many ones as samples. R_j is the likelihood ratio
for a correlation ρ with ρ² / (1 - ρ²) near 2j / (β samples), so its average is a Bayes factor.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from depbench.numerics import Array
from depbench.numerics.cca import svd
from depbench.numerics.jit import kernel

_DEGREE_RATIO = 1.4
_LARGEST_ODDS = 50  # The largest ρ² / (1 - ρ²) in the prior: ρ = 0.99.
_WEAK_SHARE = 0.15
_TINY = 1e-30


def log_factors(coherence: Array, v: Array, w: Array, samples: int, beta: int) -> Iterator[float]:
    """The log Bayes factor for a first correlated pair, then for a second given the first, ...

    The positive weights v and w, largest first, belong to the leading rows and columns.
    """
    weighted = np.sqrt(v)[:, None] * coherence[: len(v), : len(w)] * np.sqrt(w)
    left, values, right = svd(weighted)
    squares = np.maximum(values**2, _TINY)
    used_v, used_w = v @ np.abs(left) ** 2, np.abs(right) ** 2 @ w
    for found in range(len(squares)):
        yield _log_factor(squares[found:], v, w, *_degrees(samples - found, beta), beta / 2)
        v, w = _without(v, used_v[found]), _without(w, used_w[found])


@lru_cache(maxsize=1024)
def _degrees(samples: int, beta: int) -> tuple[Array, Array]:
    """The degrees j, and the log of each one's prior probability times h_j(1, ..., 1).

    Most of the prior is uniform in ρ². The rest is uniform in ln ρ, for the weak correlations that
    only long data can show.
    """
    half = beta * samples / 2
    j = _DEGREE_RATIO ** np.arange(math.log(_LARGEST_ODDS * half, _DEGREE_RATIO))
    unexplained = half / (half + j)
    strong, weak = unexplained * (1 - unexplained), unexplained
    prior = (1 - _WEAK_SHARE) * strong / strong.sum() + _WEAK_SHARE * weak / weak.sum()
    # The same saddle point as in _add_log_coefficients, where equal values give it in closed form.
    ones = j * np.log1p(half / j) + (half - 0.5) * np.log1p(j / half) - np.log(j) / 2
    return j, np.log(prior) + ones


@kernel
def _log_factor(
    squares: Array, v: Array, w: Array, degrees: Array, offsets: Array, power: float
) -> float:
    terms = offsets.copy()
    _add_log_coefficients(terms, 1.0, squares, degrees, power)
    _add_log_coefficients(terms, -1.0, v, degrees, power)
    _add_log_coefficients(terms, -1.0, w, degrees, power)
    largest, total = -math.inf, 0.0
    for term in terms:
        largest = max(largest, term)
    for term in terms:
        total += math.exp(term - largest)
    return largest + math.log(total)


@kernel(fastmath={"reassoc", "contract"})
def _add_log_coefficients(
    terms: Array, sign: float, values: Array, degrees: Array, power: float
) -> None:
    """Add sign × ln(√(2π) h_j(values)) for each degree, by the saddle-point approximation.

    The saddle is at 1 / z = values[0] + gap. Newton's steps approach it from below, and each
    degree starts from the solution for the next larger.
    """
    gap = power * values[0] / degrees[-1]
    for k in range(len(degrees) - 1, -1, -1):
        for _ in range(50):
            mean = slope = 0.0
            for i in range(len(values)):
                inverse = 1 / (gap + (values[0] - values[i]))
                mean += power * values[i] * inverse
                slope += power * values[i] * inverse * inverse
            if mean < 1.001 * degrees[k]:
                break
            gap += mean * (mean / degrees[k] - 1) / slope
        z = 1 / (values[0] + gap)
        logs, product = 0.0, 1.0
        for i in range(len(values)):
            product *= (gap + (values[0] - values[i])) * z
            if product < 1e-200:
                logs, product = logs + math.log(product), 1.0
        logs += math.log(product)
        terms[k] -= sign * (power * logs + degrees[k] * math.log(z) + math.log(slope / z) / 2)


@kernel
def _without(weights: Array, used: float) -> Array:
    """The weights that are left once a direction of weight ``used`` is taken out.

    Its two neighbours merge into one. That keeps the sum and the interlacing of the exact answer,
    which would need an eigendecomposition.
    """
    left = np.empty(len(weights) - 1)
    for i in range(len(left)):
        upper, lower = weights[i], weights[i + 1]
        left[i] = lower + (upper - min(max(used, lower), upper))
    return left
