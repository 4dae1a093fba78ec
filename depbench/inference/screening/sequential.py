"""p-values for many pairs, each with no more work than its verdict needs."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from depbench.core.errors import NotApplicable
from depbench.core.validation import Array
from depbench.inference.screening.like_pairs import Listed, traits_of
from depbench.inference.screening.pair_nulls import PairNulls
from depbench.inference.screening.pool import Pool
from depbench.inference.screening.threads import Workers
from depbench.resampling.null_law import Law, RankLaw
from depbench.resampling.pvalue import judge
from depbench.resampling.splitting import split_tail
from depbench.resampling.tally import Tally
from depbench.support.progress import Progress

_LOSSES, _FEWER_LOSSES, _MANY_PAIRS = 10, 5, 20_000
_USUAL = 9999  # Splitting one pair costs about as many statistics.
_FIRST_LOOK = 256  # Resamples within which most unrelated pairs end.
_SPLIT_BELOW = 1 / 400  # A larger p-value is cheaper to count.
_SPLIT_ROWS = 50_000  # From here on, a population of orders takes too much memory.
_SPARE_ROWS = 5 * 10**7  # Permuted rows that may go on finer p-values than the verdicts need.
_LONG_ROWS = 2**22  # From here on, one pair's permutations are worth sharing among threads.
_ROUGH_PAIRS = 20  # The pool's rough p-values are redone down from that of so many unrelated pairs.
_MOST_REDONE = 1000  # Among more discoveries than this, the pool's average is what matters.
_MIXING_ROWS = 500  # Among more rows, swaps may never bring two outliers together.
_MARGIN = 1.05  # Some open pairs will drop out, and the rest then need smaller p-values.


class Rest(NamedTuple):
    """The p-values of a screen's other pairs, and how many pairs have each."""

    values: Array
    counts: Array


_NO_REST = Rest(np.empty(0), np.empty(0, np.int64))


def qvalues(pvalues: Array, rest: Rest = _NO_REST) -> Array:
    """Benjamini and Hochberg's adjusted p-values, among these and the rest."""
    values, places = np.unique(np.append(pvalues, rest.values), return_inverse=True)
    ranks = np.bincount(places, np.append(np.ones(len(pvalues)), rest.counts)).cumsum()
    adjusted = np.minimum.accumulate((values * (ranks[-1] / ranks.clip(1)))[::-1])[::-1]
    return np.asarray(adjusted[places[: len(pvalues)]])


def discoveries(pvalues: Array, rest: Rest, fdr: float) -> int:
    """How many of these pairs and of the rest have q-values up to ``fdr``."""
    found = qvalues(np.append(pvalues, rest.values), Rest(rest.values, rest.counts - 1)) <= fdr
    return int(np.append(np.ones(len(pvalues)), rest.counts)[found].sum())


