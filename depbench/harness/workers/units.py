"""The unit of work: one detector on one block of trials at one grid point."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from depbench.core.records import FACT_COUNT, Status, message_key, pending
from depbench.core.validation import Array
from depbench.support.wording import printable

_LONGEST_MESSAGE = 500


@dataclass(frozen=True)
class Unit:
    scenario: str
    """The token under which a worker holds the scenario; likewise ``detector``."""
    detector: str
    point: Mapping[str, Any]
    key: int
    block: int
    slots: Array
    """A row (hypothesis, trial) for each sample to be scored."""
    scored: Array | None = None
    """The slots' stored records without resampling, if only their p-values are wanted."""
    timeout: float = 120.0
    """Seconds for which the worker may be silent, which bounds the size of a batch."""

    def part(self, chosen: slice) -> "Unit":
        """The unit of some of the slots."""
        scored = None if self.scored is None else self.scored[chosen]
        return replace(self, slots=self.slots[chosen], scored=scored)


@dataclass(frozen=True)
class Call:
    """Other work than a study's: ``function(*components, *arguments)``, done as a whole."""

    function: Callable[..., Any]
    components: Sequence[str]
    """The tokens under which a worker holds them."""
    arguments: tuple[Any, ...]


@dataclass
class Report:
    """What became of a unit's slots."""

    trials: Array
    plain: Array
    """With resampled p-values: the records that a study without them would have made."""
    messages: dict[int, str] = field(default_factory=dict)
    facts: Array = field(default_factory=lambda: np.full(FACT_COUNT, np.nan))
    drawn: dict[int, int] = field(default_factory=dict)
    """The `sample_digest` of the unit's block, for each hypothesis that was drawn."""
    hopeless: str = ""
    """If the worker died or hung on every sample that it tried, the message for untried ones."""
    broken: str = ""
    """Why the scenario could not draw some of the samples, which stay pending."""
    returned: Any = None
    """What a `Call` returned. Its report has no trials."""

    @classmethod
    def of(cls, unit: Unit) -> "Report":
        return cls(pending(len(unit.slots)), pending(len(unit.slots)))

    def mark(self, where: Any, status: Status, message: str) -> "Report":
        """Record why these slots failed, were skipped or stay pending, and return the report."""
        text = _one_line(message)
        self.messages[key := message_key(text)] = text
        self.trials[["reason", "status"]][where] = key, status
        return self

    def mark_broken(self, where: Any, message: str) -> "Report":
        """Leave these slots pending, because of a fault of the scenario."""
        self.broken = _one_line(message)
        return self.mark(where, Status.PENDING, message)

    def absorb(self, start: int, part: "Report") -> None:
        """Take in the report on the slots from ``start`` on."""
        self.trials[start : start + len(part.trials)] = part.trials
        self.plain[start : start + len(part.trials)] = part.plain[: len(part.trials)]
        self.messages |= part.messages
        self.drawn |= part.drawn
        self.facts = np.fmax(self.facts, part.facts)
        self.broken = self.broken or part.broken


def _one_line(message: str) -> str:
    return printable(message[:_LONGEST_MESSAGE])
