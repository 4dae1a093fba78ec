"""The form, sign and strength of the dependence of pairs of columns, in microseconds a pair.

Three accounts compete, by the information that each gains over independence: a curve through the
mean normal score of one column in the bins of the other, a change of its spread, and a free table.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.inference.description.bins import MISSING, MOST_BINS, Binned, binned
from depbench.inference.description.curves import (
    FALLS,
    FLAT,
    IRREGULAR,
    RISES,
    Fit,
    beyond_chance,
    fit_shape,
)
from depbench.numerics.jit import interpreted, kernel

LABELS = (
    *("none", "rises", "falls", "U", "arch", "cycles", "no simple form"),
    *("spread grows", "spread shrinks", "spread varies", "differs between groups", "shared value"),
)
"""The first seven are the shapes of `curves`."""
GROWS, SHRINKS, VARIES, GROUPS, SHARED = range(IRREGULAR + 1, len(LABELS))
RECORD = np.dtype(
    [
        *(("form", np.int8), ("turned", bool), ("mirror", np.int8), ("mirror_turned", bool)),
        *(("sign", np.int8), ("strength", float), ("evidence", float), ("cycles", float)),
    ]
)
"""A `Form` in an array, with the form that the pair has when x and y are exchanged."""
_HOLLOW = 0.915  # Mean size over root mean square: 0.8 for normal rows, and 1 for two branches.
_MEAN_FIRST = 0.25  # A curve is named unless it gains less than this share of what the spread does.
_SIMPLE, _PLAIN = 0.45, 0.15  # A form must gain this share of what the table does, or this much.


class Form(NamedTuple):
    form: int
    turned: bool
    """It is the form of x against y, because that says more than y against x."""
    sign: int
    strength: float
    evidence: float
    """Twice the log likelihood ratio against independence, less a price for the form's freedom."""
    cycles: float

    @property
    def label(self) -> str:
        return LABELS[self.form]


class _Account(NamedTuple):
    """Of one column against the other."""

    form: int
    gain: float
    """The information, in nats a row."""
    evidence: float
    strength: float
    cycles: float


def describe(
    x: Array, y: Array, category: tuple[bool, bool] = (False, False), known: bool = True
) -> Form:
    """The form of two columns; see `describe_pairs`."""
    columns, found = binned(np.stack([x, y]), category), np.zeros(1, RECORD)
    counts = np.bincount(np.ravel_multi_index(tuple(columns.bins), (MISSING + 1,) * 2))
    cells = np.flatnonzero(counts)  # However many rows there are, these are few.
    columns = columns._replace(bins=np.array(np.divmod(cells, MISSING + 1)))
    interpreted(_describe_pairs)(columns, counts[cells], [0], [1], [known], found)
    return Form(*(found[name].item() for name in Form._fields))


def describe_pairs(
    columns: Binned, a: Array | list[int], b: Array | list[int], known: Array | list[bool]
) -> Array:
    """A `RECORD` for each pair, with column a as x and b as y, on the rows that both have.

    A pair that is not ``known`` to be dependent has the form "none" unless it plainly has another.
    """
    found, once = np.zeros(len(a), RECORD), np.ones(columns.bins.shape[1], np.int64)
    pairs = np.array(a, np.int64), np.array(b, np.int64), np.array(known, bool)
    _describe_pairs(columns, once, *pairs, found)
    return found


