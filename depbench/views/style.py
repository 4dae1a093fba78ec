"""How figures look: type, colours, and each detector's colour and marker."""

import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.style

INK = "#1f2328"
"""Text, axes and oracles. On a page it becomes the page's own text colour."""
GREY = "#8c929a"
FONT_SIZE = 9.0
# Okabe and Ito's six middle tones, then three more that also show on white and on black.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#7f3fbf", "#8f5a3c", "#b8bd4f"),
)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "*")
MOST_COLOURED = 8
_HIGHLIGHTED = 5

# The place of a name fixes its look in every study. Rivals that often meet differ in colour.
_PLACES = {
    name: place
    for names in (
        "dcor ccit hsic mic mid ccit2 accit tice xi "
        "pearson spearman hoeffding rdc ksg mice hyppo.mgc hyppo.hhg",
        "pca_cca3 rp pca_cca1 cv icca pca_cca2 auto scca bartlett mdl aic",
    )
    for place, name in enumerate(names.split())
}

_SETTINGS = {
    "font.size": FONT_SIZE,
    "font.sans-serif": ["DejaVu Sans"],
    "text.parse_math": False,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), INK),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), FONT_SIZE - 0.5),
    **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
    "axes.axisbelow": True,
    "axes.titlesize": FONT_SIZE,
    "axes.titley": 1.0,  # Spares a search for the title's place at every draw.
    "axes.prop_cycle": mpl.cycler(color=COLOURS),
    "axes.formatter.useoffset": False,
    "grid.alpha": 0.12,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "lines.markeredgewidth": 0,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "depbench",
}
_lock = threading.RLock()


@contextmanager
def styled() -> Iterator[None]:
    """Our settings in place of the user's, for a block or a decorated function."""
    with _lock, matplotlib.style.context(["default", _SETTINGS]):
        yield


class Look(NamedTuple):
    colour: str
    marker: str
    dashed: bool = False
    muted: bool = False

    def line(self) -> dict[str, Any]:
        """Keywords for ``Axes.plot``."""
        common = {"marker": self.marker, "linestyle": (0, (4, 2)) if self.dashed else "-"}
        if self.muted:
            return {**common, "color": GREY, "alpha": 0.6, "lw": 0.8, "ms": 3, "zorder": 1.8}
        return {**common, "color": self.colour, **({"lw": 1.1, "ms": 3} if self.dashed else {})}


def looks(detectors: Iterable[str], oracles: Collection[str] = ()) -> dict[str, Look]:
    """A look for each of a study's detectors. Pass them all, whichever are drawn.

    A built-in detector has the same look in every study, whatever its parameters, unless it appears
    twice. Any other takes the colour and the marker that the study uses least.
    """
    labels = list(detectors)
    chosen = {label: Look(INK, ".", True) for label in [k for k in labels if k in oracles][:1]}
    taken = set()
    for label in sorted(labels, key=lambda each: each not in _PLACES):
        name = label.partition("[")[0]
        if label not in oracles and name in _PLACES and name not in taken:
            taken.add(name)
            place = _PLACES[name]
            chosen[label] = Look(COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)])
    colours = Counter(each.colour for each in chosen.values())
    markers = Counter(each.marker for each in chosen.values())
    pairs = Counter(each[:2] for each in chosen.values())
    for label in (each for each in labels if each not in chosen):
        colour = min(COLOURS, key=colours.__getitem__)
        marker = min(MARKERS, key=lambda each: (pairs[colour, each], markers[each]))
        chosen[label] = Look(colour, marker, label in oracles)
        colours[colour] += 1
        markers[marker] += 1
        pairs[colour, marker] += 1
    return {label: chosen[label] for label in labels}


def highlighted(
    drawn: Mapping[str, Look], merit: Mapping[str, float], chosen: Collection[str] | None = None
) -> dict[str, Look]:
    """Grey all but the ``chosen``: by default none of a few curves, and all but the best of many.

    Oracles are never greyed. A detector without ``merit`` has no curve.
    """
    if chosen is None:
        rivals = [label for label in drawn if label in merit and not drawn[label].dashed]
        best = sorted(rivals, key=merit.__getitem__, reverse=True)
        chosen = best[:_HIGHLIGHTED] if len(best) > MOST_COLOURED else best
    return {k: v._replace(muted=not (v.dashed or k in chosen)) for k, v in drawn.items()}


def plain(text: object, most: int = 1000) -> str:
    """One printable line of at most ``most`` characters, shortened in the middle."""
    if not (line := str(text)).isprintable():
        line = "".join(each if each.isprintable() else " " for each in line)
    tail = (most - 1) // 2
    return line if len(line) <= most else f"{line[: most - 1 - tail]}…{line[-tail:]}"


def number(value: object) -> str:
    """A grid value, as ticks and titles show it."""
    return (
        f"{value:.10g}".replace("-", "−", value < 0) if isinstance(value, float) else plain(value)
    )
