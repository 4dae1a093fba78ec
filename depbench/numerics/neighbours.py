"""Counting near neighbours under the maximum norm."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from depbench.numerics.jit import kernel
from depbench.numerics.scaling import Array

_MAX_SCAN_ROWS = 4000  # Beyond this a tree beats scanning along one axis.


class Cloud:
    """Points of shape (n, dim), with the searching aids that pairs of clouds reuse."""

    def __init__(self, points: Array) -> None:
        self.points = points

    @cached_property
    def order(self) -> Array:
        return np.argsort(self.points[:, 0])

    @cached_property
    def line(self) -> Array:
        """The first coordinate, sorted."""
        return self.points[self.order, 0]

    @cached_property
    def tree(self) -> Any:
        return scipy.spatial.KDTree(self.points)

    def others_within(self, rows: Array, radii: Array) -> Array:
        """For each of these rows, the number of other points within its radius."""
        centres = self.points[rows]
        if centres.shape[1] == 1:
            return _count_on_line(self.line, centres.ravel(), radii)
        return self.tree.query_ball_point(centres, radii, p=math.inf, return_length=True) - 1


def neighbour_counts(x: Cloud, y: Cloud, order: Array, k: int, margin: float) -> Array:
    """How many other points are nearer than each point's k-th neighbour, by over ``margin``.

    Row i of x is paired with row ``order[i]`` of y. The three rows of the result count in the
    joint space, in x and in y; its columns are the points by increasing x.
    """
    x_rows, y_rows = x.order, order[x.order]
    if x.points.shape[1] == y.points.shape[1] == 1 and len(order) <= _MAX_SCAN_ROWS:
        distances = _scan(x.line, y.points[y_rows].ravel(), k)
    else:
        joint = np.hstack([x.points[x_rows], y.points[y_rows]])
        distances = scipy.spatial.KDTree(joint).query(joint, k + 1, p=math.inf)[0][:, 1:]
    radii, nearer = _open_balls(np.ascontiguousarray(distances), margin)
    return np.array([nearer, x.others_within(x_rows, radii), y.others_within(y_rows, radii)])


@kernel
def _open_balls(distances: Array, margin: float) -> tuple[Array, Array]:
    n, k = distances.shape
    radii, nearer = np.empty(n), np.zeros(n, np.int64)
    for i in range(n):
        radii[i] = max(distances[i, k - 1] - margin, 0.0)
        for j in range(k):
            nearer[i] += distances[i, j] <= radii[i]
    return radii, nearer


@kernel
def _scan(x: Array, y: Array, k: int) -> Array:
    """The k least distances from each point of a plane, in order; x is sorted."""
    n = len(x)
    distances = np.full((n, k), math.inf)
    for i in range(n):
        reach = math.inf
        for step in range(1, n):
            # Both ways at once, so that the reach shrinks early.
            before, after = np.uint64(max(i - step, 0)), np.uint64(min(i + step, n - 1))
            back = x[i] - x[before] if step <= i else math.inf
            forth = x[after] - x[i] if i + step < n else math.inf
            if min(back, forth) >= reach:
                break
            for distance in max(back, abs(y[before] - y[i])), max(forth, abs(y[after] - y[i])):
                if distance < reach:
                    for place in range(k):
                        held = distances[i, place]
                        distances[i, place] = reach = min(held, distance)
                        distance = max(held, distance)
    return distances


@kernel
def _count_on_line(line: Array, centres: Array, radii: Array) -> Array:
    counts = np.empty(len(centres), np.int64)
    for i in range(len(centres)):
        # Two bisections without branches: for the last point too low, and the last not too high.
        low, high, size = -1, -1, len(line) + 1
        while size > 1:
            half = size >> 1
            low += half * (centres[i] - line[np.uint64(low + half)] > radii[i])
            high += half * (line[np.uint64(high + half)] - centres[i] <= radii[i])
            size -= half
        counts[i] = high - low - 1
    return counts
