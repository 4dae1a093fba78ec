"""The number of components correlated between two data sets."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from depbench.core.categories import with_indicators
from depbench.core.errors import NotApplicable
from depbench.core.sample import Sample
from depbench.core.validation import (
    Array,
    NanPolicy,
    as_generator,
    as_variables,
    complete_sample,
    read_only,
    row_labels,
)
from depbench.inference.components import Components, Side
from depbench.inference.defaults import Sampling
from depbench.inference.empty_cells import with_gaps_filled
from depbench.inference.result import Result
from depbench.inference.sampling import arranged
from depbench.registry.resolve import Entry, detector_for
from depbench.resampling.detector_calls import output
from depbench.resampling.shuffle import INDEPENDENT_ROWS
from depbench.tasks.order.count import Count
from depbench.tasks.order.prefilter import count_allowing_for_rows
from depbench.tasks.order.task import ORDER

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_MOST_SHOWN = 12
_MOST_NAMED = 3
_MOST_DESCRIBED = 5


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OrderResult(Result):
    """The answer of `estimate_order`. Evidence that the detector did not give is None.

    Attributes
    ----------
    order : int
        The number of components that are correlated between x and y.
    ranks : (int, int) or None
        The ranks to which x and y were reduced.
    correlations : array or None
        The canonical correlations at those ranks, largest first.
    votes, criterion : array or None
        The order that each rank voted for, and the loss at each order, as in `Count`.
    assumed : str
        What was taken to be true of the rows.
    plain_order : int or None
        The answer for ``sampling="independent"``, if it differs.
    detector : str
        The detector's selector.
    n, dropped, filled : int
        The numbers of rows that were used, of rows left out, and of empty cells that were filled.

    Examples
    --------
    >>> x, y = np.random.default_rng(0).normal(size=(2, 200, 5))
    >>> y[:, 3] += 2 * x[:, 1]
    >>> result = db.estimate_order(x, y)
    >>> result.describe()["order"], result.to_dict()["order"]
    ('1', 1)
    >>> int(result.loadings["y"][1].abs().idxmax())  # The column of y behind component 1.
    3
    >>> result.plot().savefig("order.png")
    """

    order: int
    ranks: tuple[int, int] | None
    correlations: Array | None
    votes: Array | None
    criterion: Array | None
    assumed: str
    plain_order: int | None
    filled: int
    components: Components

    title: ClassVar[str] = "Correlated components"
    _for_plots: ClassVar[tuple[str, ...]] = ("components",)

    @property
    def chance(self) -> Array | None:
        """What ``correlations`` are on average when the rows are shuffled, at the same ranks."""
        return self.components.chance

    @property
    def scales(self) -> dict[str, str] | None:
        """For "x" and "y", what the detector correlated: "values", or a transform of them."""
        return {name: side.scale for name, side in self._sides.items()} or None

    @property
    def loadings(self) -> "dict[str, pd.DataFrame] | None":
        """For "x" and "y", each column's correlation with each counted component of its set."""
        return {k: _frame(side.loadings, side.names) for k, side in self._sides.items()} or None

    @property
    def scores(self) -> "dict[str, pd.DataFrame] | None":
        """For "x" and "y", each row's value of each counted component, with variance 1.

        Of series, groups and copies, the rows are those that are left of them, numbered from 0.
        """
        rows = self.components.rows
        return {name: _frame(side.scores, rows) for name, side in self._sides.items()} or None

    @property
    def _sides(self) -> dict[str, Side]:
        return self.components.sides

    def to_dict(self) -> dict[str, Any]:
        """Give the result in plain Python types, ready for JSON.

        Returns
        -------
        dict
            The attributes by name. A complex number becomes a list of its two parts.
        """
        loadings = {
            name: dict(zip(map(str, side.names), _listed(side.loadings), strict=True))
            for name, side in self._sides.items()
        }
        return super().to_dict() | {
            "chance": None if self.chance is None else self.chance.tolist(),
            "scales": self.scales,
            "loadings": loadings or None,
            "scores": {name: _listed(side.scores) for name, side in self._sides.items()} or None,
        }

    def plot(self) -> "Figure":
        """Draw the detector's evidence, and the components' loadings and scores if they are known.

        Returns
        -------
        matplotlib.figure.Figure
            The figure, which ``savefig`` writes to a file.
        """
        from depbench.views.plots.analyses.order import order_figure

        return order_figure(self)

    def _findings(self) -> dict[str, str]:
        lines = {"order": str(self.order)}
        if self.ranks is not None:
            lines["ranks"] = f"{self.ranks[0]} for x, {self.ranks[1]} for y"
        styles = {"correlations": ".3f", "chance": ".3f", "votes": "g", "criterion": ".4g"}
        for name, style in styles.items():
            if (values := getattr(self, name)) is not None and len(values):
                more = f" ... ({len(values)} in all)" if len(values) > _MOST_SHOWN else ""
                lines[name] = " ".join(format(v, style) for v in values[:_MOST_SHOWN]) + more
        for k in range(min(self.order, _MOST_DESCRIBED) if self._sides else 0):
            sides = (f"{name}: {_leading(side, k)}" for name, side in self._sides.items())
            lines[f"component {k + 1}"] = "; ".join(sides)
        if changed := [f"{k} as {v}" for k, v in (self.scales or {}).items() if v != "values"]:
            lines["scale"] = ", ".join(changed)
        if self.filled:
            lines["filled"] = f"{self.filled:,} empty cells, each predicted from its own table"
        lines["assumed"] = self.assumed
        if self.plain_order is not None:
            lines["otherwise"] = f'order {self.plain_order} with sampling="independent"'
        return lines


