"""The pairs of a screen given z. The work on z, and on each column, is done once."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from depbench.core.categories import encoded, kind_of
from depbench.core.detector import Detector
from depbench.core.errors import InputError, NotApplicable, unknown
from depbench.core.null_scheme import NullScheme, Resamples
from depbench.core.sample import Sample
from depbench.core.validation import Array, as_view, check_row_labels, read_only
from depbench.inference.conditional import dependent_rows, judging
from depbench.inference.description.findings import given_names
from depbench.inference.sampling import Layout
from depbench.inference.screening.column_pairs import ColumnPairs
from depbench.inference.screening.columns import Columns, as_frame
from depbench.inference.screening.pair_nulls import PairNulls
from depbench.inference.screening.targets import is_table
from depbench.inference.screening.threads import Workers
from depbench.resampling.comparison import Comparison
from depbench.resampling.given import Given, Side
from depbench.resampling.group_effects import unit_columns
from depbench.resampling.pvalue import Outcome
from depbench.resampling.repeated_rows import has_ties
from depbench.resampling.shuffle import free_shuffles

_KEPT_CELLS = 2**20  # Of columns whose features, about a hundred times their size, are kept.
_KEPT_ROW_SETS = 16


def take_given(
    frame: pd.DataFrame, given: Any, *labels: Any
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The table and z, which is another table or the names of columns.

    These leave the table, unless one of the ``labels`` names them too.
    """
    if given is None:
        return frame, None
    if not isinstance(given, Hashable) and is_table(given, len(frame)):
        z = as_frame(given)
        if len(z) != len(frame):
            raise InputError(f"The table has {len(frame):,} rows and given has {len(z):,}.")
        check_row_labels(frame, given, ("the table", "given"))
        z = z.set_axis(frame.index).set_axis(given_names(z, z.shape[1]), axis=1)
        names = [str(k) for k in z if k in frame and frame[k].equals(z[k])]
    else:
        names = [*dict.fromkeys(map(str, [given] if isinstance(given, str | int) else given))]
        spelt = list(map(str, frame.columns))
        for name in (each for each in names if each not in spelt):
            raise unknown("column", name, spelt)
        z = frame.iloc[:, [spelt.index(each) for each in names]]
    kept = [str(each) for each in labels if isinstance(each, str | int)]
    staying = [str(k) not in names or str(k) in kept for k in frame.columns]
    return frame.loc[:, staying], z if z.shape[1] else None


def read_given(z: pd.DataFrame) -> Given:
    """z with codes for its labels, and NaN for an empty cell."""
    values, levels = encoded(z, "given")
    view = as_view(values, "given", allow_missing=True)
    return Given(view, tuple(map(kind_of, levels or [None] * view.shape[1])))


class GivenPairs(ColumnPairs):
    """Each statistic is filled in along with its null."""

    def thresholds(self, workers: Workers, chosen: Array) -> Array:
        return np.zeros(len(self.n))

    def settle(self, i: int, outcome: Outcome) -> None:
        """Keep the answer of a detector that has a p-value of its own."""
        if outcome.method == "decision":
            raise InputError(
                f"{self.detector.name} returns a decision, and a screen needs p-values."
            )
        self.forward[i], self._returned[1, 0, i] = outcome.statistic, outcome.pvalue


