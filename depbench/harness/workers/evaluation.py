"""Inside a worker: draw a unit's samples and run its detector on them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from depbench.core import seeds
from depbench.core.detector import Detector
from depbench.core.errors import InputError, describe
from depbench.core.records import checksum, pending, sample_digest
from depbench.core.sample import Sample
from depbench.core.scenario import Scenario
from depbench.core.task import Task
from depbench.harness.workers.batches import Batches
from depbench.harness.workers.units import Call, Report, Unit
from depbench.support.untimed import untimed_work

T = TypeVar("T")

SLICE = 0.25
"""Seconds after which a worker reports what it has, so that silence means one slow call."""
_START_UPS = 8  # A batch may take this many times as long as the quickest, to repay a start-up.


@dataclass
class Pace:
    """How long a detector's batches take on one kind of sample."""

    per_sample: float
    quickest: float = np.inf
    """The time of the quickest batch, which is at least that of starting one."""

    def record(self, samples: int, seconds: float) -> None:
        self.per_sample, self.quickest = seconds / samples, min(self.quickest, seconds)

    def batch_size(self, timeout: float) -> int:
        repaying = _START_UPS * self.quickest if np.isfinite(self.quickest) else 0
        return max(1, int(max(SLICE, min(repaying, timeout / 4)) / max(self.per_sample, 1e-7)))


class Evaluator:
    """Holds the components that a worker was sent, and its latest samples."""

    def __init__(self) -> None:
        self._components: dict[str, Any] = {}
        self._unproven: set[str] = set()
        self._paces: dict[tuple[Any, ...], Pace] = {}
        self._blocks: dict[str, tuple[tuple[Any, ...], Sample, int]] = {}

    def hold(self, token: str, unpack: Callable[[], tuple[Any, T]], *, third_party: bool) -> T:
        """Keep the component that was sent, and return what came with it."""
        if third_party:
            self._unproven.add(token)
        self._components[token], rest = unpack()
        return rest

    def forget(self) -> None:
        self._components.clear()
        self._unproven.clear()
        self._paces.clear()

    def call(self, call: Call) -> Report:
        components = [self._components[each] for each in call.components]
        return Report(pending(0), pending(0), returned=call.function(*components, *call.arguments))

    def evaluate(self, unit: Unit) -> Report:
        """Report on as many of the unit's first slots as fit in a slice of time."""
        detector: Detector = self._components[unit.detector]
        task: Task = self._components[unit.scenario].task
        report, deadline = Report.of(unit), time.perf_counter() + SLICE
        for index, hypothesis in enumerate(task.hypotheses):
            if not len(slots := np.flatnonzero(unit.slots[:, 0] == index)):
                continue
            try:
                block, report.drawn[index] = self._block(unit, hypothesis)
            except (Exception, SystemExit) as error:
                ours = isinstance(error, InputError)  # Such as a NaN, which the message names.
                message = str(error) if ours else f"The scenario raised {describe(error)}"
                return report.mark_broken(slice(slots[0], None), message)
            shape = block.n, *(each.shape[2] for each in block.variables.values())
            report.facts[1 : 1 + len(shape)] = shape
            report.facts[-1] = sum(each.count("category") for each in block.kinds.values())
            if unit.block == 0 and hypothesis == "dependent":
                report.facts[0] = checksum(block.select(0))
            if task.truth:
                truths = np.broadcast_to(getattr(block.truth, task.truth), len(block[0]))
                report.trials["truth"][slots] = truths[unit.slots[slots, 1] % len(truths)]
            batches = Batches(detector, task, block, hypothesis, unit, report)
            for _, alike in groupby(slots.tolist(), batches.is_resampled):
                wanted = [*alike]
                done = self._run_until(deadline, batches, wanted[0], wanted[-1] + 1)
                if done in wanted:
                    report.trials, report.plain = report.trials[:done], report.plain[:done]
                    return report
        return report

    def _run_until(self, deadline: float, batches: Batches, start: int, stop: int) -> int:
        """Score slots that all need the same work, and return the first that is left undone."""
        unit, views = batches.unit, batches.block.variables.values()
        work = unit.detector, unit.scored is None, batches.is_resampled(start)
        if (kind := (*work, *((k.shape[1:], k.dtype) for k in views))) not in self._paces:
            # A warm-up, for imports, compilation and tables. It has a timeout to itself.
            spare = replace(batches, report=Report.of(unit))
            self._paces[kind] = Pace(_seconds(spare, slice(start, start + 1)))
        pace, batched = self._paces[kind], batches.detector.batched
        while start < stop and time.perf_counter() < deadline:
            count = min(pace.batch_size(unit.timeout), stop - start) if batched else 1
            chosen, prepared = slice(start, start + count), untimed_work.count
            seconds = _seconds(batches, chosen)
            if untimed_work.count != prepared:  # The warm-up did not reach it; time them again.
                seconds = _seconds(batches, chosen)
            pace.record(count, seconds)
            start += count
        return start

    def _block(self, unit: Unit, hypothesis: str) -> tuple[Sample, int]:
        """The samples and their digest. Units come block by block, so the next may need them."""
        name = unit.scenario, unit.key, unit.block
        if hypothesis not in self._blocks or self._blocks[hypothesis][0] != name:
            self._blocks.pop(hypothesis, None)
            scenario: Scenario = self._components[unit.scenario].with_params(**unit.point)
            # NumPy's defaults, whatever a detector has set.
            with untimed_work("drawing samples"), np.errstate(all="warn", under="ignore"):
                draw = partial(seeds.draw_block, scenario, unit.key, hypothesis, unit.block)
                block = draw()
                if unit.scenario in self._unproven:
                    _check_repeatable(scenario, block, draw())
                    self._unproven.remove(unit.scenario)
            self._blocks[hypothesis] = name, block, sample_digest(block)
        return self._blocks[hypothesis][1:]


def _seconds(batches: Batches, slots: slice) -> float:
    started = time.perf_counter()
    batches.run(slots)
    return time.perf_counter() - started


def _check_repeatable(scenario: Scenario, first: Sample, second: Sample) -> None:
    if not all(map(np.array_equal, first.variables.values(), second.variables.values())):
        raise InputError(
            f"{scenario.name} drew different samples from one seed, so detectors would not see the "
            "same data. Take all of its randomness from its rng argument, and keep no state."
        )
