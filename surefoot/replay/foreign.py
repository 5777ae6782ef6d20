"""Replaying someone else's bag, sampled as the live node would have."""

from collections.abc import Iterator, Mapping

import numpy as np

from elevation_bridge import ElevationMap
from elevation_bridge.frames import Frames
from elevation_bridge.keeper import MapKeeper, MapSettings
from elevation_bridge.scan import Scanner, ScanPattern
from estimator.odometry import LegOdometry
from surefoot.loop.settings import GuardSettings
from surefoot.loop.steering import Steering
from surefoot.policy.controller import Controller
from surefoot.replay.bag import Bag
from surefoot.replay.message import Message
from surefoot.replay.moment import Event, Moment
from surefoot.replay.sources import StateSource, choose_topics
from surefoot_core.robot import Robot
from surefoot_core.robot.kinematics import Legs
from surefoot_core.sample import CorruptSampleError
from surefoot_core.state import RobotState

_ROUNDING = 2000
"""[ns] by which a stamp that was once a float may miss its tick."""
_MAP_EVERY = 0.1


class ForeignReplay:
    """Time is the bag's own record of arrival, so zero stamps in the messages do no harm."""

    def __init__(
        self, bag: Bag, topics: Mapping[str, str], policy: Controller, robot: Robot, chosen: Mapping[str, str]
    ) -> None:
        self._bag, self._policy, self.joint_names = bag, policy, policy.joint_names
        roles = choose_topics(topics, chosen, "terrain" in policy.needs)
        self._roles = {topic: role for role, topic in roles.items()}
        self._source, self._guards = StateSource(robot, roles, topics), GuardSettings()
        self._steering, self._frames = Steering(self._guards.velocity_timeout), Frames()
        self._odometry = (
            LegOdometry(robot) if policy.needs & {"position", "linear_velocity"} and robot.described else None
        )
        self._keeper = MapKeeper(Legs(robot), MapSettings()) if "map" in roles else None
        if self._keeper:
            self._keeper.scanner = Scanner(ScanPattern.model_validate(policy.manifest.scan_pattern))
            self._roles |= {topic: "tf" for topic, kind in topics.items() if kind.endswith("/TFMessage")}
        self._terrain: ElevationMap | None = None
        self._ticks, self._start, self._problem = 0, 0, ""
        self.events = (
            [] if "velocity" in roles else [Event(0.0, "the bag has no velocity commands; zero is used", False)]
        )

    def moments(self) -> Iterator[Moment]:
        """One per period, from the first complete state, each on the newest messages and never a later one."""
        source, period = self._source, round(self._policy.period * 1e9)
        due, latest, patience = None, 0, round(self._guards.state_timeout * 1e9)
        for message in self._bag.messages(self._roles):
            if due is not None and message.time < latest - patience:
                self._report(latest, f"the clock steps back by {(latest - message.time) / 1e9:.3f} s")
                self._start, due = self._start - (latest - message.time) - period, None
                source.newest.clear()
            while due is not None and due + _ROUNDING < message.time:
                if due - source.newest[source.roles[0]].time > patience:
                    self._report(due, "the robot's state has a gap")
                    due = None
                    source.newest.clear()
                else:
                    yield self._tick(due)
                    due += period
            latest = message.time
            self._take(message)
            if due is None and len(source.newest) == len(source.roles):
                due, self._start = latest, self._start if self._ticks else latest
        if due is not None and due <= latest + _ROUNDING:
            yield self._tick(due)

    def _report(self, time: int, problem: str) -> None:
        if problem and problem != self._problem:
            self.events.append(Event((time - self._start) / 1e9, problem))
        self._problem = problem

    def _take(self, message: Message) -> None:
        role, now = self._roles[message.topic], message.time / 1e9
        if role == "velocity":
            twist = getattr(content := message.decode(), "twist", content)
            self._steering.offer("cmd_vel", (twist.linear.x, twist.linear.y, twist.angular.z), now)
        elif role == "tf":
            self._frames.take(message.decode())
        elif role == "map" and self._keeper:
            self._keeper.receive(message.decode(), 0, now)
        else:
            self._source.newest[role] = message

    def _map_problem(self, state: RobotState, now: float) -> str:
        if self._keeper is None:
            return ""
        self._keeper.observe(state)
        if self._terrain is None or self._ticks % round(_MAP_EVERY / self._policy.period) == 0:
            frame = self._keeper.source.frame if self._keeper.source else ""
            verdict, window = self._keeper.assess(now, self._frames.place(frame, self._source.frame))
            self._terrain = window if verdict.health == "ok" else None
            return "" if self._terrain else verdict.reason
        return ""

    def _tick(self, due: int) -> Moment:
        policy, moment = self._policy, Moment((due - self._start) / 1e9, "replay")
        self._ticks += 1
        try:
            state = moment.state = self._source.state(policy.stance, policy.manifest.used_joints)
        except CorruptSampleError as error:
            self._report(due, f"a corrupt sample was dropped: {error}")
            return moment
        if state.position is None and self._odometry:
            self._odometry.complete(state, policy.period)
        self._report(due, problem := self._map_problem(state, due / 1e9))
        if not problem:
            moment.velocity = np.array(self._steering.velocity(due / 1e9))
            moment.target = policy.step(state, moment.velocity, self._terrain).position
            moment.estimate = policy.estimates.get("linear_velocity")
            moment.unusual, moment.terrain = policy.unusual, self._terrain
        return moment
