"""hyppo's twenty independence simulations. In each, the rows are independent draws."""

from collections.abc import Callable
from types import FunctionType, SimpleNamespace
from typing import Annotated, Any

import numpy as np

import depbench as db

Rows = Annotated[int, db.Range(5)]
Columns = Annotated[int, db.Range(1)]

_SHAPES = {
    "linear": "a line",
    "exponential": "an exponential curve",
    "cubic": "a cubic curve",
    "joint_normal": "a Gaussian pair",
    "step": "a step",
    "quadratic": "a parabola",
    "w_shaped": "a W",
    "spiral": "a spiral",
    "uncorrelated_bernoulli": "a binary x, and y = ±x",
    "logarithmic": "the logarithm of x²",
    "fourth_root": "the fourth root of |x|",
    "sin_four_pi": "four periods of a sine",
    "sin_sixteen_pi": "sixteen periods of a sine",
    "square": "a tilted square",
    "two_parabolas": "two mirrored parabolas",
    "circle": "a circle",
    "ellipse": "an ellipse",
    "diamond": "a diamond",
    "multiplicative_noise": "x times Gaussian noise",
    "multimodal_independence": "four clusters, with x and y independent",
}
_WITHOUT_NOISE_OPTION = "multiplicative_noise", "multimodal_independence"


def _scenario(name: str) -> db.Scenario:
    def fixed(rng: np.random.Generator, trials: int, *, dim: Columns = 1, n: Rows = 100) -> Any:
        return _simulate(name, rng, trials, n, dim)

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
        f"hyppo's simulation of {_SHAPES[name]}.\n\nDrawn by ``hyppo.tools.{name}``, whose "
        "documentation has the formula. ``dim`` is its p."
    )
    return db.scenario(draw, name=f"hyppo.{name}", independent=name == "multimodal_independence")


def _simulate(
    name: str, rng: np.random.Generator, trials: int, n: int, dim: int, **options: bool
) -> db.Sample:
    from hyppo.tools import SIMULATIONS

    simulation = _drawing_from(rng, SIMULATIONS[name])
    try:
        x, y = zip(*(simulation(n, dim, **options) for _ in range(trials)), strict=True)
    except ValueError as error:
        raise db.InputError(f"hyppo.{name} cannot be drawn with dim={dim}: {error}.") from None
    return db.Sample(np.stack(x), np.stack(y))


def _drawing_from(rng: np.random.Generator, function: FunctionType) -> Callable[..., Any]:
    """A copy of a function, and of its module's helpers, in which ``np.random`` is ``rng``.

    Seeding the global state and then restoring it would go wrong whenever another thread drew.
    """
    numpy = SimpleNamespace(**vars(np) | {"random": np.random.RandomState(rng.bit_generator)})
    module: dict[str, Any] = function.__globals__ | {"np": numpy}
    for key, each in function.__globals__.items():
        if isinstance(each, FunctionType) and each.__globals__ is function.__globals__:
            module[key] = FunctionType(each.__code__, module, key, each.__defaults__)
    return module[function.__name__]


SCENARIOS = [_scenario(name) for name in _SHAPES]
