"""Size-adjusted power: each detector is held to a threshold from its own null statistics."""

import numpy as np

from depbench.core.outcomes import Status
from depbench.core.validation import Array
from depbench.results.intervals import Estimate, wilson


class Roc:
    """The ROC curves of statistics and statuses of shape (..., hypothesis, trial).

    A null trial without an answer counts as +inf and a dependent one as a miss, so failing never
    helps. Pending trials are left out.
    """

    def __init__(self, statistics: Array, status: Array) -> None:
        finished, answered = status != Status.PENDING, status == Status.OK
        self.null_count, self.count = np.moveaxis(finished.sum(-1), -1, 0)
        known = np.where(answered, statistics, np.nan)
        self.null = np.where((finished & ~answered)[..., 0, :], np.inf, known[..., 0, :])
        self.dependent = known[..., 1, :]
        self._descending = -np.sort(-self.null)  # NaN sorts last.

    def rejections(self, statistics: Array, level: Array | float) -> Array:
        """Each statistic's chance of rejection by the test whose size on the null is ``level``.

        That is 1 above the threshold, 0 below, and at it the fraction that makes the size exact.
        """
        allowed = (level * self.null_count)[..., None]
        rank = np.maximum(np.ceil(np.nan_to_num(allowed) - 1e-9).astype(int) - 1, 0)
        threshold = np.take_along_axis(self._descending, rank, -1)
        above, tied = (
            compare(self.null, threshold).sum(-1, keepdims=True)
            for compare in (np.greater, np.equal)
        )
        fraction = np.clip((allowed - above) / tied, 0, 1)
        fraction[tied == 0] = np.nan
        return (statistics > threshold) + fraction * (statistics == threshold)

    def power(self, level: Array | float) -> Array:
        return self.rejections(self.dependent, level).sum(-1) / self.count

    def estimate(self, level: float) -> Estimate:
        """Power with an interval that includes the uncertainty of the threshold.

        The threshold's true size is itself a binomial estimate. Its interval, carried through the
        ROC curve, is added in quadrature to the binomial interval of the power.
        """
        power = self.power(level)
        low, high = wilson(power, self.count)
        strict, lax = map(self.power, wilson(level, self.null_count))
        return Estimate(
            power,
            np.maximum(power - np.hypot(power - low, power - strict), 0),
            np.minimum(power + np.hypot(high - power, lax - power), 1),
        )

    def area(self) -> Estimate:
        """The area under the curve, with Wilson's interval at DeLong's variance."""
        area, count = np.full((2, *self.count.shape), np.nan)
        for cell in np.ndindex(area.shape):
            null = self._descending[cell][: self.null_count[cell]][::-1]
            answered = np.sort(self.dependent[cell][~np.isnan(self.dependent[cell])])
            total = self.count[cell]
            if len(null) and total:
                wins = np.pad(_below(null, answered) / len(null), (0, total - len(answered)))
                losses = (len(answered) - _below(answered, null)) / total
                area[cell] = wins.mean()
                variance = wins.var() / total + losses.var() / len(null)
                spread = area[cell] * (1 - area[cell])
                count[cell] = spread / variance if variance > 1e-20 else min(total, len(null))
        return Estimate(area, *wilson(area, count))


def _below(ascending: Array, values: Array) -> Array:
    """How many of ``ascending`` lie below each value, counting ties as a half."""
    return (np.searchsorted(ascending, values) + np.searchsorted(ascending, values, "right")) / 2
