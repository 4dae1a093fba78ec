"""One set of permuted statistics that gives most of a screen's pairs their p-values.

Pairs are drawn at random and each is permuted a few times. A class of like pairs then holds draws
from the average of its pairs' null laws. That average is what sets the expected number of false
discoveries in the class, so Benjamini and Hochberg's count holds even where the laws differ.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from depbench.core.validation import Array
from depbench.inference.screening.column_pairs import ColumnPairs
from depbench.inference.screening.like_pairs import Listed, Tree, grown, leaves, traits_of
from depbench.inference.screening.threads import Workers
from depbench.resampling.comparison import is_constant

_DRAWS = 32  # Of each pair. Setting a pair up costs about half as much.
_PAIRS = 3000, 100_000
_LOSSES = 5  # With fewer, the pool only bounds a p-value.
_START = 2**40  # Far along a pair's permutations, so that none that it counts itself is reused.


def sample_size(total: int) -> int:
    """How many of a screen's pairs its pool is drawn from; none if it is too small to need one."""
    return min(max(total // 200, _PAIRS[0]), _PAIRS[1]) if total >= _PAIRS[0] else 0


class Pooled(NamedTuple):
    pvalues: Array
    bounded: Array
    """Where the p-value is only a bound. It is 1 if the pair's class is too mixed to pool."""
    rough: Array
    """Where it holds on average over the class, and may be far off for this pair."""


@dataclass(frozen=True)
class Pool:
    classes: Tree
    traits: Array

    @classmethod
    def drawn(cls, pairs: ColumnPairs, workers: Workers) -> Self:
        """Permute each of these pairs, which were chosen without regard to their statistics."""
        statistics = np.full((len(pairs.n), _DRAWS), np.nan)

        def permute(i: int) -> None:
            if not is_constant(pairs.sample(i)):
                statistics[i] = np.concatenate([*pairs.null_law(i).pieces(_START, _START + _DRAWS)])

        pairs.each(workers, "Pooled permutations", permute, np.arange(len(pairs.n)), cost=_DRAWS)
        traits = traits_of(pairs.columns, range(len(pairs.columns.names)))
        varying = np.flatnonzero(~np.isnan(statistics[:, 0]))
        listed = Listed(pairs.a, pairs.b, pairs.n, traits)
        return cls(grown(listed, statistics, varying), traits)

    def read(self, a: Array, b: Array, n: Array, thresholds: Array) -> Pooled:
        """What the pool says of pairs of columns a and b on n rows."""
        listed, pvalues = Listed(a, b, n, self.traits), np.empty(len(a))
        bounded, rough = np.empty(len(a), dtype=bool), listed.rest_on_few_rows()
        for law, members in leaves(self.classes, listed, np.arange(len(a))):
            losses = law.reaching(thresholds[members])
            pvalues[members] = np.minimum(np.maximum(1 + losses, _LOSSES) / (1 + law.size), 1)
            bounded[members] = losses < _LOSSES
            rough[members] |= not law.close
        return Pooled(pvalues, bounded, rough)
