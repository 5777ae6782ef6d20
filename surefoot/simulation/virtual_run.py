"""The deployed loop on a simulated robot, in virtual time."""

from collections.abc import Sequence

from surefoot.loop.loop import Loop
from surefoot.loop.requests import Requests
from surefoot.loop.settings import GuardSettings
from surefoot.policy.controller import Controller
from surefoot.simulation.simulated_robot import SimulatedRobot
from surefoot.simulation.terrain import Terrain
from surefoot_core.robot import Robot
from surefoot_core.sample import Sample, Vitals
from surefoot_core.state import JointCommand


class VirtualRun:
    """No processes and no waiting. The map is exact."""

    def __init__(
        self, robot: Robot, policy: Controller, reserve: Controller, terrain: Terrain, payload: Sequence[float] = ()
    ) -> None:
        self.sim = SimulatedRobot(robot, policy.stance, terrain, payload)
        self.cpu_time = 0.0
        """[s] on the clock by which overruns are judged."""
        self.loop = Loop(robot, policy, reserve, GuardSettings(), lambda: self.cpu_time)
        self.loop.terrain = terrain
        self.requests = Requests(self.loop, rehearsal_required=False)

    def sample(self) -> Sample:
        """What the robot's link would deliver now."""
        state = self.sim.state()
        if self.sim.robot.protocol == "unitree":
            state.position = state.linear_velocity = None
        return Sample(state, round(self.sim.time * 1e6) + 1, state.joint_velocity.tobytes())

    def tick(self, sample: Sample | str | None, vitals: Vitals | None = None) -> JointCommand | None:
        """One period, on this sample."""
        command = self.loop.tick(self.sim.time, sample)
        self.loop.settle(vitals)
        if command:
            self.sim.command(command)
        self.sim.advance(self.loop.period)
        return command

    def run(self, seconds: float) -> None:
        """Healthy ticks."""
        for _ in range(round(seconds / self.loop.period)):
            self.tick(self.sample())
