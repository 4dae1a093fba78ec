"""The null scheme contract: how a sample is resampled so that its dependence is gone."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from depbench.core.component import Component
from depbench.core.sample import Sample
from depbench.core.validation import Array


@dataclass(frozen=True)
class Resamples:
    """A sample, and the resamples of its y against which a detector's statistic is judged.

    Parameters
    ----------
    sample : Sample
        What the detector sees: the data, or something made from them, such as residuals.
    draw : function
        ``draw(seed, start, count)`` gives resamples ``start``, ``start + 1``, ... as orders of the
        rows, of shape (count, n), or as new values of y, of shape (count, n, dim). Each must
        depend on the seed and its own number alone.
    total : int, optional
        Give it if there are only this many resamples besides the data, and ``draw`` lists them.
    exchangeable : bool
        Whether every order of the rows is equally likely. Only then may a detector use shortcuts.
    factor : float
        The p-value is multiplied by this, for a scheme whose proof of validity needs it.
    about : str
        Words that open a finding about this sample, as in "within groups". Give them if the raw
        data could show a direction that the test does not support.

    Examples
    --------
    Four rows can be rotated in three ways.

    >>> def rotations(seed, start, count):
    ...     return np.array([np.roll(range(4), start + k + 1) for k in range(count)])
    >>> sample = db.Sample(np.eye(4), np.eye(4))
    >>> db.Resamples(sample, rotations, total=3).draw(0, 0, 2).tolist()
    [[3, 0, 1, 2], [2, 3, 0, 1]]
    """

    sample: Sample
    draw: Callable[[int, int, int], Array]
    _: KW_ONLY
    total: int | None = None
    exchangeable: bool = False
    factor: float = 1.0
    about: str = ""


class Null(NamedTuple):
    """What a null scheme returns: its assumption, and the resamples that go with it.

    Parameters
    ----------
    assumed : str
        One line for the user, such as "the rows are independent".
    parts : sequence of Resamples
        Usually there is one. If there are several, one p-value covers them all.

    Examples
    --------
    >>> def backwards(seed, start, count):
    ...     return np.array([[3, 2, 1, 0]])
    >>> part = db.Resamples(db.Sample(np.eye(4), np.eye(4)), backwards, total=1)
    >>> db.Null("y looks the same backwards", [part]).assumed
    'y looks the same backwards'
    """

    assumed: str
    """One line for the user, such as "the rows are independent"."""
    parts: Sequence[Resamples]

    @property
    def described(self) -> Sequence[Resamples]:
        """The parts that a finding describes: those with ``about``, or else the first."""
        return [part for part in self.parts if part.about] or self.parts[:1]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NullScheme(Component):
    """A null scheme with its parameters set. The decorator `null_scheme` makes one.

    Call it on a `Sample` to get a `Null`.

    Attributes
    ----------
    name : str
        The name by which ``sampling=`` finds it.
    selector : str
        The name with the parameters that were set.

    Methods
    -------
    with_params

    Examples
    --------
    >>> @db.null_scheme
    ... def in_blocks(sample, *, length=5): ...
    >>> in_blocks.with_params(length=10)
    <NullScheme in_blocks[length=10]>
    """

    def __call__(self, sample: Sample, resamples: int | None = None) -> Null:
        """``resamples`` is how many will be drawn, if that is known."""
        wanted = {"resamples": resamples} if "resamples" in self.arguments else {}
        return self.function(sample, **wanted, **self.values)
