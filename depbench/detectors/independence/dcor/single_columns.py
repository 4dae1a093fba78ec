"""Distance covariance of single columns in n log n time.

With the rows in order of x, and |a - b| = 2 max(a, b) - a - b, every term is a sum over rows but
one: the sum over j < i of x[i] max(y[i], y[j]). Rows are split by the rank of y until a part is
short enough for vector instructions to take all its pairs, which beats a Fenwick tree at any n.
"""

from typing import NamedTuple

import numpy as np

from depbench.core.pairs import Pairs
from depbench.core.validation import Array
from depbench.numerics.jit import kernel
from depbench.numerics.pairs import pair_at
from depbench.numerics.ranks import sorting_orders
from depbench.numerics.scaling import unit_factor
from depbench.numerics.sums import add, centred_product

_PART_BITS = 8
_PART = 2**_PART_BITS


class Columns(NamedTuple):
    ranks: Array
    values: Array
    """Counted from their median, and scaled to at most 2."""
    sums: Array
    """The row sums of each column's distances."""
    totals: Array
    """For each column: the sum of its values, that of its distances, and its distance variance."""


def prepare_columns(values: Array, corrected: bool) -> Columns:
    """Rank, scale and sum each column, given values of shape (count, n)."""
    values, totals = np.array(values, np.float64, order="C"), np.empty((len(values), 3))
    columns = Columns(np.empty(values.shape, np.uint32), values, np.empty(values.shape), totals)
    _prepare(sorting_orders(values), corrected, columns)
    return columns


