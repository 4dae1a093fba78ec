"""The null of each pair of a screen, with the work on each column done once."""

from collections.abc import Sequence

import numpy as np

from depbench.core.errors import InputError
from depbench.core.null_scheme import Null, NullScheme, Resamples
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.inference.sampling import Layout
from depbench.inference.screening.column_pairs import ColumnPairs
from depbench.inference.screening.equal_rows import may_hold_copies
from depbench.resampling.auto import auto, choose, is_plain
from depbench.resampling.comparison import Comparison, usable_parts
from depbench.resampling.series.detection import both_remember
from depbench.resampling.series.innovations import FEWEST_ROWS
from depbench.resampling.series.scheme import series, series_null
from depbench.resampling.series.variable import Variable
from depbench.resampling.shuffle import independent

_MOST_UNDECIDED = 0.1
_FEW_PAIRS = 500  # So many are looked at in full sooner than the quick look is compiled.


class PairNulls:
    """Finds the pairs whose rows may not be shuffled freely, and what to compare them with."""

    def __init__(self, pairs: ColumnPairs, scheme: NullScheme, layout: Layout) -> None:
        self.pairs, self.scheme, self.layout = pairs, scheme, layout
        self.special = np.zeros(len(pairs.n), dtype=bool)
        """The pairs, among those looked at, whose null is not the free shuffle."""
        self.undecided: dict[int, InputError] = {}
        """The pairs that the scheme cannot judge, with its reasons."""
        self.correlation = np.full(len(pairs.n), np.nan)
        """That of what was tested, for the pairs where this was residuals and not the values."""
        self.assumptions: dict[int, str] = {}
        """What was assumed of the rows, for the pairs that were looked at."""
        self._present = pairs.columns.present
        # Nothing kept here may refer back to this object: a cycle would hold each finished block's
        # arrays until Python's next full collection, which can be hundreds of blocks away.
        self._wholes: dict[int, Variable] = {}

    def doubtful(self) -> Array:
        """The pairs that need a look of their own. A quick one clears all the others."""
        pairs, layout, signs = self.pairs, self.layout, self.pairs.columns.signs
        doubtful = ~pairs.constant & (self.scheme is not independent)
        if self.scheme is auto and layout.groups is None:
            tied = signs.tied[pairs.a] & signs.tied[pairs.b]
            if np.count_nonzero(tied) > _FEW_PAIRS:
                tied[tied] = may_hold_copies(pairs.columns.values, pairs.a[tied], pairs.b[tied])
            doubtful &= (
                signs.may_be_series(pairs.a, pairs.b)
                | tied
                | ((layout.time is not None) & (pairs.n < FEWEST_ROWS))
            )
        return np.flatnonzero(doubtful)

    def comparison(self, i: int) -> Comparison | None:
        """What pair i is compared with, the same each time; None if it is plain or undecided."""
        pairs = self.pairs
        try:
            sample, null = self._null(i)
            parts = usable_parts(pairs.detector, null)
        except InputError as error:
            self._give_up(i, error)
            return None
        self.assumptions[i] = null.assumed
        if not parts or is_plain(null, sample):
            pairs.constant[i] = not parts
            return None
        if (first := null.described[0]).about:
            self.correlation[i] = _correlation(first.sample.x[:, 0], first.sample.y[:, 0])
        self.special[i], rng = True, np.random.default_rng((pairs.seed, pairs.ids[i], 3))
        return Comparison(pairs.detector, parts, rng, both_ways=pairs.both_ways)

    def described(self, i: int) -> Sequence[Resamples]:
        return self._null(i)[1].described

    def check_decided(self) -> None:
        """Raise if too many of the fullest pairs are undecided for that to be chance."""
        fullest = np.flatnonzero(self.pairs.n == self.pairs.n.max()).tolist()
        undecided = [i for i in fullest if i in self.undecided]
        if len(undecided) > _MOST_UNDECIDED * len(fullest):
            raise self.pairs.named(self.undecided[undecided[0]], undecided[0])

    def _give_up(self, i: int, error: InputError) -> None:
        self.undecided[i] = type(error)(str(error))  # Without the traceback, which leads back here.

    def _whole(self, column: int) -> Variable:
        if column not in self._wholes:
            self._wholes[column] = self._variable(column, self._present[column])
        return self._wholes[column]

    def _null(self, i: int) -> tuple[Sample, Null]:
        columns = int(self.pairs.a[i]), int(self.pairs.b[i])
        rows = self._present[columns[0]] & self._present[columns[1]]
        x, y = (
            self._whole(k) if (rows == self._present[k]).all() else self._variable(k, rows)
            for k in columns
        )
        time, groups = self.layout.time, self.layout.groups
        sample = self.pairs.labelled(i, x.view, y.view).replace(
            time=None if time is None else time[rows],
            groups=None if groups is None else np.unique(groups[rows], return_inverse=True)[1],
        )
        total = groups is None and self.pairs.columns.signs.total[[*columns]].any()
        if self.scheme is auto and not (total and both_remember(x.memory, y.memory)):
            return sample, choose(sample, None, x, y)
        if self.scheme in (auto, series):
            return sample, series_null(sample, x, y)
        return sample, self.scheme(sample)

    def _variable(self, column: int, rows: Array) -> Variable:
        time = self.layout.rows if self.layout.time is None else self.layout.time
        columns = self.pairs.columns
        values = columns.values[column, :, None]
        if not rows.all():
            values, time = read_only(values[rows]), time[rows]
        return Variable(values, time, int(columns.places[column]), (columns.kinds[column],))


def _correlation(x: Array, y: Array) -> float:
    x, y = (each / max(np.abs(each).max(), 1e-300) for each in (x - x.mean(), y - y.mean()))
    return float(np.clip(x @ y / np.sqrt(max((x @ x) * (y @ y), 1)), -1, 1))
