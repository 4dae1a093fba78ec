"""The parts of a variable that lie within groups, between groups, and in time."""

import math
from functools import cached_property

import numpy as np
import scipy

from depbench.core.sample import Sample
from depbench.core.validation import Array
from depbench.numerics.scaling import standard_columns
from depbench.resampling import repeated_rows

ROUNDING = 1e-10
"""What is left of a column counts as nothing below this share of its range."""
_STRATUM = 4
_PLAINLY = 1e-5
_SWEEPS = 20
_MOST_COMPONENTS = 20


class Grouping:
    """Rows that are sorted by their group."""

    def __init__(self, labels: Array) -> None:
        _, self.starts, self.codes, self.sizes = np.unique(
            labels, return_index=True, return_inverse=True, return_counts=True
        )

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def places(self) -> Array:
        """Each row's place in its group, from 0."""
        return np.arange(len(self.codes)) - self.starts[self.codes]

    def sums(self, view: Array) -> Array:
        return np.add.reduceat(view, self.starts)

    def means(self, view: Array) -> Array:
        """Exact for a column that is constant within groups."""
        first = view[self.starts]
        return np.asarray(first + self.sums(view - first[self.codes]) / self.sizes[:, None])

    def centred(self, view: Array) -> Array:
        return np.asarray(view - self.means(view)[self.codes])

    def contrasts(self, view: Array) -> Array:
        """Each row but a group's first against the mean of those before it (Helmert's contrasts).

        Unlike centred rows, these are uncorrelated and of one variance if the noise is.
        """
        view, before = self.centred(view), self.places[:, None]
        earlier = view.cumsum(axis=0) - view
        earlier -= earlier[self.starts][self.codes]
        scaled = (view * before - earlier) / np.sqrt(np.maximum(before * (before + 1), 1))
        return np.asarray(scaled[self.places > 0])

    def summaries(self, view: Array) -> Array:
        """The groups' means, freed of what their sizes do to their spread and their level."""
        means, sizes, n = beyond_rounding(self.means(view), view), self.sizes, len(view)
        if not np.ptp(sizes):
            return means
        unit = np.maximum(extent(view), np.finfo(float).tiny)
        means = (means - means[0]) / unit
        noise = (abs(self.centred(view) / unit) ** 2).sum(axis=0) / (n - len(self))
        scatter = sizes @ abs(means - sizes @ means / n) ** 2 - (len(self) - 1) * noise
        variances = np.maximum(scatter / (n - sizes @ sizes / n), 1e-20) + noise / sizes[:, None]
        weights = np.sqrt(variances.mean(axis=0) / variances)
        return beyond_rounding(_without_size_effect(means, weights, sizes) * unit, view)

    def differ(self, view: Array) -> bool:
        """Whether the groups' means plainly differ in some column, by the analysis of variance."""
        scaled = unit_columns(view)
        inside = (self.centred(scaled) ** 2).sum(axis=0)[scaled.any(axis=0)]
        free = (len(view) - len(self)) / 2, (len(self) - 1) / 2
        return bool((scipy.special.betainc(*free, inside.clip(0, 1)) < _PLAINLY).any())

    def is_sorted(self, view: Array) -> bool:
        """Whether some column only rises, or only falls, within every group."""
        steps = np.diff(view.real, axis=0)[self.places[1:] > 0]
        return bool(((steps > 0).any(axis=0) != (steps < 0).any(axis=0)).any())

    def have_memory(self, x: Array, y: Array) -> bool:
        """Whether neighbouring rows of a group are alike in both x and y, as in a panel."""
        scores = self._memory(x), self._memory(y)
        return min(scores) > 1.5 and sum(scores) > 4.5

    def _memory(self, view: Array) -> float:
        """About a z-score for like neighbours or a common slope, against shuffles in groups."""
        components = self.centred(principal_components(self.centred(view)))
        sizes, squares = self.sizes[:, None], self.sums(components**2)
        varies = squares > ROUNDING**2
        scaled = components * np.sqrt(varies * sizes / (squares + ~varies))[self.codes]
        products = (scaled[1:] * scaled[:-1])[self.places[1:] > 0].sum(axis=0)
        variances = (varies * (sizes - 2) ** 2 / np.maximum(sizes - 1, 1)).sum(axis=0)
        if not len(z := (products + varies.sum(axis=0)) / np.sqrt(np.maximum(variances, 1))):
            return 0.0
        slopes = self.places @ scaled / np.sqrt((varies * sizes**2 * (sizes + 1)).sum(axis=0) / 12)
        largest = max(abs(z).max(), abs(slopes).max() - 0.5)
        return max(abs(z.sum()) / len(z) ** 0.5, largest - math.sqrt(2 * math.log(len(z))))

    def without_time_and_groups(self, view: Array, time: Array) -> Array:
        """What is left after each group's level, and what all groups share at each time."""
        left = self.centred(view)
        for _ in range(_SWEEPS):
            left = self.centred(without_time(left, time))
        return beyond_rounding(left, view)


