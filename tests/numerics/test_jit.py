import subprocess
import sys

CALLER = """
from depbench.numerics.jit import kernel
from callee import inner

@kernel
def outer(value):
    return inner(value)

print(outer(1), sum(outer.dispatcher.stats.cache_hits.values()))
"""
CALLEE = """
from depbench.numerics.jit import kernel

@kernel
def inner(value):
    return value + {}
"""


def test_the_cache_is_used_until_a_kernel_in_another_file_is_edited(tmp_path):
    def answer_and_hits(addend):
        (tmp_path / "callee.py").write_text(CALLEE.format(addend))
        command = [sys.executable, "-B", "caller.py"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert answer_and_hits(1) == ["2", "0"]
    assert answer_and_hits(1) == ["2", "1"]
    assert answer_and_hits(5) == ["6", "0"]
