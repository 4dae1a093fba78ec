"""Filling the few empty cells of wide tables, where dropping their rows would leave too little."""

import numpy as np
import scipy

from depbench.core.validation import Array
from depbench.numerics.cell_prediction import FactorModel
from depbench.numerics.linear_scale import best_scale
from depbench.numerics.normal_scores import normal_scores
from depbench.numerics.scaling import standard_columns

_BEARABLE_LOSS = 0.05  # Of the rows.
_MOST_EMPTY = 0.1  # Of a row's cells in one table.
_ROUNDS = 8


def with_gaps_filled(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Both tables, and the number of cells filled in each row. Rows left to drop keep their NaN.

    Each table is filled from itself alone, so filling cannot carry one table into the other.
    """
    gaps = np.isnan(x), np.isnan(y)
    counts = gaps[0].sum(axis=1) + gaps[1].sum(axis=1)
    kept = np.maximum(gaps[0].mean(axis=1), gaps[1].mean(axis=1)) <= _MOST_EMPTY
    if not counts[kept].any() or np.mean(counts[kept] > 0) <= _BEARABLE_LOSS:
        return x, y, 0 * counts
    x, y = x.copy(), y.copy()
    x[kept], y[kept] = _filled(x[kept]), _filled(y[kept])
    return x, y, counts * kept


def _filled(view: Array) -> Array:
    """Predictions in place of NaN, made on the scale where the columns are related linearly."""
    if not (gaps := np.isnan(view)).any():
        return view
    if np.iscomplexobj(view):
        parts = np.where(np.tile(gaps, 2), np.nan, np.hstack([view.real, view.imag]))
        real, imaginary = np.hsplit(_filled(parts), 2)
        return np.asarray(real + 1j * imaginary)
    ordered = np.nan_to_num(np.sort(view, axis=0))  # A column without any value becomes 0.
    known, columns = len(view) - gaps.sum(axis=0), np.arange(view.shape[1])

    def quantiles(shares: Array | float, at: Array) -> Array:
        return np.asarray(ordered[(shares * (known[at] - 1)).round().astype(int), at])

    start = np.where(gaps, quantiles(0.5, columns), view)
    if best_scale(start)[0] != "values":
        scores = _predicted(standard_columns(normal_scores(start)), gaps)
        start[gaps] = quantiles(scipy.special.ndtr(scores[gaps]), gaps.nonzero()[1])
        return start
    scaled = standard_columns(start)
    spans = np.ptp(scaled, axis=0)
    units = np.ptp(start, axis=0) / np.where(spans > 0, spans, 1)
    return np.asarray(start + (_predicted(scaled, gaps) - scaled) * units)


def _predicted(table: Array, gaps: Array) -> Array:
    """Refill the gaps again and again from the other columns, and from the neighbouring rows.

    The neighbours count as far as a column's errors resemble theirs. Without them, each filled
    cell would be a spike in a smooth series.
    """
    for _ in range(_ROUNDS):
        centred = table - table.mean(axis=0)
        errors = centred - FactorModel(centred).predictions()
        beside = np.pad(errors, ((1, 1), (0, 0)), mode="reflect")
        beside = (beside[:-2] + beside[2:]) / 2
        squares = np.maximum((~gaps * beside**2).sum(axis=0), np.finfo(float).tiny)
        slopes = ((~gaps * errors * beside).sum(axis=0) / squares).clip(0, 1)
        table = table - gaps * (errors - slopes * beside)
    return table
