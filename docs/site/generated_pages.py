"""The Markdown that the site adds to the pages of docs/reference, made from the code."""

import inspect
import re
from collections.abc import Iterable, Iterator
from typing import Any

import typer
from public_api import is_made_by_depbench, public_members, public_objects

from depbench import Detector, registry
from depbench.cli import application
from depbench.cli.commands.list import catalogue
from depbench.core.component import Component
from depbench.core.parameters import REQUIRED
from depbench.core.selectors import spell_value

_API_SECTIONS = {
    "Your own data": r"depbench\.(inference|tables|views\.plots\.analyses)",
    "Studies and results": r"depbench\.(harness|results|scenarios|views)",
    "Notebooks": r"depbench\.(jupyter|ipython_extension)",
    "Extending depbench": r"depbench\.",
    "Data sets and adapters": "",
}
"""An object stands under the first pattern that its module matches."""


def python_api() -> str:
    parts: dict[str, list[str]] = {title: [f"## {title}"] for title in _API_SECTIONS}
    for path, each in public_objects().items():
        title = next(k for k, start in _API_SECTIONS.items() if re.match(start, each.__module__))
        parts[title].append(f"```{{eval-rst}}\n{_autodoc(path, each)}\n```")
    return _joined(block for each in parts.values() for block in each)


def _autodoc(path: str, documented: Any) -> str:
    if not inspect.isclass(documented):
        return f".. autofunction:: {path}"
    lines = [f".. autoclass:: {path}{'()' * is_made_by_depbench(documented)}"]
    for name, member in public_members(documented).items():
        kind = "method" if callable(member) else "property"
        lines.append(f"   .. auto{kind}:: {name}")
    return _joined(lines)


def commands() -> str:
    group: Any = typer.main.get_command(application())
    return _joined(block for name, each in group.commands.items() for block in _command(name, each))


def _command(name: str, command: Any) -> Iterator[str]:
    context = typer.Context(command, info_name=f"depbench {name}")
    yield f"## depbench {name}"
    yield f"```text\n{command.get_usage(context)}\n```"
    yield _as_text(inspect.cleandoc(command.help))
    for parameter in command.params:
        if record := parameter.get_help_record(context):
            yield f"`{record[0]}`\n: {_as_text(record[1])}"


def detectors() -> str:
    schemes = (k for each in registry.null_schemes.entries().values() for k in _component(each))
    return _joined([*_by_task(registry.detectors), "## Null schemes", *schemes])


def scenarios() -> str:
    suites = (
        f"### `{each['name']}`\n\n```toml\n{each['doc']}```"
        for each in catalogue("suites")["suites"]
    )
    return _joined([*_by_task(registry.scenarios), "## Suites", *suites])


def _by_task(kind: registry.Catalogue[Any]) -> Iterator[str]:
    """Each entry under its first task, with those of depbench itself before the adapters'."""
    entries = sorted(kind.entries().items(), key=lambda k: ("." in k[0], k[0]))
    for name, task in registry.tasks.entries().items():
        yield f"## Task `{name}`\n\n{task.summary.rstrip('.')}."
        if guests := [k for k, each in entries if each.serves(name) and each.task.name != name]:
            yield f"Described under another task: {', '.join(f'`{k}`' for k in guests)}."
        for _, each in entries:
            if each.task.name == name:
                yield from _component(each)


def _component(component: Component) -> Iterator[str]:
    yield f"### `{component.name}`"
    yield _as_text(component.doc)
    if isinstance(component, Detector):
        yield _limits(component)
        for check, reason in component.waivers.items():
            yield f"It waives the check `{check}`. {_as_text(reason)}"
    if component.parameters:
        rows = (
            f"| `{name}` | {'required' if k.default is REQUIRED else f'`{spell_value(k.default)}`'}"
            f" | {k.allowed} |"
            for name, k in component.parameters.items()
        )
        yield "\n".join(["| Parameter | Default | Allowed |", "|---|---|---|", *rows])


def _limits(detector: Detector) -> str:
    rows = f"to {detector.max_n:,}" if detector.max_n else "or more"
    takes = ["one column on each side" if detector.univariate else "vectors"]
    takes += ["categories"] * detector.categories + ["complex numbers"] * detector.complex
    own = " It has a p-value of its own." * bool(detector.pvalue or detector.returns == "pvalue")
    return f"It takes {', '.join(takes)}, and {detector.min_n} {rows} rows.{own}"


def _as_text(plain: str) -> str:
    """Keep Markdown from reading anything but code spans into a docstring or a line of help."""
    return re.sub(r"(`+).*?\1|[*<\[|]", lambda k: k[0] if k[1] else f"\\{k[0]}", plain, flags=re.S)


def _joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks)


GENERATED = {
    "docs/reference/python": python_api,
    "docs/reference/commands": commands,
    "docs/reference/detectors": detectors,
    "docs/reference/scenarios": scenarios,
}
