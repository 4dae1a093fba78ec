"""Size-adjusted power: each detector is held to a threshold from its own null statistics."""

from functools import cached_property

import numpy as np
import scipy

from depbench.core.records import Status
from depbench.core.score import Estimate, Influence, Trials
from depbench.core.validation import Array
from depbench.numerics.laws import Z, wilson
from depbench.results.masks import count_true, has_status, is_finished


class Roc:
    """The ROC curves of a test's trials.

    A null trial without an answer counts as +inf and a dependent one as a miss, so failing never
    helps. Pending trials are left out.
    """

    def __init__(self, trials: Trials) -> None:
        finished, answered = is_finished(trials.status), has_status(trials.status, Status.OK)
        self.null_count, self.count = np.moveaxis(count_true(finished), -1, 0)
        known = np.broadcast_to(trials.output, answered.shape)
        if not answered.all():
            known = np.where(answered, known, np.nan)
            known[..., 0, :][(finished & ~answered)[..., 0, :]] = np.inf
        self.null, self.dependent, self._known = known[..., 0, :], known[..., 1, :], known

    @cached_property
    def _ascending(self) -> Array:
        """The null statistics, with NaN last."""
        return np.sort(self.null)

    @cached_property
    def _sorted_count(self) -> Array:
        return count_true(~np.isnan(self._ascending))

    def _largest(self, rank: Array | int) -> Array:
        """The null statistic that has ``rank`` of them before it, from the top; NaN if none has."""
        place = self._sorted_count - 1 - rank
        found = np.take_along_axis(self._ascending, np.maximum(place, 0)[..., None], -1)[..., 0]
        return np.where(place < 0, np.nan, found)

    def _rank(self, level: Array | float) -> Array:
        return np.maximum(np.ceil(np.nan_to_num(level * self.null_count) - 1e-9).astype(int) - 1, 0)

    def threshold(self, level: Array | float) -> Array:
        """The null statistic that has a share ``level`` of them at or above it."""
        return self._largest(self._rank(level))

    def power(self, level: Array | float) -> Array:
        threshold, fraction = self._test(level)
        above, tied = _above_and_tied(self.dependent, threshold)
        return (above + fraction * tied) / self.count

    def _test(self, level: Array | float) -> tuple[Array, Array]:
        """The threshold, and the chance of rejecting a statistic that equals it."""
        rank = self._rank(level)
        threshold, above, tied = self._largest(rank), np.array(rank), np.ones(rank.shape, int)
        # The rank says it all, unless the statistic beside the threshold is equal or missing.
        alone = (self._largest(rank + 1) < threshold) & (
            self._largest(np.maximum(rank - 1, 0)) > threshold
        )
        above[~alone], tied[~alone] = _above_and_tied(self.null[~alone], threshold[~alone])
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
        edge = 2 * self._largest(0) - self._largest(self.null_count // 2)
        beyond = count_true(self.dependent > edge[..., None]) / self.count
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
        # Each one's chance of rejection: 1 above the threshold, 0 below, and a fraction at it.
        threshold, fraction = (each[..., None, None] for each in self._test(level))
        terms = fraction * (self._known == threshold)
        terms += self._known > threshold
        terms[..., 0, :] *= -slope[..., None]
        return Influence(self.power(level), terms, bias)

    def area_influence(self) -> Influence:
        """For each sample, the share of its comparisons that the dependent side wins."""
        wins = np.zeros(self._known.shape)
        for cell in np.ndindex(self.count.shape):
            null, dependent = self._known[cell]
            by_null, by_dependent = _order(null), _order(dependent)
            won = _wins(null[by_null], dependent[by_dependent])
            wins[cell][0][by_null] = won[0] / self.count[cell]
            wins[cell][1][by_dependent] = won[1] / self.null_count[cell]
        return Influence(wins[..., 1, :].sum(-1) / self.count, wins)

    @np.errstate(divide="ignore", invalid="ignore")
    def area(self) -> Estimate:
        """The area under the curve, with Wilson's interval.

        Its variance is the larger of DeLong's and of Hanley and McNeil's: the first alone covers
        too seldom near an area of 1.
        """
        area, variance = np.zeros((2, *self.count.shape))
        for cell in np.ndindex(self.count.shape):
            counts = self.null_count[cell], self.count[cell]
            # Sorting alone is much faster than `area_influence`, which keeps the trials' order.
            won = _wins(*(np.sort(each[~np.isnan(each)]) for each in self._known[cell]))
            area[cell] = mean = won[1].sum() / (counts[0] * counts[1])
            for wins, own, other in zip(won, counts, counts[::-1], strict=True):
                squares = ((wins / other - mean) ** 2).sum() + (own - len(wins)) * mean**2
                variance[cell] += squares / own**2
        shape = (1 - area) / (2 - area) + area / (1 + area)
        pairs, typical = self.count * self.null_count, (self.count + self.null_count) / 2
        count = np.fmin(pairs / (1 + (typical - 1) * shape), area * (1 - area) / variance)
        return Estimate(area, *wilson(area, count))


def _above_and_tied(statistics: Array, threshold: Array) -> tuple[Array, Array]:
    """How many statistics of each cell exceed its threshold, and how many equal it."""
    above, tied = statistics > threshold[..., None], statistics == threshold[..., None]
    return count_true(above), count_true(tied)


def _order(statistics: Array) -> Array:
    """The places of those that are not NaN, from the least. A NaN would slow the sort."""
    known = np.flatnonzero(~np.isnan(statistics))
    return (
        np.argsort(statistics)
        if len(known) == len(statistics)
        else known[statistics[known].argsort()]
    )


def _wins(null: Array, dependent: Array) -> tuple[Array, Array]:
    """For each of these sorted statistics, how many comparisons the dependent side wins.

    A tie counts as a half.
    """
    below = np.searchsorted(null, dependent)
    up_to, tied = below.copy(), np.append(null, np.nan)[below] == dependent
    up_to[tied] = np.searchsorted(null, dependent[tied], "right")
    passed = np.bincount(np.concatenate([below, up_to]), minlength=len(null) + 1).cumsum()
    return len(dependent) - passed[:-1] / 2, (below + up_to) / 2
