"""The distribution of p-values under the null."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy
import xarray as xr

from depbench.core.errors import InputError
from depbench.results.scores import estimates, skipped, task_of, trial_values, trials_of
from depbench.views.drawing.chart import Place
from depbench.views.drawing.scales import round_ticks, rule
from depbench.views.drawing.style import INK
from depbench.views.drawing.surface import Surface, Target
from depbench.views.plots.selection import Names, Selection

_STEPS = 100
_BETWEEN_MARKERS = 20


def has_pvalues(dataset: xr.Dataset) -> bool:
    return "pvalue" in dataset and task_of(dataset).size is not None


def pvalues(chosen: Selection, place: Place, highlight: Names = None, up_to: float = 1) -> Surface:
    """The share of null samples with p ≤ α, against α. An exact test follows the diagonal."""
    if not 0 < up_to <= 1:
        raise InputError(f"up_to={up_to!r} is not a level above 0 and at most 1.")
    if not (chosen.task.tests and chosen.task.size):
        raise InputError(f"{chosen.scenario} draws no null samples, so it has no p-values.")
    highlight = [k for k, look in chosen.highlighted(highlight).items() if not look.muted]
    chosen = chosen.changed(score=chosen.task.size.name)
    chart = chosen.surface(place, "p-values under the null")
    if reason := chosen.why_empty:
        return chart.notice(reason)
    # The size at each level, so that the curve agrees with every table, on failures too.
    levels = np.minimum(np.arange(1, _STEPS + 1) * up_to / _STEPS, 1 - 1e-12).round(12)
    outcomes = trials_of(chosen.dataset, level=1)
    sizes = [estimates(chosen.score, replace(outcomes, level=each))[0] for each in levels]
    curves = np.where(skipped(chosen.dataset), np.nan, sizes).reshape(_STEPS, -1).T
    looks = chosen.highlighted(highlight)
    counts = trial_values(chosen.score, outcomes)[1].sum(-1).ravel()
    trials = counts.max()  # The band is for so many, and the legend names any that had fewer.
    remarks = {
        label: remark or f"({count:,} trials)" * bool(count < trials)
        for (label, remark), count in zip(chosen.remarks.items(), counts, strict=True)
    }
    (axes,) = chart.keyed_panels(looks, remarks)
    band = np.array(scipy.stats.binom.interval(0.95, trials, levels)) / trials
    axes.fill_between(levels, *band, color=INK, alpha=0.1, lw=0)
    axes.plot([0, up_to], [0, up_to], color=INK, alpha=0.4, linewidth=0.6)
    rule(axes, "x", chosen.level)
    top = np.nanmax([*curves[:, -1], band[1, -1]])
    axes.set(xlim=(0, up_to), ylim=(0, 1.02 * top), xlabel="Level α")
    axes.set_ylabel("Share of null p-values ≤ α")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(round_ticks(6))
    for index, (label, curve) in enumerate(zip(looks, curves, strict=True)):
        # Staggered, since the curves of valid tests lie on one another.
        marked = slice(4 + index * _BETWEEN_MARKERS // len(looks), None, _BETWEEN_MARKERS)
        chart.tag(axes.plot(levels, curve, markevery=marked, **looks[label].line())[0], label)
        click = chosen.click(chosen.rows[label][0])
        for level, share in zip(levels[marked], curve[marked], strict=True):
            if np.isfinite(share):
                tip = f"Level {level:g}\n{label}: {share:.3f}"
                chart.targets.append(Target(axes, level, share, tip, click, label))
    chart.table = pd.DataFrame(
        {"scenario": chosen.scenario, "detector": np.repeat(chosen.detectors, _STEPS)}
        | {**chosen.point, "level": np.tile(levels.round(10), len(looks)), "score": curves.ravel()}
    )
    return chart
