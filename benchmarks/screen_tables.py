"""Tables for screens, with columns of many kinds and known dependent pairs."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

Margin = Callable[[np.ndarray, np.random.Generator], object]
"""Turns a standard normal column into one of another kind."""


def _counts(z: np.ndarray, mean: float) -> np.ndarray:
    return stats.nbinom.ppf(stats.norm.cdf(z), 1, 1 / (1 + mean))


def _labels(z: np.ndarray, rng: np.random.Generator) -> pd.Categorical:
    edges = np.sort(rng.normal(scale=0.8, size=rng.integers(1, 6)))
    return pd.Categorical(np.array(list("abcdef"))[np.searchsorted(edges, z)])


MARGINS: dict[str, Margin] = {
    "continuous": lambda z, rng: z,
    "rounded": lambda z, rng: np.round(z * rng.choice([1, 3, 10])),
    "skewed": lambda z, rng: np.exp(z * rng.uniform(0.3, 1.5)) * 10 ** rng.uniform(-2, 2),
    "heavy-tailed": lambda z, rng: stats.t.ppf(stats.norm.cdf(z), rng.choice([1, 2, 4])),
    "counts": lambda z, rng: _counts(z, 10 ** rng.uniform(-0.5, 1.5)),
    "sparse": lambda z, rng: _counts(z, 10 ** rng.uniform(-1.5, -0.5)),
    "categories": _labels,
    "genotypes": lambda z, rng: stats.binom.ppf(stats.norm.cdf(z), 2, rng.uniform(0.03, 0.5)),
    "ratings": lambda z, rng: np.clip(np.round(1.3 * z + rng.uniform(2, 4.5)), 1, 5),
    "zero-inflated": lambda z, rng: np.where(z > rng.uniform(-1, 1.3), np.exp(z), 0),
    "outliers": lambda z, rng: z * np.where(rng.random(len(z)) < 0.02, 20, 1),
    "empty cells": lambda z, rng: np.where(rng.random(len(z)) < rng.uniform(0, 0.3), np.nan, z),
}
KINDS = [*MARGINS, "mixed"]


def table(
    kind: str, rng: np.random.Generator, groups: np.ndarray, loadings: np.ndarray, rows: int = 200
) -> pd.DataFrame:
    """Columns that are dependent if they are of one group, whose factor has these loadings."""
    factors = rng.normal(size=(groups.max() + 1, rows))[groups]
    noise = rng.normal(size=factors.shape) * np.sqrt(1 - loadings[:, None] ** 2)
    kinds = rng.choice(list(MARGINS), len(groups)) if kind == "mixed" else [kind] * len(groups)
    latent = loadings[:, None] * factors + noise
    return pd.DataFrame({k: MARGINS[kinds[k]](z, rng) for k, z in enumerate(latent)})


def in_pairs(columns: int, correlations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Groups and loadings for disjoint pairs of these correlations, among unrelated columns."""
    groups, loadings, paired = np.arange(columns), np.zeros(columns), 2 * len(correlations)
    groups[:paired] //= 2
    loadings[:paired] = np.repeat(np.sqrt(correlations), 2)
    return groups, loadings
