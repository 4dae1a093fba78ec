"""Hands units to local workers or to an executor, and brings back their reports."""

import uuid
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing
from typing import Any, NamedTuple

from depbench.core.records import Status
from depbench.harness.courier import LOST_IN_A_ROW, Courier, window
from depbench.harness.plan import Job
from depbench.harness.workers import remote
from depbench.harness.workers.crash_recovery import run_unit
from depbench.harness.workers.messages import Setup
from depbench.harness.workers.pool import pool
from depbench.harness.workers.units import Report, Unit
from depbench.harness.workers.versions import expected_versions
from depbench.harness.workers.worker import Supervision

_REMOTE_WINDOW = 512  # The most units handed at once to an executor of unknown size.


class Work(NamedTuple):
    job: Job
    point: int
    unit: Unit


def why_lost(report: Report) -> str:
    """Why a worker or an executor left some of a unit undone; empty if none did."""
    last = report.trials[-1]
    lost = last["status"] == Status.PENDING and not report.broken
    return report.messages[last["reason"]] if lost else ""


class Dispatcher:
    """Where a run's units are computed."""

    def __init__(
        self, jobs: int, executor: Executor | None, timeout: float, supervision: Supervision
    ) -> None:
        self._jobs, self._timeout, self._supervision = jobs, timeout, supervision
        self._courier = Courier(executor, supervision)
        self._run = ""
        self.renew()

    def renew(self) -> None:
        """From now on, the user's code runs in new processes."""
        self.release()
        self._run = uuid.uuid4().hex
        self._setups: dict[Job, Setup] = {}
        self._known: dict[tuple[str, ...], remote.KnownAnswer | None] = {}

    def release(self) -> None:
        """End the local workers that the user's code has to itself."""
        pool.release(self._run)

    def setup(self, job: Job) -> Setup:
        if job not in self._setups:
            versions = expected_versions(job.pickles)
            self._setups[job] = Setup(self._run, job.pickles, versions, self._timeout)
        return self._setups[job]

    def check_cluster(self, plan: Sequence[Job]) -> None:
        if self._courier.cluster:
            versions = expected_versions(k for job in plan if job.to_run for k in job.pickles)
            self._courier.check_cluster(versions, "the study")

    def compute(self, pairs: Sequence[tuple[Job, Unit]]) -> list[Report]:
        """The reports on these units, in order. A ConnectionError if any work is lost."""
        queued = [Work(job, job.table.keys.index(unit.key), unit) for job, unit in pairs]
        found = {}
        # A further worker repays its imports only with other code, or a second of work.
        seconds = sum(k.job.records["seconds"][k.point, *k.unit.slots.T].sum() for k in queued)
        useful = len({self.setup(each.job).owner for each in queued}) + int(seconds)
        with closing(self.reports(queued, min(self._jobs, useful))) as answers:
            for work, report in filter(None, answers):
                if cause := why_lost(report):
                    raise ConnectionError(f"Stored trials could not be checked: {cause}")
                found[id(work)] = report
        return [found[id(work)] for work in queued]

    def reports(
        self, queued: Iterable[Work], jobs: int = 0
    ) -> Generator[tuple[Work, Report] | None, None, None]:
        """Each unit's report as it comes, and None now and then while waiting.

        ``jobs`` is the number of local workers, if not the run's own.

        Raises
        ------
        InputError
            If a worker differs from the caller, or cannot use the study's code.
        ConnectionError
            If the executor or its workers are lost.
        CancelledError
            If the run is stopped.
        """
        jobs, answered, lost = jobs or self._jobs, 0, 0

        def room() -> int:
            return window(answered, _REMOTE_WINDOW) if self._courier.executor else 4 * jobs

        with closing(self._courier.finished(queued, self._submit, room, jobs)) as ended:
            for answer in ended:
                if not answer:
                    yield None
                    continue
                yield answer[0], (report := self._report(*answer))
                answered += not report.hopeless
                lost = lost + 1 if (cause := why_lost(report)) else 0
                if lost == LOST_IN_A_ROW:
                    raise ConnectionError(cause)

    def _submit(self, executor: Executor, work: Work) -> Future[Any]:
        setup = self.setup(work.job)
        if not self._courier.executor:
            return executor.submit(run_unit, setup, work.unit, self._supervision)
        if setup.owner and setup.owner not in self._known:
            sample = work.unit.part(slice(-1, None))
            self._known[setup.owner] = remote.KnownAnswer.of(setup, sample, self._supervision)
        task = remote.task(setup, work.unit, self._known.get(setup.owner))
        return self._courier.send(executor, task)

    def _report(self, work: Work, future: Future[Report]) -> Report:
        if cause := self._courier.why_lost(future, f"{work.job.detector} on {work.job.scenario}"):
            return Report.of(work.unit).mark(..., Status.PENDING, cause)
        return future.result()
