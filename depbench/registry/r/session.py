"""Runs each R file in an R process of its own.

R has one global environment and one search path, and cannot be restarted or survive ``quit()``. So
only a process keeps one file's globals, packages, options and crashes from everybody else.
"""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from depbench.core.errors import InputError, NotApplicable
from depbench.support.untimed import untimed_work

_SERVER = Path(__file__).with_name("server.py")
_sessions: "weakref.WeakKeyDictionary[Script, _Session]" = weakref.WeakKeyDictionary()


class RError(Exception):
    """R code raised an error, called ``quit()`` or crashed."""


@dataclass(eq=False)
class Script:
    """An R file, with all that is needed to run it again elsewhere."""

    text: str
    sourced: dict[str, str]
    """The text of each file that it passes to ``source``."""
    versions: dict[str, str]
    """Of R, and of the packages that the texts name."""

    @classmethod
    def read(cls, path: Path) -> tuple["Script", dict[str, dict[str, list[Any]]]]:
        """Run a file. With it come its functions' arguments, each with its default, if any."""
        script = cls(path.read_text("utf-8-sig"), {}, {})
        return script, script._session().run(script, str(path.absolute().parent))

    def call(self, name: str, *request: Any) -> Any:
        return self._session().call(self, name, *request)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Run on arrival, so that a worker's lack of R is not the detector's fault."""
        vars(self).update(state)
        self._session().run(self)

    def _session(self) -> "_Session":
        if self not in _sessions or _sessions[self].owner != os.getpid():
            surroundings = os.getpid(), os.getcwd(), frozenset(os.environ.items())
            _sessions[self] = _shared_session(self.text, surroundings)
        return _sessions[self]


@lru_cache(maxsize=4)
def _shared_session(text: str, surroundings: object) -> "_Session":
    """R takes a second to start, so a file's functions and their runs share one process."""
    return _Session()


class _Session:
    """One R process, which is started again after a crash or an interruption."""

    def __init__(self) -> None:
        self.owner = os.getpid()
        self._lock = threading.RLock()
        self._process: Any = None
        self._sourced: dict[str, str] | None = None
        self._versions: dict[str, str] = {}

    def run(self, script: Script, folder: str = "") -> Any:
        """Run a file anew. With a ``folder``, fill in the script from what is found there."""
        with self._lock, untimed_work("starting R"):
            if not self._process:
                self._start()
            self._sourced = None
            functions, sourced, versions = self._ask("run", script.text, script.sourced, folder)
            if any(self._versions.setdefault(k, v) != v for k, v in versions.items()):
                self._stop()  # A package was upgraded, and this process may hold the old one.
                return self.run(script, folder)
            if folder:
                script.sourced, script.versions = sourced, versions
            for name, expected in script.versions.items():
                if (found := versions[name]) != expected:
                    raise InputError(f"The version of {name} is {found} here, not {expected}.")
            self._sourced = sourced
            return functions

    def call(self, script: Script, *request: Any) -> Any:
        with self._lock:
            if self._sourced != script.sourced:
                self.run(script)
            return self._ask("call", *request)

    def _start(self) -> None:
        if not find_spec("rpy2"):
            raise InputError(
                "A detector in R needs rpy2. Install R, and then depbench's extra r: in depbench's "
                'folder, pip install ".[r]".'
            )
        settings = {
            "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
            "PYTHONIOENCODING": ":backslashreplace",  # R may print what the code page lacks.
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", _SERVER, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
        )
        self._end = weakref.finalize(self, _end, self._process, self.owner)
        self._versions = {}
        try:
            self._ask("start")
        except RError as error:
            raise InputError(
                f"A detector in R needs R, which did not start: {error}. Install R, and put it on "
                "PATH or set R_HOME; python -m rpy2.situation shows what is found."
            ) from None

    def _stop(self) -> None:
        self._end()
        self._process = self._sourced = None

    def _ask(self, *request: Any) -> Any:
        process = self._process
        try:
            process.stdin.write(pickle.dumps(request))
            process.stdin.flush()
            outcome, reply = pickle.load(process.stdout)
        except (EOFError, OSError):
            self._stop()
            raise RError(f"R ended with status {process.returncode}") from None
        except BaseException:  # Such as Ctrl-C. Its late reply must not answer the next request.
            self._stop()
            raise
        if outcome == "done":
            return reply
        if request == ("start",):
            self._stop()
        raise (NotApplicable if outcome == "skipped" else RError)(reply)


def _end(process: "subprocess.Popen[bytes]", owner: int) -> None:
    """Close R's input, so that it removes its temporary files and ends. Kill it if it is busy."""
    if os.getpid() == owner:
        try:
            process.communicate(timeout=1)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
