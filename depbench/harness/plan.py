"""What a study has to compute, given what the store already holds."""

import itertools
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from depbench.core import seeds
from depbench.core.component import Component
from depbench.core.detector import Detector
from depbench.core.records import FACT_COUNT, Status, pending
from depbench.core.scenario import Scenario
from depbench.core.selectors import spell
from depbench.core.validation import Array
from depbench.harness.store.cache_entry import CacheEntry, drawn
from depbench.harness.store.fingerprint import Fingerprint
from depbench.harness.store.layout import Stamp, Stamps
from depbench.harness.workers.pickling import PickledComponent, pickle_component
from depbench.harness.workers.units import Report, Unit


class CodeSnapshot:
    """A detector or a scenario, as the store knows it and as the workers get it."""

    def __init__(self, component: Component) -> None:
        self.component = replace(component, tasks=tuple(k.for_workers() for k in component.tasks))
        functions = {k: v for k, v in component.settings.items() if callable(v)}
        self.fingerprint = Fingerprint(replace(self.component, settings=functions))

    def stamp(self, name: str) -> Stamp:
        use = f"{self.component.task.name} {getattr(self.component, 'resampling', None)}"
        return Stamp(name, use, self.fingerprint.key, self.fingerprint.parts)

    @cached_property
    def pickled(self) -> PickledComponent:
        fixed = {k: v for k, v in self.component.settings.items() if not isinstance(v, list)}
        return pickle_component(replace(self.component, settings=fixed), self.fingerprint)


class ScenarioTrials:
    """Every trial of one scenario, as records of shape (detector, point, hypothesis, trial)."""

    def __init__(
        self, scenario: Scenario, detectors: Mapping[str, Detector], seed: int, trials: int
    ) -> None:
        self.scenario, self.detectors = scenario, detectors
        axes, grid = scenario.varying, list(scenario.grid())
        self.points = [{name: each.settings[name] for name in axes} for each in grid]
        self.keys = [seeds.point_key(seed, each) for each in grid]
        self.block_sizes = [seeds.block_size(each) for each in grid]
        self.trials = pending((len(detectors), len(grid), len(scenario.task.hypotheses), trials))
        self.drawn = np.zeros(self.trials.shape, np.uint32)
        """The `sample_digest` of each trial's block."""
        self.facts = np.full((len(grid), FACT_COUNT), np.nan)
        self.messages: dict[int, str] = {}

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
    table: ScenarioTrials
    row: int
    code: tuple[CodeSnapshot, CodeSnapshot]
    entry: CacheEntry | None = None
    plain: "Job | None" = None
    """With resampled p-values and a store: the job without them, which keeps the statistics."""
    cached: int = 0
    why: str = "new"
    done: int = 0
    """The samples that this run has recorded; ``seconds`` is their time."""
    seconds: float = 0.0
    restarted: bool = False

    @property
    def records(self) -> Array:
        """The job's trials, of shape (point, hypothesis, trial)."""
        return self.table.trials[self.row]

    @property
    def to_run(self) -> int:
        """The number of samples that the store did not have."""
        return self.records.size - self.cached

    @property
    def pickles(self) -> list[PickledComponent]:
        return [each.pickled for each in self.code]

    def unit(self, point: int, block: int) -> Unit | None:
        """Some pending samples of one block, if it has any."""
        return next(self.units(point, block), None)

    def units(self, point: int, block: int) -> Iterator[Unit]:
        """The pending samples of one block: those with stored statistics, and the others."""
        size = self.table.block_sizes[point]
        status = self.records["status"][point, :, block * size : (block + 1) * size]
        if status.all():
            return
        slots = np.argwhere(status == Status.PENDING) + (0, block * size)  # noqa: RUF005
        if self.plain:
            stored = self.plain.records[point, *slots.T]
            if (known := stored["status"] == Status.OK).any():
                yield replace(self.unit_of(point, slots[known]), scored=stored[known])
            slots = slots[~known]
        if len(slots):
            yield self.unit_of(point, slots)

    def unit_of(self, point: int, slots: Array) -> Unit:
        """The unit of these slots, which lie in one block."""
        table, (scenario, detector) = self.table, (each.token for each in self.pickles)
        block = int(slots[0, 1]) // table.block_sizes[point]
        return Unit(scenario, detector, table.points[point], table.keys[point], block, slots)

    def record(self, point: int, unit: Unit, report: Report) -> None:
        self.records[point, *unit.slots.T] = report.trials
        self.table.drawn[self.row, point, *unit.slots.T] = drawn(unit, report)
        self.table.messages |= report.messages
        self.table.facts[point] = np.fmax(self.table.facts[point], report.facts)
        self.done += len(report.trials)
        self.seconds += float(report.trials["seconds"].sum())
        if self.entry:
            self.entry.add(unit, report)
        if self.plain and self.plain.entry and unit.scored is None:
            self.plain.entry.add(unit, replace(report, trials=report.plain))

    def flush(self, *, tidy: bool) -> None:
        for job in (self.plain, self):
            if job and job.entry:
                job.entry.flush(tidy=tidy)

    def forget(self, why: str, *, samples_too: bool) -> None:
        """Drop every trial, here and in the store."""
        if (self.records["status"] != Status.PENDING).any() or (self.plain and self.plain.cached):
            self.why = why
        self.records[...], self.cached, self.done, self.seconds = pending(()), 0, 0, 0.0
        if samples_too:
            self.table.facts[...] = np.nan
        if self.entry:
            self.entry.drop()
        if self.plain:
            self.plain.forget(why, samples_too=samples_too)

    def restore(self, entry: CacheEntry) -> None:
        """Take what the store has, and say why the rest is needed."""
        self.entry, table, stored = entry, self.table, entry.read()
        table.messages |= stored.messages
        points = table.locate(stored.points["key"])
        np.fmax.at(table.facts, points[points >= 0], stored.points["facts"][points >= 0])

        trials, points = self.records, table.locate(stored.rows["key"])
        wanted = (points >= 0) & (stored.rows["trial"] < trials.shape[-1])
        failed = stored.rows["record"]["status"] == Status.FAILED
        where = np.array([points, stored.rows["hypothesis"], stored.rows["trial"]])
        trials[*where[:, wanted & ~failed]] = stored.rows["record"][wanted & ~failed]
        table.drawn[self.row, *where[:, wanted & ~failed]] = stored.rows["drawn"][wanted & ~failed]
        done, retry = trials["status"] != Status.PENDING, np.zeros(trials.shape, bool)
        retry[*where[:, wanted & failed]] = True
        self.cached = int(done.sum())
        started = (done | retry).any((1, 2))
        reasons = {
            "failed before": (retry & ~done).any(),
            "more trials": not (done | retry)[started].all(),
            "grid points not yet run": not started.all(),
        }
        if started.any():
            self.why = ", ".join(reason for reason, holds in reasons.items() if holds)
        elif self.plain and self.plain.cached:
            self.why = f"{entry.what_changed() or 'new p-values'}; statistics are stored"
        else:
            self.why = entry.what_changed() or (self.plain.why if self.plain else "new")


