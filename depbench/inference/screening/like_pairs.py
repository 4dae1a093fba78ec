"""Classes of pairs whose permuted statistics have nearly one law.

A pair's law depends on its two columns' values, and not on how they are paired. So a tree splits
the pairs by traits of their columns, while the permuted statistics of the two sides differ.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from depbench.core.sample import Kind
from depbench.core.validation import Array
from depbench.inference.screening.columns import Columns

_QUANTILES = 0.5, 0.8, 0.95, 0.99
_DEVIANCE = 35.0  # On 4 degrees of freedom, chance gives this to one split in two million.
_FEWEST_PAIRS = 8
_SMALLEST_CLASS = 40  # Fewer pairs may look alike by chance, and are not pooled.
_MOST_BETWEEN = 0.04  # The share of a class's variance that may lie between its pairs.
_CLOSE_BETWEEN = 0.006  # With more, two pairs' tails at 1 in 2,000 may differ severalfold.
_FEW_ROWS = 25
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

    def rest_on_few_rows(self) -> Array:
        """Whether outliers, or rare values or labels, carry either column of each pair.

        The far tail of such a pair's law is its own. A normal column is carried by a third of its
        rows, and an indicator by its ones.
        """
        kurtosis = np.exp(self.traits[-1])
        return np.asarray(self.n < _FEW_ROWS * np.maximum(kurtosis[self.a], kurtosis[self.b]))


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
    close: bool
    """Whether its pairs' laws are so near that it can stand for any one of them."""

    @classmethod
    def of(cls, ordered: Array, close: bool = False) -> "Alike":
        size = len(ordered)
        above = np.unique(np.geomspace(1, size + 1, _KEPT).round().astype(np.int64) - 1)[::-1]
        return cls(size, ordered[size - 1 - above[1:]], above, close)

    def reaching(self, thresholds: Array) -> Array:
        """How many statistics reach each threshold, rounded up by 2% at most."""
        return np.asarray(self.above[np.searchsorted(self.heights, thresholds)])


Tree = Split | Alike


def traits_of(columns: Columns, chosen: Iterable[int]) -> Array:
    """The columns' kind, ties, largest pile, scale, place, skew and tails, each as a row."""
    return np.transpose([_traits(columns.values[k], columns.kinds[k]) for k in chosen])


def _traits(column: Array, kind: Kind) -> Array:
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(values) < 2:
        return np.zeros(_TRAITS)
    shares, unit = counts / counts.sum(), np.abs(values).max()
    mean = shares @ (values / unit)
    spread = np.sqrt(shares @ (values / unit - mean) ** 2)
    scores = (values / unit - mean) / spread
    # For labels, about the kurtosis of the rarest one's indicator.
    kurtosis = 1 / shares.min() if kind == "category" else shares @ scores**4
    ties = np.log(len(values)), -np.log1p(-shares.max())
    shape = mean / spread, abs(shares @ scores**3), np.log(kurtosis)
    return np.array([kind == "category", *ties, np.log(spread) + np.log(unit), *shape])


def grown(pairs: Listed, statistics: Array, chosen: Array) -> Tree:
    """The classes of the chosen pairs, each of which has a row of permuted statistics."""
    if not len(own := statistics[chosen]):
        return Alike.of(np.empty(0))
    ordered = np.sort(own, axis=None)
    if split := _best_split(pairs, chosen, _binned(own, ordered)):
        above = pairs.feature(split[0], chosen) > split[1]
        return Split(*split, *(grown(pairs, statistics, chosen[k]) for k in (~above, above)))
    between, error = _between_pairs(own)
    if between > _MOST_BETWEEN or len(chosen) < _SMALLEST_CLASS:
        return Alike.of(ordered[:0])
    return Alike.of(ordered, between + 2 * error <= _CLOSE_BETWEEN)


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


def _between_pairs(statistics: Array) -> tuple[float, float]:
    """The share of the ranks' variance that lies between pairs, and its standard error near 0."""
    ranks = scipy.stats.rankdata(statistics).reshape(statistics.shape)
    within, whole = ranks.var(axis=1, ddof=1).mean(), ranks.var()
    error = (2 / (ranks.size * (ranks.shape[1] - 1))) ** 0.5
    return float(1 - within / whole) if whole else 0.0, error
