"""Small permutation p-values by multilevel splitting, at a cost that grows as log(1 / p).

A population of permutations climbs a ladder of rising statistics. At each rung about half fall
short, and the rest are copied and stirred by swapping rows. The product of the shares that pass
estimates the tail. On its own it can be far too small, if the swaps never find the kind of
arrangement that the data have, such as two outliers in one row.

So the data take part. They are walked down the ladder first, and that path is one line of the
population, as in conditional sequential Monte Carlo (Andrieu, Doucet and Holenstein, 2010). Under
the null the data are then a draw from the weighted population itself, and the weight at or above
them is a valid p-value however badly the swaps mix. Bad mixing only makes it too large.
"""

import math
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.numerics.jit import kernel
from depbench.resampling.comparison import draw_seed
from depbench.resampling.null_law import NullLaw
from depbench.resampling.shuffle import random_orders
from depbench.resampling.ties import tie_threshold

_SCOUTS = 24  # The population that sets the ladder.
_MOVES = 4
_ACCEPTED = 0.4  # The share of moves that the number of swaps aims at.
_STUCK = 30  # A p-value this many times the scouts' estimate shows bad mixing.


class Tail(NamedTuple):
    pvalue: float
    final: bool
    """False if the data stand above the ladder or the swaps mixed badly, so that p is a bound."""


class _Rung(NamedTuple):
    height: float
    """The statistic that must be exceeded."""
    swaps: int


class _Population(NamedTuple):
    orders: Array
    statistics: Array

    def take(self, chosen: Array) -> "_Population":
        return _Population(self.orders[chosen], self.statistics[chosen])


def split_tail(law: NullLaw, threshold: float, depth: float, losses: int) -> Tail:
    """The chance that a free shuffle reaches the threshold, followed down to about ``depth``.

    With ``losses`` climbers for each rung, it is nearly as precise as counting to so many losses.
    """
    climb = _Climb(law, np.random.default_rng((law.seed, 4)))
    ladder, scouted, reached = climb.ladder(threshold, depth)
    if not reached:  # All that is wanted is a bound, which a small population gives.
        return Tail(max(climb.pvalue(ladder, threshold, _SCOUTS), depth), False)
    pvalue = climb.pvalue(ladder, threshold, math.ceil(-losses * math.log2(depth)))
    return Tail(pvalue, pvalue < _STUCK * scouted)


class _Climb:
    def __init__(self, law: NullLaw, rng: np.random.Generator) -> None:
        self.law, self.rng, self.n = law, rng, law.resamples.sample.n

    def ladder(self, threshold: float, depth: float) -> tuple[list[_Rung], float, bool]:
        """The rungs below the threshold, a rough chance of the last, and whether they reach it.

        The rungs must not depend on how the data are paired, which only decides where they end.
        """
        scouts, chance, swaps = self._shuffled(_SCOUTS), 1.0, self.n / 3
        rungs: list[_Rung] = []
        while chance > depth and len(rungs) < -2 * math.log2(depth):
            height = _halving(scouts.statistics, rungs[-1].height if rungs else -np.inf)
            if height >= threshold or not len(passed := np.flatnonzero(scouts.statistics > height)):
                break
            rungs.append(_Rung(height, math.ceil(swaps)))
            chance *= len(passed) / _SCOUTS
            scouts = scouts.take(np.resize(passed, _SCOUTS))
            swaps = min(swaps * math.exp(2 * (self._stir(scouts, rungs[-1]) - _ACCEPTED)), self.n)
        return rungs, chance, chance > depth and scouts.statistics.max() >= threshold

    def pvalue(self, ladder: list[_Rung], threshold: float, size: int) -> float:
        """Climb with a population whose first member is always on the data's own path."""
        path = [_Population(np.arange(self.n)[None], np.array([threshold]))]
        for rung in reversed(ladder):
            path.append(path[-1].take(np.zeros(1, np.int64)))
            self._stir(path[-1], rung)
        climbers, chance = self._shuffled(size), 1.0
        climbers.orders[:1], climbers.statistics[:1] = path.pop()
        for rung in ladder:
            passed = np.flatnonzero(climbers.statistics > rung.height)
            chance *= len(passed) / size
            # Places are dealt in turn to those that passed; the data's path gets a random one.
            self.rng.shuffle(passed[1:])
            turns = np.roll(np.arange(size), self.rng.integers(size))
            climbers = climbers.take(passed[(turns - turns[0]) % len(passed)])
            self._stir(climbers, rung)
            climbers.orders[:1], climbers.statistics[:1] = path.pop()
        return chance * np.count_nonzero(climbers.statistics >= threshold) / size

    def _shuffled(self, size: int) -> _Population:
        orders = random_orders(self.n, draw_seed(self.rng), 0, size)
        return _Population(orders, self._scores(orders).copy())

    def _stir(self, population: _Population, rung: _Rung) -> float:
        """Make Metropolis moves that stay above a rung, and return the share that did."""
        orders, statistics = population
        accepted = 0
        for rows in self.rng.integers(self.n, size=(_MOVES, len(orders), rung.swaps, 2)):
            proposed = _swapped(orders, rows)
            scores = self._scores(proposed)
            above = scores > rung.height
            orders[above], statistics[above] = proposed[above], scores[above]
            accepted += int(above.sum())
        return accepted / (_MOVES * len(orders))

    def _scores(self, orders: Array) -> Array:
        return self.law.of_orders(orders, self.rng if self.law.detector.random else None)


def _halving(statistics: Array, floor: float) -> float:
    """A height that about half of the statistics exceed; all of the best, if they tie."""
    lower = np.sort(statistics[statistics < tie_threshold(statistics.max())])
    return float(-tie_threshold(-lower[: len(statistics) // 2][-1])) if len(lower) else floor


@kernel
def _swapped(orders: Array, rows: Array) -> Array:
    """Copies of the orders, each with its own list of pairs of places exchanged in turn."""
    swapped = orders.copy()
    for t in range(len(orders)):
        for k in range(rows.shape[1]):
            i, j = rows[t, k, 0], rows[t, k, 1]
            swapped[t, i], swapped[t, j] = swapped[t, j], swapped[t, i]
    return swapped
