"""What the programs share that run a study and write its scores into the manual."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from simulation import Simulation

import depbench as db


def run_parts(description: str, *parts: Callable[[Simulation], None]) -> None:
    """Run these functions, or the one that ``--part`` names."""
    run = Simulation(description, [each.__name__ for each in parts])
    for part in parts:
        if part.__name__ in run.parts:
            part(run)


def measure(study: db.Study) -> db.Results:
    """Run what the store lacks, and refuse results with a hole."""
    results = study.run(store=".depbench")
    if len(results.unfinished()) or len(results.failures()):
        raise SystemExit(f"Some trials failed or did not run: {results}")
    return results


def decimals(values: Iterable[float], digits: int = 2) -> list[str]:
    return [f"{each:.{digits}f}" for each in values]


def labelled_rows(scores: pd.DataFrame) -> list[list[str]]:
    """A row for each detector in the index."""
    return [[f"`{detector}`", *decimals(row)] for detector, row in scores.iterrows()]


def difference(row: Any) -> str:
    """A `Comparison`, or a row of one of its tables, with its interval."""
    return f"{row.difference:.3f} ({row.low:.3f} to {row.high:.3f})".replace("-", "−")
