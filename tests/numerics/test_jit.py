import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import depbench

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


def test_compiling_is_announced_once_and_reading_the_cache_is_not(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    command = [sys.executable, "caller.py"]
    first, second = (subprocess.run(command, cwd=tmp_path, capture_output=True) for _ in range(2))
    assert first.stderr.splitlines() == [b"Compiling, which takes a few seconds the first time."]
    assert second.stderr == b""


@pytest.mark.skipif(os.name != "posix", reason="Needs POSIX permissions.")
def test_a_read_only_install_works_with_a_read_only_home_and_working_folder(tmp_path):
    # Root would ignore the permissions, unless it gives up that power.
    humble = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    if humble and not shutil.which("setpriv"):
        pytest.skip("Running as root, without setpriv.")
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(depbench.__file__).parent, tmp_path / "depbench", ignore=caches)
    for path in (before := {tmp_path, *tmp_path.rglob("*")}):
        path.chmod(0o555)
    code = "import depbench as db; print(db.statistic([1, 2, 3, 4], [1, 3, 2, 9], 'spearman'))"
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    done = subprocess.run(
        [*humble, sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True
    )
    assert float(done.stdout) == pytest.approx(0.8)
    assert b"until NUMBA_CACHE_DIR names a writable folder" in done.stderr
    assert {tmp_path, *tmp_path.rglob("*")} == before


def test_the_cache_does_not_depend_on_the_order_of_a_set_of_options(tmp_path):
    flags = "@kernel(fastmath={'reassoc', 'contract', 'nsz', 'arcp', 'nnan'})"
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1).replace("@kernel", flags))
    command, environments = [sys.executable, "caller.py"], ({"PYTHONHASHSEED": s} for s in "123")
    runs = [
        subprocess.check_output(command, cwd=tmp_path, env=os.environ | e) for e in environments
    ]
    assert [each.split()[1] for each in runs] == [b"0", b"1", b"1"]


def test_the_cache_is_used_until_a_kernel_in_another_file_is_edited(tmp_path):
    def answer_and_hits(addend):
        (tmp_path / "callee.py").write_text(CALLEE.format(addend))
        command = [sys.executable, "-B", "caller.py"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert answer_and_hits(1) == ["2", "0"]
    assert answer_and_hits(1) == ["2", "1"]
    assert answer_and_hits(5) == ["6", "0"]


@pytest.mark.parametrize(
    ("constant", "expression"),
    [
        ("{}", "STEP"),
        ("{}", "constants.STEP"),
        ("(0, {})", "STEP[1]"),
        ("np.full(2000, {}) * (np.arange(2000) == 999)", "STEP[999]"),
        ("{}", "[STEP for _ in range(1)][0]"),
    ],
)
def test_an_edit_to_a_constant_in_a_third_file_is_seen(tmp_path, constant, expression):
    imports = "import constants\nfrom constants import STEP"
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(imports + CALLEE.format(expression))
    for step in 1, 5:
        source = f"import numpy as np\nSTEP = {constant.format(step)}"
        (tmp_path / "constants.py").write_text(source)
        printed = subprocess.check_output([sys.executable, "-B", "caller.py"], cwd=tmp_path)
        assert int(printed.split()[0]) == 1 + step


def test_a_cache_file_that_cannot_be_read_does_no_harm(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    subprocess.run([sys.executable, "caller.py"], cwd=tmp_path, check=True)
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()  # Unlike permissions, this stops root too.
    done = subprocess.run([sys.executable, "caller.py"], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"2", b"0"]
    assert b"NUMBA_CACHE_DIR" in done.stderr


def test_listing_the_detectors_does_not_import_numba():
    code = "import sys, depbench.detectors as d; d.depbench_detectors(); print(*sys.modules)"
    assert b"numba" not in subprocess.check_output([sys.executable, "-c", code]).split()


@pytest.mark.slow
def test_a_first_run_agrees_with_later_ones_but_for_rounding(tmp_path):
    code = (
        "import depbench as db, numpy as np\n"
        "for x, y in np.random.default_rng(0).standard_t(2, (20, 2, 700)):\n"
        "    print(db.statistic(x, x + y, 'ccit[n_z=8,alpha=0.5]'))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
        for _ in range(2)
    )
    assert (b"Compiling" in first.stderr, second.stderr) == (True, b"")
    fresh, cached = (list(map(float, each.stdout.split())) for each in (first, second))
    assert len(fresh) == 20
    assert fresh == pytest.approx(cached, rel=1e-12)
