"""The steps that the workflows share, from the options to a study and its results."""

from __future__ import annotations

import inspect
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from depbench import registry
from depbench.core.errors import InputError
from depbench.core.task import LEVEL, check_scoring
from depbench.harness.run import Run
from depbench.harness.study import Study
from depbench.registry.resolve import resolve_scenario
from depbench.results.study_text import STUDY_FILE
from depbench.support.terminal import command_line
from depbench.workflows.options import StudyOptions
from depbench.workflows.scheduler import connected, resumable

if TYPE_CHECKING:  # Imported late, so that a study is refused without waiting for xarray.
    from depbench.results.results import Results


def chosen_study(options: StudyOptions) -> Study:
    """The study that the options describe, which must have their ``score``."""
    detectors, scenarios = options.detectors or [], options.scenarios or []
    dropped = set(options.without or ())
    if options.source is not None:
        study = _suite(options.source, **_settings(options))
        for named, own in ((detectors, study.detectors), (scenarios, study.scenarios)):
            if options.only and named:
                dropped |= own.keys() - named
        study = study.changed(
            detectors=[each for each in detectors if each not in study.detectors],
            scenarios=[each for each in scenarios if each not in study.scenarios],
            without=dropped,
        )
    elif detectors and scenarios:
        study = Study(detectors, scenarios, **_settings(options)).changed(without=dropped)
    else:
        raise InputError("Name a suite (see depbench list), or give both -d and -s.")
    check_scoring([each.task for each in study.scenarios.values()], options.score, options.level)
    return study


def _suite(source: str, **settings: Any) -> Study:
    """A suite, a study's file, or a notebook's study under the name that it was lent."""
    if source in registry.suites.lent:
        return Study(**registry.suites.lent[source].keywords() | settings)
    name = source.partition("[")[0]
    scenarios = registry.scenarios.entries() | registry.scenarios.lent
    if name in scenarios and name not in registry.suites.entries() and not os.path.isfile(source):
        raise InputError(f"{name} is a scenario, and not a suite. Put -s before it.")
    return Study.load(source, **settings)


def scenario_tasks(options: StudyOptions) -> list[str]:
    """The tasks of the scenarios that the options choose, whatever the detectors."""
    scenarios = [*map(resolve_scenario, options.scenarios or ())]
    if options.source and not (options.only and scenarios):
        suite = _suite(options.source).scenarios
        scenarios += [each for k, each in suite.items() if k not in (options.without or ())]
    return [*dict.fromkeys(each.task.name for each in scenarios)]


def as_command(name: str, options: StudyOptions, *more: str, from_file: bool = False) -> str:
    """The command that computes and scores as the options say.

    With ``from_file`` it reads the whole study from `STUDY_FILE`.
    """
    words = [STUDY_FILE] if from_file else [*filter(None, [options.source]), *_changes(options)]
    if options.score:
        words += ["--score", options.score]
    if options.level != LEVEL:
        words += ["--level", str(options.level)]
    return command_line(["depbench", name, *words, *more])


def _changes(options: StudyOptions) -> list[str]:
    """The given options that alter the study, spelt as the words of a command."""
    lists = {"-d": options.detectors, "-s": options.scenarios, "--without": options.without}
    pairs = [(flag, each) for flag, values in lists.items() for each in values or ()]
    pairs += [(f"--{k.replace('_', '-')}", str(v)) for k, v in _settings(options).items()]
    return [word for pair in pairs for word in pair] + ["--only"] * options.only


def _settings(options: StudyOptions) -> dict[str, Any]:
    """The given options that are keywords of `Study`, such as ``trials`` and ``seed``."""
    keywords = inspect.signature(Study).parameters.keys() - {"detectors", "scenarios", "score"}
    return {k: v for k, v in vars(options).items() if k in keywords and v is not None}


def finished_results(options: StudyOptions, in_memory: Results | None = None) -> Results | None:
    """The results that the source names, or None if it names a study.

    ``in_memory`` is the value of a notebook's variable of that name, which comes before a file.
    """
    from depbench.results.results import load

    path = os.path.expanduser(options.source or "")  # Not pathlib: a long selector would raise.
    suffix = Path(path).suffix.lower()
    if in_memory is None and not (suffix == ".nc" or (os.path.isfile(path) and suffix != ".toml")):
        return None
    if changes := _changes(options):
        raise InputError(
            f"{options.source or 'The latest run'} holds finished results, which {changes[0]} "
            "cannot change. Give the suite or the TOML file; the store keeps what is computed."
        )
    return load(path) if in_memory is None else in_memory


@contextmanager
def planned_run(study: Study, options: StudyOptions) -> Iterator[Run]:
    """The run, not yet started. The connection to a Dask scheduler lasts as long as the block."""
    with connected(options.scheduler) as client:
        yield study.plan(options.jobs, options.store_in_use, executor=client)


def compute(study: Study, options: StudyOptions) -> Results:
    """Say what the store lacks, and compute it. The caller ends with `require_finished`."""
    with planned_run(study, options) as run:
        announce(run, options.store_in_use)
        with resumable(options.store_in_use):
            return run.execute(warn=False)


def require_finished(results: Results) -> None:
    """End a command with an error, once its files are written, if any sample is pending."""
    from depbench.results.unfinished import unfinished_message

    if message := unfinished_message(results.datasets):
        raise InputError(message)


def announce(run: Run, store: Path | None) -> None:
    """Say on standard error where the store is, what is computed, and why."""
    work = run.work()
    if store:
        print(f"Store: {store.resolve()}", file=sys.stderr)
    cached = sum(job["cached"] for job in work)
    print(f"{cached:,} samples cached, {run.total:,} to compute.", file=sys.stderr)
    by_reason = defaultdict(list)
    for job in work:
        if job["to_run"] and store:
            by_reason[job["why"]].append((job["detector"], job["scenario"]))
    for why, pairs in by_reason.items():
        detectors, scenarios = map(_short_list, zip(*pairs, strict=True))
        print(f"  {detectors} on {scenarios}: {why}", file=sys.stderr)


def _short_list(labels: tuple[str, ...]) -> str:
    names = list(dict.fromkeys(labels))
    return ", ".join(names if len(names) <= 8 else [*names[:6], f"and {len(names) - 6} more"])
