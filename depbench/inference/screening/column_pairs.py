"""The statistics of pairs of a table's columns, each on the rows that both have."""

from collections.abc import Callable
from typing import Any

import numpy as np

from depbench.core.answers import SMALLEST_PVALUE
from depbench.core.categories import labelled
from depbench.core.detector import Detector
from depbench.core.errors import InputError
from depbench.core.pairs import Pairs
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.inference.screening.blocks import PairList
from depbench.inference.screening.full_columns import FullColumns
from depbench.inference.screening.threads import Workers
from depbench.resampling import detector_calls
from depbench.resampling.detector_calls import generator
from depbench.resampling.null_law import NullLaw, is_untied
from depbench.resampling.pvalue import is_constant
from depbench.resampling.shuffle import free_shuffles
from depbench.resampling.ties import near_zero, rounding_noise, tie_threshold

_CHUNK_ROWS = 2**18
_BULK_ROWS = 2**23  # Statistics alone come faster in larger chunks.


class ColumnPairs:
    """Pair i is column ``a[i]`` as x against column ``b[i]`` as y, on ``n[i]`` rows."""

    def __init__(
        self, detector: Detector, full: FullColumns, listed: PairList, seed: int, both_ways: bool
    ) -> None:
        (a, b, n), columns = listed, full.columns
        self.detector, self.columns, self.seed = detector, columns, seed
        self.a, self.b, self.n = a, b, n
        self.ids = (columns.places[a] << 32) + columns.places[b]
        """A number for each pair that is the same in any list of the table's pairs."""
        self.forward, self.backward = np.zeros((2, len(a)))
        self._returned = np.full((2, 2, len(a)), np.nan)  # Evidence and p-value, by direction.
        self.both_ways, self.decides = both_ways, False
        self.constant, self.untied = np.zeros(len(a), bool), full.untied[a] & full.untied[b]
        self._full, self._shared, self._present = full, full.held[a] & full.held[b], columns.present

    @property
    def observed(self) -> Array:
        """The statistics to be tested."""
        evidence = np.where(
            np.isnan(self._returned[0]), [self.forward, self.backward], self._returned[0]
        )
        return np.asarray(evidence[: 1 + self.both_ways].max(axis=0))

    @property
    def own_pvalues(self) -> Array:
        """Those that the detector returned, or NaN. Of two directions, twice the smaller."""
        ways = 1 + self.both_ways
        return np.clip(ways * self._returned[1, :ways].min(axis=0), SMALLEST_PVALUE, 1)

    def score(self, workers: Workers) -> None:
        """Fill in the statistics; with ``both_ways``, those of (b, a) too."""
        shared, is_number = np.flatnonzero(self._shared), np.array(self.columns.kinds) == "number"
        sorts = 2 * is_number[self.a[shared]] + is_number[self.b[shared]]
        for alike in (shared[sorts == each] for each in np.flatnonzero(np.bincount(sorts))):
            step = min(_BULK_ROWS // self._present.shape[1], len(alike) // 8)
            workers.run("Statistics", self._score_shared, alike, step)
        self.each(workers, "Statistics", self._score_alone, np.flatnonzero(~self._shared))

    def recall(self, observed: Array, untied: Array) -> None:
        """In place of `score`, take over what it found earlier."""
        self.forward[:], self.backward[:], self.untied[:] = observed, observed, untied

    def are_symmetric(self) -> bool:
        """Whether the pairs, once scored both ways, have the same statistics within rounding."""
        return np.allclose(self.forward, self.backward, 1e-6, 1e-9 * _typical(self.forward))

    def thresholds(self, workers: Workers, chosen: Array) -> Array:
        """For each pair, the least permuted statistic that counts against rejection."""
        observed = self.observed
        thresholds = tie_threshold(observed)

        def allow_for_noise(i: int) -> None:
            thresholds[i] -= rounding_noise(self.detector, self.sample(i))

        self.each(workers, "Rounding", allow_for_noise, chosen[near_zero(observed[chosen])])
        return thresholds

    def sample(self, i: int) -> Sample:
        """x and y of a pair, on the rows that both have."""
        a, b = self.a[i], self.b[i]
        rows = self._present[a] & self._present[b]
        views = read_only(self.columns.values.take((a, b), 0).compress(rows, 1)[..., None])
        return self.labelled(i, *views)

    def labelled(self, i: int, x: Any, y: Any) -> Sample:
        """A sample with the kinds and levels of pair i."""
        first, second = self.columns.levels[self.a[i]], self.columns.levels[self.b[i]]
        if not (first or second):
            return Sample(x, y)
        return labelled({"x": x, "y": y}, {"x": [first], "y": [second]})

    def null_law(self, i: int) -> NullLaw:
        if self._shared[i]:
            x, y = (self.columns.values[each[i], :, None] for each in (self.a, self.b))
            sample, prepared = self.labelled(i, x, y), self._prepared_like(i)
            left, right = self._full.slots[self.a[i]], self._full.slots[self.b[i]]
        else:
            sample = self.sample(i)
            prepared, left, right = self._prepare_alone(i, sample)
        resamples, seed = free_shuffles(sample), self.seed + int(self.ids[i]) + 1
        return NullLaw(self.detector, resamples, prepared, seed, left, right, self.both_ways)

    def each(
        self, workers: Workers, title: str, work: Callable[[int], Any], chosen: Array, cost: int = 8
    ) -> None:
        """Do some work on each chosen pair, which takes about as long as ``cost`` statistics."""

        def run(chunk: Array) -> None:
            for i in chunk.tolist():
                try:
                    work(i)
                except InputError as error:
                    raise self.named(error, i) from error

        workers.run(title, run, chosen, self._step(chosen, cost))

    def named(self, error: InputError, i: int) -> InputError:
        """The same error, saying that it is about pair i."""
        a, b = (self.columns.names[each[i]] for each in (self.a, self.b))
        return type(error)(f"On the columns {a!r} and {b!r}: {error}")

    def _step(self, chosen: Array, cost: int) -> int:
        """How many pairs make a chunk: enough to repay a thread, and few enough to share out."""
        rows = self._present.shape[1]
        return min(_CHUNK_ROWS // (rows * cost), len(chosen) // 16)

    def _prepared_like(self, i: int) -> Sample:
        """The full columns of the kinds that pair i has."""
        x, y = (self._full.of_kind(self.columns.kinds[each[i]]) for each in (self.a, self.b))
        return self.labelled(i, x, y)

    def _prepare_alone(self, i: int, sample: Sample) -> tuple[Sample, int, int]:
        """The prepared columns of a pair, and the places of x and y among them."""
        first, second = (self.columns.kinds[each[i]] for each in (self.a, self.b))
        if first != second:
            rng = generator(self.detector, self.seed, self.ids[i] + 1, 1)
            return detector_calls.prepared(self.detector, sample, rng), 0, 0
        both = self._full.prepare(np.stack([sample.x, sample.y]), np.array([self.a[i], self.b[i]]))
        return sample.replace(x=both, y=both), 0, 1

    def _score_shared(self, chunk: Array) -> None:
        left, right = self._full.slots[self.a[chunk]], self._full.slots[self.b[chunk]]
        self._score(self._prepared_like(chunk[0]), Pairs.of(left, right, self.n[chunk[0]]), chunk)

    def _score_alone(self, i: int) -> None:
        sample = self.sample(i)
        self.constant[i] = is_constant(sample)
        if not self.constant[i]:
            ranks_only = self.detector.ranks_only
            self.untied[i] = ranks_only and is_untied(sample.x) and is_untied(sample.y)
            prepared, left, right = self._prepare_alone(i, sample)
            pairs = Pairs.of(np.array([left]), np.array([right]), sample.n)
            self._score(prepared, pairs, np.array([i]))

    def _score(self, prepared: Sample, pairs: Pairs, chunk: Array) -> None:
        rng = generator(self.detector, self.seed, self.ids[chunk[0]], 2)
        self.forward[chunk] = self._statistics(prepared, pairs, rng, 0, chunk)
        if self.both_ways:
            pairs = pairs._replace(left=pairs.right, right=pairs.left)
            self.backward[chunk] = self._statistics(prepared.swapped(), pairs, rng, 1, chunk)

    def _statistics(
        self,
        prepared: Sample,
        pairs: Pairs,
        rng: np.random.Generator | None,
        way: int,
        chunk: Array,
    ) -> Array:
        """The statistics in one direction. Any p-values that come with them are kept."""
        detector, (x, y, *others) = self.detector, prepared.variables.values()
        if detector.prepare:
            return detector_calls.scores(detector, prepared, pairs, rng)
        arguments = x, y, pairs, rng, others, prepared.kinds
        answers = detector_calls.guarded(detector, detector.pair_answers, *arguments)
        self._returned[:, way, chunk] = np.transpose([(k.evidence, k.pvalue) for k in answers])
        self.decides |= any(each.decided for each in answers)
        return np.array([each.output for each in answers])


def _typical(values: Array) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))
