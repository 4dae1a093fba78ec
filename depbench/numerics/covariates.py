"""The columns that a conditional test works on, free of units, labels and redundancy."""

from collections.abc import Mapping, Sequence

import numpy as np

from depbench.core.categories import indicators
from depbench.core.errors import NotApplicable
from depbench.core.sample import Kind
from depbench.core.validation import Array
from depbench.numerics.cca import above_rounding, normalised
from depbench.numerics.scaling import standard_columns

Kinds = Mapping[str, Sequence[Kind]]
_MOST_CELLS = 5 * 10**7
_SAME = 1 - 1e-12  # The correlation of a column with itself in other units.


def design(z: Array, kinds: Sequence[Kind] | None = None) -> Array:
    """Standardised columns, without constants and copies, so there may be none.

    Every level of a category has an indicator, since one that was left out could confound.
    """
    columns = [
        _all_indicators(column) if kind == "category" else column[:, None]
        for column, kind in zip(z.T, kinds or ("number",) * z.shape[1], strict=True)
    ]
    return _distinct(np.hstack(columns, dtype=float))


def designs(x: Array, y: Array, z: Array, kinds: Kinds) -> tuple[Array, Array, Array]:
    """The `design` of z, and those of x and y with indicators for their common levels alone."""
    left, right = (
        _distinct(indicators(view, kinds.get(name, ()))) for name, view in (("x", x), ("y", y))
    )
    return left, right, design(z, kinds.get("z"))


def span(columns: Array) -> Array:
    """An orthonormal basis of the centred columns."""
    if not columns.shape[1]:
        return columns
    return above_rounding(normalised(columns, center=True, unitless=True))[0]


def linear_residuals(targets: Array, basis: Array) -> Array:
    """What a constant and a `span` leave of each column."""
    centred = targets - targets.mean(axis=0)
    return np.asarray(centred - basis @ (basis.T @ centred))


def _all_indicators(codes: Array) -> Array:
    levels = np.unique(codes)
    if len(levels) * len(codes) > _MOST_CELLS:
        raise NotApplicable(
            f"A category of z has {len(levels):,} levels, whose indicators would not fit in memory "
            f"for {len(codes):,} rows. Merge levels, or use fewer rows."
        )
    return np.asarray(codes[:, None] == levels)


def _distinct(view: Array) -> Array:
    columns = standard_columns(view)
    same = abs(columns.T @ columns) >= _SAME * len(columns)
    return columns[:, same.diagonal() & ~np.triu(same, 1).any(axis=0)]
