"""The policy description: the facts that a bare network lacks, as a user or an importer states them."""

import re
from typing import Any, Literal

from pydantic import Field, JsonValue

from estimator.stage import Wiring
from surefoot.policy.manifest import FORMAT_VERSION, CommandLimits, Manifest
from surefoot.policy.terms import known_terms
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.robot import Robot
from surefoot_core.schema import Range, Record, parse

PerJoint = float | tuple[float, ...] | dict[str, float]
"""One number for all; a list in the order of `joints`; or numbers by joint name or regular expression."""
Facts = dict[str, Any]
"""Some of a description's keys."""

_JOINT_TERMS = ("joint_position", "joint_velocity")
_EXAMPLES = {
    "period": "period: 0.02",
    "joints": "joints: [FIRST_ACTIONS_JOINT, SECOND_ACTIONS_JOINT, ...]",
    "stance": "stance: [RADIANS, ...]",
    "kp": "kp: 80",
    "kd": "kd: 2",
    "action_scale": "action_scale: 0.25",
    "observations": "observations: [{term: angular_velocity, scale: 0.25}, ...]",
    "commands": "commands: {vx: [-0.5, 1.0], vy: [-0.5, 0.5], wz: [-1.0, 1.0]}",
}


class Observed(Record):
    """One term of the network's input."""

    term: str
    scale: float | tuple[float, ...] = 1.0
    clip: Range | None = None
    """Applied before the scale."""
    history: int | None = None
    """Frames, where they differ from the description's `history`."""
    params: dict[str, JsonValue] = Field(default_factory=dict)
    """Joint terms read the description's `joints`, unless these name others."""


class Window(Record):
    """How past frames are laid out."""

    frames: int
    layout: Literal["by_term", "by_time"]
    order: Literal["oldest_first", "newest_first"]
    fill: Literal["repeat", "zeros"]


class Held(Record):
    """A joint that no action drives. What is not given comes from the robot's description."""

    stance: float | None = None
    kp: float | None = None
    kd: float | None = None


class PolicyDescription(Record):
    """docs/policies.md explains each key."""

    period: float
    joints: tuple[str, ...] = Field(min_length=1)
    stance: PerJoint
    kp: PerJoint
    kd: PerJoint
    action_scale: PerJoint
    action_offset: PerJoint | None = None
    action_clip: Range | tuple[Range, ...] | None = None
    target_clip: Range | tuple[Range, ...] | None = None
    held: dict[str, Held] = Field(default_factory=dict)
    observations: tuple[Observed, ...]
    rename: dict[str, Observed] = Field(default_factory=dict)
    """Our term, and its parameters, for a name in the export that we do not know."""
    history: Window = Window(frames=1, layout="by_term", order="oldest_first", fill="repeat")
    imu_frame: Literal["base", "torso"] | None = None
    commands: CommandLimits


def per_joint(key: str, given: Any, joints: tuple[str, ...]) -> list[Any]:
    """One value per joint, from any of the forms of `PerJoint`."""
    if isinstance(given, dict):
        try:
            matches = [[v for name, v in given.items() if re.fullmatch(name, joint)] for joint in joints]
        except re.error as error:
            raise SurefootError(f"`{key}` has a bad regular expression: {error}") from error
        for joint, values in zip(joints, matches, strict=True):
            if len(set(values)) != 1:
                raise SurefootError(f"`{key}` gives {len(values)} values for {joint}; give exactly one")
        return [values[0] for values in matches]
    if isinstance(given, tuple) and len(given) != len(joints):
        raise SurefootError(f"`{key}` has {len(given)} values, for {len(joints)} joints")
    return list(given) if isinstance(given, tuple) else [given] * len(joints)


def _ranges(key: str, given: Any, joints: tuple[str, ...]) -> list[Any]:
    return per_joint(key, given, joints) if given and isinstance(given[0], tuple) else [given] * len(joints)


def missing(key: str, line: str) -> SurefootError:
    """The error for a fact that the export does not state."""
    return SurefootError(f"the export does not state `{key}`; add the line `{line}` to a YAML file given with --config")


def to_manifest(facts: Facts, robot: Robot, wiring: Wiring, origin: dict[str, Any], source: str) -> Manifest:
    """Resolve a description against a robot. Nothing that is missing is guessed."""
    for key, line in _EXAMPLES.items():
        if key not in facts and set(facts) <= set(PolicyDescription.model_fields):
            raise missing(key, line)
    policy = parse(PolicyDescription, facts, source)
    for joint in (*policy.joints, *policy.held):
        robot.index(joint)
    if policy.imu_frame is None and robot.waist_joint:
        raise missing("imu_frame", "imu_frame: base` or `imu_frame: torso")
    stance, kp, kd, scale = (
        per_joint(k, getattr(policy, k), policy.joints) for k in ("stance", "kp", "kd", "action_scale")
    )
    offset = stance if policy.action_offset is None else per_joint("action_offset", policy.action_offset, policy.joints)
    clips = [_ranges(key, getattr(policy, key), policy.joints) for key in ("action_clip", "target_clip")]
    driven = {joint: {"stance": stance[i], "kp": kp[i], "kd": kd[i]} for i, joint in enumerate(policy.joints)}
    if not all(kp):
        raise missing("kp", "kp: NUMBER` (its gains are zero), and `kd: NUMBER")
    observed = [
        term.model_copy(update=policy.rename[term.term].model_dump(exclude_unset=True))
        if term.term in policy.rename
        else term
        for term in policy.observations
    ]
    for term in observed:
        if term.term not in known_terms():
            line = f"rename: {{{term.term}: {{term: OUR_NAME}}}}"
            raise SurefootError(
                f"{unknown('observation term', term.term, known_terms())}.\nAdd `{line}` with --config."
            )
    terms = [
        dict(term)
        | {
            "history": term.history or policy.history.frames,
            "params": ({"joints": list(policy.joints)} if term.term in _JOINT_TERMS else {}) | term.params,
        }
        for term in observed
    ]
    fields = {
        "format_version": FORMAT_VERSION,
        "robot": robot.name,
        "period": policy.period,
        "joints": {name: driven.get(name) or _held(name, policy, robot) for name in robot.joint_names},
        "actions": [
            dict(zip(("joint", "scale", "offset", "clip", "target_clip"), row, strict=True))
            for row in zip(policy.joints, scale, offset, *clips, strict=True)
        ],
        "observations": {
            "observation": {"terms": terms, "usual": None} | policy.history.model_dump(exclude={"frames"})
        },
        "sensor_joint": robot.waist_joint if policy.imu_frame == "torso" else None,
        "networks": [wiring],
        "estimates": [],
        "command_limits": policy.commands,
        "origin": origin,
        "rehearsal": None,
    }
    return parse(Manifest, fields, source)


def _held(joint: str, policy: PolicyDescription, robot: Robot) -> dict[str, float]:
    link = robot.links[robot.index(joint)]
    given = policy.held.get(joint, Held()).model_dump(exclude_none=True)
    if len(given) < 3 and not robot.described:
        raise missing(f"held.{joint}", f"held: {{{joint}: {{stance: 0, kp: 40, kd: 2}}}}")
    return {"stance": link.stance, "kp": link.kp, "kd": link.kd} | given
