"""Every random stream of a study, derived from what it is for and never from its position.

So adding a detector or a grid point, reordering, changing the workers or raising ``trials``
changes no number that was already there.
"""

import hashlib
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from depbench.core.sample import Sample
from depbench.core.scenario import Scenario
from depbench.core.selectors import spell
from depbench.core.task import HYPOTHESES

SAMPLES, DETECTORS, RESAMPLES = 0, 1, 2
LARGEST_BLOCK = 50
_BLOCK_SIZES = (LARGEST_BLOCK, 25, 10, 5, 2)  # Each divides the largest.
_BLOCK_VALUES = 2**18


def point_key(seed: int, scenario: Scenario) -> int:
    """Names a grid point by its content, in 64 bits."""
    content = f"{seed} {spell(scenario.name, dict(sorted(scenario.content.items())))}"
    return int.from_bytes(hashlib.sha256(content.encode()).digest()[:8])


def sample_values(parameters: Mapping[str, Any]) -> float:
    """How many numbers one sample holds, as far as the parameters tell."""

    def size(*names: str) -> float:
        given = [parameters.get(name) for name in names]
        return next((max(each, 1) for each in given if isinstance(each, int | float)), 1)

    return size("n") * (size("dim_x", "dim") + size("dim_y", "dim"))


def block_size(scenario: Scenario) -> int:
    """The number of trials drawn together. It depends on the scenario's parameters alone."""
    values = sample_values(scenario.values)
    return next((size for size in _BLOCK_SIZES if size * values <= _BLOCK_VALUES), 1)


def generator(key: int, use: int, hypothesis: str, number: int) -> np.random.Generator:
    """The stream of one block's SAMPLES, or of one trial's DETECTORS or RESAMPLES."""
    return np.random.default_rng([key, use, HYPOTHESES.index(hypothesis), number])


def draw_block(scenario: Scenario, key: int, hypothesis: str, block: int) -> Sample:
    """One block of trials. This reseeds the global streams."""
    seed_global_streams(key, hypothesis, block)
    rng = generator(key, SAMPLES, hypothesis, block)
    return scenario.draw(rng, block_size(scenario), null=hypothesis == "null")


def draw_trial(scenario: Scenario, seed: int, hypothesis: str, trial: int) -> Sample:
    """The very sample that a study shows to its detectors. The global streams stay as they are."""
    block, offset = divmod(trial, block_size(scenario))
    with global_streams_kept():
        return draw_block(scenario, point_key(seed, scenario), hypothesis, block).select(offset)


@contextmanager
def global_streams_kept() -> Iterator[None]:
    """Leave ``random`` and ``np.random`` after the block as they were before it."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


def seed_global_streams(key: int, hypothesis: str, use: int | str) -> None:
    """Seed ``random`` and ``np.random``, in case a scenario or a detector forgets its ``rng``."""
    random.seed(f"{key} {hypothesis} {use}")
    np.random.seed(random.getrandbits(32))  # noqa: NPY002
