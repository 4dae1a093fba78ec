"""``%depbench`` and ``%%depbench``."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import pandas as pd
from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand
from typer import Option, Typer

from depbench import registry
from depbench.core.errors import InputError
from depbench.core.selectors import parse
from depbench.harness.study import Study
from depbench.jupyter.arguments import (
    invoke,
    one_line_interrupt,
    parse_options,
    split,
    usage_errors,
)
from depbench.jupyter.cells import detector_among, register, run_cell, task_hint
from depbench.jupyter.comparison import ComparisonPanel
from depbench.jupyter.live import LivePanel
from depbench.jupyter.variables import findable, with_variables
from depbench.results.results import Results
from depbench.views.plots.samples import preview
from depbench.workflows.leaderboard import publish
from depbench.workflows.options import LeaderboardOptions, RunOptions, Score, StudyOptions
from depbench.workflows.printing import one_line_warnings
from depbench.workflows.run import checked_study, run_and_print
from depbench.workflows.studies import chosen_study, finished_results, planned_run, require_finished

_READ_RESULTS = ("export", "merge")
_INTERRUPTED = 130  # The status into which the parser turns an interrupt.
Wait = Annotated[bool, Option("--wait", help="Hold the cell until the end.")]


@dataclass(frozen=True)
class LiveRunOptions(RunOptions):
    """Run a study, computing only what the store lacks, in a panel that fills in."""

    wait: Wait = False


@dataclass(frozen=True)
class CellOptions(LiveRunOptions):
    """Register the cell's detector, and run it beside the others."""

    task: Annotated[
        str | None, Option(help="The task of a plain function; by default that of the scenarios.")
    ] = None


@dataclass(frozen=True)
class LiveLeaderboardOptions(LeaderboardOptions):
    """Rank the detectors in a panel. With -o, --baseline or --json, write the page instead."""

    wait: Wait = False


@dataclass(frozen=True)
class ShowOptions(StudyOptions):
    """Show results, a results file, a scenario, or what the store holds of a study."""

    score: Score = None


