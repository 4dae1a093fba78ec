"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The data, a name or a setting cannot be used. The message says why.

    It is a kind of ``ValueError``.

    Examples
    --------
    >>> try:
    ...     db.statistic([1, 2, 3], [1, 4, 9], "pearsen")
    ... except db.InputError as error:
    ...     print(error)
    Unknown detector 'pearsen'. Did you mean 'pearson'...
    """


class NotApplicable(InputError):
    """A detector cannot take this sample. It is a kind of `InputError`.

    Raise it in your own detector. A study then records a skip with your message, and no failure.

    Examples
    --------
    >>> def log_product(x, y):
    ...     if (x <= 0).any():
    ...         raise db.NotApplicable("x must be positive.")
    ...     return (np.log(x) * y).mean()
    >>> db.statistic([-1, 2, 3], [1, 4, 9], log_product)
    Traceback (most recent call last):
    depbench.core.errors.NotApplicable: ...x must be positive.
    """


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
