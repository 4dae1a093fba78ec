"""The workflow's own script, run with a stand-in for the hours that the real suites take."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The workflow runs on Linux.")

WORKFLOW = Path(__file__).parents[2] / ".github" / "workflows" / "leaderboard.yml"
COMMAND = """#!/bin/sh
mkdir -p site
echo "$RUN" > "site/$2.json"
echo "$@" >> calls
exit "$STATUS"
"""


@pytest.fixture
def run(tmp_path):
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["rank"]["steps"]
    (script,) = (each["run"] for each in steps if "ACCEPT" in each.get("env", {}))
    (tmp_path / "depbench").write_text(COMMAND)
    (tmp_path / "depbench").chmod(0o755)

    def run(name, accept="", status=0):
        """Whether it compared, whether it said that it could not, and the baseline after it."""
        calls, summary, kept = (tmp_path / k for k in ("calls", "sum", "kept/baseline/order.json"))
        for each in (calls, summary):
            each.write_text("")
        env = {"RUN": name, "ACCEPT": accept, "STATUS": str(status), "GITHUB_STEP_SUMMARY": "sum"}
        env["PATH"] = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
        ran = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True)
        assert ran.returncode == status
        said = b"::warning" in ran.stdout and "order has no baseline" in summary.read_text()
        return "--baseline" in calls.read_text(), said, kept.exists() and kept.read_text().strip()

    return run


def test_the_baseline_changes_only_on_accept_and_its_absence_is_said(run):
    assert run("first") == (False, True, False)
    assert run("accepted", "true") == (False, False, "accepted")
    assert run("passes", "false") == (True, False, "accepted")
    assert run("regresses", status=3) == (True, False, "accepted")
    assert run("unfinished", "true", status=1) == (False, False, "accepted")
    assert run("newer", "true") == (False, False, "newer")


def test_an_outside_entry_joins_its_own_suite_alone(run, tmp_path):
    (tmp_path / "entries/order").mkdir(parents=True)
    (tmp_path / "entries/order/mine.py").touch()
    run("accepted", "true")
    run("compared")
    assert (tmp_path / "calls").read_text("utf-8").splitlines() == [
        f"leaderboard {suite} -o site/{suite}.html {entry}--baseline kept/baseline/{suite}.json"
        for suite, entry in [("independence", ""), ("order", "-d entries/order/mine.py:mine ")]
    ]
