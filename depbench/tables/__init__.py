"""Reading tables as people save them, and writing them so that text stays text."""

import os
from typing import TYPE_CHECKING, Any

from depbench.tables.options import ReadOptions
from depbench.tables.writing import write_table

if TYPE_CHECKING:
    from collections.abc import Sequence

    import pandas as pd

__all__ = ["ReadOptions", "read_table", "write_table"]


def read_table(
    path: str | os.PathLike[str], columns: "str | Sequence[str] | None" = None, **options: Any
) -> "pd.DataFrame":
    """Read the numbers, dates and categories of a file, as the commands do.

    Parameters
    ----------
    path : str or path
        A text file, a workbook, or a file of arrays or typed columns. docs/files.md lists them.
    columns : str or list of str, optional
        Names, positions or ranges, such as ``"age,3-5"``. By default every column is read, except
        those of free text or row names.
    **options
        How to read the file. `ReadOptions` lists these.

    Returns
    -------
    pandas.DataFrame
        The table, with NaN for missing cells. The index counts the data rows from 1, and
        ``attrs["notes"]`` says what was left out.

    Examples
    --------
    >>> from depbench.tables import read_table
    >>> read_table(depbench_datasets.path("penguins"), "1-2", rows="1-2")
       bill_length_mm  bill_depth_mm
    1            39.1           18.7
    2            39.5           17.4
    """
    from depbench.tables.reading import open_table

    table = open_table(path, ReadOptions(**options))
    frame = table.numbers(columns)
    frame.attrs["notes"] = table.notes
    return frame
