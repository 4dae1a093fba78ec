"""Whether a screen's pooled and split p-values hold, on twelve kinds of table and statistic.

The parts: ``tails`` sets small p-values beside brute force, ``lost`` compares the discoveries with
those of plain permutations, and ``rate`` measures the false discovery rate. The seeds here, and
the genotypes, ratings, zero-inflated columns and outliers, had no part in choosing the method.
"""

from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats
from screen_tables import in_pairs, table
from simulation import Simulation

import depbench as db
from depbench.inference.screening.blocks import PairList
from depbench.inference.screening.column_pairs import ColumnPairs
from depbench.inference.screening.columns import read_columns
from depbench.inference.screening.full_columns import FullColumns
from depbench.registry.resolve import detector_for
from depbench.resampling.ties import tie_threshold
from depbench.tasks.independence.task import INDEPENDENCE

FDR, COLUMNS = 0.05, 80
LEVEL, BRUTE_FORCE, PLAIN = 1e-4, 150_000, 15_000
UPPER = np.triu_indices(COLUMNS, 1)
screen = partial(db.screen, fdr=FDR, jobs=1, progress=False)


def covariance(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A user's statistic, whose null law follows each column's units and outliers."""
    return np.abs(((x - x.mean(axis=1, keepdims=True)) * y).mean(axis=(1, 2)))


CASES = [
    *((kind, "accit", 100) for kind in ("continuous", "genotypes", "zero-inflated", "outliers")),
    ("empty cells", "accit", 100),
    ("mixed", "accit", 60),
    ("ratings", "accit", 30),
    ("ratings", "spearman", 100),
    ("outliers", "pearson", 100),
    ("genotypes", "pearson", 200),
    ("zero-inflated", "dcor", 60),
    ("skewed", db.detector(covariance, batch=True), 100),
]
DESIGNS = {
    "no true pair": (in_pairs(COLUMNS, np.empty(0)), 8),
    "12 true pairs": (in_pairs(COLUMNS, np.linspace(0.4, 0.8, 12)), 4),
    "16 blocks of 5": ((np.arange(COLUMNS) // 5, np.tile(np.linspace(0.5, 0.9, 5), 16)), 2),
}


def qvalues(screened: xr.Dataset) -> np.ndarray:
    return screened.qvalue.to_numpy()[UPPER]


def tails(run: Simulation) -> None:
    """Screen the most extreme of many shuffles of a pair, to see how many of them all it rejects.

    The first 30 are all screened, and one in ten of the next 270. Weaker ones end before splitting.
    """
    rng, rates = np.random.default_rng(201), []
    ranks, weights = np.r_[:30, 35:300:10], np.repeat([1, 10], [30, 27])
    for kind, detector, rows in CASES[: run.trials(len(CASES))]:
        pair = table(kind, rng, *in_pairs(2, np.empty(0)), rows).dropna().reset_index(drop=True)
        chosen, seed = detector_for(INDEPENDENCE, detector), int(rng.integers(2**31))
        full = FullColumns(chosen, read_columns(pair, chosen), seed)
        listed = PairList(*np.array([[0], [1], [len(pair)]]))
        law = ColumnPairs(chosen, full, listed, seed, both_ways=False).null_law(0)
        null = np.concatenate([*law.pieces(0, BRUTE_FORCE)])
        rejected = []
        for number in np.argsort(-null)[ranks].tolist():
            (order,) = law.resamples.draw(law.seed, number, 1)
            shuffled = pd.DataFrame({0: pair[0], 1: pair[1][order].reset_index(drop=True)})
            found = screen(shuffled, detector, sampling="independent", fdr=LEVEL, rng=rng)
            assert found.statistic[0, 1] >= tie_threshold(null[number])
            rejected.append(found.pvalue.item(0, 1) <= LEVEL)
        rates.append(weights @ rejected / BRUTE_FORCE / LEVEL)
        print(kind, chosen.name, rows, round(rates[-1], 2), flush=True)
    header = ["Null pairs", "Shuffles of each", "Share with p ≤ 10⁻⁴, in units of 10⁻⁴", "Largest"]
    row = [str(len(rates)), f"{BRUTE_FORCE:,}", mean_of(rates, 2), f"{max(rates):.2f}"]
    run.report("screen-pvalues.md", "screen-tails", header, [row])


def lost(run: Simulation) -> None:
    rng, found = np.random.default_rng(202), []
    groups, loadings = in_pairs(COLUMNS, np.linspace(0.4, 0.75, 24))
    related = np.equal(*groups[np.array(UPPER)])
    for kind, detector, rows in CASES[: run.trials(len(CASES))]:
        frame = table(kind, rng, groups, loadings, rows)
        screens = (screen(frame, detector, n_resamples=k, rng=rng) for k in (PLAIN, PLAIN, None))
        found.append([qvalues(each)[related] for each in screens])
        print(kind, rows, np.sum(np.array(found[-1]) <= FDR, axis=1).tolist(), flush=True)
    first, again, default = np.concatenate(found, axis=1)
    plain, clear, lines = first <= FDR, first <= FDR / 2, []
    for name, other in ("The same, with another seed", again <= FDR), ("Default", default <= FDR):
        counts = other, other & ~plain, plain & ~other, clear & ~other
        lines.append([name, *(str(each.sum()) for each in counts)])
    lines.insert(0, [f"Up to {PLAIN:,} permutations", str(plain.sum()), "", "", ""])
    header = [f"Of {len(first)} true pairs", "Found", "Gained", "Lost", f"Lost from q ≤ {FDR / 2}"]
    run.report("screen-pvalues.md", "screen-lost", header, lines)


def rate(run: Simulation) -> None:
    lines = []
    for number, (design, ((groups, loadings), trials)) in enumerate(DESIGNS.items()):
        rng, shares, small = np.random.default_rng((200, number)), [], []
        unrelated = np.not_equal(*groups[np.array(UPPER)])
        for kind, detector, rows in CASES * run.trials(trials):
            screened = screen(table(kind, rng, groups, loadings, rows), detector, rng=rng)
            found, pvalues = qvalues(screened) <= FDR, screened.pvalue.to_numpy()[UPPER][unrelated]
            shares.append(found[unrelated].sum() / max(found.sum(), 1))
            small.append([np.mean(pvalues <= level) / level for level in (0.001, 0.01)])
        levels = (mean_of(each, 2) for each in np.transpose(small))
        lines.append([design, str(len(shares)), mean_of(shares, 3), *levels])
        print(*lines[-1], sep=" | ", flush=True)
    header = ["Design", "Tables", f"FDR at {FDR}", "p ≤ 0.001, per 1,000", "p ≤ 0.01, per 100"]
    run.report("screen-pvalues.md", "screen-rate", header, lines)


def mean_of(values: list[float], digits: int) -> str:
    return f"{np.mean(values):.{digits}f} ± {stats.sem(values):.{digits}f}"


if __name__ == "__main__":
    parts = {"tails": tails, "lost": lost, "rate": rate}
    simulation = Simulation(__doc__, list(parts))
    for part in simulation.parts:
        parts[part](simulation)