def by_group(sample: Sample) -> tuple[Sample, Grouping, str]:
    """The sample sorted by group and then by time, without exact copies; and a note of those.

    Rounded rows of one group agree often, so copies are removed only where a side is unrounded.
    """
    order, note = np.argsort(sample.groups, kind="stable"), ""
    sample = repeated_rows.rows_of(sample, order)
    groups = Grouping(sample.groups)
    varies = all(groups.centred(each).any() for each in (sample.x, sample.y))
    if varies and (fewer := repeated_rows.collapse(sample)) is not None:
        distinct = max(repeated_rows.levels(each).max() + 1 for each in (fewer.x, fewer.y))
        if distinct == fewer.n:
            note = f"; {repeated_rows.assumed(sample.n, fewer.n)}"
            sample, groups = fewer, Grouping(fewer.groups)
    return sample, groups, note


def size_strata(sizes: Array) -> Array:
    """A number for each group, which it shares with at least three others of like size."""
    ordered, cuts, start = np.sort(sizes), [], 0
    for at in (np.flatnonzero(np.diff(ordered)) + 1).tolist():
        if min(at - start, len(sizes) - at) >= _STRATUM:
            cuts.append(ordered[start := at])
    return np.searchsorted(cuts, sizes, side="right")


def without_time(view: Array, time: Array, fewest: int = 5) -> Array:
    """Less the mean of each time, if times have ``fewest`` rows on average; else less a cubic."""
    order = np.argsort(time, kind="stable")
    times = Grouping(time[order])
    if len(times) * fewest <= len(time):
        left = np.empty_like(view)
        left[order] = times.centred(view[order])
        return left
    scaled = (time - time.min()) / np.ptp(time)
    basis = np.linalg.qr(np.vander(scaled, min(4, len(times)))).Q
    offsets = view - view[0]
    return np.asarray(offsets - basis @ (basis.T @ offsets))


def principal_components(view: Array) -> Array:
    """The leading components of the standardised columns, real and of mean square 1.

    A wide table is represented by columns from all over it. There are at most n / 3.
    """
    taken = max(min(3 * _MOST_COMPONENTS, len(view) // 3), 1)
    scaled = unit_columns(view[:, :: -(-view.shape[1] // taken)])
    values, vectors = np.linalg.eigh(scaled.T @ scaled)
    kept = (values > ROUNDING).nonzero()[0][::-1][:_MOST_COMPONENTS]
    return np.asarray(scaled @ (vectors[:, kept] * np.sqrt(len(view) / values[kept])))


def unit_columns(view: Array) -> Array:
    """Real, centred columns of length 1; or 0 if constant."""
    real = np.hstack([view.real, view.imag]) if np.iscomplexobj(view) else view
    return standard_columns(real) / math.sqrt(len(view))


def extent(view: Array) -> Array:
    """How far each column strays from its first value."""
    return np.asarray(abs(view - view[0]).max(axis=0))


def beyond_rounding(left: Array, view: Array) -> Array:
    """What is left of a view, with zeros for the columns in which only rounding errors vary."""
    return np.asarray(left * (extent(left) > ROUNDING * extent(view)))


def _without_size_effect(means: Array, weights: Array, sizes: Array) -> Array:
    """Weighted residuals from a line in the size or its logarithm, if its t exceeds 2."""

    def centred(values: Array) -> Array:
        return np.asarray(weights * (values - (weights**2 * values).sum(0) / (weights**2).sum(0)))

    plain = best = centred(means)
    least = (abs(plain) ** 2).sum(axis=0) / (1 + 4 / max(len(sizes) - 2, 1))
    for measure in np.log(sizes), sizes:
        line = centred(measure[:, None])
        left = plain - line * (line * plain).sum(axis=0) / (line**2).sum(axis=0)
        squares = (abs(left) ** 2).sum(axis=0)
        best, least = np.where(squares < least, left, best), np.minimum(squares, least)
    return best