@kernel
def _prepare(orders: Array, corrected: bool, out: Columns) -> None:
    (count, n), (ranks, all_values, all_sums, totals) = orders.shape, out
    ordered = np.empty(n)
    for column in range(count):
        values, sums = all_values[column], all_sums[column]
        order = orders[column].view(np.uint64)
        # U-centring cancels the first and the last gap. Closing them here cancels them exactly.
        trim = 1 if corrected else 0
        low, high = values[order[trim]], values[order[n - 1 - trim]]
        factor = unit_factor(max(abs(low), abs(high)))
        median = values[order[n // 2]] * factor
        total = total_lost = squares = squares_lost = 0.0
        for k in range(n):
            value = min(max(values[order[k]], low), high) * factor - median
            ordered[k] = value
            total, total_lost = add(total, total_lost, value)
            squares, squares_lost = add(squares, squares_lost, value * value)
        total += total_lost

        before = before_lost = grand = grand_lost = rows = rows_lost = 0.0
        for k in range(n):
            value, row = ordered[k], order[k]
            distances = (2 * k - n) * value + total - 2 * (before + before_lost)
            values[row], sums[row], ranks[column, row] = value, distances, k
            before, before_lost = add(before, before_lost, value)
            grand, grand_lost = add(grand, grand_lost, distances)
            rows, rows_lost = add(rows, rows_lost, distances * distances)
        grand += grand_lost
        entries = 2 * (n * (squares + squares_lost) - total * total)
        totals[column, 0], totals[column, 1] = total, grand
        totals[column, 2] = centred_product(entries, rows + rows_lost, grand * grand, n, corrected)


@kernel
def column_products(x: Columns, y: Columns, pairs: Pairs, corrected: bool) -> Array:
    """Return the inner products xy, xx and yy of each pair's centred distances, as a row."""
    n, products = x.ranks.shape[1], np.empty((len(pairs.left), 3))
    padded = (n + 7) // 8 * 8
    xs, ys, ranks = np.zeros((2, padded)), np.zeros((2, padded)), np.empty((2, n), np.uint32)
    for pair in range(len(products)):
        a, b, order = pair_at(pairs, pair)
        linear = linear_lost = rows = rows_lost = 0.0
        for i in range(n):
            j, place = np.uint64(order[i]), x.ranks[a, i]
            u, u_sum, v, v_sum = x.values[a, i], x.sums[a, i], y.values[b, j], y.sums[b, j]
            xs[0, place], ys[0, place] = u, v
            if n > _PART:
                ranks[0, place] = y.ranks[b, j]
            linear, linear_lost = add(linear, linear_lost, u * v_sum + v * (u_sum + (n - 2) * u))
            rows, rows_lost = add(rows, rows_lost, u_sum * v_sum)
        linear += linear_lost + x.totals[a, 0] * y.totals[b, 0]
        entries = 8 * _sum_of_maxima(xs, ys, ranks) - 2 * linear
        totals = x.totals[a, 1] * y.totals[b, 1]
        products[pair, 0] = centred_product(entries, rows + rows_lost, totals, n, corrected)
        products[pair, 1], products[pair, 2] = x.totals[a, 2], y.totals[b, 2]
    return products


@kernel
def _sum_of_maxima(xs: Array, ys: Array, ranks: Array) -> float:
    """Sum x[i] max(y[i], y[j]) over all j < i. Each array's second row is working space."""
    n, bit, side = ranks.shape[1], _PART_BITS - 1, 0
    while n > 2 << bit:
        bit += 1
    total = lost = 0.0
    while bit >= _PART_BITS:
        for start in range(0, n, 2 << bit):
            total, lost = add(total, lost, _split(xs, ys, ranks, side, start, bit))
        bit, side = bit - 1, 1 - side
    for start in range(0, n, _PART):
        part = _all_pairs(xs[side, start : start + _PART], ys[side, start : start + _PART])
        total, lost = add(total, lost, part)
    return total + lost


@kernel
def _split(xs: Array, ys: Array, ranks: Array, side: int, start: int, bit: int) -> float:
    """Move a part's low and high ranks apart, in order; return the terms that join the two."""
    stop = min(start + (2 << bit), ranks.shape[1])
    lows, highs = 0, 0
    total = lost = high_sum = high_lost = 0.0
    for i in range(np.uint64(start), np.uint64(stop)):
        x, y, rank = xs[side, i], ys[side, i], ranks[side, i]
        high = int(rank >> bit) & 1  # Arithmetic on it, since a branch would be a coin toss.
        place = np.uint64(start + lows + high * ((1 << bit) + highs - lows))
        xs[1 - side, place], ys[1 - side, place], ranks[1 - side, place] = x, y, rank
        weight = float(high)
        larger = weight * y * lows + (1 - weight) * (high_sum + high_lost)
        total, lost = add(total, lost, x * larger)
        high_sum, high_lost = add(high_sum, high_lost, weight * y)
        lows, highs = lows + 1 - high, highs + high
    return total + lost


@kernel(fastmath=True)
def _all_pairs(x: Array, y: Array) -> float:
    """Compute `_sum_of_maxima` term by term, eight j at a time. Padding must have x = 0."""
    total = 0.0
    for start in range(0, len(x), 8):
        k = np.uint32(start)
        a, b, c, d = y[k], y[k + 1], y[k + 2], y[k + 3]
        e, f, g, h = y[k + 4], y[k + 5], y[k + 6], y[k + 7]
        block = 0.0
        for i in range(np.uint64(start + 8), np.uint64(len(x))):
            v = y[i]
            first = max(v, a) + max(v, b) + max(v, c) + max(v, d)
            block += x[i] * (first + max(v, e) + max(v, f) + max(v, g) + max(v, h))
        total += block
    # The pairs within each eight. With a mask, this loop is vectorised too.
    for i in range(np.uint64(8), np.uint64(len(x))):
        within = 0.0
        for back in range(1, 8):
            larger = max(y[i], y[i - np.uint64(back)])
            within += larger if np.uint64(back) <= i & np.uint64(7) else 0.0
        total += x[i] * within
    for row in range(1, 8):
        for before in range(row):
            total += x[row] * max(y[row], y[before])
    return total
