"""Scores that remember what each trial did to them, so that means and differences stay paired.

To first order, a score's error is a sum of independent terms, one for each trial. The terms of a
mean or a difference are the means or differences of the terms, and its variance is their sum of
squares. Whatever two detectors or grid points share thus cancels, or adds up, by itself.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from depbench.core.score import Estimate, Score, Trials
from depbench.core.validation import Array
from depbench.numerics.laws import Z
from depbench.results.masks import count_true, is_finished
from depbench.results.scores import trial_values


@dataclass(frozen=True)
class Paired:
    value: Array
    terms: Array
    """Each sample's part in the error, along one more axis."""
    bias: Array
    """It does not shrink in a mean over grid points, so the interval must allow for it."""
    step: Array
    """The most that one trial weighs. It keeps an interval open when all trials agree."""

    def __getitem__(self, index: Any) -> "Paired":
        return Paired(*(each[index] for each in vars(self).values()))

    @np.errstate(invalid="ignore")  # Two infinite errors differ by NaN.
    def __sub__(self, other: "Paired") -> "Paired":
        return Paired(
            self.value - other.value,
            self.terms - other.terms,
            self.bias - other.bias,
            np.maximum(self.step, other.step),
        )

    @staticmethod
    def joined(parts: list["Paired"]) -> "Paired":
        """Scores of shape (detector, point), side by side."""
        fields = zip(*(vars(each).values() for each in parts), strict=True)
        return Paired(*(np.concatenate(each, axis=1) for each in fields))

    def mean(self, weights: Array) -> "Paired":
        """Over the last axis, with weights that add up to 1."""
        return Paired(
            weighted(self.value, weights).sum(-1),
            np.einsum("...p,...pt->...t", weights, self.terms),
            (self.bias * weights).sum(-1),
            weighted(self.step, weights).max(-1, initial=0),
        )

    def estimate(self, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Estimate:
        """With a 95% interval."""
        spread = Z * np.sqrt((self.terms**2).sum(-1) + (Z * self.step) ** 2)
        spread = np.where(np.isinf(self.value), 0, spread)
        low = self.value - spread - np.maximum(self.bias, 0)
        high = self.value + spread - np.minimum(self.bias, 0)
        return Estimate(self.value, np.clip(low, *bounds), np.clip(high, *bounds))


def weighted(values: Array, weights: Array) -> Array:
    """The product, in which an infinite value of weight 0 is 0."""
    return np.where(weights == 0, 0, values) * weights


@np.errstate(divide="ignore", invalid="ignore")
def paired_scores(score: Score, trials: Trials) -> tuple[Paired, Array]:
    """What is ranked, of shape (detector, point), and where the trials give it a number.

    It is the worst value where they do not, and the distance from zero if zero is best.
    """
    bias: Array | float = 0.0
    if score.influence:
        value, terms, bias = score.influence(trials)
        counted = is_finished(trials.status)
    else:
        terms, counted = (each[..., None, :] for each in trial_values(score, trials, ranked=True))
        value = terms.sum((-2, -1), where=counted) / count_true(counted, 2)
    counts = count_true(counted)[..., None]
    fewest = counts.min((-2, -1))
    # A single trial says nothing of the spread, however many points are averaged.
    step = np.where(fewest > 1, bool(score.influence or terms.dtype == bool) / fewest, np.inf)
    # Student's factor, because the variance is estimated from the trials themselves.
    student = scipy.special.stdtrit(counts - 1, 0.975) / Z / np.sqrt(counts * (counts - 1))
    terms = terms - terms.sum(-1, where=counted, keepdims=True) / counts
    terms *= student
    if score.root:
        value = np.sqrt(value)
        terms /= 2 * value[..., None, None]
    if score.better == "zero":
        value, terms = abs(value), terms * np.where(value < 0, -1, 1)[..., None, None]
    known, shape = (fewest > 0) & score.resolves(trials), (len(counted), -1)
    value = np.where(known & ~np.isnan(value), value, score.worst).reshape(shape)
    np.copyto(terms, 0, where=~(counted & np.isfinite(terms)))
    bias, step = (np.where(known, each, 0).reshape(shape) for each in (bias, step))
    return Paired(value, terms.reshape(*value.shape, -1), bias, step), known.reshape(shape)
