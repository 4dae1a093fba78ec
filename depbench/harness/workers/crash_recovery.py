"""Runs one unit so that a crash or a hang costs only the samples that cause it.

This is what every executor is given, the local threads included: it hands the unit to a worker
process of its own, so the executor itself never runs a detector.
"""

from dataclasses import replace

from depbench.core.errors import InputError
from depbench.core.records import Status
from depbench.harness.workers.messages import Setup
from depbench.harness.workers.pool import pool
from depbench.harness.workers.units import Call, Report, Unit
from depbench.harness.workers.versions import Difference
from depbench.harness.workers.worker import Blame, Supervision, Worker, WorkerLost

_LOSSES_IN_A_ROW = 3
_LOSSES = 10


def run_unit(setup: Setup, unit: Unit, supervision: Supervision | None = None) -> Report:
    """Score every sample of a unit, or say whose fault it is that one has no score.

    A sample fails if, alone, it hangs a worker or crashes a second one. The samples that were left
    when workers kept being killed from outside stay pending.
    """
    report, supervision = Report.of(unit), supervision or Supervision()
    done = failed = in_a_row = killed = 0
    one_at_a_time, crashed_at = False, -1
    while done < len(unit.slots):
        rest = replace(
            unit.part(slice(done, done + 1 if one_at_a_time else None)), timeout=setup.timeout
        )
        try:
            part = _ask(setup, rest, supervision)
        except WorkerLost as loss:
            if loss.blame is Blame.NOBODY:
                if (killed := killed + 1) == _LOSSES_IN_A_ROW:
                    return report.mark(slice(done, None), Status.PENDING, loss.cause)
                continue
            hung_alone = loss.hung and len(rest.slots) == 1 and loss.blame is Blame.DETECTOR
            if not (hung_alone or crashed_at == done):
                one_at_a_time, crashed_at = True, done
                continue
            if loss.blame is Blame.SCENARIO:
                return report.mark_broken(slice(done, None), f"In the scenario, {loss.cause}")
            report.mark(done, Status.FAILED, loss.cause)
            done, failed, in_a_row = done + 1, failed + 1, in_a_row + 1
            if in_a_row == _LOSSES_IN_A_ROW or failed == _LOSSES or failed == len(unit.slots):
                untried = f"not tried, after repeated losses: {loss.cause}"
                report.mark(slice(done, None), Status.FAILED, untried)
                report.hopeless = untried if failed == done else ""
                break
        else:
            report.absorb(done, part)
            if part.broken:
                return report.mark_broken(report.trials["status"] == Status.PENDING, part.broken)
            if len(part.trials):  # Otherwise it only drew samples, or warmed up.
                done, in_a_row, killed = done + len(part.trials), 0, 0
    return report


def run_call(setup: Setup, call: Call) -> Report:
    """Have a call made. It is an InputError if it crashes every worker that tries it."""
    for _ in range(_LOSSES_IN_A_ROW):
        try:
            return _ask(setup, call, Supervision())
        except WorkerLost as lost:
            loss = lost
    if loss.blame is Blame.NOBODY:
        raise ConnectionError(loss.cause)
    raise InputError(f"On each of {_LOSSES_IN_A_ROW} tries, {loss.cause}.")


def _ask(
    setup: Setup, unit: Unit | Call, supervision: Supervision, *, fresh: bool = False
) -> Report:
    """Ask a worker. What may be an effect of its past is believed only of a new one."""
    worker = Worker(setup.owner) if fresh else pool.borrow(setup.owner)
    used = worker.answers > 0
    try:
        part = worker.ask(setup, unit, supervision)
    except Difference:  # It may have started before an upgrade.
        if not used:
            raise
        return _ask(setup, unit, supervision, fresh=True)
    except WorkerLost as loss:
        if not (used and loss.blame is Blame.SCENARIO):
            raise
        return _ask(setup, unit, supervision, fresh=True)
    scored = int((part.trials["status"] != Status.PENDING).sum())
    if part.broken and setup.pickles[1].third_party and (used or scored):
        worker.kill()  # The detector has run in it, and may be what broke the scenario.
        if not scored:
            return _ask(setup, unit, supervision, fresh=True)
        return replace(part, trials=part.trials[:scored], broken="")
    pool.give_back(worker)
    return part
