"""Drives a real Jupyter server, for the browser tests and for the benchmark of redraws."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import nbformat
from playwright.sync_api import expect

PATIENCE = 120  # Seconds for any one condition: a loaded machine may have to compile first.
KERNEL_IDLE = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
    return kernel?.connectionStatus === "connected" && kernel.status === "idle";
}"""


class Server(NamedTuple):
    folder: Path
    port: int
    token: str

    def address(self, path):
        return f"http://127.0.0.1:{self.port}/{path}?reset&token={self.token}"

    def write(self, *sources):
        """Make a notebook of these cells, and return its name."""
        name = f"{uuid.uuid4().hex[:8]}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [*map(nbformat.v4.new_code_cell, sources)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), self.folder / name)
        return name


class Notebook:
    """An open notebook, to which a test adds cells."""

    def __init__(self, page, server, name, front_end="lab/tree"):
        self.page, self.path = page, server.folder / name
        self._address = server.address(f"{front_end}/{name}")

    def open(self, *, kernel=True):
        self.page.goto(self._address)
        self.page.locator(".jp-Cell").first.wait_for()
        if kernel:
            self.page.wait_for_function(KERNEL_IDLE)
        return self

    def save(self):
        """Save, and return the file's contents."""
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        return nbformat.read(self.path, 4)

    def shut_down(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    def run(self, source):
        """Run a new cell at the end, and return its locator."""
        index = self.page.evaluate("jupyterapp.shell.currentWidget.content.widgets.length")
        self.command("notebook:insert-cell-below", index - 1)
        cell = self.page.locator(".jp-Cell").nth(index)
        self.rerun(cell, source)
        return cell

    def rerun(self, cell, source):
        index = cell.evaluate("cell => Number(cell.dataset.windowedListIndex)")
        self.page.evaluate(
            """([index, source]) => jupyterapp.shell.currentWidget.content.widgets[index]
                .model.sharedModel.setSource(source)""",
            [index, source],
        )
        self.command("notebook:run-cell", index)

    def command(self, name, index):
        self.page.evaluate(
            """([name, index]) => {
                jupyterapp.shell.currentWidget.content.activeCellIndex = index;
                jupyterapp.commands.execute(name);
            }""",
            [name, index],
        )

    def shown(self, cell, selector):
        """Wait for part of a cell's output. A traceback fails at once, with its text."""
        # A slow or cold machine also writes notices there, such as that it is compiling.
        printed = cell.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
        failure = printed.filter(has_text=re.compile("Traceback|UsageError"))
        cell.locator(selector).or_(failure).first.wait_for()
        assert not failure.count(), failure.first.inner_text()
        return cell.locator(selector)

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "the condition never held"
            self.page.wait_for_timeout(100)

    def pictures(self, cell):
        """Those that saving the notebook would keep of a cell."""
        outputs = cell.evaluate(
            """cell => jupyterapp.shell.currentWidget.content
                .widgets[cell.dataset.windowedListIndex].model.outputs.toJSON()"""
        )
        return [
            each["data"]["image/png"] for each in outputs if "image/png" in each.get("data", ())
        ]


@contextmanager
def serving(home):
    """A server of our own on 127.0.0.1, with JupyterLab, Notebook 7 and Voila."""
    folders = {name: home / name for name in ("config", "data", "runtime", "work")}
    for folder in folders.values():
        folder.mkdir()
    settings = {
        "apputils-extension/notification": {"fetchNews": "false"},
        "notebook-extension/tracker": {"windowingMode": "none"},
    }
    for name, values in settings.items():
        path = folders["config"] / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    environment = os.environ | {
        **{
            f"JUPYTER_{name.upper()}_DIR": str(folders[name])
            for name in ("config", "data", "runtime")
        },
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_TOKEN": (token := secrets.token_hex(16)),
        "DEPBENCH_STORE": str(home / "store"),
    }
    arguments = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--JupyterNotebookApp.expose_app_in_browser=True",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
        "--ServerApp.jpserver_extensions=notebook=True",
        "--ServerApp.jpserver_extensions=voila.server_extension=True",
    ]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *arguments],
            cwd=folders["work"],
            env=environment,
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while not (port := _listening(folders["runtime"])):
            assert server.poll() is None, (home / "log").read_text()
            assert time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.1)
        yield Server(folders["work"], port, token)
    finally:
        server.terminate()
        server.wait(PATIENCE)


def _listening(runtime):
    """The server's port, once it answers there: it writes the number down before it listens."""
    with suppress(StopIteration, ValueError, OSError):
        port = json.loads(next(runtime.glob("*.json")).read_text())["port"]
        with socket.create_connection(("127.0.0.1", port)):
            return port
    return None


@contextmanager
def new_page(chromium, width=1500, height=1300):
    context = chromium.new_context(
        viewport={"width": width, "height": height},
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(PATIENCE * 1000)
    expect.set_options(timeout=PATIENCE * 1000)
    try:
        yield context.new_page()
    finally:
        context.close()


@contextmanager
def new_notebook(server, chromium, front_end="lab/tree"):
    """A notebook that has loaded depbench. The front end "notebooks" is Notebook 7."""
    name = server.write("import depbench as db\n%load_ext depbench")
    with new_page(chromium) as page:
        opened = Notebook(page, server, name, front_end).open()
        opened.command("notebook:run-cell", 0)
        yield opened
        opened.shut_down()
