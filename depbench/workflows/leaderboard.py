"""The ``leaderboard`` workflow: rank the detectors, compare with a baseline, and write the page."""

import sys
from pathlib import Path

from depbench import registry
from depbench.core.selectors import FROM_PYTHON
from depbench.core.task import check_scoring
from depbench.results.baseline import Verdict, against
from depbench.results.record import read_record, record_of
from depbench.results.results import Results
from depbench.views.report.files import report_paths, with_contents, write_report
from depbench.workflows import score_tables, studies
from depbench.workflows.options import DEFAULT_PAGE, REGRESSION_STATUS, LeaderboardOptions
from depbench.workflows.printing import print_json, print_table


def publish(options: LeaderboardOptions, in_memory: Results | None = None) -> int:
    """Do all that ``depbench leaderboard`` does, and return its exit status.

    ``in_memory`` is the value of the notebook's variable that the source names, if there is one.
    """
    # Checked first, so that a mistake does not cost a long run.
    check_scoring([], None, options.level)
    page = (options.output or DEFAULT_PAGE).expanduser()
    paths = report_paths(page)
    baseline = options.baseline and read_record(options.baseline, options.level, options.score)

    results = finished = studies.finished_results(options, in_memory)
    if results is None:
        results = studies.compute(studies.chosen_study(options), options)
    results = results.scored_by(options.score)
    if (score := results.provenance["study"].get("score")) != options.score:  # The study's own.
        baseline = options.baseline and read_record(options.baseline, options.level, score)
    record = record_of(results, options.level)
    record["command"] = _reproducing_command(options, page, results, finished is not None)
    record = with_contents(results, record)
    verdict = against(baseline, record) if baseline and not record["unfinished"] else None
    # Were the baseline replaced, losses too small to show in one run would add up unseen.
    written = write_report(
        results, record, page, show_rows=options.show_rows, spared=options.baseline
    )

    if options.as_json:
        if verdict:
            record |= verdict._asdict() | {"regressions": verdict.regressions.to_dict("records")}
        print_json(record)
    else:
        score_tables.print_ranking(results, options.level)
        if verdict:
            _print_verdict(verdict)
    score_tables.warn_of_failures(results)
    spared = f"; {options.baseline} is the baseline, and stays as it was" * (written != paths)
    print(f"Wrote {', '.join(map(str, written))}{spared}", file=sys.stderr)
    studies.require_finished(results)
    return REGRESSION_STATUS if verdict and len(verdict.regressions) else 0


def _reproducing_command(
    options: LeaderboardOptions, page: Path, results: Results, saved: bool
) -> str:
    """The command that the page shows, with which a reader can compute it again."""
    renamed = "shortened_paths" in results.provenance or FROM_PYTHON in str(results.provenance)
    # The user's words then mean nothing elsewhere, but the page has the study.
    from_file = saved or renamed or options.source not in (None, *registry.suites.entries())
    return studies.as_command("leaderboard", options, "-o", page.name, from_file=from_file)


def _print_verdict(verdict: Verdict) -> None:
    print()
    if len(worse := verdict.regressions):
        print_table(list(worse), worse.to_numpy().tolist(), "Significantly worse than the baseline")
    else:
        print(f"Nothing is worse than the baseline, in {verdict.comparisons:,} comparisons.")
    if verdict.not_compared:
        print(f"Gone or redefined, so not compared: {', '.join(verdict.not_compared)}")
