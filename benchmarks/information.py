"""Measure the estimators of mutual information, for docs/information.md."""

from score_tables import measure
from simulation import Simulation

import depbench as db

if __name__ == "__main__":
    run = Simulation(__doc__)
    ranking = measure(db.Study.load("information", trials=run.trials(100))).leaderboard()
    cells: dict[str, list[str]] = {}
    for row in ranking.itertuples():
        cells.setdefault(row.detector, []).append(
            f"{row.score:#.3g} ({row.low:.3f}–{row.high:.3f})"
        )
    rows = [[f"`{detector}`", *each] for detector, each in cells.items()]
    run.report("information.md", "information", ["Detector", "One column each", "Vectors"], rows)
