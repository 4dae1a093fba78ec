"""A study's detectors or scenarios as a user would write them: labelled only where that matters."""

from collections.abc import Mapping
from typing import TypeVar

from depbench.core.component import Component
from depbench.core.scenario import Scenario

T = TypeVar("T")


def default_label(component: Component) -> str:
    """The label that a study gives to an entry of a list."""
    return component.name if isinstance(component, Scenario) else component.selector


def written_entries(
    entries: Mapping[str, T], components: Mapping[str, Component]
) -> list[T] | dict[str, T]:
    """The entries in a list if that gives them their labels, and otherwise in a mapping."""
    unlabelled = all(label == default_label(components[label]) for label in entries)
    return list(entries.values()) if unlabelled else dict(entries)
