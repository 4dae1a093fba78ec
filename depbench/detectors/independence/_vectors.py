"""What dCor and HSIC share for data of several columns, where time grows as n²."""

import numpy as np

from depbench.core.errors import NotApplicable
from depbench.core.validation import Array

MAX_VECTOR_ROWS = 50_000


def admit_vectors(name: str, views: Array) -> None:
    _, n, dim = views.shape
    if dim > 1 and n > MAX_VECTOR_ROWS:
        raise NotApplicable(
            f"{name} takes at most {MAX_VECTOR_ROWS:,} rows when x or y has several columns, "
            f"since its time then grows as n², and there are {n:,}. "
            "Use a random subset of the rows, or one column on each side."
        )


def as_points(views: Array) -> tuple[Array, Array]:
    """The views laid out for `numerics.pairwise`, and each point's offset from the medians.

    Both are halved, so that no difference overflows.
    """
    count, n, dim = views.shape
    points = np.zeros((count, dim + 1, n))
    np.multiply(views.transpose(0, 2, 1), 0.5, out=points[:, :dim])
    return points, points - np.sort(points)[..., n // 2, None]