@kernel
def _describe_pairs(columns: Binned, copies: Array, a: Any, b: Any, known: Any, out: Array) -> None:
    """Write each pair's record. Each row stands for so many ``copies``."""
    bins, _, scores, bands, _, category = columns
    counts, totals = np.empty((2, MOST_BINS), np.int64), np.empty((2, MOST_BINS))
    table = np.empty((MOST_BINS + 1, MOST_BINS + 1), np.int64)
    for pair in range(len(a)):
        x, y, found = a[pair], b[pair], out[pair]
        height = width = 1
        for k in range(MOST_BINS):
            height, width = max(height, bands[x, k] + 1), max(width, bands[y, k] + 1)
        counts[:], totals[:], table[: height + 1, : width + 1] = 0, 0, 0
        product = x_squares = y_squares = 0.0
        for row in range(bins.shape[1]):
            i, j, count = bins[x, row], bins[y, row], copies[row]
            if i != MISSING and j != MISSING:
                u, v = scores[x, i], scores[y, j]
                table[bands[x, i], bands[y, j]] += count
                counts[0, i] += count
                counts[1, j] += count
                totals[0, i] += count * v
                totals[1, j] += count * u
                product += count * u * v
                x_squares += count * u * u
                y_squares += count * v * v
        n, y_mean, y_variance, y_ratio, x_bins = _moments(counts[0], totals[0], y_squares)
        _, x_mean, x_variance, x_ratio, y_bins = _moments(counts[1], totals[1], x_squares)
        if min(x_bins, y_bins) < 2:
            continue
        r = (product / n - x_mean * y_mean) / math.sqrt(x_variance * y_variance)
        chi2, rows, cells = _chi_square(table, height, width, n)
        degrees = (rows - 1) * (cells - 1)
        plane = _Account(IRREGULAR, 0.0, 0.0, 0.0, 0.0)
        if beyond_chance(chi2, degrees, 2.5):
            gain = max(_information(table, height, width, n) - degrees / (2 * n), 0.0)
            plane = _Account(IRREGULAR, gain, 2 * n * gain - degrees, _as_correlation(gain), 0.0)
        if category[x] or category[y]:
            # The correlation ratio, or Cramér's V, less what noise would give it.
            seen, free, most = n * y_ratio, x_bins - 1, n
            if category[x] and category[y]:
                seen, free, most = chi2, degrees, n * (min(rows, cells) - 1)
            elif category[y]:
                seen, free = n * x_ratio, y_bins - 1
            strength = min(math.sqrt(max(seen - free, 0) / max(most - free, 1)), 1)
            if not ((category[x] and category[y]) or beyond_chance(seen, free, 2.5)):
                strength = max(strength, plane.strength)  # The groups differ in their spread.
            found["strength"] = strength
            found["evidence"] = max(seen - 2 * free, chi2 - 2 * degrees)
            if known[pair] or beyond_chance(seen, free, 3.5):
                found["form"] = found["mirror"] = GROUPS
            continue
        found["sign"], found["strength"] = int(r > 1e-12) - int(r < -1e-12), min(abs(r), 1)
        if not (
            known[pair]
            or beyond_chance(n * r * r, 1, 3.5)
            or beyond_chance(n * y_ratio, x_bins - 1, 3.5)
            or beyond_chance(n * x_ratio, y_bins - 1, 3.5)
            or beyond_chance(chi2, degrees, 3.5)
        ):
            continue
        forward = _account(counts[0], totals[0], columns, copies, x, y, r)
        backward = _account(counts[1], totals[1], columns, copies, y, x, r)
        best, found["turned"] = _choose(forward, backward, plane)
        mirror, found["mirror_turned"] = _choose(backward, forward, plane)
        found["form"], found["mirror"], found["cycles"] = best.form, mirror.form, best.cycles
        found["sign"] = (best.form == RISES) - (best.form == FALLS)
        found["evidence"] = max(forward.evidence, backward.evidence, plane.evidence)
        strength = max(abs(r), forward.strength, backward.strength, plane.strength)
        found["strength"] = min(strength, 1)


@kernel
def _choose(forward: _Account, backward: _Account, plane: _Account) -> tuple[_Account, bool]:
    """The account to give, and whether it is that of x against y."""
    margin = 1.0 if forward.form == IRREGULAR else 3.0 if forward.form < IRREGULAR else 1.8
    turned = backward.evidence > margin * forward.evidence and backward.form != IRREGULAR
    best = backward if turned else forward
    plain = best.form < IRREGULAR and best.gain > _PLAIN
    if best.form in (FLAT, IRREGULAR) or (best.gain < _SIMPLE * plane.gain and not plain):
        return plane, False
    return best, turned and best.form > FALLS


