"""The default order detector: Bayes factors, averaged over the ranks of the two sets."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.decorators import detector
from depbench.core.detector import Count
from depbench.core.validation import Array
from depbench.detectors.order.limits import MIN_ROWS, check_size
from depbench.numerics.bayes_factor import log_factors
from depbench.numerics.cca import principal
from depbench.numerics.reductions import Reduction, in_common_units, reductions

_RETHINK = 0.05  # The chance that the next component needs other ranks than those before it.
_PERMUTATIONS = 99
_OUTLYING = 0.01  # The share of Gaussian rows that pass for outlying.
_TIE = 1e-6


class Evidence(NamedTuple):
    """The log Bayes factor for one more component, and the reduction that adds most to it."""

    log_factor: float
    reduction: Reduction


class Model(NamedTuple):
    """What is settled before x and y are compared. Permuting the rows of either changes none."""

    reductions: list[Reduction]
    samples: int
    beta: int

    def evidence(self, coherence: Array) -> Iterator[Evidence]:
        """For a first component, then for a second given the first, and so on."""
        streams = [
            log_factors(coherence, each.x, each.y, self.samples, self.beta)
            for each in self.reductions
        ]
        belief = prior = np.array([each.prior for each in self.reductions])
        while True:
            logs = np.log(belief) + [next(stream, -math.inf) for stream in streams]
            best = int(logs.argmax())
            if logs[best] == -math.inf:
                return
            shares = np.exp(logs - logs[best])
            yield Evidence(logs[best] + math.log(shares.sum()), self.reductions[best])
            belief = (1 - _RETHINK) * shares / shares.sum() + _RETHINK * prior

    def first(self, coherence: Array) -> float:
        return next(self.evidence(coherence)).log_factor

    @property
    def gate(self) -> float:
        """The log factor that independent Gaussian sets exceed about 3% of the time, or less."""
        return math.log(3 + 9 / self.samples)


@detector(task="order", complex=True, min_n=MIN_ROWS)
def auto(x: Array, y: Array, *, center: bool = True) -> Count:
    """Counts while a Bayes factor, averaged over PCA ranks, favours one more component.

    Ours, and the default. It takes wide or tall data, real or circular complex, in any units, and
    may count every column of the narrower set. The first component must pass a stricter test than
    the others, so that independent sets give 0 at least 95% of the time, with heavy tails too.
    Rows must be independent of each other. The answer is deterministic, and costs the two SVDs and
    about twenty smaller ones; 99 times the latter if it hangs on a few outlying rows.
    """
    check_size("auto", x, y)
    x, y = in_common_units(x, center=center), in_common_units(y, center=center)
    if not (x.size and y.size):
        return Count(0)
    samples, beta = len(x) - center, 1 + (np.iscomplexobj(x) or np.iscomplexobj(y))
    (x, values_x), (y, values_y) = principal(x), principal(y)
    model = Model(reductions(values_x[:samples], values_y[:samples], samples), samples, beta)
    if not model.reductions:
        return Count(0)
    x = x[:, : max(len(each.x) for each in model.reductions)]
    y = y[:, : max(len(each.y) for each in model.reductions)]
    coherence = x.conj().T @ y

    steps = model.evidence(coherence)
    last = next(steps)
    margins = [_credible(model, last, x, y, coherence) - model.gate]
    while margins[-1] > 0 and (step := next(steps, None)):
        margins.append(step.log_factor - _bar_after(last))
        last = step if margins[-1] > 0 else last
    losses = np.append(0, -np.cumsum(margins))
    order = int(losses.argmin())
    p, q = _rank(last.reduction.x, order), _rank(last.reduction.y, order)
    correlations = np.linalg.svd(coherence[:p, :q], compute_uv=False).clip(max=1)
    return Count(order, ranks=(p, q), correlations=correlations, criterion=losses)


def _rank(weights: Array, order: int) -> int:
    """The rank to report, at least the order: the one after which the weights fall most."""
    least = max(order, 1)
    return least + int(np.diff(weights[least - 1 :], append=0).argmin())


def _bar_after(last: Evidence) -> float:
    """The log factor that a further component must exceed.

    After a component that barely rose above chance, another just below it is likely, and would
    score a little under 1. After one that stood far out, there is no such reason to expect more.
    """
    return float(np.interp(last.log_factor, (0, 30), (math.log(0.6), math.log(1.5))))


def _credible(model: Model, first: Evidence, x: Array, y: Array, coherence: Array) -> float:
    """The first log factor, or what is left of it if chance meetings of outliers could explain it.

    Where both sets have heavy tails, one row that is extreme in both makes a large correlation.
    The evidence must survive without such rows, or else beat every one of a few permutations.
    """
    if first.log_factor <= model.gate:
        return first.log_factor
    p, q = len(first.reduction.x), len(first.reduction.y)
    met = _outlying(x[:, :p], model.samples) & _outlying(y[:, :q], model.samples)
    if not met.any():
        return first.log_factor
    left = model.first(coherence - x[met].conj().T @ y[met])
    if left > model.gate:
        return first.log_factor
    rng, adjoint = np.random.default_rng(0), x.conj().T
    chance = (model.first(adjoint @ rng.permutation(y)) for _ in range(_PERMUTATIONS))
    return left if any(each > first.log_factor - _TIE for each in chance) else first.log_factor


def _outlying(basis: Array, samples: int) -> Array:
    """Which rows have more leverage than Gaussian data would give them."""
    half = (1 + np.iscomplexobj(basis)) / 2
    rank = basis.shape[1]
    limit = scipy.special.betainccinv(half * rank, half * (samples - rank), _OUTLYING)
    leverages = np.einsum("ij,ij->i", basis.conj(), basis).real
    return np.asarray(leverages > limit * samples / len(basis))