@magics_class
class DepbenchMagics(Magics):
    """The magics. Any command that shows no panel is passed on to ``commands``."""

    def __init__(self, shell: Any, commands: Typer) -> None:
        super().__init__(shell)
        self._commands = commands
        self._latest: LivePanel | None = None

    @no_var_expand
    @line_cell_magic
    def depbench(self, line: str, cell: str | None = None) -> Any:
        """Run depbench's commands in a notebook. Each takes --help.

        %depbench run [SUITE] [-d DETECTOR] [-s SCENARIO] [--wait]   a panel that fills in
        %depbench leaderboard SUITE_OR_RESULTS [--wait]              the same, with the ranks
        %depbench show [RESULTS | FILE | SUITE | SCENARIO]           a panel, computing nothing
        %depbench list [NAME]                                        or any other command

        %%depbench [SUITE] [-d DETECTOR] [-s SCENARIO] [--task TASK]
        def mine(x, y): ...

        registers the cell's detector, and runs it beside the others. The options are those of run.
        """
        if cell is not None:
            return self._cell(line, cell)
        magics: dict[str, tuple[type[StudyOptions], Any]] = {
            "run": (LiveRunOptions, self._run),
            "leaderboard": (LiveLeaderboardOptions, self._leaderboard),
            "show": (ShowOptions, self._show),
        }
        with _as_a_command():
            name, *words = split(line) or ["--help"]
            if name == "--help":
                return print(inspect.getdoc(DepbenchMagics.depbench))
            if name not in magics:
                return self._pass_on(name, words)
            kind, method = magics[name]
            if (options := parse_options(kind, words, f"%depbench {name}")) is None:
                return None
            with task_hint(options := with_variables(options, self._variables)):
                return method(options)

    def _cell(self, line: str, cell: str) -> LivePanel | None:
        with usage_errors():
            words = split(line)
            words = words[1:] if words[:1] == ["run"] else words
            if not (options := parse_options(CellOptions, words, "%%depbench")):
                return None
        names, functions = run_cell(self.shell, cell)
        with _as_a_command():
            listed = options.detectors or []
            named = {parse(each)[0] for each in listed}
            if not names:
                drawing = {parse(each)[0] for each in options.scenarios or ()}
                names = [detector_among([k for k in functions if k.name not in drawing], named)]
                study = with_variables(options, self._variables)
                register(self._variables[names[0]], names[0], options.task, study)
            elif options.task and not any(
                registry.detectors[k].serves(options.task) for k in names
            ):
                raise InputError(
                    f'--task is for a plain function. Write @db.detector(task="{options.task}").'
                )
            if not (options.source or options.scenarios or options.detectors):
                return print(f"Registered {', '.join(names)}.{_first_try(names[0])}")
            detectors = [*(each for each in names if each not in named), *listed]
            options = with_variables(replace(options, detectors=detectors), self._variables)
            with task_hint(options):
                return self._run(options, names)

    def _pass_on(self, name: str, words: list[str]) -> None:
        """Run a command of the terminal, whose first arguments may be the notebook's variables."""
        with TemporaryDirectory() as folder:
            for place, word in enumerate(takewhile(lambda each: not each.startswith("-"), words)):
                if name in _READ_RESULTS and (results := self._variable(word)) is not None:
                    words[place] = str(Path(folder, f"{word}.nc"))
                    results.save(words[place])
                elif name == "check":
                    words[place] = findable(word, registry.detectors, self._variables)
                elif (
                    isinstance(self._variables.get(word), pd.DataFrame) and not Path(word).exists()
                ):
                    raise InputError(
                        f"{word} is a variable, and {name} reads a file. Save it, or give it to "
                        "a function such as db.explore or db.independence_test."
                    )
            _check_status(name, invoke(self._commands, [name, *words], "%depbench"))

    def _run(self, options: LiveRunOptions, own: Collection[str] = ()) -> LivePanel | None:
        if options.dry_run or options.as_json:
            run_and_print(options)
            return None
        study = checked_study(options)
        scored = (k for k, each in study.scenarios.items() if each.task.offers(options.score))
        return self._start(study, options, own, score=options.score, scenario=next(scored, None))

    def _leaderboard(self, options: LiveLeaderboardOptions) -> ComparisonPanel | None:
        in_memory = self._variable(options.source)
        if options.output or options.baseline or options.as_json:
            _check_status("leaderboard", publish(options, in_memory))
            return None
        choices: dict[str, Any] = {"view": "leaderboard", "score": options.score}
        if (results := finished_results(options, in_memory)) is None:
            return self._start(chosen_study(options), options, (), **choices)
        return ComparisonPanel(results).choose(level=options.level, **choices)

    def _show(self, options: ShowOptions) -> Any:
        source, shown = options.source, options.detectors
        in_memory = self._variable(source)
        if source is None and not options.scenarios:
            if self._latest is None:
                raise InputError("Nothing has been run yet. Name results, a suite or a scenario.")
            in_memory = self._latest.results
        # With finished results, -d chooses the detectors to show and changes nothing.
        if (results := finished_results(replace(options, detectors=None), in_memory)) is None:
            scenarios = registry.scenarios.entries() | registry.scenarios.lent
            if source and (source.endswith("]") or source in scenarios):
                return preview(source, seed=options.seed or 0)
            results, shown = chosen_study(options).plan(store=options.store_in_use).results(), None
        panel = ComparisonPanel(results)
        return panel.choose(score=options.score, level=options.level, detectors=shown)

    def _start(self, study: Study, options: Any, own: Collection[str], **choices: Any) -> LivePanel:
        """Run the study in a panel that highlights ``own``, or else the notebook's detectors."""
        own = own or registry.detectors.defined
        labels = [label for label, each in study.detectors.items() if each.name in own]
        # Resolved now, since another cell may change the working folder before the run ends.
        path = options.output and options.output.expanduser().resolve()
        connection = ExitStack()  # To a cluster, if there is one. It outlives this cell.
        run = connection.enter_context(planned_run(study, options))
        self._latest = panel = LivePanel(run, own=labels, output=path, on_end=connection.close)
        panel.choose(level=options.level, **choices).start()
        if options.wait:
            kept = "stored; the same line resumes" if options.store_in_use else "in the panel"
            with one_line_interrupt(f"Stopped. What is done is {kept}."):
                require_finished(panel.wait(warn=False))
        return panel

    @property
    def _variables(self) -> Mapping[Any, Any]:
        return self.shell.user_ns  # type: ignore[union-attr]

    def _variable(self, name: str | None) -> Results | None:
        """The results that the notebook's variable of this name holds, itself or in a panel."""
        value = self._variables.get(name)
        if isinstance(value, ComparisonPanel):
            return value.results
        return value if isinstance(value, Results) else None


@contextmanager
def _as_a_command() -> Iterator[None]:
    """Mistakes, warnings and an interrupt each take one line, as in the terminal."""
    with usage_errors(), one_line_warnings(), one_line_interrupt():
        yield


def _first_try(name: str) -> str:
    """A line that runs a detector on its task's example, beside the default detector."""
    task = registry.detectors[name].task
    if not task.example:
        return ""
    rival = f" -d {task.default_detector}" if task.default_detector else ""
    return f" Try: %depbench run -d {name}{rival} -s {task.example[1]}"


def _check_status(command: str, status: int | None) -> None:
    if status == _INTERRUPTED:
        raise KeyboardInterrupt
    if status:
        raise InputError(f"{command} ended with status {status}.")
