"""Choosing columns from what a user types: names, positions and ranges."""

import re
import unicodedata
from collections.abc import Sequence

from depbench.core.errors import InputError, unknown

RANGE = re.compile(r"(\d+)\s*[-:]\s*(\d*)")


def find_columns(specs: str | Sequence[str], names: Sequence[str]) -> list[int]:
    """The positions of comma-separated columns. A name that holds commas is matched whole."""
    lookup = Lookup(names)
    positions: list[int] = []
    for spec in [specs] if isinstance(specs, str) else specs:
        parts = str(spec).split(",")
        while parts:
            sizes = range(min(len(parts), lookup.most_commas + 1), 1, -1)
            size = next((n for n in sizes if lookup.named(",".join(parts[:n]))), 1)
            positions += lookup.find(",".join(parts[:size]).strip())
            del parts[:size]
    return list(dict.fromkeys(positions))


def find_column(spec: str, names: Sequence[str]) -> int:
    first, *others = find_columns(spec, names)
    if others:
        raise InputError(f"{spec!r} is {len(others) + 1} columns, where one is needed.")
    return first


def tidy(text: str) -> str:
    """A name without its spacing and the way its letters are stored."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def plain(text: str) -> str:
    return tidy(text).casefold()


class Lookup:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.most_commas = max(name.count(",") for name in names)
        self._exact = {name: at for at, name in enumerate(names)}
        self._loose: dict[str, list[int]] = {}
        for at, name in enumerate(names):
            self._loose.setdefault(plain(name.removesuffix(f" #{at + 1}")), []).append(at)

    def named(self, text: str) -> list[int]:
        if (text := text.strip()) in self._exact:
            return [self._exact[text]]
        if len(found := self._loose.get(plain(text), [])) > 1:
            positions = " or ".join(f"'#{at + 1}'" for at in found[:5])
            raise InputError(f"{len(found)} columns are named {text!r}. Use {positions}.")
        return found

    def find(self, text: str) -> list[int]:
        if found := self.named(text):
            return found
        if array := [at for at, name in enumerate(self.names) if name.startswith(f"{text}[")]:
            return array
        if ":" in text and all(ends := [self.named(end) for end in text.split(":", 1)]):
            return self._between(ends[0][0] + 1, ends[1][0] + 1, text)
        if match := RANGE.fullmatch(text):
            return self._between(int(match[1]), int(match[2] or len(self.names)), text)
        if (position := text.removeprefix("#")).isdecimal():
            return self._between(int(position), int(position), text)
        if text.lower() == "last":
            return [len(self.names) - 1]
        raise unknown("column", text, self.names)

    def _between(self, first: int, last: int, text: str) -> list[int]:
        return list(within(first, last, len(self.names), f"Column {text}"))


def within(first: int, last: int, count: int, what: str) -> range:
    if not 1 <= first <= last <= count:
        raise InputError(f"{what} must lie within 1-{count}, the lower end first.")
    return range(first - 1, last)
