"""Inside a worker: draw a unit's samples and run its detector on them."""

import time
from contextlib import suppress
from typing import Any

import numpy as np

from depbench.core import seeds
from depbench.core.detector import Detector
from depbench.core.errors import InputError, NotApplicable, describe
from depbench.core.outcomes import Status, checksum
from depbench.core.preparation import preparation
from depbench.core.scenario import Sample, Scenario
from depbench.core.validation import Array
from depbench.harness.units import Report, Unit

SLICE = 0.25
"""Seconds after which a worker reports what it has, so that silence means one slow sample."""


class Evaluator:
    """Holds the components that a worker was sent, and its latest samples."""

    def __init__(self) -> None:
        self.components: dict[str, Any] = {}
        self._pace: dict[tuple[Any, ...], float] = {}
        self._blocks: dict[str, tuple[tuple[Any, ...], Sample]] = {}

    def forget(self) -> None:
        self.components.clear()
        self._pace.clear()

    def evaluate(self, unit: Unit) -> Report:
        """Report on as many of the unit's first slots as fit in a slice of time; at least one."""
        detector: Detector = self.components[unit.detector]
        report, done, deadline = Report.of(unit), 0, time.perf_counter() + SLICE
        for index, hypothesis in enumerate(detector.task.hypotheses):
            trials = unit.slots[unit.slots[:, 0] == index, 1]
            if not len(trials):
                continue
            try:
                block = self._block(unit, hypothesis)
            except InputError:
                raise
            except (Exception, SystemExit) as error:
                report.mark(
                    slice(done, None), Status.FAILED, f"The scenario raised {describe(error)}"
                )
                return report
            _note_facts(report.facts, block, first=unit.block == 0 and hypothesis == "dependent")
            batch = _Batch(detector, block, unit.key, hypothesis, report)
            kind = unit.detector, block.x.shape[1:], block.y.shape[2], block.x.dtype
            if kind not in self._pace:
                self._pace[kind] = batch.warm_up(trials[:1])
            while len(trials):
                count = max(1, int(SLICE / self._pace[kind])) if detector.batched else 1
                started = time.perf_counter()
                batch.run(trials[:count], done)
                now, count = time.perf_counter(), min(count, len(trials))
                self._pace[kind] = max(now - started, 1e-7) / count
                trials, done = trials[count:], done + count
                if now > deadline:
                    report.trials = report.trials[:done]
                    return report
        return report

    def _block(self, unit: Unit, hypothesis: str) -> Sample:
        """Units come block by block, so the next detector finds these samples still here."""
        name = unit.scenario, unit.key, unit.block
        if hypothesis not in self._blocks or self._blocks[hypothesis][0] != name:
            self._blocks.pop(hypothesis, None)
            scenario: Scenario = self.components[unit.scenario].with_params(**unit.point)
            seeds.seed_global_streams(unit.key, hypothesis, unit.block)
            self._blocks[hypothesis] = (
                name,
                seeds.draw_block(scenario, unit.key, hypothesis, unit.block),
            )
        return self._blocks[hypothesis][1]


class _Batch:
    """One detector on the samples of one block and hypothesis."""

    def __init__(
        self, detector: Detector, block: Sample, key: int, hypothesis: str, report: Report
    ) -> None:
        self.detector, self.block, self.report = detector, block, report
        self.key, self.hypothesis = key, hypothesis

    def warm_up(self, trials: Array) -> float:
        """Let imports, compilation and tables happen outside the timings."""
        started = time.perf_counter()
        with suppress(Exception, SystemExit):
            self._score(trials)
        return max(time.perf_counter() - started, 1e-7)

    def run(self, trials: Array, slot: int) -> None:
        try:
            prepared, records = preparation.count, self._score(trials)
            if preparation.count != prepared:  # The warm-up did not reach it; time them again.
                records = self._score(trials)
            self.report.trials[slot : slot + len(trials)] = records
        except (Exception, SystemExit) as error:
            if len(trials) > 1:  # Only the samples at fault should pay for it.
                for offset in range(len(trials)):
                    self.run(trials[offset : offset + 1], slot + offset)
            elif isinstance(error, NotApplicable):
                self.report.mark(slot, Status.SKIPPED, str(error))
            else:
                self.report.mark(slot, Status.FAILED, describe(error))

    def _score(self, trials: Array) -> list[tuple[float, float, float, int, int]]:
        detector = self.detector
        x, y, truth = self.block.select(trials % len(self.block.x))  # A copy for each detector.
        detector.admit(x, y, truth)
        rngs = [
            seeds.detector_generator(self.key, self.hypothesis, trial)
            for trial in (trials.tolist() if detector.random else ())
        ]
        started = time.perf_counter()
        outputs = detector.evaluate(x, y, rngs, truth)
        seconds = (time.perf_counter() - started) / len(x)
        if not hasattr(outputs, "__len__") or len(outputs) != len(x):
            raise TypeError("the batch form must return one output for each trial")
        rows = []
        for index, output in enumerate(map(detector.task.read, outputs)):
            pvalue, rng = np.nan, rngs[index] if rngs else None
            if detector.pvalue:
                pvalue = detector.own_pvalue(x[index], y[index], output, rng)
            rows.append((output, pvalue, seconds, -1, _OK))
        return rows


def _note_facts(facts: Array, block: Sample, *, first: bool) -> None:
    facts["rows"], facts["columns_x"], facts["columns_y"] = *block.x.shape[1:], block.y.shape[2]
    if block.truth and block.truth.order is not None:
        facts["true_order"] = block.truth.order
    if first:
        facts["checksum"] = checksum(block.select(0))


_OK = int(Status.OK)
