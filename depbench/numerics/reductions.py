"""Plausible ways to tell a data set's signal from its noise, each with a prior probability."""

import math
from typing import NamedTuple

import numpy as np

from depbench.numerics import Array

_SAME_UNIT = math.log(4)  # Columns whose sizes differ by up to this factor are left as they are.
_LEAST_GAP = 1e-6
_EVEN_SHARE = 0.1
_LEAST_PRIOR = 0.01
_FULL_ODDS = 1.5  # For keeping every component, when rows far outnumber columns.


class Reduction(NamedTuple):
    """Weights for the leading principal components of x and of y, largest first."""

    x: Array
    y: Array
    prior: float


def in_common_units(view: Array, *, center: bool) -> Array:
    """The columns that vary, the nearer to one size the more their sizes differ.

    Among columns in one unit, the larger hold more signal. Sizes that are far apart tell of units
    instead, and would let a few columns decide the principal components.
    """
    if np.iscomplexobj(view) and not view.imag.any():
        view = view.real
    peaks = np.maximum(np.abs(view).max(axis=0), np.finfo(float).tiny)
    scaled = view / peaks
    if center:
        scaled -= scaled[0].copy()
        scaled -= scaled.mean(axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->j", scaled.conj(), scaled).real)
    if not (varying := lengths > 0).all():
        scaled, peaks, lengths = scaled[:, varying], peaks[varying], lengths[varying]
    if varying.any():
        sizes = np.log(peaks) + np.log(lengths)
        kept = (_SAME_UNIT / max(np.ptp(sizes), _SAME_UNIT)) ** 2
        scaled *= np.exp(kept * (sizes - sizes.max())) / lengths
    return np.asarray(scaled)


def reductions(values_x: Array, values_y: Array, samples: int) -> list[Reduction]:
    """The likely pairs of reductions, from the two sets' singular values alone.

    A share of the prior is spread evenly over pairs of like rank, so that every size of rank is
    tried whatever the spectra say.
    """
    (xs, prior_x), (ys, prior_y) = _ladder(values_x, samples), _ladder(values_y, samples)
    if not (xs and ys):
        return []
    prior = (1 - _EVEN_SHARE) * np.outer(prior_x, prior_y)
    prior[prior < _LEAST_PRIOR] = 0
    rungs = max(prior.shape)
    for rung in range(rungs):
        prior[min(rung, len(xs) - 1), min(rung, len(ys) - 1)] += _EVEN_SHARE / rungs
    prior /= prior.sum()
    return [Reduction(xs[i], ys[j], prior[i, j]) for i, j in np.argwhere(prior).tolist()]


def _ladder(values: Array, samples: int) -> tuple[list[Array], Array]:
    """One set's candidate weights, by rising rank, and their probabilities.

    Each doubling of the rank offers its widest gap. With the eigenvalue below the gap taken for
    noise, a component's weight is the share of its variance that is signal. The last candidate
    keeps everything, as plain CCA does, and is the likelier the taller the data are.
    """
    eigenvalues, rank = values**2, len(values)
    gaps = np.log(eigenvalues[:-1] / eigenvalues[1:])[: samples // 2]
    starts = [0, *(2**k for k in range((len(gaps) - 1).bit_length()))] if len(gaps) else []
    widest = [start + int(gaps[start : 2 * start or 1].argmax()) for start in starts]
    widest = [i for i in widest if gaps[i] > _LEAST_GAP]
    weights = [1 - eigenvalues[i + 1] / eigenvalues[: i + 1] for i in widest]
    odds = gaps[widest] ** 2
    odds /= odds.sum()
    if rank < samples:
        weights.append(np.ones(rank))
        odds = np.append(odds, _FULL_ODDS * (1 - rank / samples) ** 4)
    return weights, odds / odds.sum()
