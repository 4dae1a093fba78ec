"""How often a test's finding names the right form, on 30 model-labelled shapes.

The shapes were written down before the method, and were not used to tune it.
"""

from collections import Counter
from itertools import product

import numpy as np
from scipy.stats import norm
from simulation import Simulation

from depbench.inference.description.forms import describe

TURN = 2 * np.pi
OPPOSITES = [{"rises", "falls"}, {"U", "arch"}, {"spread grows", "spread shrinks"}]


def curve(f, noise=0.5):
    """The curve, with noise of this share of its own standard deviation."""
    return lambda u, r: (m := f(u)) + noise * m.std() * r.normal(size=len(u))


def either(r, u):
    return r.choice([-1, 1], len(u))


# The label, the fewest levels of x that can show the shape, and y given u in (0, 1).
SHAPES = {
    "root": ("rises", 5, curve(np.sqrt)),
    "late hinge": ("rises", 5, curve(lambda u: np.maximum(u - 0.6, 0))),
    "saturation": ("rises", 5, curve(lambda u: u / (u + 0.1))),
    "Poisson growth": ("rises", 5, lambda u, r: r.poisson(np.exp(3 * u))),
    "success rate": ("rises", 5, lambda u, r: r.random(len(u)) < norm.cdf(4 * u - 2)),
    "line, Cauchy noise": ("rises", 5, lambda u, r: 8 * u + r.standard_cauchy(len(u))),
    "decay": ("falls", 5, curve(lambda u: np.exp(-4 * u))),
    "stairs down": ("falls", 5, curve(lambda u: -np.floor(3 * u))),
    "rating": (
        "falls",
        5,
        lambda u, r: np.clip(np.rint(5.5 - 5 * u + r.normal(size=len(u))), 1, 5),
    ),
    "waiting time": ("falls", 5, lambda u, r: r.exponential(np.exp(-4 * u))),
    "cliff": ("falls", 5, curve(lambda u: -(u**6))),
    "V": ("U", 5, curve(lambda u: np.abs(u - 0.45))),
    "bathtub": ("U", 5, curve(lambda u: (u - 0.5) ** 4)),
    "lopsided U": ("U", 5, curve(lambda u: (u - 0.62) ** 2)),
    "U of counts": ("U", 5, lambda u, r: r.poisson(1 + 40 * (u - 0.5) ** 2)),
    "bell": ("arch", 5, curve(lambda u: np.exp(-30 * (u - 0.5) ** 2))),
    "early peak": ("arch", 5, curve(lambda u: u**2 * np.exp(-6 * u))),
    "plateau": ("arch", 5, curve(lambda u: 1.0 * (np.abs(u - 0.5) < 0.25))),
    "arch of rates": ("arch", 5, lambda u, r: r.random(len(u)) < 0.9 * np.sin(np.pi * u) ** 2),
    "two cycles": ("cycles", 8, curve(lambda u: np.sin(2 * TURN * u + 1))),
    "five cycles": ("cycles", 20, curve(lambda u: np.cos(5 * TURN * u))),
    "square wave": ("cycles", 12, curve(lambda u: np.sign(np.sin(3 * TURN * u)))),
    "seasonal counts": ("cycles", 12, lambda u, r: r.poisson(6 + 5 * np.sin(3 * TURN * u))),
    "fan": ("spread grows", 5, lambda u, r: (0.1 + u) * r.normal(size=len(u))),
    "trumpet, t noise": ("spread grows", 5, lambda u, r: np.exp(3 * u) * r.standard_t(4, len(u))),
    "funnel": ("spread shrinks", 5, lambda u, r: (1.1 - u) * r.uniform(-1, 1, len(u))),
    "calming": ("spread shrinks", 5, lambda u, r: np.where(u < 0.4, 5, 1) * r.normal(size=len(u))),
    "ring": (
        "no simple form",
        8,
        lambda u, r: either(r, u) * np.sqrt(u - u * u) + r.normal(0, 0.03, len(u)),
    ),
    "cross": (
        "no simple form",
        8,
        lambda u, r: either(r, u) * (u - 0.5) + r.normal(0, 0.03, len(u)),
    ),
    "chequers": (
        "no simple form",
        8,
        lambda u, r: 2 * r.integers(3, size=len(u)) + np.floor(4 * u) % 2 + r.random(len(u)),
    ),
}


def forms_found(shapes, repeats):
    """For each shape, the forms named at 200 and 1,000 rows, with 5 to 50 levels or continuous."""
    rng = np.random.default_rng(0)
    found = {name: Counter() for name in shapes}
    for name, n, levels, _ in product(shapes, (200, 1000), (5, 8, 12, 20, 50, 0), range(repeats)):
        _, fewest, draw = shapes[name]
        if not 0 < levels < fewest:
            u = (rng.integers(levels, size=n) + 0.5) / levels if levels else rng.random(n)
            found[name][describe(u, draw(u, rng).astype(float)).label] += 1
    return found


def row(shapes, repeats):
    shares, opposite = {}, 0
    for name, forms in forms_found(shapes, repeats).items():
        label = shapes[name][0]
        shares[name] = forms[label] / forms.total()
        opposite += sum(count for form, count in forms.items() if {form, label} in OPPOSITES)
        del forms[label]
        print(f"{name:20} {label:15} {shares[name]:5.0%}  {dict(forms) or ''}")
    worst = min(shares, key=shares.get)
    return [f"{worst}: {shares[worst]:.0%}", f"{np.mean([*shares.values()]):.1%}", str(opposite)]


if __name__ == "__main__":
    run = Simulation(__doc__)
    header = ["Right on the worst shape", "Right on average", "Opposite forms named"]
    run.report("findings.md", "findings", header, [row(SHAPES, run.trials(20))])
