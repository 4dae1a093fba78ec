"""What each column alone says about a table's rows, judged once for all of its pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from depbench.core.sample import Kind
from depbench.core.validation import Array
from depbench.resampling.repeated_rows import has_ties
from depbench.resampling.series.sorted_rows import grows_in_time
from depbench.resampling.series.variable import Variable

_CHANCE = 0.05  # The p-value that the table as a whole must reach to show memory.
_WITNESSES = 256  # Of thousands of other columns, one would show a running total by chance.


class Signs(NamedTuple):
    """Signs that the rows may not be shuffled freely, in arrays over the columns."""

    memory: Array
    """Roughly the p-value for exchangeable rows; all 1 if chance explains the least of them."""
    tied: Array
    total: Array
    """The column only grows and is a series, so that it never passes for sorted rows."""

    @classmethod
    def none(cls, count: int) -> "Signs":
        return cls(np.ones(count), np.zeros(count, bool), np.zeros(count, bool))

    @classmethod
    def of(cls, values: Array, kinds: Sequence[Kind], min_rows: int) -> "Signs":
        """Judge the columns that have enough rows, given values of shape (columns, rows)."""
        signs, present = cls.none(len(values)), ~np.isnan(values)
        for k in np.flatnonzero(present.sum(axis=1) >= min_rows).tolist():
            view = values[k, present[k], None]
            signs.memory[k] = Variable(view, None, k, (kinds[k],)).memory
            signs.tied[k] = has_ties(view)
        if signs.memory.min() * len(values) > _CHANCE:
            signs.memory[:] = 1
        full = np.flatnonzero(present.all(axis=1)).tolist()
        for k in full:
            others = (values[j] for j in full[:_WITNESSES] if j != k)
            signs.total[k] = grows_in_time(values[k], others)
        return signs
