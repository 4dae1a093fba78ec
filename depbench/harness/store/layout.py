"""The store's files, and the record of the code that each folder of them came from.

    STORE/<which detector, scenario and seed>/<the keys of their code>/<random name>.npz

A checkpoint is written once, whole, under a new name. So a kill, a full disk or a second run can
at worst lose a checkpoint, and what it held is computed again.
"""

import json
import os
import re
import uuid
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from depbench.core.errors import InputError
from depbench.harness.store.package_versions import digest
from depbench.support.atomic_write import replacing

STAMPS = "stamps.json"
_FOLDER = "[0-9a-f]{24}"
_CHECKPOINT = r"[0-9a-f]{32}\.npz"
_HALF_WRITTEN = r"\.[0-9a-f]{32}\.(npz|json)"


class Stamp(NamedTuple):
    """One version of a detector, of a scenario or of a way to compute p-values."""

    name: str
    """Tells it from others of its kind, and stays the same when it is edited."""
    use: str
    """Its task and its resampling. These change the key too, but make no newer version."""
    key: str
    parts: dict[str, str]


class Stamps(NamedTuple):
    """When an entry was last used, and its code by role, such as "detector"."""

    used: float
    code: Mapping[str, Stamp]

    @classmethod
    def read(cls, folder: Path) -> "Stamps | None":
        """None if the file is missing or damaged, or of another release."""
        try:
            used, code = json.loads((folder / STAMPS).read_bytes())
            stamps = {
                role: Stamp(str(name), str(use), str(key), dict(parts))
                for role, (name, use, key, parts) in code.items()
            }
            return cls(float(used), stamps) if {"detector", "scenario"} <= stamps.keys() else None
        except (OSError, ValueError, TypeError, AttributeError, RecursionError):
            return None

    def write(self, folder: Path) -> None:
        with replacing(folder / STAMPS) as temporary:
            temporary.write_text(json.dumps(self), "utf-8")


def store_folder(store: str | os.PathLike[str] | None) -> Path | None:
    """The folder that a user's ``store`` names, wherever the working directory goes later."""
    if not isinstance(store, str | os.PathLike | None):
        raise InputError(f"store={store!r} is not a folder's path.")
    folder = None if store is None else Path(store).expanduser().resolve()
    if folder and folder.exists() and not folder.is_dir():
        raise InputError(f"The store {folder} is a file; it must be a folder.")
    return folder


def warn_unwritable(entry: Path, error: OSError) -> None:
    warnings.warn(
        f"Cannot write to the store {entry.parent.parent}: {error.strerror}. "
        "The run goes on; the next one will compute again what was not stored.",
        stacklevel=1,
    )


def entry_folder(store: Path, identity: str, code: Mapping[str, Stamp]) -> Path:
    return store / digest(identity) / digest(" ".join(each.key for each in code.values()))


def folders_in(parent: Path) -> list[Path]:
    """The store's own folders in the store, or in one of those."""
    return [each for each in _named(parent, _FOLDER) if each.is_dir()]


def new_checkpoint(folder: Path) -> Path:
    return folder / f"{uuid.uuid4().hex}.npz"


def checkpoints(folder: Path) -> list[Path]:
    return _named(folder, _CHECKPOINT)


def own_files(folder: Path) -> list[Path]:
    """Every file of an entry that depbench wrote. Nothing else may be deleted."""
    names = "|".join([_CHECKPOINT, _HALF_WRITTEN, re.escape(STAMPS)])
    return [each for each in _named(folder, names) if each.is_file()]


def _named(folder: Path, pattern: str) -> list[Path]:
    """Links are left out, since depbench makes none."""
    paths = sorted(folder.glob("*"))
    return [each for each in paths if re.fullmatch(pattern, each.name) and not each.is_symlink()]
