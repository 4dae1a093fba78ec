"""Threads for screening. Kernels release the GIL, so threads fill the cores."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from threadpoolctl import threadpool_limits

from depbench.core.validation import Array
from depbench.resampling.null_law import Mapper
from depbench.support.progress import Progress

_QUEUED = 1024


@dataclass(frozen=True)
class Workers:
    map: Mapper
    progress: bool
    jobs: int = 1
    ended: threading.Event = field(default_factory=threading.Event)

    def serial(self) -> "Workers":
        """For use within one of the threads. Its work stops soon after an interruption."""

        def in_turn(work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
            for item in items:
                if self.ended.is_set():
                    raise CancelledError
                yield work(item)

        return replace(self, map=in_turn, progress=False, jobs=1)

    def run(self, title: str, work: Callable[[Array], None], items: Array, step: int) -> None:
        """Do the work on ``step`` items at a time. Chunks do not depend on the threads."""
        step = max(1, step)
        chunks = [items[start : start + step] for start in range(0, len(items), step)]
        with Progress(title, len(items), show=self.progress) as bar:
            for chunk, _ in zip(chunks, self.map(work, chunks), strict=True):
                bar.advance(len(chunk))


@contextmanager
def workers(jobs: int, progress: bool) -> Iterator[Workers]:
    # Kernels multiply with SciPy's BLAS, and a limit reaches only the libraries already loaded.
    import scipy.linalg  # noqa: F401

    pool, ended = ThreadPoolExecutor(jobs), threading.Event()

    def threaded(work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        waiting = iter(items)
        while queued := list(itertools.islice(waiting, _QUEUED)):
            yield from pool.map(work, queued)

    try:
        with threadpool_limits(1):
            yield Workers(threaded if jobs > 1 else map, progress, jobs, ended)
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)
