"""Repeated and tied rows. Each case draws x and y. A star marks one that was set aside."""

from functools import partial

import numpy as np


def rounded(rng, n, step):
    return np.round(rng.normal(size=n) / step) * step


def joined(rng, n, coarse=False):
    """Unrelated variables, of whose rows a share are copies.

    In the ``coarse`` cases, most rows of a long table have a twin by chance.
    """
    normal, ratings = partial(rng.normal, size=n), partial(rng.integers, 1, 6, n)

    def to(step):
        return partial(rounded, rng, n, step)

    def join(copies, first, second=None, adjacent=False):
        """``copies`` is their share, or a function that draws how often each row appears."""

        def draw():
            if callable(copies):
                rows = np.repeat(np.arange(n), copies())[:n]
            else:
                kept = n - int(n * copies)
                rows = np.r_[np.arange(kept), rng.choice(kept, n - kept, replace=copies > 0.5)]
            rows = np.sort(rows) if adjacent else rng.permutation(rows)
            return first()[rows], (second or first)()[rows]

        return draw

    if coarse:
        return {
            "rounded to 0.25, 30% copies": join(0.3, to(0.25)),
            "ratings, all twice": join(0.5, ratings),
            "ratings, 25%, adjacent": join(0.25, ratings, adjacent=True),
            "*ratings and rounded to 0.1, 20% copies": join(0.2, ratings, to(0.1)),
            "*rounded to 0.2, 15% copies": join(0.15, to(0.2)),
            "*rounded to 0.5, 25% copies": join(0.25, to(0.5)),
            "*ratings, 25% copies": join(0.25, ratings),
        }
    return {
        **{f"unrounded, {k:.0%} copies": join(k, normal) for k in (0.05, 0.25, 0.5, 0.9)},
        **{
            f"rounded to 0.1, {k:.0%} copies": join(k, to(0.1)) for k in (0.05, 0.1, 0.25, 0.5, 0.8)
        },
        "rounded to 0.1, 10%, adjacent": join(0.1, to(0.1), adjacent=True),
        "rounded to 0.01, 10% copies": join(0.1, to(0.01)),
        "binary and unrounded, 25% copies": join(0.25, lambda: normal() > 0, normal),
        "half zeros, 25% copies": join(0.25, lambda: np.maximum(normal(), 0)),
        "*geometric": join(lambda: rng.geometric(0.4, n), normal),
        "*Zipf": join(lambda: np.minimum(rng.zipf(2.3, n), n // 8), normal, to(0.05)),
        "*rounded to 0.1, five times, adjacent": join(lambda: 5, to(0.1), adjacent=True),
        "*age and income, 20% copies": join(
            0.2, partial(rng.integers, 18, 80, n), lambda: np.exp(3.5 + 0.6 * normal()).round()
        ),
        "*vectors, 10% copies": join(
            0.1, lambda: np.c_[to(0.5)(), to(0.5)()], lambda: np.c_[ratings(), to(0.1)()]
        ),
        "*ratings and rounded to 0.01, 30% copies": join(0.3, ratings, to(0.01)),
        "*rounded to 0.1, a few six times": join(
            lambda: np.where(rng.random(n) < 0.04, 6, 1), to(0.1)
        ),
    }


def tied(rng, n):
    """Unrelated variables with ties, and no copies."""

    def pair(first, second=None):
        return lambda: (first(), (second or first)())

    def to(step):
        return partial(rounded, rng, n, step)

    return {
        **{f"to {step}": pair(to(step)) for step in (0.01, 0.1, 0.3)},
        "ratings": pair(partial(rng.integers, 1, 6, n)),
        "half zeros": pair(lambda: np.maximum(rng.normal(size=n), 0)),
        "binary and rounded to 0.01": pair(partial(rng.integers, 0, 2, n), to(0.01)),
        "geometric": pair(partial(rng.geometric, 0.15, n)),
        "*Poisson": pair(partial(rng.poisson, 20, n), partial(rng.poisson, 3, n)),
        "*heaped": pair(lambda: np.where(rng.random(n) < 0.5, to(0.5)(), to(0.1)()).round(1)),
        "*Zipf": pair(partial(rng.zipf, 1.6, n)),
        "*sorted": pair(lambda: np.sort(to(0.2)()), to(0.2)),
    }


def related(rng, n):
    """Dependence that repeats rows."""

    def normals(r=0.3):
        return rng.multivariate_normal([0, 0], [[1, r], [r, 1]], n).T

    def curve(points, function):
        return lambda: (x := rng.choice(points, n), function(x))

    def circle():
        angles = 2 * np.pi * rng.integers(0, 40, n) / 40
        return np.round([np.cos(angles), np.sin(angles)], 6)

    return {
        "shared zeros": lambda: (rng.random(n) < 0.8) * normals(0),
        "shared zeros, rounded": lambda: (rng.random(n) < 0.8) * normals(0).round(1),
        "ratings": lambda: np.clip(np.round(1.2 * normals()), -2, 2),
        "y = x on five levels": curve(np.arange(5), lambda x: x),
        **{
            f"sine on {k} points": curve(np.linspace(0, 4 * np.pi, k), np.sin)
            for k in (12, 25, 32, 50)
        },
        "rounded": lambda: normals().round(1),
        "ten levels that often agree": lambda: (
            x := rng.integers(0, 10, n),
            np.where(rng.random(n) < 0.3, x, rng.integers(0, 10, n)),
        ),
        "*parabola on 21 points": lambda: (x := np.resize(np.arange(-10, 11), n), x * x),
        "*clipped": lambda: np.clip(normals().round(1), -1, 1),
        "*eleven levels": lambda: np.clip(np.round(2 * normals()), -5, 5),
        "*doubling doses": curve(2.0 ** np.arange(12), lambda x: x / (x + 30)),
        "*circle on 40 points": circle,
        "*counts": lambda: rng.poisson(4 * np.exp(0.3 * rng.normal(size=n)), (2, n)),
    }
