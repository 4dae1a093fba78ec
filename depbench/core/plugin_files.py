"""Runs the file of a selector such as ``mine.py:rankcos``, so that every edit is seen."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from depbench.core import registry
from depbench.core.errors import InputError, describe
from depbench.core.sources import is_installed, is_ours, without_bytecode

_PREFIX = "_depbench_file_"
_folders: set[Path] = set()


def run_file(path: Path) -> dict[str, Any]:
    """The names that a file defines."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    registry.load_plugins()
    module = ModuleType(_PREFIX + path.stem)
    module.__file__ = str(path.resolve())
    module.__package__ = ".".join(each.name for each in reversed(_packages(path.resolve())))
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    try:
        with beside(vars(module)):
            exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {path}: {describe(error)}") from error
    finally:
        del sys.modules[module.__name__]
    return vars(module)


@contextmanager
def beside(namespace: Mapping[str, Any]) -> Iterator[None]:
    """Imports for a file's code find the modules in its own folder, as they are on disk now."""
    if str(namespace.get("__name__")).startswith(_PREFIX):
        file = Path(namespace["__file__"])
        # Its own folder, and the one from which its package is imported.
        for folder in (each.parent for each in (*_packages(file)[-1:], file)):
            if not is_installed(folder):
                _folders.add(folder)
            sys.path[:] = [str(folder), *(each for each in sys.path if each != str(folder))]
            sys.path_importer_cache.pop(str(folder), None)
        _forget_neighbours()
    with without_bytecode():
        yield


def _packages(file: Path) -> list[Path]:
    """The packages that hold a file, innermost first."""
    return list(takewhile(lambda folder: (folder / "__init__.py").is_file(), file.parents))


def _forget_neighbours() -> None:
    for name, module in sys.modules.copy().items():
        top, file = name.partition(".")[0], getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.endswith(".py") and not is_ours(top):
            homes = (str(folder / top) for folder in _folders if file.startswith(str(folder)))
            if any(file == f"{home}.py" or Path(file).is_relative_to(home) for home in homes):
                del sys.modules[name]
