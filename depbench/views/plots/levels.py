"""Axes whose data are the codes of labels."""

from matplotlib.axis import Axis

from depbench.core.sample import Levels
from depbench.support.wording import plain

_MOST_NAMED = 20
_LONGEST = 18
_LETTERS_ACROSS = 30


def name_levels(axis: Axis, levels: Levels) -> None:
    """Put the labels' names on the ticks; of many, only some."""
    codes = range(0, len(levels.names), -(-len(levels.names) // _MOST_NAMED))
    names = [plain(levels.names[code], _LONGEST) for code in codes]
    if axis is axis.axes.xaxis and len(names) * max(map(len, names)) > _LETTERS_ACROSS:
        axis.set_ticks(codes, names, rotation=60, ha="right", rotation_mode="anchor", fontsize=8)
    else:
        axis.set_ticks(codes, names)
