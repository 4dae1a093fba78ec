"""A screen's pairs as a rectangle of columns, which is cut into blocks and never listed whole."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.inference.screening.columns import Columns
from depbench.numerics.row_sets import rows_in_both

_SIDES = 64, 512  # Enough to repay preparing a column, and few enough to share out and resume.
_PARTS = 16
_BLOCK_CELLS = 2**20
_SHORTEST_SIDE = 8
_MOST_DRAWN = 2**22


class PairList(NamedTuple):
    """Pair i is column ``a[i]`` against column ``b[i]``, on the ``n[i]`` rows that both have."""

    a: Array
    b: Array
    n: Array

    def select(self, chosen: Array | slice) -> "PairList":
        return PairList(*(each[chosen] for each in self))


@dataclass(frozen=True)
class Block:
    """The ``first`` columns against the ``second``, by their positions in ``columns``."""

    columns: Columns
    first: Array
    second: Array
    mirrored: bool
    """The screen is of all pairs, so that only (a, b) with a before b is a pair of its own."""
    min_rows: int

    @property
    def size(self) -> int:
        """The number of pairs, including those with too few rows."""
        return int((len(self.second) - self._starts()).sum())

    def rows(self) -> Array:
        """The matrix of the rows that each two columns share."""
        first, second = (self.columns.present[k] for k in (self.first, self.second))
        if first.all() or second.all():
            return np.minimum.outer(first.sum(axis=1), second.sum(axis=1))
        return (first.astype(np.float64) @ second.T.astype(np.float64)).astype(np.int64)

    def pairs(self, min_rows: int | None = None) -> PairList:
        """The pairs that have enough rows, by default the screen's."""
        n = self.rows()
        distinct = np.arange(len(self.second)) >= self._starts()[:, None]
        a, b = np.nonzero(distinct & (n >= (self.min_rows if min_rows is None else min_rows)))
        return PairList(self.first[a], self.second[b], n[a, b])

    def census(self) -> tuple[int, PairList]:
        """How many pairs have enough rows, and one pair that has the most."""
        rows = self.columns.values.shape[1]
        if self.columns.present.all():
            fullest = PairList(self.first[:1], self.second[-1:], np.array([rows]))
            return self.size * (rows >= self.min_rows), fullest
        count, best = 0, []
        for pairs in (each.pairs(min_rows=0) for each in self.parts()):
            count += int(np.count_nonzero(pairs.n >= self.min_rows))
            best.append(pairs.select(np.array([pairs.n.argmax()])))
        return count, max(best, key=lambda each: each.n[0])

    def sample(self, count: int, total: int, rng: np.random.Generator) -> PairList:
        """About ``count`` at random, of the ``total`` pairs that have enough rows."""
        drawn = min(-(-count * self.size // total), self.size, _MOST_DRAWN)
        numbers = np.sort(rng.choice(self.size, drawn, replace=False))
        ends = np.cumsum(len(self.second) - self._starts())
        row = np.searchsorted(ends, numbers, "right")
        a, b = self.first[row], self.second[numbers - ends[row]]
        n = rows_in_both(self.columns.present, self.columns.present, a, b)
        return PairList(a, b, n).select(n >= self.min_rows)

    def parts(self) -> list["Block"]:
        """Smaller blocks that hold each pair once. They depend on the table's shape alone."""
        longest = max(_BLOCK_CELLS // self.columns.values.shape[1], _SHORTEST_SIDE)
        side = min(
            int(np.clip(np.sqrt(self.first.size * self.second.size) / _PARTS, *_SIDES)), longest
        )
        # A narrow rectangle gets longer blocks.
        height = min(side * side // min(side, len(self.second)), 4 * _SIDES[1], longest)
        parts = (
            self.between(self.first[top : top + height], self.second[left : left + side])
            for top in range(0, len(self.first), height)
            for left in range(0, len(self.second), side)
        )
        return [each for each in parts if each.size]

    def between(self, first: Array, second: Array) -> "Block":
        return Block(self.columns, first, second, self.mirrored, self.min_rows)

    def detached(self) -> "Block":
        """The same block with only its own columns, which can then be sent elsewhere."""
        used = np.union1d(self.first, self.second)
        first, second = (np.searchsorted(used, each) for each in (self.first, self.second))
        return Block(self.columns.only(used), first, second, self.mirrored, self.min_rows)

    def _starts(self) -> Array:
        """For each of the first columns, where its partners start among the second."""
        if self.mirrored:
            return np.searchsorted(self.second, self.first, "right")
        return np.zeros(len(self.first), np.int64)
