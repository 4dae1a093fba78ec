"""Our versions of published tests, beside their authors' programs.

R's HHG and BET are not installed, so their times are stated ones, from this kind of machine.
"""

from hyppo.independence import HHG, MGC
from measuring import Times, best_time, race, row, sample, within
from sklearn.feature_selection import mutual_info_regression

import depbench as db


def _race_hyppo(test: type, detector: str, n: int, tolerance: float) -> Times:
    x, y = sample(n, 1)
    return race(
        lambda: test().statistic(x, y), lambda: db.statistic(x, y, detector), within(tolerance)
    )


def _beside_stated(seconds: float, detector: str, n: int) -> Times:
    x, y = sample(n)
    db.statistic(x, y, detector, rng=0)
    return Times(seconds, best_time(lambda: db.statistic(x, y, detector, rng=0)))


@row("HHG, n = 200", peer="R's HHG, stated", target=4)
def hhg_small() -> Times:
    return _beside_stated(0.010, "hhg", 200)


@row("HHG, n = 1000", peer="R's HHG, stated", target=4)
def hhg_large() -> Times:
    return _beside_stated(0.351, "hhg", 1000)


@row("HHG, n = 200", peer="hyppo", target=20)
def hhg_hyppo() -> Times:
    return _race_hyppo(HHG, "hhg", 200, 1e-6)


@row("MGC, n = 200", peer="hyppo", target=8)
def mgc_small() -> Times:
    return _race_hyppo(MGC, "mgc", 200, 1e-9)


@row("MGC, n = 1000", peer="hyppo", target=8)
def mgc_large() -> Times:
    return _race_hyppo(MGC, "mgc", 1000, 1e-9)


@row("ADP with 40 atoms, n = 200", peer="R's HHG, stated", target=5)
def adp() -> Times:
    return _beside_stated(0.012, "adp", 200)


@row("BEAST, n = 200", peer="R's BET, stated", target=20)
def beast() -> Times:
    return _beside_stated(0.011, "beast", 200)


@row("KSG, n = 100,000", peer="scikit-learn", target=6)
def ksg() -> Times:
    x, y = sample(100_000)
    return race(
        lambda: mutual_info_regression(x[:, None], y, random_state=0)[0],
        lambda: db.mutual_information(x, y, "ksg"),
        within(1e-3),  # We draw in far outliers, which the peer leaves.
    )
