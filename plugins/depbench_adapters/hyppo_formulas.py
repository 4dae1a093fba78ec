"""The formulas of hyppo's twenty simulations, so that the suites run without that package.

Each takes its random numbers in hyppo's order, and so gives hyppo's sample to the last bit. That
is why a few draw numbers which they do not use.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import depbench as db
from depbench_adapters.peers import Array

Pair = tuple[Array, Array]


@dataclass(frozen=True)
class Draws:
    """The random numbers of one sample of ``n`` rows and ``dim`` columns."""

    random: np.random.RandomState
    n: int
    dim: int
    noisy: bool

    def uniform(self, low: float = -1, high: float = 1) -> Array:
        return self.random.uniform(low, high, (self.n, self.dim))

    def normal(self) -> Array:
        return self.random.standard_normal((self.n, self.dim))

    def coins(self) -> Array:
        return self.random.binomial(1, 0.5, (self.n, self.dim))

    def noise(self, scale: float) -> Array:
        return scale * self.noisy * self.column.normal()

    def weighted_sum(self, x: Array) -> Array:
        return x @ (1 / np.arange(1, self.dim + 1)[:, None])

    @property
    def column(self) -> "Draws":
        return replace(self, dim=1)

    @property
    def noisy_if_wide(self) -> "Draws":
        return replace(self, noisy=self.noisy or self.dim > 1)


def _curve(
    f: Callable[[Array], Array], noise: float, low: float = -1, high: float = 1
) -> Callable[[Draws], Pair]:
    def formula(draw: Draws) -> Pair:
        x = draw.uniform(low, high)
        return x, f(draw.weighted_sum(x)) + draw.noise(noise)

    return formula


def _cubic(total: Array) -> Array:
    t = total - 1 / 3
    return 128 * t**3 + 48 * t**2 - 12 * t**3  # hyppo cubes the last term too.


def _joint_normal(draw: Draws) -> Pair:
    if (dim := draw.dim) > 10:
        raise db.InputError(f"hyppo.joint_normal takes at most 10 columns, and dim={dim}.")
    across = np.full((dim, dim), 1 / (2 * dim))
    covariance = np.block([[np.eye(dim), across], [across, np.eye(dim)]])
    noise = draw.noise(0.5)
    both = draw.random.multivariate_normal(np.zeros(2 * dim), covariance, draw.n)
    return both[:, :dim], both[:, dim:] + noise


def _step(draw: Draws) -> Pair:
    return _curve(lambda t: t > 0, 1)(draw.noisy_if_wide)


def _w_shaped(draw: Draws) -> Pair:
    x, jitter = draw.uniform(), draw.weighted_sum(draw.uniform(0, 1)) / 500
    return x, 4 * ((draw.weighted_sum(x) ** 2 - 0.5) ** 2 + jitter) + draw.noise(0.5)


def _on_sphere(angles: Array) -> Array:
    """Spherical coordinates, without the one that is the sine of the first angle."""
    points = np.cumprod(np.cos(angles), axis=1)
    points[:, :-1] *= np.sin(angles[:, 1:])
    return points


def _spiral(draw: Draws) -> Pair:
    radius = draw.column.uniform(0, 5)
    x = radius * _on_sphere(np.repeat(radius * np.pi, draw.dim, axis=1))
    return x, radius * np.sin(radius * np.pi) + draw.noisy_if_wide.noise(0.4 * draw.dim)


def _uncorrelated_bernoulli(draw: Draws) -> Pair:
    sign = 2 * draw.column.coins() - 1
    x = 0.5 * draw.noisy * draw.normal() + draw.coins()
    return x, sign * draw.weighted_sum(x) + draw.noise(0.5)


def _logarithmic(draw: Draws) -> Pair:
    x = draw.normal()
    return x, np.log(x**2) + draw.noise(3)


def _sine(frequency: float, noise: float, draw: Draws) -> Pair:
    x = draw.uniform()
    if draw.noisy_if_wide.noisy:
        x += 0.02 * draw.dim * draw.normal()
    return x, np.sin(frequency * x) + draw.noise(noise)


def _turned_square(angle: float, draw: Draws) -> Pair:
    u, v, noise = draw.uniform(), draw.uniform(), 0.05 * draw.dim * draw.noisy * draw.normal()
    return u * np.cos(angle) + v * np.sin(angle) + noise, v * np.cos(angle) - u * np.sin(angle)


def _two_parabolas(draw: Draws) -> Pair:
    x, side = draw.uniform(), draw.column.coins() - 0.5
    return x, side * (draw.weighted_sum(x) ** 2 + 2 * draw.noisy * draw.uniform(0, 1))


def _ellipse(width: float, draw: Draws) -> Pair:
    _, angles = draw.uniform(), np.pi * draw.uniform()
    x = width * _on_sphere(angles) + 0.4 * draw.noisy_if_wide.noisy * width * draw.normal()
    return x, np.repeat(np.sin(angles[:, :1]), draw.dim, axis=1)


def _multiplicative_noise(draw: Draws) -> Pair:
    x = draw.normal()
    return x, x * draw.normal()


def _multimodal_independence(draw: Draws) -> Pair:
    u, v = draw.normal(), draw.normal()
    return u / 3 + 2 * draw.coins() - 1, v / 3 + 2 * draw.coins() - 1


SIMULATIONS: dict[str, tuple[str, Callable[[Draws], Pair]]] = {
    "linear": ("a line", _curve(lambda t: t, 1)),
    "exponential": ("an exponential curve", _curve(np.exp, 10, low=0, high=3)),
    "cubic": ("a cubic curve", _curve(_cubic, 80)),
    "joint_normal": ("a Gaussian pair", _joint_normal),
    "step": ("a step", _step),
    "quadratic": ("a parabola", _curve(np.square, 0.5)),
    "w_shaped": ("a W", _w_shaped),
    "spiral": ("a spiral", _spiral),
    "uncorrelated_bernoulli": ("a binary x, and y = ±x", _uncorrelated_bernoulli),
    "logarithmic": ("the logarithm of x²", _logarithmic),
    "fourth_root": ("the fourth root of |x|", _curve(lambda t: abs(t) ** 0.25, 0.25)),
    "sin_four_pi": ("four periods of a sine", partial(_sine, 4 * np.pi, 1)),
    "sin_sixteen_pi": ("sixteen periods of a sine", partial(_sine, 16 * np.pi, 0.5)),
    "square": ("a tilted square", partial(_turned_square, -np.pi / 8)),
    "two_parabolas": ("two mirrored parabolas", _two_parabolas),
    "circle": ("a circle", partial(_ellipse, 1)),
    "ellipse": ("an ellipse", partial(_ellipse, 5)),
    "diamond": ("a diamond", partial(_turned_square, -np.pi / 4)),
    "multiplicative_noise": ("x times Gaussian noise", _multiplicative_noise),
    "multimodal_independence": (
        "four clusters, with x and y independent",
        _multimodal_independence,
    ),
}
"""Each simulation's shape in words, and its formula."""
