"""Users' variables whose columns may be categories: as codes in a `Sample`, or as indicators."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from depbench.core.sample import BOOLEANS, Kind, Levels, Sample
from depbench.core.validation import Array, NanPolicy, complete_variables, read_only, row_labels

_MOST_LEVELS = 20
_FEWEST_ROWS = 5  # An indicator of fewer is an outlier, which correlates with any other by chance.


def read_sample(given: Mapping[str, Any], nan_policy: NanPolicy = "raise") -> tuple[Sample, Array]:
    """Validate variables and code their labels. Also returns the rows that were dropped."""
    read = {name: encoded(data, name) for name, data in given.items()}
    views, gaps = complete_variables({name: each[0] for name, each in read.items()}, nan_policy)
    return labelled(views, {name: each[1] for name, each in read.items()}), gaps


def labelled(views: Mapping[str, Any], levels: Mapping[str, Sequence[Levels | None]]) -> Sample:
    """A sample of coded variables, with the kinds that their columns' levels imply."""
    levels = {name: tuple(each) for name, each in levels.items() if any(each)}
    kinds = {name: tuple(map(kind_of, each)) for name, each in levels.items()}
    kinds = {name: each for name, each in kinds.items() if "category" in each}
    return Sample(**views, kinds=kinds, levels=levels)


def kind_of(levels: Levels | None) -> Kind:
    return levels.kind if levels else "number"


def encoded(data: Any, name: str) -> tuple[Any, Sequence[Levels | None]]:
    """The data with codes in place of labels, and each column's levels if any has labels."""
    if isinstance(data, np.ndarray) and data.dtype == bool and data.ndim in (1, 2):
        return data, [BOOLEANS] * (data.shape[1] if data.ndim == 2 else 1)
    if (frame := _frame_with_labels(data)) is None:
        return data, ()
    from depbench.core.labels import coded

    levels: list[Levels | None] = []
    for at, (key, column) in enumerate(list(frame.items())):
        found = coded(column, f"{name}[{key!r}]" if np.ndim(data) == 2 else name)
        levels.append(found[1] if found else None)
        if found:
            frame.isetitem(at, found[0])
    if not any(levels):
        return data, ()
    # Rows that had no labels are still paired by position.
    return frame.to_numpy() if row_labels(data) is None else frame, levels


def indicators(view: Array, kinds: Sequence[Kind]) -> Array:
    """An (n, dim) view with each category as a 0/1 column for each of its commonest levels."""
    if "category" not in kinds:
        return view
    columns = [
        each[:, None] == common_levels(each)[:_MOST_LEVELS] if kind == "category" else each[:, None]
        for each, kind in zip(view.T, kinds, strict=True)
    ]
    return read_only(np.hstack(columns, dtype=np.result_type(view, float)))


def by_appearance(view: Array, kinds: Sequence[Kind]) -> Array:
    """A view whose categories' codes rise as they first appear, as they do in a sorted table."""
    if "category" not in kinds:
        return view
    recoded = view.copy()
    for at in np.flatnonzero(np.array(kinds) == "category"):
        _, first, places = np.unique(view[:, at], return_index=True, return_inverse=True)
        recoded[:, at] = first.argsort().argsort()[places]
    return read_only(recoded)


def common_levels(codes: Array) -> Array:
    """The codes that are not rare, commonest first and then by first appearance; at least two."""
    values, first, sizes = np.unique(codes[codes == codes], return_index=True, return_counts=True)
    return values[np.lexsort((first, -sizes))][: max(np.count_nonzero(sizes >= _FEWEST_ROWS), 2)]


def with_indicators(data: Any, name: str) -> Any:
    """A user's data as numbers, with each category as columns such as "wood=oak".

    The commonest level is the baseline and has no column. Rare levels go with it.
    """
    frame, levels = encoded(data, name)
    if "category" not in map(kind_of, levels):
        return frame
    import pandas as pd

    parts = []
    for (key, column), each in zip(pd.DataFrame(frame).items(), levels, strict=True):
        if each is None or each.kind == "number":
            parts.append(column)
            continue
        for code in common_levels(column.to_numpy(float))[1:]:
            flags = (column == code).astype(float).mask(column.isna())
            parts.append(flags.rename(f"{key}={each.names[int(code)]}"))
    joined = pd.concat(parts, axis=1)
    return joined.to_numpy() if row_labels(data) is None else joined


def _frame_with_labels(data: Any) -> Any:
    """The data as a DataFrame of our own, if the type of any column can hold labels."""
    if hasattr(data, "iloc") and data.ndim == 2:
        return data.copy(deep=False) if any(k.kind in "Ob" for k in set(data.dtypes)) else None
    if not hasattr(getattr(data, "dtype", None), "kind"):
        try:  # Beside text, NumPy would turn a list's numbers and NaN into text too.
            array = np.asarray(data)
            data = np.asarray(data, object) if array.dtype.kind == "U" else array
        except ValueError:
            return None
    if data.dtype.kind not in "OUTb" or data.ndim not in (1, 2) or not data.size:
        return None
    import pandas as pd

    return pd.DataFrame(data.to_pandas() if hasattr(data, "to_pandas") else data, copy=True)
