"""Lays out the two panels of a sample's picture to suit the figure's shape."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def is_upright(figure: "Figure") -> bool:
    """Whether the figure is taller than it is wide."""
    return figure.get_figheight() > figure.get_figwidth()


def panel_pair(figure: "Figure", gap: float) -> Any:
    """Two axes side by side, ``gap`` of their width apart, or stacked in an upright figure."""
    if is_upright(figure):
        return figure.subplots(2, 1, gridspec_kw={"hspace": 0.36})
    return figure.subplots(1, 2, gridspec_kw={"wspace": gap})
