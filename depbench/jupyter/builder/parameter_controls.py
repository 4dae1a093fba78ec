"""A control for each parameter of a detector or a scenario, and the settings that they make."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from depbench.core.component import Component
from depbench.core.errors import InputError
from depbench.core.parameters import REQUIRED, Parameter
from depbench.core.selectors import Setting, Value, parse, spell_value
from depbench.jupyter.arguments import split_at_commas
from depbench.jupyter.builder import parameter_steps
from depbench.jupyter.form import Form
from depbench.views.plots.selection import default_point


def declare_settings(
    form: Form, key: str, start: Component, works: Callable[[str, Value], bool]
) -> dict[str, Setting]:
    """Declare the controls, which begin at the settings of ``start``, and return their settings.

    ``works`` tells whether a parameter may take a value, as the others stand.
    """
    axes = {name: values for name, (_, values) in start.varying.items()}
    held = {k: v.default for k, v in start.parameters.items()} | {**start.settings}
    held |= default_point(axes)
    parameters = {
        k: v for k, v in start.parameters.items() if not callable(held[k]) or held[k] is REQUIRED
    }
    swept = form.toggles(f"{key} swept", "Sweep", parameters, axes, bulk=False)
    groups = [
        [name for name in each.split(",") if name in swept]
        for each in start.settings
        if "," in each
    ]
    if len(swept) > 1:
        title, first = "Move together, as a list of points", next(iter(groups), [])
        together = form.toggles(
            f"{key} together", title, [k for k in parameters if k in swept], first, bulk=False
        )
        groups = [together, *([k for k in each if k not in together] for each in groups[1:])]

    values: dict[str, Any] = {}
    texts: dict[str, str] = {}
    for name, parameter in parameters.items():
        own, value = f"{key} {name}", held[name]
        if name in swept:
            if f"{own} axis" not in form.choices:
                usual = form.choices.get(own, value)
                axis = axes.get(name) or parameter_steps.sweep(
                    parameter, usual, partial(works, name)
                )
                form.choices[f"{own} axis"] = ", ".join(map(spell_value, axis))
            texts[name] = form.text(f"{own} axis", f"Values of {name}", placeholder="a, b, …")
        elif options := parameter_steps.choices(parameter):
            values[name] = form.pick(own, name, {k: spell_value(k) for k in options}, value)
        elif steps := parameter_steps.slider_steps(parameter, value):
            values[name] = form.slide(own, name, steps, value)
        else:
            default = "needed" if parameter.default is REQUIRED else spell_value(parameter.default)
            unset = value is REQUIRED or (value is None and parameter.default is None)
            spelt = "" if unset else spell_value(value)
            texts[name] = form.text(f"{own} text", name, spelt, placeholder=default)

    # Read last, so that a mistake leaves every control on show.
    for name, text in texts.items():
        read = partial(_read, parameters[name], start.name)
        if name in swept:
            values[name] = [*map(read, split_at_commas(_without_brackets(text)))]
            if not values[name]:
                raise InputError(f"{start.name}: give the values of {name}, with commas between.")
        elif text.strip():
            values[name] = read(text)
    return _settings(start, values, groups)


def _without_brackets(text: str) -> str:
    text = text.strip()
    return text[1:-1] if text.startswith("[") and text.endswith("]") else text


def _read(parameter: Parameter, owner: str, text: str) -> Setting:
    """The value as a selector spells it, or else the text as it stands, which needs no quotes."""
    with suppress(InputError, ValueError):
        (value,) = parse(f"{owner}[value={text}]")[1].values()
        with suppress(InputError):
            return value if isinstance(value, list) else parameter.check(value, owner)
        with suppress(InputError):
            return parameter.check(text.strip(), owner)
        return value  # The component says what is wrong with it.
    return text.strip()


def _settings(
    start: Component, values: dict[str, Any], groups: list[list[str]]
) -> dict[str, Setting]:
    """The values that matter, in the order of ``start``, with each group as one list of points."""
    given = [name for key in start.settings for name in key.split(",")]
    settings: dict[str, Setting] = {}
    names = list(dict.fromkeys([*given, *start.parameters]))
    for name in names:
        group = [k for k in names if any(k in each and name in each for each in groups)]
        if len(group) > 1:
            if len(counts := {len(values[each]) for each in group}) > 1:
                raise InputError(
                    f"{start.name}: {' and '.join(group)} move together, so they need equally "
                    f"many values, and not {' and '.join(map(str, sorted(counts)))}."
                )
            settings[",".join(group)] = list(zip(*(values[each] for each in group), strict=True))
        elif name not in start.parameters:  # Such as a detector's sampling.
            settings[name] = start.settings[name]
        elif name in values and (name in given or values[name] != start.parameters[name].default):
            settings[name] = values[name]
    return settings