class GivenNulls(PairNulls):
    """Every pair has a null of its own."""

    pairs: GivenPairs

    def __init__(self, pairs: GivenPairs, scheme: NullScheme, layout: Layout, z: Given) -> None:
        dependent_rows.check_scheme(scheme)
        super().__init__(pairs, scheme, layout)
        self._own_z = Given(z.view[layout.rows], z.kinds)
        self._z = dependent_rows.with_groups(self._own_z, layout.groups)
        self._rows = dependent_rows.Rows(scheme, layout.time is not None, layout.groups is not None)
        self._tied = np.array([has_ties(k[~np.isnan(k), None]) for k in pairs.columns.values])
        self._refusal = partial(_refusal, pairs.detector)
        given = lru_cache(_KEPT_ROW_SETS)(partial(_given_at, self._z))
        kept = _KEPT_CELLS // len(layout.rows) + 2
        self._side = lru_cache(kept)(partial(_side_at, pairs.columns, given))

    def doubtful(self) -> Array:
        return np.arange(len(self.pairs.n))

    def comparison(self, i: int) -> Comparison | None:
        pairs, rng = self.pairs, np.random.default_rng((self.pairs.seed, self.pairs.ids[i], 3))
        try:
            x, y, assumed = self._tested(i)
            found = judging.comparison(pairs.detector, x, y, rng)
        except NotApplicable as error:
            self._give_up(i, error)
            pairs.forward[i] = np.nan
            return None
        self.assumptions[i], self.correlation[i] = assumed, _strongest(x, y)
        if isinstance(found, Outcome):
            pairs.settle(i, found)
            return None
        self.special[i], pairs.forward[i] = True, judging.statistic(pairs.detector, found, rng)
        return found

    def described(self, i: int) -> Sequence[Resamples]:
        left = (side.once(dependent_rows.left_over) for side in self._tested(i)[:2])
        return [free_shuffles(Sample(*left))]

    def check_decided(self) -> None:
        """A column that z determines spoils its own pairs only."""
        if len(self.undecided) == len(self.pairs.n):
            raise self.pairs.named(self.undecided[0], 0)

    def _tested(self, i: int) -> dependent_rows.Tested:
        columns, detector = (int(self.pairs.a[i]), int(self.pairs.b[i])), self.pairs.detector
        rows, copies = self._rows_of(i)
        x, y = (self._side(each, rows) for each in columns)
        if not judging.is_conditional(detector):
            judging.admit(detector, x, y)
        for name, side in zip("xy", (x, y), strict=True):
            if judging.is_conditional(detector) and (error := side.once(self._refusal)):
                raise NotApplicable(error.replace("determines x", f"determines {name}"))
        tested = dependent_rows.tested(x, y, self._rows, judging.is_conditional(detector))
        return tested._replace(assumed=copies + tested.assumed)

    def _rows_of(self, i: int) -> tuple[bytes, str]:
        """The rows that both columns have, less copies, as bits; and words for any copies."""
        columns, copies = [self.pairs.a[i], self.pairs.b[i]], ""
        rows = self._present[columns[0]] & self._present[columns[1]]
        if self._tied[columns].all():
            pair, z = self.pairs.sample(i), self._own_z
            kinds = {"x": pair.kinds_of("x"), "y": pair.kinds_of("y"), "z": z.kinds}
            sample = Sample(pair.x, pair.y, z.view[rows], kinds=kinds)
            kept, copies = dependent_rows.without_copies(sample, self.scheme)
            if kept is not None:
                rows[np.delete(np.flatnonzero(rows), kept)] = False
        return np.packbits(rows).tobytes(), copies


def _refusal(detector: Detector, side: Side) -> str:
    try:
        judging.admit(detector, side, side)
    except NotApplicable as error:
        return str(error)
    return ""


def _chosen(rows: bytes, count: int) -> Array:
    return np.unpackbits(np.frombuffer(rows, np.uint8), count=count).astype(bool)


def _given_at(z: Given, rows: bytes) -> Given:
    return Given(read_only(z.view[_chosen(rows, len(z.view))]), z.kinds)


def _side_at(columns: Columns, given: Callable[[bytes], Given], column: int, rows: bytes) -> Side:
    view = read_only(columns.values[column, _chosen(rows, columns.values.shape[1]), None])
    return Side(view, (columns.kinds[column],), given(rows))


def _strongest(x: Side, y: Side) -> float:
    """The correlation, largest in size, between what z leaves of a column of x and one of y."""
    first, second = (side.once(_unit_columns) for side in (x, y))
    return float(max((first.T @ second).ravel(), key=abs, default=0.0))


def _unit_columns(side: Side) -> Array:
    return unit_columns(side.once(dependent_rows.left_over))
