"""Benchmarks, tests and notebook panels for dependence detection."""

import ast
from importlib import import_module
from pathlib import Path

__version__ = "0.2.0"

# The stub lists the public names. They load on first use, so importing depbench costs nothing.
_STUB = ast.parse(Path(__file__).with_suffix(".pyi").read_bytes())
_HOMES = {k.names[0].name: k.module for k in _STUB.body if isinstance(k, ast.ImportFrom)}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if not (home := _HOMES.get(name)):
        raise AttributeError(f"module 'depbench' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(home), name)
    return value


def __dir__() -> list[str]:
    return __all__
