"""Twenty shapes that are in no suite, on which accit is reported and never tuned.

Each strength s is set so that the best of TIC_e, dCor, HSIC, xi and CCIT has a power near 0.7 at 80
rows. The shapes were fixed before accit's blocks and weights were.
"""

import numpy as np


def saturation(rng, *, n=80, s=1.5):
    dose = rng.exponential(size=n)
    return dose, s * dose / (0.3 + dose) + rng.normal(size=n)


def decay(rng, *, n=80, s=1.5):
    time = rng.uniform(0, 5, n)
    return time, rng.poisson(1 + s * np.exp(-time))


def valley(rng, *, n=80, s=0.91):
    x = rng.laplace(size=n)
    return x, s * np.sqrt(abs(x - 0.4)) + rng.gumbel(size=n)


def two_humps(rng, *, n=80, s=2.6):
    x = rng.uniform(-3, 3, n)
    return x, s * (np.exp(-4 * (x + 1) ** 2) + np.exp(-((x - 1.5) ** 2))) + rng.logistic(size=n)


def square_wave(rng, *, n=80, s=1.4):
    x = rng.triangular(0, 3, 10, n)
    return x, s * (x % 2.3 < 1) + rng.normal(size=n)


def sinc(rng, *, n=80, s=2.3):
    x = rng.normal(size=n)
    return x, s * np.sinc(2.5 * x) + rng.standard_t(4, n)


def plateau(rng, *, n=80, s=0.56):
    x = rng.beta(0.6, 0.6, n)
    return x, s * (abs(x - 0.55) < 0.25) + rng.exponential(size=n)


def survival(rng, *, n=80, s=0.64):
    age = rng.normal(size=n)
    return age, np.minimum(rng.weibull(1.5, n) * np.exp(-s * age / 3), 1.5)


def outcome(rng, *, n=80, s=0.69):
    income = rng.lognormal(size=n)
    return income, 1.0 * (s * np.log(income) + rng.logistic(size=n) > 1)


def table(rng, *, n=80, s=1.2):
    x = rng.integers(5, size=n)
    return x, np.where(rng.random(n) < s / (1 + s), (2 * x + 1) % 4, rng.integers(4, size=n))


def rainfall(rng, *, n=80, s=0.99):
    weather = s * rng.normal(size=n) + rng.normal(size=(2, n))
    return tuple((weather > 0.3) * rng.gamma(0.8, size=(2, n)))


def bow_tie(rng, *, n=80, s=0.87):
    x = rng.uniform(-1, 1, n)
    return x, (1 + s * abs(x)) * rng.uniform(-1, 1, n)


def fork(rng, *, n=80, s=2.4):
    x = rng.uniform(size=n)
    return x, s * np.maximum(x - 0.3, 0) * rng.choice([-1, 1], n) + rng.normal(size=n)


def wedge(rng, *, n=80, s=0.61):
    x = rng.uniform(size=n)
    return x, (1 + s * x) * rng.uniform(size=n)


def common_shock(rng, *, n=80, s=3.0):
    return tuple(np.minimum(rng.exponential(size=(2, n)), rng.exponential(5 / s, n)))


def pareto_sum(rng, *, n=80, s=1.9):
    return tuple(s * rng.pareto(1.5, n) / 5 + rng.pareto(1.5, (2, n)))


def three_clusters(rng, *, n=80, s=1.5):
    centres = s * np.array([[-1, 1.2, 0.1], [-0.5, -0.3, 1.2]])
    return tuple(centres[:, rng.integers(3, size=n)] + rng.normal(size=(2, n)))


def horseshoe(rng, *, n=80, s=2.6):
    angle, (x, y) = rng.uniform(0.5, 5.2, n), rng.normal(size=(2, n))
    return x + s * np.cos(angle), y + s * np.sin(angle)


def star(rng, *, n=80, s=3.2):
    angle, radius = 2 * np.pi / 3 * rng.integers(3, size=n) + 0.4, s * rng.uniform(size=n)
    x, y = rng.normal(size=(2, n))
    return x + radius * np.cos(angle), y + radius * np.sin(angle)


def logistic_map(rng, *, n=80, s=1.8):
    x = later = rng.beta(0.5, 0.5, n)
    for _ in range(3):
        later = 4 * later * (1 - later)
    return x, s * later + rng.normal(size=n)
