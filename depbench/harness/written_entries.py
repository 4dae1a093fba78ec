"""A study's detectors or scenarios as a user would write them: labelled only where that matters."""

from collections.abc import Mapping

from depbench.core.component import Component
from depbench.core.scenario import Scenario


def default_label(component: Component) -> str:
    """The label that a study gives to an entry of a list."""
    return component.name if isinstance(component, Scenario) else component.selector


def written_entries(
    selectors: Mapping[str, str], components: Mapping[str, Component]
) -> list[str] | dict[str, str]:
    """The selectors in a list if that gives them their labels, and otherwise in a mapping."""
    unlabelled = all(label == default_label(components[label]) for label in selectors)
    return list(selectors.values()) if unlabelled else dict(selectors)
