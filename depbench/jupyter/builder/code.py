"""The builder's study as Python, as TOML and as a command, each with what it needs to run."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from depbench.core.component import Component
from depbench.core.errors import InputError
from depbench.core.selectors import file_of
from depbench.harness.python_sources import catalogue_of, is_copy
from depbench.harness.study import Location
from depbench.jupyter.builder.entries import Entry
from depbench.registry import IN_SESSION
from depbench.results.study_text import STUDY_FILE, as_python, as_toml
from depbench.workflows.options import DEFAULT_STORE, StudyOptions
from depbench.workflows.studies import as_command

Keywords = Mapping[str, Any]


def python(
    keywords: Keywords,
    entries: Iterable[Entry],
    variables: Mapping[str, Any],
    jobs: int | None,
    store: Location | None,
) -> str:
    """What has no name goes by the notebook's variable, so that the code outlives the session."""
    nameless = {each.selector: each for each in entries if each.source.startswith(IN_SESSION)}
    held = {k: text for k, each in nameless.items() if (text := _expression(each, variables))}
    study = as_python(keywords, "study = db.Study", lambda each: held.get(each, repr(each)))
    given = {"jobs": jobs, "store": store and str(store)}
    where = ", ".join(f"{key}={value!r}" for key, value in given.items() if value)
    remark = _session_remark(each for selector, each in nameless.items() if selector not in held)
    return "\n".join(["import depbench as db", "", *remark, study, f"results = study.run({where})"])


def toml(keywords: Keywords, entries: list[Entry]) -> str:
    files = any(file_of(each.source) or "file" in each.settings for each in entries)
    remark = ["# Paths start from this file, so save it in the working folder."] * files
    return "\n".join([*remark, *_session_remark(entries), as_toml(keywords)])


def command(
    keywords: Keywords, entries: list[Entry], jobs: int | None, store: Location | None
) -> str:
    """A command cannot give labels, so a study that has some is read from its file."""
    from_file = any(isinstance(each, Mapping) for each in keywords.values())
    options = {each.name for each in fields(StudyOptions)}
    chosen = StudyOptions(**{key: value for key, value in keywords.items() if key in options})
    more = ["-j", str(jobs)] if jobs and jobs > 0 else []
    if store is None or Path(store) != DEFAULT_STORE:
        more += ["--no-store"] if store is None else ["--store", str(store)]
    in_session = _session_remark(entries)
    remark = [f"# Save the TOML as {STUDY_FILE} first."] * from_file
    line = "%" * bool(in_session) + as_command("run", chosen, *more, from_file=from_file)
    return "\n".join([*remark, *in_session, line])


def _session_remark(entries: Iterable[Entry]) -> list[str]:
    names = dict.fromkeys(
        each.source
        for each in entries
        if not file_of(each.source) and each.source not in catalogue_of(each.definition).installed
    )
    return [f"# Known only in this Python session: {', '.join(names)}"] * bool(names)


def _expression(entry: Entry, variables: Mapping[str, Any]) -> str | None:
    """Python for the entry in terms of a variable, if one holds it."""
    wanted, public = entry.component, {k: v for k, v in variables.items() if not k.startswith("_")}
    for name, value in public.items():
        if is_copy(wanted, value) and all(map(str.isidentifier, entry.settings)):
            changes = {k: v for k, v in entry.settings.items() if value.settings.get(k, ...) != v}
            with suppress(InputError):
                if [*value.with_params(**changes).settings.items()] == [*wanted.settings.items()]:
                    arguments = ", ".join(f"{key}={each!r}" for key, each in changes.items())
                    return f"{name}.with_params({arguments})" if changes else name
    if _is_bare_function(wanted):
        return next((name for name, value in public.items() if value is wanted.function), None)
    return None


def _is_bare_function(component: Component) -> bool:
    """Whether the function alone says all: it has no settings, and no option of a decorator."""
    own = {"name", "function", "parameters", "tasks"}
    bare = type(component)(**{name: getattr(component, name) for name in own})
    return all(getattr(bare, k.name) == getattr(component, k.name) for k in fields(component))
