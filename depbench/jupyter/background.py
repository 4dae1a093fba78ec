"""Slow work for a panel, of which only the latest request matters."""

from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from functools import wraps
from threading import Event
from typing import Any, Generic, TypeVar

from depbench.core.detector import Detector

T = TypeVar("T")


class Background(Generic[T]):
    """Does jobs one at a time in a thread. They must not draw.

    Each is handed an Event, which is set once its answer is no longer wanted.
    """

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "depbench-panel")
        self._futures: dict[Hashable, Future[T]] = {}
        self._stops: dict[Hashable, Event] = {}
        self._seen: set[Hashable] = set()

    def want(self, jobs: Mapping[Any, Callable[[Event], T]]) -> list[T | Exception | None]:
        """Each job's answer or error, or None while it is awaited. Other jobs are dropped."""
        for key in self._futures.keys() - jobs.keys():
            self._futures.pop(key).cancel()
            self._stops.pop(key).set()
        for key, job in jobs.items():
            if key not in self._futures:
                self._stops[key] = Event()
                self._futures[key] = self._pool.submit(job, self._stops[key])
        self._seen = {key for key, each in self._futures.items() if each.done()}
        return [self._outcome(key) if key in self._seen else None for key in jobs]

    @property
    def has_news(self) -> bool:
        return any(each.done() for key, each in self._futures.items() if key not in self._seen)

    @property
    def awaited(self) -> bool:
        return len(self._seen) < len(self._futures)

    def close(self) -> None:
        self.want({})
        self._pool.shutdown(wait=False)

    def _outcome(self, key: Hashable) -> T | Exception:
        try:
            return self._futures[key].result()
        except Exception as error:
            return error


def stoppable(detector: Detector, stop: Event) -> Detector:
    """The same detector, but raising once ``stop`` is set, since a thread cannot be killed."""

    def checked(form: Any) -> Any:
        if not callable(form):
            return form

        @wraps(form)
        def call(*data: Any, **options: Any) -> Any:
            if stop.is_set():
                raise CancelledError
            answer = form(*data, **options)
            return checked(answer) if form is detector.shortcut else answer

        return call

    forms = "function", "batch", "prepare", "shortcut"
    return replace(detector, **{name: checked(getattr(detector, name)) for name in forms})
