import json
import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "notebooks" / "execute.py"))
each_notebook = pytest.mark.parametrize("path", SCRIPT["NOTEBOOKS"], ids=lambda path: path.stem)


def pictures(notebook):
    """How many each code cell shows."""
    cells = (each for each in notebook.cells if each.cell_type == "code")
    return [sum("image/png" in json.dumps(output) for output in each.outputs) for each in cells]


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_at_few_trials_and_draws_all_its_pictures(
    path, monkeypatch, tmp_path, request
):
    if ".R:" in path.read_text("utf-8") and find_spec("rpy2"):
        request.getfixturevalue("r")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("DEPBENCH_STORE", raising=False)
    notebook = nbformat.read(path, 4)
    saved = pictures(notebook)
    needs_scores = re.search(r"\.(compare|by_scenario)\(", path.read_text("utf-8"))
    trials = 19 if needs_scores else 2  # 19 are the fewest for a level of 0.05.
    for cell in notebook.cells:
        cell.source = re.sub(r"(trials=|--trials )\d+", rf"\g<1>{trials}", cell.source)
    SCRIPT["execute"](notebook)
    assert pictures(notebook) == saved


@each_notebook
def test_a_notebook_is_saved_small_with_pictures_and_uses_public_names(path):
    text = path.read_text("utf-8")
    assert sum(pictures(nbformat.reads(text, 4))) >= 2
    assert len(text) < 500_000
    assert not re.search(
        r'jupyter\.widget|"stderr"|site-packages|/tmp/|(from|import) depbench\.', text
    )
