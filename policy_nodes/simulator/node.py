"""The simulator: a MuJoCo robot in real time, on the wire that the real one uses."""

import gc
import json
import math
import time
from collections import deque
from dataclasses import asdict
from typing import Any

import numpy as np
from surefoot_msgs.msg import Status
from surefoot_msgs.srv import Disturb

from policy_nodes.bringup import interfaces
from policy_nodes.bringup.environment import take_priority
from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.settings import Settings
from policy_nodes.bringup.stack import LOWERING, uses_maps
from policy_nodes.entry import Signals
from policy_nodes.ros.polling import newest, serve_requests, serve_topics
from policy_nodes.simulator.ports import Condition, open_port
from policy_nodes.simulator.trip import Trip
from surefoot.policy.controller import Controller
from surefoot.simulation.simulated_robot import SimulatedRobot
from surefoot.simulation.terrain import named_terrain
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.robot import Robot
from surefoot_core.sample import Gamepad
from surefoot_core.state import JointCommand, RobotState

DISTURBANCES = {
    "none": math.inf,
    "silent": math.inf,
    "frozen": math.inf,
    "corrupt": math.inf,
    "corrupt_briefly": 0.025,
    "clock_jump": 0.0,
    "motor_error": math.inf,
    "warm": math.inf,
    "hot": math.inf,
    "select": 0.1,
    "push": 0.0,
    "topple": 0.0,
    "second_writer": math.inf,
    "no_map": math.inf,
    "spoiled_map": math.inf,
    "payload": 0.0,
}
"""[s] that each lasts."""
_CONDITIONS = {
    "motor_error": Condition(motor_error=True),
    "warm": Condition(temperature=75),
    "hot": Condition(temperature=83),
    "select": Condition(remote=Gamepad(frozenset({"select"}), (0.0, 0.0, 0.0))),
}
_HEALTHY = Condition()
_SERVE_EVERY = 0.02
_MOST_LAG = 0.01
"""[s] that it catches up on. A longer stall is skipped, as a burst of samples would outrun the controller."""
_GYRO_NOISE = 1e-3


class Simulator:
    """The gantry holds a balancing robot until a policy runs, and again for a shutdown or a new start."""

    def __init__(self, node: Any, settings: Settings, robot: Robot) -> None:
        if settings.link != "sim":
            raise SurefootError("the simulator would pose as the robot; it runs only with link:=sim")
        policy = Controller.load(settings.policy)
        self._node, self._folder, self._rng = node, StackFolder(node.get_namespace()), np.random.default_rng()
        self.sim = SimulatedRobot(robot, policy.stance, named_terrain(settings.terrain), settings.payload)
        self.sim.hang(True)
        self._port, self._maps = open_port(node, settings, robot), None
        if uses_maps(settings, robot, "terrain" in policy.needs) and not settings.map_topic:
            interfaces.provide(interfaces.NEEDED["maps"])
            from policy_nodes.simulator.maps import MapPublisher

            self._maps = MapPublisher(node, settings)
        self._status, self._trip, self._steps = Status(), Trip(), 0
        self._disturbance, self._until, self._clock_offset = "none", 0.0, 1.0
        self._published: tuple[RobotState, float] = (self.sim.state(), 0.0)
        self._last: JointCommand | None = None
        self._commands: deque[tuple[float, bool, bool, float]] = deque(maxlen=1000)
        node.create_subscription(Status, "surefoot/status", self._take_status, newest(5))
        node.create_service(Disturb, "surefoot/sim/disturb", self._disturb)

    def _take_status(self, status: Any) -> None:
        before, self._status = self._status, status
        if status.closing and not before.closing:
            self._folder.write("trip", asdict(self._trip))
        lowered = status.closing and status.mode == "damp" and before.walking
        if status.walking and not before.walking:
            self.sim.hang(False)
        elif lowered or (before.mode, status.mode) == ("damp", "idle"):
            self.sim.hang(True)

    def report(self) -> dict[str, Any]:
        """What the motors got since the last disturbance began, and how the robot is."""
        speed = math.hypot(*self.sim.world.base_twist[0, :2])
        now = {"time": time.monotonic(), "fallen": self.sim.fallen, "speed": speed}
        return now | {"commands": list(self._commands), "trip": asdict(self._trip)}

    def _disturb(self, request: Any, response: Any) -> Any:
        name, twist = request.disturbance, self.sim.world.base_twist[0]
        if name and name not in DISTURBANCES:
            response.report = str(unknown("disturbance", name, DISTURBANCES))
            return response
        response.accepted, response.report = True, json.dumps(self.report())
        if name:
            self._commands.clear()
            self._disturbance, self._until = name, self.sim.time + DISTURBANCES[name]
            self._clock_offset += 3600 * (name == "clock_jump")
            twist[1] += {"push": 0.4, "topple": 5.0}.get(name, 0.0)
            twist[3] -= 12.0 * (name == "topple")
            if name == "payload":
                self.sim.add_load()
        return response

    def step(self) -> None:
        """One sample period."""
        sim, disturbance = self.sim, self._disturbance if self.sim.time < self._until else "none"
        while command := self._port.receive():
            finite = bool(np.isfinite(np.array([command.position, command.kp, command.kd])).all())
            jump = float(abs(command.position - (self._last or command).position).max())
            self._commands.append((time.monotonic(), not command.kp.any(), finite, jump))
            sim.command(command)
            self._last = command
        sim.advance(sim.timestep)
        if disturbance != "frozen":
            self._published = (sim.state(), sim.time + self._clock_offset)
            self._published[0].angular_velocity += self._rng.normal(0, _GYRO_NOISE, 3)
        if disturbance.startswith("corrupt"):
            self._published[0].joint_position[3] = np.nan
        if disturbance != "silent":
            state, clock = self._published
            self._port.publish(state, sim.world.torque[0], clock, _CONDITIONS.get(disturbance, _HEALTHY))
        self._steps += 1
        rounds, within = divmod(self._steps, round(_SERVE_EVERY / sim.timestep))
        if within == 0:
            self._serve(rounds, disturbance)

    def _serve(self, rounds: int, disturbance: str) -> None:
        serve_topics(self._node)
        serve_requests(self._node)
        status, trip = self._status, self._trip
        if disturbance == "second_writer" and rounds % 5 == 0:
            zeros = np.zeros(len(self.sim.robot.links))
            self._port.intrude(self._last or JointCommand(zeros, zeros, zeros))
        if rounds % 5 == 1 and not status.closing:
            if status.walking:
                trip.add(self.sim, 5 * _SERVE_EVERY)
            trip.fell |= trip.seconds > 0 and status.mode not in ("rest", "stand") and self.sim.fallen
        if self._maps and rounds % 10 == 3 and disturbance != "no_map":
            self._maps.publish(self.sim, trip.seconds, disturbance == "spoiled_map")


def main(node: Any, settings: Settings, robot: Robot, signals: Signals) -> None:
    """Run the simulator."""
    simulator = Simulator(node, settings, robot)
    gc.freeze()
    take_priority(settings.priority and max(settings.priority - 2, 1))
    due, folder = time.monotonic(), StackFolder(node.get_namespace())
    # A launch file signals all its nodes at once, and the robot must outlast its lowering.
    patience = round(LOWERING / simulator.sim.timestep)
    while not signals.ending or ((patience := patience - 1) > 0 and folder.active.holder()):
        simulator.step()
        now = time.monotonic()
        due = max(due + simulator.sim.timestep, now - _MOST_LAG)
        time.sleep(max(due - now, 1e-4))  # Always some, as it may have real-time priority.
    folder.write("motors", simulator.report())
