"""A study: detectors, scenarios, a number of trials and a seed."""

import copy
import os
from collections.abc import Iterable, Mapping, Set
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar

import psutil

from depbench import registry
from depbench.core.component import Component
from depbench.core.detector import Detector
from depbench.core.errors import InputError, unknown
from depbench.core.parameters import Natural, Parameter, Positive, Range, Seed, read_parameters
from depbench.core.scenario import Scenario
from depbench.core.selectors import file_of, parse, spell
from depbench.core.task import DEFAULT_TASK, LEVEL, check_scoring
from depbench.harness import limits
from depbench.harness.namesakes import scheme_from_here, selectors_apart
from depbench.harness.plan import plan_jobs
from depbench.harness.python_sources import findable_selectors, with_python_files
from depbench.harness.resampling_settings import with_resampling
from depbench.harness.run import Run
from depbench.harness.study_file import read_fields
from depbench.harness.written_entries import written_entries
from depbench.registry.resolve import Entry, resolve_detector, resolve_null_scheme, resolve_scenario
from depbench.resampling.pvalue import MOST_RESAMPLES
from depbench.results.study_text import as_python, as_toml

if TYPE_CHECKING:
    from depbench.results.results import Results

Entries: TypeAlias = Entry | Iterable[Entry] | Mapping[str, Entry]
Location: TypeAlias = str | os.PathLike[str]
Labelled: TypeAlias = list[tuple[str | None, Entry]]
C = TypeVar("C", bound=Component)
_MOST_DETECTORS = 10_000


