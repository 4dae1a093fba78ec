"""Canonical correlations between the principal components of two data sets."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.validation import Array

_BLOCK = 512
_WELL_CONDITIONED = 1e-4  # A ratio of eigenvalues, at which inner products cost four digits.


class Spectrum(NamedTuple):
    """The singular values of one data set, with its number of columns and its kind of numbers."""

    values: Array
    """The singular values that are not numerically zero, largest first, in arbitrary units."""
    dim: int
    beta: int
    """1 for real data and 2 for complex."""


class Normalised(NamedTuple):
    """A data set divided by 2**exponent, so that its entries are near 1."""

    values: Array
    exponent: int
    spacing: Array
    """For each column, the gap between floats at its largest original value, in the new unit."""


class Components(NamedTuple):
    """What methods based on PCA and CCA need of two data sets. Its size does not grow with n."""

    x: Spectrum
    y: Spectrum
    coherence: Array
    """Entry (i, j) is the correlation of x's principal component i with y's component j."""
    samples: int
    """The rows, less one if the mean was removed."""

    @property
    def beta(self) -> int:
        return max(self.x.beta, self.y.beta)

    @property
    def rank(self) -> int:
        """The lesser of the two numerical ranks."""
        return min(self.coherence.shape)

    def correlations(self, p: int, q: int) -> Array:
        """The canonical correlations of x's first p components with y's first q, largest first."""
        return np.minimum(np.linalg.svd(self.coherence[:p, :q], compute_uv=False), 1.0)


def components(x: Array, y: Array, *, center: bool, unitless: bool = False) -> Components:
    """Decompose both sets. ``unitless`` scales each column, for methods that use only the span."""
    samples = len(x) - center
    bases, spectra = [], []
    for view in x, y:
        basis, values = above_rounding(normalised(view, center=center, unitless=unitless))
        bases.append(basis[:, :samples])
        spectra.append(Spectrum(values[:samples], view.shape[1], 1 + np.iscomplexobj(basis)))
    return Components(spectra[0], spectra[1], bases[0].conj().T @ bases[1], samples)


def normalised(view: Array, *, center: bool, unitless: bool = False) -> Normalised:
    """Scale by a power of two. Centring survives large offsets, and makes a constant column 0."""
    if np.iscomplexobj(view) and not view.imag.any():
        view = view.real
    exponents = _exponents(np.abs(view).max(axis=0))
    scaled = view * np.ldexp(1.0, -exponents)
    if center:
        scaled -= scaled[0].copy()
        scaled -= scaled.mean(axis=0)
    sizes = np.abs(scaled).max(axis=0)
    if not sizes.any():
        return Normalised(scaled, 0, sizes)
    remaining = _exponents(sizes)
    exponent = int((exponents + remaining)[sizes > 0].max())
    shifts = -remaining if unitless else exponents - exponent
    factors = np.ldexp(np.sign(sizes), np.where(sizes > 0, shifts, 0))
    scaled *= factors
    return Normalised(scaled, exponent, factors * (np.finfo(float).eps / 2))


def principal(view: Array) -> tuple[Array, Array]:
    """Return the left singular vectors and the singular values, as far as the numerical rank."""
    n, dim = view.shape
    if n > max(4 * _BLOCK, 8 * dim):  # The columns' inner products are far quicker to decompose.
        squares, axes = np.linalg.eigh(view.conj().T @ view)
        if squares[0] > _WELL_CONDITIONED * squares[-1]:
            values = np.sqrt(squares[::-1])
            return ((axes[:, ::-1] / values).T @ view.T).T, values  # Each vector is contiguous.
    elif dim > max(4 * _BLOCK, 8 * n):  # Likewise the rows', though centring costs them a rank.
        squares, left = np.linalg.eigh(view @ view.conj().T)
        clear = squares > _WELL_CONDITIONED * squares[-1]
        values = np.sqrt(squares[clear][::-1])
        rest = np.linalg.norm(left[:, ~clear].conj().T @ view)
        if numerical_rank(np.append(values, rest), dim) == len(values) > 0:
            return left[:, clear][:, ::-1], values
    # The right vectors of wide data are costly and unused; a triangular factor has the same left.
    square = triangular(view.T).T if dim > 2 * n else view
    left, values, _ = svd(square)
    rank = numerical_rank(values, max(n, dim))
    return left[:, :rank], values[:rank]


def shuffled_correlations(x: Array, y: Array, count: int = 20) -> Array:
    """Return the canonical correlations of two orthonormal bases, a row for each fixed shuffle."""
    rng = np.random.default_rng(0)
    products = (x.conj().T @ rng.permutation(y) for _ in range(count))
    return np.array([np.linalg.svd(each, compute_uv=False) for each in products])


def above_rounding(data: Normalised) -> tuple[Array, Array]:
    """Like `principal`, but drop directions due to rounded input, such as Celsius less Kelvin."""
    basis, values = principal(data.values)
    reach = data.spacing * sum(map(math.sqrt, data.values.shape))
    if not len(values) or values[-1] > reach.max():
        return basis, values
    loadings = basis.conj().T @ data.values / values[:, None]
    kept = values > np.linalg.norm(loadings * reach, axis=1)
    return basis[:, kept], values[kept]


def triangular(tall: Array) -> Array:
    """Reduce a tall matrix to a triangular one whose columns have the same inner products."""
    n, dim = tall.shape
    if n > 4 * _BLOCK and dim <= _BLOCK // 8:  # Blocks stay in the cache, and their factors stack.
        whole = n - n % _BLOCK
        factors = np.linalg.qr(tall[:whole].reshape(-1, _BLOCK, dim), mode="r")
        return triangular(np.vstack([np.reshape(factors, (-1, dim)), tall[whole:]]))
    return np.asarray(np.linalg.qr(tall, mode="r"))


def svd(matrix: Array) -> tuple[Array, Array, Array]:
    """The thin SVD. LAPACK's fast driver now and then fails on a matrix of deficient rank."""
    try:
        return np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        return scipy.linalg.svd(matrix, full_matrices=False, lapack_driver="gesvd")


def numerical_rank(values: Array, size: int) -> int:
    """Count the singular values above the rounding error of a matrix with this longer side."""
    return int(np.count_nonzero(values > values.max(initial=0) * size * np.finfo(float).eps))


def information(squares: Array) -> Array:
    """Return -ln(1 - k²) for squared correlations k², kept positive and finite."""
    return -np.log1p(-np.minimum(np.maximum(squares, 1e-300), 1 - 1e-15))


def _exponents(sizes: Array) -> Array:
    return np.maximum(np.frexp(sizes)[1], -1022)
