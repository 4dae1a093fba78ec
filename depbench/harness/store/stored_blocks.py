"""Numbered results in the store, each a few arrays, so that a long screen resumes."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from depbench.core.detector import Detector
from depbench.core.null_scheme import NullScheme
from depbench.core.validation import Array
from depbench.harness.plan import CodeSnapshot
from depbench.harness.store import layout
from depbench.harness.store.layout import Stamp, Stamps
from depbench.harness.store.package_versions import digest, versions
from depbench.support.atomic_write import replacing

_SCREEN = "depbench.inference.screening.screen"


class StoredBlocks:
    """The entry of one version of some code on some data. Block k has the checkpoint named k."""

    def __init__(
        self, store: Path, use: str, detector: Detector, scheme: NullScheme, data: str
    ) -> None:
        """``data`` is a digest of the table and the settings, which stand in for a scenario."""
        used = repr((data, detector.selector, scheme.selector, versions([_SCREEN])))
        code = {"scenario": Stamp(detector.selector, use, digest(used), {})}
        for role, each in ("detector", detector), ("sampling", scheme):
            found = CodeSnapshot(each).fingerprint
            code[role] = Stamp(each.selector, use, found.key, found.parts)
        self._folder = layout.entry_folder(store, f"{use} {data}", code)
        self._writable = True
        with suppress(OSError):  # A store that is only read may be read-only.
            Stamps(time.time(), code).write(self._folder)

    def load(self, number: int) -> dict[str, Array] | None:
        """None if the block is missing or damaged."""
        try:
            with self._path(number).open("rb") as file, np.load(file) as arrays:
                return dict(arrays)
        except Exception:  # Damage shows as any of a dozen errors; zip's checksum finds it.
            return None

    def save(self, number: int, arrays: Mapping[str, Array]) -> None:
        """A store that cannot be written to does not stop the work."""
        try:
            if self._writable:
                with replacing(self._path(number)) as temporary:
                    np.savez(temporary, **arrays)  # type: ignore[arg-type]
        except OSError as error:
            self._writable = False
            layout.warn_unwritable(self._folder, error)

    def _path(self, number: int) -> Path:
        return self._folder / f"{number:032x}.npz"
