"""Counting near neighbours under the maximum norm."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from depbench.core.validation import Array
from depbench.numerics.jit import kernel

# A tree is the fastest search only on many rows in few dimensions.
_MIN_TREE_ROWS = 4000
_MAX_TREE_DIM = 6
_MAX_STRIP_ROWS = 10**6  # On tight clusters, the time of the search by strips grows as n^1.5.
_BISECTIONS = 64  # So many go on side by side, since each step of one waits for memory.


class Variable:
    """Points of shape (n, dim), with the sorted order and the tree that every pair reuses.

    ``order`` sorts the first coordinate. Distances that differ by less than ``rounding`` may have
    been equal before rounding.
    """

    def __init__(self, points: Array, order: Array, rounding: float) -> None:
        self.points, self.order, self.rounding = points, order, rounding
        self.line = points[self.order, 0]  # The first coordinate, sorted.

    @cached_property
    def tree(self) -> Any:
        return scipy.spatial.KDTree(self.points)

    def others_within(self, rows: Array, radii: Array) -> Array:
        """Count, for each of these rows, the other points within its radius."""
        centres = self.points[rows]
        if centres.shape[1] == 1:
            return _count_on_line(self.line, centres.ravel(), radii)
        return self.tree.query_ball_point(centres, radii, p=math.inf, return_length=True) - 1


def neighbour_counts(x: Variable, y: Variable, order: Array, k: int) -> Array:
    """Count the points that are nearer than each point's k-th neighbour, by more than rounding.

    Row i of x is paired with row ``order[i]`` of y. The three rows of the result count in the
    joint space, in x and in y; its columns are the points by increasing x.
    """
    x_rows, y_rows, margin = x.order, order[x.order], x.rounding + y.rounding
    first, second = x.points.take(x_rows, axis=0), y.points.take(y_rows, axis=0)
    dim = first.shape[1] + second.shape[1]
    if dim == 2 and len(order) <= _MAX_STRIP_ROWS:
        place = np.empty_like(y_rows)
        place[y_rows] = np.arange(len(order))
        distances = _nearest_in_plane(first.ravel(), second.ravel(), place[y.order], k)
    elif len(order) >= _MIN_TREE_ROWS and dim <= _MAX_TREE_DIM:
        joint = np.hstack([first, second])
        distances = scipy.spatial.KDTree(joint).query(joint, k + 1, p=math.inf)[0][:, 1:]
    else:
        return _compare_all(first.T.copy(), second.T.copy(), k, margin)
    radii, nearer = _radii_and_counts(np.ascontiguousarray(distances), margin)
    return np.array([nearer, x.others_within(x_rows, radii), y.others_within(y_rows, radii)])


@kernel
def _radii_and_counts(distances: Array, margin: float) -> tuple[Array, Array]:
    n, k = distances.shape
    radii, nearer = np.empty(n), np.zeros(n, np.int64)
    for i in range(n):
        radii[i] = max(distances[i, k - 1] - margin, 0.0)
        for j in range(k):
            nearer[i] += distances[i, j] <= radii[i]
    return radii, nearer


@kernel
def _nearest_in_plane(x: Array, y: Array, by_y: Array, k: int) -> Array:
    """Find the k least distances from each point of a plane, in order.

    x is sorted, and ``by_y`` sorts y. The plane is cut into upright strips, each sorted by y. The
    search goes up and down a point's own strip, and then through those that are still within reach.
    """
    starts, rows = _strips(x, y, by_y, k)
    strips, distances = len(starts) - 1, np.full((len(x), k), math.inf)
    across, up = np.empty(len(x)), np.empty(len(x))
    # Where the latest search entered each strip, and its height. A higher one goes on from there.
    entry, height = starts.copy(), np.full(strips, -math.inf)
    for place in range(len(x)):
        across[place], up[place] = x[rows[place]], y[rows[place]]
    for own in range(strips):
        for place in range(starts[own], starts[own + 1]):
            i, a, b, reach = rows[place], across[place], up[place], math.inf
            strip, way, entry[own], height[own] = own, 1, place, b
            while True:
                first, stop = starts[strip], starts[strip + 1]
                middle = entry[strip] if height[strip] <= b else first
                while middle < stop and up[np.uint64(middle)] < b:
                    middle += 1
                entry[strip], height[strip] = middle, b
                above, below = middle + (strip == own), middle - 1
                while True:  # Both ways at once, so that the reach shrinks early.
                    high, low = np.uint64(min(above, stop - 1)), np.uint64(max(below, first))
                    rise = up[high] - b if above < stop else math.inf
                    fall = b - up[low] if below >= first else math.inf
                    if min(rise, fall) >= reach:
                        break
                    _insert(distances, i, max(rise, abs(across[high] - a)))
                    reach = _insert(distances, i, max(fall, abs(across[low] - a)))
                    above, below = above + 1, below - 1
                if way > 0 and (stop == len(x) or x[stop] - a >= reach):
                    strip, way = own, -1
                if way < 0 and (strip == 0 or a - x[starts[strip] - 1] >= reach):
                    break
                strip += way
    return distances


@kernel
def _strips(x: Array, y: Array, by_y: Array, k: int) -> tuple[Array, Array]:
    """Return where each strip starts and the last one ends, and the rows in order of strip and y.

    A strip ends once a square of its width would hold about k of its points.
    """
    starts, strip_of = np.empty(len(x) + 1, np.int64), np.empty(len(x), np.int64)
    count, start, low, high = 0, 0, math.inf, -math.inf
    for i in range(len(x)):
        low, high = min(low, y[i]), max(high, y[i])
        if i == 0 or (i - start > 2 * k and (i - start) * (x[i] - x[start]) > k * (high - low)):
            starts[count], count, start, low, high = i, count + 1, i, y[i], y[i]
        strip_of[i] = count - 1
    starts[count] = len(x)
    filled, rows = starts[:count].copy(), np.empty(len(x), np.int64)
    for i in by_y:
        rows[filled[strip_of[i]]] = i
        filled[strip_of[i]] += 1
    return starts[: count + 1], rows


@kernel
def _compare_all(x: Array, y: Array, k: int, margin: float) -> Array:
    """Do `neighbour_counts` by computing every distance. Here each coordinate is a row."""
    n = x.shape[1]
    counts, nearest = np.empty((3, n), np.int64), np.full((n, k), math.inf)
    for i in range(n):
        across, up, reach = _distances_from(x, i), _distances_from(y, i), math.inf
        for j in range(n):
            if max(across[j], up[j]) < reach:
                reach = _insert(nearest, i, max(across[j], up[j]))
        radius, in_both, in_x, in_y = max(reach - margin, 0.0), 0, 0, 0
        for j in range(k):
            in_both += nearest[i, j] <= radius
        for j in range(n):
            in_x += across[j] <= radius
            in_y += up[j] <= radius
        counts[0, i], counts[1, i], counts[2, i] = in_both, in_x, in_y
    return counts


@kernel
def _distances_from(points: Array, i: int) -> Array:
    distances = np.zeros(points.shape[1])
    for axis in range(len(points)):
        centre = points[axis, i]
        for j in range(len(distances)):
            # Adding 0 avoids masked stores, which are slow on AMD processors.
            distances[j] = max(distances[j], abs(points[axis, j] - centre)) + 0.0
    distances[i] = math.inf  # A point is not its own neighbour.
    return distances


@kernel(forceinline=True)
def _insert(nearest: Array, i: int, distance: float) -> float:
    """Put a distance into the sorted row i, pushing out the largest; return the new largest."""
    for place in range(nearest.shape[1]):
        held = nearest[i, place]
        nearest[i, place], distance = min(held, distance), max(held, distance)
    return nearest[i, -1]


@kernel
def _count_on_line(line: Array, centres: Array, radii: Array) -> Array:
    counts = np.empty(len(centres), np.int64)
    low, high = np.empty(_BISECTIONS, np.int64), np.empty(_BISECTIONS, np.int64)
    for start in range(0, len(centres), _BISECTIONS):
        # Two bisections without branches: for the last point too low, and the last not too high.
        some, within, size = centres[start : start + _BISECTIONS], radii[start:], len(line) + 1
        for i in range(len(some)):
            low[i] = high[i] = -1
        while size > 1:
            half = size >> 1
            for i in range(len(some)):
                low[i] += half * (some[i] - line[np.uint64(low[i] + half)] > within[i])
                high[i] += half * (line[np.uint64(high[i] + half)] - some[i] <= within[i])
            size -= half
        for i in range(len(some)):
            counts[start + i] = high[i] - low[i] - 1
    return counts
