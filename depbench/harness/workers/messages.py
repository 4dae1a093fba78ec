"""What the caller and a worker tell each other, besides units and reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from depbench.harness.workers.pickling import PickledComponent

SCENARIO_STAGES = LOADING_SCENARIO, _ = "loading the scenario", "drawing samples"
"""The untimed work in which a crash is the scenario's fault."""
SELF_KILL = "killing itself"


@dataclass(frozen=True)
class Setup:
    """What a worker needs for the units of one detector on one scenario, or for a screen."""

    run: str
    pickles: Sequence[PickledComponent]
    """The scenario and the detector; for a screen, the detector and the null scheme."""
    versions: Mapping[str, str]
    timeout: float

    @property
    def owner(self) -> tuple[str, ...]:
        """Whose worker it must be. Empty for depbench's own code, which shares its workers."""
        strangers = [each.token for each in self.pickles if each.third_party]
        return (self.run, *strangers) if strangers else ()


class Started(NamedTuple):
    """A worker's first message. From here on, its silence counts against the timeout."""

    pid: int


class Stage(NamedTuple):
    """What a worker is about to do, in case it does not survive. Empty for the detector's work."""

    name: str
