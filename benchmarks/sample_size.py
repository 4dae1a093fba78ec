"""How often the interval of the sample size for 80% power holds the truth.

The statistics are drawn from laws whose power is known, and scored as a study's are.
"""

from itertools import product

import numpy as np
from scipy import optimize, stats
from simulation import Simulation

from depbench.core.records import Status
from depbench.core.score import Estimate, Trials
from depbench.results.sample_size import rows_interval, rows_needed
from depbench.tasks.independence.task import INDEPENDENCE

run = Simulation(__doc__)
REPEATS = run.trials(500)
NEEDED = (60, 100, 140)
GRIDS = {
    "doubling": 25 * 2 ** np.arange(5),
    "by 20": np.arange(20, 220, 20),
    "fourfold": np.array([10, 40, 160, 640]),
}
LAWS = {
    "normal": lambda signal: stats.norm(np.sqrt(signal)),
    "χ², 1 degree": lambda signal: stats.ncx2(1, signal),
    "χ², 50 degrees": lambda signal: stats.ncx2(50, signal),
}


def measure(law, rows, needed, trials, rng):
    """The share of intervals that cover, and the median ratio of the estimate to the truth."""
    power, threshold = INDEPENDENCE.score("power"), law(0).isf(0.05)
    signal = optimize.brentq(lambda each: law(each).sf(threshold) - 0.8, 0.1, 1000)
    signals = signal * rows[:, None, None] / needed * [[0], [1]]
    drawn = law(signals).rvs((REPEATS, len(rows), 2, trials), rng)
    status = np.full(drawn.shape, Status.OK)
    curves = power.estimate(Trials(drawn, np.nan, np.nan, status, signals == 0, False, 0.05))
    curves = [Estimate(*each) for each in zip(*curves, strict=True)]
    low, high = np.transpose([rows_interval(rows, each, power, 0.8) for each in curves])
    estimates = [rows_needed(rows, each.score, power, 0.8).samples for each in curves]
    return np.mean((low <= needed) & (needed <= high)), np.median(estimates) / needed


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    rows, settings = [], list(product(LAWS.values(), GRIDS.values(), NEEDED))
    for trials in (100, 1000):
        covered, ratio = np.transpose([measure(*each, trials, rng) for each in settings])
        spans = f"{min(covered):.0%} to {max(covered):.0%}", f"{min(ratio):.2f} to {max(ratio):.2f}"
        rows.append([f"{trials:,}", *spans])
    header = ["Trials", "Interval holds the truth", "Median estimate ÷ truth"]
    run.report("figures.md", "sample-size", header, rows)
