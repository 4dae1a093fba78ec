"""False alarms and power on grouped rows, on copies of rows, and in counts of components.

Cases with a star were written before the methods, and were not looked at while tuning them. The
coarse copies among them were added after a first miss.
"""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from grouped import copy_cases, group_cases, table_cases
from simulation import RATES, Simulation, summary

import depbench as db
from depbench.inference.sampling import arranged
from depbench.registry.resolve import detector_for
from depbench.resampling.auto import auto
from depbench.resampling.pvalue import pvalue
from depbench.resampling.repeated_rows import originals
from depbench.resampling.shuffle import independent
from depbench.tasks.independence.task import INDEPENDENCE

RESAMPLES, LEVEL = 99, 0.05
ROWS = (100,), (300,), (1000,)
SHAPES = (100, 30), (200, 6), (1000, 10)


def rejects(draw: Any, rng: Any, scheme: Any = auto) -> bool:
    """The decision of ``independence_test``, stopped once it is sure. A refusal is no rejection."""
    x, y, groups, time = (*draw(), None, None)[:4]
    try:
        null = scheme(arranged(x, y, time=time, groups=groups).sample, RESAMPLES)
    except db.NotApplicable:
        return False
    chosen = detector_for(INDEPENDENCE, None)
    return pvalue(chosen, null, RESAMPLES, rng, stop_above=LEVEL).pvalue <= LEVEL


def finds_copies(draw: Any, rng: Any) -> bool:
    return originals(*arranged(*draw()).sample[:2]) is not None


def counts(draw: Any, rng: Any, order: int) -> bool:
    x, y, groups = draw(order)
    return db.estimate_order(x, y, groups=groups, rng=rng).order == order


class Rate(NamedTuple):
    title: str
    cases: Callable[..., dict[str, Any]]
    counted: Callable[[Any, Any], bool]
    sizes: Any
    trials: int
    worst: Callable[..., str] = max


shuffled = partial(rejects, scheme=independent)
coarse_copies = partial(copy_cases.joined, coarse=True)
none, two = partial(counts, order=0), partial(counts, order=2)
PARTS = {
    "groups": [
        Rate("False alarms", group_cases.unrelated, rejects, ROWS, 200),
        Rate("Power", group_cases.related, rejects, [(200,)], 100, min),
    ],
    "copies": [
        Rate("False alarms, fine values", copy_cases.joined, rejects, ROWS, 200),
        Rate("False alarms, coarse ones", coarse_copies, rejects, ROWS, 200),
        Rate("Ties taken for copies", copy_cases.tied, finds_copies, ROWS, 400),
        Rate("Power on ties", copy_cases.related, rejects, ROWS[:1], 100, min),
        Rate("The same, shuffled freely", copy_cases.related, shuffled, ROWS[:1], 100, min),
    ],
    "order": [
        Rate("Right, with no shared component", table_cases.tables, none, SHAPES, 15, min),
        Rate("Right, with two", table_cases.tables, two, SHAPES, 6, min),
    ],
}


def measured(rate: Rate, name: str, size: Any, trials: int) -> float:
    """Each trial has its own seed, so every rate of a case is measured on the same data."""
    streams = (np.random.default_rng([zlib.crc32(name.encode()), *size, k]) for k in range(trials))
    return np.mean([rate.counted(rate.cases(rng, *size)[name], rng) for rng in streams])


def row(rate: Rate, trials: int) -> list[str]:
    """Print the rates of all cases, and return the row of those that were set aside."""
    names = rate.cases(np.random.default_rng(0), *rate.sizes[0])
    tuning, set_aside = (
        {
            f"{name.lstrip('*')}; {size[0]:,} rows": measured(rate, name, size, trials)
            for name in names
            for size in rate.sizes
            if name.startswith("*") == starred
        }
        for starred in (False, True)
    )
    print(*summary(f"{rate.title}, tuning cases", tuning, trials, rate.worst), sep=" | ")
    return summary(rate.title, set_aside, trials, rate.worst)


if __name__ == "__main__":
    run = Simulation(__doc__, list(PARTS))
    for part in run.parts:
        rows = [row(rate, run.trials(rate.trials)) for rate in PARTS[part]]
        run.report("dependent-rows.md", part, RATES, rows)
