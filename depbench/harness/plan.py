"""What a study has to compute, given what the store already holds."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from depbench.core import seeds
from depbench.core.detector import Detector
from depbench.core.outcomes import FACTS, Status, pending
from depbench.core.scenario import Scenario
from depbench.core.validation import Array
from depbench.harness.fingerprint import Fingerprint, fingerprint
from depbench.harness.shipping import Parcel, pack
from depbench.harness.store import Checkpoint, Shelf
from depbench.harness.units import Report, Unit, learn


class Code:
    """A detector or a scenario, as the store knows it and as the workers get it."""

    def __init__(self, component: Detector | Scenario) -> None:
        self.component = component

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(replace(self.component, settings={}))

    @cached_property
    def parcel(self) -> Parcel:
        fixed = {k: v for k, v in self.component.settings.items() if not isinstance(v, list)}
        return pack(replace(self.component, settings=fixed), self.fingerprint)


class Sheet:
    """Every trial of one scenario, as records of shape (detector, point, hypothesis, trial)."""

    def __init__(
        self, scenario: Scenario, detectors: Mapping[str, Detector], seed: int, trials: int
    ) -> None:
        self.scenario, self.detectors = scenario, detectors
        axes, grid = scenario.axes, list(scenario.grid())
        self.points = [{axis: each.settings[axis] for axis in axes} for each in grid]
        self.keys = [seeds.point_key(seed, each) for each in grid]
        self.block_sizes = [seeds.block_size(each) for each in grid]
        self.trials = pending((len(detectors), len(grid), len(scenario.task.hypotheses), trials))
        self.facts = np.full(len(grid), np.nan, FACTS)
        self.messages: list[str] = []
        self._numbers: dict[str, int] = {}

    def write(self, where: tuple[int | Array, ...], records: Array, messages: list[str]) -> None:
        if messages:
            for message in messages:
                if self._numbers.setdefault(message, len(self.messages)) == len(self.messages):
                    self.messages.append(message)
            records = records.copy()
            records["reason"] = np.array([*map(self._numbers.get, messages), -1])[records["reason"]]
        self.trials[where] = records

    def locate(self, keys: Array) -> Array:
        """The index of the grid point with each key, or -1."""
        own = np.array(self.keys, np.uint64)
        order = np.argsort(own)
        nearest = order[np.minimum(np.searchsorted(own[order], keys), len(own) - 1)]
        return np.where(own[nearest] == keys, nearest, -1)


@dataclass(eq=False)
class Job:
    """One detector on one scenario."""

    scenario: str
    detector: str
    sheet: Sheet
    row: int
    code: tuple[Code, Code]
    shelf: Shelf | None = None
    cached: int = 0
    why: str = "new"

    @property
    def total(self) -> int:
        """The number of samples to be scored, the cached ones included."""
        return self.sheet.trials[self.row].size

    @property
    def parcels(self) -> list[Parcel]:
        return [each.parcel for each in self.code]

    def unit(self, point: int, block: int) -> Unit | None:
        """The pending samples of one block, if it has any."""
        size = self.sheet.block_sizes[point]
        status = self.sheet.trials["status"][self.row, point, :, block * size : (block + 1) * size]
        if status.all():
            return None
        slots = np.argwhere(status == 0) + (0, block * size)  # noqa: RUF005
        scenario, detector = (each.token for each in self.parcels)
        return Unit(
            scenario, detector, self.sheet.points[point], self.sheet.keys[point], block, slots
        )

    def record(self, point: int, unit: Unit, report: Report) -> None:
        self.sheet.write((self.row, point, *unit.slots.T), report.trials, report.messages)
        learn(self.sheet.facts[point : point + 1], report.facts)
        if self.shelf:
            self.shelf.add(unit, report)

    def restore(self, shelf: Shelf) -> None:
        """Take what the store has, and say why the rest is needed."""
        self.shelf, sheet, stored = shelf, self.sheet, shelf.read()
        points = sheet.locate(stored.rows["key"])
        wanted = (points >= 0) & (stored.rows["trial"] < sheet.trials.shape[-1])
        failed = stored.rows["record"]["status"] == Status.FAILED
        rows = stored.rows[wanted & ~failed]
        where = self.row, points[wanted & ~failed], rows["hypothesis"], rows["trial"]
        sheet.write(where, rows["record"], stored.messages)
        self._restore_facts(stored)

        done = sheet.trials["status"][self.row] != Status.PENDING
        self.cached, retry = int(done.sum()), np.zeros_like(done)
        rows = stored.rows[wanted & failed]
        retry[points[wanted & failed], rows["hypothesis"], rows["trial"]] = True
        started = (done | retry).any((1, 2))
        reasons = {
            "failed before": (retry & ~done).any(),
            "more trials": not (done | retry)[started].all(),
            "grid points not yet run": not started.all(),
        }
        if started.any():
            self.why = ", ".join(reason for reason, holds in reasons.items() if holds)
        else:
            self.why = shelf.what_changed() or "new"

    def _restore_facts(self, stored: Checkpoint) -> None:
        points = self.sheet.locate(stored.points["key"])
        for name in FACTS.names or ():
            offered = stored.points["facts"][name]
            np.fmax.at(self.sheet.facts[name], points[points >= 0], offered[points >= 0])


class Plan:
    """The jobs of a study, filled in with what is stored."""

    def __init__(
        self,
        detectors: Mapping[str, Detector],
        scenarios: Mapping[str, Scenario],
        trials: int,
        seed: int,
        store: Path | None,
    ) -> None:
        self.sheets: dict[str, Sheet] = {}
        self.jobs: list[Job] = []
        detector_code = {label: Code(each) for label, each in detectors.items()}
        for label, scenario in scenarios.items():
            own = {k: each for k, each in detectors.items() if each.task.name == scenario.task.name}
            self.sheets[label] = sheet = Sheet(scenario, own, seed, trials)
            scenario_code = Code(scenario)
            for row, (name, detector) in enumerate(own.items()):
                job = Job(label, name, sheet, row, (scenario_code, detector_code[name]))
                self.jobs.append(job)
                prints = scenario_code.fingerprint, detector_code[name].fingerprint
                if store and (unknown := prints[0].unknown or prints[1].unknown):
                    job.why = f"never stored: {unknown}"
                elif store:
                    job.restore(Shelf(store, seed, scenario, detector, prints))
                if job.cached < job.total:
                    _ = job.parcels  # Packed now, so that later edits cannot reach this run.

    def units(self) -> Iterator[tuple[Job, int, Unit]]:
        """Pending units with their job and grid point, in rounds that raise all curves evenly."""
        waiting = [job for job in self.jobs if job.cached < job.total]
        groups = [list(jobs) for _, jobs in itertools.groupby(waiting, lambda job: job.scenario)]
        trials = max((job.sheet.trials.shape[-1] for job in waiting), default=0)
        for start, jobs in itertools.product(range(0, trials, seeds.LARGEST_BLOCK), groups):
            stop = min(start + seeds.LARGEST_BLOCK, trials)
            for point, size in enumerate(jobs[0].sheet.block_sizes):
                for block, job in itertools.product(range(start // size, -(-stop // size)), jobs):
                    if unit := job.unit(point, block):
                        yield job, point, unit
