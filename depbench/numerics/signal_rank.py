"""How many of one data set's principal components stand above white noise."""

import numpy as np

from depbench.numerics import Array
from depbench.numerics.cca import Spectrum
from depbench.numerics.random_matrices import tracy_widom_quantile


def tracy_widom_rank(spectrum: Spectrum, samples: int, level: float) -> int:
    """The number of eigenvalues before the first that passes for the largest of the noise.

    The noise variance is estimated from that eigenvalue and the smaller ones.
    """
    eigenvalues = spectrum.values**2
    j = np.arange(len(eigenvalues))
    variances = _tail_sums(eigenvalues) / ((spectrum.dim - j) * (samples - j))
    half = 0.5 if spectrum.beta == 1 else 0.0
    a, b = np.sqrt(samples - j - half), np.sqrt(spectrum.dim - j - half)
    spread = (a + b) * np.cbrt(1 / a + 1 / b)
    edges = (a + b) ** 2 + tracy_widom_quantile(1 - level, spectrum.beta) * spread
    first = int(np.append(eigenvalues <= variances * edges, True).argmax())
    return min(first, spectrum.dim - 1, samples - 1)


def edelman_rank(spectrum: Spectrum, samples: int) -> int:
    """The minimiser of Nadakuditi and Edelman's (2008) criterion."""
    eigenvalues, dim, beta = spectrum.values**2, spectrum.dim, spectrum.beta
    j, ratio = np.arange(len(eigenvalues)), dim / samples
    spread = (dim - j) * _tail_sums(eigenvalues**2) / _tail_sums(eigenvalues) ** 2
    t = dim * (spread - 1 - ratio) - (2 / beta - 1) * ratio
    return int(np.argmin(beta * t**2 / (4 * ratio**2) + 2 * (j + 1)))


def _tail_sums(values: Array) -> Array:
    return np.cumsum(values[::-1])[::-1]