class Study:
    """Runs every detector on the same samples of every scenario of its task.

    Parameters
    ----------
    detectors, scenarios
        Selectors or functions, in a list or in a mapping from label to entry.
    trials : int
        Samples for each grid point and hypothesis.
    seed : int
        The root of every random stream.
    permutations : int
        Give every test a p-value from this many resamples, as `independence_test` does.
    size_trials : int
        Without ``permutations``, still measure the size of each test that has no p-value of its
        own, by 99 resamples on this many null trials of each grid point.
    sampling : selector
        The null scheme behind those p-values; a detector's selector may set its own. With any but
        "independent", components are counted as `estimate_order` counts them by default.
    score : str, optional
        The score that the results show unless asked for another, in place of the task's first.
    timeout : float
        Seconds that a detector may spend on one sample before it counts as hung.
    name, description : str
        Kept in the results.
    folder : path
        Where the files that selectors name are looked for.
    """

    def __init__(
        self,
        detectors: Entries,
        scenarios: Entries,
        trials: Natural = 400,
        seed: Seed = 0,
        *,
        permutations: Annotated[int, Range(0, MOST_RESAMPLES)] = 0,
        size_trials: Annotated[int, Range(0)] = 0,
        sampling: str = "independent",
        score: str | None = None,
        timeout: Positive = 120.0,
        name: str = "",
        description: str = "",
        folder: Location = ".",
    ) -> None:
        self.trials, self.seed, self.timeout, self.score = trials, seed, timeout, score
        self.permutations, self.size_trials, self.sampling = permutations, size_trials, sampling
        self.name, self.description, self._folder = name, description, Path(folder).absolute()
        for key, setting in _SETTINGS.items():
            setattr(self, key, setting.check(getattr(self, key), "Study"))
        self._build([(_labelled(detectors), _labelled(scenarios), Path(folder), frozenset())])
        check_scoring([each.task for each in self.scenarios.values()], score, LEVEL)
        resolve_null_scheme(sampling, self._folder)

    @classmethod
    def load(cls, source: Location, **changes: Any) -> "Study":
        """A suite by its name, or a TOML file. Keywords replace the file's fields."""
        path = Path(source).expanduser()
        if path.suffix.lower() != ".toml" and not path.is_file():
            path = registry.suites[str(source)]
        fields = read_fields(path)
        for key in fields.keys() - (valid := ["detectors", "scenarios", *_SETTINGS]):
            raise unknown(f"field in {path}:", key, valid)
        fields = {"detectors": [], "scenarios": [], **fields, "name": path.stem, **changes}
        return cls(folder=path.parent, **fields)

    def changed(
        self, *, detectors: Entries = (), scenarios: Entries = (), without: Iterable[str] = ()
    ) -> "Study":
        """A copy that leaves out the labels ``without``, and has these entries added."""
        study = copy.copy(self)
        study._edit(_labelled(detectors), _labelled(scenarios), Path(), frozenset(without))
        return study

    def __repr__(self) -> str:
        return as_python(self._written(selectors_apart(self._sources, self._folders)))

    def to_toml(self) -> str:
        """The study as the text of a file that `load` reads.

        A function or a table that no name finds is written as ``python:NAME``, which holds in this
        Python session only.
        """
        return as_toml(self._written(findable_selectors(self._sources, self._folders, False)))

    def keywords(self) -> dict[str, Any]:
        """The keywords that make this study again, in this session and from the working folder."""
        settings = self._settings() | {"sampling": scheme_from_here(self.sampling, self._folder)}
        return self._by_label(findable_selectors(self._sources, self._folders, True)) | settings

    def run(
        self,
        jobs: int | None = None,
        store: Location | None = None,
        *,
        executor: Executor | None = None,
        progress: bool = True,
    ) -> "Results":
        """Compute what is missing, and return every trial.

        Trials that a broken scenario or a lost worker leaves undone stay pending, with a warning;
        `Results.unfinished` lists them.

        Parameters
        ----------
        jobs : int, default one for each core
            The number of worker processes.
        store : path, optional
            A folder that keeps finished trials, so that a later run computes only what changed.
        executor : concurrent.futures.Executor, optional
            Runs the work instead of local workers. A Dask client will do as well.
        progress : bool
            Show a progress bar once the run has taken a second.
        """
        return self.plan(jobs, store, executor=executor).execute(progress=progress)

    def plan(
        self,
        jobs: int | None = None,
        store: Location | None = None,
        *,
        executor: Executor | None = None,
    ) -> Run:
        """The run before it starts: ask what it would do, or start it in the background."""
        folder = None if store is None else Path(store).expanduser().resolve()
        if folder and folder.exists() and not folder.is_dir():
            raise InputError(f"The store {folder} is a file; it must be a folder.")
        current = copy.copy(self)
        if any(map(file_of, self._sources.values())):  # The files may have been edited since.
            current._build(self._edits)
        detectors = {label: self._with_resampling(k) for label, k in current.detectors.items()}
        plan = plan_jobs(detectors, current.scenarios, self.trials, self.seed, folder)
        settings = {"name": self.name} | {
            k: v for k, v in self._settings().items() if v is not None
        }
        selectors = selectors_apart(with_python_files(current._sources), current._folders)
        return Run(plan, settings | current._by_label(selectors), _cores(jobs), executor)

    def _with_resampling(self, detector: Detector) -> Detector:
        scheme = resolve_null_scheme(detector.sampling or self.sampling, self._folder)
        if detector.variants:
            asked = {each.task.name for each in self.scenarios.values()} - {detector.task.name}
            variants = (detector.for_task(k.name) for k in detector.tasks if k.name in asked)
            detector = replace(detector, variants=tuple(map(self._with_resampling, variants)))
        return with_resampling(detector, scheme, self.permutations, self.size_trials)

    def _settings(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _SETTINGS}

    def _by_label(self, selectors: Mapping[Component, str]) -> dict[str, dict[str, str]]:
        """The selector behind each label, under "detectors" and under "scenarios"."""
        return {
            kind: {label: selectors[each] for label, each in getattr(self, kind).items()}
            for kind in ("detectors", "scenarios")
        }

    def _written(self, selectors: Mapping[Component, str]) -> dict[str, Any]:
        """The keywords as a user would write them: labels and defaults only where they matter."""
        labelled = self._by_label(selectors).items()
        entries = {kind: written_entries(each, getattr(self, kind)) for kind, each in labelled}
        return entries | written_settings(self._settings())

    def _build(self, edits: list[tuple[Labelled, Labelled, Path, Set[str]]]) -> None:
        """Start from nothing and apply the edits, which reads again any file that they name."""
        self.detectors: dict[str, Detector] = {}
        self.scenarios: dict[str, Scenario] = {}
        self._sources: dict[Component, str] = {}  # The name, or file and name, that found each.
        self._folders: dict[Component, Path] = {}  # Where the files of each were looked for.
        self._edits = edits[:0]
        for edit in edits:
            self._edit(*edit)

    def _edit(self, detectors: Labelled, scenarios: Labelled, folder: Path, drop: Set[str]) -> None:
        for unused in drop - {*self.detectors, *self.scenarios}:
            raise unknown("label", unused, [*self.detectors, *self.scenarios])
        self.detectors = {k: each for k, each in self.detectors.items() if k not in drop}
        self.scenarios = {k: each for k, each in self.scenarios.items() if k not in drop}
        self._edits = [*self._edits, (detectors, scenarios, folder.absolute(), drop)]
        for label, entry in scenarios:
            scenario = resolve_scenario(entry, folder=folder, trials=self.trials)
            limits.check_names(label or scenario.name, scenario)
            self._add("scenarios", self.scenarios, label or scenario.name, entry, scenario)
        tasks = {each.task.name: each.task for each in self.scenarios.values()}
        task = next(iter(tasks.values())) if len(tasks) == 1 else DEFAULT_TASK
        for label, entry in detectors:
            grid = resolve_detector(entry, task, folder)
            if (count := len(self.detectors) + grid.grid_size) > _MOST_DETECTORS:
                raise InputError(f"{count:,} detectors are above the limit of {_MOST_DETECTORS:,}.")
            as_typed = isinstance(entry, str) and not grid.axes and parse(entry)[0] == grid.name
            for detector in grid.grid():
                own = str(entry).strip() if as_typed else detector.selector
                if label:
                    own = spell(label, {name: detector.settings[name] for name in grid.varying})
                self._add("detectors", self.detectors, own, entry, detector)
        chosen = (*self.detectors.values(), *self.scenarios.values())
        self._folders = {each: self._folders.get(each, folder.absolute()) for each in chosen}
        _check_tasks(self.detectors, self.scenarios, "detector", "scenario")
        _check_tasks(self.scenarios, self.detectors, "scenario", "detector")
        limits.check_size(self.detectors, self.scenarios, self.trials)

    def _add(self, kind: str, chosen: dict[str, C], label: str, entry: Entry, component: C) -> None:
        if label in chosen:
            raise InputError(
                f"Two {kind} have the label {label!r}. Pass a mapping from label to entry, "
                "with a label of its own for each."
            )
        _ = next(component.grid()).values  # Raises if a parameter has no value.
        chosen[label] = component
        self._sources[component] = parse(entry)[0] if isinstance(entry, str) else component.name


