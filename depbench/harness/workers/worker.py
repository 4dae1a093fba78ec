"""The caller's handle on one worker process.

A worker is a plain subprocess: it can be killed alone, it never runs the caller's script again,
and it can be started from another executor's daemon process, where multiprocessing cannot.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

import psutil

from depbench.core.capacity import memory
from depbench.harness.workers import keeper
from depbench.harness.workers.evaluation import SLICE
from depbench.harness.workers.messages import SCENARIO_STAGES, SELF_KILL, Setup, Stage, Started
from depbench.harness.workers.units import Call, Report, Unit

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")
} | {"VECLIB_MAXIMUM_THREADS": "1"}
_BOOT = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from depbench.harness.workers.worker_process import WorkerProcess; WorkerProcess().serve()"
)
_LONGEST_UNTIMED_WORK = 600.0  # Seconds for starting, importing or compiling.
_ORDERS_TO_END = {"SIGKILL", "SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT"}
_SIGNALS = {each.value: each for each in signal.Signals}


class Blame(Enum):
    DETECTOR = auto()
    SCENARIO = auto()
    NOBODY = auto()


@dataclass
class WorkerLost(Exception):
    """The worker died, or was killed for being silent too long."""

    cause: str
    blame: Blame
    hung: bool = False


@dataclass
class Supervision:
    """Lets a local run cancel its workers' requests, and hear of their untimed work."""

    cancelled: threading.Event = field(default_factory=threading.Event)
    notify: Callable[[str], None] = lambda activity: None


class Worker:
    """One worker process and its keeper. It is killed on any error, and a new one replaces it."""

    def __init__(self, owner: tuple[str, ...]) -> None:
        self.owner = owner
        self.answers = 0
        self.growth = 0
        """The bytes that it has gained since it first scored a sample."""
        self.start_up = 0.0
        """The seconds that it took to score its first sample."""
        self._born = time.monotonic()
        packages = str(Path(psutil.__file__).parents[1])
        keeping = [sys.executable, "-IS", keeper.__file__, str(os.getpid()), packages]
        self._keeper = subprocess.Popen(
            [*keeping, sys.executable, "-c", _BOOT, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            start_new_session=True,  # Ctrl-C is the caller's to handle.
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # Also on Windows.
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._process: psutil.Process | None = None
        self._bytes = self._first_bytes = 0
        self._run, self._sent_tokens = "", set[str]()
        threading.Thread(target=self._relay, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._keeper.poll() is None

    def ask(self, setup: Setup, unit: Unit | Call, supervision: Supervision) -> Report:
        """Have the first samples of a unit scored, or a call made."""
        new_run = None
        if setup.run != self._run:
            self._run, self._sent_tokens = setup.run, set()
            new_run = os.getcwd(), sys.path, os.environ | _ONE_THREAD
        missing = [each for each in setup.pickles if each.token not in self._sent_tokens]
        self._sent_tokens |= {each.token for each in missing}
        request = unit, missing, setup.versions if missing else {}, new_run
        assert self._keeper.stdin
        try:
            with suppress(OSError, ValueError):  # The thread that relays reports a dead worker.
                self._keeper.stdin.write(pickle.dumps(request))
                self._keeper.stdin.flush()
            report = self._await_report(setup.timeout, supervision)
        except BaseException:
            self.kill()
            raise
        self.answers += 1
        if len(report.trials):
            self._weigh()
            if not self.start_up:
                self.start_up, self._first_bytes = time.monotonic() - self._born, self._bytes
            self.growth = self._bytes - self._first_bytes
        return report

    def kill(self) -> None:
        """End the worker, with whatever its detector started."""
        if self.alive:
            keeper.kill_descendants(self._keeper.pid)
            self._kill_group()
            self._keeper.kill()
            self._keeper.wait()

    def _kill_group(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._keeper.pid, signal.SIGKILL)

    def _await_report(self, timeout: float, supervision: Supervision) -> Report:
        asked = heard = time.monotonic()
        stage = ""
        while True:
            try:
                reply = self._replies.get(timeout=0.1)
            except queue.Empty:
                reply = None
            now = time.monotonic()
            match reply:
                case Report():
                    return reply
                case Exception():
                    raise reply
                case int(exit_code):
                    raise self._death(exit_code, stage)
                case Started(pid):
                    with suppress(psutil.Error):
                        self._process = psutil.Process(pid)
                case Stage(name):
                    stage = name
                case str(activity):
                    supervision.notify(activity)
            if supervision.cancelled.is_set():
                raise CancelledError
            self._weigh()
            if (reply or not self._process) and now - asked < _LONGEST_UNTIMED_WORK:
                heard = now
            if now - heard > timeout + 2 * SLICE:
                cause = f"no answer within the timeout of {timeout:g} s"
                raise WorkerLost(cause, self._blame(stage), hung=True)

    def _death(self, exit_code: int, stage: str) -> WorkerLost:
        ending = _SIGNALS.get(-exit_code if exit_code < 0 else exit_code - keeper.SIGNALLED)
        cause = signal.strsignal(ending) if ending else f"exit code {exit_code}"
        if ending and ending.name in _ORDERS_TO_END and stage != SELF_KILL:
            if self._bytes < memory() / 2:
                return WorkerLost(f"the worker was killed from outside ({cause})", Blame.NOBODY)
            cause = f"{cause}, while it held {self._bytes / 2**30:.1f} GiB of memory"
        return WorkerLost(f"the worker process died ({cause})", self._blame(stage))

    def _blame(self, stage: str) -> Blame:
        if not self._process:  # It had not even started.
            return Blame.NOBODY
        return Blame.SCENARIO if stage in SCENARIO_STAGES else Blame.DETECTOR

    def _weigh(self) -> None:
        if self._process:
            with suppress(psutil.Error):
                self._bytes = self._process.memory_info().rss or self._bytes

    def _relay(self) -> None:
        """Pass on the worker's replies, and at last its exit code."""
        assert self._keeper.stdout
        # Closing the pipe to a dead process fails, and on Windows not with BrokenPipeError.
        with suppress(OSError), self._keeper, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(self._keeper.stdout))
        self._replies.put(self._keeper.wait())
        self._kill_group()  # In case the keeper was killed before it could.
