"""A robot's state, pieced together from whichever messages a bag has."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from estimator.imu import to_pelvis
from surefoot.replay.message import Message
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.robot import Robot
from surefoot_core.sample import CorruptSampleError, check_readings
from surefoot_core.state import RobotState
from surefoot_core.wire.unitree import UnitreeCodec

ROLES = {
    "state": ("AnymalState", "LowState"),
    "joints": ("JointState",),
    "odometry": ("Odometry",),
    "imu": ("Imu",),
    "velocity": ("Twist", "TwistStamped"),
    "map": ("GridMap",),
}
"""The types that can play each, by their last name: copies of a message are often in a renamed package."""


def choose_topics(topics: Mapping[str, str], chosen: Mapping[str, str], needs_map: bool) -> dict[str, str]:
    """A topic for each role that the replay uses. `chosen` are the user's; `none` leaves a role out."""

    def find(role: str) -> dict[str, str]:
        candidates = [topic for topic, kind in topics.items() if kind.rpartition("/")[2] in ROLES[role]]
        if role in chosen and chosen[role] not in (*candidates, "none"):
            raise unknown(f"{role} topic", chosen[role], [*candidates, "none"])
        if role not in chosen and len(candidates) > 1:
            raise SurefootError(
                f"several topics could give the {role}; choose with --{role}-topic: {', '.join(candidates)}"
            )
        topic = chosen.get(role, candidates[0] if candidates else "none")
        return {} if topic == "none" else {role: topic}

    roles = ({} if "joints" in chosen else find("state")) or find("joints")
    if "joints" in roles:
        roles |= find("imu") | find("odometry")
    lacking = None
    if not roles.keys() & {"state", "imu", "odometry"}:
        lacking = "an Imu or Odometry beside the JointState" if roles else "an AnymalState, LowState or JointState"
    elif needs_map and "map" not in (roles := roles | find("map")):
        lacking = "the GridMap that this policy needs"
    if lacking:
        holds = ", ".join(f"{topic} ({kind})" for topic, kind in list(topics.items())[:12]) or "no topics"
        raise SurefootError(f"the bag lacks {lacking}.\nIt holds {holds}{', ...' * (len(topics) > 12)}")
    return roles | find("velocity")


def _numbers(vector: Any, axes: str = "xyz") -> Array:
    """A Vector3, Point or Quaternion as an array."""
    return np.array([getattr(vector, axis) for axis in axes])


class StateSource:
    """Keeps the newest message of each role, and decodes only those that a tick uses."""

    def __init__(self, robot: Robot, roles: Mapping[str, str], topics: Mapping[str, str]) -> None:
        self._robot, self.roles = robot, [role for role in ("state", "joints", "odometry", "imu") if role in roles]
        self._unitree = "state" in roles and topics[roles["state"]].endswith("LowState")
        self._codec = UnitreeCodec(robot.joint_names, crc_optional=True)
        self.newest: dict[str, Message] = {}
        self.frame = "odom"

    def _joints(self, joints: Any, stance: Array, driven: set[str]) -> dict[str, Array]:
        place = {name: i for i, name in enumerate(joints.name)}
        if absent := [name for name in self._robot.joint_names if name in driven and name not in place]:
            raise SurefootError(f"the bag has no joint {absent[0]}; its joints are {', '.join(joints.name)}")
        if not len(joints.name) == len(joints.position) == len(joints.velocity):
            raise SurefootError("the bag's joint states lack positions or velocities")
        # Joints that the policy neither sees nor drives may be absent.
        order = [place.get(name, -1) for name in self._robot.joint_names]
        q, dq = (np.append(values, 0.0)[order] for values in (joints.position, joints.velocity))
        return {"joint_position": np.where(np.array(order) < 0, stance, q), "joint_velocity": dq}

    def state(self, stance: Array, used_joints: set[str]) -> RobotState:
        """From the newest of each. An Imu is taken to be aligned with the base."""
        if self._unitree:
            state = self._codec.decode(self.newest["state"].raw).state
            return to_pelvis(state, self._robot.waist)
        fields: dict[str, Any] = {}
        for role in self.roles:
            message = self.newest[role].decode()
            if role == "state" and message.state:
                raise CorruptSampleError(f"the robot reports state {message.state}")
            if role in ("state", "joints"):
                fields |= self._joints(message.joints if role == "state" else message, stance, used_joints)
            if role in ("state", "odometry"):
                pose, twist = message.pose.pose, message.twist.twist
                self.frame = (message.pose if role == "state" else message).header.frame_id
                fields |= {"position": _numbers(pose.position), "orientation": _numbers(pose.orientation, "wxyz")}
                fields |= {"linear_velocity": _numbers(twist.linear), "angular_velocity": _numbers(twist.angular)}
            if role == "imu":
                # Odometry's heading goes with its position, so its orientation stays.
                fields = {"orientation": _numbers(message.orientation, "wxyz")} | fields
                fields["angular_velocity"] = _numbers(message.angular_velocity)
        check_readings(np.concatenate(list(fields.values())), state := RobotState(**fields))
        return state
