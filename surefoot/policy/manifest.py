"""Everything that a step needs to know, as stored in a policy file's manifest.json."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue, NonNegativeFloat, model_validator

from estimator.stage import Wiring
from surefoot_core.schema import Range, Record

FORMAT_VERSION = 1


class JointSetting(Record):
    """One of the robot's joints. If no action drives it, it is held at its stance."""

    stance: float
    """[rad]"""
    kp: NonNegativeFloat
    kd: NonNegativeFloat


class Action(Record):
    """One output of the actor: target = offset + scale * action."""

    joint: str
    scale: float
    offset: float
    clip: Range | None
    """Bounds on the action, which the next observation sees clipped."""
    target_clip: Range | None
    """[rad] bounds on the target."""


class TermSetting(Record):
    """One observation term: its value is clipped, then scaled."""

    term: str
    params: dict[str, JsonValue]
    clip: Range | None
    scale: float | tuple[float, ...]
    history: int = Field(ge=1, le=512)
    """Frames, counting the present one."""


class Group(Record):
    """One input vector."""

    terms: tuple[TermSetting, ...] = Field(min_length=1, max_length=64)
    layout: Literal["by_term", "by_time"]
    order: Literal["oldest_first", "newest_first"]
    fill: Literal["repeat", "zeros"]
    """What stands for the past after a reset."""
    usual: tuple[Range, ...] | None
    """For each value of a frame, the range that training saw; None where that is not known."""


class CommandLimits(Record):
    """The velocities that the policy may be asked for."""

    vx: Range
    """[m/s]"""
    vy: Range
    """[m/s]"""
    wz: Range
    """[rad/s]"""

    @model_validator(mode="after")
    def _allow_standing(self) -> "CommandLimits":
        if any(low > 0 or high < 0 for low, high in (self.vx, self.vy, self.wz)):
            raise ValueError("each range must include zero, so that the robot can be told to stand")
        return self


class Rehearsal(Record):
    """How the policy did in a short simulation."""

    passed: bool
    summary: str
    robots: tuple[str, ...]
    """Those on which it has passed; or the one on which it failed."""
    seconds: float
    speed: float
    """[m/s] reached."""
    commanded_speed: float
    """[m/s]"""


class Manifest(Record):
    """Nothing here has a default."""

    format_version: Literal[1]
    robot: str
    period: float = Field(ge=0.002, le=0.05)
    """[s]"""
    joints: Annotated[dict[str, JointSetting], Field(min_length=1, max_length=256)]
    """In the robot's order."""
    actions: tuple[Action, ...] = Field(min_length=1)
    observations: Annotated[dict[str, Group], Field(min_length=1, max_length=8)]
    sensor_joint: str | None
    """The waist joint past which the policy's IMU sits; None if it observes the base."""
    networks: tuple[Wiring, ...] = Field(min_length=1, max_length=8)
    """In running order. One gives the signal `action`."""
    estimates: tuple[str, ...]
    """The signals that `Controller.estimates` shows."""
    command_limits: CommandLimits
    origin: dict[str, JsonValue]
    rehearsal: Rehearsal | None

    @property
    def scan_pattern(self) -> JsonValue:
        """That of the height scan, if there is one."""
        terms = (term for group in self.observations.values() for term in group.terms)
        return next((term.params["pattern"] for term in terms if term.term == "height_scan"), None)

    @property
    def used_joints(self) -> set[str]:
        """Those that it drives or observes."""
        listed = (term.params.get("joints") for group in self.observations.values() for term in group.terms)
        observed = {str(joint) for joints in listed if isinstance(joints, list) for joint in joints}
        return observed | {action.joint for action in self.actions} | set(filter(None, [self.sensor_joint]))

    @model_validator(mode="after")
    def _joints_agree(self) -> "Manifest":
        driven = [action.joint for action in self.actions]
        for joint in [*driven, *filter(None, [self.sensor_joint])]:
            if joint not in self.joints:
                raise ValueError(f"{joint!r} is not a joint of {self.robot}; its joints: {', '.join(self.joints)}")
        if len(set(driven)) < len(driven):
            raise ValueError("two actions drive the same joint")
        if not all(action.scale for action in self.actions):
            raise ValueError("an action has a scale of zero")
        return self
