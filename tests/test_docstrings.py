"""Every public function and class explains its parameters and its result, with an example.

``python tests/test_docstrings.py [NAME ...]`` runs the examples, or only those of some names.
"""

import doctest
import inspect
import os
import re
import runpy
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import depbench_datasets
import numpy as np
import pandas as pd
import pytest

import depbench as db

ROOT = Path(__file__).parent.parent
API = runpy.run_path(str(ROOT / "docs" / "site" / "public_api.py"))
sections, described, public_members = API["sections"], API["described"], API["public_members"]
PUBLIC = API["public_objects"]()


def methods(owner):
    return {name: each for name, each in public_members(owner).items() if callable(each)}


def example_code(documented):
    return "".join(k.source for k in doctest.DocTestParser().get_examples(documented.__doc__ or ""))


def omissions(documented):
    """What the docstring of a function or a class fails to say, apart from an example."""
    parsed = sections(documented)
    if not any(parsed["Summary"]):
        yield "a summary"
    for name, text in described(documented, "Parameters", "Attributes").items():
        if not text:
            yield f"a description of {name}"
    if inspect.isclass(documented) and (
        API["is_made_by_depbench"](documented) or issubclass(documented, Exception)
    ):
        return
    signature, listed = inspect.signature(documented), described(documented, "Parameters")
    has_keywords = False
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            has_keywords = True
            if listed.keys() - signature.parameters.keys():  # They are listed one by one.
                continue
        if name not in (*listed, "self"):
            yield f"the parameter {name}"
    if not has_keywords:
        yield from (f"to drop {name}" for name in listed.keys() - signature.parameters.keys())
    returns = not inspect.isclass(documented) and signature.return_annotation is not None
    if returns and not any(each.desc for each in parsed["Returns"]):
        yield "Returns, with a description"


@pytest.mark.parametrize("path", PUBLIC)
def test_the_docstring_is_complete(path):
    documented = PUBLIC[path]
    needs = [*omissions(documented), *["an example"] * (not example_code(documented))]
    for name, member in public_members(documented).items():
        if not callable(member):
            needs += [f"{name}: a docstring"] * (not member.__doc__)
            continue
        needs += [f"{name}: {each}" for each in omissions(member)]
        if f".{name}(" not in example_code(member) + example_code(documented):
            needs.append(f"{name}: an example, or a call in that of its class")
    assert needs == []


def test_every_class_that_is_returned_is_public_too():
    sources = (each.read_text("utf-8") for each in (ROOT / "depbench").rglob("*.py"))
    ours = {name for source in sources for name in re.findall(r"^class (\w+)", source, re.M)}
    functions = (k for path in PUBLIC for k in (PUBLIC[path], *methods(PUBLIC[path]).values()))
    returned = " ".join(str(getattr(k, "__annotations__", {}).get("return")) for k in functions)
    assert {*re.findall(r"\w+", returned)} & ours <= {each.__name__ for each in PUBLIC.values()}


@pytest.mark.slow
def test_the_examples_print_what_they_show():
    # They register detectors and start an IPython shell, so they get a process of their own.
    ran = subprocess.run([sys.executable, __file__], capture_output=True, errors="replace")
    assert ran.returncode == 0, ran.stdout + ran.stderr


def failed_examples(path):
    """Run the examples of one public name in an empty folder, and count those that fail."""
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    imported = {"db": db, "np": np, "pd": pd, "depbench_datasets": depbench_datasets}
    with TemporaryDirectory() as folder, chdir(folder):
        for each in (PUBLIC[path], *methods(PUBLIC[path]).values()):
            names = imported | {"__name__": "__main__"}
            runner.run(doctest.DocTestParser().get_doctest(each.__doc__, names, path, None, 0))
    return runner.failures


if __name__ == "__main__":
    by_name = {each.__name__: path for path, each in PUBLIC.items()}
    profile = TemporaryDirectory(ignore_cleanup_errors=True)  # IPython writes there until the exit.
    os.environ["IPYTHONDIR"] = profile.name
    # Once a shell has started, panels print themselves.
    every = sorted(PUBLIC, key=lambda path: "InteractiveShell" in PUBLIC[path].__doc__)
    sys.exit(any([*map(failed_examples, [by_name[k] for k in sys.argv[1:]] or every)]))
