"""Fit accit's prior for two columns, and write it into the package.

    python benchmarks/accit_prior/fit.py

It maximises mean size-adjusted power on real pairs, on random shapes and on the simulated scenarios
of the suite `independence`. The suite `real` and benchmarks/unseen_shapes.py have no part in it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import random_shapes
import real_pairs
import scipy

import depbench as db
from depbench.core.pairs import Pairs
from depbench.detectors.independence.accit import weights
from depbench.detectors.independence.accit.bayes_factors import log_bayes_factors
from depbench.detectors.independence.accit.blocks import FORMS, prior
from depbench.detectors.independence.accit.column_features import features_of
from depbench.detectors.independence.accit.columns import measures
from depbench.detectors.independence.accit.families import TRAITS
from depbench.scenarios.public_tables import public

TRIALS, NULLS, LEVEL = 48, 2, 0.05  # Each dependent sample lends its columns to two null ones.
SHAPES, SHAPE_ROWS = 1400, (25, 40, 60, 90, 140, 220, 350, 600, 1100)
SHARES = {"real": 0.42, "shapes": 0.42, "suite": 0.16}
STEPS, BATCH, RATE, SOFTNESS, RIDGE = 900, 40, 0.08, 0.25, 1e-4
NAMES = list(FORMS)


class Case(NamedTuple):
    """Many samples of one law, the dependent ones first."""

    source: str
    name: str
    evidence: np.ndarray
    """Shape (sample, form, 2): each log Bayes factor, and its mirror's. It is -inf without one."""
    traits: np.ndarray
    """Shape (sample, 2, trait): those of x and of y."""
    sizes: np.ndarray
    """1, and the trait of n."""


def draws() -> Iterator[tuple[str, str, np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(20270104)
    for table, (x, y, n) in real_pairs.for_fitting():
        try:
            sample = public.with_params(table=table, x=x, y=y, n=n).draw(rng, TRIALS)
        except db.InputError:  # A column that depbench does not take, such as lists.
            continue
        if not sample.categorical:
            yield "real", table, sample.x[..., 0], sample.y[..., 0]
    for count in range(SHAPES):
        n = rng.choice(SHAPE_ROWS)
        yield "shapes", str(count), *random_shapes.law(rng, n)(rng, (TRIALS, n))
    for label, scenario in db.Study.load("independence").scenarios.items():
        for point in () if label.startswith("real.") or scenario.independent else scenario.grid():
            if point.values["n"] > 160:  # Beyond this, power is near 1 under any prior.
                continue
            sample = point.draw(rng, TRIALS)
            if sample.x.shape[2] == sample.y.shape[2] == 1 and not sample.categorical:
                yield "suite", label, sample.x[..., 0], sample.y[..., 0]


def case_of(source: str, name: str, xs: np.ndarray, ys: np.ndarray) -> Case:
    x, y, now = features_of(xs), features_of(ys), prior(xs.shape[1])
    left = np.tile(np.arange(TRIALS), 1 + NULLS)
    right = (left + np.arange(len(left)) // TRIALS) % TRIALS
    places = np.transpose([(NAMES.index(each.form), each.mirrored) for each in now.blocks])
    evidence = np.full((len(left), len(NAMES), 2), -np.inf, np.float32)
    measured = measures(x, y, Pairs.of(left, right, x.n))[:-2]
    evidence[:, *places] = log_bayes_factors(x, y, left, right, measured).T
    traits = np.stack([x.traits[left], y.traits[right]], 1).astype(np.float32)
    return Case(source, name, evidence, traits, now.sizes)


def power(case: Case, coefficients: np.ndarray, softness: float) -> tuple[float, np.ndarray]:
    """Smoothed size-adjusted power, and its gradient."""
    sides = case.traits.reshape(-1, 2 * TRAITS), case.traits[:, ::-1].reshape(-1, 2 * TRAITS)
    inputs = np.stack([np.hstack([np.tile(case.sizes, (len(k), 1)), k]) for k in sides], -1)
    logits = np.einsum("fk,skm->sfm", coefficients, inputs, optimize=True)
    logits[~np.isfinite(case.evidence)] = -np.inf
    logits = logits.reshape(len(logits), -1).clip(-1e4)
    both = logits + case.evidence.reshape(logits.shape).clip(-50)
    (total, shares), (mass, weights) = _softmax(both), _softmax(logits)
    statistics = total - mass
    ranks = scipy.stats.rankdata(-statistics[TRIALS:], "ordinal")
    near = np.exp(-0.5 * ((ranks - LEVEL * (len(ranks) + 1)) / 2) ** 2)
    near /= near.sum()
    hits = scipy.special.expit((statistics[:TRIALS] - near @ statistics[TRIALS:]) / softness)
    slopes = hits * (1 - hits) / softness / TRIALS
    pulls = np.r_[slopes, -slopes.sum() * near][:, None] * (shares - weights)
    return hits.mean(), np.einsum(
        "sfm,skm->fk", pulls.reshape(case.evidence.shape), inputs, optimize=True
    )


def _softmax(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    largest = logs.max(1, keepdims=True)
    each = np.exp(logs - largest)
    total = each.sum(1, keepdims=True)
    return (largest + np.log(total))[:, 0], each / total


def fitted(cases: list[Case]) -> np.ndarray:
    """Adam from equal weights, with a ridge on all but the intercepts."""
    rng = np.random.default_rng(0)
    sources = np.array([each.source for each in cases])
    chances = np.array([SHARES[each] / np.sum(sources == each) for each in sources])
    symmetric = np.array([form.x == form.y for form in FORMS.values()])
    found, mean, square = np.zeros((3, len(NAMES), 2 + 2 * TRAITS))
    for step in range(STEPS):
        batch = rng.choice(len(cases), BATCH, p=chances / chances.sum())
        slope = np.mean([power(cases[k], found, SOFTNESS)[1] for k in batch], axis=0)
        slope[symmetric, 2:] = np.tile(slope[symmetric, 2:].reshape(-1, 2, TRAITS).mean(1), 2)
        slope -= RIDGE * found * np.r_[0.1, np.ones(found.shape[1] - 1)]
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        found += (
            RATE * (1 - step / STEPS) * mean / np.sqrt(square / (1 - 0.99 ** (step + 1)) + 1e-12)
        )
    return found


def write(coefficients: np.ndarray) -> None:
    source = Path(weights.__file__)
    head = source.read_text().partition("COEFFICIENTS = {")[0]
    rows = (
        f'    "{name}": ({", ".join(f"{k:.1f}" for k in row.round(1) + 0.0)}),\n'
        for name, row in zip(NAMES, coefficients, strict=True)
    )
    source.write_text(head + "COEFFICIENTS = {\n" + "".join(rows) + "}\n")


if __name__ == "__main__":
    cases = [case_of(*each) for each in draws()]
    write(coefficients := fitted(cases))
    for source in SHARES:
        powers = [power(each, coefficients, 1e-3)[0] for each in cases if each.source == source]
        print(f"{source}: {len(powers)} cases, mean power {np.mean(powers):.3f}")
