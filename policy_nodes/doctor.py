"""Checking a robot's set-up by listening. Nothing is sent to the motors."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from estimator.odometry import LegOdometry
from policy_nodes.bringup import interfaces
from policy_nodes.bringup.environment import select_fast_dds, stay_on_loopback, take_priority
from policy_nodes.bringup.folder import clean_namespace
from policy_nodes.bringup.settings import Settings
from policy_nodes.bringup.stack import check_link
from policy_nodes.links.link import Link, open_link
from policy_nodes.ros.polling import new_node
from surefoot.loop.admission import load_crew
from surefoot.robots import load_robot
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot
from surefoot_core.rotations import gravity_in
from surefoot_core.sample import CorruptSampleError, Sample, Vitals

_DISCOVERY, _LISTEN = 4.0, 2.0
"""[s]"""
_RANGE_SLACK = 0.15
"""[rad]"""


@dataclass(frozen=True)
class Finding:
    """One check."""

    check: str
    found: str
    remedy: str = ""
    """Empty if all is well."""
    required: bool = True
    """Whether the stack cannot run safely without the remedy."""


@dataclass
class _Heard:
    samples: list[Sample] = field(default_factory=list)
    corrupt: list[str] = field(default_factory=list)
    vitals: Vitals = field(default_factory=Vitals)
    other_controller: str | None = None
    map_verdict: Any = None


def _listen(node: Any, link: Link, settings: Settings, robot: Robot, maps: bool) -> _Heard:
    from policy_nodes.ros.messages import frame_prefix

    heard, intake, odometry, assessed = _Heard(), None, LegOdometry(robot) if maps else None, 0.0
    if maps:
        interfaces.provide(interfaces.NEEDED["maps"])
        from policy_nodes.elevation.intake import MapIntake

        intake = MapIntake(node, settings, robot)
    if link.receive(_DISCOVERY) is None:
        return heard
    deadline = time.monotonic() + _LISTEN
    while (now := time.monotonic()) < deadline:
        try:
            if (message := link.receive(0.05)) is not None:
                heard.samples.append(link.decode(message))
                heard.vitals = link.vitals(message)
        except CorruptSampleError as error:
            heard.corrupt.append(str(error))
        if now - assessed > 0.1:
            heard.other_controller, assessed = link.other_controller(now, armed=False), now
            if intake and odometry and heard.samples:
                if (state := heard.samples[-1].state).position is None:
                    odometry.complete(state, 0.1)
                intake.keeper.observe(state)
                heard.map_verdict = intake.assess(now, link.odometry_frame or f"{frame_prefix(node)}odom")[0]
    return heard


def _sensors(heard: _Heard, robot: Robot, settings: Settings) -> Iterator[Finding]:
    state, vitals = heard.samples[-1].state, heard.vitals
    low, high = robot.per_joint("range").T
    excess = np.maximum(low - state.joint_position, state.joint_position - high)
    worst = int(excess.argmax())
    if excess[worst] > _RANGE_SLACK:
        found = f"{robot.joint_names[worst]} reads {state.joint_position[worst]:.2f} rad, outside its range"
        yield Finding("joints", found, f"check that this is a {robot.name}, and calibrate the joint")
    elif len({sample.readings for sample in heard.samples}) == 1:
        yield Finding("joints", "the readings never change", "restart the robot's driver")
    else:
        yield Finding("joints", "all within their ranges")
    tilt = float(np.arccos(np.clip(-gravity_in(state.orientation)[2], -1, 1)))
    yield Finding(
        "IMU", f"tilted {tilt:.2f} rad", "set the robot upright, or check the IMU" * (tilt > settings.max_tilt)
    )
    if vitals.motor_error:
        yield Finding("motors", vitals.motor_error, "clear the error with the maker's tools")
    elif vitals.hottest:
        found = f"{vitals.hottest} is the hottest, at {vitals.heat:.0%} of its limit"
        yield Finding("motors", found, "let it cool" * (vitals.heat >= settings.heat_warning))


def examine(settings: Settings, namespace: str) -> Iterator[Finding]:
    """Every check that can be made."""
    robot, scans = load_robot(settings.robot), False
    check_link(settings, robot)
    try:
        if settings.policy:
            policy, reserve = load_crew(robot, settings.policy, settings.reserve, settings.hardware, False)
            scans = "terrain" in policy.needs
            yield Finding("policy", f"{policy.name} and its reserve {reserve.name} are verified, and fit {robot.name}")
    except SurefootError as error:
        found, _, remedy = str(error).partition("; ")
        yield Finding("policy", found, remedy or "import or export the policy again")
    interfaces.provide(interfaces.NEEDED[robot.protocol])
    (stay_on_loopback if settings.loopback else select_fast_dds)()
    node = new_node("surefoot_doctor", ["--ros-args", "-r", f"__ns:={clean_namespace(namespace)}"], bare=True)
    heard = _listen(node, open_link(node, settings, robot), settings, robot, scans or bool(settings.map_topic))
    rate = len(heard.samples) / _LISTEN
    if heard.corrupt:
        found = f"{len(heard.corrupt)} corrupt samples in {_LISTEN:g} s: {heard.corrupt[-1]}"
        yield Finding("samples", found, "check the cable, and that --robot names this robot")
    if not heard.samples:
        hardware = "check the cable, the robot's power, --interface and the `state_topic` parameter"
        yield Finding(
            "link", "no state from the robot", hardware if settings.hardware else "for a real robot add --link hardware"
        )
    else:
        slow = f"expected {robot.rate:g} Hz; use a cable, and check the machine's load" * (rate < 0.7 * robot.rate)
        yield Finding("link", f"{rate:.0f} Hz", slow)
        yield from _sensors(heard, robot, settings)
        found, _, remedy = (heard.other_controller or "none").partition("; ")
        yield Finding("other controllers", found, remedy)
    if verdict := heard.map_verdict:
        yield Finding("map", verdict.reason, "check the mapping node, and --map-topic" * (verdict.health != "ok"))
    allowed = take_priority(settings.priority)
    remedy = "add `@realtime - rtprio 90` to /etc/security/limits.conf, and join that group" * (not allowed)
    yield Finding("real-time priority", "allowed" if allowed else "not allowed", remedy, required=False)
