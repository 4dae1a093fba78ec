"""What a detector of the order task returns."""

from dataclasses import dataclass, field
from typing import NamedTuple

from depbench.core.validation import Array


class Reduced(NamedTuple):
    """One data set as a detector saw it, with all its rows and columns."""

    table: Array
    basis: Array
    """Orthonormal columns that span what was kept of it."""
    scale: str = "values"
    """What the table holds, such as "normal scores"."""


@dataclass(frozen=True, eq=False)
class Count:
    """What a detector of the order task returns if it has evidence to show. An int will also do.

    Parameters
    ----------
    order : int
        The number of correlated components.
    ranks : (int, int), optional
        The ranks to which x and y were reduced.
    correlations : array, optional
        The canonical correlations at those ranks, largest first.
    votes : array, optional
        ``votes[r - 1]`` is the order that rank r voted for.
    criterion : array, optional
        ``criterion[d]`` is the loss at order d. The least wins.
    reduced : pair of Reduced, optional
        What the correlations are between, unless that is plain principal components.

    Examples
    --------
    >>> @db.detector(task="order")
    ... def always_two(x, y):
    ...     return db.Count(2, criterion=np.array([9.0, 4.0, 1.0, 3.0]))
    >>> x, y = np.random.default_rng(0).normal(size=(2, 50, 3))
    >>> result = db.estimate_order(x, y, always_two)
    >>> result.order, result.criterion.tolist()
    (2, [9.0, 4.0, 1.0, 3.0])
    """

    order: int
    ranks: tuple[int, int] | None = None
    correlations: Array | None = None
    votes: Array | None = None
    criterion: Array | None = None
    reduced: tuple[Reduced, Reduced] | None = field(default=None, repr=False)

    def __index__(self) -> int:
        return int(self.order)
