"""Measure auto against the published order detectors, for docs/detectors/auto.md."""

import numpy as np
import order_scenarios
from score_tables import decimals, measure, run_parts
from simulation import Simulation

import depbench as db

PAGE, SEED = "detectors/auto.md", 1  # No tuning has used this seed.
OWN = order_scenarios.__file__
SET_ASIDE = {
    "S1": [125, 200, 300],
    "S2": [2, 8, 15],
    "S3": [0.5, 1.5],
    "C": [50],
    "D": ["D"],
    "N": [5],
}
OTHERS = {
    "Wild noise, of order 0": f"{OWN}:wild_noise[law=[cauchy,lognormal,sparse]]",
    "Mixed units": f"{OWN}:mixed_units",
    "A power law, down to component 5": f"{OWN}:power_law[decay=[1,2],deepest=5]",
    "The same, down to 20": f"{OWN}:power_law[decay=[1,2],deepest=20]",
    "Weak correlations": "two_channel[n=[300,1000],dim_x=30,rho=(0.5,0.4,0.3)]",
}


def points(run: Simulation) -> None:
    ours = measure(
        db.Study.load("order-points", detectors="auto", trials=run.trials(400), seed=SEED)
    )
    suite = db.Study.load("order-points", trials=run.trials(100))
    theirs = measure(suite.changed(without=["auto", "oracle"]))
    rows, scores, unseen = [], [], []
    for label, scenario in suite.scenarios.items():
        axis, values = next(iter(scenario.axes.items()), (None, [label]))
        aside = [each in SET_ASIDE.get(label, ()) for each in values]
        names = [f"{each:g}" for each in values] if axis else values
        shown = ", ".join(f"**{k}**" if bold else k for k, bold in zip(names, aside, strict=True))
        pair = [k.scores(label)["score"].max("detector").values.ravel() for k in (ours, theirs)]
        title = f"{label}, {axis} = {shown}" if axis else shown
        rows.append([title, *(", ".join(decimals(each)) for each in pair)])
        scores += zip(*pair, strict=True)
        unseen += aside
    rows.append(["Mean of all", *decimals(np.mean(scores, axis=0))])
    rows.append(["Mean of those set aside", *decimals(np.array(scores)[unseen].mean(axis=0))])
    run.report(PAGE, "auto-points", ["Points", "`auto`", "Best published"], rows)


def others(run: Simulation) -> None:
    detectors = ["auto", "pca_cca1", "pca_cca3"]
    summary = measure(db.Study(detectors, OTHERS, run.trials(200), SEED)).summary()
    means = summary.groupby(["scenario", "detector"])["score"].mean()
    rows = [[label, *decimals(means[label][detectors])] for label in OTHERS]
    run.report(PAGE, "auto-others", ["Scenario", *(f"`{each}`" for each in detectors)], rows)


def skewed(run: Simulation) -> None:
    laws = ["lognormal", "pareto", "counts", "sparse", "cut_off", "dropouts"]
    grid = f"{OWN}:skewed[law=[{','.join(laws)}],(n,dim)=[(90,25),(150,50),(300,15)]]"
    summary = measure(db.Study("auto", grid, run.trials(40), SEED)).summary()
    run.report(PAGE, "auto-skewed", laws, [decimals(summary.groupby("law")["score"].mean()[laws])])


def false_alarms(run: Simulation) -> None:
    grid = "two_channel[n=[4,10,20,60],dim_x=[3,40],correlated=0,independent=[2,30]]"
    rates = measure(db.Study("auto", grid, run.trials(1000), SEED)).summary("false_alarm")["score"]
    header = ["Independent Gaussian sets, of 4 to 60 rows", "Least", "Most"]
    run.report(
        PAGE, "auto-false-alarms", header, [["False alarms", *decimals(rates.agg(["min", "max"]))]]
    )


if __name__ == "__main__":
    run_parts(__doc__, points, others, skewed, false_alarms)
