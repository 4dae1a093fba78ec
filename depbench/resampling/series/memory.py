"""Whether a variable's earlier rows say anything about its later ones."""

import math

import numpy as np

from depbench.core.validation import Array
from depbench.numerics.jit import kernel

_CYCLE_ROWS = 2**11  # Enough to show a season, and it bounds the cost of looking for one.
_LONGEST_SEASON = 60
_RARE_VALUES = 6.0  # The kurtosis from which a few rows could make a pattern by chance.
_EVEN_VALUES = 2.0  # Below this kurtosis, the mean of even a few rows has short tails.
_LEVEL_SHARE, _SPREAD_SHARE = 0.6, 0.4


def real_columns(view: Array) -> Array:
    """The columns of an (n, dim) array as rows; a complex one gives its two parts in turn."""
    if np.iscomplexobj(view):
        view = np.ascontiguousarray(view, np.complex128).view(np.float64)
    return np.array(view.T, np.float64, order="C")


def rank_features(column: Array) -> Array:
    """A column's level and spread, from its ranks: two rows of mean 0 and variance 1, or of 0."""
    return _rank_features(column, column.argsort())


def memory_pvalue(view: Array) -> float:
    """Roughly the p-value of the hypothesis that the rows of an (n, dim) array are exchangeable.

    It is a weighted Bonferroni bound over the columns, their level and spread, and several
    predictors: the row before, fading means of the past, earlier seasons, a line and a sine wave.
    """
    columns = real_columns(view)
    return min(1.0, len(columns) * min(map(column_memory, columns)))


def column_memory(column: Array) -> float:
    """`memory_pvalue` for one contiguous, writable column."""
    return features_memory(rank_features(column))


def features_memory(features: Array) -> float:
    """The same from a column's `rank_features`, or from standardised residuals of those."""
    n = min(features.shape[1], _CYCLE_ROWS)
    first = features[:, :n]
    # Under exchangeability each of about n ordinates of the periodogram is exponential.
    peak = (np.abs(np.fft.rfft(first, 2 * n)).max(1) ** 2 / ((first * first).sum(1) + 1e-9)).max()
    return float(min(_least_pvalue(features), n * math.exp(-peak) / 0.4))


@kernel
def _rank_features(values: Array, order: Array) -> Array:
    n, start = len(values), 0
    features = np.empty((2, n))
    for stop in range(1, n + 1):
        if stop == n or values[order[stop]] != values[order[start]]:
            centred = (start + stop - n) / n
            for place in range(start, stop):
                features[0, order[place]] = centred
                features[1, order[place]] = centred * centred * centred * centred
            start = stop
    for k in range(2):
        mean, squares = 0.0, 0.0
        for i in range(n):
            mean += features[k, i] / n
        for i in range(n):
            squares += (features[k, i] - mean) * (features[k, i] - mean)
        scale = math.sqrt(n / squares) if squares > 1e-20 else 0.0
        for i in range(n):
            features[k, i] = (features[k, i] - mean) * scale
    return features


@kernel
def _least_pvalue(features: Array) -> float:
    n = features.shape[1]
    past, least = np.empty(n), 1.0
    seasons = min(n // 4, _LONGEST_SEASON)
    for k in range(2):
        values, share = features[k], _SPREAD_SHARE if k else _LEVEL_SHARE
        z = _predictability(values, n, 1, 0.0, past)
        least = min(least, _tail(z) / (0.25 * share), _tail(-z) / (0.05 * share))
        least = min(least, 2 * _tail(abs(_trend(values))) / (0.3 * share))
        span = 3
        while 2 * span < n:
            z = _predictability(values, n, 1, 1 - 1 / span, past)
            least, span = min(least, _tail(z) / (0.25 * share)), 5 * span
        kurtosis = 0.0
        for i in range(n):
            kurtosis += values[i] ** 4 / n
        for lag in range(2, seasons + 1):
            pvalue = _tail(_predictability(values, min(n, _CYCLE_ROWS), lag, 0.9, past))
            pattern, peak = _pattern(values, min(n, _CYCLE_ROWS), lag)
            if kurtosis < _RARE_VALUES:
                pvalue = min(pvalue, _tail(pattern))
            if kurtosis < _EVEN_VALUES:
                pvalue = min(pvalue, 2 * lag * _tail(peak))
            least = min(least, pvalue * seasons / (0.2 * share))
    return least


@kernel
def _predictability(values: Array, n: int, lag: int, fading: float, past: Array) -> float:
    """The z-score of regressing n values on a fading sum of those 1, 2, ... lags before them.

    Its variance is the larger of the usual one and White's, so that a chance meeting of two rare
    values is no evidence. ``past`` is room for the sums.
    """
    product, squares = 0.0, 0.0
    for i in range(lag):
        past[i] = 0.0
    for i in range(lag, n):
        past[i] = values[i - lag] + fading * past[i - lag]
        product += values[i] * past[i]
        squares += past[i] * past[i]
    if product * product <= squares:  # Too small to matter.
        return 0.0
    slope, white = product / squares, 0.0
    for i in range(lag, n):
        term = past[i] * (values[i] - slope * past[i])
        white += term * term
    return product / math.sqrt(max(white, squares - product * product / n, 1e-300))


@kernel
def _pattern(values: Array, n: int, period: int) -> tuple[float, float]:
    """The z-scores of the differences among a period's phases, and of the phase that stands out.

    The first is Wilson and Hilferty's. The second sees a single peak, such as that of December.
    """
    between, total, squares, peak = 0.0, 0.0, 1e-300, 0.0
    for phase in range(period):
        part = 0.0
        for i in range(phase, n, period):
            part, squares = part + values[i], squares + values[i] * values[i]
        explained = part * part / ((n - phase - 1) // period + 1)
        between, total, peak = between + explained, total + part, max(peak, explained)
    ratio = max(between - total * total / n, 0.0) * n / (squares * (period - 1))
    variance = 2 / (9 * (period - 1))
    pattern = (ratio ** (1 / 3) - 1 + variance) / math.sqrt(variance)
    return pattern, math.sqrt(peak * n / squares * period / (period - 1))


@kernel
def _trend(values: Array) -> float:
    """The z-score of the correlation with the rows' numbers."""
    n, product = len(values), 0.0
    for i in range(n):
        product += values[i] * (i - (n - 1) / 2)
    return product / (n * math.sqrt((n + 1) / 12))


@kernel
def _tail(z: float) -> float:
    """The normal law's upper tail. Below z = 1 it could never be the least of the weighted ones."""
    return 1.0 if z < 1 else 0.5 * math.erfc(z / math.sqrt(2.0))
