"""Imports the user's own modules from their source, never from cached bytecode.

Python takes bytecode to be current if the source has the same size and the same time to the
second, which hides an edit such as ``K = 1`` to ``K = 2`` that a script makes.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

_OURS = ("depbench", "depbench_adapters", "depbench_datasets")
_STDLIB = Path(os.__file__).parent


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in _OURS


def is_installed(file: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & {*file.parts}) or _STDLIB in file.parents


@contextmanager
def without_bytecode() -> Iterator[None]:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder := _Finder())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and type(loader := spec.loader) is SourceFileLoader:
            stable = is_ours(name) or is_installed(Path(loader.path))
            spec.loader = loader if stable else _Loader(name, loader.path)
        return spec


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)
