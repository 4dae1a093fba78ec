"""The program that holds one R: it answers pickled requests, and never outlives its parent.

It imports neither depbench nor NumPy, so that it starts quickly.
"""

import os
import pickle
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

import psutil


class Server:
    """Converts each request's values for a function of server.R, and its answer back."""

    def start(self) -> tuple[str, Any]:
        from rpy2 import situation

        if not situation.get_r_home():
            return "failed", "it was not found"
        from rpy2 import rinterface
        from rpy2.rinterface_lib import callbacks, embedded

        self.r: Any = rinterface
        embedded.set_initoptions(("R", "--quiet", "--no-save", "--no-restore"))
        rinterface.initr(interactive=False)
        callbacks.consolewrite_warnerror = lambda text: print(text, end="", flush=True)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # rpy2 has just put in a handler of its own.
        self.functions = rinterface.evalr(Path(__file__).with_suffix(".R").read_text("utf-8"))
        return "done", None

    def run(self, text: str, sourced: dict[str, str], folder: str) -> tuple[str, Any]:
        texts = map(self.r.StrSexpVector, ([text], [*sourced], [*sourced.values()], [folder]))
        outcome, reply = self._answer("run", *texts)
        if outcome != "done":
            return outcome, reply
        functions, sourced_files, versions = map(_named, reply)
        defaults = {
            name: {k: [*map(self._to_python, v)] for k, v in _named(arguments).items()}
            for name, arguments in functions.items()
        }
        return outcome, (defaults, sourced_files, versions)

    def call(
        self, name: str, matrices: list[tuple[bytes, int]], values: dict[str, Any], seed: int
    ) -> tuple[str, Any]:
        read = self.r.FloatSexpVector.from_memoryview
        inputs = [read(memoryview(content).cast("d")) for content, _ in matrices]
        for each, (_, rows) in zip(inputs, matrices, strict=True):
            each.do_slot_assign("dim", self.r.IntSexpVector([rows, len(each) // rows]))
        parameters = {key: self._to_r(value) for key, value in values.items()}
        outcome, reply = self._answer("call", name, seed, self._list(*inputs, **parameters))
        if outcome != "done":
            return outcome, reply
        return outcome, ([*reply], list(reply.names or ()))

    def _answer(self, function: str, *arguments: Any) -> tuple[str, Any]:
        (outcome,), reply = self.functions[function](*arguments)
        return outcome, reply if outcome == "done" else reply[0]

    def _list(self, /, *values: Any, **named: Any) -> Any:
        pairs = [*((None, each) for each in values), *named.items()]
        return self.functions["list"].rcall(pairs)

    def _to_r(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return self.functions["c"](*map(self._to_r, value))
        return self.r.NULL if value is None else float(value) if type(value) is int else value

    def _to_python(self, vector: Any) -> Any:
        if vector is self.r.NULL or vector.typeof == self.r.RTYPES.NILSXP:
            return None
        return vector[0] if len(vector) == 1 else tuple(vector)


def _named(vector: Any) -> dict[str, Any]:
    return dict(zip(vector.names, vector, strict=True)) if len(vector) else {}


def _exit_after(parent: int) -> None:
    # On Windows, `os.getppid` would still name a dead parent.
    while psutil.pid_exists(parent) if sys.platform == "win32" else os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def serve(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C ends.
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    # The pipes move out of the way of whatever R prints or reads.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        server = Server()
        while requests.peek():
            method, *arguments = pickle.load(requests)
            try:
                reply = getattr(server, method)(*arguments)
            except Exception as error:
                reply = "failed", str(error)
            replies.write(pickle.dumps(reply))
            replies.flush()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
