"""One robot on its terrain, as its controller meets it."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot.simulation.model import build_model, standing_height
from surefoot.simulation.terrain import Terrain
from surefoot.simulation.world import World
from surefoot_core.arrays import Array
from surefoot_core.robot import Robot
from surefoot_core.rotations import gravity_in, heading
from surefoot_core.state import JointCommand, RobotState

_FALLEN_TILT = 1.0


class SimulatedRobot:
    """It starts in `stance`, which its motors hold until the first command."""

    def __init__(
        self, robot: Robot, stance: Array, terrain: Terrain, payload: Sequence[float] = (), yaw: float = 0.0
    ) -> None:
        self.robot, self.terrain = robot, terrain
        self.timestep = 1 / robot.rate
        model = build_model(robot, self.timestep, payload)
        self.height = standing_height(model, robot, stance)
        """[m] of the base when standing."""
        self.world = World([robot], [model])
        self.world.set_terrain(0, terrain)
        self.world.place(np.array([0]), np.array([0.0, 0.0, self.height]), yaw, stance)
        self.time = 0.0
        """[s]"""
        self._targets = stance
        self.command(JointCommand(stance, 2 * robot.per_joint("kp"), robot.per_joint("kd")))

    def command(self, command: JointCommand) -> None:
        """It holds until the next: no watchdog is assumed."""
        self._targets = command.position
        self.world.set_gains(command.kp, command.kd)

    def hang(self, held: bool) -> None:
        """Let the gantry hold a balancing robot upright where it is, or let go."""
        if self.robot.balances:
            batch, (x, y), turn = self.world.batch, self.world.base_pose[0, :2], heading(self.world.base_pose[0, 3:])
            half = math.atan2(turn.imag, turn.real) / 2
            batch.bind("mocap_pos")[0, -1] = (x, y, self.terrain.heights_at(np.array([x, y])) + self.height)
            batch.bind("mocap_quat")[0, -1] = (math.cos(half), 0, 0, math.sin(half))
            batch.bind("eq_active")[0, -1] = held

    def add_load(self) -> None:
        """Put 1 kg more in each hand that was built with a payload, or else 2 kg on the base."""
        model, masses = self.world.model, self.world.batch.expand("body_mass")
        hands = [i for i in range(model.nbody) if model.body(i).name.startswith("payload/")]
        masses[0, hands or model.joint("floating_base").bodyid] += 1.0 if hands else 2.0
        self.world.batch.set_const()

    def advance(self, seconds: float) -> None:
        """In whole timesteps."""
        for _ in range(round(seconds / self.timestep)):
            self.world.step(self._targets)
            self.time += self.timestep

    def state(self) -> RobotState:
        """The truth."""
        return self.world.state().row(0)

    @property
    def fallen(self) -> bool:
        """Whether it is tipped over, or down on the ground."""
        pose = self.world.base_pose[0]
        low = pose[2] - self.terrain.heights_at(pose[:2]) < self.height * (0.5 if self.robot.balances else 0.3)
        return bool(low or -gravity_in(pose[3:])[2] < math.cos(_FALLEN_TILT))
