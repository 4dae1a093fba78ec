"""The law of the largest squared canonical correlation between independent Gaussian sets.

The sets have p and q columns and ``samples`` > p + q rows. ``beta`` is 1 if they are real, else 2.
"""

from typing import Any

import numpy as np
import scipy

from depbench.numerics import Array
from depbench.numerics.eigen import tridiagonal_eigenvalues

# Shape, scale and shift of the gamma law that stands in for Tracy and Widom's (Chiani 2014).
_GAMMA = {1: (46.446, 0.186054, 9.84801), 2: (79.6595, 0.101037, 9.81961)}


def tracy_widom_quantile(level: Any, beta: int) -> Any:
    shape, scale, shift = _GAMMA[beta]
    return scale * scipy.special.gammaincinv(shape, level) - shift


def largest_root(z: Any, p: Any, q: Any, samples: Any, beta: int) -> Any:
    """The squared correlation that lies at z on the Tracy-Widom scale (Johnstone 2008)."""
    centre, spread = _logit_scale(p - 0.5, q - 0.5, samples - 1)
    if beta == 2:
        other_centre, other_spread = _logit_scale(p + 0.5, q + 0.5, samples + 1)
        weight = 1 / spread + 1 / other_spread
        centre, spread = (centre / spread + other_centre / other_spread) / weight, 2 / weight
    return 1 / (1 + np.exp(-centre - spread * z))


def draw_largest_roots(
    rng: np.random.Generator, count: int, p: int, q: int, samples: int, beta: int
) -> Array:
    """Exact draws, from the bidiagonal model of the Jacobi ensemble (Edelman and Sutton 2008)."""
    a, b = min(p, q), max(p, q)
    i = np.arange(a, 0, -1)[:, None]
    c = rng.beta(beta * (b - a + i) / 2, beta * (samples - a - b + i) / 2, (a, count))
    e = rng.beta(beta * i[1:] / 2, beta * (samples - 2 * a + 1 + i[1:]) / 2, (a - 1, count))
    main, upper = c.copy(), np.zeros((a, count))  # The squares of the two diagonals.
    main[1:] *= 1 - e
    upper[:-1] = (1 - c[:-1]) * e
    return tridiagonal_eigenvalues(main + np.roll(upper, 1, axis=0), main * upper)[0]


def gaussian(rng: np.random.Generator, shape: tuple[int, ...], beta: int) -> Array:
    """Independent normal values of variance 1; circular complex ones if ``beta`` is 2."""
    if beta == 1:
        return rng.standard_normal(shape)
    return rng.normal(0, np.sqrt(0.5), (*shape, 2)).view(np.complex128)[..., 0]


def _logit_scale(p: Any, q: Any, total: Any) -> tuple[Any, Any]:
    gamma, phi = 2 * np.arcsin(np.sqrt(p / total)), 2 * np.arcsin(np.sqrt(q / total))
    cube = 16 / ((total * np.sin(gamma + phi)) ** 2 * np.sin(gamma) * np.sin(phi))
    return 2 * np.log(np.tan((gamma + phi) / 2)), np.cbrt(cube)
