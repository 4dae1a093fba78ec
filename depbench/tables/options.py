"""What a user can say about a file. Messages name each field as its command-line option."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from depbench.core.errors import InputError
from depbench.tables.notation import MISSING

MAX_BYTES = 10**9
SEPARATORS = {"tab": "\t", "\\t": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
_CHOICES = {
    "decimal": (".", ","),
    "dates": ("dmy", "mdy", "ymd"),
    "empty_rows": ("skip", "missing"),
}


def check_size(unpacked: int) -> None:
    if unpacked > MAX_BYTES:
        raise InputError(
            f"It holds too much: the limit is {MAX_BYTES / 1e9:g} GB, unpacked. Save only the "
            "columns that you need, or load it in Python and pass the arrays."
        )


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file. `read_table` takes these as keywords, and infers any that is None.

    Parameters
    ----------
    rows : str, optional
        The data rows to keep, counted from 1, as in ``"1-50,100-"``.
    where : str or list of str
        Conditions that a row must all meet, such as ``"age>=18"`` or ``"group=a,b"``.
    drop : str or list of str
        The columns to leave out.
    categories : str or list of str
        Columns that hold categories, although they look like numbers.
    transpose : bool
        Whether the file has a variable in each row.
    sheet : str, optional
        The sheet of a workbook. The default is the first that is not empty.
    header : str, optional
        The rows that hold the columns' names, such as ``"1"``, ``"1-2"`` or ``"none"``.
    skip : int
        The number of rows to ignore at the top.
    row_names : str, optional
        The column that names the rows, or ``"none"``.
    sep : str, optional
        What separates the cells of a text file: one character, ``"tab"`` or ``"space"``.
    decimal : "." or ",", optional
        The decimal mark.
    dates : "dmy", "mdy" or "ymd", optional
        The order of day, month and year in dates.
    na : str or list of str
        Further texts that stand for a missing value.
    encoding : str, optional
        The encoding of a text file, such as ``"cp1251"``.
    ragged : bool
        Whether to read a row with too few or too many cells from the left, and not refuse it.
    empty_rows : "skip" or "missing", optional
        Whether an empty row is passed over, or is a row of missing values.
    on : str or list of str
        The columns of IDs by which a command joins two files.

    Examples
    --------
    >>> from depbench.tables import ReadOptions
    >>> ReadOptions(where="age>=18", decimal=",").where
    ['age>=18']
    """

    rows: str | None = None
    where: Sequence[str] = ()
    drop: Sequence[str] = ()
    categories: Sequence[str] = ()
    transpose: bool = False
    sheet: str | None = None
    header: str | None = None
    skip: int = 0
    row_names: str | None = None
    sep: str | None = None
    decimal: str | None = None
    dates: str | None = None
    na: Sequence[str] = ()
    encoding: str | None = None
    ragged: bool = False
    empty_rows: str | None = None
    on: Sequence[str] = ()

    @cached_property
    def missing(self) -> frozenset[str]:
        """The texts that stand for a missing value."""
        return MISSING | {*self.na}

    def __post_init__(self) -> None:
        for name in ("where", "drop", "categories", "na", "on"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, [value])
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                option = name.replace("_", "-")
                raise InputError(f"--{option} is {' or '.join(map(repr, choices))}, not {value!r}.")
        if self.sep is not None and len(SEPARATORS.get(self.sep, self.sep).encode()) != 1:
            raise InputError(f"--sep is one character, 'tab' or 'space', not {self.sep!r}.")
        if self.skip < 0:
            raise InputError(f"--skip is a number of rows at the top, so it cannot be {self.skip}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding {self.encoding!r} is unknown; cp1251 and shift_jis are examples."
            ) from None
