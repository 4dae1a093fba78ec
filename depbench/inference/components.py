"""What the counted components are, and the correlations that chance would give."""

from copy import copy
from dataclasses import replace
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


class Components:
    """The canonical pairs behind a count, which are worked out when they are first asked for.

    ``given`` are the user's tables, which name the columns, and ``rows`` labels the sample's rows.
    """

    def __init__(self, count: Count, sample: Sample, given: tuple[Any, Any], rows: Any) -> None:
        tables = [each.table for each in count.reduced or ()]
        if not tables and count.ranks is not None and count.correlations is not None:
            tables = [sample.x, sample.y]
        # Copies, since the user may change the data meanwhile.
        self._tables = [np.array(each) for each in tables]
        self._names = [_names(data, k.shape[1]) for data, k in zip(given, tables, strict=False)]
        self._reductions = [(each.basis, each.scale) for each in count.reduced or ()]
        self._count = replace(count, correlations=copy(count.correlations), reduced=None)
        is_users = tables and len(tables[0]) == sample.n and sample.groups is None
        self.rows = rows if is_users else None
        """The labels of the scores, if those are of the user's rows."""

    @cached_property
    def sides(self) -> dict[str, Side]:
        """Empty if the count's correlations do not come from PCA and CCA."""
        reduced = [Reduced(a, *b) for a, b in zip(self._tables, self._reductions, strict=False)]
        if not (reduced := reduced or _plain_reductions(self._count, self._tables)):
            return {}
        (x, y), order = (each.basis for each in reduced), self._count.order
        left, _, right = np.linalg.svd(x.conj().T @ y, full_matrices=False)
        scores = [x @ left[:, :order], y @ right[:order].conj().T]
        scores = [each * np.sqrt(len(x)) for each in scores]
        loadings = [
            standard_columns(long_side_first(each.table)).conj().T @ score / len(x)
            for each, score in zip(reduced, scores, strict=True)
        ]
        largest = loadings[0][abs(loadings[0]).argmax(axis=0), range(loadings[0].shape[1])]
        signs = np.exp(-1j * np.angle(largest)) if np.iscomplexobj(largest) else np.sign(largest)
        return {
            name: Side(names, each.scale, each.basis, load * signs, score * signs)
            for name, names, each, load, score in zip(
                "xy", self._names, reduced, loadings, scores, strict=True
            )
        }

    @cached_property
    def chance(self) -> Array | None:
        """The mean of each canonical correlation over fixed shuffles of the rows."""
        if not self.sides:
            return None
        x, y = (side.basis for side in self.sides.values())
        return read_only(np.minimum(shuffled_correlations(x, y).mean(axis=0), 1))


def _plain_reductions(count: Count, tables: list[Array]) -> list[Reduced]:
    """The leading principal components, if they give the correlations that the detector gave."""
    if count.ranks is None or count.correlations is None:
        return []
    x, y = (
        Reduced(view, above_rounding(normalised(view, center=True))[0][:, :rank])
        for view, rank in zip(tables, count.ranks, strict=True)
    )
    found = np.linalg.svd(x.basis.conj().T @ y.basis, compute_uv=False)
    agree = len(found) == len(count.correlations) and np.allclose(found, count.correlations)
    return [x, y] if agree and len(found) >= max(count.order, 1) else []


def _names(data: Any, columns: int) -> list[Any]:
    if hasattr(data, "indexes") and data.ndim == 2:
        data = data.to_pandas()
    if hasattr(data, "columns"):
        return list(data.columns)
    name = getattr(data, "name", None)
    return list(range(columns)) if name is None else [name]
