"""Measure dCor against MIC, for docs/papers/simon-tibshirani.md."""

from score_tables import decimals, difference, measure
from simulation import Simulation

import depbench as db

PAGE = "papers/simon-tibshirani.md"


def report_means(run: Simulation, results: db.Results) -> None:
    means = results.summary().groupby(["scenario", "detector"])["score"].mean()
    rows = [
        [f"`{k.scenario}`", *decimals(means[k.scenario][results.detectors], 3), difference(k)]
        for k in results.compare("dcor", "mic").scenarios.itertuples()
    ]
    run.report(PAGE, "st-power", ["Scenario", "Pearson", "dCor", "MIC", "dCor − MIC"], rows)


def report_circle(run: Simulation) -> None:
    study = db.Study(["dcor", "mic"], "st.circle[noise=[0.6,0.8,1,1.2]]", run.trials(5000))
    points = measure(study).compare("dcor", "mic").points
    rows = [[f"{each.noise:g}", difference(each)] for each in points.itertuples()]
    run.report(PAGE, "st-circle", ["Noise", "dCor − MIC"], rows)


if __name__ == "__main__":
    run = Simulation(__doc__)
    report_means(run, measure(db.Study.load("simon-tibshirani", trials=run.trials(500))))
    report_circle(run)