def plan_jobs(
    detectors: Mapping[str, Detector],
    scenarios: Mapping[str, Scenario],
    trials: int,
    seed: int,
    store: Path | None,
) -> list[Job]:
    """The jobs of a study, filled in with what is stored."""
    jobs, now, snapshot = [], time.time(), cache(CodeSnapshot)
    for_task, plain = cache(Detector.for_task), cache(lambda k: replace(k, resampling=None))
    for label, scenario in scenarios.items():
        task = scenario.task
        own = {k: for_task(v, task.name) for k, v in detectors.items() if v.serves(task.name)}
        if not (task.tests or task.on_dependent_rows):
            own = {name: plain(each) for name, each in own.items()}
        table = ScenarioTrials(scenario, own, seed, trials)
        statistics = None
        for row, (name, detector) in enumerate(own.items()):
            job = Job(label, name, table, row, (snapshot(scenario), snapshot(detector)))
            if store and task.tests and detector.resampling:
                statistics = statistics or ScenarioTrials(scenario, own, seed, trials)
                code = snapshot(scenario), snapshot(plain(detector))
                job.plain = Job(label, name, statistics, row, code)
            for each in filter(None, (job.plain, job)):
                if store:
                    each.restore(_entry(each, store, seed, now))
                if each.to_run or any(k.fingerprint.third_party for k in each.code):
                    _ = each.pickles  # Packed now, so that later edits cannot reach this run.
            jobs.append(job)
    return jobs


def _entry(job: Job, store: Path, seed: int, now: float) -> CacheEntry:
    scenario, detector = job.table.scenario, job.code[1].component
    assert isinstance(detector, Detector)
    # The defaults are part of the code, so that an edit of one is a new version of the detector.
    own = ((k, detector.values[k], v.default) for k, v in sorted(detector.parameters.items()))
    name = spell(detector.name, {k: v for k, v, default in own if repr(v) != repr(default)})
    resampled = f"{name} {detector.resampling}"
    code = {
        # Each table that a scenario loads is another scenario, and not a new version.
        "scenario": job.code[0].stamp(scenario.selector if scenario.load else scenario.name),
        "detector": (job.plain or job).code[1].stamp(name),
    }
    if job.plain:
        code["null scheme"] = job.code[1].stamp(resampled)
    return CacheEntry(store, f"{seed} {scenario.name} {resampled}", Stamps(now, code))


def pending_units(planned: list[Job]) -> Iterator[tuple[Job, int, Unit]]:
    """Pending units with their job and grid point, in rounds that raise all curves evenly."""
    waiting = [job for job in planned if job.to_run]
    groups = [list(jobs) for _, jobs in itertools.groupby(waiting, lambda job: job.scenario)]
    trials = max((job.table.trials.shape[-1] for job in waiting), default=0)
    for start, jobs in itertools.product(range(0, trials, seeds.LARGEST_BLOCK), groups):
        stop = min(start + seeds.LARGEST_BLOCK, trials)
        for point, size in enumerate(jobs[0].table.block_sizes):
            for block, job in itertools.product(range(start // size, -(-stop // size)), jobs):
                for unit in job.units(point, block):
                    yield job, point, unit
