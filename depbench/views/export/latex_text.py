"""Any text as LaTeX that pdflatex sets without a package."""

import re
import tomllib
import unicodedata
from pathlib import Path

from pylatexenc.latexencode import UnicodeToLatexEncoder

from depbench.support.wording import plain

_OWN = tomllib.loads(Path(__file__).with_name("latex_symbols.toml").read_text("utf-8"))
_encode = UnicodeToLatexEncoder(unknown_char_warning=False).unicode_to_latex
# The library's commands for these are all LaTeX's own: Latin, Greek and punctuation.
_ALWAYS_DEFINED = re.compile("[\0-\u0148\u014a-\u017e\u0391-\u03ce\u2013-\u2026]")
_COMMAND = re.compile(r"\\(?!ensuremath\b)[A-Za-z]+")
_ENCODINGS = {
    "T1": re.compile(r"\\(k|DH|dh|TH|th|DJ|dj|NG|ng|guil\w+|quote\w+base)\b"),
    "T2A": re.compile(r"\\(CYR|cyr)"),
}
_CHARACTER = re.compile(".[\u0300-\u036f]*")


class Latex(str):
    """Text that is LaTeX already."""


class Bold(str):
    """Text to be set in bold."""


def escape(text: object) -> Latex:
    """Text that pdflatex sets as it stands. A character that its fonts lack shows as U+4E2D."""
    if isinstance(text, Latex):
        return text
    if isinstance(text, Bold):
        return Latex(rf"\textbf{{{escape(text[:])}}}")
    characters = _CHARACTER.findall(unicodedata.normalize("NFC", plain(text, 10_000)))
    return Latex(re.sub("-(?=-)", "-{}", "".join(map(_character, characters))))


def with_math(label: str) -> Latex:
    r"""A label of the user's own: mathematics between dollar signs, and text elsewhere.

    As in matplotlib, ``\$`` is a dollar sign, and so is each of an odd number of them.
    """
    parts = re.split(r"(?<!\\)\$", label)
    parts = parts if len(parts) % 2 else [label]
    return Latex(
        "".join(
            rf"\({part}\)" if index % 2 else escape(part.replace(r"\$", "$"))
            for index, part in enumerate(parts)
        )
    )


def _character(character: str) -> str:
    if character in _OWN["symbols"]:
        return _OWN["symbols"][character]
    missing = "".join(rf"\texttt{{U+{ord(each):04X}}}" for each in character)
    if len(character) > 1 or not (spelt := _encode(character)).isascii():
        return _accented(character) or missing
    commands = _COMMAND.findall(spelt)
    for encoding in (name for name, needed in _ENCODINGS.items() if needed.search(spelt)):
        spelt = rf"{{\fontencoding{{{encoding}}}\selectfont{spelt}}}"
    # The library also names commands of packages that the document may not load.
    for command in () if _ALWAYS_DEFINED.match(character) else commands:
        spelt = rf"\ifdefined{command}{{{spelt}}}\else{missing}\fi{{}}"
    return spelt


def _accented(character: str) -> str:
    """A letter built up from its marks, as σ̂ or ễ; empty if LaTeX lacks one of them."""
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not marks or any(each not in _OWN["above"] | _OWN["below"] for each in marks):
        return ""
    above = [_OWN["above"][each] for each in marks if each in _OWN["above"]]
    spelt = r"\i" if letter == "i" and above else _character(letter)
    if above and letter.isascii():
        spelt = f"{above.pop(0)[0]}{{{spelt}}}"
    for _, in_math in above:  # Only mathematics stacks accents, or puts them on Greek.
        spelt = rf"\ensuremath{{{in_math}{{\textrm{{{spelt}}}}}}}"
    for mark in (each for each in marks if each in _OWN["below"]):
        spelt = f"{_OWN['below'][mark]}{{{spelt}}}"
    return spelt
