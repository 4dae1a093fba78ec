"""The builder's panel: its layout, the preview of a sample, the estimate of time, and the run."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from html import escape
from threading import Event
from typing import Any

import ipywidgets

from depbench import registry
from depbench.core.errors import InputError
from depbench.core.scenario import Scenario
from depbench.core.selectors import spell_value
from depbench.core.task import DEFAULT_TASK
from depbench.harness.study import Location, Study
from depbench.jupyter import markup
from depbench.jupyter.arguments import one_line_interrupt
from depbench.jupyter.background import Background
from depbench.jupyter.builder import code
from depbench.jupyter.builder.draft import Draft, Tab, tab_key, tasks_of
from depbench.jupyter.builder.start import Start, starting_study
from depbench.jupyter.builder.study_controls import declare_fields
from depbench.jupyter.live import LivePanel
from depbench.jupyter.panel import Panel
from depbench.jupyter.widgets import Canvas, Content, button, column, row
from depbench.results.results import Results
from depbench.support.progress import duration
from depbench.views.plots.samples import preview
from depbench.views.plots.selection import default_point

_QUIET = 0.5  # Seconds without a change before an estimate starts its workers.
_PREVIEW_SIZE = (5.9, 2.9)  # Inches. It keeps Run on the first screen of a laptop.
_OLD = "These results are old: the study has changed since they were computed. Run it again."


class BuilderPanel(Panel):
    """A panel that puts a study together and runs it. `builder` makes one.

    Attributes
    ----------
    study : Study
        The study that the controls describe, which is also the one that the code on show makes.

    Methods
    -------
    run
    wait
    close

    Examples
    --------
    >>> panel = db.builder(db.Study("pearson", "fading[n=20]", trials=5), jobs=1, store=None)
    >>> live = panel.run()
    >>> panel.wait().detectors
    ['pearson']
    >>> panel.close()
    """

    def __init__(self, start: Start | None, jobs: int | None, store: Location | None) -> None:
        super().__init__()
        self._first = None if start is None else starting_study(start, self._variables)
        self._jobs, self._store = jobs, store
        self._tabs: dict[str, Tab] = {}
        self._draft: Draft | None = None
        self._trouble: Exception = InputError("The builder is closed.")
        self._live: LivePanel | None = None
        self._ran: object = None  # The identity of the draft that was last run.
        self._ended_runs = 0  # Each fills the store, and so calls for a new estimate.
        self._estimates: Background[str] = Background()
        self._on_close.callback(self._estimates.close)
        self._on_close.callback(self._close_run)
        self._canvas, self._code, self._cost = Canvas(), Canvas(), ipywidgets.HTML()
        self._detectors, self._more, self._scenarios = row(), row(), row(css="depbench-section")
        self._parameters, self._fields, self._language = row(css="depbench-side"), row(), row()
        self._age, self._output = Canvas(), column()
        self._runner = button("Run", self._showing_errors()(self.run), "primary")
        self.widget.children = (
            self._detectors,
            self._more,
            self._scenarios,
            row(self._parameters, self._canvas),
            self._problem,
            row(self._fields, self._runner, self._cost, css="depbench-footer depbench-section"),
            self._language,
            self._code,
            self._age,
            self._output,
        )
        self._refresh()

    @property
    def study(self) -> Study:
        """The study that the controls describe, with each detector and file as it is now."""
        with self._lock:
            self._refresh()
            if self._draft is None:
                raise InputError(f"The builder holds no valid study. {self._trouble}")
            return Study(**self._draft.keywords)

    def run(self) -> LivePanel:
        """Start the study on show, as the Run button does.

        Returns
        -------
        LivePanel
            The panel that fills in below the code.
        """
        with self._lock:
            planned = self.study.plan(self._jobs, self._store)
            self._close_run()
            self._live = LivePanel(planned, on_end=self._run_ended)
            self._ran = self._draft and self._draft.identity
            self._mark_age()
            self._output.children = (self._live.choose().start(show=False).widget,)
            return self._live

    def wait(self) -> Results:
        """Hold the cell until the latest run has ended.

        Returns
        -------
        Results
            Those of that run, whatever the controls say by now.
        """
        if self._live is None:
            raise InputError("Nothing has been run yet. Press Run, or call run().")
        with one_line_interrupt():
            return self._live.wait()

    @property
    def _variables(self) -> Mapping[str, Any]:
        return self._shell.user_ns if self._shell else {}

    def _close_run(self) -> None:
        if self._live:
            self._live.close()

    def _run_ended(self) -> None:
        self._ended_runs += 1
        self._follow()

    def _poll(self) -> bool:
        draft = self._draft
        jobs = (
            {(draft.identity, self._ended_runs): partial(self._estimate, draft.study)}
            if draft
            else {}
        )
        (outcome,) = self._estimates.want(jobs) or [""]
        text = "Estimating the time…" if outcome is None else outcome
        self._cost.value = markup.problem(text) if isinstance(text, Exception) else escape(text)
        return outcome is None

    def _estimate(self, study: Study, unwanted: Event) -> str:
        if unwanted.wait(_QUIET):
            return ""
        if not (run := study.plan(self._jobs, self._store)).total:
            return "Every sample is in the store."
        return f"{run.total:,} samples to compute, in about {duration(max(run.estimate(), 0.1))}."

    def _draw(self) -> None:
        self._draft = None
        try:
            self._draft = self._declare()
        except Exception as error:
            self._trouble = error
            raise
        finally:
            self._runner.disabled = self._draft is None
            self._mark_age()
            self._poll()
            self._follow()
            with self._form.row(self._language):
                language = self._form.tabs("language", ("Python", "TOML", "Command"))
            self._code.draw(partial(self._source, language))

    def _declare(self) -> Draft:
        """Declare every control, and only then raise for a mistake in any of them."""
        form = self._form
        with form.row(self._detectors):
            tab = self._declare_tab()
            tab.detectors.declare_chips()
        with form.row(self._more):
            example = "mine.py:f, dcor[exponent=[0.5,1]]"
            typed = form.text(
                f"{tab.key} more", "More detectors", placeholder=example, layout={"width": "260px"}
            )
            tab.detectors.declare_editor()
        with form.row(self._scenarios):
            tab.scenarios.declare_chips(by_family=True)
        with form.row(self._fields):
            fields = declare_fields(form, tab.key, tab.tasks, tab.fields)
        with form.row(self._parameters):
            scenario = None
            if edited := tab.scenarios.declare_editor(tab.works):
                with suppress(InputError):  # The draft raises it again.
                    scenario = tab.loaded(edited[1])
            seed = fields["seed"] if isinstance(fields["seed"], int) else 0
            self._declare_preview(f"{tab.key} {edited and edited[0]}", scenario, seed)
        return tab.draft(typed, fields)

    def _declare_tab(self) -> Tab:
        """A tab for each task, after one for all those of the first study if it has several."""
        begun = tasks_of(self._first) if self._first else [DEFAULT_TASK]
        tasks = {tab_key(begun): begun} if len(begun) > 1 else {}
        tasks |= {name: [name] for name in registry.tasks.entries()}
        key = self._form.tabs("task", {k: k.capitalize() for k in tasks}, tab_key(begun))
        if key not in self._tabs:
            self._tabs[key] = Tab(self._form, tasks[key], self._first)
        return self._tabs[key]

    def _declare_preview(self, key: str, scenario: Scenario | None, seed: int) -> None:
        if scenario is None:
            return self._canvas.draw()
        point = {
            axis: [self._form.slide(f"{key} {axis} shown", f"Preview at {axis}", labels, value)]
            for axis, value in default_point(scenario.axes).items()
            for labels in [{each: spell_value(each) for each in scenario.axes[axis]}]
        }
        shown = scenario.with_params(**point)

        def content() -> Content:
            return Content(preview(shown, seed=seed, within=size), markup.note(shown.summary))

        size = self._fit(_PREVIEW_SIZE)
        self._canvas.draw(content, (shown.function, shown.selector, seed, size))

    def _mark_age(self) -> None:
        old = self._live is not None and self._ran != (self._draft and self._draft.identity)
        (self._output.add_class if old else self._output.remove_class)("depbench-old")
        self._age.draw(partial(Content, html=markup.warning(_OLD) * old))

    def _source(self, language: str) -> Content:
        if self._draft is None:
            return Content()
        study = self._draft.keywords, self._draft.entries
        writers = {
            "Python": lambda: code.python(*study, self._variables, self._jobs, self._store),
            "TOML": lambda: code.toml(*study),
            "Command": lambda: code.command(*study, self._jobs, self._store),
        }
        return Content(html=markup.code(writers[language]()))
