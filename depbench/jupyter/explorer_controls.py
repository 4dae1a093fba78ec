"""The explorer's controls. Each offers the usual values, and any that was passed as an argument."""

from collections.abc import Iterable, Mapping
from typing import Any

from depbench import registry
from depbench.core.detector import Detector
from depbench.core.errors import InputError
from depbench.inference.conditional.judging import detector_given
from depbench.inference.defaults import MIN_ROWS, RESAMPLES
from depbench.inference.description.quantities import listed
from depbench.jupyter.explorer_table import Named, Passed, Question
from depbench.jupyter.form import Form
from depbench.jupyter.offers import components_of
from depbench.registry.resolve import Entry, detector_for, resolve_detector
from depbench.tasks.conditional.task import CONDITIONAL
from depbench.tasks.independence.task import INDEPENDENCE

ONE_MORE = {"and against": "against", "and given": "given"}
"""The controls that add a column to the choice of another."""

_USUAL_TESTS = {
    "numbers": ("accit", "pearson", "spearman", "dcor", "hsic", "ccit", "xi"),
    "categories": ("accit", "kruskal"),
    "given": ("accit", "partial", "gcm", "rcot"),
}
_ROLES = {
    "against": ("Against", "all pairs"),
    "given": ("Given", "nothing"),
    "time": ("Time", "none"),
    "groups": ("Groups", "none"),
}
_UNSET = ""  # In place of None, which a drop-down list takes for no selection.
_LAGS = 1, 2, 4, 8, 12, 24, 52


class Controls:
    """``tests`` are the detectors that test a pair beside the screen's; None for the usual ones."""

    def __init__(self, form: Form, tests: Iterable[Entry] | None, given: bool) -> None:
        self._form = form
        self._passed: dict[str, dict[Any, None]] = {}
        self._own: dict[str, Detector] = {}
        self._tests = None if tests is None else [self.label(each, given) for each in tests]

    def label(self, entry: Entry | None, given: bool) -> str:
        """Put a detector on offer, and return its label."""
        found = detector_given(entry) if given else detector_for(INDEPENDENCE, entry)
        # Resolved anew, a name keeps its variants for when the choice of z changes.
        detector = resolve_detector(entry or found.name, found.task)
        self._own[detector.selector] = detector
        return detector.selector

    def offer(self, choices: Mapping[str, Any]) -> dict[str, Any]:
        """Put these values on offer from now on, and return them as the controls hold them."""
        held = {key: _UNSET if value is None else value for key, value in choices.items()}
        for key, value in held.items():
            try:
                self._passed.setdefault(key, {})[value] = None
            except TypeError:
                raise InputError(f"{key}={value!r} is not a single value.") from None
        return held

    def detectors(self, given: bool) -> dict[str, Detector]:
        """Those on offer, with the user's first, and then the default."""
        tasks = [CONDITIONAL] * given + [INDEPENDENCE]
        known: dict[str, Detector] = {}
        for task in tasks:
            known |= components_of(registry.detectors, task.name)
        own = {k: v for k, v in self._own.items() if any(v.serves(each.name) for each in tasks)}
        labels = dict.fromkeys([*own, str(tasks[0].default_detector), *known])
        return {k: each for k in labels if not (each := own.get(k) or known[k]).oracle}

    def screen(self, names: list[str]) -> tuple[Question, str, dict[str, Any]]:
        """What to screen, the label of the detector, and the other options of `screen`."""
        form, choices = self._form, self._form.choices
        roles: dict[str, Named] = {role: choices[role] for role in _ROLES}
        label = form.pick("detector", "Screen with", self.detectors(bool(roles["given"])).keys())
        others = [roles[each] for each in _ROLES if each != "against"]
        taken = {name for each in others if isinstance(each, tuple) for name in each}
        if isinstance(roles["against"], tuple):
            roles["against"] = tuple(each for each in roles["against"] if each not in taken)
        for role, chosen in roles.items():
            free = [each for each in names if role != "against" or each not in taken]
            self._columns(role, chosen, free)
        schemes = ("auto", "independent", "series", *registry.null_schemes.entries())
        sampling = self._pick("sampling", "Sampling", schemes)
        counts = {_UNSET: "as needed", 0: "none"} | {k: f"{k:,}" for k in (RESAMPLES, 9999, 99999)}
        options = {
            "fdr": self._pick("fdr", "False discovery rate", (0.01, 0.05, 0.1)),
            "n_resamples": self._pick("n_resamples", "Permutations", counts),
            "min_rows": self._pick("min_rows", "Fewest rows", (MIN_ROWS, 30, 100)),
        }
        return Question(**roles, sampling=sampling), label, options

    def pair(self, names: list[str]) -> tuple[str, str]:
        x = self._form.pick("x", "x", {each: each for each in names})
        return x, self._form.pick("y", "y", {each: each for each in names if each != x})

    def test_options(self, question: Question, rows: int) -> dict[str, Any]:
        """The options of `independence_test` that a screen does not have."""
        is_one_series = not (question.given or question.groups)
        lags = {0: "none"} | {k: f"up to {k}" for k in _LAGS if is_one_series and 4 * k <= rows}
        methods = {_UNSET: "usual", "permutation": "permutation", "analytic": "analytic"}
        return {
            "max_lag": self._pick("max_lag", "Lags", lags),
            "method": self._pick("method", "p-value", methods),
            "n_resamples": self._form.choices["n_resamples"] or RESAMPLES,
        }

    def tests(self, first: str, given: bool, categories: bool) -> dict[str, Detector]:
        """The detectors that test the pair, led by the screen's."""
        kind = "given" if given else "categories" if categories else "numbers"
        offered, usual = self.detectors(given), self._tests
        usual = [*_USUAL_TESTS[kind]] if usual is None else usual
        able = (k for k, v in offered.items() if v.categories or not categories or k in usual)
        others = [each for each in able if each != first]
        chosen = self._form.toggles(f"tests of {kind}", "Also test with", others, usual, bulk=False)
        return {each: offered[each] for each in (first, *chosen)}

    def _columns(self, role: str, chosen: Named, names: list[str]) -> None:
        title, nothing = _ROLES[role]
        self._form.choices[role] = chosen
        passed = (each for each in self._passed[role] if isinstance(each, Passed))
        labels = {k: _words(k) or nothing for k in ((), *passed, *zip(names), chosen)}
        self._form.pick(role, title, labels)
        if role in ONE_MORE.values() and chosen and isinstance(chosen, tuple):
            more = {(each,): each for each in names if each not in chosen}
            self._form.pick(f"and {role}", "and", {(): "…"} | more)

    def _pick(self, key: str, title: str, usual: Mapping[Any, str] | Iterable[Any]) -> Any:
        labels = dict(usual) if isinstance(usual, Mapping) else {k: _words(k) for k in usual}
        labels |= {each: _words(each) for each in self._passed[key] if each not in labels}
        value = self._form.pick(key, title, labels)
        return None if value == _UNSET else value


def _words(value: Any) -> str:
    if isinstance(value, Passed):
        return "as passed"
    return listed([*value]) if isinstance(value, tuple) else str(value)
