"""The answer of a test of x and y given z."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from depbench.core.errors import NotApplicable
from depbench.core.task import LEVEL
from depbench.core.validation import Array
from depbench.inference.conditional.finding import Adjusted, overall, spoken
from depbench.inference.description.quantities import listed
from depbench.inference.independence_result import IndependenceResult, pvalue_lines
from depbench.inference.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ConditionalResult(Result):
    """The answer of `independence_test` when other variables z are ``given``.

    Attributes
    ----------
    statistic : float
        The detector's statistic.
    pvalue : float
        The p-value for the hypothesis that x and y are independent once z is known.
    finding : str or None
        The likeliest form of the dependence that z leaves, in plain words, if p is at most 0.05.
    plain : IndependenceResult or None
        The test of the same rows without z. It is made on first use, if it can be made at all.
    given : tuple of str
        The names of z's columns.
    assumed : str
        What the p-value assumes about the rows.
    method : str
        What made the p-value: "permutation" (any resampling), "analytic", "constant" or "decision".
    resamples : str
        What the resamples were, such as "sign flips".
    n_resamples : int
        The number of resamples behind the p-value.
    exact : bool
        Whether rows were permuted within the values of z, so that the level holds at any n.
    compared : float
        The statistic that was tested. If the detector has its own p-value, this is -log10 of it.
    null : array
        The statistics of the resamples, with which ``compared`` was compared. It may be empty.
    detector : str
        The detector's selector.
    n, dropped : int
        The numbers of rows that were used, and that were left out for a missing value.

    Methods
    -------
    plot, describe, to_dict

    Examples
    --------
    Here x and y are related only because both follow z.

    >>> z, a, b = np.random.default_rng(0).normal(size=(3, 200))
    >>> result = db.independence_test(z + a, z + b, given=z, rng=0)
    >>> result.plain.pvalue < 0.01 < result.to_dict()["pvalue"]
    True
    >>> result.describe()["verdict"]
    'no link is shown once z is allowed for'
    >>> result.plot().savefig("given.png")
    """

    statistic: float
    pvalue: float
    given: tuple[str, ...]
    assumed: str
    method: str
    resamples: str
    n_resamples: int
    exact: bool
    compared: float
    null: Array
    _plain: Callable[[], IndependenceResult]
    _shown: Callable[[], Adjusted]

    title: ClassVar[str] = "Conditional independence test"
    _for_plots: ClassVar[tuple[str, ...]] = ("compared", "null", "_plain", "_shown")

    @cached_property
    def plain(self) -> IndependenceResult | None:
        """The test of the same rows without z, made on first use; None if it cannot be made."""
        try:
            return self._plain()
        except NotApplicable:
            return None

    @cached_property
    def shown(self) -> Adjusted:
        """The two quantities that the finding names, or else the first columns."""
        return self._shown()

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the answers in place of the functions, which may be a user's lambdas."""
        answers = {"plain": self.plain, "shown": self.shown}
        return vars(self) | answers | {"_plain": None, "_shown": None}

    @property
    def finding(self) -> str | None:
        """The likeliest form of what z leaves, in plain words, if p is at most 0.05."""
        return self.shown.words if self.pvalue <= LEVEL else None

    def plot(self) -> "Figure":
        """Draw the data as they are, what z leaves of them, and the null distribution.

        Returns
        -------
        matplotlib.figure.Figure
            The figure, which ``savefig`` writes to a file.
        """
        from depbench.views.plots.analyses.conditional import conditional_figure

        return conditional_figure(self)

    def to_dict(self) -> dict[str, Any]:
        """Give the result in plain Python types, ready for JSON.

        Returns
        -------
        dict
            The attributes by name, with the test without z as a dictionary under "plain".
        """
        plain = self.plain and self.plain.to_dict()
        return super().to_dict() | {"finding": self.finding, "plain": plain}

    def without_z(self) -> str:
        """The plain result, in one line."""
        if self.plain is None:
            return "no test is possible"
        line, words = f"p = {self.plain.pvalue:.3g}", overall(*self.shown.raw)
        if self.plain.time is not None or self.plain.shown.about:
            line += " (for a series)" if self.plain.time is not None else " (for groups)"
        elif self.plain.pvalue > LEVEL:
            return line
        words = words or self.plain.finding
        return f"{line}; {words}" if words else line

    def _findings(self) -> dict[str, str]:
        lines = {"given": listed(list(self.given)), "statistic": f"{self.statistic:.6g}"}
        lines |= pvalue_lines(self.pvalue, self.method, self.n_resamples, self.resamples)
        lines["method"] += ", within the values of z" * bool(self.exact and self.n_resamples)
        lines["assumed"] = self.assumed
        if self.finding:
            lines["likeliest form"] = self.finding
        elif self.plain and self.plain.pvalue <= LEVEL:
            verb = "are" if len(self.given) > 1 else "is"
            lines["verdict"] = f"no link is shown once {spoken(self.given)} {verb} allowed for"
        return lines | {"nothing given": self.without_z()}
