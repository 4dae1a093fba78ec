"""Level and power of the conditional tests on the laws that were set aside.

The p-values are kept in runs/conditional, so each is computed once. Delete a detector's files there
after you change it. Every detector sees the same samples, and the slow ones only the first of them.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from conditional_laws import LAWS, draw
from scipy.stats import binom
from simulation import Simulation
from threadpoolctl import threadpool_limits

from depbench.registry.resolve import detector_for
from depbench.tasks.conditional.task import CONDITIONAL

PEERS_KCI = "kci[width=none,ridge=0.001]"
DETECTORS = ["accit", "partial", "gcm", "kci", PEERS_KCI, "rcot", "cmi_knn"]
ROW_BUDGETS = {"accit": 60_000, "gcm": 80_000, "cmi_knn": 40_000, "kci": 24_000, PEERS_KCI: 8_000}
"""For the slower detectors, the rows in all of a law's samples under one hypothesis."""
LEVEL, STRICT_LEVEL = 0.05, 0.001
MOST_AT_WORST = 0.09
FOLDER = Path("runs/conditional")
run = Simulation(__doc__)


def trials(selector: str, law: str, null: bool) -> int:
    count = min(200, ROW_BUDGETS.get(selector, 10**9) // LAWS[law][1])
    return run.trials(max(2 * count, 240) if null and selector == "accit" else count)


def pvalues(selector: str, law: str, null: bool) -> np.ndarray:
    file = FOLDER / f"{selector} {law} {'null' if null else 'dependent'}.npy"
    found, count = list(np.load(file)) if file.exists() else [], trials(selector, law, null)
    if len(found) < count:
        detector = detector_for(CONDITIONAL, selector)
        found += [detector(*draw(law, k, null), rng=k)[1] for k in range(len(found), count)]
        np.save(file, found)
    return np.array(found[:count])


def gap(own: np.ndarray, best: np.ndarray) -> float:
    """The loss of power against the best test, on the samples that both have."""
    return np.mean(best[: len(own)] <= LEVEL) - np.mean(own[: len(best)] <= LEVEL)


def report() -> None:
    null, dependent = (
        pd.DataFrame({k: {law: pvalues(k, law, is_null) for law in LAWS} for k in DETECTORS})
        for is_null in (True, False)
    )
    size, power = (each.map(lambda p: np.mean(p <= LEVEL)) for each in (null, dependent))
    # A rival has the benefit of the doubt: it breaks its level only where chance cannot explain it.
    breaks = null.map(lambda p: binom.sf((p <= LEVEL).sum() - 1, len(p), MOST_AT_WORST) < 0.05)
    for title, table in ("False alarms", size), ("Power", power):
        print(title, table.round(3).to_string(), "", sep="\n")
    best = power.mask(breaks).idxmax(axis=1)
    gaps = dependent.apply(lambda own: [gap(own[k], dependent.loc[k, best[k]]) for k in LAWS])
    finest = null.map(lambda p: np.mean(p <= STRICT_LEVEL)).mean()
    columns = {
        "Mean power": power.mean().map("{:.2f}".format),
        "Worst gap": gaps.max().map("{:.2f}".format),
        "Mean false alarms": size.mean().map("{:.3f}".format),
        "At worst": size.max().map("{:.2f}".format),
        "Laws with too many": breaks.sum().map(str),
        f"False alarms at level {STRICT_LEVEL}": finest.map("{:.4f}".format),
    }
    rows = pd.DataFrame(columns).loc[size.mean().sort_values().index].rename("`{}`".format)
    run.report("conditional.md", "laws", ["Detector", *columns], rows.itertuples())


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        report()
