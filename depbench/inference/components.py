"""What the counted components are, and the correlations that chance would give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from depbench.core.sample import Sample
from depbench.core.validation import Array, read_only
from depbench.numerics.cca import above_rounding, normalised, shuffled_correlations
from depbench.numerics.scaling import long_side_first, standard_columns
from depbench.tasks.order.count import Count, Reduced


class Side(NamedTuple):
    """One data set's part in the components, of which the arrays have a column each."""

    names: list[Any]
    scale: str
    basis: Array
    loadings: Array
    scores: Array


@dataclass(frozen=True, eq=False)
class Components:
    """The canonical pairs that were counted. ``rows`` labels the scores, if they are the user's."""

    sides: dict[str, Side]
    rows: Any

    @cached_property
    def chance(self) -> Array:
        """The mean of each canonical correlation over fixed shuffles of the rows."""
        x, y = (side.basis for side in self.sides.values())
        return read_only(np.minimum(shuffled_correlations(x, y).mean(axis=0), 1))


def components_of(
    count: Count, sample: Sample, given: tuple[Any, Any], rows: Any
) -> Components | None:
    """The components behind a count, or None if its correlations do not come from PCA and CCA.

    ``given`` are the user's tables, which name the columns, and ``rows`` labels the sample's rows.
    """
    if not (reduced := count.reduced or _plain_reductions(count, sample)):
        return None
    x, y = (each.basis for each in reduced)
    left, _, right = np.linalg.svd(x.conj().T @ y, full_matrices=False)
    scores = [x @ left[:, : count.order], y @ right[: count.order].conj().T]
    scores = [each * np.sqrt(len(x)) for each in scores]
    loadings = [
        standard_columns(long_side_first(each.table)).conj().T @ score / len(x)
        for each, score in zip(reduced, scores, strict=True)
    ]
    largest = loadings[0][abs(loadings[0]).argmax(axis=0), range(loadings[0].shape[1])]
    signs = np.exp(-1j * np.angle(largest)) if np.iscomplexobj(largest) else np.sign(largest)
    sides = {
        name: Side(_names(data, len(load)), each.scale, each.basis, load * signs, score * signs)
        for name, data, each, load, score in zip(
            "xy", given, reduced, loadings, scores, strict=True
        )
    }
    return Components(sides, rows if len(x) == sample.n and sample.groups is None else None)


def _plain_reductions(count: Count, sample: Sample) -> tuple[Reduced, ...] | None:
    """The leading principal components, if they give the correlations that the detector gave."""
    if count.ranks is None or count.correlations is None:
        return None
    x, y = (
        Reduced(view, above_rounding(normalised(view, center=True))[0][:, :rank])
        for view, rank in zip((sample.x, sample.y), count.ranks, strict=True)
    )
    found = np.linalg.svd(x.basis.conj().T @ y.basis, compute_uv=False)
    agree = len(found) == len(count.correlations) and np.allclose(found, count.correlations)
    return (x, y) if agree and len(found) >= max(count.order, 1) else None


def _names(data: Any, columns: int) -> list[Any]:
    if hasattr(data, "indexes") and data.ndim == 2:
        data = data.to_pandas()
    if hasattr(data, "columns"):
        return list(data.columns)
    name = getattr(data, "name", None)
    return list(range(columns)) if name is None else [name]
