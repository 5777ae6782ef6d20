"""What a link hands to the loop."""

from dataclasses import dataclass

from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.state import RobotState


class CorruptSampleError(SurefootError):
    """A message from the robot that must not be acted on."""


def check_readings(values: Array, state: RobotState) -> None:
    """Refuse a state that no sensor gives. `values` are all its numbers, in one array."""
    if not values.dot(values) < 1e16:
        raise CorruptSampleError(state.defect(len(state.joint_position)) or "a reading beyond any sensor's range")
    if not 0.8 < state.orientation.dot(state.orientation) < 1.2:
        raise CorruptSampleError("an orientation that is not a unit quaternion")


@dataclass(slots=True)
class Sample:
    """What the tick needs, checked to be finite."""

    state: RobotState
    clock: int
    """The robot's counter or stamp; 0 if it sends none."""
    readings: bytes
    """The sensor values as they came, to tell a frozen stream by."""


@dataclass(frozen=True, slots=True)
class Gamepad:
    """A remote or a joystick."""

    buttons: frozenset[str]
    """Those held down, by the names on Unitree's remote."""
    sticks: tuple[float, float, float]
    """Forward, left and turn left, each from -1 to 1."""


@dataclass(frozen=True, slots=True)
class Vitals:
    """The rest of a sample, which can wait until the command is out."""

    motor_error: str | None = None
    heat: float = 0.0
    """The hottest motor's temperature, as a share of its limit."""
    hottest: str = ""
    remote: Gamepad | None = None
