"""Checks that keep ``auto``'s false alarms down when neither data set is Gaussian.

The Bayes factor needs one Gaussian set. Without one, a few rows that stand out in both sets can
make a large correlation: by chance, or because they share their size but not their direction.
"""

import itertools
import math

import numpy as np
import scipy

from depbench.core.validation import Array
from depbench.detectors.order.auto.model import Evidence, Model, View
from depbench.detectors.order.auto.rescaling import directions

_PERMUTATIONS = 99
_OUTLYING = 0.01  # The share of Gaussian rows that pass for outlying.
_COARSE = 0.15  # From this leverage on, a handful of rows can make a direction of their own.
_TIE = 1e-6


def checked_factor(
    model: Model, coherence: Array, first: Evidence, *, evened: bool = False
) -> float:
    """Return the first log factor, lowered to fail the gate if a coincidence could explain it.

    ``evened`` says that the rows were brought to one size already, so only chance is left to fear.
    """
    found, gate = first.log_factor, model.gate
    if found <= gate:
        return found
    x, y = model.bases
    sizes_x, outlying_x = _leverages(x, first.x, model.samples)
    sizes_y, outlying_y = _leverages(y, first.y, model.samples)
    inflation = 1.0 if evened else _inflation(sizes_x, sizes_y, coherence, first)
    met = outlying_x & outlying_y
    if inflation > 1 or met.any():
        rest = (coherence - x[met].conj().T @ y[met]) / math.sqrt(inflation)
        if (left := model.first(rest).log_factor) <= gate:
            holds = _beats_chance(model, found, 0) if evened else _survives_equal_rows(model)
            return found if holds else left
    if (
        _has_heavy_repeats(model.x, x)
        and _has_heavy_repeats(model.y, y)
        and not _beats_chance(model, found, 2)
    ):
        return gate
    return found


def _leverages(basis: Array, weights: Array, samples: int) -> tuple[Array, Array]:
    """Return each row's weighted leverage, and if its plain one is too high for Gaussian data."""
    half, rank = (1 + np.iscomplexobj(basis)) / 2, np.count_nonzero(weights)
    limit = scipy.special.betainccinv(half * rank, half * (samples - rank), _OUTLYING)
    squares = (basis[:, :rank] * basis[:, :rank].conj()).real
    return squares @ weights[:rank], squares @ np.ones(rank) > limit * samples / len(basis)


def _inflation(sizes_x: Array, sizes_y: Array, coherence: Array, first: Evidence) -> float:
    """Estimate the factor by which rows that share their size raise a correlation's variance.

    That is the mean product of the sizes, over what Gaussian sets of this coherence would give.
    An excess of up to one standard error is ignored.
    """
    n, v, w = len(sizes_x), first.x, first.y
    variance = 1 if np.iscomplexobj(coherence) else 2  # Of a normal value's squared magnitude.
    expected = v.sum() * w.sum() + variance * (v @ np.abs(coherence) ** 2 @ w)
    found, error = n * (sizes_x @ sizes_y), variance * math.sqrt((v @ v) * (w @ w) / n)
    return float(found / expected) if found > expected + error else 1.0


def _survives_equal_rows(model: Model) -> bool:
    """Whether a first component is found again once every row has the same size."""
    x, y = (directions(view.data, center=model.center) for view in (model.x, model.y))
    if not (even := Model.of(x, y, model.center)):
        return False
    coherence = even.coherence()
    return checked_factor(even, coherence, even.first(coherence), evened=True) > even.gate


def _has_heavy_repeats(view: View, basis: Array) -> bool:
    """Whether rows repeat, as discrete ones do, in groups small enough to coincide."""
    heavy = view.data[np.einsum("ij,ij->i", basis.conj(), basis).real >= _COARSE]
    # Only equal rows give equal sums with these unrelated coefficients.
    heavy *= np.cos(np.arange(heavy.shape[1]))
    sums = np.sort(heavy.sum(axis=1))
    return bool((sums[1:] == sums[:-1]).any())


def _beats_chance(model: Model, found: float, allowed: int) -> bool:
    """Whether at most ``allowed`` of a few fixed permutations of the rows give as much evidence."""
    (x, y), rng = model.bases, np.random.default_rng(0)
    adjoint = x.conj().T
    chance = (model.first(adjoint @ rng.permutation(y)) for _ in range(_PERMUTATIONS))
    matches = (each for each in chance if each.log_factor > found - _TIE)
    return not list(itertools.islice(matches, allowed, allowed + 1))
