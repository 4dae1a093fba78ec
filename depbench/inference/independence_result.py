"""The answer of an independence test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from depbench.core.detector import Finding
from depbench.core.sample import Levels
from depbench.core.task import LEVEL
from depbench.core.validation import Array
from depbench.inference.description.findings import Seen
from depbench.inference.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class IndependenceResult(Result):
    """The answer of `independence_test`. Print it to read it, or show it in a notebook.

    Attributes
    ----------
    statistic : float
        The detector's statistic of x and y, at the lag that was found if several were tried.
    pvalue : float
        The p-value for the hypothesis that x and y are independent.
    finding : str or None
        The likeliest form of the dependence, in plain words, if p is at most 0.05.
    assumed : str
        What the p-value assumes about the rows.
    plain_pvalue : float
        The p-value if the rows are taken to be independent.
    lag : int or None
        By how many steps y follows x where the evidence is strongest. It needs ``max_lag``.
    method : str
        What made the p-value: "permutation", "exact", "analytic", "constant" or "decision".
    n_resamples : int
        The number of resamples behind the p-value.
    compared : float
        The statistic that was tested. It may be that of residuals, or of the rows less copies.
    null : array
        The statistics of the resamples, with which ``compared`` was compared. It may be empty.
    evidence : Finding or None
        The detector's own account of the dependence, if it gives one.
    detector : str
        The detector's selector.
    n, dropped : int
        The numbers of rows that were used, and that were left out for a missing value.

    Examples
    --------
    >>> result = db.independence_test([1, 2, 3, 4], [2, 4, 6, 9], "pearson")
    >>> result.method, result.n_resamples, result.to_dict()["n"]
    ('exact', 23, 4)
    >>> result.describe()["method"]
    'exact, over all 24 permutations'
    >>> result.plot().savefig("test.png")
    """

    statistic: float
    pvalue: float
    assumed: str
    plain_pvalue: float
    lag: int | None
    max_lag: int
    method: str
    n_resamples: int
    finding: str | None
    evidence: Finding | None
    compared: float
    null: Array
    shown: Seen
    """The two quantities that the finding names, or else the first columns."""
    x: Array
    y: Array
    names: tuple[str, str]
    """Those of the plotted columns."""
    levels: tuple[Sequence[Levels | None], Sequence[Levels | None]]
    """The labels of each column of x and of y, whose values are then codes; None for numbers."""
    times: tuple[Array | None, Array | None]
    """The plotted columns as dates, where that is what they were."""
    time: Array | None
    """The date, time or number of each row, if the rows were treated as a series."""

    title: ClassVar[str] = "Independence test"
    _for_plots: ClassVar[tuple[str, ...]] = (
        "evidence",
        "shown",
        "compared",
        "null",
        "x",
        "y",
        "names",
        "levels",
        "times",
        "time",
    )

    def plot(self) -> "Figure":
        """Draw the data beside the null distribution.

        Returns
        -------
        matplotlib.figure.Figure
            The figure, which ``savefig`` writes to a file.
        """
        from depbench.views.plots.analyses.independence import independence_figure

        return independence_figure(self)

    def _findings(self) -> dict[str, str]:
        lines = {"statistic": f"{self.statistic:.6g}"}
        lines |= pvalue_lines(self.pvalue, self.method, self.n_resamples) | {
            "assumed": self.assumed
        }
        if (self.plain_pvalue <= LEVEL) != (self.pvalue <= LEVEL):
            lines["otherwise"] = (
                f"p = {self.plain_pvalue:.3g} if the rows are independent; "
                'if you know that they are, use sampling="independent"'
            )
        if self.lag is not None:
            lines["lag"] = self._lag_in_words(self.lag)
        return lines | ({"likeliest form": self.finding} if self.finding else {})

    def _lag_in_words(self, lag: int) -> str:
        first, second = self.names if lag > 0 else self.names[::-1]
        steps = f"{abs(lag)} step{'s' * (abs(lag) > 1)}"
        meaning = f"{second} follows {first} by {steps}" if lag else "at the same time"
        return f"{lag} ({meaning}), the strongest from {-self.max_lag} to {self.max_lag}"


def pvalue_lines(
    pvalue: float, method: str, count: int, resamples: str = "permutations"
) -> dict[str, str]:
    """A p-value in words, with what made it."""
    how = {
        "permutation": f"{count:,} random {resamples}",
        "exact": f"exact, over all {count + 1:,} permutations",
        "analytic": "analytic, the detector's own",
        "decision": "the detector's own decision, without a p-value",
        "constant": "none needed, since a variable is constant",
    }
    words = f"{pvalue:.3g}"
    if method == "decision":
        words = f"none; it {'keeps' if pvalue else 'rejects'} independence"
    elif count and pvalue == 1 / (count + 1):
        words += f" (the least that this many {resamples} can give)"
    return {"p-value": words, "method": how[method]}
