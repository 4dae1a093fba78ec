"""Independent rows that only look like a series, because they are sorted or laid out by design."""

import math
from collections.abc import Iterable

import numpy as np

from depbench.core.validation import Array
from depbench.resampling.series.autoregression import standardised
from depbench.resampling.series.memory import column_memory, rank_features, real_columns

_FEWEST_STEPS = 29
_CLEAR_MEMORY = 3e-4
_FEW_LEVELS = 4


def sets_the_order(view: Array, other: Array) -> bool:
    """Whether independent rows, ordered by a column of this view, explain the other's memory."""
    columns, others = real_columns(view), real_columns(other)
    if all(_repeats_itself(each) or _is_lattice(each) for each in columns):
        return True
    keys = filter(is_monotone, columns)
    return any(not (_is_switch(key, others) or _is_running_total(key, others)) for key in keys)


def grows_in_time(column: Array, others: Iterable[Array]) -> bool:
    """Whether a column of a table is a running total, as any one of the others may show."""
    return is_monotone(column) and any(_is_running_total(column, each[None]) for each in others)


def is_sorted_sample(key: Array, others: Iterable[Array]) -> bool:
    """Whether a monotone column is uneven as random draws are, and so no clock and no total.

    A few levels may be of any sizes, as in an experiment.
    """
    values, counts = np.unique(key, return_counts=True)
    if len(values) <= _FEW_LEVELS:
        return True
    if 2 * len(values) <= len(key):  # Chance makes the variance of a count about its mean.
        return bool(counts[1:-1].var() > counts[1:-1].mean() / 3)
    return not (_is_grid(np.diff(values)) or grows_in_time(key, others))


def _repeats_itself(column: Array) -> bool:
    """Whether a column runs through the same values again and again, as a design's factor does."""
    half = len(column) // 2
    periods, changes = np.arange(1, half + 1), np.flatnonzero(column[1:half] != column[: half - 1])
    for row in (0, *changes[:16], *(changes[:16] + 1)):
        periods = periods[column[periods + row] == column[row]]
    return any((column[period:] == column[:-period]).all() for period in periods[:4])


def _is_lattice(column: Array) -> bool:
    """Whether a column takes even steps round a circle, as quasi-random points do."""
    values = standardised(column)
    steps = np.diff(values)
    up, down = steps[steps > 0], steps[steps <= 0]
    if not (len(up) and len(down)) or max(np.ptp(up), np.ptp(down)) > 1e-3:
        return False
    return bool(down[0] < 0 and np.ptp(values) < up[0] - down[0])


def _is_switch(key: Array, others: Array) -> bool:
    """Whether a monotone column marks a before and an after in the others, and no sorted category.

    Within a category, the others would be exchangeable, or sorted in their turn.
    """
    changes = np.flatnonzero(np.diff(key)) + 1
    if len(changes) > 1:
        return False
    pieces = [each for column in others for each in np.split(column, changes)]
    unsorted = [each for each in pieces if len(each) > 2 and not is_monotone(each)]
    return any(column_memory(each) * len(unsorted) < _CLEAR_MEMORY for each in unsorted)


def _is_running_total(key: Array, others: Array) -> bool:
    """Whether a monotone column is a series that only ever grows, and no sorted sample or grid.

    If rows are sorted by it, the other columns are curves in it plus independent noise. Then they
    either zigzag as noise does, or move further where the key does.
    """
    moving = np.diff(key) != 0
    steps, moves = np.abs(np.diff(key))[moving], np.diff(others)[:, moving]
    if len(steps) < max(_FEWEST_STEPS, len(key) / 2) or _is_grid(steps):
        return False
    follows = max(_correlation(_changes(steps), _changes(np.abs(each))) for each in moves)
    if follows > 3:
        return False
    # Between neighbouring gaps of a sorted sample, the median ratio is 3.
    ratio = np.median(np.abs(np.diff(np.log(steps))))
    too_even = moving.all() and ratio < math.log(3) - 4.5 / math.sqrt(len(steps))
    # Noise hides how a curve follows the steps, so less of that is excused in one that turns.
    clear = follows < 2 or any(map(is_monotone, others))
    return bool(too_even or (clear and any(map(_wanders, moves))))


def is_monotone(column: Array) -> bool:
    """Whether a column only rises or only falls. A constant one does neither."""
    return bool((column[1:] > column[:-1]).any() != (column[1:] < column[:-1]).any())


def _is_grid(steps: Array) -> bool:
    """Whether these are the steps of a design: even, smoothly changing, rounded or jittered."""
    relative = steps / np.median(steps)
    level = rank_features(relative)[0]
    return bool(
        len(np.unique(relative.round(3))) <= 3
        or np.median(np.abs(np.diff(np.log(relative), 2))) < 0.02
        or np.mean(level[1:] * level[:-1]) < -0.25
    )


def _wanders(moves: Array) -> bool:
    """Whether a column turns clearly less often than noise, which does at two rows in three."""
    signs = np.sign(moves[moves != 0])
    if len(signs) < _FEWEST_STEPS:
        return False
    margin = max(2.5 * math.sqrt(8 / 45 / len(signs)), 0.08)
    centred = standardised(moves)
    rebound = -np.mean(centred[1:] * centred[:-1])  # 1/2 for noise, and 0 for a walk.
    return bool(
        np.mean(signs[1:] != signs[:-1]) < 2 / 3 - margin and (rebound < 0.2 or np.ptp(signs) == 0)
    )


def _changes(sizes: Array) -> Array:
    """The changes in rank from each row to the next, which a slow growth does not affect."""
    return np.diff(rank_features(sizes)[0])


def _correlation(first: Array, second: Array) -> float:
    """In units of 1 / sqrt(n)."""
    scale = math.sqrt((first @ first) * (second @ second) / len(first))
    return float(first @ second / scale) if scale else 0.0
