"""The dcor package's distance correlation."""

import depbench as db
from depbench_adapters.peers import OFFSETS, Array, compiled_once, sorts


@db.detector(
    name="dcor.dcor",
    waivers=OFFSETS | {"constants": "The peer divides rounding errors, and can give more than 1."},
)
def distance_correlation(x: Array, y: Array) -> float:
    """The dcor package's distance correlation: biased, not squared.

    Single columns take the package's fastest O(n log n) method. Vectors need n × n memory, and are
    limited to 4,000 rows.
    """
    with compiled_once("dcor"):
        import dcor

    if sorts("dcor.dcor", x, y):
        return float(dcor.distance_correlation(x.flatten(), y.flatten(), method="mergesort"))
    return float(dcor.distance_correlation(x, y))
