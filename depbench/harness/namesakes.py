"""Keeps apart the files that a study names alike, such as one beside its TOML and one by -d."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from depbench.core.component import Component
from depbench.core.selectors import file_of, parse, spell, texts_in


def selectors_apart(
    sources: Mapping[Component, str], folders: Mapping[Component, Path], *, from_here: bool = False
) -> dict[Component, str]:
    """Each one's selector. A path that stands for several files is spelt from the working folder.

    ``folders`` are where the components' files were sought, and ``sources`` the names used. With
    ``from_here``, every path is spelt from the working folder.
    """
    meanings: dict[Path, set[Path]] = defaultdict(set)
    for component, folder in folders.items():
        for file in (file_of(sources[component]), *texts_in(_table_files(component))):
            if (path := folder / file).is_file():
                meanings[Path(file)].add(path.resolve())

    def located(file: Any, folder: Path) -> Any:
        if isinstance(file, list):
            return [located(each, folder) for each in file]
        return _from_here(file, folder) if from_here or len(meanings[Path(file)]) > 1 else file

    selectors = {}
    for component, folder in folders.items():
        file, settings = file_of(source := sources[component]), {**component.settings}
        if tables := _table_files(component):
            settings["file"] = located(tables, folder)
        if from_here and (scheme := getattr(component, "sampling", None)):
            settings["sampling"] = scheme_from_here(scheme, folder)
        selectors[component] = spell(located(file, folder) + source.removeprefix(file), settings)
    return selectors


def scheme_from_here(selector: str, folder: Path) -> str:
    """The selector of a null scheme, with its file spelt from the working folder."""
    file = file_of(parse(selector)[0])
    return _from_here(file, folder) + selector.strip().removeprefix(file)


def _from_here(file: str, folder: Path) -> str:
    if not file or folder == Path.cwd() or Path(file).expanduser().is_absolute():
        return file
    path = folder / file
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _table_files(component: Component) -> Any:
    """The file, or the list of them, that a scenario loaded from its folder; otherwise None."""
    return component.settings.get("file") if getattr(component, "file_contents", None) else None
