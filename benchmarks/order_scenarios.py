"""Order scenarios that the two-channel model cannot express; benchmarks/auto.py runs them."""

from typing import Literal

import numpy as np
import scipy

import depbench as db
from depbench.scenarios.order.two_channel import two_channel


@db.scenario(task="order")
def power_law(
    rng: np.random.Generator, *, n: int = 100, dim: int = 60, decay: float = 1.0, deepest: int = 5
) -> db.Sample:
    """Component i has variance i**-decay; three, down to the ``deepest``, are correlated."""
    x, y = rng.normal(size=(2, n, dim))
    at, rho = [0, deepest // 2, deepest - 1], np.array([0.9, 0.85, 0.8])
    y[:, at] = rho * x[:, at] + np.sqrt(1 - rho**2) * y[:, at]
    sizes = np.arange(1, dim + 1) ** (-decay / 2)
    x, y = (view * sizes @ np.linalg.qr(rng.normal(size=(dim, dim))).Q for view in (x, y))
    return db.Sample(x, y, db.Truth(order=3))


@db.scenario(task="order")
def mixed_units(rng: np.random.Generator, *, decades: float = 6.0) -> db.Sample:
    """The default two-channel model, with a unit of its own for each column."""
    x, y, truth = two_channel.draw(rng).select(0)
    x, y = (view * 10 ** rng.uniform(0, decades, view.shape[1]) for view in (x, y))
    return db.Sample(x, y, db.Truth(order=truth.order))


@db.scenario(task="order")
def wild_noise(
    rng: np.random.Generator,
    *,
    n: int = 100,
    dim: int = 15,
    law: Literal["cauchy", "lognormal", "sparse"] = "cauchy",
) -> db.Sample:
    """Independent values, far from Gaussian."""
    shape = 2, n, dim
    match law:
        case "cauchy":
            x, y = rng.standard_cauchy(shape)
        case "lognormal":
            x, y = rng.lognormal(0, 1.5, shape)
        case "sparse":
            x, y = rng.binomial(1, 0.03, shape).astype(float)
    return db.Sample(x, y, db.Truth(order=0))


_LAWS = {
    "lognormal": lambda rng, z: np.exp(z),
    "pareto": lambda rng, z: scipy.special.ndtr(-z / z.std(axis=0)) ** -0.7,
    "counts": lambda rng, z: rng.poisson(np.exp(1 + z)),
    "sparse": lambda rng, z: rng.poisson(np.exp(z - 2)),
    "cut_off": lambda rng, z: np.maximum(z - 0.84 * z.std(axis=0), 0),
    "dropouts": lambda rng, z: np.exp(z) * (rng.random(z.shape) < 0.3),
}


@db.scenario(task="order")
def skewed(
    rng: np.random.Generator, *, law: str = "lognormal", n: int = 150, dim: int = 40
) -> db.Sample:
    """A law of 0 to 3 shared Gaussian factors, up to 3 of each table's own, and noise."""
    shared = rng.normal(size=(n, rng.integers(4)))

    def table() -> np.ndarray:
        factors = np.hstack([shared, rng.normal(size=(n, rng.integers(4)))])
        signal = 0.8 * factors @ rng.normal(size=(factors.shape[1], dim))
        return _LAWS[law](rng, signal + rng.normal(size=signal.shape))

    return db.Sample(table(), table(), db.Truth(order=shared.shape[1]))
