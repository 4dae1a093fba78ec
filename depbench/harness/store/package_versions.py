"""The versions of installed code: Python, the packages, and each module of depbench."""

import hashlib
import importlib.metadata
import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from depbench.registry.user_modules import is_installed, is_ours, module_path

_INERT_FOLDERS = {"cli", "harness", "jupyter", "results", "views", "workflows"}
"""The parts of depbench on which no statistic depends."""
_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*|.*))", re.MULTILINE)
"""An import as our formatter writes it. Parsing each module would slow every run by 0.3 s."""


def versions(modules: Iterable[str]) -> dict[str, str]:
    """The version or digest of these installed modules and of all that they use.

    The keys, such as "the package numpy", are fit to tell the user what has changed. Our own
    modules are followed file by file, so that an upgrade reruns only what it touched.
    """
    found, used = {"Python": sys.version.split()[0]}, set(modules)
    if "depbench" in used:  # It can reach any detector or scenario by its name.
        used |= {k for k in _our_files("depbench") if _INERT_FOLDERS.isdisjoint(k.split("."))}
    used = _reachable(used, lambda module: _read(module)[1])
    found |= {f"the module {each}": _read(each)[0] for each in used if _read(each)[0]}
    folders = (each for each in map(str, sys.path) if is_installed(each) and os.path.isdir(each))
    installs = tuple((each, os.stat(each).st_mtime_ns) for each in folders)
    for top in {each.partition(".")[0] for each in used} - sys.stdlib_module_names:
        found |= {} if is_ours(top) else _package_versions(top, installs)
    return dict(sorted(found.items()))


def digest(content: bytes | str) -> str:
    data = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
    return hashlib.sha256(data).hexdigest()[:24]


def _reachable(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found, new = set[str](), set(starts)
    while new:
        found |= new
        new = {each for name in new for each in neighbours(name)} - found
    return found


@cache
def _our_files(package: str) -> dict[str, Path]:
    """The file of each module in one of our packages."""
    folder = Path(module_path(package)).parent
    files = {".".join(each.relative_to(folder.parent).parts): each for each in folder.rglob("*.py")}
    return {re.sub(r"(\.__init__)?\.py$", "", name): file for name, file in files.items()}


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """The digest of a module of ours, and the dotted names that it imports, modules or not."""
    if module == "depbench":  # Our plugins import it for its decorators.
        return "", ["depbench.registry.decorators"]
    if not (file := is_ours(module) and _our_files(module.partition(".")[0]).get(module)):
        return "", []
    source, names = file.read_text("utf-8"), []
    for whole, parent, members in _IMPORT.findall(source):
        names += [whole or parent, *(f"{parent}.{k}" for k in re.findall(r"\w+", members))]
    return digest(source), names


@cache
def _package_versions(package: str, installs: object) -> dict[str, str]:
    """The versions of the distributions that provide a package, and of all that they require.

    They are read anew when ``installs`` changes, as it does with ``%pip install`` in a notebook.
    """
    read = partial(_distribution, installs=installs)
    starts = [package] if read(package)[0] else _providers(installs).get(package, [])
    names = _reachable(map(_normalised, starts), lambda name: read(name)[1])
    return {f"the package {name}": read(name)[0] for name in names if read(name)[0]}


_providers = cache(lambda installs: importlib.metadata.packages_distributions())


@cache
def _distribution(name: str, installs: object) -> tuple[str, list[str]]:
    """A distribution's version, which a reinstall of edited code changes, and its requirements."""
    try:
        distribution = importlib.metadata.distribution(name)
    except importlib.metadata.PackageNotFoundError:
        return "", []
    # Scripts, bytecode and the installer's notes differ from one machine to the next.
    record = (distribution.read_text("RECORD") or "").splitlines()
    files = sorted(f for f in record if "sha256=" in f and f[0] != "." and ".dist-info/" not in f)
    needed = [each for each in distribution.requires or () if "extra" not in each.partition(";")[2]]
    if distribution.entry_points.select(group="depbench"):  # Plugins need not list it.
        needed.append("depbench")
    return f"{distribution.version} {digest(' '.join(files))}", [*map(_normalised, needed)]


def _normalised(requirement: str) -> str:
    """The distribution that a requirement names: ``scikit-learn`` for ``Scikit_Learn>=1``."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()
