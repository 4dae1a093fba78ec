"""Carries out a plan, and gathers the results."""

import threading
import time
import warnings
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

from depbench.core.errors import InputError
from depbench.core.records import Status, message_key
from depbench.harness.bare_pvalues import with_bare_pvalues
from depbench.harness.dispatch import Dispatcher, Work
from depbench.harness.forecast import Pace, worker_seconds
from depbench.harness.plan import Job, pending_units
from depbench.harness.provenance import provenance_of
from depbench.harness.schedule import LostCauses, waves
from depbench.harness.store import recheck
from depbench.harness.workers.units import Report
from depbench.harness.workers.worker import Supervision
from depbench.support.progress import Progress

if TYPE_CHECKING:
    from depbench.results.results import Results


class Run:
    """A study that is planned and ready to run. `Study.plan` makes one.

    Attributes
    ----------
    done, total : int
        How many samples this run has scored so far, and how many it has to score in all.
    finished, stopped : bool
        Whether a run in the background has ended, and whether `stop` was called.
    seconds_left : float or None
        The time still needed, once the pace is known.

    Methods
    -------
    work, estimate, execute, start, stop, wait, results

    Examples
    --------
    >>> run = db.Study("pearson", "fading[n=30]", trials=20).plan(jobs=1)
    >>> run.work()[0]["to_run"], run.estimate() > 0
    (40, True)
    >>> run.execute()
    <Results of pearson on fading: 40 ok>

    In the background, it can be watched and stopped.

    >>> run = db.Study("pearson", "fading[n=30]", trials=10_000).plan(jobs=1).start()
    >>> so_far = run.results()
    >>> run.stop()
    >>> results = run.wait()
    """

    def __init__(
        self, plan: list[Job], study: Mapping[str, Any], jobs: int, executor: Executor | None
    ) -> None:
        self.done = 0
        self.activity = ""
        """Says when a worker is held up by compiling or importing."""
        self.error: BaseException | None = None
        """What ended a run in the background, if anything did."""
        self._plan, self._provenance = plan, provenance_of(study)
        self._jobs, self._supervision = jobs, Supervision(notify=self._held_up)
        self._dispatcher = Dispatcher(jobs, executor, study["timeout"], self._supervision)
        self._lost_causes = LostCauses(plan)
        self._pace = Pace(plan)
        self._recording, self._finished = threading.Lock(), threading.Event()
        self.stopped = False
        self._thread: threading.Thread | None = None
        self._dispatcher.check_cluster(plan)
        recheck.drop_stale(plan, self._dispatcher.compute)
        self.total = sum(job.to_run for job in plan)

    def work(self) -> list[dict[str, Any]]:
        """Say what the run has to do, without doing it.

        Returns
        -------
        list of dict
            For each scenario and detector, the samples ``cached`` and ``to_run``, and ``why``.
        """
        return [
            {"scenario": job.scenario, "detector": job.detector, "cached": job.cached}
            | {"to_run": job.to_run, "why": job.why}
            for job in self._plan
        ]

    def estimate(self) -> float:
        """Estimate how long the run will take. It times a few samples where none are stored.

        Returns
        -------
        float
            The time in seconds.
        """
        waiting = [job for job in self._plan if job.to_run]
        setups = map(self._dispatcher.setup, waiting)
        with ThreadPoolExecutor(self._jobs) as pool:
            return sum(pool.map(worker_seconds, waiting, setups)) / self._jobs

    def execute(self, *, progress: bool = True, warn: bool = True) -> "Results":
        """Run to the end. Whatever interrupts it, what is done is in the store.

        Parameters
        ----------
        progress : bool
            Whether to show a progress bar once the run has taken a second.
        warn : bool
            Whether to warn if a broken scenario or a lost worker leaves trials pending, and to
            raise an error if a broken scenario leaves nothing to return.

        Returns
        -------
        Results
            Every trial.
        """
        with Progress("Running", self.total, show=progress) as bar:
            self._execute(bar)
        return self._outcome(warn=warn)

    def start(self) -> "Run":
        """Start the run in the background, and return at once.

        Returns
        -------
        Run
            This same run.
        """
        if self._thread is None:
            self._thread = threading.Thread(target=self._background, daemon=True)
            self._thread.start()
        return self

    @property
    def finished(self) -> bool:
        return self._finished.is_set()

    @property
    def seconds_left(self) -> float | None:
        return self._pace.seconds_left()

    def stop(self) -> None:
        """End early, keeping what is done."""
        self.stopped = True
        self._supervision.cancelled.set()

    def wait(self) -> "Results":
        """Wait until the run in the background has ended.

        Returns
        -------
        Results
            Every trial. Those that `stop` cut off are pending.
        """
        while not self.start()._finished.wait(0.2):  # On Windows, Ctrl-C ends no untimed wait.
            pass
        if self.error:
            raise self.error
        return self._outcome(warn=not self.stopped)

    def results(self) -> "Results":
        """Look at the results so far, while the run goes on.

        Returns
        -------
        Results
            A copy, in which the trials still to come are pending.
        """
        from depbench.results.results import Results
        from depbench.results.schema import build_dataset

        tables = {job.scenario: job.table for job in self._plan}
        score = self._provenance["study"].get("score")
        with self._recording:
            records = with_bare_pvalues(tables)
            datasets = {
                label: build_dataset(
                    s.scenario, s.detectors, records[label], s.facts, s.messages, score
                )
                for label, s in tables.items()
            }
            for label, reasons in self._lost_causes.broken.items():
                datasets[label].attrs["broken"] = reasons[min(reasons)]
        return Results(datasets, self._provenance, {k: s.scenario for k, s in tables.items()})

    def _outcome(self, *, warn: bool) -> "Results":
        from depbench.results.unfinished import unfinished_message

        results = self.results()
        if warn and self.done < self.total:
            message = unfinished_message(results.datasets)
            if self._lost_causes.broken and not (self.done or any(k.cached for k in self._plan)):
                raise InputError(message)
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return results

    def _held_up(self, activity: str) -> None:
        self.activity = activity
        self._pace.restart()

    def _background(self) -> None:
        try:
            self._execute(Progress("", self.total, show=False))
        except BaseException as error:
            self.error = error
        finally:
            self._finished.set()

    def _execute(self, bar: Progress) -> None:
        self._pace.restart()
        started = flushed = time.monotonic()
        shown = self.done
        with ExitStack() as ending:
            ending.callback(self._flush, tidy=True)
            ending.callback(self._dispatcher.release)
            try:
                for _ in ending.enter_context(closing(self._steps())):
                    bar.description = f"Running ({self.activity})" if self.activity else "Running"
                    bar.advance(self.done - shown, forecast=self._pace.seconds_left)
                    shown = self.done
                    # A kill loses little, and a long run writes few files.
                    if (now := time.monotonic()) - flushed > min(0.5 + (now - started) / 20, 30):
                        self._flush(tidy=False)
                        flushed = now
            except CancelledError:
                pass
            except (InputError, ConnectionError) as error:
                if isinstance(error, InputError) and not self.done:  # Nothing is lost by raising.
                    raise
                self._explain_pending(str(error))

    def _steps(self) -> Generator[None, None, None]:
        """Compute and record all that is pending, with a pause after each report or short wait."""
        yield from self._pending_steps()
        while recheck.drop_mixed(self._plan, self._dispatcher.compute):
            self._dispatcher.renew()
            self._lost_causes = LostCauses(self._plan)
            self.total = sum(job.to_run for job in self._plan)
            waiting = (job.records["status"] == Status.PENDING for job in self._plan)
            self.done = self.total - sum(int(each.sum()) for each in waiting)
            yield from self._pending_steps()

    def _pending_steps(self) -> Iterator[None]:
        for index, wave in enumerate(waves(self._plan)):
            if index:
                self._dispatcher.release()
            for answer in self._dispatcher.reports(self._lost_causes.probes(wave)):
                if answer:
                    self._lost_causes.note_probe(*answer)
                yield
            for answer in self._dispatcher.reports(self._worth_trying(wave)):
                if answer:
                    self._record(*answer, tried=True)
                yield

    def _worth_trying(self, wave: list[Job]) -> Iterator[Work]:
        for work in map(Work._make, pending_units(wave)):
            if verdict := self._lost_causes.verdict(work):
                self._record(work, verdict, tried=False)
            else:
                yield work

    def _record(self, work: Work, report: Report, *, tried: bool) -> None:
        with self._recording:
            work.job.record(work.point, work.unit, report)
            if tried:
                self._lost_causes.note(work, report)
        self.done += int((report.trials["status"] != Status.PENDING).sum())
        self.activity = ""

    def _explain_pending(self, reason: str) -> None:
        """Give this reason to every pending trial that has none."""
        with self._recording:
            for table in {job.table for job in self._plan}:
                trials = table.trials
                table.messages[key := message_key(reason)] = reason
                trials["reason"][(trials["status"] == Status.PENDING) & (trials["reason"] < 0)] = (
                    key
                )

    def _flush(self, *, tidy: bool) -> None:
        for job in self._plan:
            job.flush(tidy=tidy)
