"""Calls a function of depbench many times on an executor, with the user's code sent along."""

import math
import uuid
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing
from typing import Any, TypeVar

import numpy as np

from depbench.core.detector import Detector
from depbench.core.errors import InputError
from depbench.core.null_scheme import NullScheme
from depbench.core.validation import Array
from depbench.harness.courier import LOST_IN_A_ROW, Courier, window
from depbench.harness.plan import CodeSnapshot
from depbench.harness.workers import remote
from depbench.harness.workers.messages import Setup
from depbench.harness.workers.pool import pool
from depbench.harness.workers.units import Call
from depbench.harness.workers.versions import expected_versions
from depbench.harness.workers.worker import Supervision

T = TypeVar("T")

_WIDEST_WINDOW = 128  # Each call carries data, which the caller holds meanwhile.


class RemoteCalls:
    """Workers are checked as they are for a study.

    ``what`` names the work in errors, and ``notify`` is told what holds it up.
    """

    def __init__(
        self,
        executor: Executor,
        components: Sequence[Detector | NullScheme],
        what: str,
        notify: Callable[[str], None],
    ) -> None:
        if not (hasattr(executor, "submit") or hasattr(executor, "get_executor")):
            raise InputError(f"executor={executor!r} is neither an Executor nor a Dask Client.")
        self._what = what
        self._courier = Courier(executor, Supervision(notify=notify))
        pickles = [CodeSnapshot(each).pickled for each in components]
        self._setup = Setup(uuid.uuid4().hex, pickles, expected_versions(pickles), math.inf)
        self._courier.check_cluster(self._setup.versions, what)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Call:
        """A worker is to call the function with the components, and then these arguments."""
        return Call(function, [each.token for each in self._setup.pickles], arguments)

    def known(self, call: Call, compute: Callable[[], Array]) -> remote.KnownValue | None:
        """What workers must answer to a call, if the user's code in it repeats itself."""
        if self._setup.owner and np.array_equal(value := compute(), compute(), equal_nan=True):
            return remote.KnownValue(self._setup, call, value)
        return None

    def results(
        self, items: Iterable[T], call_for: Callable[[T], Call], known: remote.KnownValue | None
    ) -> Generator[tuple[T, Any] | None, None, None]:
        """Each item with what its call returned, in any order, and None now and then.

        Lost calls are sent again. A ConnectionError, if the executor keeps losing them.
        """
        waiting, answered, losses = list(items), 0, 0

        def submit(executor: Executor, item: T) -> Future[Any]:
            return self._courier.send(executor, remote.task(self._setup, call_for(item), known))

        def room() -> int:
            return window(answered, _WIDEST_WINDOW)

        try:
            while waiting:
                sent, waiting = waiting, []
                with closing(self._courier.finished(sent, submit, room)) as ended:
                    for answer in ended:
                        if not answer:
                            yield None
                        elif cause := self._courier.why_lost(answer[1], self._what):
                            waiting.append(answer[0])
                            if (losses := losses + 1) == LOST_IN_A_ROW:
                                raise ConnectionError(cause)
                        else:
                            answered, losses = answered + 1, 0
                            yield answer[0], answer[1].result().returned
        finally:
            pool.release(self._setup.run)  # An executor of threads has its workers here.