_SETTINGS = read_parameters(Study.__init__, {"self", "detectors", "scenarios", "name", "folder"})
"""The plain fields of a study and of its file, with their types and defaults."""


def written_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Of a study's plain fields: the trials, the seed, and whatever is not at its default."""
    given = ((k, settings.get(k, each.default), each.default) for k, each in _SETTINGS.items())
    return {k: value for k, value, default in given if k in ("trials", "seed") or value != default}


def _check_tasks(
    own: Mapping[str, Component], others: Mapping[str, Component], noun: str, other: str
) -> None:
    if not own:
        raise InputError(f"A study needs at least one {noun}.")
    tasks = {task.name for each in others.values() for task in each.tasks}
    for label, each in own.items():
        if tasks and not any(map(each.serves, tasks)):
            raise InputError(
                f"{label} is a {noun} of the {each.task.name} task, and the study has no {other} "
                "of that task."
            )


def _labelled(entries: Any) -> Labelled:
    if isinstance(entries, Mapping):
        if not all(isinstance(label, str) and label.strip() for label in entries):
            raise InputError(f"Each label must be text; they are {list(entries)!r}.")
        return list(entries.items())
    if isinstance(entries, Iterable) and not isinstance(entries, str):
        return [(None, each) for each in entries]
    return [(None, entries)]


def _cores(jobs: int | None) -> Any:
    """The number of workers that was asked for, by default one for each usable core."""
    if jobs not in (None, -1):
        return Parameter("jobs", None, Natural).check(jobs, "Study")
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
