"""How often the default test rejects on series, at level 0.05. It needs statsmodels."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import series_processes as processes
from series_processes import Array
from simulation import RATES, Simulation, summary

import depbench as db

LEVEL, RESAMPLES = 0.05, 99
Rows = Iterator[list[str]]
rng = np.random.default_rng(0)


def tested(x: Array, y: Array, **options: Any) -> Any:
    return db.independence_test(x, y, n_resamples=RESAMPLES, rng=rng, progress=False, **options)


def rates(draws: dict[str, Callable[[], Any]], trials: int, **options: Any) -> dict[str, float]:
    return {
        name: np.mean([tested(*draw(), **options).pvalue <= LEVEL for _ in range(trials)])
        for name, draw in draws.items()
    }


def level(run: Simulation) -> Rows:
    for n, full in (100, 300), (200, 200), (1000, 100):
        draws = {k: partial(lambda f: (f(), f()), f) for k, f in processes.single(rng, n).items()}
        trials = run.trials(full)
        yield summary(f"False alarms, {n:,} rows", rates(draws, trials), trials)


def power(run: Simulation, n: int = 100) -> Rows:
    trials = run.trials(200)
    yield summary(f"Power, {n} rows", rates(processes.related(rng, n), trials), trials, min)


def real(run: Simulation) -> Rows:
    """Each pair is cut to the shorter one's length, from the start, the middle and the end."""
    pairs = []
    for first, second in itertools.combinations(processes.real(), 2):
        for x, y, place in itertools.product(first, second, (0, 0.5, 1)):
            n = min(len(x), len(y))
            pairs.append([each[int(place * (len(each) - n)) :][:n] for each in (x, y)])
    pairs = pairs[: run.trials(len(pairs))]
    titles = {"auto": "False alarms, real series", "independent": "The same, shuffled freely"}
    for scheme, title in titles.items():
        rate = np.mean([tested(*pair, sampling=scheme).pvalue <= LEVEL for pair in pairs])
        yield summary(title, {"all pairs": rate}, len(pairs))


def trend(run: Simulation, n: int = 200) -> Rows:
    time, trials = np.arange(n), run.trials(400)

    def draw(persistence: float) -> tuple[Array, Array]:
        return time * 1.0, processes.remembering(persistence, rng.normal(size=n))

    cases = {"white noise": 0, "AR(0.5)": 0.5, "AR(0.9)": 0.9, "random walk": 1}
    draws = {name: partial(draw, each) for name, each in cases.items()}
    yield summary("False alarms against time", rates(draws, trials, time=time), trials)


def lags(run: Simulation, n: int = 200) -> Rows:
    """Random walks, of which y repeats a share of each of x's steps three rows later."""

    def lag_found(share: float) -> int | None:
        first, second = rng.normal(size=(2, n + 3))
        result = tested(first[3:].cumsum(), (share * first[:-3] + second[3:]).cumsum(), max_lag=10)
        return result.lag if result.pvalue <= LEVEL else None

    trials = run.trials(400)
    alarms = np.mean([lag_found(0) is not None for _ in range(trials)])
    yield summary("False alarms with `max_lag=10`", {"random walks": alarms}, trials)
    named = np.mean([lag_found(0.4) == 3 for _ in range(trials)])
    yield summary("A planted lag is named", {"random walks": named}, trials)


def screen(run: Simulation, n: int = 200) -> Rows:
    """40 series, of which the first twelve are six related pairs."""
    false, found, trials = [], [], run.trials(30)
    alone = [draw for name, draw in processes.single(rng, n).items() if "columns" not in name]
    for _ in range(trials):
        columns = [each for draw in processes.related(rng, n).values() for each in draw()]
        columns += [alone[k % len(alone)]() for k in rng.permutation(2 * len(alone))[:28]]
        screened = db.screen(np.transpose(columns), jobs=1, rng=rng, progress=False)
        reported = np.triu(screened["qvalue"].to_numpy() <= LEVEL)
        true = reported.diagonal(1)[:12:2]
        false.append((reported.sum() - true.sum()) / max(reported.sum(), 1))
        found.append(true)
    yield summary("False discoveries in screens of 40 series", {"all": np.mean(false)}, trials)
    yield summary("Related pairs that they find", {"all": np.mean(found)}, trials)


if __name__ == "__main__":
    run = Simulation(__doc__)
    rows = [row for part in (level, power, real, trend, lags, screen) for row in part(run)]
    run.report("dependent-rows.md", "series", RATES, rows)
