"""Rules that turn canonical correlations into a count, and the search over PCA ranks.

A rule reads ``gains``: -ln(1 - k²) for the correlations k at ranks p and q, largest first.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import scipy

from depbench.numerics import Array
from depbench.numerics.cca import information

_SHRINK = 1 - 1e-6  # On every k² in the bounds, since rounding spoils a determinant near k = 1.
_MARGIN = 1e-6  # Exceeds the rounding error of a log determinant that is left.


class Rule(Protocol):
    def order(self, gains: Array, p: int, q: int) -> int: ...

    def may_exceed(self, order: int, floors: Array, totals: Array, p: Array, q: int) -> Array:
        """For each p, false only if the rule's answer is certain to be at most ``order``.

        ``floors[i]`` bounds the gains at ranks p[i] and q from below. Less the first ``order``
        floors, ``totals[i]`` bounds the sum of the later gains from above. Ranks exceed ``order``.
        """


@dataclass(frozen=True)
class SequentialTest:
    """The first s at which the correlations after the s largest pass for noise.

    Bartlett and Lawley's chi-squared test at level ``p_fa``; without one, the MDL threshold.
    """

    samples: int
    beta: int = 1
    p_fa: float | None = None

    def order(self, gains: Array, p: int, q: int) -> int:
        rest = np.cumsum(gains[::-1])[::-1]
        inverses = np.append(0, np.cumsum(_inverse_squares(gains[:-1])))
        rejected = self._rejects(np.arange(len(gains)), rest, inverses, p, q)
        return int(np.append(rejected, False).argmin())

    def may_exceed(self, order: int, floors: Array, totals: Array, p: Array, q: int) -> Array:
        leading = floors[:, :order]
        rest = totals - leading.sum(axis=1)
        return self._rejects(order, rest, _inverse_squares(leading).sum(axis=1), p, q)

    def _rejects(self, s: Any, rest: Array, inverses: Array, p: Any, q: int) -> Array:
        freedom = (p - s) * (q - s)
        if self.p_fa is None:
            return self.samples * rest >= freedom * math.log(self.samples)
        weight = self.samples - s - (p + q + 1) / 2 + inverses
        return scipy.special.chdtrc(self.beta * freedom, self.beta * weight * rest) <= self.p_fa


@dataclass(frozen=True)
class InformationCriterion:
    """The s below min(p, q) with the least loss, at ``penalty`` for each free parameter."""

    samples: int
    penalty: float

    def losses(self, gains: Array, p: int, q: int) -> Array:
        """The criterion at s = 0, ..., min(p, q)."""
        s = np.arange(len(gains) + 1)
        return self.penalty * s * (p + q - s) - self.samples * np.append(0, np.cumsum(gains))

    def order(self, gains: Array, p: int, q: int) -> int:
        return int(self.losses(gains, p, q)[:-1].argmin())

    def may_exceed(self, order: int, floors: Array, totals: Array, p: Array, q: int) -> Array:
        s, p = np.arange(order + 1, floors.shape[1]), p[:, None]
        unplaced = (totals - floors.sum(axis=1))[:, None]
        gained = np.cumsum(floors[:, order:-1], axis=1) + unplaced
        parameters = (s - order) * (p + q - s - order)
        return ((self.samples * gained >= self.penalty * parameters) & (s < p)).any(axis=1)


class Found(NamedTuple):
    order: int
    p: int
    q: int


def search_equal(coherence: Array, rule: Rule, advance: Callable[[], None] = lambda: None) -> Found:
    """The rule's largest answer at ranks p = q of a coherence matrix, and where it first is."""
    best = Found(0, 1, 1)
    for r in range(1, min(coherence.shape) + 1):
        if (order := rule.order(_gains(coherence, r, r), r, r)) > best.order:
            best = Found(order, r, r)
        advance()
    return best


def search_grid(coherence: Array, rule: Rule, advance: Callable[[], None] = lambda: None) -> Found:
    """The same over all pairs of ranks, with q in the outer loop.

    Most pairs need no decomposition. No correlation falls when a rank grows, so the pairs already
    seen bound each gain from below, and one Cholesky factor gives the sum of the gains at every p.
    A pair is skipped only if these bounds prove that it cannot beat the best so far.
    """
    size, width = coherence.shape
    ranks = np.arange(1, size + 1)
    floors = np.full((size, min(size, width)), information(np.zeros(1)))
    # What shrinking takes off the gains after the first s is greatest at the largest ranks.
    most = _gains(coherence, size, width)
    lost = np.cumsum((most - _shrunk(most))[::-1])[::-1]
    best = Found(0, 1, 1)
    for q in range(1, width + 1):
        totals = _total_shrunk_gains(coherence[:, :q])
        p = 0
        while q > best.order and (start := max(p, best.order)) < size:
            bounds = floors[start:, :q], totals[start:] + lost[best.order]
            hopeful = rule.may_exceed(best.order, *bounds, ranks[start:], q)
            if not hopeful.any():
                break
            p = start + int(hopeful.argmax()) + 1
            gains = _gains(coherence, p, q)
            larger = floors[p - 1 :, : len(gains)]
            np.maximum(larger, _shrunk(gains), out=larger)
            if (order := rule.order(gains, p, q)) > best.order:
                best = Found(order, p, q)
        advance()
    return best


def _gains(coherence: Array, p: int, q: int) -> Array:
    block = coherence[:p, :q] if p <= q else coherence[:p, :q].T
    return information(np.linalg.eigvalsh(block @ block.conj().T)[::-1])


def _shrunk(gains: Array) -> Array:
    return information(-_SHRINK * np.expm1(-gains))


def _total_shrunk_gains(columns: Array) -> Array:
    """The sum of the gains is -ln det(I - C Cᴴ), here shrunk and for each leading set of rows."""
    factor = np.linalg.cholesky(np.eye(len(columns)) - _SHRINK * columns @ columns.conj().T)
    return _MARGIN - 2 * np.cumsum(np.log(factor.diagonal().real))


def _inverse_squares(gains: Array) -> Array:
    return -1 / np.expm1(-gains)
