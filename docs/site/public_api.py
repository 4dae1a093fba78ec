"""What counts as public. The site documents it, and tests/test_docstrings.py holds it to that."""

import inspect
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from numpydoc.docscrape import NumpyDocString

_MODULES = "depbench", "depbench.conformance", "depbench.tables"
_OTHERS = "depbench_datasets.path", "depbench_adapters.causal_learn.ci_test"
_RETURNED = (
    "depbench.core.null_scheme.NullScheme",
    "depbench.harness.run.Run",
    "depbench.inference.conditional.result.ConditionalResult",
    "depbench.inference.independence_result.IndependenceResult",
    "depbench.inference.order.OrderResult",
    "depbench.jupyter.builder.BuilderPanel",
    "depbench.jupyter.comparison.ComparisonPanel",
    "depbench.jupyter.explorer.ExplorerPanel",
    "depbench.jupyter.live.LivePanel",
    "depbench.results.comparison.Comparison",
    "depbench.views.drawing.chart.Chart",
)
"""Users get these from a function, and never import them."""
_DECLARATIONS = "Null", "ReadOptions", "Score", "Task", "Truth"
"""Users make these and hand them over. Only depbench calls their methods."""


def public_objects() -> dict[str, Any]:
    """Every public function and class, by the path from which it is imported."""
    exported = (f"{module}.{name}" for module in _MODULES for name in import_module(module).__all__)
    return {path: resolve_name(path) for path in (*exported, *_OTHERS, *_RETURNED)}


def sections(documented: Any) -> NumpyDocString:
    """The object's own docstring, parsed."""
    return NumpyDocString(inspect.cleandoc(documented.__doc__ or ""))


def described(documented: Any, *headings: str) -> dict[str, str]:
    """The text that explains each name in these sections of a docstring."""
    return {
        name.strip(" *"): " ".join(entry.desc)
        for heading in headings
        for entry in sections(documented)[heading]
        for name in entry.name.split(",")
    }


def is_made_by_depbench(documented: type) -> bool:
    """Whether users only receive this class's objects, and so need no word on its constructor."""
    return bool(sections(documented)["Attributes"]) and not sections(documented)["Parameters"]


def public_members(owner: Any) -> dict[str, Any]:
    """A class's methods and properties that are for users, less those under Attributes.

    These are all that have no underscore, unless its docstring lists some under Methods.
    """
    if not inspect.isclass(owner) or owner.__name__ in _DECLARATIONS:
        return {}
    names = described(owner, "Methods") or _defined_by_depbench(owner)
    return {k: getattr(owner, k) for k in names if k not in described(owner, "Attributes")}


def _defined_by_depbench(owner: type) -> Iterator[str]:
    for base in (each for each in owner.__mro__[::-1] if each.__module__.startswith("depbench")):
        for name, member in vars(base).items():
            is_code = inspect.isroutine(member) or isinstance(member, property | cached_property)
            if is_code and not name.startswith("_") and name not in getattr(base, "_fields", ()):
                yield name
