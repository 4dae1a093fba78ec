"""The options of ``run`` and ``leaderboard``, declared once for the command and the magics.

Typer reads each dataclass as it reads a function: a field is an option, and the docstring is the
help. Every command imports this module, so it must not import a heavy library.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from depbench.core.task import LEVEL
from depbench.workflows.printing import JsonFlag

DEFAULT_STORE = Path(".depbench")
DEFAULT_PAGE = Path("board.html")
REGRESSION_STATUS = 3
"""The exit status when a detector got worse; 1 is an error and 2 a misuse."""

Level = Annotated[float, Option(help="The false-alarm rate at which power is measured.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Score = Annotated[
    str | None, Option(help="The score to show and rank by, instead of the task's own.")
]


@dataclass(frozen=True)
class StudyOptions:
    """The options that choose a study, and say where it runs and how it is scored.

    A field that is named like a keyword of `Study` sets that keyword, unless it is None.
    """

    source: Annotated[
        str | None, Argument(metavar="SUITE", help="A suite's name, or a study's TOML file.")
    ] = None
    detectors: Annotated[
        list[str] | None,
        Option("-d", "--detector", help="Add a selector, FILE.py:NAME or FILE.R:NAME. Repeatable."),
    ] = None
    scenarios: Annotated[
        list[str] | None, Option("-s", "--scenario", help="Add a scenario, likewise. Repeatable.")
    ] = None
    without: Annotated[
        list[str] | None, Option(help="Leave out a detector or scenario of the suite. Repeatable.")
    ] = None
    only: Annotated[
        bool, Option("--only", help="-d and -s replace the suite's instead of adding.")
    ] = False
    trials: Annotated[int | None, Option(help="Samples for each grid point and hypothesis.")] = None
    seed: Annotated[int | None, Option(help="The root of every random stream.")] = None
    permutations: Annotated[
        int | None, Option(help="Give every test a p-value from this many resamples.")
    ] = None
    size_trials: Annotated[
        int | None, Option(help="Without those, measure each test's size on this many null trials.")
    ] = None
    sampling: Annotated[str | None, Option(help="The null scheme behind those p-values.")] = None
    timeout: Annotated[float | None, Option(help="Seconds a detector may take on a sample.")] = None
    jobs: Annotated[
        int | None, Option("-j", "--jobs", help="Workers; by default one for each core.")
    ] = None
    store: Annotated[
        Path, Option(envvar="DEPBENCH_STORE", help="Where finished trials are kept.")
    ] = DEFAULT_STORE
    no_store: Annotated[
        bool, Option("--no-store", help="Neither read nor keep finished trials.")
    ] = False
    scheduler: Scheduler = None
    score: Score = None
    level: Level = LEVEL

    @property
    def store_in_use(self) -> Path | None:
        return None if self.no_store else self.store


@dataclass(frozen=True)
class RunOptions(StudyOptions):
    """Run a study, computing only what the store lacks, and show the scores."""

    output: Annotated[Path | None, Option("-o", "--output", help="Save as NetCDF.")] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would run, and how long.")] = False
    as_json: JsonFlag = False


@dataclass(frozen=True)
class LeaderboardOptions(StudyOptions):
    """Run what the store lacks, rank the detectors, and write a page, JSON and Markdown."""

    source: Annotated[
        str | None, Argument(help="A suite's name, a study's TOML file, or saved results.")
    ] = None
    output: Annotated[
        Path | None,
        Option("-o", "--output", help=f"The page; by default {DEFAULT_PAGE}."),
    ] = None
    baseline: Annotated[
        Path | None,
        Option(help=f"An earlier JSON file or results. A regression exits {REGRESSION_STATUS}."),
    ] = None
    show_rows: Annotated[
        bool, Option("--show-rows", help="Picture samples of your own tables and scenarios too.")
    ] = False
    as_json: JsonFlag = False
