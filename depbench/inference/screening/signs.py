"""What each column alone says about a table's rows, judged once for all of its pairs."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from depbench.core.sample import Kind
from depbench.core.validation import Array
from depbench.resampling.repeated_rows import has_ties
from depbench.resampling.series.detection import both_remember
from depbench.resampling.series.memory import memory_pvalue
from depbench.resampling.series.sorted_rows import grows_in_time
from depbench.resampling.series.variable import Variable

_CHANCE = 0.05  # The p-value that the table as a whole must reach to show memory.
_FALSELY_CLEAR = 0.1
_MATCHES = 3  # So many shuffles with as much memory show that a column's is chance.
_MOST_SHUFFLED_CELLS = 2**22
_WITNESSES = 256  # Of thousands of other columns, one would show a running total by chance.


class Signs(NamedTuple):
    """Signs that the rows may not be shuffled freely, in arrays over the columns."""

    memory: Array
    """Roughly the p-value for exchangeable rows; all 1 if chance explains every one of them."""
    clear: Array
    """The memory stands out from that which chance gives some among so many columns."""
    tied: Array
    total: Array
    """The column only grows and is a series, so that it never passes for sorted rows."""

    @classmethod
    def none(cls, count: int) -> "Signs":
        return cls(np.ones(count), *np.zeros((3, count), bool))

    def may_be_series(self, a: Array, b: Array) -> Array:
        """For the pairs of columns a and b. One of the two must show its memory clearly."""
        return both_remember(self.memory[a], self.memory[b]) & (self.clear[a] | self.clear[b])

    @classmethod
    def of(cls, values: Array, kinds: Sequence[Kind], min_rows: int) -> "Signs":
        """Judge the columns that have enough rows, given values of shape (columns, rows)."""
        signs, present = cls.none(len(values)), ~np.isnan(values)

        def column(k: int) -> Variable:
            return Variable(values[k, present[k], None], None, k, (kinds[k],))

        for k in np.flatnonzero(present.sum(axis=1) >= min_rows).tolist():
            variable = column(k)
            signs.memory[k], signs.tied[k] = variable.memory, has_ties(variable.view)
        level = _CHANCE / len(values)
        suspects = signs.memory.argsort()[: np.count_nonzero(signs.memory <= level)].tolist()
        if not any(_beats_shuffles(column(k), level) for k in suspects):
            signs.memory[:] = 1
        ordered = np.sort(signs.memory)  # Benjamini and Hochberg's rule.
        passing = ordered[ordered * len(values) <= _FALSELY_CLEAR * np.arange(1, len(values) + 1)]
        signs.clear[:] = signs.memory <= passing.max(initial=-1)
        full = np.flatnonzero(present.all(axis=1)).tolist()
        for k in full:
            others = (values[j] for j in full[:_WITNESSES] if j != k)
            signs.total[k] = grows_in_time(values[k], others)
        return signs


def _beats_shuffles(column: Variable, level: float) -> bool:
    """Whether shuffles bear out that the column's p-value for memory is at most about ``level``.

    A wide table reads that p-value far in its tail, where it is much too small for few rows or
    rare values. A long column gets fewer shuffles, and so the benefit of the doubt.
    """
    rng = np.random.default_rng(column.key)
    count = min(round(_MATCHES / level), _MOST_SHUFFLED_CELLS // column.values.size)
    shuffled = (memory_pvalue(rng.permutation(column.values)) for _ in range(count))
    matches = (each for each in shuffled if each <= column.memory)
    return len([*islice(matches, _MATCHES)]) < _MATCHES
