"""The checks that every detector should pass: ``depbench check``, and the same as pytest cases."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from depbench import registry
from depbench.conformance.checks import GENERAL
from depbench.conformance.probes import Fault, draw, outputs
from depbench.core.detector import Detector
from depbench.core.errors import InputError, NotApplicable, describe, unknown
from depbench.core.task import DEFAULT_TASK
from depbench.registry.resolve import Entry, resolve_detector

__all__ = ["Fault", "Verdict", "cases", "check", "draw", "outputs"]


@dataclass(frozen=True)
class Verdict:
    """The outcome of one check of one detector. `check` returns a list of them.

    Attributes
    ----------
    detector : str
        The detector's selector.
    check : str
        The name of the check.
    status : "passed", "failed", "skipped" or "waived"
        How it went.
    detail : str
        What the check asks, if it passed, and otherwise the reason.

    Examples
    --------
    >>> from depbench.conformance import check
    >>> verdict = check("pearson")[0]
    >>> verdict.detector, verdict.check, verdict.status
    ('pearson', 'state', 'passed')
    """

    detector: str
    check: str
    status: Literal["passed", "failed", "skipped", "waived"]
    detail: str


class Case(NamedTuple):
    detector: Detector
    name: str
    check: Callable[[Detector], None]

    def judge(self) -> Verdict:
        """Run the check, unless the detector waives it."""
        label = self.detector.selector, self.name
        if reason := self.detector.waivers.get(self.check.__name__):
            return Verdict(*label, "waived", reason)
        try:
            self.check(self.detector)
        except NotApplicable as reason:
            return Verdict(*label, "skipped", str(reason))
        except Fault as fault:
            return Verdict(*label, "failed", str(fault))
        except (Exception, SystemExit) as error:
            return Verdict(*label, "failed", describe(error))
        return Verdict(*label, "passed", self.check.__doc__ or "")


def check(detector: Entry, task: str = DEFAULT_TASK) -> list[Verdict]:
    """Run the checks of ``depbench check`` on a detector.

    Parameters
    ----------
    detector : selector, Detector or function
        The detector to check. With a grid of parameters, each point is checked.
    task : str
        The task of a function that has no decorator.

    Returns
    -------
    list of Verdict
        One for each check.

    Examples
    --------
    A covariance misses a falling line, unless its sign is dropped.

    >>> from depbench.conformance import check
    >>> def covariance(x, y):
    ...     return np.cov(x[:, 0], y[:, 0])[0, 1]
    >>> {each.check: each.status for each in check(covariance)}["direction"]
    'failed'
    """
    return [each.judge() for each in cases_of(detector, task)]


def cases(*detectors: Entry, task: str = DEFAULT_TASK) -> Callable[..., None]:
    """Turn the checks of ``depbench check`` into a test for pytest, with a case for each.

    Parameters
    ----------
    *detectors : selectors, Detectors or functions
        The detectors to check.
    task : str
        The task of a function that has no decorator.

    Returns
    -------
    function
        The test. Give it a name that starts with ``test_``, in a file that pytest collects.

    Examples
    --------
    >>> from depbench.conformance import cases
    >>> test_conformance = cases("pearson", "spearman")
    """
    import pytest

    def test(case: Case) -> None:
        verdict = case.judge()
        if verdict.status == "failed":
            pytest.fail(verdict.detail, pytrace=False)
        if verdict.status != "passed":
            pytest.skip(f"{verdict.status}: {verdict.detail}")

    chosen = [each for entry in detectors for each in cases_of(entry, task)]
    names = [f"{each.detector.selector}-{each.name}" for each in chosen]
    return pytest.mark.parametrize("case", chosen, ids=names)(test)


def cases_of(entry: Entry, task: str) -> list[Case]:
    """The general checks, then each task's own. Those of a second task carry its name."""
    grid = resolve_detector(entry, registry.task_named(task))
    tasks = *grid.tasks, *registry.tasks.entries().values()
    known = {k.__name__: k for each in (GENERAL, *(k.checks for k in tasks)) for k in each}
    for name, reason in grid.waivers.items():
        if name not in known:
            raise unknown(f"check among the waivers of {grid.name}:", name, known)
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"{grid.name} waives {name!r} with {reason!r}; give a reason.")
    found = []
    for whole in grid.grid():
        detector = whole.for_task(whole.task.name)
        found += [Case(detector, k.__name__, k) for k in (*GENERAL, *detector.task.checks)]
        for own in detector.tasks[1:]:
            serving = replace(detector, tasks=(own,))
            found += [Case(serving, f"{own.name}.{k.__name__}", k) for k in own.checks]
        for own in (each.task for each in whole.variants):
            variant = whole.for_task(own.name)
            found += [Case(variant, f"{own.name}.{k.__name__}", k) for k in (*GENERAL, *own.checks)]
    return found
