"""What a notebook keeps of a panel, and what a shell without widgets shows."""

import base64
import io

import matplotlib.image
import nbformat
import numpy as np
import pytest
from IPython.display import display
from IPython.utils.capture import capture_output
from nbclient import NotebookClient
from nbconvert import HTMLExporter

from depbench.jupyter import markup

WIDGET = "application/vnd.jupyter.widget-view+json"
CELLS = [
    """import depbench as db
study = db.Study(["pearson", "spearman"], "fading[model=[1,2],snr=[0.3,1,3],n=20]", 20)
live = db.live(study, jobs=1)
live""",
    "panel = live.wait().panel()\ndisplay(panel)\ndisplay(panel)",
    "panel.choose(model=2, detectors='pearson');",
    "import base64\nprint(base64.b64encode(panel.figure.to_bytes('png', dpi=130)).decode())",
]


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    """The notebook as a real kernel leaves it."""
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS)])
    folder = tmp_path_factory.mktemp("saved")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder))
        return NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()


def pixels(data):
    return matplotlib.image.imread(io.BytesIO(base64.b64decode(data["image/png"])))


def test_a_live_run_is_shown_once_and_saved_as_it_ended(executed):
    widget, picture = (each.data for each in executed.cells[0].outputs)
    assert {**widget, WIDGET: None} == {WIDGET: None, "text/plain": ""}
    assert WIDGET not in picture
    assert "Computed 480 samples" in picture["text/html"]
    assert 'alt="fading. model = 1 · 20 trials"' in picture["text/html"]


def test_each_display_keeps_the_figure_that_a_later_cell_chose(executed):
    last = executed.cells[-1].outputs[0].text.strip()
    pictures = [each.data.get("image/png") for each in executed.cells[1].outputs]
    assert pictures == [None, last, None, last]


@pytest.mark.parametrize("widget_state", [True, False])
def test_nbconvert_writes_each_figure_once(executed, widget_state):
    notebook = nbformat.from_dict(
        {**executed, "metadata": executed.metadata if widget_state else {}}
    )
    html, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    assert html.count('src="data:image/png') == 3
    assert html.count('alt="fading. model = 2 · 20 trials"') == 2


def test_plain_ipython_gets_the_picture_of_every_figure_on_screen(shell, results):
    panel = results.panel()
    with capture_output() as shown:
        display(panel)
        panel._canvas._handle_custom_msg({"click": panel.figure.targets[2].click}, [])
        display(panel)
    alone, both = (each.data for each in shown.outputs)
    assert [each["text/html"].count("<img") for each in (alone, both)] == [1, 2]
    assert np.array_equal(pixels(both)[: len(pixels(alone))], pixels(alone))
    assert pixels(both)[len(pixels(alone)) :].min() < 0.5
    assert "fading: 20 rows" in both["text/plain"]


def test_a_saved_table_is_cut_short_and_invites_no_click():
    rows = [[f"row\n{each}"] for each in range(50)]
    table = markup.table(["name"], rows, clicks=[{"a": 1}] * 50)
    saved = markup.at_rest(table + markup.advice("Click one.") + markup.note("Kept.") + table)
    assert [saved.count(each) for each in ("row\n39", "row\n40", "…", "Kept.")] == [2, 0, 2, 1]
    assert "click" not in saved.lower()


@pytest.mark.slow
def test_the_builder_and_the_magics_are_saved_with_their_results(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("DEPBENCH_STORE", raising=False)
    study = "-d pearson -s fading[n=20] --trials 20 -j 1"
    cells = [
        "%load_ext depbench\nimport depbench as db\n"
        "builder = db.builder(db.Study('pearson', 'fading[n=20]', 20), jobs=1)\nbuilder",
        "builder.run()\nresults = builder.wait()",
        f"%%depbench {study} --wait\ndef mine(x, y): return abs(x.T @ y).item()",
        f"%depbench run {study}",
        "%depbench leaderboard results",
        "%depbench show results",
        "%depbench show fading",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    pictures = [
        [each.data for each in cell.outputs if "image/png" in each.get("data", ())]
        for cell in notebook.cells
    ]
    assert [*map(len, pictures)] == [1, 0, 1, 1, 1, 1, 1]
    built, own = (pictures[each][0]["text/html"] for each in (0, 2))
    assert built.count("<img") == 2  # The preview and the scores.
    assert "study = db.Study(" in built
    assert "Computed 40 samples for pearson" in built
    assert "Computed 40 samples for mine" in own
