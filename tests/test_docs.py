"""The examples in the README and the docs run, and their links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

import depbench as db

ROOT = Path(__file__).parent.parent
README, CHANGELOG = ROOT / "README.md", ROOT / "CHANGELOG.md"
PAGES = [README, CHANGELOG, *sorted((ROOT / "docs").rglob("*.md"))]
FIRST_STEPS = [README, *(ROOT / "docs" / "start").glob("*.md")]
RUN_AS_A_NOTEBOOK = ROOT / "docs" / "simulation-section.md"
SETS_UP = ("pip install", "make ")  # .ci/run and .ci/install-check do these.


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def name(page):
    return page.relative_to(ROOT).as_posix()


def run(command, folder, **options):
    ran = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", **options)
    assert ran.returncode == 0, f"{command}\n{ran.stdout}\n{ran.stderr}"
    return ran.stdout


def run_python(page, folder):
    """A block that starts with a comment such as ``# mine.py`` is a file for the reader to save."""
    script = []
    for language in "toml", "python":
        for block in blocks(page, language):
            if file := re.match(r"# (\w+\.(py|toml))\n", block):
                (folder / file[1]).write_text(block, "utf-8")
            elif language == "python":
                script.append(block)
    (folder / "page.py").write_text("\n".join(script), "utf-8")
    run([sys.executable, "page.py"], folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [k for k in PAGES if blocks(k, "python") and k not in (RUN_AS_A_NOTEBOOK, *FIRST_STEPS)],
    ids=name,
)
def test_the_python_examples_run_in_order(page, tmp_path):
    run_python(page, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="The commands are written for a POSIX shell.")
@pytest.mark.parametrize("page", sorted(FIRST_STEPS), ids=name)
def test_the_first_steps_run_and_print_what_the_page_shows(page, tmp_path):
    shutil.copytree(ROOT / "datasets", tmp_path / "datasets")  # The README starts in a checkout.
    run_python(page, tmp_path)
    env = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    lines = "".join(blocks(page, "sh")).splitlines()
    printed = [run(k, tmp_path, shell=True, env=env) for k in lines if not k.startswith(SETS_UP)]
    assert printed
    for shown in "".join(blocks(page, "text")).splitlines():
        assert shown in "".join(printed)


def test_the_simulation_section_is_the_notebooks_script_and_has_at_most_20_lines():
    notebook = json.loads((ROOT / "notebooks" / "7-simulation-section.ipynb").read_text("utf-8"))
    script = next("".join(k["source"]) for k in notebook["cells"] if k["cell_type"] == "code")
    assert blocks(RUN_AS_A_NOTEBOOK, "python") == [script + "\n"]
    assert len(script.splitlines()) <= 20


def test_every_link_leads_to_a_file():
    broken = [
        (name(page), target)
        for page in PAGES
        for target in re.findall(
            r"\]\((?!https?:)([\w./-]+)(?:#[\w-]*)?\)", page.read_text("utf-8")
        )
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_the_changelog_and_the_citation_give_the_version():
    assert f"\n## {db.__version__}\n" in CHANGELOG.read_text("utf-8")
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == db.__version__


def test_every_place_for_a_measured_table_holds_one():
    empty = r"<!-- measured: (\S+) -->\s*<!-- end -->"
    assert [each for page in PAGES for each in re.findall(empty, page.read_text("utf-8"))] == []
