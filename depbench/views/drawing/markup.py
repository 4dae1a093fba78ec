"""Text for matplotlib, which takes what stands between dollar signs for mathematics."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping

from matplotlib import rcParams
from matplotlib.cbook import is_math_text
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from depbench.core.errors import InputError
from depbench.support.wording import plain


def literal(text: object, most: int = 1000) -> str:
    """One line that is drawn as it stands, whether or not mathematics is switched on."""
    line = plain(text, most)
    return line.replace("$", r"\$") if rcParams["text.parse_math"] else line


def has_math(markup: str) -> bool:
    return rcParams["text.parse_math"] and is_math_text(markup)


def checked_labels(labels: Mapping[object, str] | None) -> dict[str, str]:
    """The user's own wording for some names. It is the only text that may hold mathematics."""
    if not isinstance(labels := labels or {}, Mapping):
        raise InputError('labels must map names to what is shown, as in {"snr": r"$\\rho$"}.')
    return {str(name): plain(label) for name, label in labels.items()}


def check_math(labels: Mapping[str, str]) -> None:
    """Refuse now what matplotlib would refuse only once the figure is saved."""
    for name, label in labels.items():
        try:
            text_width([label])
        except ValueError as error:
            reason = re.sub(r"^\w+: |\s*\(at char.*", "", str(error).strip().splitlines()[-1])
            raise InputError(f"Cannot draw {label}, the label of {name}: {reason}.") from None


def tick_size() -> float:
    """The size of tick labels, in points."""
    return FontProperties(size=rcParams["xtick.labelsize"]).get_size_in_points()


def text_width(texts: Iterable[str]) -> float:
    """Inches taken by the widest of these as tick labels."""
    font, measure = FontProperties(size=tick_size()), text_to_path.get_text_width_height_descent
    longest = sorted(texts, key=lambda each: (has_math(each), len(each)))
    longest = longest[-4 - sum(map(has_math, longest)) :]
    return max((measure(each, font, has_math(each))[0] for each in longest), default=0) / 72


def wrapped(title: str, room: float) -> str:
    """A title in as many lines as it takes to fit so many inches. Mathematics stays whole."""
    lines = math.ceil(text_width([title]) * rcParams["font.size"] / tick_size() / room)
    if lines <= 1 or has_math(title):
        return title
    return textwrap.fill(title, len(title) // lines + 5, break_on_hyphens=False)
