"""A detector's statistics on the resamples that a null scheme offers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np

from depbench.core.detector import Detector
from depbench.core.null_scheme import Resamples
from depbench.core.pairs import Pairs
from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.resampling import detector_calls
from depbench.resampling.shuffle import free_shuffles

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""``map``, or a thread pool's."""

_PIECE_VALUES = 2**16  # Row numbers held at once, few enough to stay in the cache.
_UNBATCHED_PIECE = 32  # A plain function may be slow, and progress is counted by the piece.


class Law(Protocol):
    """Anything that gives a numbered sequence of null statistics."""

    def pieces(self, start: int, stop: int, mapper: Mapper = map) -> Iterable[Array]: ...


@dataclass(slots=True)
class NullLaw:
    """A sequence of null statistics, of which number t depends on the seed and t alone."""

    detector: Detector
    resamples: Resamples
    prepared: Sample
    """The prepared variables, of which ``x[left]`` is scored against ``y[right]``."""
    seed: int
    left: int = 0
    right: int = 0
    both_ways: bool = False
    """Take the larger of the statistics of (x, y) and (y, x)."""
    lags: Array | None = None
    """Take the largest of the statistics after each of these further orders of y's rows."""
    compared_with: float | None = None
    """If set, the statistics need only be right as to which of them reach this."""
    _shortcut: Callable[[int, np.random.Generator], Array] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        free = self.resamples.exchangeable and self.resamples.total is None
        if self.detector.shortcut and free and not self.both_ways and self.lags is None:
            self._shortcut = self.detector.shortcut(*self.prepared[:2], self.left, self.right)

    def observed(self, rng: np.random.Generator | None) -> Array:
        """The statistic of the rows as they stand, at each lag."""
        n = self.resamples.sample.n
        if self.lags is not None or self.both_ways:
            return self.of_orders(np.arange(n)[None] if self.lags is None else self.lags, rng)
        pairs = Pairs.of(np.array([self.left]), np.array([self.right]), n)
        return detector_calls.scores(self.detector, self.prepared, pairs, rng)

    def pieces(self, start: int, stop: int, mapper: Mapper = map) -> Iterable[Array]:
        """The statistics from number ``start`` up to ``stop``, a few at a time to spare memory."""
        rows = self.resamples.sample.n if self.lags is None else self.lags.size
        step = max(1, _PIECE_VALUES // rows)
        if self._shortcut or not self.detector.batched:
            step = _UNBATCHED_PIECE if self._shortcut else min(step, _UNBATCHED_PIECE)
        if stop - start <= step:
            return [self._piece(start, stop)]
        return mapper(lambda at: self._piece(at, min(at + step, stop)), range(start, stop, step))

    def _piece(self, start: int, stop: int) -> Array:
        if self._shortcut:
            return self._shortcut(stop - start, np.random.default_rng((self.seed, start)))
        drawn = self.resamples.draw(self.seed, start, stop - start)
        rng = detector_calls.generator(self.detector, self.seed, start + 1)
        score = self.of_orders if drawn.ndim == 2 else self._of_values
        if self.lags is None:
            return score(drawn, rng)
        lagged = drawn[:, self.lags].reshape(-1, *drawn.shape[1:])
        return score(lagged, rng).reshape(len(drawn), -1).max(axis=1)

    def of_orders(self, orders: Array, rng: np.random.Generator | None) -> Array:
        pairs = Pairs.permuting(orders, self.left, self.right)
        values = detector_calls.scores(self.detector, self.prepared, pairs, rng, self.compared_with)
        if not self.both_ways:
            return values
        inverses = np.empty_like(orders)
        np.put_along_axis(inverses, orders, np.arange(orders.shape[1]), axis=1)
        pairs = Pairs.permuting(inverses, self.right, self.left)
        swapped = self.prepared.swapped()
        return np.maximum(values, detector_calls.scores(self.detector, swapped, pairs, rng))

    def _of_values(self, y: Array, rng: np.random.Generator | None) -> Array:
        """New values cannot use what was prepared, so each resample is scored afresh."""
        copies = self.resamples.sample.select(None).select(np.zeros(len(y), int))
        batch = copies.replace(y=read_only(y))
        batches = [batch, batch.swapped()] if self.both_ways else [batch]
        return np.max([detector_calls.statistics(self.detector, k, rng) for k in batches], axis=0)


class RankLaw(NullLaw):
    """The permutation law of a rank statistic, which all untied samples of n rows share."""

    @classmethod
    def of(cls, detector: Detector, n: int, seed: int, both_ways: bool = False) -> Self:
        ranks = read_only(np.arange(n, dtype=np.float64)[:, None])
        sample = Sample(ranks, ranks)
        prepared = sample if detector.random else detector_calls.prepared(detector, sample, None)
        return cls(detector, free_shuffles(sample), prepared, seed, both_ways=both_ways)

    def of_orders(self, orders: Array, rng: np.random.Generator | None) -> Array:
        if rng is None:
            return super().of_orders(orders, rng)
        # Each sample that reads this law made its own random choices in `prepare`.
        return self._of_values(orders.astype(np.float64)[..., None], rng)


def is_untied(view: Array) -> bool:
    """Whether this is one real column without ties, so that its ranks are 1 to n."""
    return view.shape[1] == 1 and np.isrealobj(view) and len(np.unique(view)) == len(view)
