"""What the commands that run for long share: a cluster, and a store to resume from."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from depbench.core.errors import InputError


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the Dask scheduler at an address, if there is one, for as long as the block."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    try:
        client: Any = Client(address, set_as_default=False)
    except ValueError as error:
        raise InputError(f"Cannot use the scheduler address {address!r}: {error}") from None
    with client:
        yield client


@contextmanager
def resumable(store: Path | None) -> Iterator[None]:
    """Tell a user who interrupts the block that its work is not lost."""
    try:
        yield
    except KeyboardInterrupt:
        if store:
            print("Stopped. What is done is stored; the same command resumes.", file=sys.stderr)
        raise
