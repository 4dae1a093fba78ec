"""Version 0.1.0 as a peer. It is installed from this checkout's history, over today's libraries."""

import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from measuring import Times

PEER = "depbench 0.1.0"
_COMMIT = "c58043e"
_HERE = Path(__file__).parent


def beside_release(seconds: Callable[[], float], rounds: int = 3) -> Times:
    """Call a function in new processes, under the release and under this version in turn.

    It stands at the top level of a module that both versions can import, does its own warm-up, and
    returns the seconds that its work took. Each version's best time counts.
    """
    program = f"from {seconds.__module__} import {seconds.__name__} as f; print(f())"

    def timed(released: bool) -> float:
        return float(python("-c", program, released=released).split()[-1])

    turns = [(timed(True), timed(False)) for _ in range(rounds)]
    return Times(*map(min, zip(*turns, strict=True)))


def python(*arguments: str, released: bool = False, **variables: str) -> str:
    """Run Python with these arguments and environment variables, and return what it printed."""
    path = [_installed(), _HERE] if released else [_HERE]
    environment = os.environ | variables | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    # Without bytecode every import is several times slower, for the peer and for us.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    # -P keeps a checkout in the current folder from standing in for the release.
    command = [sys.executable, "-P", *arguments]
    return subprocess.check_output(command, env=environment, encoding="utf-8")


@cache
def _installed() -> Path:
    target = Path(sys.prefix, f"depbench-{_COMMIT}")
    if not target.exists():
        with tempfile.TemporaryDirectory() as folder:
            archive, source = Path(folder, "release.tar"), Path(folder, "source")
            subprocess.check_call(["git", "archive", "-o", archive, _COMMIT], cwd=_HERE.parent)
            with tarfile.open(archive) as files:
                files.extractall(source, filter="data")
            python("-m", "pip", "install", "-q", "--no-deps", "--target", str(target), str(source))
    return target
