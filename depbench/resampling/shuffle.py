"""The free shuffle: the null scheme for rows that are independent."""

import math
from functools import partial
from typing import Any

import numpy as np

from depbench.core.null_scheme import Null, Resamples
from depbench.core.sample import Sample
from depbench.core.validation import Array
from depbench.numerics.jit import kernel
from depbench.registry.decorators import null_scheme

INDEPENDENT_ROWS = "the rows are independent"
IF_INDEPENDENT = 'If the rows are independent, say so with sampling="independent".'


@null_scheme
def independent(sample: Sample, resamples: int | None = None) -> Null:
    """Permute the rows freely. Exact if the rows of x, or of y, are exchangeable."""
    return Null(INDEPENDENT_ROWS, [free_shuffles(sample, resamples)])


def free_shuffles(sample: Sample, resamples: int | None = None) -> Resamples:
    """Random orders of the rows; or all of them, if ``resamples`` are enough for that."""
    n = sample.n
    if resamples and (others := math.factorial(min(n, 20)) - 1) <= resamples:
        return Resamples(sample, partial(_listed_orders, n), total=others, exchangeable=True)
    return Resamples(sample, partial(random_orders, n), exchangeable=True)


def random_orders(n: int, seed: int, start: int, count: int) -> Array:
    """Permutations ``start``, ``start + 1``, ... of n things, from the stream of a seed."""
    orders = np.empty((count, n), dtype=np.int64)
    _shuffle(orders, seed, start)
    return orders


def _listed_orders(n: int, seed: int, start: int, count: int) -> Array:
    """In dictionary order after the identity, decoded from their numbers' factorial digits."""
    numbers = np.arange(start + 1, start + count + 1)[:, None]
    orders = numbers // [math.factorial(k) for k in reversed(range(n))] % np.arange(n, 0, -1)
    for place in reversed(range(n - 1)):
        orders[:, place + 1 :] += orders[:, place + 1 :] >= orders[:, place, None]
    return orders


@kernel
def _shuffle(orders: Array, seed: int, start: int) -> None:
    """Fill row t with permutation number ``start + t``: Fisher-Yates, driven by SplitMix64.

    NumPy's own shuffle takes longer than a fast detector does to score the result.
    """
    gamma = np.uint64(0x9E3779B97F4A7C15)
    for t in range(len(orders)):
        order = orders[t]
        state = mix(mix(np.uint64(seed)) + np.uint64(start + t) * gamma)
        for i in range(len(order)):
            state += gamma
            # 53 random bits, so the bias of scaling them to 0, ..., i is below n / 2**53.
            j = np.uint64(np.int64(np.int64(mix(state) >> np.uint64(11)) * 2.0**-53 * (i + 1)))
            order[i] = order[j]
            order[j] = i


@kernel
def mix(z: Any) -> Any:
    """SplitMix64's scrambling of a 64-bit state."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))
