"""Hands work to an executor a window at a time, and says what a failure there means."""

import pickle
import queue
import re
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from depbench.core.errors import InputError, describe
from depbench.harness.dask_cluster import DaskCluster
from depbench.harness.workers import remote
from depbench.harness.workers.worker import Supervision

T = TypeVar("T")

LOST_IN_A_ROW = 8
"""After so many losses without an answer, the executor itself counts as lost."""
_FIRST_WINDOW = 16
_ADDRESS = re.compile(r"\w+://\S+|\d+(\.\d+){3}")  # Results get published, so they name no host.


def window(answered: int, widest: int) -> int:
    """The work handed out at once. Answers widen it, lest work that hangs go out in bulk."""
    return min(_FIRST_WINDOW + 2 * answered, widest)


class Courier:
    """Without an executor, the work goes to threads of this process."""

    def __init__(self, executor: Executor | None, supervision: Supervision) -> None:
        self._supervision = supervision
        self.cluster = DaskCluster.of(executor)
        self.executor = self.cluster.executor if self.cluster else executor

    def check_cluster(self, versions: Mapping[str, str], what: str) -> None:
        """Ask all of a Dask cluster's workers, and not only those that get the first work."""
        for error in self.cluster.errors_of(remote.version_check(versions)) if self.cluster else ():
            self._refuse(error, what)

    def finished(
        self,
        queued: Iterable[T],
        submit: Callable[[Executor, T], Future[Any]],
        room: Callable[[], int],
        threads: int = 1,
    ) -> Generator[tuple[T, Future[Any]] | None, None, None]:
        """Each piece of work with its future as it ends, and None now and then while waiting.

        At most ``room()`` pieces are under way. A CancelledError, if the run is stopped.
        """
        waiting = iter(queued)
        running: dict[Future[Any], T] = {}
        finished: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        with ExitStack() as ending:
            executor = self.executor or ending.enter_context(ThreadPoolExecutor(threads))
            ending.callback(self._abandon, running)
            while not self._supervision.cancelled.is_set():
                while len(running) < room() and (work := next(waiting, None)) is not None:
                    running[future := submit(executor, work)] = work
                    future.add_done_callback(finished.put)
                if not running:
                    return
                try:
                    future = finished.get(timeout=0.2)
                except queue.Empty:
                    if self.cluster and self.cluster.is_empty():
                        self._supervision.notify("waiting for the cluster's workers")
                    yield None
                    continue
                yield running.pop(future), future
            raise CancelledError

    def send(self, executor: Executor, task: bytes) -> Future[Any]:
        """Submit a `remote.task`."""
        try:
            return executor.submit(pickle.loads, task)
        except Exception as error:  # Each executor has errors of its own.
            raise ConnectionError(self._lost(error)) from error

    def why_lost(self, future: Future[Any], what: str) -> str:
        """Why a future has no result; empty if it has one. Errors that would recur are raised."""
        if not (error := CancelledError() if future.cancelled() else future.exception()):
            return ""
        if self._supervision.cancelled.is_set():
            raise CancelledError
        self._refuse(error, what)
        if isinstance(error, InputError):
            raise error
        return self._lost(error)

    def _abandon(self, running: Iterable[Future[Any]]) -> None:
        for future in running:
            future.cancel()
        if running:  # Or closing the local threads would wait for their workers.
            self._supervision.cancelled.set()

    def _refuse(self, error: BaseException, what: str) -> None:
        """Raise an error that says what to do, if this one shows that a worker differs."""
        if difference := remote.as_difference(error):
            advice = "Make them the same, and restart it." if self.executor else "Restart Python."
            raise InputError(
                f"A worker is refused for {what}, since it differs from this process: "
                f"{difference}. {advice}"
            ) from None

    def _lost(self, error: BaseException) -> str:
        if not self.executor:
            return f"no worker could do this work ({describe(error)})"
        if isinstance(error, CancelledError):
            return "the executor dropped this work, or its scheduler was lost"
        return f"the executor lost this work ({_ADDRESS.sub('...', describe(error))})"
