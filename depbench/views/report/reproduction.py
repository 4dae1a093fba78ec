"""How a reader computes a leaderboard again, and what they must have for it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from depbench import registry
from depbench.core.selectors import FROM_PYTHON, file_of, parse, texts_in
from depbench.results.record import Record
from depbench.results.study_text import STUDY_FILE, as_toml
from depbench.views.report.blocks import Section, section, terms, text


def reproduction(record: Record) -> Section:
    provenance, command = record["provenance"], record["command"]
    saved = STUDY_FILE in command.split()[2:3]
    needs = _needs(provenance)
    blocks = [
        text("paragraph", f"Save the study below as {STUDY_FILE}, and run:" if saved else "Run:"),
        text("code", command),
        text("paragraph", "It needs these, with the files in the same folder:" * bool(needs)),
        terms(needs),
        text("paragraph", "The study:"),
        text("code", _study_file(provenance["study"])),
    ]
    return section("reproduce", "Reproduce it", blocks)


def _study_file(study: Mapping[str, Any]) -> str:
    fields = {k: v for k, v in study.items() if k != "name" and isinstance(v, str | int | float)}
    return as_toml(fields | {kind: study[kind] for kind in ("detectors", "scenarios")}).rstrip()


def _needs(provenance: Mapping[str, Any]) -> dict[str, str]:
    """Each file or package that the study needs beyond depbench, with what it is for."""
    study, shortened = provenance["study"], provenance.get("shortened_paths", [])
    scheme = {"the p-values": study["sampling"]} if "sampling" in study else {}
    kinds: list[tuple[registry.Catalogue[Any], dict[str, str]]] = [
        (registry.detectors, study["detectors"]),
        (registry.scenarios, study["scenarios"]),
        (registry.null_schemes, scheme),
    ]
    users: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for catalogue, selectors in kinds:
        for label, selector in selectors.items():
            for need, wording in _needs_of(selector, catalogue, shortened):
                users[need][wording].append(label)
    return {
        need: " ".join(f"For {', '.join(labels)}: {wording}" for wording, labels in uses.items())
        for need, uses in users.items()
    }


def _needs_of(
    selector: str, catalogue: registry.Catalogue[Any], shortened: list[str]
) -> Iterator[tuple[str, str]]:
    registry.load_plugins()
    name, settings = parse(selector)
    installed = catalogue.installed.get(name)
    if (file := file_of(name)).startswith(FROM_PYTHON):
        function = name.removeprefix(f"{file}:")
        yield file, f"define {function} here. It was given in Python, so ask the author for it."
        if any(isinstance(each, str) for each in settings.values()):
            yield file, "a setting that was a function now arrives as its name."
    elif file:
        yield file, "the author's code, with whatever it imports or reads."
    elif installed is None:
        yield name, f"the plugin or the Python code that defines this {catalogue.noun}."
    elif catalogue.sources[name] != "depbench":
        yield catalogue.sources[name], "install this plugin."
    # Only a scenario that loads its own files is seeded by what they hold.
    by_path = catalogue is registry.scenarios and not (installed and installed.load)
    for key, setting in settings.items():
        for value in texts_in(setting):
            if value in shortened and by_path:
                yield value, "the author's data. Its path set the seed, so expect other samples."
            elif value in shortened or key == "file":
                yield value, "the author's data."
