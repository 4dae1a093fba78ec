"""The study from which the builder starts: a suite, a file, results, or a task's example."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from depbench import registry
from depbench.core.component import Component
from depbench.core.errors import InputError
from depbench.core.selectors import FROM_PYTHON, file_of, parse, spell
from depbench.harness.study import Location, Study, written_settings
from depbench.jupyter.comparison import ComparisonPanel
from depbench.registry.resolve import resolve_detector, resolve_scenario
from depbench.results.results import Results
from depbench.workflows.options import StudyOptions
from depbench.workflows.studies import finished_results

Start: TypeAlias = Study | Results | ComparisonPanel | Location


def starting_study(start: Start, variables: Mapping[str, Any]) -> Study:
    """``variables`` are the notebook's, among which results find the functions that they name."""
    if isinstance(start, Study):
        return start
    if isinstance(start, str | os.PathLike):
        saved = finished_results(StudyOptions(os.fspath(start)))
        return Study.load(start) if saved is None else _study_of(saved, variables)
    if isinstance(start, Results | ComparisonPanel):
        return _study_of(start if isinstance(start, Results) else start.results, variables)
    raise InputError(
        "The builder starts from a Study, a suite's name, a TOML file or results, and not from "
        f"{type(start).__name__}."
    )


def _study_of(results: Results, variables: Mapping[str, Any]) -> Study:
    recorded = results.provenance["study"]
    scenarios, detectors = dict(recorded["scenarios"]), dict(recorded["detectors"])
    for label, dataset in results.datasets.items():
        task = dataset.attrs["task"]
        if _from_python(scenarios[label]):
            scenarios[label] = results.known_scenarios.get(label) or _defined_here(
                scenarios[label],
                registry.scenarios,
                variables,
                partial(resolve_scenario, task=task),
            )
        for name in dataset.indexes["detector"]:
            if _from_python(detectors[name]):
                detectors[name] = _defined_here(
                    detectors[name],
                    registry.detectors,
                    variables,
                    partial(resolve_detector, task=task),
                )
    return Study(detectors, scenarios, **written_settings(recorded))


def _from_python(entry: object) -> bool:
    return isinstance(entry, str) and file_of(parse(entry)[0]).startswith(FROM_PYTHON)


def _defined_here(
    selector: str,
    catalogue: registry.Catalogue[Any],
    variables: Mapping[str, Any],
    resolve: Callable[[Any], Component],
) -> Component:
    """What was given in Python under the selector's name, as this session defines it."""
    source, settings = parse(selector)
    name = source.rpartition(":")[2]
    found = catalogue.defined.get(name) or variables.get(name)
    if callable(found) or isinstance(found, catalogue.kind):
        parameters = (component := resolve(found)).parameters
        # Results keep only the name of a setting that was a function.
        if not any(k in parameters and callable(parameters[k].default) for k in settings):
            return component.with_params(**settings)
    raise InputError(
        f"The {catalogue.noun} {spell(name, settings)} of these results was given in Python, and "
        "is not defined here. Define it, or start from its Study."
    )
