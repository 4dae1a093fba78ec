"""A peer that compiles as it is imported does so in one process only."""

import subprocess
import sys

import platformdirs
from depbench_adapters.peers import compiled_once

PEER = """
import os, pathlib, time

if not os.path.exists("compiled"):
    print("compiles", flush=True)
    time.sleep(0.5)
    pathlib.Path("compiled").touch()
"""
WORKER = """
import pathlib, platformdirs
from depbench_adapters.peers import compiled_once

platformdirs.user_cache_path = pathlib.Path
print("ready", flush=True)
input()
with compiled_once("peer"):
    import peer
"""


def test_workers_that_start_together_compile_once(tmp_path):
    (tmp_path / "peer.py").write_text(PEER)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    workers = [subprocess.Popen([sys.executable, "-c", WORKER], **pipes) for _ in range(3)]
    assert [each.stdout.readline() for each in workers] == ["ready\n"] * 3
    for each in workers:
        print(file=each.stdin, flush=True)
    assert sorted(each.communicate()[0] for each in workers) == ["", "", "compiles\n"]
    assert [each.returncode for each in workers] == [0] * 3


def test_a_folder_that_cannot_be_written_does_not_stop_the_import(tmp_path, monkeypatch):
    (blocked := tmp_path / "cache").touch()  # A file, which stops even root.
    monkeypatch.setattr(platformdirs, "user_cache_path", blocked.joinpath)
    (tmp_path / "plain_peer.py").write_text("VALUE = 3")
    monkeypatch.syspath_prepend(tmp_path)
    with compiled_once("plain_peer"):
        import plain_peer
    assert plain_peer.VALUE == 3
