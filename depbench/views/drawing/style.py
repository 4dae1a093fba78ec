"""How figures look: type, colours, and each detector's colour and marker."""

import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.style


def _style_file(name: str) -> Any:
    path = Path(__file__).with_name(f"{name}.mplstyle")
    return matplotlib.rc_params_from_file(path, use_default_template=False)


_SETTINGS, PRINT = _style_file("depbench"), _style_file("print")
MATH: Any = {"text.parse_math": True, "text.usetex": False}
"""Settings under which users' text must pass through `markup.literal`."""
INK: str = _SETTINGS["text.color"]
"""The colour of text, axes and oracles. On a page it becomes the page's own text colour."""
FONT_SIZE: float = _SETTINGS["font.size"]
COLOURS: list[str] = _SETTINGS["axes.prop_cycle"].by_key()["color"]
GREY = "#8c929a"
DOTS = "#2b8cca"  # Small dots need a lighter blue than lines to show on black.
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "*")
MOST_COLOURED = 8
MOST_VECTOR_POINTS = 1000
_HIGHLIGHTED = 5
# For print, where colour may be lost. Even dashes are left to oracles.
_PATTERNS = ((), (1, 1.2), (6, 1.2, 1, 1.2), (), (2.2, 1.2), (9, 1.5), (4, 1.2, 1, 1.2, 1, 1.2))

# The place of a name fixes its look in every study.
_PLACES = {
    name: place
    for names in (
        "dcor ccit hsic mic mid ccit2 accit tice xi",
        "pca_cca3 rp pca_cca1 cv icca pca_cca2 auto scca bartlett",
    )
    for place, name in enumerate(names.split())
}

_lock = threading.RLock()


@contextmanager
def styled(*changes: Any, reset: bool = True) -> Iterator[None]:
    """Use depbench's matplotlib settings with these changes, in a block or a function.

    Without ``reset``, the changes apply to the user's settings instead.
    """
    with _lock, matplotlib.style.context(["default", _SETTINGS] * reset + [*changes]):
        yield


class Look(NamedTuple):
    colour: str
    marker: str
    dashed: bool = False
    muted: bool = False
    dotted: bool = False
    """Set when an earlier curve of the figure has the same colour."""
    pattern: tuple[float, ...] = ()
    hollow: bool = False

    def line(self, **changes: Any) -> dict[str, Any]:
        """Keywords for ``Axes.plot``."""
        dashes = (0, (4, 2)) if self.dashed else (0, (1, 0.8)) if self.dotted else "-"
        style: dict[str, Any] = {"color": self.colour, "marker": self.marker}
        style["linestyle"] = (0, self.pattern) if self.pattern else dashes
        if self.hollow:
            style |= {"mfc": "white", "mew": 0.7}
        if self.muted:
            style |= {"color": GREY, "alpha": 0.6, "lw": 0.8, "ms": 3, "zorder": 1.8}
        elif self.dashed:
            style |= {"lw": 1.1, "ms": 3}
        return style | changes


def looks(detectors: Iterable[str], oracles: Collection[str] = ()) -> dict[str, Look]:
    """A look for each of a study's detectors. Pass them all, whichever are drawn.

    The best-known detectors have the same look in every study, whatever their parameters. Any
    other, or a second of one name, takes the colour and the marker that the study uses least.
    """
    labels = list(detectors)
    chosen = {label: Look(INK, ".", True) for label in [k for k in labels if k in oracles][:1]}
    uses: Counter[str | tuple[str, str]] = Counter()

    def assign(label: str, colour: str, marker: str) -> None:
        chosen[label] = Look(colour, marker, label in oracles)
        uses.update([colour, marker, (colour, marker)])

    for label in sorted(labels, key=lambda each: each not in _PLACES):
        place = _PLACES.get(label.partition("[")[0])
        if label not in oracles and place is not None and not uses[COLOURS[place]]:
            assign(label, COLOURS[place], MARKERS[place])
    for label in (each for each in labels if each not in chosen):
        # Once all are taken, share first with the least prominent detectors.
        colours = COLOURS[::-1] if all(map(uses.get, COLOURS)) else COLOURS
        colour = min(colours, key=uses.__getitem__)
        assign(label, colour, min(MARKERS, key=lambda each: (uses[colour, each], uses[each])))
    return {label: chosen[label] for label in labels}


def told_apart_in_grey(every: Mapping[str, Look]) -> dict[str, Look]:
    """The looks with patterns of dashes, and every other marker hollow. The first stays solid."""
    rivals = [label for label, look in every.items() if not look.dashed]
    return {**every} | {
        label: every[label]._replace(pattern=_PATTERNS[k % len(_PATTERNS)], hollow=k % 2 == 1)
        for k, label in enumerate(rivals)
    }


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
    coloured = [label for label in drawn if label in chosen and not drawn[label].dashed]
    first = {drawn[label].colour: label for label in reversed(coloured)}
    shown = {label: look._replace(muted=not look.dashed) for label, look in drawn.items()}
    return shown | {k: drawn[k]._replace(dotted=first[drawn[k].colour] != k) for k in coloured}
