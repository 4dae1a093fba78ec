"""Runs units on an executor, whose processes may differ from the caller in any way.

A task is ``pickle.loads`` of some bytes. So neither a scheduler nor a worker needs depbench to
receive it, and a worker that lacks depbench answers with an error.
"""

import os
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from depbench.core.records import Status
from depbench.core.validation import Array
from depbench.harness.store.package_versions import digest
from depbench.harness.workers.crash_recovery import run_call, run_unit
from depbench.harness.workers.messages import Setup
from depbench.harness.workers.units import Call, Report, Unit
from depbench.harness.workers.versions import Difference, check_versions, expected_versions
from depbench.harness.workers.worker import Supervision

_ROUNDING = 1e-6  # Other processors and builds may differ by this share.
_agreed: set[tuple[str, ...]] = set()
"""The owners whose `KnownAnswer` this process has matched."""


@dataclass(frozen=True)
class KnownAnswer:
    """A sample that the caller scored itself, and that each of the executor's processes must match.

    No list of versions covers the variables, files and programs that a user's code depends on.
    """

    setup: Setup
    unit: Unit
    report: Report
    variables: Mapping[str, str]
    """The digest of each environment variable that the code names, to explain a difference."""

    @classmethod
    def of(cls, setup: Setup, unit: Unit, supervision: Supervision) -> "KnownAnswer | None":
        """None if the caller has no answer that it can repeat."""
        first = run_unit(setup, unit, supervision)
        if first.hopeless or not first.trials["status"].all():
            return None
        if not _alike(first, run_unit(setup, unit, supervision)):
            return None
        return cls(setup, unit, first, _named_variables(setup))

    def check(self) -> Report:
        """Score the sample here, and raise a `Difference` for another answer."""
        found = run_unit(self.setup, self.unit)
        if (found.broken or found.trials["status"].all()) and not _alike(found, self.report):
            raise _difference(_outcome(found), _outcome(self.report), self.setup, self.variables)
        return found


class KnownValue:
    """The `KnownAnswer` of a call that returns an array of numbers."""

    def __init__(self, setup: Setup, call: Call, value: Array) -> None:
        self.call, self.value, self.variables = call, value, _named_variables(setup)

    def check(self, setup: Setup) -> None:
        """Make the call here, and raise a `Difference` for another answer."""
        found = run_call(setup, self.call).returned
        for k in np.flatnonzero(~_close(found, self.value)):
            raise _difference(f"{found[k]:.7g}", f"{self.value[k]:.7g}", setup, self.variables)


def task(setup: Setup, unit: Unit | Call, known: KnownAnswer | KnownValue | None) -> bytes:
    """The bytes from which ``pickle.loads`` makes the unit's report."""
    run = _run_call if isinstance(unit, Call) else _run
    work = pickle.dumps(_Call(run, (setup, unit, known)))
    return pickle.dumps(_Call(answer, (expected_versions(), work)))


def version_check(versions: Mapping[str, str]) -> bytes:
    """The bytes on which ``pickle.loads`` raises an error unless its process has these versions."""
    return pickle.dumps(_Call(answer, (versions, b"")))


def answer(versions: Mapping[str, str], work: bytes) -> Report | None:
    """Other releases of depbench call this too, so its name and its arguments must stay."""
    check_versions(versions)
    return pickle.loads(work) if work else None


def as_difference(error: BaseException) -> Difference | None:
    """The difference that an error from a task shows, if it shows one."""
    if isinstance(error, ImportError):
        lacking = "is not installed" if error.name == "depbench" else f"is another one ({error})"
        return Difference(
            f"depbench {lacking} there, and is {expected_versions()['depbench']} here"
        )
    return error if isinstance(error, Difference) else None


def _run(setup: Setup, unit: Unit, known: KnownAnswer | None) -> Report:
    if known and setup.owner not in _agreed:
        if not (found := known.check()).trials["status"].all():
            return Report.of(unit).mark(..., Status.PENDING, _outcome(found))
        _agreed.add(setup.owner)
    return run_unit(setup, unit)


def _run_call(setup: Setup, call: Call, known: KnownValue | None) -> Report:
    if known and setup.owner not in _agreed:
        known.check(setup)
        _agreed.add(setup.owner)
    return run_call(setup, call)


def _difference(there: str, here: str, setup: Setup, variables: Mapping[str, str]) -> Difference:
    names = sorted({name for name, _ in _named_variables(setup).items() ^ variables.items()})
    cause = "an environment variable, a file or a program that the code uses differs"
    if names:
        cause = f"the environment differs in {', '.join(names)}"
    return Difference(f"one sample gives {there} there and {here} here, so {cause}")


@dataclass
class _Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


def _numbers(report: Report) -> list[float]:
    return [report.trials[name][0] for name in ("status", "output", "pvalue")] + [report.facts[0]]


def _alike(first: Report, second: Report) -> bool:
    return bool(_close(_numbers(first), _numbers(second)).all())


def _close(first: Any, second: Any) -> Array:
    return np.isclose(first, second, _ROUNDING, atol=1e-14, equal_nan=True)


def _outcome(report: Report) -> str:
    (record,) = report.trials
    if record["status"] != Status.OK:
        return report.messages[record["reason"]]
    return f"{record['output']:.7g}" + f" (p = {record['pvalue']:.7g})" * bool(
        record["pvalue"] >= 0
    )


def _named_variables(setup: Setup) -> dict[str, str]:
    """Only digests travel, since a value may be a secret. A pickled name follows its length."""
    code = b"".join(each.content for each in setup.pickles)
    names = (k for k in os.environ if bytes([len(k) % 256]) + os.fsencode(k) in code)
    return {name: digest(os.environ[name]) for name in names if len(name) > 1}
