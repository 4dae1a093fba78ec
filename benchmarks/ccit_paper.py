"""Measure the claims of de Cabrera and Riba, for docs/papers/ccit.md."""

import time
import timeit
from functools import partial

import numpy as np
from score_tables import decimals, difference, measure, run_parts
from simulation import Simulation

import depbench as db

PAGE = "papers/ccit.md"
DETECTORS = ["genie", "ccit", "ccit2", "dcor", "hsic"]
# For each model and SNR, from a separate, plain implementation at 20,000 trials.
REFERENCE = {
    (1, 0.125): [0.97, 0.80, 0.79, 0.90, 0.75],
    (2, 0.25): [0.56, 0.36, 0.36, 0.07, 0.10],
    (2, 0.5): [0.98, 0.90, 0.90, 0.17, 0.47],
    (2, 1): [1.00, 1.00, 1.00, 0.75, 0.99],
    (3, 2): [0.87, 0.45, 0.45, 0.05, 0.08],
    (3, 4): [1.00, 0.98, 0.98, 0.06, 0.11],
    (3, 64): [1.00, 1.00, 1.00, 0.13, 0.16],
}


def at_points(run: Simulation, detectors: list[str], points: list[tuple[int, float]]) -> db.Results:
    scenarios = {f"{model}, {snr}": f"fading[model={model},snr={snr}]" for model, snr in points}
    return measure(db.Study(detectors, scenarios, run.trials(5000)))


def power(run: Simulation) -> None:
    results, rows = at_points(run, DETECTORS, [*REFERENCE]), []
    for label, reference in zip(results, REFERENCE.values(), strict=True):
        pairs = zip(results.scores(label)["score"].values, reference, strict=True)
        rows.append([label, *(f"{ours:.2f} ({theirs:.2f})" for ours, theirs in pairs)])
    run.report(PAGE, "ccit-power", ["Model, SNR", *(f"`{each}`" for each in DETECTORS)], rows)
    leads = (results.compare(rival, "ccit").scenarios.iloc[0] for rival in ("dcor", "hsic"))
    rows = [["1, 0.125", *map(difference, leads)]]
    run.report(PAGE, "ccit-leads", ["Model, SNR", "`dcor` − `ccit`", "`hsic` − `ccit`"], rows)


def noise(run: Simulation) -> None:
    report_noise(run, measure(db.Study.load("ccit-paper", trials=run.trials(400))))


def report_noise(run: Simulation, results: db.Results) -> None:
    scores = results.scores("fading")["score"]
    least = scores["snr"].where(scores >= 0.85).min("snr").transpose("model", "detector")
    rows = [
        [str(model), *("never" if np.isnan(snr) else f"{snr:g}" for snr in row)]
        for model, row in least.to_pandas().iterrows()
    ]
    run.report(PAGE, "ccit-noise", ["Model", *(f"`{each}`" for each in results.detectors)], rows)


def alpha(run: Simulation) -> None:
    values = ["0.00001", "0.0001", "0.001", "0.01", "0.1"]
    detectors = [*(f"ccit[alpha={each}]" for each in values), "pearson"]
    results = at_points(run, detectors, [(1, 0.125), (2, 0.5)])
    rows = [[label, *decimals(results.scores(label)["score"].values)] for label in results]
    header = ["Model, SNR", f"α = {values[0]}", *values[1:], "`pearson`"]
    run.report(PAGE, "ccit-alpha", header, rows)


def cost(run: Simulation) -> None:
    x, y = np.random.default_rng(0).normal(size=(2, 10**6))
    sizes, cells = [10**3, 10**4, 10**5, 10**6], []
    for n in sizes:
        timer = timeit.Timer(partial(db.statistic, x[:n], y[:n], "ccit"), timer=time.process_time)
        cells.append(f"{1000 * min(timer.repeat(7, 1)):.3g}")
    run.report(PAGE, "ccit-cost", ["n", *(f"{n:,}" for n in sizes)], [["Milliseconds", *cells]])


if __name__ == "__main__":
    run_parts(__doc__, power, noise, alpha, cost)
