"""A study: detectors, scenarios, a number of trials and a seed."""

import copy
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from depbench import registry
from depbench.core.component import Component
from depbench.core.detector import Detector
from depbench.core.errors import unknown
from depbench.core.parameters import Natural, Parameter, Positive, Range, Seed, read_parameters
from depbench.core.selectors import file_of
from depbench.core.task import LEVEL, check_scoring
from depbench.harness.lineup import Lineup, with_labels
from depbench.harness.namesakes import scheme_from_here, selectors_apart
from depbench.harness.plan import plan_jobs
from depbench.harness.python_sources import findable_selectors, with_python_files
from depbench.harness.resampling_settings import with_resampling
from depbench.harness.run import Run
from depbench.harness.store.layout import store_folder
from depbench.harness.study_file import read_fields
from depbench.harness.written_entries import written_entries
from depbench.registry.resolve import Entry, resolve_null_scheme
from depbench.resampling.pvalue import MOST_RESAMPLES
from depbench.results.study_text import as_python, as_toml
from depbench.support.cores import usable_cores

if TYPE_CHECKING:
    from depbench.results.results import Results

Entries: TypeAlias = Entry | Iterable[Entry] | Mapping[str, Entry]
Location: TypeAlias = str | os.PathLike[str]


class Study(Lineup):
    """A plan to run every detector on the same samples of every scenario of its task.

    Parameters
    ----------
    detectors, scenarios : selector, function, or a list or mapping of them
        What to compare, and on what. A mapping gives each entry a label of your choice.
    trials : int
        The number of samples for each grid point and hypothesis.
    seed : int
        The root of every random stream. The same seed gives the same results.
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
        The seconds that a detector may spend on one sample before it counts as hung.
    name, description : str
        Text that is kept in the results.
    folder : path
        Where to look for the files that selectors name.

    Methods
    -------
    run, plan, load, changed, to_toml

    Examples
    --------
    >>> study = db.Study(["pearson", "spearman"], "fading[snr=[1,4],n=30]", trials=20)
    >>> study.run(jobs=1, store="trials")
    <Results of pearson, spearman on fading: 160 ok>

    A later run with the same store computes only what is new.

    >>> wider = study.changed(detectors="dcor", without=["spearman"])
    >>> {each["detector"]: each["to_run"] for each in wider.plan(1, store="trials").work()}
    {'pearson': 0, 'dcor': 80}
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
        self._build([(with_labels(detectors), with_labels(scenarios), Path(folder), frozenset())])
        check_scoring([each.task for each in self.scenarios.values()], score, LEVEL)
        resolve_null_scheme(sampling, self._folder)

    @classmethod
    def load(cls, source: Location, **changes: Any) -> "Study":
        """Read a study from a suite or from a TOML file.

        Parameters
        ----------
        source : str or path
            The name of a suite, which ``depbench list suites`` shows, or the path of a file.
        **changes
            Parameters of `Study` that replace those in the file.

        Returns
        -------
        Study
            The study, which has not run yet.

        Examples
        --------
        >>> study = db.Study.load("ccit-paper", trials=50)
        >>> list(study.scenarios), study.trials
        (['fading'], 50)
        """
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
        """Make a copy with detectors or scenarios added, or left out.

        Parameters
        ----------
        detectors, scenarios : selector, function, or a list or mapping of them
            The entries to add.
        without : list of str
            The labels of the entries to leave out.

        Returns
        -------
        Study
            The copy. The original does not change.
        """
        study = copy.copy(self)
        study._edit(with_labels(detectors), with_labels(scenarios), Path(), frozenset(without))
        return study

    def __repr__(self) -> str:
        return as_python(self._written(selectors_apart(self._sources, self._folders)))

    def to_toml(self) -> str:
        """Write the study as the text of a file that `load` reads.

        A function or a table that no name finds is written as ``python:NAME``, which holds in this
        Python session only.

        Returns
        -------
        str
            The text, in TOML.

        Examples
        --------
        >>> print(db.Study("dcor", "fading", trials=100).to_toml())
        detectors = ["dcor"]
        scenarios = ["fading"]
        trials = 100
        seed = 0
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

        Parameters
        ----------
        jobs : int, default one for each core
            The number of worker processes.
        store : path, optional
            A folder that keeps finished trials, so that a later run computes only what changed.
        executor : concurrent.futures.Executor, optional
            It runs the work in place of local workers. A Dask client will do as well.
        progress : bool
            Whether to show a progress bar once the run has taken a second.

        Returns
        -------
        Results
            Every trial. Those that a broken scenario or a lost worker left undone stay pending,
            with a warning, and `Results.unfinished` lists them.
        """
        return self.plan(jobs, store, executor=executor).execute(progress=progress)

    def plan(
        self,
        jobs: int | None = None,
        store: Location | None = None,
        *,
        executor: Executor | None = None,
    ) -> Run:
        """Prepare a run without starting it, to ask what it would do or to start it later.

        Parameters
        ----------
        jobs, store, executor
            These are the same as for `run`.

        Returns
        -------
        Run
            The run, which can also go on in the background.
        """
        folder = store_folder(store)
        current = copy.copy(self)
        if any(map(file_of, self._sources.values())):  # The files may have been edited since.
            current._build(self._edits)
        detectors = {label: self._with_resampling(k) for label, k in current.detectors.items()}
        plan = plan_jobs(detectors, current.scenarios, self.trials, self.seed, folder)
        settings = {"name": self.name} | {
            k: v for k, v in self._settings().items() if v is not None
        }
        selectors = selectors_apart(with_python_files(current._sources), current._folders)
        return Run(plan, settings | current._by_label(selectors), _workers(jobs), executor)

    def _with_resampling(self, detector: Detector) -> Detector:
        scheme = resolve_null_scheme(detector.sampling or self.sampling, self._folder)
        if detector.variants:
            asked = {each.task.name for each in self.scenarios.values()} - {detector.task.name}
            variants = (detector.for_task(k.name) for k in detector.tasks if k.name in asked)
            detector = replace(detector, variants=tuple(map(self._with_resampling, variants)))
        return with_resampling(detector, scheme, self.permutations, self.size_trials)

    def _settings(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _SETTINGS}

    def _written(self, selectors: Mapping[Component, str]) -> dict[str, Any]:
        """The keywords as a user would write them: labels and defaults only where they matter."""
        labelled = self._by_label(selectors).items()
        entries = {kind: written_entries(each, getattr(self, kind)) for kind, each in labelled}
        return entries | written_settings(self._settings())


_SETTINGS = read_parameters(Study.__init__, {"self", "detectors", "scenarios", "name", "folder"})
"""The plain fields of a study and of its file, with their types and defaults."""


def written_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Of a study's plain fields: the trials, the seed, and whatever is not at its default."""
    given = ((k, settings.get(k, each.default), each.default) for k, each in _SETTINGS.items())
    return {k: value for k, value, default in given if k in ("trials", "seed") or value != default}


def _workers(jobs: int | None) -> Any:
    """The number of workers that was asked for, by default one for each usable core."""
    if jobs not in (None, -1):
        return Parameter("jobs", None, Natural).check(jobs, "Study")
    return usable_cores()
