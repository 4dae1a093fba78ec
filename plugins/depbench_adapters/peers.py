"""What the adapters share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numpy.typing import NDArray

import depbench as db

Array = NDArray[Any]

MATRIX_ROWS = 4_000
"""The most rows for a peer that holds n × n matrices: about ten, of 128 MB each."""
OFFSETS = {"units": "The peer does not centre the data, so a large offset costs it every digit."}


def sorts(name: str, x: Array, y: Array) -> bool:
    """Whether a distance correlation can sort. If not, the n × n matrices must fit."""
    univariate = x.shape[1] == y.shape[1] == 1
    if not univariate and len(x) > MATRIX_ROWS:
        raise db.NotApplicable(
            f"{name} takes at most {MATRIX_ROWS:,} rows of vectors, and there are {len(x):,}."
        )
    return univariate


@contextmanager
def from_extra(extra: str) -> Iterator[None]:
    """Skip the detector if a peer that this block imports is missing or too old.

    The block holds an import statement, since that is how a peer's version enters the store's key.
    """
    try:
        yield
    except ImportError as error:
        raise db.NotApplicable(
            f'This needs the extra {extra}: pip install ".[{extra}]" in the folder of depbench.'
        ) from error
