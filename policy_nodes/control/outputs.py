"""What the active node publishes after each write. What nobody listens to is not even built."""

import json
import os
import statistics
import time
from collections import deque
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from sensor_msgs.msg import JointState
from surefoot_msgs.msg import Status, Tick, Values
from tf2_msgs.msg import TFMessage

from elevation_bridge import ElevationMap
from policy_nodes.bringup.settings import Settings
from policy_nodes.links.link import Link
from policy_nodes.ros.messages import doubles, fill_tick, frame_prefix, transform
from surefoot.loop.loop import Loop
from surefoot.loop.memory import capture
from surefoot_core.state import JointCommand


class Outputs:
    """`surefoot/tick`, `surefoot/status`, `joint_states`, `/tf` and `/diagnostics`."""

    def __init__(self, node: Any, settings: Settings, loop: Loop, link: Link) -> None:
        self._node, self._settings, self._loop, self._link = node, settings, loop, link
        self._prefix = frame_prefix(node)
        self._ticks = node.create_publisher(Tick, "surefoot/tick", 10)
        self._statuses = node.create_publisher(Status, "surefoot/status", 10)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._joints = self._frames = None
        if link.odometry_frame is None:
            self._joints = node.create_publisher(JointState, "joint_states", 10)
            self._frames = node.create_publisher(TFMessage, "/tf", 100)
        self.events: list[str] = []
        """For the next tick to carry."""
        self._tick, self._joint_state = Tick(pid=os.getpid()), JointState(name=loop.robot.joint_names)
        self._recent: deque[tuple[float, float]] = deque(maxlen=round(1 / loop.period) + 1)

    def before_settling(self) -> None:
        """Note what the tick was made from, before the loop moves on."""
        loop, tick = self._loop, self._tick
        tick.number, tick.afresh = tick.number + 1, loop.afresh
        tick.memory = capture(loop) if tick.afresh or tick.number % round(1 / loop.period) == 0 else ""
        controller = loop.crew.active.controller
        tick.commander, tick.policy_file = controller.digest * loop.piloted, str(loop.crew.policy.controller.path)
        tick.estimates = [Values(name=n, values=doubles(v)) for n, v in controller.estimates.items() if loop.piloted]
        tick.motion = loop.crew.motion or ""
        tick.map_stamp = loop.terrain.stamp if isinstance(loop.terrain, ElevationMap) else 0

    def tick(self, sent: JointCommand | None, latency: float) -> None:
        """First of all, as it is also the heartbeat that the standby waits for."""
        loop, tick = self._loop, self._tick
        state, stamp = loop.state if loop.fresh else None, tick.header.stamp
        stamp.sec, stamp.nanosec = divmod(time.time_ns(), 10**9)
        tick.header.frame_id = self._link.odometry_frame or f"{self._prefix}odom"
        tick.time, tick.mode, tick.walking, tick.latency = loop.now, loop.mode.value, loop.walking, latency
        tick.velocity, tick.events, self.events = doubles(np.array(loop.velocity, float)), self.events, []
        fill_tick(tick, state, sent)
        self._ticks.publish(tick)
        if state is None:
            return
        self._recent.append((loop.now, latency))
        if self._joints and self._joints.get_subscription_count():
            joints = self._joint_state
            joints.header.stamp, joints.position, joints.velocity = stamp, tick.joint_position, tick.joint_velocity
            self._joints.publish(joints)
        if self._frames and state.position is not None and self._frames.get_subscription_count():
            base = self._prefix + loop.robot.base.name
            pose = transform(stamp, tick.header.frame_id, base, state.position, state.orientation)
            self._frames.publish(TFMessage(transforms=[pose]))

    def publish_status(self, standby_pid: int, diagnose: bool) -> None:
        """The status, and with `diagnose` the diagnostics."""
        diagnose = diagnose and self._diagnostics.get_subscription_count()
        if diagnose or self._statuses.get_subscription_count():
            status = self.status(standby_pid)
            self._statuses.publish(status)
            if diagnose:
                self._diagnostics.publish(DiagnosticArray(header=status.header, status=[self._diagnosis(status)]))

    def status(self, standby_pid: int) -> Any:
        """A Status, as of now."""
        loop, crew = self._loop, self._loop.crew
        recent = [entry for entry in self._recent if loop.now - entry[0] < 1.1]
        scanning = next(
            (pilot.controller for pilot in (crew.policy, crew.candidate) if pilot and pilot.needs_map), None
        )
        status = Status(
            header=self._tick.header,
            robot=loop.robot.name,
            link=self._settings.link,
            mode=loop.mode.value,
            walking=loop.walking,
            closing=loop.closing,
            policy=crew.policy.name,
            reserve=crew.reserve.name,
            previous=crew.previous.name if crew.previous else "",
            alarms=list(loop.alarms.values()),
            pid=os.getpid(),
            standby_pid=standby_pid,
            velocity=self._tick.velocity,
            velocity_source=loop.steering.source,
            motion=(loop.walking and crew.performing) or "",
            motions=list(crew.policy.controller.motions),
            map=loop.map_problem or "the map is healthy",
            scan_pattern=json.dumps(scanning.manifest.scan_pattern) if scanning else "",
            joint_names=loop.robot.joint_names,
            estimates=self._tick.estimates,
        )
        if len(recent) > 1:
            status.rate = (len(recent) - 1) / (recent[-1][0] - recent[0][0])
            status.latency = statistics.median(latency for _, latency in recent)
        if loop.fault:
            status.fault, status.fault_time = loop.fault.cause, time.time() - (loop.now - loop.fault.time)
        if crew.candidate:
            status.candidate, status.candidate_failure = crew.candidate.name, crew.candidate.failure or ""
            status.candidate_gap, status.candidate_cost = doubles(crew.gap), crew.candidate.cost
        return status

    def _diagnosis(self, status: Any) -> Any:
        level = (
            DiagnosticStatus.ERROR if status.fault else DiagnosticStatus.WARN if status.alarms else DiagnosticStatus.OK
        )
        values = {
            name: getattr(status, name) for name in ("mode", "policy", "fault", "fault_time", "rate", "latency", "map")
        }
        values |= {estimate.name: estimate.values.tolist() for estimate in status.estimates}
        return DiagnosticStatus(
            level=level,
            name=f"{self._prefix}surefoot",
            hardware_id=status.robot,
            message="; ".join(filter(None, [status.fault, *status.alarms])) or status.mode,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
