"""A panel for the user's own table: screen it, then look at one pair with every detector."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from depbench.core import registry
from depbench.core.detector import Detector
from depbench.core.errors import InputError
from depbench.core.resolve import Entry, detector_for
from depbench.core.tasks import INDEPENDENCE
from depbench.core.validation import as_generator
from depbench.inference.columns import as_frame, read_columns
from depbench.inference.independence import IndependenceResult, independence_test
from depbench.inference.permutation import draw_seed
from depbench.inference.screening import ranked, screen
from depbench.jupyter import markup
from depbench.jupyter.background import Background
from depbench.jupyter.form import listed
from depbench.jupyter.panel import Panel
from depbench.jupyter.widgets import Canvas, Content, box
from depbench.views.chart import LONGEST_LABEL, Chart, Target
from depbench.views.inference import heat_map, independence_figure
from depbench.views.style import plain

_JUDGES = ("pearson", "spearman", "dcor", "hsic", "ccit", "xi", "accit")
_RATES = (0.01, 0.05, 0.1)
_ALL = -1  # In place of a column's position: screen every pair.
_MOST_PAIRS = 200


def explore(
    frame: Any,
    detector: Entry | None = None,
    *,
    detectors: Iterable[Entry] | None = None,
    against: Hashable | None = None,
    fdr: float = 0.05,
    rng: Any = None,
) -> "ExplorerPanel":
    """A panel that screens a table in the background; a click on a pair tests it.

    ``detectors`` give their verdicts on the pair. The other arguments are those of `screen`.
    """
    return ExplorerPanel(frame, detector, detectors, against, fdr, rng)


class ExplorerPanel(Panel):
    """`explore` makes one."""

    def __init__(
        self,
        frame: Any,
        detector: Entry | None,
        judges: Iterable[Entry] | None,
        against: Hashable | None,
        fdr: float,
        rng: Any,
    ) -> None:
        self._columns = columns = read_columns(as_frame(frame))
        self._frame = pd.DataFrame(columns.values.T, columns=columns.names)
        screener = detector_for(INDEPENDENCE, detector)
        judges = [judges] if isinstance(judges, str) else _JUDGES if judges is None else judges
        named = [screener, *(detector_for(INDEPENDENCE, each) for each in judges)]
        self._named = {each.selector: each for each in named}
        self._usual = {"detector": screener.selector, "fdr": fdr}
        self._usual["against"] = _ALL if against is None else columns.position(against)
        self._seed = rng if isinstance(rng, int) else draw_seed(as_generator(rng))
        super().__init__()
        self._screens: Background[xr.Dataset] = Background()
        self._tests: Background[IndependenceResult] = Background()
        self._screened: xr.Dataset | Exception | None = None
        self._pairs = pd.DataFrame()
        self._verdicts: dict[str, IndependenceResult | Exception | None] = {}
        self._plotted: object = ()
        self._pictured = False
        self._map, self._list, self._table = (Canvas(self._click) for _ in range(3))
        self._scatter = Canvas()
        self._controls, self._pair_controls = box(css="depbench-row"), box(css="depbench-row")
        self._pair_controls.add_class("depbench-section")
        self._list.add_class("depbench-side")
        self._table.add_class("depbench-side")
        self._map.add_class("depbench-half")
        self.widget.children = (
            self._controls,
            self._problem,
            box(self._map, self._list, css="depbench-row"),
            self._pair_controls,
            box(self._table, self._scatter, css="depbench-row"),
        )
        self._refresh()

    def wait(self) -> xr.Dataset:
        """Block until the screen and the verdicts are in, and return the screen."""
        self._settle()
        if not isinstance(self._screened, xr.Dataset):
            raise self._screened or InputError("The panel was closed before its screen ended.")
        return self._screened

    def choose(self, x: Hashable, y: Hashable) -> Self:
        """Show this pair of columns, as a click does."""
        self._click({"x": self._columns.position(x), "y": self._columns.position(y)})
        return self

    def verdicts(self) -> pd.DataFrame:
        """A row for each detector's test of the pair on show, once all are in."""
        self._settle()
        rows = [
            {"detector": label, "error": str(each)}
            if not isinstance(each, IndependenceResult)
            else each.to_dict() | {"error": ""}
            for label, each in self._verdicts.items()
        ]
        return pd.DataFrame(rows, columns=["detector", "statistic", "pvalue", "n", "error"])

    def close(self) -> None:
        self._screens.close()
        self._tests.close()
        super().close()

    def _picture(self) -> Chart | None:
        return self._map.content.chart

    def _poll(self) -> bool:
        if self._screens.has_news or self._tests.has_news:
            self._refresh()
        return self._screens.awaited or self._tests.awaited

    def _click(self, detail: dict[str, Any]) -> None:
        with self._lock:
            self._form.wishes |= detail
            self._refresh()

    def _draw(self) -> None:
        form, usual = self._form, self._usual
        known = listed(registry.detectors, INDEPENDENCE.name)
        offered = self._named | {k: v for k, v in known.items() if not v.oracle} | self._named
        names = {index: str(name) for index, name in enumerate(self._columns.names)}
        with form.row(self._controls):
            label = form.pick("detector", "Screen with", offered.keys(), usual["detector"])
            against = form.pick("against", "Against", {_ALL: "all pairs"} | names, usual["against"])
            rates = dict.fromkeys([*_RATES, usual["fdr"]]).keys()
            fdr = form.pick("fdr", "False discovery rate", rates, usual["fdr"])
        self._screen(offered[label], against, fdr)
        if len(self._pairs) and "x" not in form.wishes:
            form.wishes |= self._place(*self._pairs.iloc[0][["a", "b"]])
        with form.row(self._pair_controls):
            if "x" in form.wishes:
                x = form.pick("x", "x", names)
                y = form.pick("y", "y", {k: v for k, v in names.items() if k != x})
                judges = form.toggles("judges", "", list(offered), self._named)
                self._test(x, y, {each: offered[each] for each in judges})
                self._list.draw(partial(self._ranking, {x, y}))
        self._follow()

    def _screen(self, detector: Detector, against: int, fdr: float) -> None:
        column = None if against == _ALL else self._columns.names[against]
        options = {"against": column, "fdr": fdr, "rng": self._seed, "progress": False}
        job = partial(screen, self._frame, detector, **options)  # type: ignore[arg-type]
        (screened,) = self._screens.want({(detector, against, fdr): job})
        if screened is self._screened and screened is not None:
            return
        self._screened, self._pairs = screened, pd.DataFrame()
        if isinstance(screened, xr.Dataset):
            self._pairs = ranked(screened)
            self._map.draw(partial(self._clickable_map, screened))
            if not self._pictured:
                self._pictured = True
                self._save_picture()
        else:
            waiting = markup.note(f"Screening with {detector.selector}…")
            self._map.draw(lambda: Content(html=markup.problem(screened) if screened else waiting))

    def _clickable_map(self, screened: xr.Dataset) -> Content:
        chart: Any = heat_map(screened)
        chart.table, chart.description = self._pairs, f"Screen with {screened.detector}"
        axes, single = chart.axes[0], screened.sizes["b"] == 1
        short = {plain(name, LONGEST_LABEL): name for name in self._columns.names}
        labels = [each.get_text() for each in axes.get_yticklabels()]
        # A map of many columns names only some, and its cells are too small to aim at.
        if len(short) == len(self._columns.names) and (single or len(labels) == len(short)):
            rows = [short[each] for each in labels]
            cells = screened.sel(a=rows, b=screened["b"] if single else rows)
            values, qvalues, bounded = (
                cells[k].values for k in ("statistic", "qvalue", "upper_bound")
            )
            for row, column in np.argwhere(np.isfinite(values)):
                a, b = rows[row], cells["b"].values[column]
                value = values[row, column]
                q = f"q {'≤' if bounded[row, column] else '='} {qvalues[row, column]:.2g}"
                tip = f"{a}\n{b}\nstatistic {value:.3g}, {q}"
                x, width = (value / 2, abs(value)) if single else (column, 1)
                chart.targets.append(Target(axes, x, row, tip, self._place(a, b), None, (width, 1)))
        return Content(chart)

    def _ranking(self, chosen: set[int]) -> Content:
        if not len(pairs := self._pairs.head(_MOST_PAIRS)):
            return Content()
        rows = []
        for pair in pairs.itertuples():
            bound = "≤ " * pair.upper_bound
            scores = f"{pair.statistic:.3g}", f"{bound}{pair.qvalue:.2g}"
            scores = ("", "") if np.isnan(pair.statistic) else scores
            rows.append((plain(pair.a, 40), plain(pair.b, 40), *scores, f"{pair.n:,}"))
        clicks = [self._place(a, b) for a, b in zip(pairs["a"], pairs["b"], strict=True)]
        selected = next((k for k, each in enumerate(clicks) if {*each.values()} == chosen), None)
        more = len(self._pairs) > len(pairs)
        caption = f"The {len(pairs)} strongest of " * more + f"{len(self._pairs):,} pairs"
        header = ("x", "y", "Statistic", "q", "Rows")
        html = markup.table(header, rows, caption=caption, clicks=clicks, selected=selected)
        left_out = plain(", ".join(self._columns.left_out), 300)
        return Content(
            html=html + markup.note(f"Click a pair.{left_out and ' Left out as text: '}{left_out}")
        )

    def _place(self, a: Hashable, b: Hashable) -> dict[str, int]:
        return {"x": self._columns.position(a), "y": self._columns.position(b)}

    def _test(self, x: int, y: int, judges: dict[str, Detector]) -> None:
        pair = self._frame.iloc[:, x], self._frame.iloc[:, y]
        test = partial(independence_test, *pair, nan_policy="omit", rng=self._seed, progress=False)
        jobs: dict[Hashable, Callable[[], IndependenceResult]] = {
            (x, y, each): partial(test, each) for each in judges.values()
        }
        self._verdicts = dict(zip(judges, self._tests.want(jobs), strict=True))
        answers = {k: v for k, v in self._verdicts.items() if isinstance(v, IndependenceResult)}
        wished = self._form.wishes.get("judge")
        shown = wished if wished in answers else next(iter(answers), None)
        self._table.draw(partial(self._verdict_table, shown))
        if (answer := answers.get(shown or "")) is not self._plotted:
            self._plotted = answer
            self._scatter.draw(partial(_scatter, answer) if answer else Content)
            # A finding makes a third plot, which needs the whole width.
            self._scatter.layout.flex = "0 1 100%" if answer and answer.finding else "0 1 56%"

    def _verdict_table(self, shown: str | None) -> Content:
        rows = [(label, *_verdict(each)) for label, each in self._verdicts.items()]
        html = markup.table(
            ("Detector", "Statistic", "p", "Verdict at 0.05"),
            rows,
            clicks=[{"judge": label} for label in self._verdicts],
            selected=list(self._verdicts).index(shown) if shown else None,
        )
        caution = "Each p stands alone: it does not allow for the choice of pair or detector."
        return Content(html=html + markup.note(f"Click a detector for its permutations. {caution}"))


def _verdict(outcome: IndependenceResult | Exception | None) -> tuple[str, str, str]:
    if not isinstance(outcome, IndependenceResult):
        return "", "", str(outcome or "testing…")
    verdict = "dependent" if outcome.pvalue <= 0.05 else "not shown"
    if outcome.finding:
        verdict += f": {outcome.finding}"
    return f"{outcome.statistic:.3g}", f"{outcome.pvalue:.3g}", verdict


def _scatter(result: IndependenceResult) -> Content:
    chart: Any = independence_figure(result)
    chart.description = " against ".join(reversed(result.names))
    chart.table = pd.DataFrame(np.c_[result.x, result.y], columns=result.names)
    return Content(chart)
