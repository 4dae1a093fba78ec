"""``depbench new-plugin``."""

import re
import unicodedata
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated

from typer import Argument

from depbench import registry
from depbench.core.errors import InputError
from depbench.outputs import check_outputs, write_output
from depbench.support.terminal import command_line
from depbench.workflows.printing import JsonFlag, print_json

_TEMPLATES = Path(__file__).parents[1] / "template"
_FILES = {
    "pyproject": "pyproject.toml",
    "readme": "README.md",
    "module": "depbench_$name/__init__.py",
    "suite": "depbench_$name/$name.toml",
    "tests": "tests/test_$name.py",
}
_LONGEST_NAME = 60


def command(
    folder: Annotated[
        Path, Argument(help="The folder to create. The detector is named after it.", metavar="NAME")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Write a plugin package with a detector, a scenario, a suite and tests."""
    folder = folder.expanduser()
    name = _free_name(folder.resolve().name)
    files = {key: folder / Template(each).substitute(name=name) for key, each in _FILES.items()}
    if folder.is_dir() and any(folder.iterdir()) and not files["module"].exists():
        raise InputError(f"{folder} exists and is not an empty folder. Choose another name.")
    texts = {
        file: Template((_TEMPLATES / f"{key}.txt").read_text("utf-8")).substitute(name=name)
        for key, file in files.items()
    }

    def is_unedited(file: Path) -> bool:
        return file.read_text("utf-8", "replace") == texts[file]

    check_outputs(*texts, signed=is_unedited)
    for file, text in texts.items():
        write_output(file, partial(Path.write_text, data=text, encoding="utf-8"), is_unedited)
    if as_json:
        print_json({"name": name, "folder": str(folder), "files": list(map(str, files.values()))})
        return
    # An absolute path, since pip would take a bare name for a package on PyPI.
    install = command_line(["pip", "install", "-e", str(folder.resolve())])
    print(f"Your detector is in {files['module']}. Next:\n")
    print(f"    {install}\n    depbench check {name}\n    depbench run {name}")


def _free_name(given: str) -> str:
    """Turn a folder's name into one that is valid for a detector and a package, and is unused."""
    letters = unicodedata.normalize("NFKD", given.casefold()).encode("ascii", "ignore").decode()
    name = "_".join(re.findall("[a-z0-9]+", letters)).removeprefix("depbench_")
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(
            f"Cannot name a package after {given!r}. Use 1 to {_LONGEST_NAME} Latin letters or "
            "digits, as in my-detector."
        )
    taken = {*registry.detectors.entries(), *registry.suites.entries()}
    if name in taken or f"{name}.wave" in registry.scenarios.entries():
        raise InputError(f"A detector, scenario or suite already has the name {name!r}.")
    if find_spec(f"depbench_{name}"):
        raise InputError(f"The module depbench_{name} already exists. Choose another name.")
    return name
