"""Notices the data files that the user's code reads, since stored results depend on them too."""

import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_SYSTEM = tuple(
    os.path.join(each, "")
    for each in (Path(os.__file__).parent, "/dev", "/etc", "/proc", "/sys", "/usr/share")
)
_CACHES = (".pyc", ".nbi", ".nbc")


class Reads:
    """Files are remembered for each parcel, since a function may read one once and keep it."""

    def __init__(self) -> None:
        self._opened: list[tuple[str, int]] | None = None
        self._read: dict[str, dict[str, str]] = defaultdict(dict)
        self._written: set[str] = set()
        self._hooked = False

    def forget(self) -> None:
        self._read.clear()
        self._written.clear()

    @contextmanager
    def watching(self, tokens: set[str]) -> Iterator[dict[str, str]]:
        """Yield a mapping that, after the block, holds the digest of each file read so far."""
        if tokens and not self._hooked:
            sys.addaudithook(self._audit)
            self._hooked = True
        files: dict[str, str] = {}
        opened: list[tuple[str, int]] = []
        self._opened = opened
        try:
            yield files
        finally:
            self._opened = None
        self._written |= {path for path, flags in opened if flags & (os.O_WRONLY | os.O_RDWR)}
        for token in tokens:
            known = self._read[token]
            for path in {path for path, _ in opened} - known.keys() - self._written:
                known[path] = file_digest(path)
            files |= {path: each for path, each in known.items() if path not in self._written}

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._opened is not None and not isinstance(arguments[0], int):
            path = os.fsdecode(arguments[0])
            installed = "-packages" + os.sep in path or path.startswith(_SYSTEM)
            if not installed and not path.endswith(_CACHES) and not _importing():
                self._opened.append((path, arguments[2]))


def file_digest(path: str) -> str:
    """Empty for a file that is not there, which is a dependency as well."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _importing() -> bool:
    """Whether a library, or one of our own kernels, is only loading itself."""
    frame: Any = sys._getframe()
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module.startswith(("importlib", "numba.", "depbench.numerics.jit")):
            return True
        frame = frame.f_back
    return False
