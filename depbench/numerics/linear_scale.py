"""The scale on which the columns of a skewed, sparse or count table are related linearly.

On any other scale, one factor shows as several: itself, its square and so on. That holds both for
the values of exp(factors) and for the ranks of a linear mixture of skewed sources, so the scale is
chosen by how well the columns predict each other. Only one table is ever looked at, so tables that
are independent stay so.
"""

import math
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
import scipy

from depbench.core.validation import Array
from depbench.numerics.cell_prediction import FactorModel
from depbench.numerics.normal_scores import latent_scores, normal_scores
from depbench.numerics.ranks import ranked
from depbench.numerics.scaling import standard_columns, standard_table
from depbench.numerics.shared_work import shared

Scale = Literal["values", "logarithms", "normal scores", "normal scores of non-zero values"]

_FEWEST_ROWS = 10
_LEVEL = 1e-4  # The share of Gaussian tables that pass for something else.
_LEAD = 0.01  # What another scale must gain on normal scores: about 1% of the unexplained variance.
_CLOSE = 0.8
_WELL = 0.4  # A correlation of 0.57.
_DROPOUT_LEAD = 3  # Standard errors.


class Scaled(NamedTuple):
    """A table of the same shape as the one given, and the scale that it is on."""

    table: Array
    scale: Scale
    doubtful: bool = False
    """Whether the values may be linear after all, with skewed noise."""


@shared
def on_linear_scale(view: Array) -> Scaled:
    """The view itself if it is complex, looks Gaussian or is linear as it is; else a transform."""
    scale, doubtful = best_scale(view)
    if scale == "values":
        return Scaled(view, scale)
    if scale == "logarithms":
        return Scaled(standard_columns(np.log(view)), scale, doubtful)
    if _has_dropouts(view):
        return Scaled(standard_columns(_without_zeros(view)), "normal scores of non-zero values")
    return Scaled(standard_columns(latent_scores(view)), scale, doubtful)


def best_scale(view: Array) -> tuple[Scale, bool]:
    """The scale on which the other columns best predict the ranks in the non-Gaussian ones.

    Also whether the values predict them well, and nearly as well.
    """
    if np.iscomplexobj(view) or len(view) < _FEWEST_ROWS:
        return "values", False
    values = standard_table(view).columns
    misfits = _misfits(values)
    if misfits.max() <= _gaussian_limit(*view.shape):
        return "values", False
    scores = standard_columns(normal_scores(view))
    models: dict[Scale, FactorModel] = {"normal scores": FactorModel(scores)}
    if not models["normal scores"].is_clear:
        return "normal scores", False
    models["values"] = FactorModel(values)
    if view.min() > 0:
        models["logarithms"] = FactorModel(standard_columns(np.log(view)))

    def merit(scale: Scale) -> float:
        guesses = standard_columns(normal_scores(models[scale].predictions()))
        correlations = (guesses * scores).mean(axis=0).clip(0, 1 - 1e-9)
        information = np.average(-np.log1p(-(correlations**2)), weights=misfits)
        return float(information) + _LEAD * (scale == "normal scores")

    merits = {scale: merit(scale) for scale in models}
    best = max(merits, key=merits.__getitem__)
    return best, merits["values"] > max(_CLOSE * merits[best], _WELL)


def largest_kurtosis(view: Array) -> float:
    """Of any column, or of its real or its imaginary part."""
    real = np.hstack([view.real, view.imag]) if np.iscomplexobj(view) else view
    squares = standard_table(real).columns ** 2
    return float(np.einsum("ij,ij->j", squares, squares).max() / len(view))


def _has_dropouts(view: Array) -> bool:
    """Whether zeros fall at random, not on low values: the rest is better predicted without."""
    if view.min() != 0:
        return False
    known, target = view > 0, _without_zeros(view)
    fits = []
    for table in target, normal_scores(view):
        model = FactorModel(standard_columns(table))
        guesses = model.predictions() * known * model.is_clear
        guesses -= known * guesses.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        fits.append((standard_columns(guesses) * standard_columns(target)).mean())
    return bool(fits[0] > max(fits[1], 0) + _DROPOUT_LEAD / math.sqrt(known.sum()))


def _without_zeros(view: Array) -> Array:
    """Normal scores of each column's positive values, with their mean in place of the zeros."""
    zeros = (view == 0).sum(axis=0)
    quantiles = (ranked(view[None]).average.T - zeros - 0.5) / np.maximum(len(view) - zeros, 1)
    scores = scipy.special.ndtri(np.where(view > 0, quantiles, 0.5))
    return np.asarray(scores - (view > 0) * scores.sum(axis=0) / np.maximum(len(view) - zeros, 1))


def _misfits(values: Array) -> Array:
    """Shapiro and Francia's 1 - W for each standardised column, and 0 for a constant one."""
    ordered = np.array(values.T, np.float32, order="C")  # Sorts in half the time.
    ordered.sort()
    fits = np.einsum("ij,j->i", ordered, _normal_quantiles(len(values))) ** 2 / len(values)
    return np.where(fits > 0, np.maximum(1 - fits, 0), 0)


@lru_cache(maxsize=1)  # Both tables of a sample have the same rows.
def _normal_quantiles(n: int) -> Array:
    """Blom's approximation to the sorted values of a normal sample, as a vector of length 1."""
    quantiles = scipy.special.ndtri((np.arange(n) + 5 / 8) / (n + 1 / 4))
    return np.asarray(quantiles / np.linalg.norm(quantiles))


def _gaussian_limit(n: int, columns: int) -> float:
    """The misfit that Gaussian columns hardly ever exceed, by Royston's lognormal law."""
    log = math.log(n)
    mean = -1.2725 + 1.0521 * (math.log(log) - log)
    spread = max(1.0308 - 0.26758 * (math.log(log) + 2 / log), 0.4)  # Fitted up to 5,000 rows.
    return math.exp(mean - spread * scipy.special.ndtri(_LEVEL / columns))
