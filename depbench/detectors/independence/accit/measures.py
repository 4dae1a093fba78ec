"""What each block measures in the correlations of many pairs, which lie side by side in lanes."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from depbench.core.validation import Array
from depbench.detectors.independence.accit.blocks import LEADING, PEAK
from depbench.numerics.jit import kernel

GRAM = 8, 8
"""Room for the largest block whose leading direction is measured."""


class Reading(NamedTuple):
    """Where some blocks find their correlations among the rows of an array."""

    cells: Array
    """Those rows, for one block after another."""
    blocks: Array
    """A row for each: its start and stop among the cells, its height, and its kind."""


def reading_of(blocks: Iterable[tuple[Array, int]]) -> Reading:
    """From each block's rows, in the block's shape, and its kind."""
    cells: list[int] = []
    bounds = []
    for rows, kind in blocks:
        bounds.append((len(cells), len(cells) + rows.size, len(rows), kind))
        cells += rows.ravel().tolist()
    return Reading(np.array(cells, np.uint64), np.array(bounds))


def measure(correlations: Array, reading: Reading, out: Array) -> None:
    """Add what each block measures to its row of ``out``, which starts at 0."""
    fill_measures(correlations, *reading, np.empty(GRAM), out)


@kernel
def fill_measures(found: Array, cells: Array, blocks: Array, gram: Array, out: Array) -> None:
    """`measure`, for kernels."""
    lanes = found.shape[1]
    for b in range(len(blocks)):
        start, stop, size, kind = blocks[b, 0], blocks[b, 1], blocks[b, 2], blocks[b, 3]
        if kind == PEAK:  # The largest sum of squares of a cosine and its sine.
            for k in range(start, stop, 2):
                cosine, sine = cells[k], cells[k + 1]
                for t in range(lanes):
                    wave = found[cosine, t] * found[cosine, t] + found[sine, t] * found[sine, t]
                    out[b, t] = max(out[b, t], wave)
        elif kind == LEADING:  # The fourth root of tr((M M')^4) is near its largest eigenvalue.
            for t in range(lanes):
                trace = 0.0
                for i in range(size):
                    for j in range(i + 1):
                        total, first, second = 0.0, start + i * size, start + j * size
                        for k in range(size):
                            total += found[cells[first + k], t] * found[cells[second + k], t]
                        gram[i, j] = gram[j, i] = total
                for i in range(size):
                    for j in range(i + 1):
                        total = 0.0
                        for k in range(size):
                            total += gram[i, k] * gram[j, k]
                        trace += total * total * (1 + (j < i))
                out[b, t] = min(math.sqrt(math.sqrt(trace)), 1.0)
        else:
            for k in range(start, stop):
                cell = cells[k]
                for t in range(lanes):
                    out[b, t] += found[cell, t] * found[cell, t]
