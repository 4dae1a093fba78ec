"""Published null schemes for series, as rivals to the default."""

import math
from functools import partial

import numpy as np

from depbench.core.errors import InputError, NotApplicable
from depbench.core.null_scheme import Null, Resamples
from depbench.core.sample import Sample
from depbench.core.validation import Array
from depbench.numerics.normal_scores import normal_scores
from depbench.registry.decorators import null_scheme
from depbench.resampling.series.blocks import uniforms
from depbench.resampling.shuffle import random_orders


@null_scheme
def shifts(sample: Sample, resamples: int | None = None) -> Null:
    """Rotate y against x. No p-value is below 1 / n, and trends and seasons defeat it."""
    n = sample.n
    listed = resamples is not None and resamples >= n - 1

    def draw(seed: int, start: int, count: int) -> Array:
        if listed:
            steps = np.arange(start + 1, start + count + 1)[:, None]
        else:
            steps = (n * uniforms(1, seed, start, count)).astype(np.int64)
        return (np.arange(n) + steps) % n

    part = Resamples(sample, draw, total=n - 1 if listed else None)
    return Null("y is a stationary series whose end could join its start", [part])


@null_scheme
def blocks(sample: Sample, *, length: int = 0) -> Null:
    """Permute blocks of consecutive rows, as hyppo's DcorrX does.

    A ``length`` of 0 means the square root of n, rounded up. The last block may be shorter.
    """
    n = sample.n
    length = length or math.ceil(math.sqrt(n))
    if not 0 < length < n:
        raise InputError(f"length={length} must be at least 1, and less than the {n} rows.")

    def draw(seed: int, start: int, count: int) -> Array:
        numbers = random_orders(math.ceil(n / length), seed, start, count)
        rows = numbers[..., None] * length + np.arange(length)
        return rows[rows < n].reshape(count, n)

    return Null(f"y's memory is much shorter than {length} rows", [Resamples(sample, draw)])


@null_scheme
def surrogates(sample: Sample) -> Null:
    """Amplitude-adjusted Fourier surrogates of y (Theiler et al., 1992).

    Normal scores of y get random phases, the same in every column, and y's own values are put in
    the order of the result.
    """
    if np.iscomplexobj(sample.y):
        raise NotApplicable("surrogates takes a real y only, and this is complex.")
    if "y" in sample.categorical:
        raise NotApplicable("Fourier surrogates need numbers, and y holds categories.")
    draw = partial(_surrogates, sample.y, np.fft.rfft(normal_scores(sample.y), axis=0))
    return Null("y is a monotone function of a Gaussian series", [Resamples(sample, draw)])


@null_scheme
def truncated_shift(sample: Sample, *, radius: int = 0) -> Null:
    """The truncated time shift of Yuan and Shou (2024), which is valid if y is stationary.

    x loses ``radius`` rows at each end, and meets every stretch of y of its own length. If b of the
    shifted ones score as high, p = (1 + b) / (1 + radius). A radius of 0 means n / 5, kept between
    19, which can just reach 0.05, and 499.
    """
    radius = radius or min(max(sample.n // 5, 19), 499)
    if radius < 0:
        raise InputError(f"radius={radius} must be positive.")
    if (size := sample.n - 2 * radius) < 10:
        raise NotApplicable(
            f"Shifts of up to {radius} take {2 * radius + 10} rows, and {sample.n} are too few."
        )
    firsts = np.delete(np.arange(2 * radius + 1), radius)

    def draw(seed: int, start: int, count: int) -> Array:
        return sample.y[firsts[start : start + count, None] + np.arange(size)]

    middle = Sample(sample.x[radius:-radius], sample.y[radius:-radius], kinds=sample.kinds)
    part = Resamples(middle, draw, total=2 * radius, factor=(2 * radius + 1) / (radius + 1))
    return Null("y is a stationary series", [part])


def _surrogates(y: Array, spectrum: Array, seed: int, start: int, count: int) -> Array:
    n = len(y)
    turns = np.exp(2j * np.pi * uniforms(len(spectrum), seed, start, count))
    if n % 2 == 0:  # The fastest wave has a sign and no phase.
        turns[:, -1] = np.sign(turns[:, -1].real)
    ranks = np.fft.irfft(spectrum * turns[..., None], n, axis=1).argsort(axis=1).argsort(axis=1)
    if y.shape[1] == 1:
        return y[:, 0].argsort()[ranks[..., 0]]
    return np.take_along_axis(np.sort(y, axis=0)[None], ranks, axis=1)
