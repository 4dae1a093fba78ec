"""The controls for a study's plain fields, each offered where the tasks make use of it."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from depbench import registry
from depbench.core.task import Task
from depbench.harness.study import Study, written_settings
from depbench.jupyter.form import Form
from depbench.resampling.shuffle import independent

_TRIALS = (50, 100, 200, 400, 1000, 2000, 5000, 10000)
_PERMUTATIONS = (0, 99, 199, 499, 999)
_SIZE_TRIALS = (0, 4, 10, 20, 50)


def declare_fields(
    form: Form, key: str, tasks: Sequence[Task], start: Mapping[str, Any]
) -> dict[str, Any]:
    """Declare the controls, which begin at ``start``, and return the fields that matter.

    ``key`` sets apart the controls whose meaning depends on the tasks.
    """

    def count(name: str, title: str, usual: Sequence[int], key: str = "") -> int:
        options = {each: f"{each:,}" if each else "none" for each in sorted({*usual, start[name]})}
        return form.pick(f"{key} {name}".strip(), title, options, start[name])

    start = {k: v.default for k, v in inspect.signature(Study).parameters.items()} | {**start}
    fields = {**start, "trials": count("trials", "Trials", _TRIALS)}
    seed = form.text("seed", "Seed", str(start["seed"]), layout={"width": "76px"}).strip()
    if any(each.tests for each in tasks):
        fields["permutations"] = count("permutations", "Permutations", _PERMUTATIONS, key)
        if not fields["permutations"]:
            fields["size_trials"] = count("size_trials", "Size trials", _SIZE_TRIALS, key)
    resampled = fields["permutations"] or fields["size_trials"]
    if any(each.on_dependent_rows or (each.tests and resampled) for each in tasks):
        schemes = dict.fromkeys([start["sampling"], *_null_schemes(tasks)])
        fields["sampling"] = form.pick(
            f"{key} sampling", "Sampling", schemes.keys(), start["sampling"]
        )
    scores = {score.name: score.title for task in tasks for score in task.scores}
    usual = {None: tasks[0].score().title if len(tasks) == 1 else "Each task's own"}
    if len(tasks) == 1 and start["score"] != tasks[0].score().name:
        del scores[tasks[0].score().name]
    fields["score"] = form.pick(f"{key} score", "Score", usual | scores, start["score"])
    return written_settings(fields | {"seed": int(seed) if seed.isdecimal() else seed})


def _null_schemes(tasks: Sequence[Task]) -> list[str]:
    """A task's own scheme is the only one that it takes, and no other task takes it."""
    if own := [each.null_scheme for each in tasks if each.null_scheme]:
        return [independent.name, *own]
    taken = {each.null_scheme for each in registry.tasks.entries().values()}
    return sorted(registry.null_schemes.entries().keys() - taken)
