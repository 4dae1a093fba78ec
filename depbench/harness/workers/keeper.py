"""The keeper: a small process between the caller and a worker, which leaves nothing running.

When the worker or the caller ends, however it does, the keeper kills the worker and all that a
detector started. The worker cannot do that itself, since it may have crashed, or be stuck in
compiled code. This file is run as a script, and so imports nothing of depbench.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

SIGNALLED = 128
"""As in a shell, the keeper exits with this plus the number of a signal that ended the worker."""
PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_TICK = 0.2


def kill_descendants(pid: int) -> None:
    """Kill all below a process, including those that left its process group."""
    import psutil

    with suppress(psutil.Error):
        for each in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                each.kill()


def wait_for_end(pid: int) -> None:
    """Return once a process has ended. On Windows, `os.getppid` would still name a dead parent."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            time.sleep(_TICK)


def set_on_linux(option: int, value: int) -> None:
    """Set an option of this process with ``prctl``. Other systems do without it."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(option, value)


def _keep(caller: int, command: list[str]) -> None:
    set_on_linux(_PR_SET_CHILD_SUBREAPER, 1)  # Orphans become our children, and can be found.
    worker = subprocess.Popen(command, stdin=sys.stdin, stdout=sys.stdout)
    threading.Thread(target=_end_with, args=(caller,), daemon=True).start()
    if sys.platform == "win32":
        code = worker.wait()
    else:
        while (ended := os.wait())[0] != worker.pid:
            pass
        code = os.waitstatus_to_exitcode(ended[1])
    kill_descendants(os.getpid())
    sys.exit(code if code >= 0 else SIGNALLED - code)


def _end_with(caller: int) -> None:
    wait_for_end(caller)
    kill_descendants(os.getpid())
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    sys.path.append(sys.argv[2])  # Where psutil is.
    _keep(int(sys.argv[1]), sys.argv[3:])
