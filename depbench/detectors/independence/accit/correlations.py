"""The correlations between two columns' features, for many orders of the rows at once."""

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.detectors.independence.accit.blocks import RESPONSES
from depbench.detectors.independence.accit.column_features import LEVELS, Features
from depbench.numerics.jit import kernel
from depbench.numerics.pairs import pair_at


@kernel
def correlate(
    x: Features, y: Features, paired: Array, pairs: Pairs, start: int, stop: int
) -> tuple[Array, Array, Array, Array, Array]:
    """Compute the correlations that blocks read, for a run of pairs of the same two columns.

    The results hold, pair after pair: y's paired features with x's, x's responses with all of y,
    and y's responses with all of x. Each is a basis times sums over the levels, and the responses'
    sums come last.
    """
    (left, right, _), count, width = pair_at(pairs, start), stop - start, len(paired)
    x_levels, y_levels, n = x.levels[left], y.levels[right], x.levels.shape[1]
    x_basis, x_paired, x_low = _basis_parts(x, left, paired, 1 / n)
    y_basis, y_paired, y_low = _basis_parts(y, right, paired, 1.0)
    sums = np.zeros((len(x_basis), count * width))
    x_sums, y_sums = np.zeros((2 * count, len(y_basis))), np.zeros((2 * count, len(x_basis)))
    cells = len(x_basis) * len(y_basis)
    counted = n > 1.25 * cells  # Rows at the same two levels are then added as one.
    table = np.zeros((len(x_basis) * counted, len(y_basis)))
    for t in range(count):
        order, offset = pair_at(pairs, start + t)[2], np.uint64(t * width)
        for i in range(n * counted):
            table[x_levels[i], y_levels[np.uint64(order[i])]] += 1
        for i in range(cells if counted else n):
            if counted:
                row, column = divmod(np.uint32(i), np.uint32(len(y_basis)))
                weight, table[row, column] = table[row, column], 0.0
            else:
                row, column, weight = x_levels[i], y_levels[np.uint64(order[i])], 1.0
            for k in range(np.uint64(width)):
                sums[row, offset + k] += weight * y_paired[column, k]
            for r in range(2):
                x_sums[2 * t + r, column] += weight * x_low[row, r]
                y_sums[2 * t + r, row] += weight * y_low[column, r]
    return (
        np.dot(sums.T, x_paired),
        _product(x_sums, y_basis),
        _product(y_sums, x_basis),
        x_sums,
        y_sums,
    )


@kernel
def _product(sums: Array, basis: Array) -> Array:
    if len(sums) > 2:  # For fewer rows, BLAS takes longer to pack the basis than to multiply.
        return np.dot(sums, basis)
    product = np.zeros((2, basis.shape[1]))
    for level in range(len(basis)):
        first, second = sums[0, level], sums[1, level]
        for k in range(basis.shape[1]):
            product[0, k] += first * basis[level, k]
            product[1, k] += second * basis[level, k]
    return product


@kernel
def _basis_parts(
    features: Features, column: int, paired: Array, factor: float
) -> tuple[Array, Array, Array]:
    """Return the basis at the levels in use, its paired features × factor, and responses / n."""
    used, share = LEVELS, 1 / features.levels.shape[1]
    while features.sizes[column, used - 1] == 0:
        used -= 1
    basis = features.bases[column, :used]
    chosen, responses = np.empty((used, len(paired))), np.empty((used, 2))
    for level in range(used):
        for k in range(len(paired)):
            chosen[level, k] = basis[level, paired[k]] * factor
        for r in range(2):
            responses[level, r] = basis[level, RESPONSES + r] * share
    return basis, chosen, responses
