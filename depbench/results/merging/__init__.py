"""One set of results from those of several runs or machines."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from depbench.core.errors import InputError
from depbench.core.selectors import parse, spell
from depbench.results.merging.grids import MergedGrid
from depbench.results.merging.trials import merged_dataset
from depbench.results.results import Results, load
from depbench.results.scores import task_of

_SHARED = {"seed": 0, "permutations": 0, "size_trials": 0, "sampling": "independent"}
"""The settings that decide a study's numbers, with what a file that lacks one ran with."""


def merge(*parts: Results | str | os.PathLike[str]) -> Results:
    """Combine results, or files of them, as if one study had computed them all.

    The parts may differ in their detectors, scenarios, grid points and numbers of trials. What none
    of them holds is pending. They must share their seed, their p-values' settings and their version
    of depbench; a label must mean the same in each; and a trial that two hold must agree.

    Parameters
    ----------
    *parts : Results or path
        The results to combine, or the files that hold them.

    Returns
    -------
    Results
        Every trial that any part holds.

    Examples
    --------
    >>> for name in ["pearson", "spearman"]:
    ...     db.Study(name, "fading[n=30]", trials=20).run(jobs=1).save(f"{name}.nc")
    >>> db.merge("pearson.nc", "spearman.nc")
    <Results of pearson, spearman on fading: 80 ok>
    """
    if not parts:
        raise InputError("There is nothing to merge. Give results, or the files that hold them.")
    loaded = [each if isinstance(each, Results) else load(each) for each in parts]
    studies = [each.provenance["study"] for each in loaded]
    for name, usual in _SHARED.items():
        _agreed(name, (each.get(name, usual) for each in studies))
    _agreed("version of depbench", (each.provenance["versions"]["depbench"] for each in loaded))
    detectors = {
        label: _agreed(f"detector {label!r}", map(_sorted, selectors))
        for label, selectors in _gathered(each["detectors"] for each in studies).items()
    }
    for label, readings in _gathered(map(_read_as_pvalues, loaded)).items():
        if len({*readings}) > 1:
            raise InputError(
                f"Cannot merge: the numbers of {label} were taken as p-values in one and as "
                'statistics in another. Run it with db.detector(f, returns="pvalue").'
            )
    trials = max(each["trials"] for each in studies)
    served = _gathered({k.attrs["task"]: k} for each in loaded for k in each.datasets.values())

    datasets, selectors, scenarios = {}, {}, {}
    for label, own in _gathered(each.datasets for each in loaded).items():
        holders = [each for each in loaded if label in each.datasets]
        for name in ("task", "scenario"):
            _agreed(f"{name} behind {label!r}", (each.attrs[name] for each in own))
        written = [each.provenance["study"]["scenarios"][label] for each in holders]
        grid = MergedGrid(own, written)
        datasets[label] = merged_dataset(label, own, grid, served[own[0].attrs["task"]], trials)
        selectors[label] = spell(parse(written[0])[0], grid.settings)
        for scenario in (k.known_scenarios[label] for k in holders if label in k.known_scenarios):
            scenarios[label] = replace(scenario, settings=_fixed(scenario.settings, grid))

    study = studies[0] | {"trials": trials, "detectors": detectors, "scenarios": selectors}
    provenance = loaded[0].provenance | {
        "study": study,
        "date": max(each.provenance["date"] for each in loaded),
        **{k: _listed(each.provenance[k] for each in loaded) for k in ("versions", "machine")},
    }
    return Results(datasets, provenance, scenarios).scored_by(study.get("score"))


def _agreed(what: str, values: Iterable[Any]) -> Any:
    first, *others = dict.fromkeys(values)
    if others:
        raise InputError(f"Cannot merge: the {what} is {first} in one and {others[0]} in another.")
    return first


def _read_as_pvalues(results: Results) -> dict[str, bool]:
    """Whether each test's numbers were p-values, which a run cannot tell from hard scenarios."""
    found: dict[str, bool] = {}
    for dataset in (each for each in results.datasets.values() if task_of(each).tests):
        outputs = dataset[dataset.attrs["output"]]
        evidence = dataset.get("evidence", outputs * np.nan)
        for label, own, same in zip(
            dataset["detector"].values, outputs.values, (outputs == evidence).values, strict=True
        ):
            if (telling := own > 0).any():  # At 0, a decision equals its evidence too.
                found[label] = found.get(label, False) or bool(same[telling].any())
    return found


def _sorted(selector: str) -> str:
    name, settings = parse(selector)
    return spell(name, dict(sorted(settings.items())))


def _gathered(mappings: Iterable[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """All the values that each key has."""
    found: dict[str, list[Any]] = {}
    for key, value in (item for each in mappings for item in each.items()):
        found.setdefault(key, []).append(value)
    return found


def _listed(descriptions: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """One description, which names every value where the parts differ."""
    distinct = {key: [*dict.fromkeys(each)] for key, each in _gathered(descriptions).items()}
    return {k: " or ".join(map(str, v)) if v[1:] else v[0] for k, v in distinct.items()}


def _fixed(settings: Mapping[str, Any], grid: MergedGrid) -> dict[str, Any]:
    """A scenario's own single values, such as whole paths, under the merged grid."""
    return {k: v if isinstance(v, list) else settings.get(k, v) for k, v in grid.settings.items()}
