"""How a screen scores and tests its pairs: what is decided once, for all of its blocks."""

from dataclasses import dataclass, replace
from itertools import filterfalse

import numpy as np

from depbench.core.detector import Detector
from depbench.core.errors import InputError
from depbench.core.null_scheme import NullScheme
from depbench.core.sample import Sample
from depbench.inference.sampling import Layout
from depbench.inference.screening.blocks import Block, PairList
from depbench.inference.screening.column_pairs import ColumnPairs
from depbench.inference.screening.columns import Columns
from depbench.inference.screening.full_columns import FullColumns
from depbench.inference.screening.given_pairs import GivenNulls, GivenPairs
from depbench.inference.screening.pair_nulls import PairNulls
from depbench.inference.screening.pool import Pool, sample_size
from depbench.inference.screening.threads import Workers
from depbench.resampling.bare_pvalues import is_undeclared, returns_pvalues
from depbench.resampling.given import Given
from depbench.resampling.pvalue import is_constant

_PROBES = 256


@dataclass(frozen=True)
class Method:
    detector: Detector
    scheme: NullScheme
    layout: Layout
    given: Given | None
    fdr: float
    most: int | None
    """The user's ``n_resamples``."""
    seed: int
    total: int = 0
    """The pairs that have enough rows. `fitted` sets this and all that follows."""
    both_ways: bool = False
    pool: Pool | None = None
    full: FullColumns | None = None
    """Those of the whole table, which stay in this process."""

    def nulls(self, columns: Columns, listed: PairList) -> PairNulls:
        """Some pairs, on which no work is done yet."""
        if not (full := self.full) or full.columns is not columns:
            full = FullColumns(self.detector, columns, self.seed)
        arguments = self.detector, full, listed, self.seed, self.both_ways
        if self.given is None:
            return PairNulls(ColumnPairs(*arguments), self.scheme, self.layout)
        return GivenNulls(GivenPairs(*arguments), self.scheme, self.layout, self.given)

    def scored(self, columns: Columns, listed: PairList, workers: Workers) -> PairNulls:
        """The same with their statistics. Given z, a test finds those along with its null."""
        nulls = self.nulls(columns, listed)
        if self.given is None:
            nulls.pairs.score(workers)
        elif self.most == 0:
            _look_at(nulls, workers)
        return nulls

    def fitted(self, whole: Block, workers: Workers) -> "Method":
        """Learn from pairs drawn at random what holds for all, and refuse what cannot work."""
        (total, fullest), columns = whole.census(), whole.columns
        if not total:
            raise InputError(
                f"No two columns share {whole.min_rows} rows; the most is {fullest.n[0]}. Rows "
                f"must be samples. {self.detector.name} needs {self.detector.min_n}, and min_rows "
                "sets the rest."
            )
        if self.given is None:
            largest = columns.values[0, : fullest.n[0], None]
            self.detector.admit(Sample(largest, largest))
        rng = np.random.default_rng((self.seed, 4))
        if not len((probes := whole.sample(_PROBES, total, rng)).n):
            probes = fullest
        method = replace(self, total=total, full=FullColumns(self.detector, columns, self.seed))
        method = method._declared(columns, probes)

        mirrored = whole.mirrored and self.given is None
        nulls = replace(method, both_ways=mirrored).scored(columns, probes, workers)
        method = replace(method, both_ways=mirrored and not nulls.pairs.are_symmetric())
        if self.most == 0:
            return method
        _look_at(nulls, workers)
        nulls.check_decided()
        permuted = np.isnan(nulls.pairs.own_pvalues) & ~nulls.special
        if self.most or self.given or nulls.pairs.decides or not permuted.any():
            return method
        if not len((drawn := whole.sample(sample_size(total), total, rng)).n):
            return method
        pairs = method.nulls(columns, drawn).pairs
        return replace(method, pool=Pool.drawn(pairs, workers))

    def _declared(self, columns: Columns, probes: PairList) -> "Method":
        """With a detector that says so, if its bare numbers behave as p-values."""
        if is_undeclared(self.detector):
            pairs = self.nulls(columns, probes).pairs
            varying = filterfalse(is_constant, map(pairs.sample, np.argsort(-probes.n)))
            if (sample := next(varying, None)) and returns_pvalues(self.detector, sample):
                return replace(self, detector=replace(self.detector, returns="pvalue"))
        return self


def _look_at(nulls: PairNulls, workers: Workers) -> None:
    nulls.pairs.each(workers, "Rows", nulls.comparison, nulls.doubtful())
