"""What the reader of each format hands over."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass
class Grid:
    cells: pd.DataFrame
    """The data rows that are not empty, indexed by their row in the file, counted from 1."""
    names: list[str] | None
    span: range
    """The rows of the file below the names, empty ones included."""
    decimal: str | None = None
    """The decimal mark, where the file or the user has settled it."""
    widths: pd.Series | None = None
    """The number of cells in each row, where some rows may be short."""
    notes: list[str] = field(default_factory=list)
