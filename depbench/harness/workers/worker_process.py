"""The worker process: answers its caller's requests."""

import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Mapping
from traceback import walk_stack
from typing import Any

from depbench.core.errors import InputError, describe
from depbench.harness.workers.evaluation import Evaluator
from depbench.harness.workers.keeper import PR_SET_PDEATHSIG, set_on_linux
from depbench.harness.workers.messages import LOADING_SCENARIO, SELF_KILL, Stage, Started
from depbench.harness.workers.pickling import PickledComponent
from depbench.harness.workers.units import Call, Report, Unit
from depbench.harness.workers.versions import Difference, check_versions
from depbench.numerics.jit import notices
from depbench.registry.user_modules import distrust_bytecode
from depbench.support.progress import Progress
from depbench.support.terminal import accept_any_text
from depbench.support.untimed import untimed_work

_TICK = 0.2  # Seconds between looks at what the main thread is doing.


class WorkerProcess:
    """Reads pickled requests from standard input, and writes pickled replies to standard output.

    A request ends in a `Report` or an `InputError`. Before that may come a `Stage`, or the name of
    untimed work that is under way.
    """

    def __init__(self) -> None:
        # The pipes move out of the way of whatever a detector prints or reads.
        self._requests, self._replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        accept_any_text()
        Progress.muted = notices.disabled = True
        # Our detectors warn analysts of weaknesses; a study is there to measure those.
        warnings.filterwarnings("ignore", category=UserWarning, module=r"depbench\.detectors\.")
        self._replying = threading.Lock()
        self._evaluator = Evaluator()

    def serve(self) -> None:
        if sys.platform == "linux":  # In case the keeper is killed.
            set_on_linux(PR_SET_PDEATHSIG, signal.SIGKILL)
        self._reply(Started(os.getpid()))
        threading.Thread(target=self._tell_of_untimed_work, daemon=True).start()
        while True:
            try:
                request = pickle.load(self._requests)
            except (EOFError, pickle.UnpicklingError):
                os._exit(0)
            try:
                self._reply(self._answer(*request))
            except InputError as error:
                self._reply(error if isinstance(error, Difference) else InputError(str(error)))

    def _answer(
        self,
        unit: Unit | Call,
        pickles: list[PickledComponent],
        versions: Mapping[str, str],
        new_run: Any,
    ) -> Report:
        if new_run:  # Forget the last run, and take on the caller's surroundings as they are now.
            folder, sys.path[:], environment = new_run
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(environment)
            self._evaluator.forget()
        # Only a lone sample is ever blamed for a crash, so other units are spared these messages.
        lone = isinstance(unit, Unit) and len(unit.slots) == 1
        untimed_work.listener = self._announce if lone else None
        with untimed_work("loading"):
            check_versions(versions)
        for pickled in pickles:
            is_scenario = isinstance(unit, Unit) and pickled.token == unit.scenario
            with untimed_work(LOADING_SCENARIO if is_scenario else "loading"):
                self._load(pickled)
        return (
            self._evaluator.call(unit) if isinstance(unit, Call) else self._evaluator.evaluate(unit)
        )

    def _load(self, pickled: PickledComponent) -> None:
        if pickled.third_party:
            distrust_bytecode()
            sys.addaudithook(self._announce_self_kill)
        try:
            sys.modules.update(
                self._evaluator.hold(pickled.token, pickled.open, third_party=pickled.third_party)
            )
        except Exception as error:
            raise InputError(f"A worker cannot load the study's code: {describe(error)}") from error

    def _announce(self, stage: str) -> None:
        self._reply(Stage(stage))

    def _announce_self_kill(self, event: str, arguments: tuple[Any, ...]) -> None:
        """A signal does not tell who sent it, and one from outside is not the detector's fault."""
        if event == "os.kill" and arguments[0] == os.getpid() and arguments[1]:
            self._announce(SELF_KILL)

    def _reply(self, reply: object) -> None:
        with self._replying:
            self._replies.write(pickle.dumps(reply))
            self._replies.flush()

    def _tell_of_untimed_work(self) -> None:
        while True:
            if activity := untimed_work.activity or _main_thread_activity():
                untimed_work.count += 1
                self._reply(activity)
            time.sleep(_TICK)


def _main_thread_activity() -> str:
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    namespaces = [each.f_globals for each, _ in walk_stack(frame)]
    modules = {each.get(key) for each in namespaces for key in ("__name__", "__package__")}
    if modules & {"numba.core.compiler", "numba.core.caching"}:
        return "compiling"
    return "importing" if "importlib" in modules else ""
