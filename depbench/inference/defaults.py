"""What the functions and the commands share as defaults. Importing it costs nothing."""

LEVEL = 0.05
"""Of a test, and as a screen's false discovery rate."""
RESAMPLES = 999
MIN_ROWS = 10
