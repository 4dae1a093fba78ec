"""Each cell of a table, as the rest of the table predicts it."""

import math

import numpy as np

from depbench.core.validation import Array

_ROUNDING = 1e-10
_MARGIN = 1.15


class FactorModel:
    """Probabilistic PCA of a real, centred table.

    The median eigenvalue gives the size of the noise. The components that rise above the largest
    that such noise would make are signal, and ``rank`` counts them. ``is_clear`` says that
    the first is no accident.
    """

    def __init__(self, table: Array) -> None:
        self._wide = table.shape[1] > len(table)
        self._tall = tall = table.T if self._wide else table
        values, vectors = np.linalg.eigh(tall.T @ tall)
        self._values, self._vectors = values[::-1], vectors[:, ::-1]
        typical = np.median(values[values >= _ROUNDING * values[-1]])
        self._noise = typical * (1 + math.sqrt(len(values) / len(tall))) ** 2
        self.rank = int(np.count_nonzero(values > self._noise))
        # The median of pure noise lies below its mean, and its largest eigenvalue varies.
        self.is_clear = bool(values[-1] > _MARGIN * self._noise / (1 - len(values) / len(tall) / 3))

    def predictions(self) -> Array:
        """Predict each cell without the use of that cell.

        As in a regression, a cell's pull on the fit is undone with leverages: here those of its
        row and of its column.
        """
        values = self._values[: self.rank]
        across, weights = self._vectors[:, : len(values)], 1 - self._noise / values
        down = self._tall @ across
        free = np.outer(1 - down**2 @ (weights / values), 1 - across**2 @ weights)
        errors = (self._tall - down * weights @ across.T) / np.maximum(free, _ROUNDING)
        return np.asarray((self._tall - errors).T if self._wide else self._tall - errors)
