"""Finished trials on disk, so that a run resumes and reruns only what changed."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depbench.core.records import FACT_COUNT, TRIAL, Status
from depbench.core.task import HYPOTHESES
from depbench.core.validation import Array
from depbench.harness.store import layout
from depbench.harness.store.layout import Stamps
from depbench.harness.workers.units import Report, Unit
from depbench.support.atomic_write import replacing

ROW = np.dtype(
    [("key", "u8"), ("hypothesis", "u1"), ("trial", "u4"), ("drawn", "u4"), ("record", TRIAL)]
)
"""``drawn`` is the `sample_digest` of the trial's block."""
POINT = np.dtype([("key", "u8"), ("facts", "f8", FACT_COUNT)])
_TOLERANCE = 1e-9  # Another processor, or another alignment in memory, rounds otherwise.
_BATCH_TOLERANCE = 1e-5  # So does another size of batch, perhaps in single precision.


class Checkpoint(NamedTuple):
    """Finished trials, with the facts of their grid points and the reasons for their skips."""

    rows: Array
    points: Array
    messages: dict[int, str]

    @classmethod
    def load(cls, path: Path) -> "Checkpoint | None":
        """None if the file is damaged, or holds anything but today's records."""
        try:
            with path.open("rb") as file, np.load(file) as arrays:
                rows, points = arrays["rows"], arrays["points"]
                messages = {int(k): str(text) for k, text in json.loads(arrays["notes"].item())}
        except Exception:  # Damage shows as any of a dozen errors; zip's checksum finds it.
            return None
        expected = (rows.dtype, rows.ndim, points.dtype, points.ndim) == (ROW, 1, POINT, 1)
        return cls(rows, points, messages) if expected else None

    def save(self, path: Path) -> None:
        notes = json.dumps([*self.messages.items()]).encode()
        with replacing(path) as temporary:
            np.savez(temporary, rows=self.rows, points=self.points, notes=notes)

    @classmethod
    def joined(cls, parts: Collection["Checkpoint"]) -> "Checkpoint":
        return cls(
            np.concatenate([np.empty(0, ROW), *(each.rows for each in parts)], dtype=ROW),
            np.concatenate([np.empty(0, POINT), *(each.points for each in parts)], dtype=POINT),
            {key: text for each in parts for key, text in each.messages.items()},
        )

    def without_repeats(self) -> "Checkpoint":
        """One row for each trial: an answer rather than a failure."""
        order, repeats = self._by_trial()
        return self._replace(rows=self.rows[np.delete(order, repeats)])

    def is_contradictory(self) -> bool:
        """Whether a trial has two answers, as when runs at once read different settings."""
        order, repeats = self._by_trial()
        earlier, later = (self.rows["record"][order[each]] for each in (repeats - 1, repeats))
        return not (agree(earlier, later, batched=True) | (later["status"] == Status.FAILED)).all()

    def _by_trial(self) -> tuple[Array, Array]:
        """The rows' order by trial, with failures last, and the places in it that repeat one."""
        failed = self.rows["record"]["status"] == Status.FAILED
        columns = [self.rows[name] for name in ("trial", "hypothesis", "key")]
        order = np.lexsort([failed, *columns])
        same = np.all([each[order][1:] == each[order][:-1] for each in columns], axis=0)
        return order, np.flatnonzero(same) + 1


class CacheEntry:
    """The stored trials of one detector on one scenario, for one seed and one state of the code."""

    def __init__(self, store: Path, identity: str, stamps: Stamps) -> None:
        self._folder, self._stamps = layout.entry_folder(store, identity, stamps.code), stamps
        self._waiting: list[Checkpoint] = []
        self._stamped = self._dropped = self._contradicted = False

    def read(self) -> Checkpoint:
        stored = Checkpoint.joined(self._checkpoints().values())
        if not stored.is_contradictory():
            return stored
        self._dropped = self._contradicted = True  # A few checks might see only one of the runs.
        return Checkpoint.joined([])

    def what_changed(self) -> str:
        """Why trials that were once stored no longer count; empty if there were none."""
        if self._contradicted:
            return "two runs at once stored different outputs for the same trials"
        earlier = filter(None, map(Stamps.read, layout.folders_in(self._folder.parent)))
        latest = max(earlier, key=lambda each: each.used, default=None)
        if self._folder.is_dir() or not latest:
            return ""
        for role, now in self._stamps.code.items():
            if (then := latest.code.get(role, now)).key != now.key:
                names = [k for k in now.parts | then.parts if now.parts.get(k) != then.parts.get(k)]
                more = f" and {len(names) - 1} more" if len(names) > 1 else ""
                return f"{names[0] if names else 'code or data'}{more} changed in the {role}"
        return ""

    def add(self, unit: Unit, report: Report) -> None:
        rows = np.empty(len(unit.slots), ROW)
        rows["key"], rows["record"], rows["drawn"] = unit.key, report.trials, drawn(unit, report)
        rows["hypothesis"], rows["trial"] = unit.slots.T
        if len(rows := rows[report.trials["status"] != Status.PENDING]):
            points = np.array([(unit.key, report.facts)], POINT)
            self._waiting.append(Checkpoint(rows, points, report.messages))

    def drop(self) -> None:
        """Have the next `flush` delete all trials so far. A mere plan thus deletes nothing."""
        self._waiting, self._dropped = [], True

    def flush(self, *, tidy: bool = False) -> None:
        """Write what was added. A store that cannot be written to does not stop the run."""
        try:
            if self._dropped:
                self._delete(layout.checkpoints(self._folder))
                self._dropped = False
            if not self._stamped and (self._waiting or self._folder.is_dir()):
                with suppress(OSError):  # A store that is only read may be read-only.
                    self._stamps.write(self._folder)
                self._stamped = True
            if self._waiting:
                Checkpoint.joined(self._waiting).save(layout.new_checkpoint(self._folder))
                self._waiting = []
            if tidy and len(layout.checkpoints(self._folder)) > 1:
                parts = self._checkpoints()
                if not (merged := Checkpoint.joined(parts.values())).is_contradictory():
                    merged.without_repeats().save(layout.new_checkpoint(self._folder))
                    self._delete(parts)
        except OSError as error:
            layout.warn_unwritable(self._folder, error)

    def _checkpoints(self) -> dict[Path, Checkpoint]:
        loaded = {path: Checkpoint.load(path) for path in layout.checkpoints(self._folder)}
        return {path: each for path, each in loaded.items() if each}

    @staticmethod
    def _delete(paths: Collection[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)


def drawn(unit: Unit, report: Report) -> Array:
    """For each of a unit's slots, the digest of its block of samples; 0 if none was drawn."""
    digests = np.array([report.drawn.get(index, 0) for index in range(len(HYPOTHESES))], np.uint32)
    return np.asarray(digests[unit.slots[:, 0]])


def agree(first: Array, second: Array, *, batched: bool) -> Array:
    """Which records are the same in all but their timings and messages."""
    tolerance = _BATCH_TOLERANCE if batched else _TOLERANCE
    same = first["status"] == second["status"]
    for name in ("output", "evidence", "pvalue", "truth"):
        close = np.isclose(first[name], second[name], tolerance, 0, equal_nan=True)
        same &= close | (first["status"] != Status.OK)
    return same
