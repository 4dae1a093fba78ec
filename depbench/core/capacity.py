"""How much this machine can hold, and the refusal of more before any of it is built."""

import math
import sys
from contextlib import suppress
from pathlib import Path

from depbench.core.errors import InputError

MOST_POINTS = 1_000_000
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def memory() -> int:
    """The bytes of this machine, or of its container."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_bytes()))
    return min(limits)


def check_points(owner: str, points: int) -> None:
    if points > MOST_POINTS:
        raise InputError(f"{owner} has {spelt(points)} grid points; the limit is {MOST_POINTS:,}.")


def check_memory(needed: int, problem: str, advice: str) -> None:
    """Refuse, with a sentence that begins with ``problem``, what needs too many bytes."""
    if needed > (available := _usable_memory()):
        raise InputError(
            f"{problem}, which need {_gibibytes(needed)} of memory; there are "
            f"{_gibibytes(available)}. {advice}"
        )


def spelt(count: int) -> str:
    """A count of any size, in few characters."""
    return f"{count:,}" if count < 10**18 else f"about 10^{math.log10(count):.0f}"


def _usable_memory() -> int:
    """The `memory`, or what ``ulimit -v`` leaves of it."""
    if sys.platform != "win32":
        import resource

        import psutil

        if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            return min(memory(), cap - psutil.Process().memory_info().vms)
    return memory()


def _gibibytes(count: int) -> str:
    return f"{count / 2**30:,.1f} GiB" if count < 2**40 else f"{spelt(count // 2**30)} GiB"
