"""Copies of whole rows in tables whose two tested columns are too coarse to show them.

Tables with a star were written after the method.
"""

from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd
from simulation import RATES, Simulation, summary

import depbench as db
from depbench.inference.copied_rows import original_rows

TRIALS, ROWS, SHARES = 200, (100, 300, 1000), (0.05, 0.25, 0.9)


def tables(rng: np.random.Generator, n: int) -> dict[str, pd.DataFrame]:
    """Tables without copies, whose first two columns are unrelated."""

    def ratings(count: int, shared: float = 0.0) -> np.ndarray:
        latent = shared * rng.normal(size=(n, 1)) + rng.normal(size=(n, count))
        return np.clip((latent / np.hypot(1, shared) * 1.2 + 3).round(), 1, 5)

    items, bored = ratings(12, 1), rng.random((n, 1)) < 0.1
    store, product = rng.integers(40, size=n), rng.integers(12, size=n)
    others = {
        "ratings and a weight": [rng.normal(70, 12, n).round(2)],
        "ratings, age and height": [
            rng.integers(18, 80, n),
            rng.normal(170, 9, n).round(),
            items[:, 0],
        ],
        "a survey of 14 items": [items],
        "the same, a tenth alike throughout": [np.where(bored, items[:, :1], items)],
        "five items and their total": [items[:, :3], items[:, :3].sum(1)],
        "sparse counts": [rng.poisson(0.2 * rng.lognormal(size=(n, 1)), (n, 20))],
        "stores and products": [store, store % 7, store % 3, product, product % 4],
        "* passengers": [
            rng.integers(3, size=(n, 2)),
            rng.poisson(0.5, (n, 2)),
            rng.gamma(5, 6, n).round(),
            rng.lognormal(3, 1, n).round(1),
        ],
        "* 25 yes or no answers": [ratings(25, 1.5) > 3],
        "* costs, half of them zero": [
            rng.lognormal(4, 1, (n, 3)).round() * (rng.random((n, 1)) < 0.5)
        ],
        "values rounded to 0.5": [(2 * rng.normal(size=(n, 8))).round()],
    }
    return {k: pd.DataFrame(np.column_stack([ratings(2), *v])) for k, v in others.items()}


def rejects(table: pd.DataFrame, rng: np.random.Generator) -> bool:
    kept = original_rows(table)
    rows = table if kept is None else table.iloc[kept]
    return db.independence_test(rows[0], rows[1], n_resamples=99, rng=rng).pvalue <= 0.05


def rows(trials: int) -> list[list[str]]:
    rng = np.random.default_rng(0)
    mistaken, alarms = defaultdict(float), defaultdict(float)
    for n, trial in product(ROWS, range(trials)):
        for name, table in tables(rng, n).items():
            copied = rng.choice(n, round(SHARES[trial % len(SHARES)] * n), replace=False)
            joined = table.iloc[rng.permutation(np.r_[np.arange(n), copied])]
            case = f"{name.lstrip('* ')}; {n:,} rows"
            mistaken[case] += (original_rows(table) is not None) / trials
            alarms[case] += rejects(joined, rng) / trials
    return [
        summary("False alarms", alarms, trials),
        summary("Ties taken for copies", mistaken, trials),
    ]


if __name__ == "__main__":
    run = Simulation(__doc__)
    run.report("dependent-rows.md", "whole-rows", RATES, rows(run.trials(TRIALS)))
