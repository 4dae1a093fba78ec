"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The data, a name or a setting cannot be used; the message says why."""


class NotApplicable(InputError):
    """A detector cannot take this sample. A study records a skip, with the message."""


def unknown(kind: str, name: object, valid: Iterable[object]) -> InputError:
    """The error for a misspelt name, with the nearest valid ones."""
    names = {str(each).casefold(): str(each) for each in valid}
    if close := get_close_matches(str(name).casefold(), names):
        hint = f"Did you mean {' or '.join(repr(names[each]) for each in close)}?"
    elif names:
        shown = list(names.values())[:40]
        hint = f"Choose from: {', '.join(shown)}{', ...' if len(names) > len(shown) else '.'}"
    else:
        hint = "There are none."
    return InputError(f"Unknown {kind} {name!r}. {hint}")


def describe(error: BaseException) -> str:
    """One line for an exception from somebody else's code."""
    return f"{type(error).__name__}: {error}".removesuffix(": ")
