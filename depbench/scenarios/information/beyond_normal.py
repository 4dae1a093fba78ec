"""Normal and Student laws, bent by maps that leave their mutual information as it was.

The families are those of Czyż, Grabowski, Vogt, Beerenwinkel and Marx (2023), "Beyond Normal: On
the Evaluation of Mutual Information Estimators".
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

import depbench as db

Array: TypeAlias = NDArray[Any]
Map: TypeAlias = Callable[[Array], Array]
Rows = Annotated[int, db.Range(4)]
Columns = Annotated[int, db.Range(1, 100)]
Correlation = Annotated[float, db.Range(-1, 1, strict=True)]
Structure = Literal["sparse", "dense"]
Warp = Literal["none", "long_tails", "short_tails", "wiggle", "spiral"]

# The amplitudes, frequencies and phases of the sines that are added to x, and to y.
_WIGGLES = (
    ((0.4, 0.2, 0.03), (1.0, 1.7, 3.3), (0, 1, -2.5)),
    ((-0.4, 0.17, 0.02), (0.4, 1.3, 4.3), (0, 3.5, -2.5)),
)


@db.scenario(name="information.normal", task="information")
def normal(
    rng: np.random.Generator,
    trials: int,
    *,
    rho: Correlation = 0.75,
    dim: Columns = 1,
    structure: Structure = "sparse",
    warp: Warp = "none",
    n: Rows = 500,
) -> db.Sample:
    """A normal law, which ``warp`` bends on each side.

    In a sparse one, each of the first two columns of x has correlation ``rho`` with that of y. In a
    dense one, every two columns have. The warps are sign(v)|v|^1.5 for long tails, asinh for short
    tails, a wiggle of three sines, and a spiral that turns two columns by |v|² / dim.
    """
    return _sample(rng, (trials, n), _correlations(rho, dim, structure), None, warp)


@db.scenario(name="information.student", task="information")
def student(
    rng: np.random.Generator,
    trials: int,
    *,
    dof: Annotated[float, db.Range(1, 1000)] = 3.0,
    rho: Correlation = 0.0,
    dim: Columns = 1,
    structure: Structure = "sparse",
    warp: Warp = "none",
    n: Rows = 500,
) -> db.Sample:
    """Student's law, whose columns share a random scale and so are dependent even at rho = 0.

    The other parameters are those of information.normal.
    """
    return _sample(rng, (trials, n), _correlations(rho, dim, structure), dof, warp)


def _correlations(rho: float, dim: int, structure: Structure) -> Array:
    if structure == "sparse":
        links: Array = np.kron([[0, 1], [1, 0]], np.diag(np.arange(dim) < 2))
    elif rho * (2 * dim - 1) > -1:
        links = 1 - np.eye(2 * dim)
    else:
        raise db.InputError(f"{2 * dim} columns cannot all have the correlation rho={rho}.")
    return np.eye(2 * dim) + rho * links


def _sample(
    rng: np.random.Generator, shape: tuple[int, int], matrix: Array, dof: float | None, warp: Warp
) -> db.Sample:
    dim = len(matrix) // 2
    if warp == "spiral" and dim < 2:
        raise db.InputError("A spiral turns two columns, so it needs dim=2 or more.")
    both = rng.standard_normal((*shape, 2 * dim)) @ np.linalg.cholesky(matrix).T
    information = np.linalg.slogdet(matrix[:dim, :dim])[1] - np.linalg.slogdet(matrix)[1] / 2
    if dof:
        both /= np.sqrt(rng.chisquare(dof, (*shape, 1)) / dof)
        halves = (dof + dim * np.arange(3)) / 2
        terms = scipy.special.gammaln(halves) - halves * scipy.special.digamma(halves)
        information += terms @ (1, -2, 1)
    (bend_x, unbend_x), (bend_y, unbend_y) = (_maps(warp, side) for side in (0, 1))

    def log_density(view: Array) -> Array:
        own = matrix[: view.shape[-1], : view.shape[-1]]
        law = scipy.stats.multivariate_t(shape=own, df=dof or np.inf)
        return law.logpdf(view.reshape(-1, len(own))).reshape(view.shape[:-1])

    def log_ratio(x: Array, y: Array) -> Array:
        x, y = unbend_x(x), unbend_y(y)
        return log_density(np.concatenate([x, y], -1)) - log_density(x) - log_density(y)

    truth = db.Truth(log_ratio, information=float(information))
    return db.Sample(bend_x(both[..., :dim]), bend_y(both[..., dim:]), truth)


def _maps(warp: Warp, side: int) -> tuple[Map, Map]:
    """A warp of x or of y, and its inverse."""
    amplitudes, frequencies, phases = map(np.array, _WIGGLES[side])

    def wiggled(v: Array) -> Array:
        return v + np.sin(v[..., None] * frequencies + phases) @ amplitudes

    def unwiggled(w: Array) -> Array:
        """By bisection, since `wiggled` rises, and moves no value by as much as 1."""
        v = w.copy()
        for step in 0.5 ** np.arange(1, 54):
            v -= step * np.sign(wiggled(v) - w)
        return v

    def turned(v: Array, way: int) -> Array:
        plane = [side, (side + 1) % v.shape[-1]]
        turn = (v[..., plane] @ (1, 1j)) * np.exp(way * 1j * (v**2).mean(-1))
        v = v.copy()
        v[..., plane] = np.stack([turn.real, turn.imag], -1)
        return v

    maps: dict[Warp, tuple[Map, Map]] = {
        "none": (np.asarray, np.asarray),
        "long_tails": (lambda v: v * abs(v) ** 0.5, lambda w: np.sign(w) * abs(w) ** (2 / 3)),
        "short_tails": (np.arcsinh, np.sinh),
        "wiggle": (wiggled, unwiggled),
        "spiral": (lambda v: turned(v, 1), lambda w: turned(w, -1)),
    }
    return maps[warp]
