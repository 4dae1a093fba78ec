"""Pairs of series. Under the null each keeps its own memory, which misleads a free shuffle."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
import scipy

from depbench.core.parameters import Correlation, NonNegative, Range, Rows
from depbench.core.sample import Sample, Truth
from depbench.core.validation import Array
from depbench.numerics.laws import autoregression, correlated_normals
from depbench.registry.decorators import scenario

Process = Literal["ar", "walk", "trend", "season", "price", "long_memory", "counts"]
Memory = Annotated[float, Range(-1, 1, strict=True)]
_SERIES = Truth(series=True)  # For pictures. The rows have no times, so a test must find it out.


@scenario(name="series.shocks")
def shocks(
    rng: np.random.Generator,
    trials: int,
    *,
    process: Process = "ar",
    rho: Correlation = 0.25,
    memory: Memory = 0.9,
    n: Rows = 200,
) -> Sample:
    """Two series of one kind, driven by shocks of correlation ``rho``.

    ``ar`` is an autoregression whose coefficient is ``memory``; ``trend`` and ``season`` add a line
    or a cycle of 12 rows to it, and ``counts`` rounds its exponential. ``walk`` sums the shocks,
    ``price`` grows by 3% of each, and ``long_memory`` is their fractional sum of order 0.4.
    """
    steps = np.arange(n)[:, None]

    def ar(shocks: Array) -> Array:
        return autoregression(shocks, memory)

    def season(shocks: Array) -> Array:
        return ar(shocks) + 2 * np.sin(2 * np.pi * (steps / 12 + rng.random((trials, 1, 1))))

    def long_memory(shocks: Array) -> Array:
        weights = np.cumprod(np.r_[1, (steps[1:, 0] - 0.6) / steps[1:, 0]])
        return scipy.signal.fftconvolve(shocks, weights[None, :, None], axes=1)[:, :n]

    processes: dict[Process, Callable[[Array], Array]] = {
        "ar": ar,
        "walk": lambda shocks: shocks.cumsum(1),
        "trend": lambda shocks: ar(shocks) + 4 * steps / n,
        "season": season,
        "price": lambda shocks: 100 * np.exp(0.03 * shocks.cumsum(1) + steps / n),
        "long_memory": long_memory,
        "counts": lambda shocks: np.round(4 * np.exp(ar(shocks))),
    }
    return Sample(*map(processes[process], correlated_normals(rng, (trials, n, 1), rho)), _SERIES)


@scenario(name="series.bowl")
def bowl(
    rng: np.random.Generator,
    trials: int,
    *,
    strength: NonNegative = 0.5,
    memory: Memory = 0.9,
    n: Rows = 200,
) -> Sample:
    """y is ``strength`` × x² plus noise, and both x and the noise are autoregressions."""
    x, noise = autoregression(rng.standard_normal((2, trials, n, 1)), memory)
    return Sample(x, strength * x**2 + noise, _SERIES)


@scenario(name="series.volatility")
def volatility(
    rng: np.random.Generator,
    trials: int,
    *,
    strength: NonNegative = 0.6,
    memory: Memory = 0.9,
    n: Rows = 200,
) -> Sample:
    """Two uncorrelated series whose spread swells and fades together, as that of returns does."""
    level, x, y = rng.standard_normal((3, trials, n, 1))
    spread = np.exp(strength * autoregression(level, memory))
    return Sample(spread * x, spread * y, _SERIES)
