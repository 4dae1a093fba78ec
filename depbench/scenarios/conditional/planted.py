"""Real covariates and a real x, with a planted y."""

from functools import cache
from typing import Literal

import depbench_datasets
import numpy as np
from numpy.random import Generator

from depbench.core.validation import Array
from depbench.numerics.covariates import linear_residuals, span
from depbench.numerics.scaling import standard_columns
from depbench.scenarios.conditional.definition import Drawn, law
from depbench.tasks.table_rows import draw_rows

_X_COLUMNS = {"penguins": "bill_depth_mm", "election": "selfLR"}


@law
def planted(
    rng: Generator, n: int, strength: float, *, data: Literal["penguins", "election"] = "penguins"
) -> Drawn:
    """x is a real column, z the rest of its table, and y a bent function of z plus noise and x.

    x is the penguins' bill depth, or the voters' place from left to right. y bends along x's own
    linear trend in z, and is drawn afresh, so the null holds whatever ties x to z.
    """
    x, z, trend, own = _table(data)
    rows = draw_rows(rng, 1, len(x), n)[0]
    y = trend + np.tanh(2 * trend) ** 2 + 0.2 * strength * own
    return x[rows], y[rows] + rng.normal(size=n), z[rows]


@cache
def _table(name: str) -> tuple[Array, ...]:
    """x, z, and the standardised parts of x that a line in z does and does not explain."""
    header, *lines = depbench_datasets.path(name).read_text("utf-8").splitlines()
    table, at = np.loadtxt(lines, delimiter=","), header.split(",").index(_X_COLUMNS[name])
    x, z = table[:, [at]], np.delete(table, at, axis=1)
    rest = linear_residuals(x, span(z))
    return x, z, *standard_columns(np.hstack([x - rest, rest])).T
