"""Runs a ``%%depbench`` cell, and registers the detector that it defines."""

import ast
import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from IPython.core.error import UsageError

from depbench import registry
from depbench.core.errors import InputError
from depbench.core.selectors import parse
from depbench.core.task import DEFAULT_TASK
from depbench.registry.decorators import detector
from depbench.workflows.options import StudyOptions
from depbench.workflows.studies import scenario_tasks


def run_cell(shell: Any, cell: str) -> tuple[list[str], list[ast.FunctionDef]]:
    """Returns the names of the detectors that the cell decorates, and its public functions."""
    registry.load_plugins()
    source, before = shell.transform_cell(cell), dict(registry.detectors.defined)
    file = shell.compile.cache(source, shell.execution_count, raw_code=cell)  # For tracebacks.
    try:
        tree = ast.parse(source, file)
    except SyntaxError as error:
        raise UsageError(
            f"Line {error.lineno} of the code, {(error.text or '').strip()!r}: {error.msg}."
        ) from None
    exec(compile(tree, file, "exec"), shell.user_global_ns)  # Its errors keep their tracebacks.

    decorated = [k for k, each in registry.detectors.defined.items() if before.get(k) is not each]
    for name in decorated:
        _check_name(name)
    functions = [
        each
        for each in tree.body
        if isinstance(each, ast.FunctionDef)
        and not each.name.startswith("_")
        and callable(shell.user_global_ns.get(each.name))  # A decorated scenario is not.
    ]
    return decorated, functions


def detector_among(functions: Sequence[ast.FunctionDef], asked: Collection[str]) -> str:
    """The last function that ``asked`` names, or else the last that no other one uses.

    Among those, one that takes a single argument comes second.
    """
    if not functions:
        raise UsageError("This cell defines no detector. Write a function, def mine(x, y): ...")
    used = {
        node.id
        for each in functions
        for node in ast.walk(each)
        if isinstance(node, ast.Name) and node.id != each.name
    }
    names = [*dict.fromkeys(each.name for each in functions)]
    unused = [each for each in functions if each.name not in used]
    likely = [each.name for each in [k for k in unused if k.args.args[1:]] or unused]
    chosen = ([each for each in names if each in asked] or likely or names)[-1]
    _check_name(chosen)
    helpers = [k for k in names if k != chosen and (k not in used or names[-1] != chosen)]
    if helpers and chosen not in asked:
        print(
            f"The detector is {chosen}, and not {' or '.join(helpers)}. To choose otherwise, "
            "decorate each detector with @db.detector."
        )
    return chosen


def tasks_taking(function: Callable[..., Any]) -> list[str]:
    """The tasks whose inputs have the names of the function's arguments, or else their number.

    The default task comes first, and stands in if none fits.
    """
    arguments = inspect.signature(function).parameters.values()
    needed = [k for k in arguments if k.default is k.empty and k.name not in ("rng", "truth")]
    names = tuple(k.name for k in needed if k.kind in (k.POSITIONAL_ONLY, k.POSITIONAL_OR_KEYWORD))
    tasks = sorted(registry.tasks.entries().values(), key=lambda each: each.name != DEFAULT_TASK)
    named = [each.name for each in tasks if each.inputs == names]
    return named or [k.name for k in tasks if len(k.inputs) == len(names)] or [DEFAULT_TASK]


def register(
    function: Callable[..., Any], name: str, task: str | None, study: StudyOptions
) -> None:
    """Register a plain function for ``task``, or as the terminal would for that of the scenarios.

    Where they leave a choice, its arguments decide, and a line says how to decide otherwise.
    """
    if task:
        detector(function, name=name, task=task)
        return
    fitting = tasks_taking(function)
    with suppress(InputError):  # For now, since the study's file may name it.
        detector(function, name=name, task=fitting[0])
    studied = scenario_tasks(study)
    usual = studied if studied and DEFAULT_TASK in fitting else fitting
    chosen = [each for each in fitting if each in studied] or usual
    detector(function, name=name, task=chosen[0])
    if chosen != fitting[:1] and (others := [each for each in fitting if each != chosen[0]]):
        print(
            f"{name} is taken for a detector of the {chosen[0]} task. For another, add "
            f"{' or '.join(f'--task {each}' for each in others)}."
        )


@contextmanager
def task_hint(study: StudyOptions) -> Iterator[None]:
    """If the block refuses a notebook's detector for its task, say how to give it another."""
    try:
        yield
    except InputError as error:
        names = {parse(each)[0] for each in study.detectors or ()}
        own = [each for name, each in registry.detectors.defined.items() if name in names]
        studied = scenario_tasks(study) if own else []
        strays = [each for each in own if not any(map(each.serves, studied))]
        if not (
            tasks := [k for each in strays for k in tasks_taking(each.function) if k in studied]
        ):
            raise
        raise InputError(
            f"{error} To make it one of the {tasks[0]} task, run its cell with --task {tasks[0]}, "
            f'or decorate it with @db.detector(task="{tasks[0]}").'
        ) from None


def _check_name(name: str) -> None:
    if owner := registry.detectors.sources.get(name):
        raise UsageError(f"The name {name!r} belongs to a detector of {owner}. Give yours another.")
