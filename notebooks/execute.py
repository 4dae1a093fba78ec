"""Execute notebooks, by default all of these, and save them with small pictures."""

import base64
import io
import re
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

from depbench.support.atomic_write import replacing

NOTEBOOKS = sorted(Path(__file__).parent.glob("*.ipynb"))
_WIDGET = "application/vnd.jupyter.widget-view+json"


def execute(notebook: nbformat.NotebookNode) -> None:
    """Run in an empty folder, and keep only what reads without a kernel."""
    options = {"timeout": 900, "record_timing": False}
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
    notebook.metadata.pop("widgets", None)  # nbclient needs their state to run a progress bar.
    notebook.metadata.language_info = {"name": "python"}
    for cell in (each for each in notebook.cells if each.cell_type == "code"):
        cell.outputs = [each for each in cell.outputs if _is_kept(each)]
        for data in (each.data for each in cell.outputs if "data" in each):
            if "image/png" in data:
                data["image/png"] = _smaller(data["image/png"])
                data.pop("text/html", None)  # It holds the same pictures once more.
            elif html := data.get("text/html"):
                inline = '(?<=image/png;base64,)[^"]+'
                data["text/html"] = re.sub(inline, lambda found: _smaller(found[0]), html)


def _is_kept(output: nbformat.NotebookNode) -> bool:
    """Widgets need a kernel, and a progress bar leaves a blank or writes to standard error."""
    data = output.get("data", {})
    return output.get("name") != "stderr" and _WIDGET not in data and data.get("text/plain") != ""


def _smaller(picture: str) -> str:
    image, buffer = Image.open(io.BytesIO(base64.b64decode(picture))), io.BytesIO()
    image.convert("RGB").quantize(dither=Image.Dither.NONE).save(buffer, "png", optimize=True)
    return base64.b64encode(buffer.getvalue()).decode()


if __name__ == "__main__":
    for path in [*map(Path, sys.argv[1:])] or NOTEBOOKS:
        started, contents = time.monotonic(), nbformat.read(path, 4)
        execute(contents)
        with replacing(path) as temporary:
            nbformat.write(contents, temporary)
        print(f"{path.name}: {time.monotonic() - started:.0f} s", flush=True)
