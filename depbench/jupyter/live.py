"""A comparison panel that fills in while its study runs."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from html import escape
from pathlib import Path
from typing import Any, Self

import ipywidgets

from depbench.core.errors import InputError
from depbench.harness.run import Run
from depbench.harness.study import Location, Study
from depbench.jupyter import markup, overviews
from depbench.jupyter.comparison import ComparisonPanel
from depbench.jupyter.widgets import Content, button, row
from depbench.outputs import write_output
from depbench.results.netcdf import holds_results
from depbench.results.results import Results
from depbench.results.unfinished import unfinished_message
from depbench.support.progress import duration
from depbench.support.wording import plain

_LEAST_PAUSE = 0.3  # Seconds between redraws.
_PAUSE_FACTOR = 3  # A pause lasts this many redraws, which leaves time for other work.
_PAUSE_AFTER_CHANGE = 1.0
_MOST_NAMED = 4


def live(
    study: Study,
    jobs: int | None = None,
    store: Location | None = None,
    *,
    executor: Executor | None = None,
    **choices: Any,
) -> "LivePanel":
    """Start a study, show a panel whose curves fill in, and return at once.

    Parameters
    ----------
    study : Study
        The study to run.
    jobs, store, executor
        The number of workers, the folder that keeps trials, and a cluster, as in `Study.run`.
    **choices
        What to show first, as in `Results.panel`.

    Returns
    -------
    LivePanel
        Its ``wait()`` gives the finished results.

    Examples
    --------
    >>> running = db.live(db.Study("pearson", "fading[n=20]", trials=20), jobs=1)
    >>> running.wait().detectors
    ['pearson']
    """
    return LivePanel(study.plan(jobs, store, executor=executor)).choose(**choices).start()


class LivePanel(ComparisonPanel):
    """A `ComparisonPanel` that follows a run. `live` makes one.

    Attributes
    ----------
    results : Results
        What is done so far.
    complete : bool
        Whether every trial has been run.

    Methods
    -------
    wait
    stop

    Examples
    --------
    >>> running = db.live(db.Study("pearson", "fading[n=20]", trials=20), jobs=1)
    >>> results = running.wait()
    >>> running.complete
    True
    >>> running.stop().detectors
    ['pearson']
    """

    def __init__(
        self,
        run: Run,
        *,
        own: Iterable[str] = (),
        output: Path | None = None,
        on_end: Callable[[], object] = lambda: None,
    ) -> None:
        """A run is saved as ``output`` unless it is cut short. ``on_end`` is called in any case."""
        super().__init__(run.results(), own=own)
        self._run, self._output, self._on_end = run, output, on_end
        self._started, self._next_redraw, self._drawn = time.monotonic(), 0.0, 0
        self._ended = False
        self._failure: BaseException | None = None
        self._bar = ipywidgets.FloatProgress(max=max(run.total, 1), layout={"width": "160px"})
        self._text = ipywidgets.HTML()
        self._remarks.draw()  # That the study is unfinished is no news yet.
        self._stopper = button("Stop", run.stop)
        status = row(self._stopper, self._bar, self._text, css="depbench-status")
        self.widget.children = status, *self.widget.children

    @property
    def results(self) -> Results:
        """What is done so far."""
        return self._results if self._ended else self._run.results()

    @property
    def complete(self) -> bool:
        """Whether every trial has been run."""
        return self._run.done == self._run.total

    def start(self, *, show: bool = True) -> Self:
        self._run.start()
        if not self._run.total:
            self._settle()
        self._poll()
        if show:
            self._show_early()
        self._follow()
        return self

    def wait(self, *, warn: bool = True) -> Results:
        """Block until the run has ended, while the curves go on growing. An interrupt stops it.

        Parameters
        ----------
        warn : bool
            Whether to warn of trials that are left pending, as `Study.run` does.

        Returns
        -------
        Results
            Every trial that was run.
        """
        self._stopper.disabled = True  # A busy kernel hears no click.
        try:
            self._settle()
        except KeyboardInterrupt:
            self.stop()
            raise
        if self._failure:
            raise self._failure
        if warn:
            self._run.wait()
        return self.results

    def stop(self) -> Results:
        """End the run, as the Stop button does.

        Returns
        -------
        Results
            What is done. With a store, the next run resumes there.
        """
        self._run.stop()
        self._run.start()  # A run that never began must still end.
        self._settle()
        return self.results

    def close(self) -> None:
        self.stop()
        super().close()

    def _change(self, choices: dict[str, Any]) -> None:
        super()._change(choices)
        # Another change often follows, and should not have to wait for a redraw of ours.
        self._next_redraw = max(self._next_redraw, time.monotonic() + _PAUSE_AFTER_CHANGE)

    def _poll(self) -> bool:
        run, now = self._run, time.monotonic()
        if run.finished:
            if not self._ended:
                self._end()
            return False
        self._bar.value, self._text.value = run.done, escape(self._progress())
        if run.done > self._drawn and now >= self._next_redraw:
            self._drawn = run.done
            self._take(run.results())
            self._refresh()
            cost = time.monotonic() - now
            self._next_redraw = now + cost + max(_PAUSE_FACTOR * cost, _LEAST_PAUSE)
        return True

    def _progress(self) -> str:
        run = self._run
        seconds = run.seconds_left
        left = "" if seconds is None else f"{duration(seconds)} left"
        activity = run.activity or ("" if run.done else "starting")
        share = f"{100 * run.done // max(run.total, 1)}% of {self._work()}"
        held = "a cell is waiting: interrupt the kernel to stop" * self._stopper.disabled
        return " · ".join(filter(None, (share, left, activity, held)))

    def _work(self) -> str:
        labels = list(dict.fromkeys(k["detector"] for k in self._run.work() if k["to_run"]))
        names = ", ".join(plain(each, 30) for each in labels)
        named = names if len(labels) <= _MOST_NAMED else f"{len(labels)} detectors"
        return f"{self._run.total:,} samples for {named}"

    def _end(self) -> None:
        run = self._run
        self._take(run.results())
        self._ended, self._failure = True, run.error
        self._refresh()
        cut_short = (run.stopped or run.error) and not self.complete
        if not run.total:
            text = "Nothing to compute."
        elif self.complete:
            text = f"Computed {self._work()} in {duration(time.monotonic() - self._started)}."
        else:
            ending = "Stopped after" if cut_short else "Computed only"
            text = f"{ending} {run.done:,} of {self._work()}. What is done is kept."
        if cached := sum(each["cached"] for each in run.work()):
            text += f" {cached:,} samples came from the store."
        try:
            if self._output and not cut_short:
                write_output(self._output, self._results.save, holds_results)
                text += f" Saved as {self._output.name}."
            elif self._output:
                text += f" {self._output.name} was not written."
        except Exception as error:
            self._failure = self._failure or error
        finally:
            self._on_end()
        self._text.value = escape(text)
        self._stopper.layout.display = self._bar.layout.display = "none"
        halted = any(self._results.unfinished()["reason"])
        unfinished = InputError(unfinished_message(self._results.datasets)) if halted else None
        if trouble := self._failure or unfinished or overviews.first_failure(self._results):
            self._remarks.draw(lambda: Content(html=markup.problem(trouble)))
