"""Inside a worker: one detector on the samples of one block and hypothesis."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from depbench.core import seeds
from depbench.core.answers import Answer
from depbench.core.detector import Detector
from depbench.core.errors import NotApplicable, describe
from depbench.core.records import Status, pending
from depbench.core.sample import Sample
from depbench.core.task import Task
from depbench.core.validation import Array
from depbench.harness.workers.units import Report, Unit
from depbench.resampling.detector_calls import is_built_in
from depbench.resampling.pvalue import pvalue

_EXACT_UP_TO = 0.1  # Resampling stops once a p-value is sure to be above this level.
_ANSWER = ["output", "evidence", "pvalue", "output_seconds", "seconds", "reason", "status"]
_OK = int(Status.OK)


@dataclass
class Batches:
    """Fills in a report's slots: first as without permutations, then with their p-values."""

    detector: Detector
    task: Task
    block: Sample
    hypothesis: str
    unit: Unit
    report: Report

    def run(self, slots: slice) -> None:
        """Score these of the unit's slots, replacing whatever the report has on them."""
        records = self.report.trials
        if self.unit.scored is None:
            self._attempt(self._score, slots)
        else:
            records[slots] = self.unit.scored[slots]
        if self.task.tests and self.detector.resampling:
            self.report.plain[slots] = records[slots]
            for slot in range(slots.start, slots.stop):
                if self.is_resampled(slot) and records["status"][slot] == _OK:
                    self._attempt(self._resample, slice(slot, slot + 1))

    def is_resampled(self, slot: int) -> bool:
        """Whether this slot is to get a p-value from resamples."""
        if not (resampling := self.detector.resampling) or resampling.null_trials is None:
            return bool(resampling and self.task.tests)
        return self.hypothesis == "null" and bool(self.unit.slots[slot, 1] < resampling.null_trials)

    @cached_property
    def _answered(self) -> Array:
        """A view of the report's fields that come from the detector."""
        return self.report.trials[_ANSWER]

    @cached_property
    def _places(self) -> Array:
        """Each slot's place in the block."""
        return np.asarray(self.unit.slots[:, 1] % len(self.block[0]))

    def _attempt(self, work: Callable[[slice], None], slots: slice) -> None:
        try:
            work(slots)
        except (Exception, SystemExit) as error:
            if slots.stop - slots.start > 1:  # Only the samples at fault should pay for it.
                for slot in range(slots.start, slots.stop):
                    self._attempt(work, slice(slot, slot + 1))
                return
            self._answered[slots] = pending(1)[_ANSWER]
            if isinstance(error, NotApplicable):
                self.report.mark(slots, Status.SKIPPED, str(error))
            else:
                self.report.mark(slots, Status.FAILED, describe(error))

    def _score(self, slots: slice) -> None:
        """The outputs, with any p-values of the detector's own."""
        detector, trials = self.detector, self.unit.slots[slots, 1]
        batch = self.block.select(self._places[slots])  # A copy for each detector.
        detector.admit(batch)
        rngs = [self._generator(seeds.DETECTORS, k) for k in trials] if detector.random else []
        seeds.seed_global_streams(self.unit.key, self.hypothesis, f"trial {trials[0]}")
        started = time.perf_counter()
        answers = self._answers(batch, rngs)
        seconds, rows = (time.perf_counter() - started) / len(trials), []
        for index, (answer, rng) in enumerate(zip_longest(answers, rngs)):
            evidence, found, extra = np.nan, answer.pvalue, 0.0
            if answer.has_pvalue:
                evidence = answer.evidence
            elif detector.pvalue:
                sample, started = batch.select(index), time.perf_counter()
                found = detector.own_pvalue(sample, answer.output, rng)
                extra = time.perf_counter() - started
            rows.append((answer.output, evidence, found, seconds, seconds + extra, -1, _OK))
        self._answered[slots] = rows

    def _answers(self, batch: Sample, rngs: list[np.random.Generator]) -> list[Answer]:
        detector, allowing = self.detector, self.task.on_dependent_rows
        if allowing and detector.resampling and detector.resampling.scheme.name != "independent":
            pairs = zip_longest(map(batch.select, range(len(batch[0]))), rngs)
            return [Answer(self.task.read(allowing(detector, *each))) for each in pairs]
        return detector.answers(batch, rngs, self.task)

    def _resample(self, slots: slice) -> None:
        """The p-value that a user's test would give, and its time."""
        detector, slot = self.detector, slots.start
        assert detector.resampling
        record, trial = self.report.trials[slot], self.unit.slots[slot, 1]
        returned = np.nan if np.isnan(record["evidence"]) else float(record["pvalue"])
        answer = Answer(float(record["output"]), returned)
        sample = self.block.select(self._places[slot])
        if answer.has_pvalue and len(sample.variables) > 2:  # It stands, so spare the null.
            return
        (scheme, count, _), rng = detector.resampling, self._generator(seeds.RESAMPLES, trial)
        if not is_built_in(detector):
            seeds.seed_global_streams(self.unit.key, self.hypothesis, f"resamples {trial}")
        started = time.perf_counter()
        null = scheme(sample, count)
        # What is prepared at random must be the same for the data and for their resamples.
        reusable = not (detector.prepare and detector.random)
        known = answer if reusable and [k.sample for k in null.parts] == [sample] else None
        found = pvalue(detector, null, count, rng, known=known, stop_above=_EXACT_UP_TO)
        record["seconds"] = time.perf_counter() - started
        if known and not detector.prepare:  # A prepared form has done that work again.
            record["seconds"] += record["output_seconds"]
        if not (known and found.method == "analytic"):
            record["pvalue"] = found.pvalue

    def _generator(self, use: int, trial: int) -> np.random.Generator:
        return seeds.generator(self.unit.key, use, self.hypothesis, int(trial))
