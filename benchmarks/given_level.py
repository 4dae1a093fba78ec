"""How often ``given=`` rejects on dependent rows, on its hardest laws, and in a screen."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from simulation import Simulation

import depbench as db

N = 150
Case = Callable[[np.random.Generator], tuple[Any, Any, dict[str, Any]]]


def memory(rng: np.random.Generator, fading: float, count: int = 3) -> Any:
    return scipy.signal.lfilter([1], [1, -fading], rng.normal(size=(count, N)))


def series(fading: float, link: float = 0) -> Case:
    def draw(rng: np.random.Generator) -> Any:
        x, y, z = memory(rng, fading)
        return x + z, y + z + link * x, {"given": z}

    return draw


def walks_given_time(rng: np.random.Generator) -> Any:
    return *memory(rng, 1, 2), {"given": np.arange(N)}


def trends_given_time(rng: np.random.Generator) -> Any:
    time = np.arange(N)
    x, y = 3 * np.sin(time / 20) + (1 + time / 50) * rng.normal(size=(2, N))
    return x, y, {"given": time}


def walks_in_strata(rng: np.random.Generator) -> Any:
    z = rng.integers(3, size=N)
    return *(memory(rng, 1, 2) + z), {"given": z, "detector": "pearson"}


def subjects(declared: bool) -> Case:
    def draw(rng: np.random.Generator) -> Any:
        subject, z = np.sort(rng.integers(15, size=N)), rng.normal(size=N)
        x, y = 2 * rng.normal(size=(2, 15))[:, subject] + z + rng.normal(size=(2, N))
        return x, y, {"given": z, "groups": subject if declared else None}

    return draw


def copies(rng: np.random.Generator) -> Any:
    x, y, z = rng.normal(size=(3, N // 3))[:, rng.permutation(N) // 3]
    return x + z, y + z, {"given": z}


def same_surface(width: int, surface: Callable[[Any], Any], n: int = N) -> Case:
    def draw(rng: np.random.Generator) -> Any:
        z = rng.normal(size=(n, width))
        return *(surface(z) + 0.5 * rng.normal(size=(2, n))), {"given": z}

    return draw


def wave(z: Any) -> Any:
    return np.sin(z @ np.linspace(-0.75, 0.75, z.shape[1]))


def network(z: Any) -> Any:
    """One fixed layer of eight random units."""
    rng = np.random.default_rng(2)
    weights = 1.3 * rng.normal(size=(z.shape[1], 8)) / np.sqrt(z.shape[1])
    output = np.tanh(z @ weights + rng.normal(size=8)) @ rng.normal(size=8)
    return output / output.std()


CASES: dict[str, Case] = {
    "Unrelated AR(0.8) series, given a third": series(0.8),
    "Unrelated random walks, given a third": series(1),
    "Unrelated random walks, given time": walks_given_time,
    "Shared trends with a growing spread, given time": trends_given_time,
    "Random walks within strata, with `pearson`": walks_in_strata,
    "15 subjects, with `groups=`": subjects(declared=True),
    "15 subjects, undeclared": subjects(declared=False),
    "Each row three times": copies,
    "Both follow the largest of four columns": same_surface(4, lambda z: z.max(axis=1)),
    "Both follow a wave along ten columns": same_surface(10, wave),
    "The same, in 100 rows": same_surface(10, wave, 100),
    "Both follow a network of eight columns, in 100 rows": same_surface(8, network, 100),
    "Related AR(0.8) series (power)": series(0.8, link=0.3),
}


def outcome(case: Case, rng: np.random.Generator) -> tuple[bool, bool]:
    x, y, options = case(rng)
    try:
        found = db.independence_test(x, y, n_resamples=99, rng=rng, progress=False, **options)
    except db.NotApplicable:
        return False, True
    return found.pvalue <= 0.05, False


def screened(rng: np.random.Generator) -> tuple[float, float]:
    """The share of false discoveries, and of the 5 true pairs found, among 20 curved columns."""
    z, noise = rng.normal(size=(N, 2)), rng.normal(size=(N, 20))
    noise[:, 1:10:2] += 0.5 * noise[:, 0:10:2]
    table = np.sin(z @ rng.normal(size=(2, 20))) + z[:, :1] + 0.6 * noise
    found = np.triu(db.screen(table, given=z, rng=rng, jobs=1, progress=False).qvalue <= 0.05)
    true = found.diagonal(1)[0:10:2].sum()
    return (found.sum() - true) / max(found.sum(), 1), true / 5


if __name__ == "__main__":
    run, rng, rows = Simulation(__doc__), np.random.default_rng(0), []
    for name, case in CASES.items():
        rejected, refused = np.mean([outcome(case, rng) for _ in range(run.trials(200))], axis=0)
        rows.append([name, f"{rejected:.2f}" + f" ({refused:.1%} refused)" * bool(refused)])
    false, true = np.mean([screened(rng) for _ in range(run.trials(20))], axis=0)
    rows.append(["False discovery rate in 20 screens of 190 pairs", f"{false:.2f}"])
    rows.append(["True pairs that those screens find", f"{true:.2f}"])
    run.report("detectors/accit-given.md", "given-level", ["Case", "Rate"], rows)
