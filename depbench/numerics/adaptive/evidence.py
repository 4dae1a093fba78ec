"""The evidence of dependence in the correlations between two columns' features."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from depbench.numerics import Array
from depbench.numerics.adaptive.features import FEATURES, LEVELS, RANKS, SCORE, VALUES, Features
from depbench.numerics.jit import kernel


class Block(NamedTuple):
    """The hypothesis that these features of x are correlated with those of y."""

    x: range
    y: range
    weight: float
    description: str


_BEND = "{y} bends with {x}, or the spread of {x} follows {y}"
_SPREAD = "their spreads are linked, as in a ring or a cross"
_SQUARES = {3: 0.015, 4: 0.015, 6: 0.025, 8: 0.05, 12: 0.03, 16: 0.01, 24: 0.004, 32: 0.002}
_NEIGHBOUR_WEIGHT, _NEIGHBOUR_SHIFT, _FEWEST_GROUPS = 0.015, 3.0, 8
_RUN = 12  # Permutations of one pair that share their matrix products.
_COARSE = 16  # Small samples need no correlation between two features beyond these.


@lru_cache(maxsize=1024)
def prior(n: int) -> "Prior":
    """The blocks for n rows. Their weights were fitted to simulated shapes, and rounded."""

    def degree(family: int, k: int) -> range:
        return range(family + k - 1, family + k)

    def cosines(k: int) -> range:
        return range(RANKS, RANKS + k)

    blocks = [
        Block(degree(SCORE, 1), degree(SCORE, 1), 0.17, "{y} {way} with {x}"),
        Block(degree(RANKS, 1), degree(RANKS, 1), 0.03, "{y} {way} with {x}"),
        Block(degree(VALUES, 1), degree(VALUES, 1), 0.11, "{y} {way} in proportion to {x}"),
        Block(degree(VALUES, 2), degree(VALUES, 1), 0.07, _BEND),
        Block(degree(RANKS, 2), degree(RANKS, 1), 0.01, _BEND),
        Block(degree(VALUES, 2), degree(VALUES, 2), 0.12, _SPREAD),
        Block(degree(RANKS, 2), degree(RANKS, 2), 0.025, _SPREAD),
    ]
    for k in (4, 8, 12, 16, 24, 32):
        blocks.append(Block(cosines(k), cosines(1), 0.017, "{y} rises and falls with {x}"))
    for k in (8, 16, 32):
        blocks.append(
            Block(cosines(k), cosines(2), 0.006, "the spread or level of {y} varies with {x}")
        )
    for k, weight in _SQUARES.items():
        if k <= 12 or k * k <= n:
            blocks.append(Block(cosines(k), cosines(k), weight, "a pattern in the plane"))
    blocks = with_mirrors(blocks)
    bounds = np.array([(each.x.start, each.x.stop, each.y.start, each.y.stop) for each in blocks])
    return Prior(blocks, bounds, np.log([each.weight for each in blocks]))


class Prior(NamedTuple):
    blocks: list[Block]
    bounds: Array
    log_weights: Array


def with_mirrors(blocks: list[Any]) -> list[Any]:
    """Add each lopsided block with x and y exchanged, and make the weights sum to 1."""
    mirrors = [
        each._replace(x=each.y, y=each.x, description=each.description.format(x="{y}", y="{x}"))
        for each in blocks
        if each.x != each.y
    ]
    total = sum(each.weight for each in blocks + mirrors)
    return [each._replace(weight=each.weight / total) for each in blocks + mirrors]


def evidence(x: Features, y: Features, left: Array, right: Array, orders: Array) -> Array:
    """For each pair, as `Pairs` gives them: ln(1 + the prior's mean Bayes factor)."""
    return _score_pairs(x, y, left, right, orders, *prior(x.levels.shape[1])[1:])


def terms(x: Features, y: Features, left: int, right: int, table: Array) -> tuple[Array, Array]:
    """From counts over two columns' levels: their features' correlations, and each block's term.

    A term is the log of a block's weight times its Bayes factor.
    """
    n, (rows, columns) = x.levels.shape[1], table.shape
    matrix = x.bases[left, :rows].T @ table @ y.bases[right, :columns] / n
    _, bounds, log_weights = prior(n)
    laws, found = np.empty((len(bounds), 3)), np.empty(len(bounds))
    _fill_laws(x.alive[left], y.alive[right], n, bounds, log_weights, laws)
    _fill_terms(matrix, bounds, laws, found)
    return matrix, found


@kernel
def law(first: float, second: float, n: int) -> tuple[float, float, float]:
    """The constants of the Bayes factor of a block with this many features on each side.

    It is that of regressing the fewer features on the more, under Zellner's prior with g set to the
    signal that such a block could just detect. See `log_bayes_factor`.
    """
    fewer, free = min(first, second), 1 - max(first, second) / (n - 1)
    if fewer == 0 or free <= 0:  # The fit is the same for every order of the rows.
        return 0.0, 0.0, -np.inf
    entries = first * second
    g = (4 + 2.5 * math.sqrt(2 * entries / max(free, 0.05))) / entries
    return g / (1 + g) / fewer, (n - 1) * fewer / 2, -entries * math.log1p(g) / 2


@kernel
def log_bayes_factor(squares: float, slope: float, power: float, offset: float) -> float:
    """Given a block's sum of squared correlations, and its `law`."""
    return offset - power * math.log(1 - slope * squares)


@kernel
def pooled(logs: Array) -> float:
    """ln(1 + the sum of exp(logs)), so that no evidence at all is 0."""
    largest, total = 0.0, 0.0
    for each in logs:
        largest = max(largest, each)
    for each in logs:
        total += math.exp(each - largest)
    return largest + math.log1p(total + math.expm1(-largest))


@kernel
def neighbour_terms(
    x: Features, y: Features, left: int, right: int, orders: Array, first: int, count: int
) -> Array:
    """The finest resolution: whether y's first cosine is alike at neighbouring values of x.

    For each of a run of orders, that and the same with x and y exchanged. These see a function that
    no fixed number of cosines can.
    """
    x_groups, y_groups, x_scales, y_scales = (
        x.groups[left],
        y.groups[right],
        x.scales[left],
        y.scales[right],
    )
    n, found = len(x_groups), np.full((count, 2), -np.inf)
    if n == 0 or x.alive[left, -1] == 0 or y.alive[right, -1] == 0:
        return found
    x_cosines, y_cosines, along_x, along_y = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        x_cosines[i] = x.bases[left, x.levels[left, i], RANKS]
        y_cosines[i] = y.bases[right, y.levels[right, i], RANKS]
    for t in range(count):
        along_x[:] = 0.0
        along_y[:] = 0.0
        order = orders[(first + t) % len(orders)]
        for i in range(n):
            row = np.uint64(order[i])
            along_x[x_groups[i]] += y_cosines[row]
            along_y[y_groups[row]] += x_cosines[i]
        found[t, 0], found[t, 1] = _serial_term(along_x, x_scales), _serial_term(along_y, y_scales)
    return found


@kernel(fastmath={"reassoc"})
def _serial_term(sums: Array, scales: Array) -> float:
    """The scaled sums are nearly white noise under independence, so their lag product is normal."""
    total, neighbours = 0.0, 0
    for group in range(len(sums) - 1):
        total += sums[group] * scales[group] * sums[group + 1] * scales[group + 1]
        neighbours += scales[group + 1] > 0
    if neighbours + 1 < _FEWEST_GROUPS:
        return -np.inf
    z = total / math.sqrt(neighbours)
    return math.log(_NEIGHBOUR_WEIGHT) + _NEIGHBOUR_SHIFT * (z - _NEIGHBOUR_SHIFT / 2)


@kernel
def _fill_laws(
    x_alive: Array, y_alive: Array, n: int, bounds: Array, log_weights: Array, laws: Array
) -> None:
    for b in range(len(bounds)):
        first = float(x_alive[bounds[b, 1]] - x_alive[bounds[b, 0]])
        second = float(y_alive[bounds[b, 3]] - y_alive[bounds[b, 2]])
        laws[b, 0], laws[b, 1], offset = law(first, second, n)
        laws[b, 2] = offset + log_weights[b]


@kernel
def _fill_terms(matrix: Array, bounds: Array, laws: Array, out: Array) -> None:
    for b in range(len(bounds)):
        squares = 0.0
        for i in range(np.uint64(bounds[b, 0]), np.uint64(bounds[b, 1])):
            row = 0.0
            for j in range(np.uint64(bounds[b, 2]), np.uint64(bounds[b, 3])):
                row += matrix[i, j] * matrix[i, j]
            squares += row
        out[b] = log_bayes_factor(squares, laws[b, 0], laws[b, 1], laws[b, 2])


@kernel
def _score_pairs(
    x: Features,
    y: Features,
    left: Array,
    right: Array,
    orders: Array,
    bounds: Array,
    log_weights: Array,
) -> Array:
    n, scores = x.levels.shape[1], np.empty(len(left))
    found, laws = np.empty(len(bounds) + 2), np.empty((len(bounds), 3))
    matrices, start = np.empty((_RUN, FEATURES, FEATURES)), 0
    while start < len(left):
        a, b, stop = left[start], right[start], start + 1
        while stop < min(len(left), start + _RUN) and left[stop] == a and right[stop] == b:
            stop += 1
        if start == 0 or a != left[start - 1] or b != right[start - 1]:
            _fill_laws(x.alive[a], y.alive[b], n, bounds, log_weights, laws)
        run = matrices[: stop - start]
        _correlate(x.levels[a], x.bases[a], y.levels[b], y.bases[b], orders, start, run)
        finest = neighbour_terms(x, y, a, b, orders, start, stop - start)
        for pair in range(start, stop):
            _fill_terms(run[pair - start], bounds, laws, found)
            found[-2], found[-1] = finest[pair - start, 0], finest[pair - start, 1]
            scores[pair] = pooled(found)
        start = stop
    return scores


@kernel
def _correlate(
    x_levels: Array,
    x_basis: Array,
    y_levels: Array,
    y_basis: Array,
    orders: Array,
    first: int,
    out: Array,
) -> None:
    """The features' correlations for a run of orders: a basis times the other's sums over levels.

    Only those that the blocks read are formed: a leading square, and the first two cosines of
    each side against everything.
    """
    n, count = len(x_levels), len(out)
    width = _COARSE if n < _COARSE**2 else FEATURES
    x_coarse, sums = np.empty((width, LEVELS)), np.zeros((LEVELS, count * width))
    for level in range(LEVELS):
        for k in range(width):
            x_coarse[k, level] = x_basis[level, k]
    x_low, y_low = np.zeros((2 * count, LEVELS)), np.empty((2 * count, LEVELS))
    for t in range(count):
        order, start = orders[(first + t) % len(orders)], np.uint64(t * width)
        for i in range(n):
            row, column = x_levels[i], y_levels[np.uint64(order[i])]
            for k in range(np.uint64(width)):
                sums[row, start + k] += y_basis[column, k]
            x_low[2 * t, column] += x_basis[row, RANKS]
            x_low[2 * t + 1, column] += x_basis[row, RANKS + 1]
        for cosine in range(2):
            for level in range(LEVELS):
                y_low[2 * t + cosine, level] = sums[level, t * width + RANKS + cosine]
    square, across, down = np.dot(x_coarse, sums), np.dot(x_low, y_basis), np.dot(y_low, x_basis)
    for t in range(count):
        start = np.uint64(t * width)
        for i in range(width):
            for k in range(np.uint64(width)):
                out[t, i, k] = square[i, start + k] * (1 / n)
        for cosine in range(2):
            for k in range(width, FEATURES):
                out[t, RANKS + cosine, k] = across[2 * t + cosine, k] * (1 / n)
                out[t, k, RANKS + cosine] = down[2 * t + cosine, k] * (1 / n)
