"""What z leaves of a variable, on a scale that no outlier rules."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from depbench.core.categories import indicators
from depbench.core.sample import Kind
from depbench.core.validation import Array
from depbench.numerics.normal_scores import normal_scores
from depbench.numerics.regression import Regression
from depbench.numerics.regression.fit import Fit
from depbench.numerics.regression.terms import waves
from depbench.numerics.scaling import standard_columns

_TIED = 0.1  # The share of the rows at one value from which residuals are not ranked.
_DETERMINED = 1e-4  # A residual's size, beside the column's.
_FAR = 3.5


class Remainder(NamedTuple):
    """One column, given z."""

    level: Array
    """The residuals in normal scores, or clipped if there are large ties; then fitted again."""
    blurred: Array
    """The residuals' normal scores after ties are spread, lest a lattice show in their shape."""
    scores: Array
    """The column's own normal scores."""
    fit: Fit
    predicted: Array
    variety: int
    """The column's number of distinct values."""
    column: int
    """Its place in the variable, which the levels of a category share."""


def remainders(regression: Regression, view: Array, kinds: Sequence[Kind]) -> list[Remainder]:
    """One for each column, or common level of a category, of which anything is left."""
    found = (
        _remainder(regression, np.ascontiguousarray(each), k)
        for k, kind in enumerate(kinds)
        for each in standard_columns(indicators(view[:, [k]], [kind])).T
        if each.any()
    )
    return [each for each in found if each is not None]


def _remainder(regression: Regression, column: Array, place: int) -> Remainder | None:
    counts, scores = np.unique(column, return_counts=True)[1], _scores(column)
    tied = counts.max() > max(_TIED * len(column), 2)
    targets = [column] if len(counts) == 2 or _is_normal(column, scores) else [column, scores]
    fits = [regression.fit(each) for each in targets]
    rests = [_studentised(fit, each) for fit, each in zip(fits, targets, strict=True)]
    for rest, target in zip(rests, targets, strict=True):
        if np.abs(rest).mean() < _DETERMINED * _typical(target):
            return None
    best = -1 if tied or len(targets) == 1 else _more_telling(targets, rests)
    fit, rest = fits[best], rests[best]
    predicted = targets[best] - fit.residuals(targets[best])
    if tied:  # A bounded outcome levels off, though a small sample may not show it.
        fit = fit.with_values(waves(predicted, 3))
        rest = _studentised(fit, targets[best])
    values = (rest / rest.std()).clip(-_FAR, _FAR) if tied else _scores(rest)
    # Clipping would make a function of z of an outcome of two values that is well predicted.
    kept = len(counts) == 2 or (not tied and _is_normal(rest, values))
    values = (rest / rest.std() if kept else values) * np.sqrt(fit.own_share)
    blurred = values
    if 2 < len(counts) < len(column):
        spread = rest + _within_gaps(targets[best])
        blurred = _scores(spread) * np.sqrt(fit.own_share)
    fit = fit if kept else fit.searched(values)
    level, bare = fit.residuals(values), replace(fit, earlier=None)  # A screen keeps thousands.
    return Remainder(level, blurred, scores, bare, predicted, len(counts), place)


def _within_gaps(values: Array) -> Array:
    """Noise that spreads each tie halfway to its neighbours. The ranks seed it."""
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    halves = np.pad(np.diff(distinct), 1, mode="edge") / 2
    rng = np.random.default_rng(zlib.crc32(codes.astype(np.int64).tobytes()))
    return rng.uniform(-halves[codes], halves[codes + 1]) * (counts > 1)[codes]


def _is_normal(values: Array, scores: Array) -> bool:
    """Whether normal scores would change too little to be worth what they cost."""
    return bool(np.corrcoef(values, scores)[0, 1] > 0.995 - 1.2 / len(values))


def _scores(values: Array) -> Array:
    return np.ascontiguousarray(normal_scores(values[:, None])[:, 0])


def _typical(values: Array) -> float:
    gaps = np.abs(values - np.median(values))
    return float(np.median(gaps) or gaps.mean())


def _studentised(fit: Fit, target: Array) -> Array:
    return np.asarray(fit.residuals(target) / np.sqrt(fit.own_share))


def _more_telling(targets: list[Array], rests: list[Array]) -> int:
    """The scale on which the fit takes away more entropy, as judged by the gaps between values."""
    window = round(len(targets[0]) ** 0.5)
    ordered = np.sort([targets, rests])
    gaps = ordered[..., window:] - ordered[..., :-window]
    logs = [np.log(each[:, (each > 0).all(axis=0)]).mean(axis=1) for each in gaps]
    return int(np.argmin(logs[1] - logs[0]))
