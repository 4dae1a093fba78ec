"""What Windows and macOS do otherwise, as far as another system can imitate it."""

import ast
import os
import shlex
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import depbench
from depbench.core.selectors import file_of, parse
from depbench.harness.workers import keeper
from depbench.registry.r import server
from depbench.support.atomic_write import replacing
from depbench.support.terminal import command_line

SLEEPING = [sys.executable, "-ISc", "import os; print(os.getpid(), flush=True); input()"]
AS_ON_WINDOWS = """
import os, pathlib, psutil, runpy, subprocess, sys
sys.platform, os.getppid, os.killpg, os.wait = "win32", None, None, None
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def test_a_worker_ends_with_its_caller_where_it_cannot_ask_for_its_parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(SLEEPING, **pipes) as caller:
        arguments = keeper.__file__, str(caller.pid), "", *SLEEPING
        with subprocess.Popen([sys.executable, "-c", AS_ON_WINDOWS, *arguments], **pipes) as kept:
            worker = psutil.Process(int(kept.stdout.readline()))
            with pytest.raises(subprocess.TimeoutExpired):
                kept.wait(0.5)
            caller.kill()
            kept.wait(60)
            assert not worker.is_running()


def test_the_program_that_holds_r_ends_with_its_caller_there_too():
    with subprocess.Popen(SLEEPING, stdin=subprocess.PIPE) as caller:
        command = [sys.executable, "-c", AS_ON_WINDOWS, server.__file__, str(caller.pid)]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as holder:
            with pytest.raises(subprocess.TimeoutExpired):
                holder.wait(0.5)
            caller.kill()
            caller.wait()
            assert holder.wait(60) == 0


def test_a_detector_is_named_by_a_path_with_a_drive():
    name, settings = parse(r"C:\Ann's work\new\mine.py:f[k=2]")
    assert (file_of(name), settings) == (r"C:\Ann's work\new\mine.py", {"k": 2})


def test_a_file_is_replaced_once_another_program_has_closed_it(tmp_path, monkeypatch):
    def refuse(source, target):
        monkeypatch.undo()
        raise PermissionError(13, "The file is being used by another process", source)

    monkeypatch.setattr(os, "replace", refuse)
    with replacing(tmp_path / "out") as temporary:
        temporary.write_bytes(b"new")
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == {"out": b"new"}


def test_commands_are_quoted_as_cmd_needs():
    words = "depbench", "-s", "fading[n=[20,40]]", r"C:\Ann's work\mine.py:f"
    assert command_line(words) == r'''depbench -s "fading[n=[20,40]]" "C:\Ann's work\mine.py:f"'''


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sh.")
@given(st.lists(st.text("a \\\"'$`!*[]~#;\n"), min_size=1, max_size=5))
def test_sh_reads_the_words_that_were_quoted(words):
    printed = subprocess.check_output(["sh", "-c", command_line(["printf", r"%s\0", *words])])
    assert printed.decode().split("\0")[:-1] == words == shlex.split(command_line(words))


def test_a_script_can_print_a_result_into_a_file_in_cp1252():
    """Only the command may choose the encoding of its output."""
    for file in Path(depbench.__file__).with_name("inference").rglob("*.py"):
        nodes = [*ast.walk(ast.parse(file.read_bytes()))]
        docstrings = {each.value for each in nodes if isinstance(each, ast.Expr)}
        for each in {each for each in nodes if isinstance(each, ast.Constant)} - docstrings:
            str(each.value).encode("cp1252")
