"""Controls that are declared anew at each redraw, so that they always fit what is shown."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import ipywidgets

from depbench.core.errors import unknown
from depbench.jupyter.widgets import Chips, close_all, column
from depbench.support.wording import number, plain

Options = Mapping[Any, str] | Iterable[Any]
"""Values, or a mapping from each value to its label."""
OnChange = Callable[[dict[str, Any]], None]
_NONE = object()  # Stands for None in a control, which would take that for nothing being chosen.


class Form:
    """Each of `pick`, `slide`, `tabs`, `toggles` and `text` shows a control and returns its value.

    What the user chose is kept in ``choices``, and applies again whenever it is among the options.
    """

    def __init__(self, on_change: OnChange) -> None:
        self.choices: dict[str, Any] = {}
        self.offered: dict[str, list[Any]] = {}
        """The options of each control when it was last declared."""
        self._on_change = on_change
        self._fields: dict[tuple[str, type], _Field] = {}
        self._declared: list[Any] = []

    @contextmanager
    def row(self, container: Any) -> Iterator[None]:
        """Fill the container with the controls that the block declares."""
        self._declared = []
        try:
            yield
        finally:
            container.children = self._declared

    def pick(self, key: str, title: str, options: Options, default: Any = None) -> Any:
        """A drop-down list, left out where there is no choice."""
        return self._one_of(ipywidgets.Dropdown, key, title, options, default)

    def slide(self, key: str, title: str, options: Options, default: Any = None) -> Any:
        return self._one_of(ipywidgets.SelectionSlider, key, title, options, default)

    def tabs(self, key: str, options: Options, default: Any = None) -> Any:
        return self._one_of(Chips, key, "", options, default)

    def toggles(
        self, key: str, title: str, options: Iterable[str], default: Iterable[str], **traits: Any
    ) -> list[str]:
        """Chips of which any number may be chosen. ``traits`` are those of `Chips`."""
        self.offered[key] = options = list(options)
        chosen = self.choices.get(key, default)
        value = [each for each in chosen if each in options]
        if chosen and not value:  # They belong to another scenario or task.
            value = [each for each in default if each in options]
        pairs = [(number(each), each) for each in options]
        return self._show(Chips, key, title, options=pairs, value=value, **traits)

    def text(self, key: str, title: str, default: str = "", **traits: Any) -> str:
        traits |= {"value": self.choices.get(key, default), "continuous_update": False}
        return self._show(ipywidgets.Text, key, title, **traits)

    def check(self, keys: Iterable[str]) -> None:
        """Raise if one of these choices is not among its control's options."""
        for key in (each for each in keys if each in self.offered):
            chosen = self.choices[key]
            for each in chosen if isinstance(chosen, list) else [chosen]:
                if each not in self.offered[key]:
                    del self.choices[key]
                    raise unknown(f"value of {key.removeprefix('at ')}:", each, self.offered[key])

    def close(self) -> None:
        for field in self._fields.values():
            close_all(field.box)

    def _one_of(self, kind: type, key: str, title: str, options: Options, default: Any) -> Any:
        labels = options if isinstance(options, Mapping) else {k: number(k) for k in options}
        self.offered[key] = list(labels)
        candidates = (self.choices.get(key, default), default, *labels)
        value = next((each for each in candidates if each in labels), None)
        if len(labels) > 1:
            pairs = [(plain(label, 60), _NONE if k is None else k) for k, label in labels.items()]
            self._show(kind, key, title, options=pairs, value=_NONE if value is None else value)
        return value

    def _show(self, kind: type, key: str, title: str, **traits: Any) -> Any:
        if (key, kind) not in self._fields:
            self._fields[key, kind] = _Field(kind, key, title, traits, self._on_change)
        self._declared.append(self._fields[key, kind].updated(traits))
        return traits["value"]


class _Field:
    """A control below its title. It reports the user's changes, and not those of `updated`."""

    def __init__(
        self, kind: type, key: str, title: str, traits: dict[str, Any], on_change: OnChange
    ) -> None:
        self._key, self._traits, self._on_change = key, traits, on_change
        self._control = kind(**traits)
        self._control.observe(self._changed, "value")
        heading = [ipywidgets.Label(title)] if title else []
        css = "depbench-field" + " depbench-wide" * (kind is Chips)
        self.box = column(*heading, self._control, css=css)

    def updated(self, traits: dict[str, Any]) -> Any:
        # Only on a change of ours, or a live redraw could undo a choice that is on its way.
        if traits != self._traits:
            self._control.unobserve(self._changed, "value")
            with self._control.hold_sync():
                for name, value in traits.items():
                    self._control.set_trait(name, value)
            self._control.observe(self._changed, "value")
            self._traits = traits
        return self.box

    def _changed(self, change: Any) -> None:
        self._traits["value"] = change.new
        self._on_change({self._key: None if change.new is _NONE else change.new})
