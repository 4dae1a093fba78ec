"""Which pairs of a screen its figure shows, and where."""

from typing import NamedTuple

import numpy as np
import scipy
import xarray as xr

from depbench.core.validation import Array
from depbench.inference.screening.listing import as_matrix

_MOST_BARS = 45


class Cells(NamedTuple):
    """The part of a screen that is drawn."""

    pairs: xr.Dataset
    """The screen's variables over (row, column), with each cell's own names as ``a`` and ``b``."""
    rows: Array
    """The name of the first of the table's columns that each row stands for."""
    columns: Array
    block: tuple[int, int]
    """How many of the table's columns a row stands for, and a column."""
    measure: str
    """The variable that is the length of bars."""
    scored: int
    """The number of distinct pairs in the whole screen that have a statistic."""
    found: int | None
    """The number of discoveries among them; None if no pair was tested."""

    @property
    def is_bars(self) -> bool:
        return len(self.columns) == self.block[1] == 1


def cells_of(screened: xr.Dataset, most: int) -> Cells:
    """Related columns side by side, or the strongest pairs of a single target.

    A side with more than ``most`` columns is cut into blocks, each shown by its strongest pair.
    Of a wide screen's list, only the columns of the strongest pairs are shown.
    """
    if "pair" in screened.dims:
        cells = cells_of(as_matrix(screened, _MOST_BARS), most)
        found = None if cells.found is None else screened.discoveries
        return cells._replace(scored=screened.pairs, found=found)
    screened = screened.expand_dims([side for side in "ab" if side not in screened.dims])
    screened = screened.transpose("a", "b")
    a, b = screened.indexes["a"], screened.indexes["b"]
    statistics, found = screened.statistic.to_numpy(), screened.qvalue <= screened.fdr
    down, across = np.arange(len(a)), np.arange(len(b))
    # The statistic of a series, for one, is mostly that of its trend, which was not tested.
    adjusted = screened.pvalue.notnull() & (screened.get("shuffled", 1) == 0)
    measure = "strength" if adjusted.any() else "statistic"
    if len(b) == 1:
        lengths = screened[measure].where(screened.statistic.notnull())[:, 0]
        down = np.argsort(-lengths.to_numpy(), kind="stable")
        down = down[: min(int(lengths.count()), most, _MOST_BARS)]
    elif {*a} == {*b}:
        down = _clustered(statistics[:, b.get_indexer(a)])
        across = b.get_indexer(a[down])
    block = max(-(-len(down) // most), 1), -(-len(across) // most)
    # A strength is at most 1, so a discovery goes before any other pair.
    merit = (screened.strength.fillna(0) + 2 * found).where(screened.statistic.notnull(), -1)
    i, j = _largest_in_blocks(merit.to_numpy()[np.ix_(down, across)], *block)
    dims = "row", "column"
    return Cells(
        screened.isel(a=xr.DataArray(down[i], dims=dims), b=xr.DataArray(across[j], dims=dims)),
        a[down[:: block[0]]].to_numpy(),
        b[across[:: block[1]]].to_numpy(),
        block,
        measure,
        _distinct_pairs(screened.statistic.notnull()),
        _distinct_pairs(found) if screened.qvalue.notnull().any() else None,
    )


def _largest_in_blocks(values: Array, height: int, width: int) -> tuple[Array, Array]:
    """The row and the column of each block's largest value."""
    missing = (0, -len(values) % height), (0, -values.shape[1] % width)
    padded = np.pad(values, missing, constant_values=-np.inf)
    shape = len(padded) // height, padded.shape[1] // width
    blocks = padded.reshape(shape[0], height, shape[1], width).swapaxes(1, 2)
    i, j = np.divmod(blocks.reshape(*shape, height * width).argmax(axis=2), width)
    rows, columns = np.indices(shape)
    return rows * height + i, columns * width + j


def _distinct_pairs(cells: xr.DataArray) -> int:
    """A pair of columns that both axes name has two cells."""
    shared = cells.indexes["a"].intersection(cells.indexes["b"]).to_numpy()
    return int(cells.sum()) - int(cells.sel(a=shared, b=shared).sum()) // 2


def _clustered(values: Array) -> Array:
    """An order of the columns in which strongly dependent ones are neighbours."""
    strength = np.fmax(values, values.T)[np.triu_indices(len(values), 1)]
    ranks = scipy.stats.rankdata(np.nan_to_num(strength, nan=-np.inf))
    tree = scipy.cluster.hierarchy.linkage(len(ranks) - ranks, "average")
    return scipy.cluster.hierarchy.leaves_list(tree)