class Sequential(Tally):
    """A tally of a screen's pairs, raised in rounds until each one's verdict is final.

    A pool ends most pairs without any resamples of their own. The others are resampled; where that
    would take longer, a free shuffle's tail is found by splitting.

    Parameters
    ----------
    most : int or None
        Give the strong pairs exactly this many resamples, with no pool and no splitting.
    pool : Pool, optional
        The permuted statistics of like pairs.
    rest : Rest, optional
        The p-values of the pairs that ``nulls`` does not hold.
    total : int, optional
        The pairs in the whole screen, if there are more than those two hold.
    """

    def __init__(
        self,
        nulls: PairNulls,
        workers: Workers,
        fdr: float,
        most: int | None,
        *,
        pool: Pool | None = None,
        rest: Rest = _NO_REST,
        total: int | None = None,
    ) -> None:
        self.nulls, self.workers, self.fdr, self.pool, self.rest = nulls, workers, fdr, pool, rest
        self.pairs = pairs = nulls.pairs
        if pairs.decides:
            raise NotApplicable(
                f"{pairs.detector.name} returns a decision, and a false discovery rate needs "
                "p-values. Return its p-value or its statistic, or screen with n_resamples=0."
            )
        self.total = total or len(pairs.n) + int(rest.counts.sum())
        self.to_the_end = most is not None
        self.settled = np.where(pairs.constant, 1.0, np.nan)
        self._factors, self._bounds = np.ones((2, len(pairs.n)))
        self._rough = np.zeros(len(pairs.n), dtype=bool)
        self._splittable = (pairs.n < _SPLIT_ROWS) & (most is None)
        super().__init__(
            pairs.thresholds(
                workers, np.flatnonzero(~pairs.constant & np.isnan(pairs.own_pvalues))
            ),
            # A lone true pair needs p <= fdr / total, and gets there even after three losses.
            most or max(_USUAL, math.ceil(4 * self.total / fdr)),
            # Fewer losses give rougher p-values, as valid and sooner.
            _LOSSES if self.total < _MANY_PAIRS else _FEWER_LOSSES,
        )

    def first_pvalues(self) -> tuple[Array, Array]:
        """The p-values after the pool or a few resamples, and which of them are only bounds.

        An undecided pair has 1.
        """
        self.pairs.each(self.workers, "Rows", self._first_look, self.nulls.doubtful(), cost=64)
        plain = np.isnan(self.settled) & ~self.nulls.special
        self.settled[plain] = self.pairs.own_pvalues[plain]
        self._read_pool(np.flatnonzero(np.isnan(self.settled) & plain))
        self._start_tables()
        self._round(self._behind(self._unfinished(), _FIRST_LOOK), min(_FIRST_LOOK, self.most))
        return self.pvalues(), self.going & np.isnan(self.settled)

    def run(self) -> tuple[Array, Array]:
        """The p-values once every verdict is final, and the pairs for which they are bounds."""
        self.first_pvalues()
        if np.count_nonzero(self._rough) <= _MOST_REDONE:
            self._bounds[self._rough] = 1
        self._reach_verdicts()
        if len(unfinished := self._unfinished()):
            spare = min(_SPARE_ROWS // int(self.pairs.n[unfinished].sum()), self.most)
            spare = self.most if self.to_the_end else spare
            self._round(self._behind(unfinished, spare if spare == self.most else spare / 2), spare)
            self._reach_verdicts()  # A pair's own p-value may exceed the pool's bound.
        return self.pvalues(), self._unfinished()

    def pvalues(self) -> Array:
        counted = np.minimum(self._factors * super().pvalues(), 1)
        counted = np.where(self.going, np.minimum(counted, self._bounds), counted)
        return np.where(np.isnan(self.settled), counted, self.settled)

    def _first_look(self, i: int) -> None:
        """Start a pair on a null of its own, if it needs one. Few outlast this to be made again."""
        if (compared := self.nulls.comparison(i)) is None:
            if i in self.nulls.undecided or self.pairs.constant[i]:
                self.settled[i] = 1.0
        elif compared.total:
            self.settled[i] = judge(compared, compared.total).pvalue
        else:
            self.thresholds[i], self._factors[i] = compared.threshold, compared.factor
            self.pairs.untied[i] = self._splittable[i] = False
            self.extend(compared, np.array([i]), min(_FIRST_LOOK, self.most))

    def _read_pool(self, chosen: Array) -> None:
        if self.pool and len(chosen):
            pairs = self.pairs
            a, b = (pairs.columns.places[each[chosen]] for each in (pairs.a, pairs.b))
            pvalues, bounded, rough = self.pool.read(a, b, pairs.n[chosen], self.thresholds[chosen])
            bounded |= rough & (pvalues <= _ROUGH_PAIRS / self.total)
            self._rough[chosen] = rough & bounded & (pvalues < 1)
            self._bounds[chosen], self.settled[chosen[~bounded]] = pvalues, pvalues[~bounded]

    def _law(self, i: int) -> Law:
        return (self.nulls.special[i] and self.nulls.comparison(i)) or self.pairs.null_law(i)

    def _unfinished(self) -> Array:
        return np.flatnonzero(self.going & np.isnan(self.settled))

    def _worth(self, chosen: Array) -> Array:
        """The resamples that pairs have had, or that their bounds are as good as."""
        return np.maximum(self.draws[chosen], self.last * (1 / self._bounds[chosen] - 1))

    def _behind(self, chosen: Array, target: float) -> Array:
        return chosen[self._worth(chosen) < target]

    def _reach_verdicts(self) -> None:
        """Go on in rounds until every unfinished pair is a discovery."""
        while True:
            pvalues, unfinished = self.pvalues(), self._unfinished()
            if not len(waiting := unfinished[qvalues(pvalues, self.rest)[unfinished] > self.fdr]):
                return
            pvalues[unfinished] = 0
            hoped_for = discoveries(pvalues, self.rest, self.fdr)
            needed = self.last * self.total / (self.fdr * hoped_for)
            target = math.ceil(_MARGIN * max(needed, self._worth(waiting).min()))
            if target < self.most:
                self._round(self._behind(waiting, target), target)
            else:
                self._round(waiting, self.most)

    def _tables(self, chosen: Array) -> Iterator[tuple[RankLaw, Array]]:
        """The null law of each size among the untied pairs, with pairs that read it in step."""
        pairs, untied = self.pairs, chosen[self.pairs.untied[chosen]]
        for n in np.unique(pairs.n[untied]).tolist():
            law = RankLaw.of(pairs.detector, n, pairs.seed - n, pairs.both_ways)
            members = untied[pairs.n[untied] == n]
            for draws in np.unique(self.draws[members]):
                yield law, members[self.draws[members] == draws]

    def _start_tables(self) -> None:
        """A table's first part is counted in full, which gives its pairs finer p-values."""
        unfinished = self._unfinished()
        tables = list(self._tables(unfinished[self._bounds[unfinished] == 1]))
        sizes = [min(100 * len(members), _USUAL, self.most) for _, members in tables]
        with Progress("Null tables", sum(sizes), show=self.workers.progress) as bar:
            for (law, members), size in zip(tables, sizes, strict=True):
                for piece in law.pieces(0, size, self.workers.map):
                    below = np.searchsorted(np.sort(piece), self.thresholds[members])
                    self.losses[members] += len(piece) - below
                    bar.advance(len(piece))
                self.draws[members] = size
                lost = members[self.losses[members] >= self.last]
                self.settled[lost] = (1 + self.losses[lost]) / (1 + size)

    def _round(self, chosen: Array, target: int) -> None:
        """Take pairs to this many resamples, or split them if that is less work."""
        splittable = chosen[self._splittable[chosen]]
        # Untied pairs share their permutations, which so cost each of them less.
        sharing = np.bincount(self.pairs.n[splittable], self.pairs.untied[splittable])
        shares = np.where(self.pairs.untied[splittable], sharing[self.pairs.n[splittable]], 1)
        splittable = splittable[target > _USUAL * shares]
        enough = math.ceil(self.last / _SPLIT_BELOW)
        self._count(self._behind(splittable, enough), enough)
        going = splittable[self.going[splittable]]
        self.pairs.each(self.workers, "Small p-values", self._split, going, cost=_USUAL)
        self._count(np.setdiff1d(chosen, splittable), target)

    def _split(self, i: int) -> None:
        pairs, self._splittable[i] = self.pairs, False
        if pairs.n[i] > _MIXING_ROWS:
            traits = traits_of(pairs.columns, (pairs.a[i], pairs.b[i]))
            if Listed(np.array(0), np.array(1), pairs.n[i], traits).rest_on_few_rows():
                return
        tail = split_tail(pairs.null_law(i), self.thresholds[i], 1 / self.most, self.last)
        (self.settled if tail.final else self._bounds)[i] = tail.pvalue

    def _count(self, chosen: Array, target: int) -> None:
        pairs, title = self.pairs, f"Up to {target:,} permutations"
        alone = chosen[~pairs.untied[chosen]]
        long = pairs.n[alone] * target > _LONG_ROWS

        def extend(i: int) -> None:
            self.extend(self._law(i), np.array([i]), target)

        pairs.each(self.workers, title, extend, alone[~long], cost=target // 8 + 1)
        tables = list(self._tables(chosen))
        singles = ((self._law(i), np.array([i])) for i in alone[long].tolist())
        with Progress(
            title, (len(tables) + long.sum()) * target, show=self.workers.progress
        ) as bar:
            for law, members in itertools.chain(tables, singles):
                end = bar.done + target
                self.extend(law, members, target, self.workers.map, lambda k: bar.advance(len(k)))
                bar.advance(end - bar.done)
