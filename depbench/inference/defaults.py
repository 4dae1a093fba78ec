"""What the functions and the commands share as defaults. Importing it costs nothing."""

from typing import Literal

RESAMPLES = 999
MOST_KEPT = 10_000_000
WIDE_KEPT = 1_000_000
"""A screen keeps all its pairs up to the first of these, and beyond that the second."""
MIN_ROWS = 10
Sampling = Literal["auto", "independent", "series"]
