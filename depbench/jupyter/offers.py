"""The detectors and scenarios that a panel offers, in their order."""

from typing import TypeVar

from depbench.core.component import Component
from depbench.registry import Catalogue

C = TypeVar("C", bound=Component)


def components_of(catalogue: Catalogue[C], task: str) -> dict[str, C]:
    """A task's detectors or scenarios: the user's own, then depbench's, then other packages'."""
    entries = {k: v for k, v in catalogue.entries().items() if v.serves(task)}

    def place(name: str) -> tuple[bool, bool, str]:
        ours = getattr(entries[name].function, "__module__", "").startswith("depbench.")
        return name in catalogue.installed, not ours, name

    return {name: entries[name] for name in sorted(entries, key=place)}
