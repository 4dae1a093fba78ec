"""Where each family of a column's features starts. docs/detectors/accit.md defines them."""

LEVELS = 65
"""The features are functions of at most so many levels of rank."""
ARC_DEGREES, FREQUENCIES, MOST_COSINES = 8, 39, 32
SCORE, BELL, VALUES, ARCS = 0, 1, 3, 6
WAVES = ARCS + ARC_DEGREES
RANKS = WAVES + 2 * FREQUENCIES
RESPONSES = BELL + 1
"""This feature and the next, a column's spread and level, meet every feature of the other."""
FINE_FROM = 256
TRAITS = 5


def feature_count(n: int) -> int:
    """From `FINE_FROM` rows, the ranks have twice as many cosines."""
    return RANKS + (MOST_COSINES // 2 if n < FINE_FROM else MOST_COSINES)
