"""Classes of pairs whose permuted statistics have nearly one law.

A pair's law depends on its two columns' values, and not on how they are paired. So a tree splits
the pairs by traits of their columns, while the permuted statistics of the two sides differ.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.validation import Array
from depbench.inference.screening.columns import Columns

_QUANTILES = 0.5, 0.8, 0.95, 0.99
_DEVIANCE = 35.0  # On 4 degrees of freedom, chance gives this to one split in two million.
_FEWEST_PAIRS = 8
_MOST_BETWEEN = 0.04  # The share of a class's variance that may lie between its pairs.
_KEPT = 800
_TRAITS = 7
_JOINS = (lambda a, b: a, lambda a, b: b, np.minimum, np.maximum, np.add)


class Listed(NamedTuple):
    """Pairs, as the numbers of their columns and of their rows, with the traits of all columns."""

    a: Array
    b: Array
    n: Array
    traits: Array

    def feature(self, number: int, chosen: Array) -> Array:
        """One trait of the chosen pairs' two columns, joined in one way; or their rows."""
        join, trait = divmod(number, _TRAITS)
        if join == len(_JOINS):
            return self.n[chosen]
        values = self.traits[trait]
        return np.asarray(_JOINS[join](values[self.a[chosen]], values[self.b[chosen]]))


@dataclass(frozen=True)
class Split:
    feature: int
    cut: float
    below: "Tree"
    above: "Tree"


@dataclass(frozen=True)
class Alike:
    """The law of a class, with every statistic of its tail and fewer of the others."""

    size: int
    """How many statistics it had; 0 if its pairs are not alike."""
    heights: Array
    """Some of them, rising."""
    above: Array
    """How many exceed each height; and first, how many there are."""

    @classmethod
    def of(cls, ordered: Array) -> "Alike":
        size = len(ordered)
        above = np.unique(np.geomspace(1, size + 1, _KEPT).round().astype(np.int64) - 1)[::-1]
        return cls(size, ordered[size - 1 - above[1:]], above)

    def reaching(self, thresholds: Array) -> Array:
        """How many statistics reach each threshold, rounded up by 2% at most."""
        return np.asarray(self.above[np.searchsorted(self.heights, thresholds)])


Tree = Split | Alike


def traits_of(columns: Columns) -> Array:
    """Each column's kind, ties, largest pile, scale, place, skew and tails, each as a row."""
    traits = np.zeros((_TRAITS, len(columns.names)))
    traits[0] = np.array(columns.kinds) == "category"
    for k, column in enumerate(columns.values):
        values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        if len(values) < 2:
            continue
        shares, unit = counts / counts.sum(), np.abs(values).max()
        mean = shares @ (values / unit)
        spread = np.sqrt(shares @ (values / unit - mean) ** 2)
        scores = (values / unit - mean) / spread
        traits[1:4, k] = (
            np.log(len(values)),
            -np.log1p(-shares.max()),
            np.log(spread) + np.log(unit),
        )
        traits[4:, k] = mean / spread, abs(shares @ scores**3), np.log(shares @ scores**4)
    return traits


def grown(pairs: Listed, statistics: Array, chosen: Array) -> Tree:
    """The classes of the chosen pairs, each of which has a row of permuted statistics."""
    if not len(own := statistics[chosen]):
        return Alike.of(np.empty(0))
    ordered = np.sort(own, axis=None)
    if split := _best_split(pairs, chosen, _binned(own, ordered)):
        above = pairs.feature(split[0], chosen) > split[1]
        return Split(*split, *(grown(pairs, statistics, chosen[k]) for k in (~above, above)))
    return Alike.of(ordered if _are_alike(own) else ordered[:0])


def leaves(tree: Tree, pairs: Listed, chosen: Array) -> Iterator[tuple[Alike, Array]]:
    """Each class's law, with those of the chosen pairs that belong to it."""
    if isinstance(tree, Alike):
        yield tree, chosen
    elif len(chosen):
        above = pairs.feature(tree.feature, chosen) > tree.cut
        yield from leaves(tree.below, pairs, chosen[~above])
        yield from leaves(tree.above, pairs, chosen[above])


def _binned(statistics: Array, ordered: Array) -> Array:
    """How many of each pair's statistics fall between each two quantiles of them all."""
    edges = ordered[(np.array(_QUANTILES) * len(ordered)).astype(int)]
    bins = np.searchsorted(edges, statistics)
    return np.column_stack([np.count_nonzero(bins == k, axis=1) for k in range(len(edges) + 1)])


def _best_split(pairs: Listed, chosen: Array, counts: Array) -> tuple[int, float] | None:
    """The feature and the cut whose two sides differ most, if by more than chance."""
    best, found, total = _DEVIANCE, None, counts.sum(axis=0)
    for feature in range(_TRAITS * len(_JOINS) + 1):
        values = pairs.feature(feature, chosen)
        order = np.argsort(values, kind="stable")
        cuts = np.flatnonzero(np.diff(values[order]) > 1e-9)
        cuts = cuts[(cuts + 1 >= _FEWEST_PAIRS) & (len(chosen) - cuts > _FEWEST_PAIRS)]
        if len(cuts := cuts[:: len(cuts) // 256 + 1]):
            below = counts[order].cumsum(axis=0)[cuts]
            deviances = _deviance(below, total) + _deviance(total - below, total)
            if deviances.max() > best:
                best, at = deviances.max(), cuts[deviances.argmax()]
                found = feature, float(values[order[at : at + 2]].mean())
    return found


def _deviance(counts: Array, total: Array) -> Array:
    expected = counts.sum(axis=1, keepdims=True) * total / total.sum()
    return np.asarray(2 * scipy.special.rel_entr(counts, expected).sum(axis=1))


def _are_alike(statistics: Array) -> bool:
    """Whether little of the ranks' variance lies between pairs, for whatever reason it might."""
    ranks = scipy.stats.rankdata(statistics).reshape(statistics.shape)
    within = ranks.var(axis=1, ddof=1).mean()
    return bool(within >= (1 - _MOST_BETWEEN) * ranks.var())
