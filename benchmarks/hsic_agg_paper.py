"""The power of `hsic_agg` beside that of HSICAggCom in Schrab, Kim, Guedj and Gretton (2022).

The published powers are the points of panel (e) of the figure in the authors' repository,
antoninschrab/agginc-paper, from 100 trials each. Their test has other bandwidths and a wild
bootstrap, so ours should be at least as powerful, but need not be equal.
"""

import numpy as np
from score_tables import decimals, measure
from simulation import Simulation

import depbench as db

PUBLISHED = {200: 0.08, 400: 0.23, 600: 0.37, 800: 0.59, 1000: 0.75}
SIGNS = np.array([[-1, 1], [1, -1]])  # Those that the authors' seed draws.


def wave(values):
    """A smooth bump up and then one down in each half of the unit interval, of height 1."""
    quarter, within = np.divmod(4 * values, 1)
    return (-1) ** quarter * np.exp(1 - 1 / np.maximum(4 * within * (1 - within), 1e-9))


def perturbed_uniform(rng, *, n=200):
    """The uniform density on the square, with 2 × 2 perturbations of height 1/2."""
    x, y, height = rng.random((3, 4 * n))
    density = 1 + SIGNS[(2 * x).astype(int), (2 * y).astype(int)] * wave(x) * wave(y) / 2
    kept = np.flatnonzero(1.5 * height < density)[:n]
    return x[kept], y[kept]


if __name__ == "__main__":
    run, scenario = Simulation(__doc__), db.scenario(perturbed_uniform).with_params(n=[*PUBLISHED])
    power = measure(db.Study("hsic_agg", scenario, run.trials(200))).summary()["score"]
    rows = [["`hsic_agg`", *decimals(power)], ["Published", *decimals(PUBLISHED.values())]]
    run.report("detectors/rivals.md", "hsic-agg", ["n", *map(str, PUBLISHED)], rows)
