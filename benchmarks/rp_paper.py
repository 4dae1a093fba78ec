"""Measure the claims for random projections, for docs/papers/random-projections.md."""

from pathlib import Path

from score_tables import decimals, labelled_rows, measure, run_parts
from simulation import Simulation

import depbench as db

PAGE = "papers/random-projections.md"
FIGURE = Path(__file__).parents[1] / "docs" / "images" / "rp-detection.svg"
LABELS = {
    "figure2": "Figure 2",
    "figure3": "Figure 3",
    "figure4": "Figure 4",
    "n": "Rows",
    "independent": "Uncorrelated sources",
    "var_noise": "Noise variance",
}
POINTS = [
    ("S1", {"n": 100}),
    ("S1", {"n": 125}),
    ("S2", {"independent": 5}),
    ("S2", {"independent": 8}),
    ("S2", {"independent": 10}),
    ("B", {}),
    ("D", {}),
]


def figure(run: Simulation) -> None:
    draw(run, measure(db.Study.load("rp-paper", trials=run.trials(100))))


def draw(run: Simulation, results: db.Results) -> None:
    chart = results.plot("curves", [*results], size=7.5, labels=LABELS)
    if run.share >= 1:
        chart.save(FIGURE)


def settings(run: Simulation) -> None:
    suite = db.Study.load("order-points", trials=run.trials(100))
    detectors = ["rp", "rp_jacobi", "pca_cca1_grid"]
    points = {
        label + "".join(f", {k} = {v}" for k, v in at.items()): suite.scenarios[label].with_params(
            **at
        )
        for label, at in POINTS
    }
    results = measure(db.Study({k: suite.detectors[k] for k in detectors}, points, suite.trials))
    rows = [[label, *decimals(results.scores(label)["score"].values)] for label in results]
    run.report(PAGE, "rp-settings", ["Point", *(f"`{each}`" for each in detectors)], rows)


def false_alarms(run: Simulation) -> None:
    noise = "two_channel[n=100,dim_x=[3,5,12,20,40],correlated=0,independent=0,noise=white]"
    results = measure(db.Study(["rp", "bartlett", "pca_cca3"], noise, run.trials(200)))
    rates = results.scores("two_channel", "false_alarm")["score"].to_pandas()
    run.report(PAGE, "rp-false-alarms", ["Columns", *map(str, rates)], labelled_rows(rates))


if __name__ == "__main__":
    run_parts(__doc__, figure, settings, false_alarms)
