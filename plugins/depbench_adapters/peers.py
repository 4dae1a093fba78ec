"""What the adapters share."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from numpy.typing import NDArray

import depbench as db

Array = NDArray[Any]

MATRIX_ROWS = 4_000
"""The most rows for a peer that holds n × n matrices: about ten, of 128 MB each."""
OFFSETS = {"units": "The peer does not centre the data, so a large offset costs it every digit."}
_COMPILING_SECONDS = 300  # Then the other process is taken to be stuck.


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


@contextmanager
def compiled_once(peer: str) -> Iterator[None]:
    """Let one process finish this block's import of a peer before the others begin theirs.

    A peer that compiles as it is imported fills numba's cache, and two processes that do so at once
    can crash. Those that waited find the cache full, so they need not take turns.
    """
    if peer in sys.modules:  # Every timed call comes this way.
        yield
        return
    import filelock
    import platformdirs

    folder = platformdirs.user_cache_path("depbench")
    lock = filelock.FileLock(folder / f"{peer}.lock")
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # No lock is no reason to fail.
            folder.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(lock.acquire(timeout=0))
            except filelock.Timeout:
                lock.acquire(timeout=_COMPILING_SECONDS)
                lock.release()
        yield
