"""Writing files so that a crash leaves the old contents or the new, never a part."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PAUSES = 0.01, 0.05, 0.25, 1.0


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path to write to; it becomes ``path`` if the block succeeds.

    A file that is replaced keeps its mode.
    """
    target = Path(path).expanduser().resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        if target.exists():
            temporary.touch(0o600)
        yield temporary
        with suppress(OSError):  # The file may be new, or its file system may have no modes.
            shutil.copymode(target, temporary)
        _rename(temporary, target)
    except OSError as error:
        if str(error.filename) == str(temporary):
            raise OSError(error.errno, error.strerror, str(target)) from None
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def _rename(source: Path, target: Path) -> None:
    """Windows refuses while either is open, as for a moment in another run or a virus scanner."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    os.replace(source, target)
