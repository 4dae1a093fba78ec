"""What the functions and the commands share as defaults. Importing it costs nothing."""

RESAMPLES = 999
MIN_ROWS = 10
