"""What a replay gives for each tick."""

from collections.abc import Sequence
from dataclasses import dataclass

from elevation_bridge import ElevationMap
from surefoot_core.arrays import Array
from surefoot_core.state import RobotState


@dataclass(slots=True)
class Moment:
    """One tick."""

    time: float
    """[s] from the first."""
    mode: str
    state: RobotState | None = None
    velocity: Array | None = None
    """Commanded."""
    target: Array | None = None
    """[rad] the replay's."""
    recorded: Array | None = None
    """[rad] what the robot was sent, where the bag tells."""
    estimate: Array | None = None
    """[m/s] the policy's own of its velocity."""
    latency: float | None = None
    """[s]"""
    terrain: ElevationMap | None = None
    unusual: Sequence[str] = ()
    """The observation terms that were outside the range seen in training."""


@dataclass(frozen=True)
class Event:
    """Something that happened, or that is wrong with the bag."""

    time: float
    text: str
    anomaly: bool = True
