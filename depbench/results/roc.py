"""Size-adjusted power: each detector is held to a threshold from its own null statistics."""

import numpy as np
import scipy

from depbench.core.records import Status
from depbench.core.score import Estimate, Influence, Trials
from depbench.core.validation import Array
from depbench.numerics.laws import Z, wilson


class Roc:
    """The ROC curves of a test's trials.

    A null trial without an answer counts as +inf and a dependent one as a miss, so failing never
    helps. Pending trials are left out.
    """

    def __init__(self, trials: Trials) -> None:
        finished, answered = trials.status != Status.PENDING, trials.status == Status.OK
        self.null_count, self.count = np.moveaxis(finished.sum(-1), -1, 0)
        known = np.where(answered, trials.output, np.nan)
        self.null, self.dependent, self._finished = known[..., 0, :], known[..., 1, :], finished
        self.null[(finished & ~answered)[..., 0, :]] = np.inf
        self._descending = -self.null  # Sorted in place, as copies take longer than the sort.
        self._descending.sort()  # NaN sorts last.
        self._descending *= -1

    def threshold(self, level: Array | float) -> Array:
        """The null statistic that has a share ``level`` of them at or above it."""
        rank = np.ceil(np.nan_to_num(level * self.null_count) - 1e-9).astype(int)
        return np.take_along_axis(self._descending, np.maximum(rank - 1, 0)[..., None], -1)[..., 0]

    def rejections(self, statistics: Array, level: Array | float) -> Array:
        """Each statistic's chance of rejection by the test whose size on the null is ``level``.

        That is 1 above the threshold, 0 below, and at it the fraction that makes the size exact.
        """
        threshold, fraction = (each[..., None] for each in self._test(level))
        return (statistics > threshold) + fraction * (statistics == threshold)

    def power(self, level: Array | float) -> Array:
        threshold, fraction = self._test(level)
        above, tied = _above_and_tied(self.dependent, threshold)
        return (above + fraction * tied) / self.count

    def _test(self, level: Array | float) -> tuple[Array, Array]:
        """The threshold, and the chance of rejecting a statistic that equals it."""
        above, tied = _above_and_tied(self.null, threshold := self.threshold(level))
        fraction = np.clip((level * self.null_count - above) / tied, 0, 1)
        return threshold, np.where(tied == 0, np.nan, fraction)

    def estimate(self, level: float) -> Estimate:
        """Power with an interval that includes the uncertainty of the threshold.

        Two order statistics of the null sample bound the true threshold. The change in power out
        to each is added in quadrature to the binomial interval of the power.
        """
        power = self.power(level)
        low, high = wilson(power, self.count)
        # The number of null statistics above the true threshold is binomial; these are its
        # quantiles, with the corrections for continuity and skew.
        centre = level * self.null_count + 0.5 + (Z**2 - 1) * (1 - 2 * level) / 6
        spread = Z * np.sqrt(level * (1 - level) * self.null_count)
        strict, lax = (self._power_at_rank(centre + side * spread, level) for side in (-1, 1))
        return Estimate(
            power,
            np.maximum(power - np.hypot(power - low, power - strict), 0),
            np.minimum(power + np.hypot(high - power, lax - power), 1),
        )

    def _power_at_rank(self, rank: Array, level: float) -> Array:
        """With the threshold at the null's rank-th largest.

        Rank 0 lies as far above the largest as that is above the median, provided that there are
        enough null statistics to expect one beyond the true threshold.
        """
        largest = self._descending[..., :1]
        median = np.take_along_axis(self._descending, self.null_count[..., None] // 2, -1)
        beyond = (self.dependent > 2 * largest - median).sum(-1) / self.count
        powers = [
            np.select(
                [each < 1, each > self.null_count],
                [beyond * (level * self.null_count >= 1), 1],
                self.power(np.clip(each / np.maximum(self.null_count, 1), 0, 1)),
            )
            for each in (np.floor(rank), np.floor(rank) + 1)
        ]
        return powers[0] + (rank % 1) * (powers[1] - powers[0])

    def power_influence(self, level: float) -> Influence:
        """What each sample does to the power, and the bias that a random threshold causes.

        An extra null sample above the threshold raises it, which costs power at the slope of the
        curve. Where the curve bends, a low threshold gains less than a high one loses.
        """
        count = self.null_count
        strict, lax = wilson(level, np.maximum(count, 1))
        slope = (self.power(lax) - self.power(strict)) / (lax - strict)

        rank = np.ceil(level * count - 1e-9)  # Of the threshold, among the null statistics.
        size = rank / (count + 1)
        reach = np.clip(np.floor(np.sqrt(rank)), 0, np.minimum(rank - 1, count - rank))
        below, at, above = (self.power((rank + side * reach) / count) for side in (-1, 0, 1))
        bend = (below - 2 * at + above) * ((count + 1) / np.maximum(reach, 1)) ** 2
        bias = slope * (size - level) + bend / 2 * size * (1 - size) / (count + 2)
        # The slope rests on the few null statistics near the threshold, hence Student's factor.
        slope *= scipy.special.stdtrit((lax - strict) * count, 0.975) / Z
        alarms, hits = (self.rejections(each, level) for each in (self.null, self.dependent))
        return Influence(self.power(level), np.stack([-slope[..., None] * alarms, hits], -2), bias)

    def area_influence(self) -> Influence:
        """For each sample, the share of its comparisons that the dependent side wins."""
        wins = np.zeros(self._finished.shape)
        for cell in np.ndindex(self.count.shape):
            null, dependent = self.null[cell], self.dependent[cell]
            nulls, answers = (np.sort(each[~np.isnan(each)]) for each in (null, dependent))
            wins[cell][0] = (len(answers) - _below(answers, null)) / self.count[cell]
            wins[cell][1] = ~np.isnan(dependent) * _below(nulls, dependent) / self.null_count[cell]
        return Influence(wins[..., 1, :].sum(-1) / self.count, wins)

    @np.errstate(divide="ignore", invalid="ignore")
    def area(self) -> Estimate:
        """The area under the curve, with Wilson's interval.

        Its variance is the larger of DeLong's and of Hanley and McNeil's: the first alone covers
        too seldom near an area of 1.
        """
        area, wins, _ = self.area_influence()
        squares = ((wins - area[..., None, None]) ** 2).sum(-1, where=self._finished)
        variance = (squares / self._finished.sum(-1) ** 2).sum(-1)
        shape = (1 - area) / (2 - area) + area / (1 + area)
        pairs, typical = self.count * self.null_count, (self.count + self.null_count) / 2
        count = np.fmin(pairs / (1 + (typical - 1) * shape), area * (1 - area) / variance)
        return Estimate(area, *wilson(area, count))


def _above_and_tied(statistics: Array, threshold: Array) -> tuple[Array, Array]:
    """How many statistics of each cell exceed its threshold, and how many equal it."""
    above, tied = statistics > threshold[..., None], statistics == threshold[..., None]
    return above.sum(-1, np.int32), tied.sum(-1, np.int32)


def _below(ascending: Array, values: Array) -> Array:
    """How many of ``ascending`` lie below each value, counting ties as a half."""
    order, counts = np.argsort(values), np.empty(len(values))  # Sorted values are found sooner.
    sides = (np.searchsorted(ascending, values[order], side) for side in ("left", "right"))
    counts[order] = sum(sides) / 2
    return counts
