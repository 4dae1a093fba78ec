"""Twenty shapes that are in no suite, on which accit is reported and never tuned.

Each strength is set so that the best of TIC_e, dCor, HSIC, xi and CCIT has a power near 0.7 at 80
rows. The shapes were fixed before accit's blocks and weights were.
"""

import numpy as np


def sigmoid(rng, *, n=80, s=0.49):
    x = rng.normal(size=n)
    return x, s * np.tanh(2 * x - 1) + rng.laplace(size=n)


def damped(rng, *, n=80, s=1.1):
    x = rng.exponential(size=n)
    return x, s * np.exp(-x / 2) * np.cos(7 * x) + rng.normal(size=n)


def triangle(rng, *, n=80, s=1.3):
    x = rng.beta(2, 3, n)
    return x, s * abs(3.3 * x % 1 - 0.5) + rng.uniform(size=n)


def seasonal(rng, *, n=80, s=1.6):
    day = rng.uniform(0, 1350, n)
    return day, rng.gamma(3, np.exp(s * np.sin(2 * np.pi * day / 365 + 1) / 3))


def quartic(rng, *, n=80, s=0.61):
    x = rng.normal(size=n)
    return x, s * (np.minimum(x * x, 4) - 1.2) ** 2 + rng.standard_t(2, n)


def rounded(rng, *, n=80, s=0.79):
    x = rng.integers(7, size=n)
    return x, np.round(s * (x - 2.5) ** 2 / 9 + rng.normal(size=n))


def counts(rng, *, n=80, s=1.2):
    x = rng.lognormal(sigma=0.6, size=n)
    return x, rng.negative_binomial(2, 1 / (1 + np.exp(s * np.exp(-4 * (x - 1) ** 2))))


def censored(rng, *, n=80, s=0.56):
    x = rng.gamma(2, size=n)
    return x, np.maximum(s * np.log(x) + rng.normal(size=n), 0.5)


def clayton(rng, *, n=80, s=0.51):
    frailty = rng.gamma(1 / s, size=n)
    u, v = (1 + rng.exponential(size=(2, n)) / frailty) ** (-1 / s)
    return -np.log(u), v**2


def extremes(rng, *, n=80, s=2.2):
    x = rng.normal(size=n)
    return x, s * (x > 1.1) + rng.logistic(size=n)


def volatility(rng, *, n=80, s=0.58):
    x = rng.lognormal(size=n)
    return x, x ** (s / 2) * rng.normal(size=n)


def skewness(rng, *, n=80, s=2.5):
    x, skewed = rng.uniform(size=n), rng.exponential(size=n) - 1
    return x, s * np.where(x > 0.45, skewed, -skewed) + rng.normal(size=n)


def exclusive(rng, *, n=80, s=3.2):
    x, y = rng.exponential(size=(2, n))
    first = rng.random(n) < 0.5
    return x * (1 + s * first), y * (1 + s * ~first)


def simpson(rng, *, n=80, s=2.8):
    group, along = rng.integers(3, size=n), rng.normal(size=n)
    return group + along * 0.8, s * (group - along * 1.04) + rng.normal(size=n)


def moons(rng, *, n=80, s=1.8):
    angle, side = rng.uniform(0, np.pi, n), rng.choice([-1, 1], n)
    x, y = rng.normal(size=(2, n))
    return x + s * side * (np.cos(angle) - 0.5), y + s * side * (np.sin(angle) - 0.25)


def rings(rng, *, n=80, s=15.0):
    angle, radius = rng.uniform(0, 2 * np.pi, n), s * rng.choice([1, 2], n)
    x, y = rng.normal(size=(2, n))
    return x + radius * np.cos(angle), y + radius * np.sin(angle)


def eight(rng, *, n=80, s=25.0):
    angle, (x, y) = rng.uniform(0, 2 * np.pi, n), rng.normal(size=(2, n))
    return x + s * np.sin(angle), y + s * np.sin(2 * angle) / 2


def mixed_sources(rng, *, n=80, s=2.1):
    a, b = s * rng.choice([-1, 1], (2, n)) + rng.normal(size=(2, n))
    return 0.96 * a + 0.28 * b, 0.96 * b - 0.28 * a


def gap(rng, *, n=80, s=0.56):
    x, y = rng.uniform(size=(2, n))
    return x, (1.5 * x + y / (1 + s)) % 1


def shared_tails(rng, *, n=80, s=0.61):
    return tuple(np.arctan(rng.normal(size=(2, n)) * rng.lognormal(sigma=s, size=n)))
