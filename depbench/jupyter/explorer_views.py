"""The views of a user's table: its screen, its strongest pairs, and the tests of one pair."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from depbench.core.task import LEVEL
from depbench.inference.conditional.result import ConditionalResult
from depbench.jupyter import markup
from depbench.jupyter.explorer_table import Answer, Screening
from depbench.jupyter.widgets import Content
from depbench.support.wording import counted, plain
from depbench.views.drawing.chart import Chart, Target
from depbench.views.drawing.style import styled
from depbench.views.plots.analyses.conditional import conditional_figure
from depbench.views.plots.analyses.independence import independence_figure
from depbench.views.plots.analyses.screen import screen_figure

Verdict = Answer | Exception | None
"""The outcome of one detector's test, or None while it is still running."""
_MOST_PAIRS, _MOST_REASONS = 200, 3
_MAP_WIDTH = 5.3  # Inches. It leaves room for the list beside it.


def clickable_map(screening: Screening, room: float) -> Content:
    screened, pairs, cells = screening
    chart = screen_figure(cells, min(room, _MAP_WIDTH))
    chart.table, chart.description = pairs, f"Screen with {screened.detector}"
    scored = cells.pairs.to_dataframe(["row", "column"]).dropna(subset="statistic")
    across = chart.axes[0].get_xlim()  # A short bar is as easy to hit as a long one.
    pair: Any
    for pair in scored.itertuples():
        row, column = pair.Index
        facts = filter(None, [_form(pair), _strength(pair), f"{pair.n:,} rows"])
        q = _qvalue(pair, "q ≤ ", "q = ")
        tip = f"{pair.a}\n{pair.b}\nstatistic {pair.statistic:.3g}, {q}\n{', '.join(facts)}"
        x, width = (sum(across) / 2, np.ptp(across)) if cells.is_bars else (column, 1)
        chart.targets.append(Target(chart.axes[0], x, row, tip, _click(pair), None, (width, 1)))
    return Content(chart)


def ranking(screening: Screening, chosen: set[str]) -> Content:
    """The strongest pairs, and what the screen assumed and left out."""
    screened, pairs, _ = screening
    shown: list[Any] = list(pairs.head(_MOST_PAIRS).itertuples())
    given = "plain_qvalue" in pairs
    rows = [
        [f"{plain(k.a, 40)} · {plain(k.b, 40)}", _strength(k), _qvalue(k)]
        + ([_without_z(k)] if given else [])
        + [_form(k).removesuffix(" between groups"), f"{k.n:,}"]
        for k in shown
    ]
    total = screened.pairs + screened.unscored
    caption = f"The {len(shown)} strongest of " * (total > len(shown)) + counted(total, "pair")
    html = markup.table(
        ["x · y", "Strength", "q", *["q, nothing given"] * given, "Form", "Rows"],
        rows,
        caption=caption,
        clicks=[*map(_click, shown)],
        selected=next((at for at, k in enumerate(shown) if {k.a, k.b} == chosen), None),
    )
    html += markup.advice("Click a pair, here or in the figure.")
    return Content(html=html + "".join(map(markup.note, _remarks(screened))))


def verdict_table(verdicts: Mapping[str, Verdict], shown: str | None) -> Content:
    html = markup.table(
        ("Detector", "Statistic", "p", f"Verdict at {LEVEL:g}"),
        [(label, *_cells(each)) for label, each in verdicts.items()],
        clicks=[{"plotted": label} for label in verdicts],
        selected=list(verdicts).index(shown) if shown else None,
    )
    remark = "Each p stands alone: it does not allow for the choice of pair or detector."
    if isinstance(result := verdicts.get(shown or ""), Answer):
        lines = result.describe()
        said = (k for k in ("assumed", "otherwise", "lag", "nothing given") if k in lines)
        remark = "".join(f"{k.capitalize()}: {lines[k]}. " for k in said) + remark
    return Content(html=html + markup.note(remark))


def pair_figure(result: Answer, table: pd.DataFrame, room: float) -> Content:
    """The figure of a test, whose CSV download has the tested rows as the user gave them."""
    chart = (
        conditional_figure(result, room)
        if isinstance(result, ConditionalResult)
        else independence_figure(result, room)
    )
    _lay_out_once(chart)
    chart.table = table.dropna()
    chart.description = f"{table.columns[1]} against {table.columns[0]}"
    return Content(chart)


@styled()
def _lay_out_once(chart: Chart) -> None:
    """A layout engine would run again for each format that is saved."""
    if engine := chart.get_layout_engine():
        engine.execute(chart)
        chart.set_layout_engine(None)


def _click(pair: Any) -> dict[str, str]:
    return {"x": str(pair.a), "y": str(pair.b)}


def _form(pair: Any) -> str:
    return "" if pair.form == "none" else str(pair.form).replace("a against b", "x against y")


def _sign(sign: float) -> str:
    return "+" if sign > 0 else "−" if sign < 0 else ""


def _strength(pair: Any) -> str:
    return "" if np.isnan(pair.strength) else f"{_sign(pair.sign)}{pair.strength:.2f}"


def _qvalue(pair: Any, at_most: str = "≤\N{NO-BREAK SPACE}", exactly: str = "") -> str:
    if np.isnan(pair.qvalue):
        return "no test"
    return f"{at_most if pair.upper_bound else exactly}{pair.qvalue:.2g}"


def _without_z(pair: Any) -> str:
    sign = _sign(pair.plain_sign)
    return "" if np.isnan(pair.plain_qvalue) else f"{pair.plain_qvalue:.2g}{sign and f' ({sign})'}"


def _remarks(screened: xr.Dataset) -> list[str]:
    remarks = [f"Assumed: {screened.assumed}."]
    if screened.left_out:
        reasons = " ".join(screened.why_left_out[:_MOST_REASONS])
        remarks.append(f"Left out: {plain(', '.join(screened.left_out), 300)}. {reasons}")
    if count := screened.unscored:
        remarks.append(f"Pairs that share fewer than {screened.min_rows:,} rows: {count:,}.")
    if count := screened.undecided:
        remarks.append(f"Pairs that could not be tested: {count:,}. Choose one to see why.")
    return remarks


def _cells(outcome: Verdict) -> tuple[str, str, str]:
    if not isinstance(outcome, Answer):
        return "", "", str(outcome or "testing…")
    verdict = "dependent" if outcome.pvalue <= LEVEL else "not shown"
    return f"{outcome.statistic:.3g}", f"{outcome.pvalue:.3g}", verdict
