"""The rule for whatever a command writes: it replaces no file that depbench did not write.

A format that names its writer is recognised by that signature, wherever the file has travelled.
Any other file is recognised by its checksum in the folder's ledger, until somebody edits it.
"""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from depbench.core.errors import InputError
from depbench.support.atomic_write import replacing

LEDGER = ".depbench-export"
Signed = Callable[[Path], bool]
"""Whether an existing file says that depbench wrote it."""
_MOST_NAMED = 5


def check_outputs(*paths: Path, signed: Signed | None = None) -> None:
    """Refuse, before the work, files that cannot be written or whose contents would be lost."""
    paths = tuple(each.expanduser() for each in paths)
    for path in paths:
        _check_writable(path)
    filled = [each for each in paths if each.exists() and each.stat().st_size]
    if others := [each for each in filled if not (signed or is_listed)(each)]:
        names = ", ".join(each.name for each in others[:_MOST_NAMED])
        more = f" and {len(others) - _MOST_NAMED} more" * (len(others) > _MOST_NAMED)
        raise InputError(
            f"The output would replace {names}{more}, in {others[0].absolute().parent}, which "
            "depbench did not write or somebody has edited. Choose another name, or move what is "
            "in the way."
        )


def write_output(path: Path, write: Callable[[Path], object], signed: Signed | None = None) -> None:
    """Check again, since time has passed, and replace ``path`` by the file that ``write`` makes."""
    check_outputs(path := path.expanduser(), signed=signed)
    with replacing(path) as temporary:
        write(temporary)
        # Listed before it appears, so that a command that is cut short can be repeated.
        if not signed and not is_listed(temporary):
            with temporary.with_name(LEDGER).open("ab") as ledger:
                ledger.write(b"%s  %s\n" % (_checksum(temporary), os.fsencode(path.name)))


def is_listed(path: Path) -> bool:
    """Whether this file is there, just as a command left it."""
    ledger = path.resolve().with_name(LEDGER)
    return path.is_file() and ledger.is_file() and _checksum(path) in ledger.read_bytes()


def _check_writable(path: Path) -> None:
    """Try the name in a temporary folder, so that nothing is left behind."""
    target = Path(os.path.realpath(path))
    existing = next((each for each in target.parents if os.path.exists(each)), target)
    if os.path.exists(target):
        if not target.is_file():
            raise InputError(f"Cannot write {path}: It is not a plain file. Choose another name.")
        try:
            target.open("r+b").close()
        except OSError:  # Windows also refuses a table that is open in Excel.
            raise InputError(
                f"Cannot write {path}: It is read-only, or another program has locked it. Choose "
                "another name."
            ) from None
    try:
        with TemporaryDirectory(dir=existing) as trial:
            Path(trial, target.relative_to(existing)).mkdir(parents=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path} in {existing}: {error.strerror}. Choose another place."
        ) from None


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
