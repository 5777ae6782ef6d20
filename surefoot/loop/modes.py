"""Modes, faults and answers."""

from dataclasses import dataclass
from enum import Enum

LISTENING = "still listening for other controllers; ask again in a second"


class Mode(str, Enum):
    """What the motors get."""

    IDLE = "idle"
    STAND = "stand"
    RUN = "run"
    RESERVE = "reserve"
    REST = "rest"
    DAMP = "damp"


@dataclass(frozen=True)
class Fault:
    """What went wrong, and when [s, on the loop's clock]."""

    cause: str
    time: float


@dataclass(frozen=True)
class Answer:
    """To a request, from wherever it came."""

    accepted: bool
    reason: str
