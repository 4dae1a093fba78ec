"""Slow work for a panel, of which only the latest request matters."""

from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Background(Generic[T]):
    """Does jobs one at a time in a thread. They must not draw."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "depbench-panel")
        self._futures: dict[Hashable, Future[T]] = {}
        self._seen: set[Hashable] = set()

    def want(self, jobs: Mapping[Any, Callable[[], T]]) -> list[T | Exception | None]:
        """Each job's answer or error, or None while it is awaited. Other jobs are dropped."""
        for key in self._futures.keys() - jobs.keys():
            self._futures.pop(key).cancel()
        for key, job in jobs.items():
            if key not in self._futures:
                self._futures[key] = self._pool.submit(job)
        self._seen = {key for key, each in self._futures.items() if each.done()}
        return [self._outcome(key) if key in self._seen else None for key in jobs]

    @property
    def has_news(self) -> bool:
        return any(each.done() for key, each in self._futures.items() if key not in self._seen)

    @property
    def awaited(self) -> bool:
        return len(self._seen) < len(self._futures)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _outcome(self, key: Hashable) -> T | Exception:
        try:
            return self._futures[key].result()
        except Exception as error:
            return error
