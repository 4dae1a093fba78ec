"""The samples on which no conditional test can give an answer."""

from collections.abc import Sequence

import numpy as np
import scipy

from depbench.core.errors import NotApplicable
from depbench.core.sample import Kind, Sample
from depbench.core.validation import Array
from depbench.numerics.covariates import design, linear_residuals, span
from depbench.numerics.scaling import standard_columns
from depbench.resampling.repeated_rows import levels

_SPARE_ROWS = 6
_FEW_ROWS = 100
_MOST_TURNS = 25  # In the few rows; noise makes about 70.
_MOST_PRODUCTS = 10  # The most columns whose products are tried.
_EXACT = 1e-6  # A residual this small, beside the column's spread, is rounding.
_LOG_ODDS = 20.0  # Against a pattern that counts as no accident.


def admit(sample: Sample) -> None:
    """Raise NotApplicable if z is too wide, or determines x or y, in a sample or in a batch."""
    batch = sample if sample.z.ndim == 3 else sample.select(None)
    kinds = sample.kinds_of("z")
    for trial, z in enumerate(batch.z):
        _check_width(z, kinds)
        x, y = batch.x[trial], batch.y[trial]
        found = np.split(determined(np.hstack([x, y]), z, kinds), [x.shape[1]])
        for name, columns in zip("xy", found, strict=True):
            if columns.any():
                column = f"column {columns.argmax()} of {name} (counting from 0)"
                which = column if len(columns) > 1 else name
                raise NotApplicable(
                    f"z determines {which}: once z is known, nothing of it is left to test. "
                    "Leave it out, or leave out the columns of z that it was computed from."
                )


def _check_width(z: Array, kinds: Sequence[Kind]) -> None:
    n = len(z)
    width = sum(
        len(np.unique(column)) - 1 if kind == "category" else int(column.min() < column.max())
        for column, kind in zip(z.T, kinds, strict=True)
    )
    most = max(min(n // 2, n - _SPARE_ROWS), 0)
    if width > most:
        counted = ", with one for each further level of a category," * ("category" in kinds)
        raise NotApplicable(
            f"z has too many columns for the rows: {width:,}{counted} where {n:,} rows allow "
            f"{most:,}. Allow for fewer columns, or use more rows."
        )


def determined(view: Array, z: Array, kinds: Sequence[Kind]) -> Array:
    """For each column of a view, whether it varies and yet is a function of z.

    It knows functions of a z with few values, functions of one column that rise and fall in long
    stretches, sums of columns and of their pairwise products, and products of powers.
    """
    is_number = np.array(kinds) == "number"
    numbers, categories = z[:, is_number], z[:, ~is_number]
    # What holds in all rows holds in a few, and hardly any sample gets further.
    few = slice(None, None, max(len(z) // (_FEW_ROWS + 4 * z.shape[1]), 1))
    found = _are_formulas(view[few], numbers[few], categories[few], len(z))
    if found.any():
        found &= _are_formulas(view, numbers, categories, len(z))
    if (strata := levels(z)).max() < len(z) / 2:
        found |= (view == view[np.unique(strata, return_index=True)[1][strata]]).all(axis=0)
    for column in numbers.T:
        ordered = view[few][column[few].argsort()]
        for at in np.flatnonzero([len(_turns(each)) <= _MOST_TURNS for each in ordered.T]):
            found[at] |= _is_curve(view[:, at], column)
    return np.asarray(found & [each.min() < each.max() for each in view.T])


def _are_formulas(view: Array, numbers: Array, categories: Array, rows: int) -> Array:
    """Sums, or products of powers. The whole sample's ``rows`` limit the terms that are tried."""
    terms = standard_columns(numbers) if numbers.size else numbers
    if (width := terms.shape[1]) <= _MOST_PRODUCTS and 2 * width * (width + 1) <= rows:
        first, second = np.triu_indices(width)
        terms = np.hstack([terms, terms[:, first] * terms[:, second]])
    found = _are_sums(view, terms, categories)
    factors, positive = numbers[:, (numbers > 0).all(axis=0)], (view > 0).all(axis=0)
    if factors.size and positive.any():
        found[positive] |= _are_sums(np.log(view[:, positive]), np.log(factors), categories)
    return found


def _are_sums(view: Array, terms: Array, categories: Array) -> Array:
    """Judged beside the quartiles, since one far row can make any fit look perfect."""
    scaled = standard_columns(view)
    spreads = np.subtract(*np.sort(scaled, axis=0)[[3 * len(view) // 4, len(view) // 4]])
    if (
        categories.size
    ):  # The one with the most levels needs no indicators: its means are taken out.
        *others, widest = sorted((levels(each[:, None]) for each in categories.T), key=np.max)
        terms = np.hstack([terms, *(design(each[:, None], ["category"]) for each in others)])
        scaled, terms = _within(scaled, widest), _within(terms, widest)
    errors = abs(linear_residuals(scaled, span(terms))).mean(axis=0)
    return np.asarray(errors <= _EXACT * np.where(spreads > 0, spreads, 1))


def _within(columns: Array, strata: Array) -> Array:
    sums = np.zeros((strata.max() + 1, columns.shape[1]))
    np.add.at(sums, strata, columns)
    return np.asarray(columns - (sums / np.bincount(strata)[:, None])[strata])


def _is_curve(values: Array, places: Array) -> bool:
    """Whether the values lie on a curve over their places, with few turns and no stray point."""
    order = places.argsort()
    values, places = values[order], places[order]
    if ((values[1:] != values[:-1]) & (places[1:] == places[:-1])).any():
        return False
    if (np.diff(turns := _turns(values)) == 1).any():  # Noise, however slight, swaps neighbours.
        return False
    counts = np.unique(values, return_counts=True)[1]
    arrangements = scipy.special.gammaln(len(values) + 1) - scipy.special.gammaln(counts + 1).sum()
    # Each value may go to any of the stretches, which fixes the sequence.
    return bool(arrangements - len(values) * np.log(len(turns) + 1) > _LOG_ODDS)


def _turns(values: Array) -> Array:
    """Among the steps that change the value, those after which the direction changes."""
    rises = (values[1:] > values[:-1])[values[1:] != values[:-1]]
    return np.flatnonzero(rises[1:] != rises[:-1])
