"""What the rows of the benchmark share: how one is declared, checked and timed.

A row is a function in a file of ``rows/``::

    @row("dCor, n = 10⁶", peer="dcor", target=5)
    def dcor_large() -> Times:
        x, y = sample(10**6)
        return race(lambda: dcor.distance_correlation(x, y), lambda: db.statistic(x, y, "dcor"))

It may take ``minepy``, the path of an interpreter that has that package, and is then skipped when
there is none.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_ROUNDS = 3
_SECONDS_PER_ROUND = 0.2


class Times(NamedTuple):
    """Seconds for the same work."""

    peer: float
    ours: float

    def per(self, count: int) -> "Times":
        return Times(self.peer / count, self.ours / count)


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    target: float
    """The least ratio of the peer's time to ours that meets the goal."""
    measure: Callable[..., Times]


def row(work: str, *, peer: str, target: float) -> Callable[[Callable[..., Times]], Row]:
    """Declare a row. The function's name selects it on the command line."""
    return partial(Row, work, peer, target)


def within(tolerance: float) -> Callable[[Any, Any], None]:
    """The check that two answers differ by no more than this."""
    return partial(np.testing.assert_allclose, rtol=0, atol=tolerance)


def race(
    peer: Callable[[], Any],
    ours: Callable[[], Any],
    agree: Callable[[Any, Any], None] | None = within(1e-9),  # noqa: B008
) -> Times:
    """Warm both up, check that their answers agree, then take turns and keep each one's best."""
    answers = peer(), ours()
    if agree:
        agree(*answers)
    rounds = [(best_time(peer), best_time(ours)) for _ in range(_ROUNDS)]
    return Times(*map(min, zip(*rounds, strict=True)))


def best_time(work: Callable[[], Any]) -> float:
    """The shortest wall-clock time of as many calls as fit in a round, and of at least one."""
    times: list[float] = []
    while sum(times) < _SECONDS_PER_ROUND:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def sample(*shape: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Seeded, dependent x and y of this shape."""
    x, noise = np.random.default_rng(0).standard_normal((2, *shape))
    return x, x**2 / 2 + noise
