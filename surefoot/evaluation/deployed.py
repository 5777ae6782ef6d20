"""A perceptive policy as a stack runs it: behind the map's checks and drift correction, with a blind reserve."""

import numpy as np

from elevation_bridge import ElevationMap, ScanPattern
from elevation_bridge.keeper import MapKeeper, MapSettings, Placement
from elevation_bridge.scan import Scanner
from surefoot.loop.loop import Loop
from surefoot.loop.modes import Mode
from surefoot.loop.settings import GuardSettings
from surefoot.policy.controller import Controller
from surefoot_core.arrays import Array
from surefoot_core.robot import Robot
from surefoot_core.robot.kinematics import Legs
from surefoot_core.sample import Sample
from surefoot_core.state import JointCommand, RobotState

_MAP_EVERY = 5
"""Ticks, as the elevation node."""
_SAME_FRAME = Placement(np.zeros(3), np.array([1.0, 0.0, 0.0, 0.0]))


class Deployed:
    """It steps as a `Controller` does, on a map that never moves or grows old."""

    def __init__(self, robot: Robot, policy: Controller, reserve: Controller) -> None:
        self._loop, self._ticks = Loop(robot, policy, reserve, GuardSettings()), 0
        self._keeper = MapKeeper(Legs(robot), MapSettings())
        self._keeper.scanner = Scanner(ScanPattern.model_validate(policy.manifest.scan_pattern))
        self._loop.enter(Mode.RUN)

    def step(self, state: RobotState, velocity: Array, terrain: ElevationMap | None) -> JointCommand:
        """One tick of the deployed loop."""
        loop, now = self._loop, self._ticks * self._loop.period
        assert terrain is not None
        self._keeper.observe(state)
        if self._ticks % _MAP_EVERY == 0:
            self._keeper.take_survey(terrain, now)
            verdict, window = self._keeper.assess(now, _SAME_FRAME)
            loop.terrain, loop.map_problem = window if verdict.health == "ok" else None, verdict.reason
        self._ticks += 1
        loop.steering.cruise = (velocity[0], velocity[1], velocity[2])
        command = loop.tick(now, Sample(state, self._ticks, b""))
        loop.settle()
        return command or loop.damping