@kernel
def _account(
    counts: Array, totals: Array, columns: Binned, copies: Array, x: int, y: int, r: float
) -> _Account:
    """Column y against column x, given the rows and the sum of y's scores in each bin of x."""
    squares, all_squares, sizes = np.zeros(MOST_BINS), 0.0, 0.0
    for row in range(columns.bins.shape[1]):
        i, j = columns.bins[x, row], columns.bins[y, row]
        if i != MISSING and j != MISSING:
            size = abs(columns.scores[y, j])
            squares[i] += copies[row] * size * size
            all_squares, sizes = all_squares + copies[row] * size * size, sizes + copies[row] * size
    n, mean, variance, ratio, count = _moments(counts, totals, all_squares)
    noise = variance * (n * (1 - ratio) + 1) / (n - count + 1)  # As if with one more row, never 0.
    places, means, weights, at = np.empty(count), np.empty(count), np.empty(count), 0
    for k in range(MOST_BINS):
        if counts[k]:
            places[at], means[at] = columns.centres[x, k], totals[k] / counts[k] - mean
            weights[at], at = counts[k] / noise, at + 1
    curve = fit_shape(places, means, weights, r * math.sqrt(n * variance / noise))
    share, lost = min(curve.explained * noise / (n * variance), 1), columns.lost[y] + 1e-3
    gain = -0.5 * math.log(1 - share * variance / (variance + lost))
    evidence = 2 * n * gain * curve.evidence / max(curve.explained, 1e-9)
    spread, roots = _spread(counts, totals, squares, columns.bands[x], lost)
    form, spread_gain = curve.shape, spread.explained / (2 * n)
    if evidence < _MEAN_FIRST * spread.evidence:
        form = GROWS if spread.shape == RISES else SHRINKS if spread.shape == FALLS else VARIES
        if sizes > _HOLLOW * roots:  # The rows of a ring or a cross are hollow, not spread.
            form = IRREGULAR
    strength = max(math.sqrt(share), _as_correlation(spread_gain))
    return _Account(form, gain + spread_gain, evidence + spread.evidence, strength, curve.cycles)


@kernel
def _spread(
    counts: Array, totals: Array, squares: Array, bands: Array, lost: float
) -> tuple[Fit, float]:
    """Fit the log variance in each band. Also sum, over the rows, their band's root mean square."""
    pooled, roots = np.zeros((MOST_BINS, 4)), 0.0
    for k in range(MOST_BINS):
        if counts[k]:
            pooled[bands[k], 0] += counts[k] - 1
            pooled[bands[k], 1] += squares[k] - totals[k] ** 2 / counts[k]
            pooled[bands[k], 2] += counts[k]
            pooled[bands[k], 3] += squares[k]
    places, logs, weights = np.empty(MOST_BINS), np.empty(MOST_BINS), np.empty(MOST_BINS)
    at, weight, total = 0, 0.0, 0.0
    for k in range(MOST_BINS):
        roots += math.sqrt(pooled[k, 2] * pooled[k, 3])
        if pooled[k, 0] > 2:
            places[at], weights[at] = k, pooled[k, 0] / 2
            logs[at] = math.log(pooled[k, 1] / pooled[k, 0] + lost)
            weight, total, at = weight + weights[at], total + weights[at] * logs[at], at + 1
    for k in range(at):
        logs[k] -= total / weight
    return fit_shape(places[:at], logs[:at], weights[:at], 0.0), roots


@kernel
def _moments(
    counts: Array, totals: Array, squares: float
) -> tuple[float, float, float, float, int]:
    """The rows, mean, variance, share of the variance between bins, and number of bins in use."""
    n, total, between, count = np.float64(0), 0.0, 0.0, 0
    for k in range(MOST_BINS):
        if counts[k]:
            n, total = n + counts[k], total + totals[k]
            between, count = between + totals[k] ** 2 / counts[k], count + 1
    mean = total / n
    variance = squares / n - mean * mean
    return n, mean, variance, min((between / n - mean * mean) / variance, 1), count


@kernel
def _chi_square(table: Array, height: int, width: int, n: float) -> tuple[float, int, int]:
    """Write the margins beside the table; return Pearson's χ² and the rows and columns in use."""
    chi2, rows, columns = -n, 0, 0
    for i in range(height):
        for j in range(width):
            table[i, width] += table[i, j]
            table[height, j] += table[i, j]
        rows += table[i, width] > 0
    for j in range(width):
        columns += table[height, j] > 0
        for i in range(height):
            chi2 += n * table[i, j] ** 2 / max(table[i, width] * table[height, j], 1)
    return chi2, rows, columns


@kernel
def _information(table: Array, height: int, width: int, n: float) -> float:
    total = 0.0
    for i in range(height):
        for j in range(width):
            count = table[i, j]
            if count:
                total += count * math.log(count * n / (table[i, width] * table[height, j]))
    return total / n


@kernel
def _as_correlation(gain: float) -> float:
    """That of two normal variables which share as much information (Linfoot's measure)."""
    return math.sqrt(1 - math.exp(-2 * gain))