def estimate_order(
    x: Any,
    y: Any,
    detector: Entry | None = None,
    *,
    sampling: Sampling = "auto",
    time: Any = None,
    groups: Any = None,
    nan_policy: NanPolicy = "raise",
    rng: Any = None,
) -> OrderResult:
    """Count the components that are correlated between the data sets x and y.

    Parameters
    ----------
    x, y : arrays, lists, pandas or xarray objects of shape (n, columns)
        Rows are samples. A category enters as a 0/1 column for each level but its commonest.
    detector : selector, Detector or function, default "auto"
        The method that counts, such as ``"rp"``. ``depbench list`` names them all.
    sampling : "auto", "independent" or "series"
        Rows that depend on each other make false components. "auto" looks for series, runs of
        grouped rows and copies of rows, and gives the detector what is left without them.
        "independent" gives it the rows as they are. "series" says that their order is time, as an
        index of dates also does.
    time : array of shape (n,), optional
        Numbers or dates by which the rows of a series are sorted.
    groups : array of shape (n,), optional
        A label for each row, such as its subject. Components are counted within the groups and in
        their means, and the larger count is the answer.
    nan_policy : "raise" or "omit"
        "omit" drops the rows that have a missing value, and counts them. But if over 5% of the
        rows have a few gaps, up to a tenth of either table's columns, those cells are filled.
    rng : int or Generator, optional
        For a detector that makes random choices. The same seed gives the same result.

    Returns
    -------
    OrderResult
        The count as ``order``, with the detector's evidence and the columns behind each component.

    Examples
    --------
    >>> x, y = np.random.default_rng(0).normal(size=(2, 200, 10))
    >>> y[:, :2] += 2 * x[:, :2]
    >>> db.estimate_order(x, y).order
    2
    """
    from depbench.tables.ids import check_ids

    chosen = detector_for(ORDER, detector)
    check_ids(x, y)
    x, y = with_indicators(x, "x"), with_indicators(y, "y")
    values, filled = (x, y), None
    if nan_policy == "omit":
        first, second = as_variables({"x": x, "y": y}, allow_missing=True).values()
        first, second, filled = with_gaps_filled(first, second)
        values = first, second
    sample, rows, dropped, _ = arranged(x, y, nan_policy, sampling, time, groups, values)
    generator = as_generator(rng) if chosen.random or rng is not None else None
    unspent = deepcopy(generator) if chosen.random else None
    try:
        chosen.admit(sample)
        if sampling == "independent":
            returned, assumed = output(chosen, ORDER, sample, generator), INDEPENDENT_ROWS
        else:
            returned, assumed = count_allowing_for_rows(chosen, sample, generator)
    except NotApplicable as error:
        if not dropped:
            raise
        lost = f"{dropped:,} of the {sample.n + dropped:,} rows were dropped for a missing value."
        raise NotApplicable(f"{error} {lost}") from None
    order = int(ORDER.read(returned))
    plain = order
    if assumed != INDEPENDENT_ROWS:
        with suppress(NotApplicable):
            given = complete_sample(*values, nan_policy)[:2]
            plain = int(ORDER.read(output(chosen, ORDER, Sample(*given), unspent)))
    count = returned if isinstance(returned, Count) else Count(order)
    labels = next((each[rows] for each in map(row_labels, (x, y)) if each is not None), rows)
    return OrderResult(
        order=order,
        detector=chosen.selector,
        n=sample.n,
        assumed=assumed,
        plain_order=None if plain == order else plain,
        dropped=dropped,
        filled=0 if filled is None else int(filled[rows].sum()),
        components=Components(count, sample, (x, y), labels),
        ranks=None if count.ranks is None else (int(count.ranks[0]), int(count.ranks[1])),
        correlations=_frozen(count.correlations),
        votes=_frozen(count.votes),
        criterion=_frozen(count.criterion),
    )


def _leading(side: Side, component: int) -> str:
    """The columns that load most on a component, with their loadings."""
    loadings = side.loadings[:, component]
    loadings = abs(loadings) if np.iscomplexobj(loadings) else loadings
    largest = np.argsort(-abs(loadings), kind="stable")[:_MOST_NAMED]
    names = (side.names[at] for at in largest)
    shown = (name if isinstance(name, str) else f"[{name}]" for name in names)
    return ", ".join(f"{name} {loadings[at]:+.2f}" for name, at in zip(shown, largest, strict=True))


def _frame(values: Array, index: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(values, index, pd.RangeIndex(1, values.shape[1] + 1), copy=True)


def _listed(values: Array) -> Any:
    return (np.dstack([values.real, values.imag]) if np.iscomplexobj(values) else values).tolist()


def _frozen(values: Array | None) -> Array | None:
    return None if values is None else read_only(np.array(values))
