"""Laws that were set aside before any conditional test here was tuned.

Each function draws x, y and z from a generator, n rows, and an effect that is 0 under the null.
The effect is about 3.5 / √n in units of the noise, so a test that knew the form of the law would
usually find it. No test was run to choose it.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

LAWS = {}


def law(n):
    def register(function):
        LAWS[function.__name__] = function, n
        return function

    return register


def draw(name, trial, null):
    function, n = LAWS[name]
    rng = np.random.default_rng([trial, null, *name.encode()])
    return function(rng, n, 0.0 if null else 3.5 / np.sqrt(n))


def correlated(rng, n, columns, rho):
    return np.sqrt(rho) * rng.normal(size=(n, 1)) + np.sqrt(1 - rho) * rng.normal(size=(n, columns))


@law(100)
def linear_small(rng, n, effect):
    z, (a, b) = correlated(rng, n, 2, 0.5), rng.normal(size=(2, n))
    return z @ [1, -0.5] + a, z @ [0.7, 0.7] - effect * a + b, z


@law(150)
def linear_wide(rng, n, effect):
    z, (a, b) = correlated(rng, n, 10, 0.3), rng.normal(size=(2, n))
    first, second = rng.uniform(-0.3, 0.7, (2, 10))
    return z @ first + a, z @ second + effect * a + b, z


@law(2000)
def linear_large(rng, n, effect):
    z, (a, b) = rng.uniform(-2, 2, (n, 4)), rng.uniform(-1.73, 1.73, (2, n))
    return z.sum(1) / 2 + a, z @ [1, 0.5, 0, -0.5] + effect * a + b, z


@law(200)
def post_nonlinear(rng, n, effect):
    z, (a, b) = rng.normal(size=(n, 3)), rng.normal(size=(2, n))
    index = z @ [0.7, 0.5, -0.4]
    return np.exp(0.8 * (index + a)), np.cbrt(index + 1.2 * effect * a + b), z


@law(500)
def post_nonlinear_folded(rng, n, effect):
    z, (a, b) = rng.normal(size=(n, 2)), rng.normal(size=(2, n))
    inner = np.tanh(z[:, 0]) + 0.3 * z[:, 1]
    return (1 + inner + 0.6 * a) ** 2, np.exp(-abs(1 + inner + 0.6 * (b + 1.6 * effect * a))), z


@law(200)
def cauchy_noise(rng, n, effect):
    z, (a, b) = rng.laplace(size=(n, 2)), rng.standard_cauchy((2, n))
    return z.sum(1) + a, z[:, 0] - 0.5 * z[:, 1] + 1.7 * effect * np.arctan(a) + b, z


@law(400)
def incomes(rng, n, effect):
    logs, (a, b) = correlated(rng, n, 3, 0.4), rng.normal(size=(2, n))
    x = np.exp(logs @ [0.6, 0.3, 0] + 0.7 * a)
    return x, np.exp(logs @ [0.5, 0, 0.4] + 0.7 * (b + effect * a)), np.exp(logs)


@law(300)
def counts(rng, n, effect):
    z = np.column_stack([rng.uniform(18, 80, n), rng.integers(2, size=n)])
    rate = np.exp((z[:, 0] - 50) / 25 + 0.4 * z[:, 1])
    x = rng.poisson(rate)
    return x, rng.poisson(rate * np.exp(0.8 * effect * (x - rate) / np.sqrt(rate))), z


@law(500)
def ratings(rng, n, effect):
    z = np.digitize(correlated(rng, n, 4, 0.4), [-1.2, -0.4, 0.4, 1.2])
    (a, b), cuts = rng.normal(size=(2, n)), [-1.5, -0.5, 0.5, 1.5]
    mood = (z - 2) @ [0.3, 0.3, 0.2, 0.1]
    return np.digitize(mood + a, cuts), np.digitize(mood + 1.2 * effect * a + b, cuts), z


@law(300)
def sites(rng, n, effect):
    site, age = rng.integers(6, size=n), rng.normal(size=n)
    level = np.array([0.5, -1, 1.5, 0, -1.5, 1])[site] + 0.6 * age
    arm = (np.outer(level, [0.7, 0, -0.7]) + rng.gumbel(size=(n, 3))).argmax(1)
    y = level + 0.3 * age**2 + 2.5 * effect * (arm == 1) + rng.normal(size=n)
    return pd.Categorical(arm), y, pd.DataFrame({"site": pd.Categorical(site), "age": age})


@law(1000)
def two_outcomes(rng, n, effect):
    z = rng.normal(size=(n, 5))
    risk = z[:, 0] + 0.6 * abs(z[:, 1]) - 0.4 * z[:, 2]
    x = rng.random(n) < expit(risk - 1)
    return x, rng.random(n) < expit(risk - 0.5 + 0.3 * z[:, 3] + 5 * effect * x), z


@law(250)
def vectors(rng, n, effect):
    z, a, b = rng.normal(size=(n, 2)), rng.normal(size=(n, 3)), rng.normal(size=(n, 2))
    b += 0.9 * effect * np.outer(a @ [0.6, -0.6, 0.5], [1, -1])
    return np.sin(z) @ [[1, 0.5, 0], [0, 1, -1]] + a, z @ [[1, 0.3], [0.5, 1]] + b, z


@law(600)
def vectors_bent(rng, n, effect):
    z, a, b = rng.normal(size=(n, 3)), rng.normal(size=(n, 2)), rng.normal(size=(n, 2))
    b[:, 1] += 2.3 * effect * (abs(a[:, 0]) - 0.8)
    return z[:, :2] + a, np.logaddexp(0, 2 * z[:, 1:]) + b, z


@law(400)
def shared_volatility(rng, n, effect):
    z, (a, b) = rng.uniform(-1, 1, (n, 2)), rng.normal(size=(2, n))
    width = 0.3 + z[:, 0] ** 2 + abs(z[:, 1])
    return z[:, 0] + width * a, z[:, 1] + width * b * np.exp(1.5 * effect * abs(a)), z


@law(1000)
def fanning(rng, n, effect):
    z, (a, b) = rng.gamma(2, size=(n, 1)), rng.gamma(3, size=(2, n)) / 1.73 - 1.73
    width = 0.2 + 0.5 * z[:, 0]
    return np.log(z[:, 0]) + width * a, np.sqrt(z[:, 0]) + width * (b + effect * a), z


@law(800)
def additive_wide(rng, n, effect):
    z, (a, b) = rng.uniform(-2, 2, (n, 8)), rng.normal(size=(2, n))
    shared = np.cos(1.5 * z[:, 0]) + abs(z[:, 1]) + np.tanh(2 * z[:, 2])
    y = shared + 0.3 * z[:, 4] ** 2 + 1.9 * effect * np.cos(1.3 * a) + b
    return shared + 0.5 * z[:, 3] + a, y, z


@law(500)
def moderated(rng, n, effect):
    z, (a, b) = rng.normal(size=(n, 3)), rng.laplace(size=(2, n)) / 1.41
    ridge = np.maximum(z[:, 0], z[:, 1])
    return ridge + a, ridge - 0.5 * z[:, 2] + 1.2 * effect * a * (z[:, 2] + 0.3) + b, z


@law(120)
def dose_window(rng, n, effect):
    z, a, b = rng.uniform(0, 1, n), rng.uniform(-1, 1, n), rng.normal(size=n)
    return 2 * z + a, 3 / (1 + np.exp(5 - 10 * z)) + 2.5 * effect * (abs(a) < 0.5) + b, z


@law(2000)
def hub(rng, n, effect):
    z, (a, b) = correlated(rng, n, 10, 0.2), rng.standard_t(5, (2, n)) / 1.29
    index = np.tanh(z[:, :6].sum(1) / 3)
    return 1.5 * index + a, 1.5 * index + 0.4 * z[:, 9] + effect * a + b, z


@law(300)
def rainfall(rng, n, effect):
    day, (a, b) = rng.uniform(0, 365, n), rng.normal(size=(2, n))
    season = np.cos(2 * np.pi * day / 365)
    return np.maximum(season + a, 0) ** 2, np.maximum(0.8 * season + b + 1.4 * effect * a, 0), day
