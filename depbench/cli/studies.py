"""The options that choose a study and say where it runs, shared by commands and magics."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from depbench.core.errors import InputError

if TYPE_CHECKING:
    from depbench.harness.run import Run
    from depbench.harness.study import Study
    from depbench.results.results import Results

DEFAULT_STORE = Path(".depbench")

Suite = Annotated[str | None, Argument(help="A suite's name, or a study's TOML file.")]
Detectors = Annotated[
    list[str] | None,
    Option("-d", "--detector", help="Add a detector: a selector, or FILE.py:NAME. Repeatable."),
]
Scenarios = Annotated[
    list[str] | None, Option("-s", "--scenario", help="Add a scenario, likewise. Repeatable.")
]
Without = Annotated[
    list[str] | None, Option(help="Leave out a detector or scenario of the suite. Repeatable.")
]
Only = Annotated[bool, Option("--only", help="-d and -s replace the suite's instead of adding.")]
Trials = Annotated[int | None, Option(help="Samples for each grid point and hypothesis.")]
Seed = Annotated[int | None, Option(help="The root of every random stream.")]
Timeout = Annotated[float | None, Option(help="Seconds that a detector may take for one sample.")]
Jobs = Annotated[int | None, Option("-j", "--jobs", help="Workers; by default one for each core.")]
Store = Annotated[Path, Option(envvar="DEPBENCH_STORE", help="Where finished trials are kept.")]
NoStore = Annotated[bool, Option("--no-store", help="Neither read nor keep finished trials.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Level = Annotated[float, Option(help="The false-alarm rate at which power is measured.")]


def chosen_study(
    suite: str | None,
    detectors: list[str] | None,
    scenarios: list[str] | None,
    without: list[str] | None,
    only: bool,
    **fields: float | None,
) -> "Study":
    """``fields`` are trials, seed and timeout; None keeps the suite's own."""
    from depbench.harness.study import Study

    given = {name: value for name, value in fields.items() if value is not None}
    detectors, scenarios, dropped = detectors or [], scenarios or [], {*(without or ())}
    if suite is None:
        if not (detectors and scenarios):
            raise InputError("Name a suite (see depbench list), or give both -d and -s.")
        return Study(detectors, scenarios, **given).changed(without=dropped)  # type: ignore[arg-type]
    study = Study.load(suite, **given)
    for named, own in ((detectors, study.detectors), (scenarios, study.scenarios)):
        if only and named:
            dropped |= own.keys() - named
    return study.changed(
        detectors=[each for each in detectors if each not in study.detectors],
        scenarios=[each for each in scenarios if each not in study.scenarios],
        without=dropped,
    )


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """The executor of a Dask scheduler, or None for local workers."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    try:
        client = Client(address, set_as_default=False)
    except ValueError as error:
        raise InputError(f"Cannot use the scheduler address {address!r}: {error}") from None
    with client:
        yield client.get_executor(pure=False)


def announce(run: "Run", store: Path | None) -> None:
    """Say on standard error where the store is, what is computed, and why."""
    work = run.work()
    cached = sum(each["cached"] for each in work)
    lines = [f"Store: {store.resolve()}"] if store else []
    lines.append(f"{cached:,} samples cached, {run.total:,} to compute.")
    reasons: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for each in work:
        if each["to_run"] and store:
            for role in ("detector", "scenario"):
                reasons[each["why"]][role][each[role]] = None
    for why, names in reasons.items():
        lines.append(f"  {_few([*names['detector']])} on {_few([*names['scenario']])}: {why}")
    print("\n".join(lines), file=sys.stderr)


def carry_out(run: "Run", store: Path | None) -> "Results":
    try:
        return run.execute()
    except KeyboardInterrupt:
        if store:
            print("Stopped. What is done is stored; the same command resumes.", file=sys.stderr)
        raise


def _few(names: list[str]) -> str:
    return ", ".join(names if len(names) <= 8 else [*names[:6], f"and {len(names) - 6} more"])
