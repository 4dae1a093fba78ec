"""Which prepared variables a detector is to score, and in what order of their rows."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array


class Pairs(NamedTuple):
    """The pairs of variables that a detector with ``prepare=`` is to score in one call.

    A batch of trials, the permutations of one sample and the pairs of a table's columns all come
    in this form. Loop over `each` to score them. Vectorised code can read the arrays instead: pair
    t is ``x[left[t]]`` against the rows ``orders[t % len(orders)]`` of ``y[right[t]]``.

    Parameters
    ----------
    left, right : arrays of int
        For each pair, the position of its variable in x, and of that in y.
    orders : array of int, of shape (count, n)
        The orders in which to take the rows of y.
    shuffled : bool
        False when ``orders`` is the single row 0, 1, ..., n - 1.

    Methods
    -------
    each

    Examples
    --------
    >>> pairs = db.Pairs(np.array([0, 0]), np.array([1, 2]), np.array([[2, 0, 1]]), True)
    >>> [(i, j, order.tolist()) for i, j, order in pairs.each()]
    [(0, 1, [2, 0, 1]), (0, 2, [2, 0, 1])]
    """

    left: Array
    right: Array
    orders: Array
    shuffled: bool
    """False when ``orders`` is the single row 0, 1, ..., n - 1."""

    def each(self) -> Iterator[tuple[int, int, Array]]:
        """Go through the pairs in turn.

        Returns
        -------
        iterator of (int, int, array)
            Each ``(i, j, order)`` asks for the statistic of ``x[i]`` against ``y[j][order]``.
        """
        return zip(self.left.tolist(), self.right.tolist(), itertools.cycle(self.orders))

    def select(self, chosen: Array) -> "Pairs":
        """Keep only the pairs at these positions."""
        orders = self.orders[chosen % len(self.orders)] if self.shuffled else self.orders
        return Pairs(self.left[chosen], self.right[chosen], orders, self.shuffled)

    @staticmethod
    def of(left: Array, right: Array, n: int) -> "Pairs":
        """Pair these variables with their n rows in the original order."""
        left, right = np.array(left, np.int64), np.array(right, np.int64)
        return Pairs(left, right, np.arange(n, dtype=np.int64)[None], False)

    @staticmethod
    def permuting(orders: Array, left: int = 0, right: int = 0) -> "Pairs":
        """Pair two variables once for each of these orders of y's rows."""
        first, second = np.full(len(orders), left, np.int64), np.full(len(orders), right, np.int64)
        return Pairs(first, second, np.require(orders, np.int64, ["C", "W"]), True)
