"""hyppo's twenty independence simulations. In each, the rows are independent draws."""

from typing import Annotated, Any

import numpy as np

import depbench as db
from depbench_adapters.hyppo_formulas import SIMULATIONS, Draws

Rows = Annotated[int, db.Range(5)]
Columns = Annotated[int, db.Range(1)]

_WITHOUT_NOISE_OPTION = "multiplicative_noise", "multimodal_independence"


def _scenario(name: str) -> db.Scenario:
    def fixed(rng: np.random.Generator, trials: int, *, dim: Columns = 1, n: Rows = 100) -> Any:
        return _simulate(name, rng, trials, n, dim, noise=False)

    def optional(
        rng: np.random.Generator,
        trials: int,
        *,
        noise: bool = True,
        dim: Columns = 1,
        n: Rows = 100,
    ) -> Any:
        return _simulate(name, rng, trials, n, dim, noise=noise)

    draw = fixed if name in _WITHOUT_NOISE_OPTION else optional
    draw.__doc__ = (
        f"hyppo's simulation of {SIMULATIONS[name][0]}.\n\nIt equals ``hyppo.tools.{name}``, whose "
        "documentation has the formula. ``dim`` is its p."
    )
    return db.scenario(draw, name=f"hyppo.{name}", independent=name == "multimodal_independence")


def _simulate(
    name: str, rng: np.random.Generator, trials: int, n: int, dim: int, *, noise: bool
) -> db.Sample:
    _, formula = SIMULATIONS[name]
    draws = Draws(np.random.RandomState(rng.bit_generator), n, dim, noise)
    x, y = zip(*(formula(draws) for _ in range(trials)), strict=True)
    return db.Sample(np.stack(x), np.stack(y))


SCENARIOS = [_scenario(name) for name in SIMULATIONS]
