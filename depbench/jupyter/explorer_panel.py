"""A panel for the user's own table: screen it, then look at one pair with several detectors."""

from collections.abc import Hashable, Iterable
from functools import partial
from threading import Event
from typing import Any, Self

import pandas as pd
import xarray as xr

from depbench.core.detector import Detector
from depbench.core.errors import InputError, unknown
from depbench.jupyter import explorer_views as views
from depbench.jupyter import markup
from depbench.jupyter.background import Background, stoppable
from depbench.jupyter.explorer_controls import ONE_MORE, Controls
from depbench.jupyter.explorer_table import Answer, ExploredTable, Question, Screening
from depbench.jupyter.panel import Panel
from depbench.jupyter.widgets import Canvas, Content, button, row
from depbench.registry.resolve import Entry

_OF_THE_SCREEN = {*Question._fields, "detector", "fdr", "n_resamples", "min_rows"}
_OPTIONS = sorted({*_OF_THE_SCREEN, "max_lag", "method"})
_VERDICTS = ["detector", "statistic", "pvalue", "n", "error", "finding", "lag", "assumed"]


class ExplorerPanel(Panel):
    """The panel that `explore` returns.

    Attributes
    ----------
    widget : ipywidgets.VBox
        The panel as a widget, for layouts of your own.

    Methods
    -------
    wait
    choose
    verdicts
    stop
    close

    Examples
    --------
    >>> x = np.arange(40) % 7
    >>> panel = db.explore({"x": x, "y": 2 * x}, "pearson", detectors=[], sampling="independent")
    >>> panel.wait().pairs
    1
    >>> panel.choose("y", "x", n_resamples=99).verdicts()["pvalue"].tolist()
    [0.01]
    >>> panel.stop()
    >>> panel.close()
    """

    def __init__(self, table: ExploredTable, tests: Iterable[Entry] | None, **options: Any) -> None:
        super().__init__()
        self._explored = table
        self._screens: Background[Screening] = Background()
        self._tests: Background[Answer] = Background()
        self._on_close.callback(self._screens.close)
        self._on_close.callback(self._tests.close)
        self._screening: Screening | Exception | None = None
        self._verdicts: dict[str, views.Verdict] = {}
        self._stopped = self._clicked = False
        self._pair_is_old = False  # Whether it was chosen before the screen was asked for.
        self._stopper = button("Stop", lambda: self._pause(not self._stopped))
        self._map = Canvas(self._click, "depbench-half")
        self._list = Canvas(self._click, "depbench-side")
        self._table, self._figure = Canvas(self._change), Canvas()
        self._screen_row, self._pair_row, self._tests_row = (
            row(),
            row(css="depbench-section"),
            row(),
        )
        self.widget.children = (
            row(self._screen_row, self._stopper, css="depbench-footer"),
            self._problem,
            row(self._map, self._list),
            self._pair_row,
            self._table,
            self._figure,
            self._tests_row,
        )
        try:
            self._controls = Controls(self._form, tests, options["given"] is not None)
            self.choose(**options)
        except BaseException:
            self.close()
            raise

    def wait(self) -> xr.Dataset:
        """Wait for the screen and for the tests of the pair on show.

        Returns
        -------
        xarray.Dataset
            The result of `screen`.
        """
        try:
            self._settle()
        except KeyboardInterrupt:
            self.stop()
            raise
        if not isinstance(self._screening, Screening):
            raise self._screening or InputError("The screen was stopped before its end.")
        return self._screening.screened

    def stop(self) -> None:
        """End a screen that is still running, as the Stop button does."""
        self._pause(True)

    def choose(self, x: Hashable = None, y: Hashable = None, **options: Any) -> Self:
        """Show a pair of columns, as a click does, or set the controls.

        Parameters
        ----------
        x, y : column names, optional
            The pair to test.
        **options
            Any of the options of `explore` that are controls, such as ``given`` or ``max_lag``.

        Returns
        -------
        ExplorerPanel
            This panel.
        """
        for key in (each for each in options if each not in _OPTIONS):
            raise unknown("option", key, _OPTIONS)
        table, roles = self._explored, Question._fields
        with self._lock:
            options |= {k: table.choice(k, options[k]) for k in roles if k in options}
            question = Question(*((self._form.choices | options)[each] for each in roles))
            table.rows(question)  # It raises if these contradict each other.
            if "detector" in options:
                options["detector"] = self._controls.label(
                    options["detector"], bool(question.given)
                )
            pair = {} if x is None and y is None else {"x": str(x), "y": str(y)}
            targets = options.get("against")
            names = table.variables(question)
            for name in (*pair.values(), *(targets if isinstance(targets, tuple) else ())):
                if name not in names:
                    raise unknown("column to test:", name, names)
            if pair and pair["x"] == pair["y"]:
                raise InputError(f"x and y are both {x!r}; a pair needs two different columns.")
            self._change(self._controls.offer(options) | pair)
        return self

    def verdicts(self) -> pd.DataFrame:
        """Wait for the tests of the pair on show.

        Returns
        -------
        pandas.DataFrame
            A row for each detector, with its ``statistic``, ``pvalue``, ``n``, ``finding``, ``lag``
            and ``assumed``, or else its ``error``.
        """
        self._settle()
        rows = [
            each.to_dict() | {"error": ""}
            if isinstance(each, Answer)
            else {"detector": label, "error": str(each)}
            for label, each in self._verdicts.items()
        ]
        return pd.DataFrame(rows, columns=_VERDICTS)

    def _poll(self) -> bool:
        if any(each.done() for each in self._screens.awaited | self._tests.awaited):
            self._refresh()
        return bool(self._screens.awaited or self._tests.awaited)

    def _pause(self, stopped: bool) -> None:
        with self._lock:
            self._stopped = stopped and self._screening is None
            self._refresh()

    def _click(self, pair: dict[str, str]) -> None:
        with self._lock:
            self._clicked = True
            self._table.reveal()
            self._change(pair)

    def _change(self, choices: dict[str, Any]) -> None:
        with self._lock:
            held = self._form.choices
            for key in choices.keys() & ONE_MORE.keys():
                choices = {ONE_MORE[key]: held[ONE_MORE[key]] + choices[key]}
            if choices.keys() == {"x"} and choices["x"] == held.get("y"):
                choices = choices | {"y": held["x"]}
            changed = {key for key, value in choices.items() if held.get(key) != value}
            if choices.keys() & _OF_THE_SCREEN:
                self._stopped, self._pair_is_old = False, True
            self._pair_is_old &= not choices.keys() & {"x", "y"}
            if "against" in changed:
                self._forget("x", "y")
            if changed & {"detector", "given"}:
                self._forget("plotted")
            if changed & {"given", "groups"}:  # Lags go with neither.
                held["max_lag"] = 0
            super()._change(choices)

    def _forget(self, *keys: str) -> None:
        for key in keys:
            self._form.choices.pop(key, None)

    def _draw(self) -> None:
        with self._form.row(self._screen_row):
            question, label, options = self._controls.screen(self._explored.names)
        detector = self._controls.detectors(bool(question.given))[label]
        asked = question, detector, *options.values()
        self._screen(asked, question, detector, options)
        self._follow()
        pair = self._pair(question)
        if isinstance(screening := self._screening, Screening):
            self._map.draw(partial(views.clickable_map, screening, self._room), (asked, self._room))
            self._list.draw(partial(views.ranking, screening, {*pair}))
        else:
            note = "Stopped." if self._stopped else f"Screening with {label}…"
            html = markup.problem(screening) if screening else markup.note(note)
            self._map.draw(partial(Content, html=html))
            self._list.draw()
        self._test(question, pair, label)

    def _screen(
        self, key: Hashable, question: Question, detector: Detector, options: dict[str, Any]
    ) -> None:
        def job(stop: Event) -> Screening:
            return self._explored.screen(question, stoppable(detector, stop), **options)

        outcomes = self._screens.want({} if self._stopped else {key: job})
        self._screening = outcomes[0] if outcomes else None
        self._stopper.description = "Screen again" if self._stopped else "Stop"
        self._stopper.layout.display = None if self._screening is None else "none"

    def _pair(self, question: Question) -> tuple[str, ...]:
        """The chosen pair if it is still in the screen, and else the strongest; or none yet."""
        choices, screening = self._form.choices, self._screening
        try:
            names = self._explored.variables(question)
            self._explored.rows(question)
        except InputError:  # The screen says the same.
            return ()
        if self._pair_is_old and isinstance(screening, Screening):
            names = sorted({*names} - {*screening.screened.left_out})
        if not {choices.get("x"), choices.get("y")} <= {*names}:
            self._forget("x", "y")
            if isinstance(screening, Screening) and len(screening.pairs):
                choices["x"], choices["y"] = screening.pairs.iloc[0][["a", "b"]]
        return (choices["x"], choices["y"]) if "x" in choices else ()

    def _test(self, question: Question, chosen: tuple[str, ...], first: str) -> None:
        explored, screening = self._explored, self._screening
        # The tests wait for the screen, which chooses their null.
        if not chosen or self._screens.awaited:
            self._verdicts, self._pair_row.children, self._tests_row.children = {}, (), ()
            self._tests.want({})
            self._table.draw()
            self._figure.draw()
            return
        with self._form.row(self._pair_row):
            pair = self._controls.pair(explored.variables(question))
            options = self._controls.test_options(question, explored.rows(question))
        with self._form.row(self._tests_row):
            categories = explored.has_categories(question, *pair)
            tests = self._controls.tests(first, bool(question.given), categories)
        shuffled = screening.shuffled(*pair) if isinstance(screening, Screening) else None

        def job(detector: Detector, stop: Event) -> Answer:
            return explored.test(question, pair, shuffled, stoppable(detector, stop), **options)

        asked = question, pair, shuffled, *options.values()
        jobs = {(label, each, asked): partial(job, each) for label, each in tests.items()}
        self._verdicts = dict(zip(tests, self._tests.want(jobs), strict=True))
        answers = {k: v for k, v in self._verdicts.items() if isinstance(v, Answer)}
        plotted = self._form.choices.get("plotted")
        shown = plotted if plotted in answers else next(iter(answers), None)
        self._table.draw(partial(views.verdict_table, self._verdicts, shown))
        if shown is None:
            self._figure.draw()
            return
        if self._clicked:
            self._clicked = False
            self._figure.reveal()
        self._figure.draw(
            lambda: views.pair_figure(answers[shown], explored.pair(question, *pair), self._room),
            key=(tests[shown], asked, self._room),
        )
