"""The chips from which detectors or scenarios are chosen, and the settings that each has got."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from depbench.core.errors import InputError
from depbench.core.selectors import Setting, Value
from depbench.jupyter.builder.entries import Entry
from depbench.jupyter.builder.parameter_controls import declare_settings
from depbench.jupyter.form import Form
from depbench.jupyter.offers import components_of
from depbench.registry import Catalogue

_MOST_AT_ONCE = 24  # More scenarios than this are offered by family.
_OTHER, _EVERY = "other", "every family"


class Chooser:
    """Offers what a catalogue has for some tasks, beside the entries ``given``, which start chosen.

    ``key`` sets its controls apart from those of any other.
    """

    def __init__(
        self,
        form: Form,
        key: str,
        catalogue: Catalogue[Any],
        tasks: Sequence[str],
        given: Mapping[str, Entry],
    ) -> None:
        self._form, self._key, self._catalogue, self._tasks = form, key, catalogue, tasks
        self._given = {k: v for k, v in given.items() if any(map(v.definition.serves, tasks))}
        self._chosen: dict[str, Entry] = dict(self._given)
        self._edits: dict[str, dict[str, Setting] | InputError] = {}
        """The settings of each entry as its controls last left them, or their mistake."""

    def declare_chips(self, *, by_family: bool = False) -> None:
        offered = self._offered()
        clicked = [
            each for each in self._form.choices.get(self._key, self._given) if each in offered
        ]
        added = [each for each in clicked if each not in self._chosen]
        if len(added) > 1:  # By "all", which means all that can run as they are.
            unready = {k for k in added if offered[k].missing and k not in self._edits}
            clicked = self._form.choices[self._key] = [k for k in clicked if k not in unready]
        elif added and by_family:
            self._form.choices[f"{self._key} edited"] = added[0]
        self._chosen = {label: offered[label] for label in clicked}

        shown = self._declare_families(offered) if by_family else list(offered)
        shown = [*(each for each in self._chosen if each not in shown), *shown]
        hints = {label: offered[label].definition.summary for label in shown}
        self._form.toggles(
            self._key, f"{self._catalogue.noun.title()}s", shown, clicked, hints=hints
        )

    def declare_editor(
        self, works: Callable[[Entry, str, Value], bool] | None = None
    ) -> tuple[str, Entry] | None:
        """Declare the controls of one chosen entry. Returns it, unless they hold a mistake.

        With ``works``, which tells whether a parameter may take a value, one is always on show.
        """
        options: dict[str | None, str] = {} if works else {None: "none"}
        options |= {k: k for k, each in self._chosen.items() if works or each.definition.parameters}
        title = f"{self._catalogue.noun.title()} to set up"
        if (label := self._form.pick(f"{self._key} edited", title, options)) is None:
            return None
        start, last = self._chosen[label], self._edits.get(label)
        current = replace(start, settings=last) if isinstance(last, dict) else start
        try:
            self._edits[label] = declare_settings(
                self._form,
                f"{self._key} {label}",
                start.component,
                lambda name, value: not works or works(current, name, value),
            )
            return label, self._entry(label)
        except InputError as mistake:
            self._edits[label] = mistake
            return None

    def entries(self) -> list[Entry]:
        """Those that are chosen, with their settings."""
        return [*map(self._entry, self._chosen)]

    def _entry(self, label: str) -> Entry:
        if isinstance(settings := self._edits.get(label), InputError):
            raise settings
        entry = self._chosen[label]
        return entry if settings is None else replace(entry, settings=settings)

    def _offered(self) -> dict[str, Entry]:
        """Everything, each as it is defined now."""
        known = {
            name: Entry.of(name, each)
            for task in self._tasks
            for name, each in components_of(self._catalogue, task).items()
        }
        given = {
            label: replace(each, definition=known.get(each.source, each).definition)
            for label, each in self._given.items()
        }
        return {k: v for k, v in given.items() if k not in known} | known | given

    def _declare_families(self, offered: Mapping[str, Entry]) -> list[str]:
        """Declare a tab for each start of a name, such as st in st.sine, and return its labels."""
        if len(offered) <= _MOST_AT_ONCE:
            return list(offered)
        starts = {label: each.source.partition(".")[0] for label, each in offered.items()}
        counts = Counter(starts[k] for k in offered if k in self._catalogue.installed)
        families = {label: k if counts[k] > 1 else _OTHER for label, k in starts.items()}
        tabs = [*sorted({*families.values()}, key=lambda k: (k == _OTHER, k)), _EVERY]
        first = families.get(next(iter(self._given), ""), _OTHER)
        family = self._form.tabs(f"{self._key} family", tabs, first if first != _OTHER else tabs[0])
        return [label for label, each in families.items() if family in (each, _EVERY)]
