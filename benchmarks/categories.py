"""accit's level and power on categories, beside Kruskal-Wallis and χ², on the same samples.

Power is size-adjusted for all three, since χ² exceeds its level on sparse tables.
"""

from itertools import product

import numpy as np
import pandas as pd
import scipy
from simulation import Simulation

import depbench as db
from depbench.core.sample import Sample
from depbench.core.validation import Array
from depbench.detectors.independence.accit import accit

run = Simulation(__doc__)
TRIALS = run.trials(2000)
rng = np.random.default_rng(2)


def indicators(codes: Array) -> Array:
    return 1.0 * (codes[..., None] == np.arange(codes.max() + 1))


def by_accit(x: Array, y: Array) -> Array:
    kinds = {"x": ["category"], "y": ["category" if y.dtype.kind == "i" else "number"]}
    return np.asarray(accit.evaluate(Sample(1.0 * x[..., None], 1.0 * y[..., None], kinds=kinds)))


def by_kruskal(x: Array, y: Array) -> Array:
    ranks, groups = scipy.stats.zscore(scipy.stats.rankdata(y, axis=1), 1, 1), indicators(x)
    sizes = groups.sum(1)
    h = ((ranks[:, None] @ groups)[:, 0] ** 2 / np.maximum(sizes, 1)).sum(1)
    return -scipy.stats.chi2.sf(h, (sizes > 0).sum(1) - 1)


def by_chi2(x: Array, y: Array) -> Array:
    table = indicators(x).transpose(0, 2, 1) @ indicators(y)
    expected = table.sum(2, keepdims=True) * table.sum(1, keepdims=True) / x.shape[1]
    free = (table.any(1).sum(1) - 1) * (table.any(2).sum(1) - 1)
    return -scipy.stats.chi2.sf(((table - expected) ** 2 / (expected + 1e-12)).sum((1, 2)), free)


def against_number(shares: Array, noise: str) -> tuple[Array, Array]:
    """Random means at every level; or, for "One level differs", a shift of a single one."""
    k, n = len(shares), max(80, 12 * len(shares))
    x, means = rng.choice(k, (TRIALS, n), p=shares), rng.normal(size=(TRIALS, k))
    if noise == "One level differs":
        means = np.tile(np.arange(k) == 1, (TRIALS, 1)) * 1.0
    means -= (means @ shares)[:, None]
    means *= np.sqrt((3 + 3 * np.sqrt(k)) / n / (means**2 @ shares))[:, None]
    errors = 0.55 * rng.standard_cauchy(x.shape) if noise == "Cauchy" else rng.normal(size=x.shape)
    y = np.take_along_axis(means, x, 1) + errors
    return x, np.round(y).clip(-2, 2) if noise == "A rating" else y


def against_category(shares: Array, others: Array) -> tuple[Array, Array]:
    """Random log odds in every cell."""
    shape, free = (TRIALS, len(shares), len(others)), (len(shares) - 1) * (len(others) - 1)
    n = max(150, 3 * shape[1] * shape[2])
    odds = (others * np.exp(rng.normal(0, np.sqrt((8 + 4 * np.sqrt(free)) / n), shape))).cumsum(2)
    x = rng.choice(len(shares), (TRIALS, n), p=shares)
    bounds = np.take_along_axis(odds / odds[..., -1:], x[..., None], 1)
    return x, (rng.random((TRIALS, n, 1)) > bounds).sum(2)


def powers(x: Array, y: Array, rival) -> str:
    null = rng.permuted(y, axis=1)
    found = ((f(x, y) > np.quantile(f(x, null), 0.95)).mean() for f in (by_accit, rival))
    return "/".join(f"{each:.2f}" for each in found)


def level(shares: Array, both: bool) -> float:
    def rejects() -> bool:
        x, y = (pd.Categorical(k) for k in rng.choice(len(shares), (2, 100), p=shares))
        result = db.independence_test(
            x, y if both else rng.lognormal(size=100), n_resamples=99, rng=rng
        )
        return result.pvalue <= 0.05

    return float(np.mean([rejects() for _ in range(TRIALS // 4)]))


def shares_of(levels: int, balanced: bool) -> Array:
    """Equal, or falling evenly in the logarithm to a tenth of the largest."""
    weights = np.geomspace(1, 1 if balanced else 0.1, levels)
    return weights / weights.sum()


if __name__ == "__main__":
    noises, rows = ["Normal", "Cauchy", "A rating", "One level differs"], []
    for levels, balanced in product((3, 6, 20), (True, False)):
        shares = shares_of(levels, balanced)
        others = shares_of(3, balanced), shares_of(8, balanced)
        rows.append(
            [
                f"{levels}, {'balanced' if balanced else 'uneven'}",
                *(powers(*against_number(shares, each), by_kruskal) for each in noises),
                *(powers(*against_category(shares, each), by_chi2) for each in others),
                f"{(level(shares, False) + level(shares, True)) / 2:.3f}",
            ]
        )
    header = ["Levels", *noises, "3 labels", "8 labels", "False alarms"]
    run.report("categories.md", "categories", header, rows)
