"""Known components, planted in the noise of a user's own table."""

import numpy as np

from depbench.core.errors import InputError
from depbench.core.parameters import Positive, Rows, Strength
from depbench.core.sample import Sample, Truth
from depbench.core.validation import Array
from depbench.numerics.laws import correlated_normals
from depbench.numerics.scaling import standard_columns
from depbench.tasks.table_rows import check_rows, draw_rows


class Planting:
    """The standardised columns are the noise. Its rows are drawn independently for x and y,
    so the only correlation is the planted one: a Gaussian pair of variance ``snr`` for each
    entry of ``rho``, along random orthogonal directions. Both sides default to all columns.
    """

    def __init__(self, x: Array, y: Array) -> None:
        self.noises = standard_columns(x), standard_columns(y)

    def __call__(
        self,
        rng: np.random.Generator,
        trials: int,
        *,
        rho: tuple[Strength, ...] = (0.9, 0.8),
        snr: Positive = 2.0,
        n: Rows = 50,
    ) -> Sample:
        if len(rho) > min(widths := [each.shape[1] for each in self.noises]):
            raise InputError(
                f"Cannot plant {len(rho)} components in {widths[0]} and {widths[1]} columns. "
                "Give rho fewer entries, or choose more columns."
            )
        check_rows(min(map(len, self.noises)), n)
        signals = correlated_normals(rng, (trials, n, len(rho)), -np.sort(-np.array(rho, float)))
        views, mixings = [], {}
        for name, noise, signal in zip("xy", self.noises, signals, strict=True):
            mixing = np.linalg.qr(rng.standard_normal((trials, noise.shape[1], len(rho)))).Q
            rows = draw_rows(rng, trials, len(noise), n)
            views.append(noise[rows] + np.sqrt(snr) * signal @ mixing.mT)
            mixings[f"mixing_{name}"] = mixing
        return Sample(*views, Truth(None, order=int(np.count_nonzero(rho)), **mixings))
