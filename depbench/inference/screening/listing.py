"""A screen's result: a matrix if it lists every pair, or else a list; and either as the other."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from depbench.core.validation import Array
from depbench.inference.screening.blocks import Block, PairList
from depbench.inference.screening.descriptions import TURNED, turned

BothWays = Mapping[str, tuple[Array, Array]]
"""Each variable's values for the pairs (a, b), and for (b, a)."""


def matrix(whole: Block, pairs: PairList, values: BothWays) -> xr.Dataset:
    """A Dataset over (a, b), of a screen that kept all its pairs."""
    a, b = _positions(whole.first, pairs.a), _positions(whole.second, pairs.b)
    rows, columns = ([whole.columns.names[k] for k in each] for each in (whole.first, whole.second))
    spread = _spread(rows, columns, a, b, values, whole.mirrored)
    return spread.assign(n=(("a", "b"), whole.rows()))


def pair_table(whole: Block, pairs: PairList, values: BothWays) -> xr.Dataset:
    """A Dataset over ``pair``, in the order and the directions that `ranked` gives."""
    flipped = np.zeros(len(pairs.n), bool)
    if whole.mirrored:
        forward, backward = (np.nan_to_num(each, nan=-np.inf) for each in values["statistic"])
        better = _is_turned(values["form"][0]) > _is_turned(values["form"][1])
        flipped = (backward > forward) | ((backward == forward) & better)
    names = pd.Index(whole.columns.names).to_numpy()
    sides = {"a": (pairs.a, pairs.b), "b": (pairs.b, pairs.a)}
    listed = xr.Dataset(
        {name: ("pair", np.where(flipped, back, forth)) for name, (forth, back) in values.items()},
        {k: ("pair", names[np.where(flipped, back, forth)]) for k, (forth, back) in sides.items()},
    )
    return listed.isel(pair=_order(listed))


def as_matrix(screened: xr.Dataset, columns: int) -> xr.Dataset:
    """A list of pairs over (a, b), among the first so many ``columns`` that it names."""
    table, mirrored = in_order(screened), bool(screened.all_pairs)
    rows, across = (pd.Index(table[side].unique()[:columns]) for side in "ab")
    if mirrored:
        rows = across = pd.Index(pd.unique(table[["a", "b"]].to_numpy().ravel())[:columns])
    table = table[table.a.isin(rows) & table.b.isin(across)]
    values = {str(name): (table[name].to_numpy(),) * 2 for name in screened}
    if "form" in values:
        values["form"] = values["form"][0], turned(values["form"][0])
    if not screened.symmetric:  # The weaker direction was not kept.
        values["statistic"] = values["statistic"][0], np.full(len(table), np.nan)
    cells = rows.get_indexer(table.a), across.get_indexer(table.b)
    return _spread([*rows], [*across], *cells, values, mirrored).assign_attrs(screened.attrs)


def of_the_same_pairs(values: xr.DataArray, screened: xr.Dataset) -> xr.DataArray:
    """A variable of one screen at the pairs of another, with NaN for those that it did not keep."""
    if "pair" not in values.dims:
        return values
    known = pd.Series(values.to_numpy(), [values.a.to_numpy(), values.b.to_numpy()])
    wanted = pd.MultiIndex.from_arrays([screened.a.to_numpy(), screened.b.to_numpy()])
    either = (known.reindex(each).to_numpy() for each in (wanted, wanted.swaplevel()))
    return xr.DataArray(np.fmax(*either), dims="pair")


def in_order(screened: xr.Dataset) -> pd.DataFrame:
    """A row for each distinct pair, by p-value and then by statistic."""
    if "pair" in screened.dims:
        table = pd.DataFrame({name: screened[name].to_numpy() for name in ("a", "b", *screened)})
    else:
        table = _cells(screened)
    table = table[table.upper_bound.notna()].astype({"upper_bound": bool})  # Masked by `where`.
    return table.iloc[_order(table)].reset_index(drop=True)


def _order(pairs: xr.Dataset | pd.DataFrame) -> Array:
    pvalues, bounded = pairs.pvalue.to_numpy(), pairs.upper_bound.to_numpy()
    comparable = np.maximum(pvalues, pvalues[bounded].max(initial=0))
    return np.lexsort((-pairs.statistic.to_numpy(), comparable))


def _cells(screened: xr.Dataset) -> pd.DataFrame:
    screened = screened.expand_dims([side for side in "ab" if side not in screened.dims])
    values = {name: each.transpose("a", "b").to_numpy() for name, each in screened.items()}
    rows, columns = screened.indexes["a"], screened.indexes["b"]
    a, b = np.nonzero(_listed(values, rows, columns))
    return pd.DataFrame({"a": rows[a], "b": columns[b], **{k: v[a, b] for k, v in values.items()}})


def _listed(values: dict[Any, Array], rows: pd.Index, columns: pd.Index) -> Array:
    """All cells but the diagonal and, of a pair that is there both ways, the weaker direction."""
    shared = rows.intersection(columns, sort=False)
    block = np.ix_(rows.get_indexer(shared), columns.get_indexer(shared))
    size = np.nan_to_num(values["statistic"][block], nan=-np.inf)
    away = np.zeros(size.shape, dtype=bool)
    if "form" in values:  # Of equal statistics, that direction in which b follows a.
        away = _is_turned(values["form"][block])
    first = (away < away.T) | np.triu(away == away.T, 1)
    listed = np.ones(values["statistic"].shape, dtype=bool)
    listed[block] = (size > size.T) | ((size == size.T) & first)
    return listed


def _is_turned(forms: Array) -> Array:
    return np.asarray(pd.Index(forms.ravel(), object).isin(TURNED).reshape(forms.shape))


def _positions(among: Array, chosen: Array) -> Array:
    return np.asarray(pd.Index(among).get_indexer(pd.Index(chosen)))


def _spread(
    rows: Sequence[Any],
    columns: Sequence[Any],
    a: Array,
    b: Array,
    values: BothWays,
    mirrored: bool,
) -> xr.Dataset:
    # Filled afterwards, since xarray would make a new string for every cell that held one.
    shape = len(rows), len(columns)
    empty = {name: (("a", "b"), np.empty(shape, each[0].dtype)) for name, each in values.items()}
    spread = xr.Dataset(coords={"a": rows, "b": columns}).assign(empty)
    for name, (forth, back) in values.items():
        cells = spread.variables[name].data
        cells[...] = {"b": False, "O": "", "i": 0}.get(forth.dtype.kind, np.nan)
        cells[a, b] = forth
        if mirrored:
            cells[b, a] = back
    return spread
