"""The comparison panel: every view of a study's results, with the controls that it needs."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, Self

from depbench import registry
from depbench.core.errors import unknown
from depbench.core.task import LEVEL, check_scoring
from depbench.jupyter import markup, overviews
from depbench.jupyter.panel import Panel
from depbench.jupyter.view_controls import ViewControls, pick_level, pick_score
from depbench.jupyter.widgets import Canvas, Content, button, column, row
from depbench.results.frames import count_failures
from depbench.results.results import Results
from depbench.results.schema import grid_parameters
from depbench.results.scores import task_of
from depbench.results.unfinished import unfinished_message
from depbench.views.drawing.chart import SIZE, Chart, tall_enough
from depbench.views.drawing.style import MOST_COLOURED
from depbench.views.plots.catalogue import VIEWS, options_of
from depbench.views.plots.choices import held_axes, scenario_label, scenarios_for
from depbench.views.plots.samples import fitting_size
from depbench.views.plots.selection import Selection
from depbench.views.standings import ranked_by

_OVERVIEWS = {"leaderboard": "Leaderboard", "failures": "Failures"}
_CHOICES = (
    *("view", "scenario", "board", "detectors", "detector"),
    *("a", "b", "x", "y", "panels", "score", "level"),
)
_WITHOUT_CONTROL = {name for view in VIEWS if view != "sample" for name in options_of(view)}
_WITHOUT_CONTROL -= {*_CHOICES, "at", "ax"}
_MOST_TRIALS = 100  # How many trials the sample's slider offers.


class ComparisonPanel(Panel):
    """Shows every view of some results, with its controls. `Results.panel` makes one.

    Attributes
    ----------
    results : Results
        The results on show.
    figure : Chart or None
        The matplotlib Figure on show, with its numbers as ``.table``.
    widget : ipywidgets.VBox
        The whole panel, for layouts of your own.

    Methods
    -------
    choose
    close

    Examples
    --------
    >>> study = db.Study(["pearson", "spearman"], "fading[n=20,snr=[1,2]]", trials=20)
    >>> panel = study.run(jobs=1, progress=False).panel()
    >>> panel.choose(detectors="spearman").figure.table["detector"].tolist()
    ['spearman', 'spearman']
    >>> panel.close()
    """

    def __init__(self, results: Results, *, own: Iterable[str] = ()) -> None:
        super().__init__()
        self._take(results)
        self._own = list(own)  # The detectors that are never greyed.
        self._held: dict[str, Any] = {}  # The axes that `choose` held, which x and y then avoid.
        self._extras: dict[str, Any] = {}  # Keywords of `Results.plot` that have no control.
        self._lit: list[str] = []  # The detectors whose chips are on.
        self._subject = "", ""  # The view and the scenario that a clicked sample belongs to.
        self._clicked: dict[str, Any] | None = None
        self._canvas = Canvas(self._click, "depbench-main", on_toggle=self._switch_off)
        self._sample, self._remarks = Canvas(), Canvas()
        self._tabs, self._controls, self._sample_controls = row(), row(), row()
        closer = button("Close", lambda: self._click(None))
        footer = row(self._sample_controls, closer, css="depbench-footer")
        self._side = column(self._sample, footer, css="depbench-side")
        self._side.layout.display = "none"
        figures = row(self._canvas, self._side)
        self.widget.children = self._remarks, self._tabs, self._controls, self._problem, figures
        if unfinished := unfinished_message(results.datasets):
            self._remarks.draw(partial(Content, html=markup.warning(unfinished)))

    @property
    def results(self) -> Results:
        """The results on show."""
        return self._results

    @property
    def figure(self) -> Chart | None:
        """The matplotlib Figure on show, with its numbers as ``.table``."""
        return self._canvas.content.chart

    def choose(self, *, at: dict[str, Any] | None = None, **choices: Any) -> Self:
        """Set the controls, and redraw.

        Parameters
        ----------
        at : dict, optional
            The values at which to hold axes that are named like a keyword.
        **choices
            ``view``, ``scenario``, the leaderboard's ``board``, and any keyword of `Results.plot`
            except ``ax``.

        Returns
        -------
        ComparisonPanel
            The same panel.
        """
        results = self._results
        given = {k: v for k, v in choices.items() if k in _CHOICES and v is not None}
        if not isinstance(scenario := given.get("scenario", ""), str):
            labels = scenarios_for(results, scenario, None, several=True)
            given |= {"scenario": labels[0], "scenarios": labels, "panels": "scenario"}
        elif scenario:
            scenario_label(results, scenario)
        tasks = [*map(task_of, results.datasets.values()), *registry.tasks.entries().values()]
        check_scoring(tasks, given.get("score"), given.get("level", LEVEL))
        if (labels := given.get("detectors", "")) != "":
            given["detectors"] = [labels] if isinstance(labels, str) else list(labels)
        axes = {name for each in results.datasets.values() for name in grid_parameters(each)}
        extras = {k: v for k, v in choices.items() if k in _WITHOUT_CONTROL - axes}
        held = {k: v for k, v in choices.items() if k not in (*_CHOICES, *extras)} | (at or {})
        for name in held.keys() - axes:
            raise unknown("axis or control", name, [*axes, *_CHOICES, *_WITHOUT_CONTROL])
        with self._lock:
            chosen = self._form.choices
            if "score" in given and len(results) and "scenario" not in chosen | given:
                given["scenario"] = scenarios_for(results, None, given["score"], several=False)[0]
            held = _axes_held_by(results, (chosen | given).get("scenario"), held)
            given |= {f"at {axis}": value for axis, value in held.items()}
            self._held |= held
            self._extras |= extras
            for key in ("x", "y", "panels"):
                if chosen.get(key) in held or ("panels" in choices and key == "panels"):
                    chosen.pop(key, None)
            self._form.offered.clear()
            chosen |= given
            self._refresh()
            self._form.check(given)
        return self

    def _take(self, results: Results) -> None:
        """Show these results from the next redraw on."""
        self._results, self._failed = results, count_failures(results.datasets)
        self._ranked = cache(lambda score, level: results.leaderboard(score, level=level))

    def _draw(self) -> None:
        form, results = self._form, self._results
        if not len(results):
            return self._canvas.draw(lambda: Content(html=markup.note("There are no results.")))
        scenario = form.choices.get("scenario")
        scenario = scenario if scenario in results.datasets else next(iter(results))
        suited = {key: each for key, each in VIEWS.items() if each.suits(results[scenario])}
        views = {key: each.title for key, each in suited.items() if key != "sample"} | _OVERVIEWS
        views["failures"] += f" ({self._failed:,})" * bool(self._failed)
        with form.row(self._tabs):
            view = form.tabs("view", views)
        self._lit = []
        with form.row(self._controls):
            make: Callable[[], Content]
            if view == "leaderboard":
                make = self._leaderboard()
            elif view == "failures":
                make = partial(overviews.failures, results, self._fit(SIZE)[0])
            else:
                options = ViewControls(form, results, view, scenario, self._held).declare(self._own)
                self._lit = options.get("detectors", [])
                make = partial(self._plot, view, **options)
        if self._subject != (view, scenario):
            self._subject = view, scenario
            self._click(None)
        self._canvas.draw(make)

    def _leaderboard(self) -> Callable[[], Content]:
        form, datasets = self._form, self._results.datasets.values()
        score, level = form.choices.get("score"), form.choices.get("level", LEVEL)
        offered = any(task_of(each).offers(score) for each in datasets)
        table = self._ranked(score if offered else None, level)
        usual = next(iter(table["board"][table["ranked_by"] == score]), None)
        about = {}
        if board := form.pick("board", "Board", table["board"], usual):
            rows = table[table["board"] == board]
            task = registry.task_named(rows["task"].iloc[0])
            about = {"board": board, "ranked_by": pick_score(form, task, ranked_by(rows).name)}
            if ranked_by(rows).at_level:
                about["level"] = pick_level(form)
        return partial(overviews.leaderboard, self._results, table, about, self._fit(SIZE)[0])

    def _plot(self, view: str, scenario: Any, **options: Any) -> Content:
        takes, labels = options_of(view), options.get("detectors", ())
        scoring = {k: options[k] for k in ("score", "level") if k in options}
        own = [each for each in self._own if each in labels]
        if own and len(labels) > MOST_COLOURED and "highlight" in takes:
            label = scenario if isinstance(scenario, str) else scenario[0]
            free = [options["x"]] if options.get("x") else VIEWS[view].along
            at = {k: v for k, v in options["at"].items() if k in self._results[label].dims}
            usual = Selection(self._results, label, labels, at, free, **scoring).highlighted(None)
            options["highlight"] = [*own, *(k for k, look in usual.items() if not look.muted)]
        if self._room < SIZE[0]:
            height = max(SIZE[1], tall_enough(len(labels))[1])
            options["size"] = self._room if options["panels"] else (self._room, height)
        options |= {k: v for k, v in self._extras.items() if k in takes}
        if not options["panels"]:
            options.pop("ncols", None)
        chart = self._results.plot(view, scenario, **options)
        hint = "Click a point to see a sample from there." * any(k.click for k in chart.targets)
        # A table with a level of its own holds every level, and its scores are of its own kind.
        about = {"view": view, "scored_by": options.get("score"), "level": options.get("level")}
        unsaid = ("scored_by",) * ("level" in chart.table)
        about = {k: v for k, v in about.items() if v is not None and k not in unsaid}
        return Content(chart, hint and markup.hint(hint), about=about)

    def _switch_off(self, series: str) -> bool:
        """A click on a detector in the legend is a click on its chip, if it has one."""
        with self._lock:
            if lit := series in self._lit:
                self._change({"detectors": [each for each in self._lit if each != series]})
            return lit

    def _click(self, detail: dict[str, Any] | None) -> None:
        with self._lock:
            self._clicked = detail
            self._side.layout.display = None if detail else "none"
            if detail:
                self._sample.reveal()
                first = {"trial": 0, "hypothesis": "dependent"}
                self._change({key: detail.get(key, value) for key, value in first.items()})

    def _change(self, choices: dict[str, Any]) -> None:
        with self._lock:
            if self._clicked and choices.keys() & {"trial", "hypothesis"}:
                self._form.choices |= choices
                self._draw_sample(self._clicked)
            else:
                super()._change(choices)

    def _draw_sample(self, clicked: dict[str, Any]) -> None:
        scenario, point = clicked["scenario"], clicked["at"]
        dataset = self._results[scenario]
        trials = {*range(min(dataset.sizes["trial"], _MOST_TRIALS)), clicked.get("trial", 0)}
        hypotheses = dataset["hypothesis"].values.tolist()
        with self._form.row(self._sample_controls):
            hypothesis = self._form.pick("hypothesis", "Sample", hypotheses)
            trial = self._form.slide("trial", "Trial", sorted(trials))
        # A scatter plot fits beside the chart; a task's own picture seldom does.
        own = fitting_size(self._fit(SIZE), wide=True), "640px"
        size, room = own if task_of(dataset).picture else ((3.3, 3.3), "290px")
        self._side.layout.flex = f"1 1 {room}"
        options = {"at": point, "trial": trial, "hypothesis": hypothesis, "size": self._fit(size)}
        self._sample.draw(lambda: Content(self._results.plot("sample", scenario, **options)))


def _axes_held_by(results: Results, scenario: str | None, held: dict[str, Any]) -> dict[str, Any]:
    """Any parameter of a list of points holds that list's axis, in the first scenario with it."""
    at: dict[str, Any] = {}
    for label in sorted(results, key=lambda each: each != scenario):
        own = {k: v for k, v in held.items() if k in grid_parameters(results[label])}
        at |= held_axes(results, [label], {"at": own})[label]
        held = {k: v for k, v in held.items() if k not in own}
    return at
