"""All that a leaderboard says, described once. The page, the Markdown and the JSON render it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from depbench.core.records import Status
from depbench.results.ranking import LEADERBOARD
from depbench.results.record import Record
from depbench.results.results import Results
from depbench.support.wording import counted
from depbench.views.report.blocks import Block, Section, section, terms, text
from depbench.views.report.board_sections import board_section
from depbench.views.report.reproduction import reproduction
from depbench.views.standings import Standing, standings

_FEWEST_NULL_ALARMS = 2.5  # With fewer expected above the threshold, intervals can be too narrow.
_METHOD = (
    "Every detector sees the same samples, so differences are paired. A failure counts against the "
    "detector, and oracles, which know the truth, are never ranked."
)
_SIZE_ADJUSTED = (
    "Size-adjusted power is measured at a threshold taken from each detector's own statistics on "
    "null samples, so all have the same rate of false alarms. It does not show that a detector's "
    "own p-value holds the level: only a measured size does."
)


def contents(results: Results, record: Record) -> Section:
    """The whole text, from the results and their ``record`` with its ``command``."""
    boards, study = standings(ranking_of(record)), record["provenance"]["study"]
    title = ": ".join(filter(None, ["Leaderboard", study.get("name")]))
    top = [
        *(text("warning", each) for each in _warnings(results, record, boards)),
        text("lead", study.get("description", "")),
        text("paragraph", _extent(results, record)),
    ]
    sections = [
        *(board_section(each, record) for each in boards),
        section("scenarios", "Scenarios", [], _scenarios(results)),
        _method(boards),
        reproduction(record),
        section("provenance", "Provenance", [_provenance(record["provenance"])]),
    ]
    return section("top", title + " (unfinished)" * bool(_stopped(record)), top, sections)


def ranking_of(record: Record) -> pd.DataFrame:
    """The record's rows of `Results.leaderboard`, as that table again."""
    table = pd.DataFrame(record["leaderboard"], columns=LEADERBOARD)
    return table.astype({"rank": "Int64", "oversized": "boolean", "seconds": float, "score": float})


def _stopped(record: Record) -> list[dict[str, Any]]:
    return [each for each in record["unfinished"] if not each["broken"]]


def _warnings(results: Results, record: Record, boards: list[Standing]) -> Iterator[str]:
    broken = {each["scenario"]: each["reason"] for each in record["unfinished"] if each["broken"]}
    if stopped := _stopped(record):
        total = sum(results[label]["status"].size for label in results if label not in broken)
        done = total - sum(each["total"] - each["done"] for each in stopped)
        yield (
            f"This run is unfinished: {done:,} of {total:,} samples are done "
            f"({1000 * done // total / 10:g}%). Nobody is ranked, and the scores are provisional."
        )
        for reason in dict.fromkeys(each["reason"] for each in stopped if each["reason"]):
            yield f"Why samples are pending: {reason}"
    for label, reason in broken.items():
        yield f"The scenario {label} is broken, and is left out of every score. {reason}"
    trials = record["provenance"]["study"]["trials"]
    if trials * record["level"] < _FEWEST_NULL_ALARMS and any(k.score.at_level for k in boards):
        yield "There are few trials for this level, so the intervals and ties are rough."


def _extent(results: Results, record: Record) -> str:
    """The size of the study, with the trials that were really done."""
    sound = [each for each in results.datasets.values() if "broken" not in each.attrs]
    done = [(each["status"].values != Status.PENDING).sum(-1).ravel() for each in sound]
    counts = np.concatenate(done or [np.zeros(1, int)])
    span = " to ".join(dict.fromkeys(f"{each:,}" for each in (counts.min(), counts.max())))
    planned = f" of {record['provenance']['study']['trials']:,} planned" * bool(_stopped(record))
    return (
        f"{counted(len(results.detectors), 'detector')} on {counted(len(sound), 'scenario')}, with "
        f"{span}{planned} trials at each point, at level {record['level']:g}."
    )


def _scenarios(results: Results) -> Iterator[Section]:
    for number, label in enumerate(results, 1):
        attrs = results[label].attrs
        role = " It counts toward size alone." * bool(attrs["independent"])
        blocks = [
            text("warning", attrs.get("broken", "")),
            text("note", (attrs["description"] + role).strip()),
            text("code", results.provenance["study"]["scenarios"][label]),
        ]
        yield section(f"scenario-{number}", label, blocks)


def _method(boards: list[Standing]) -> Section:
    adjusted = any(each.score.at_level and each.score.influence for each in boards)
    meanings = {k.title: k.meaning for each in boards for k in each.columns if k.meaning}
    paragraphs = [text("paragraph", each) for each in (_METHOD, _SIZE_ADJUSTED * adjusted)]
    return section("method", "Method", [*paragraphs, terms(meanings)])


def _provenance(provenance: dict[str, Any]) -> Block:
    machine = "{system} {architecture}, {cores} cores".format_map(provenance["machine"])
    versions = ", ".join(f"{name} {version}" for name, version in provenance["versions"].items())
    facts = {"Date": provenance["date"], "Seed": str(provenance["study"]["seed"])}
    return terms(facts | {"Machine": machine, "Versions": versions})
