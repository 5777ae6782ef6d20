"""Episodes side by side, each with a `Controller` of its own."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from surefoot.evaluation.actuator_network import ActuatorNetwork
from surefoot.evaluation.deployed import Deployed
from surefoot.policy.controller import Controller
from surefoot.policy.file import PolicyFile
from surefoot.simulation.mapper import MapFaults, survey
from surefoot.simulation.model import build_model, standing_height
from surefoot.simulation.terrain import Terrain
from surefoot.simulation.world import World
from surefoot_core.arrays import Array
from surefoot_core.robot import Drive, Robot
from surefoot_core.rotations import gravity_in
from surefoot_core.state import RobotState

_MAP_CELLS = 320


@dataclass(frozen=True)
class Subject:
    """What is evaluated."""

    policy: PolicyFile
    robot: Robot
    drive: str = "own"
    """`own` (the description's), `pd` (ideal), or the path of an actuator network."""
    payload: Sequence[float] = ()
    reserve: PolicyFile | None = None
    """With one, a perceptive policy runs as it is `Deployed`."""


@dataclass(frozen=True)
class Episode:
    """Where one starts."""

    terrain: Terrain
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    map_faults: MapFaults = field(default_factory=MapFaults)
    payload: Sequence[float] = ()
    """In place of the subject's."""


@dataclass(frozen=True)
class Log:
    """(ticks, episodes, ...)"""

    position: Array
    velocity: Array
    """vx, vy [m/s] and yaw rate [rad/s], in the base frame."""
    estimate: Array
    """[m/s] the policy's own of its linear velocity, less the truth; NaN if it has none."""
    fallen: Array
    """From the first tick at which it has."""


class Arena:
    """Each episode's robot in the stance, with its controller."""

    def __init__(self, subject: Subject, episodes: Sequence[Episode]) -> None:
        robot, count = subject.robot, len(episodes)
        self.pilots = [Controller(subject.policy) for _ in episodes]
        payloads = [tuple(each.payload or subject.payload) for each in episodes]
        models = {payload: build_model(robot, 1 / robot.rate, payload) for payload in set(payloads)}
        robot, pilot = robot if subject.drive == "own" else replace(robot, drive=Drive()), self.pilots[0]
        world = self.world = World([robot] * count, [models[p] for p in payloads], len(os.sched_getaffinity(0)))
        self._network = None if subject.drive in ("own", "pd") else ActuatorNetwork(Path(subject.drive), world.timestep)
        # With unit stiffness and no damping, a target of position + torque applies that torque.
        world.set_gains(*((np.ones(1), np.zeros(1)) if self._network else (pilot.kp, pilot.kd)))
        self.height = standing_height(world.model, robot, pilot.stance)
        """[m] of the base when standing."""
        for i, each in enumerate(episodes):
            world.set_terrain(i, each.terrain)
            lift = each.terrain.rough.height if each.terrain.rough else 0.0
            world.place(np.array([i]), np.array([each.x, each.y, self.height + lift]), each.yaw, pilot.stance)
        self.fallen = np.zeros(count, bool)
        """From the first tick at which each has."""

    def advance(self, targets: Array) -> None:
        """One period."""
        world, network = self.world, self._network
        for _ in range(round(self.pilots[0].period / world.timestep)):
            position, speed = world.joints()
            world.step(position + network.torque(targets - position, speed) if network else targets)
        tipped = gravity_in(world.base_pose[:, 3:])[:, 2] > -0.5
        self.fallen = self.fallen | tipped | (world.base_pose[:, 2] < 0.4 * self.height)


def run_episodes(
    subject: Subject,
    episodes: Sequence[Episode],
    seconds: float,
    steer: Callable[[RobotState], Array],
    goals: Sequence[float] = (),
) -> Log:
    """`steer` gives the velocity commands. With `goals` [m of x], it ends once each is past its own or has fallen."""
    arena, rng = Arena(subject, episodes), np.random.default_rng(0)
    pilots, reserve = arena.pilots, subject.reserve
    steps = [Deployed(subject.robot, p, Controller(reserve)).step if reserve else p.step for p in pilots]
    scans = "terrain" in pilots[0].needs
    maps = [survey(e.terrain, np.array([2.0, 0.0]), _MAP_CELLS, e.map_faults, rng) if scans else None for e in episodes]
    rows = []
    for _ in range(round(seconds / pilots[0].period)):
        state = arena.world.state()
        assert state.position is not None and state.linear_velocity is not None
        commands = steer(state)
        targets = np.array([step(state.row(i), commands[i], maps[i]).position for i, step in enumerate(steps)])
        estimate = np.array([pilot.estimates.get("linear_velocity", np.full(3, np.nan)) for pilot in pilots])
        velocity = np.column_stack([state.linear_velocity[:, :2], state.angular_velocity[:, 2]])
        rows.append((state.position, velocity, estimate - state.linear_velocity, arena.fallen))
        if goals and ((state.position[:, 0] > goals) | arena.fallen).all():
            break
        arena.advance(targets)
    return Log(*map(np.array, zip(*rows, strict=True)))
