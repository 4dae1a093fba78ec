"""Screen 2,000 columns in full and a slice of 20,000, and write the table in docs/screening.md.

Each row is one ``depbench screen`` of a CSV file, from start-up to the saved pairs. Linux only.
"""

import tempfile
from pathlib import Path

from scaling import duration, program  # Limits the threads, so it comes before NumPy.

# isort: split
import numpy as np
import pandas as pd
from publishing import publish, table

ROWS, PLANTED, FDR = 200, 60, 0.05
SHAPES = (
    lambda x, noise: x + 1.2 * noise,
    lambda x, noise: x**2 / 2 + 0.7 * noise,
    lambda x, noise: x * noise,
)


def genes(columns: int, rng: np.random.Generator) -> tuple[pd.DataFrame, set[frozenset[str]]]:
    """Log-normal columns, and the dependent pairs: the first few, each with any other column."""
    logs = rng.normal(size=(columns, ROWS))
    partners = rng.choice(np.arange(columns // 2, columns), PLANTED, replace=False)
    for k, partner in enumerate(partners):
        shaped = SHAPES[k % len(SHAPES)](logs[k], logs[partner])
        logs[partner] = shaped / shaped.std()
    values = np.exp(rng.uniform(0.2, 0.8, columns) * logs.T + rng.uniform(0, 8, columns))
    planted = {frozenset((f"g{k}", f"g{partner}")) for k, partner in enumerate(partners)}
    return pd.DataFrame(values).add_prefix("g"), planted


def measured(folder: Path, columns: int, targets: int | None) -> list[str]:
    """The table's row for all pairs, or for the first ``targets`` columns against the others."""
    frame, planted = genes(columns, np.random.default_rng(columns))
    frame.to_csv(data := folder / "genes.csv", index=False, float_format="%.7g")
    saved = folder / f"pairs of {columns}.csv"
    options = ["-j", 1, "--keep", 10**6, "--fdr", FDR, "--store", folder / "store", "-o", saved]
    options += ["--against", f"1-{targets}"] if targets else []
    cost, _ = program("-m", "depbench", "screen", *map(str, [data, *options]))
    pairs = pd.read_csv(saved).query(f"qvalue <= {FDR}")
    found = set(map(frozenset, zip(pairs.a, pairs.b, strict=True)))
    count = targets * (columns - targets) if targets else columns * (columns - 1) // 2
    return [
        f"{targets} of {columns:,} against the rest" if targets else f"{columns:,}",
        f"{count:,}",
        duration(cost.seconds),
        f"{cost.megabytes:,.0f} MB",
        f"{len(found & planted)} of {PLANTED}",
        f"{len(found - planted)}",
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measured(Path(folder), 2 * PLANTED, None)  # Compiles the kernels.
        rows = [measured(Path(folder), *each) for each in ((2000, None), (20_000, 200))]
    header = "Columns", "Pairs", "Time", "Peak memory", "Planted pairs found", "False discoveries"
    print(measures := table(header, rows))
    publish("screening.md", "wide-screen", measures)


if __name__ == "__main__":
    main()
