"""Measure accit against its rivals, for docs/detectors/accit.md.

The suites are run as far as the store lacks them, and benchmarks/standings.py shares that store.
"""

import inspect
from collections.abc import Iterator, Mapping

import pandas as pd
import unseen_shapes
from simulation import Simulation

import depbench as db

PAGE = "detectors/accit.md"
RIVALS = "adp hsic_agg mgc hhg nocco tau_star tice dcor hsic xi ccit"
BOARDS = {
    ("real", "univariate"): "Real pairs of numbers",
    ("real", "categories"): "Real pairs with a category",
    ("shapes", "univariate"): "Simulated shapes",
    ("independence", "univariate"): "`independence`, two columns",
    ("independence", "vector"): "`independence`, vectors",
}
LEAST_LOSS = {"real": 0.1, "shapes": 0.15, "independence": 0.15}


def studies(trials: int) -> dict[str, db.Study]:
    names = [name for name, _ in inspect.getmembers(unseen_shapes, inspect.isfunction)]
    shapes = {name: f"{unseen_shapes.__file__}:{name}[n=[30,50,80,130]]" for name in names}
    suites = {name: db.Study.load(name, trials=trials) for name in ("real", "independence")}
    return suites | {"shapes": db.Study(["accit", *RIVALS.split()], shapes, trials)}


def losses(ours: pd.Series, rivals: pd.DataFrame, least: float) -> Iterator[list[str]]:
    gaps = (rivals.max(axis=1) - ours).sort_values(ascending=False)
    for name, gap in gaps[gaps > least].items():
        yield [f"`{name}`", f"{gap:.2f} (`{rivals.loc[name].idxmax()}`)"]


def report(run: Simulation, results: Mapping[str, db.Results]) -> None:
    scores = {name: each.by_scenario().query("not oracle") for name, each in results.items()}
    powers, lost = [], []
    for (source, board), title in BOARDS.items():
        rows = scores[source][scores[source]["board"] == board]
        rivals = rows.pivot(index="scenario", columns="detector", values="score")
        ours, means = rivals.pop("accit"), rivals.mean()
        best = f"{means.max():.3f} (`{means.idxmax()}`)"
        powers.append([title, f"{ours.mean():.3f}", best, f"{rivals.max(axis=1).mean():.3f}"])
        lost += losses(ours, rivals, LEAST_LOSS[source])
    run.report(PAGE, "accit-power", ["Data", "`accit`", "Best rival", "Hindsight"], powers)
    run.report(PAGE, "accit-losses", ["Data", "Behind by"], lost)


if __name__ == "__main__":
    run = Simulation(__doc__)
    report(run, {k: each.run(store=".depbench") for k, each in studies(run.trials(200)).items()})
