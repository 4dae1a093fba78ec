import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import depbench as db
from depbench import registry


@pytest.fixture(scope="session")
def lab():
    """The names in lab.py, which is loaded late, since only browser tests need Playwright."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("lab.py"))))


@pytest.fixture(scope="session")
def server(lab, tmp_path_factory):
    with lab.serving(tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.fixture(scope="module")
def notebook(chromium, lab, server):
    with lab.new_notebook(server, chromium) as opened:
        yield opened


@pytest.fixture(autouse=True)
def own_definitions(monkeypatch):
    registry.load_plugins()
    for catalogue in (registry.detectors, registry.scenarios, registry.tasks):
        monkeypatch.setattr(catalogue, "defined", {})


@pytest.fixture(scope="session")
def results():
    """Both tasks, an oracle, a skip, and a detector that fails where n is 20."""

    def brittle(x, y):
        if len(x) == 20:
            raise ValueError("too <b>few</b> rows")
        return float(abs(x.T @ y).sum())

    detectors = {"pearson": "pearson", "genie": "genie", "=1+1<i>": brittle, "mdl": "mdl"}
    scenarios = [
        "fading[model=[1,2],snr=[0.25,0.5,1,2],n=[20,40]]",
        "vector.linear[n=30]",
        "two_channel[n=[40,80],dim_x=8,rho=0.9,independent=1]",
    ]
    return db.Study(detectors, scenarios, trials=40).run(jobs=1, progress=False)


@pytest.fixture
def control():
    """Finds the control with a title; the one without is the detectors' chips."""

    def walk(widget):
        yield widget
        for child in getattr(widget, "children", ()):
            yield from walk(child)

    def find(panel, title):
        for each in walk(panel.widget):
            if "depbench-field" in each._dom_classes:
                *heading, found = each.children
                if [label.value for label in heading] == [title]:
                    return found
        return None

    return find


@pytest.fixture
def html_of():
    """All the HTML that a widget shows."""

    def html(widget):
        if widget.layout.display == "none":
            return ""
        own = widget.value if type(widget).__name__ == "HTML" else getattr(widget, "html", "")
        return own + "".join(map(html, getattr(widget, "children", ())))

    return lambda panel: html(panel.widget)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.delenv("DEPBENCH_STORE", raising=False)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it.
    made = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    made.run_line_magic("load_ext", "depbench")
    yield made
    InteractiveShell.clear_instance()


@pytest.fixture
def magic(shell):
    def call(line, cell=None):
        if cell is None:
            return shell.run_line_magic("depbench", line)
        return shell.run_cell_magic("depbench", line, cell)

    return call


@pytest.fixture(scope="session")
def location_plugin():
    """The source of the manual's example of a task that is not built in."""
    page = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text("utf-8")
    return next(each for each in page.split("```") if "db.Task(" in each).removeprefix("python")
