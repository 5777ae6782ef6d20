"""What learning needs of any task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from elevation_bridge.scan import Ground
from policy_training.herd import Herd
from policy_training.recipe import Recipe
from surefoot.policy.manifest import FORMAT_VERSION, CommandLimits, Manifest
from surefoot.policy.step import Step
from surefoot.simulation.terrain import Terrain
from surefoot_core.arrays import Array
from surefoot_core.robot import Robot
from surefoot_core.state import RobotState

Mirror = tuple[Array, Array]
"""`values[..., index] * sign` is the same situation with left and right exchanged."""
_WORST = -50.0
"""A penalty that leaves no reward. Past it, one robot would only drown the curves."""


@dataclass(frozen=True)
class Outcome:
    """Of one step, per robot."""

    reward: Array
    ended: Array
    fell: Array


class Task(ABC):
    """`observe`, act, `step`."""

    herd: Herd
    manifest: Manifest
    """For the first reference robot, with its joints in the task's order."""
    policy_step: Step
    estimates: dict[str, int]
    """What the policy tells of the robot, and the widths. Together they are the signal `truth`."""

    def __init__(self, recipe: Recipe, seed: int) -> None:
        self.recipe, self.robots, self._rng = recipe, recipe.learning.robots, np.random.default_rng(seed)
        self.mirrors: dict[str, Mirror] = {}
        """Of each signal and the action; none if the task is one-sided."""
        self.actor_ground: Ground = Terrain()
        """What the actor's scan reads."""
        self.motions: dict[str, Array] = {}
        self.totals: dict[str, float] = {}
        """Sums over steps of means over robots, for the curves. The trainer clears it."""

    @abstractmethod
    def observe(self, ground: Ground | None = None) -> tuple[dict[str, Array], RobotState]:
        """The networks' inputs, and the noisy state that the actor's came from."""

    @abstractmethod
    def step(self, output: Array) -> Outcome:
        """Apply the actor's output for one period. Robots whose episode ends start another."""

    @property
    @abstractmethod
    def levels(self) -> Array:
        """The state of the curriculum."""

    @abstractmethod
    def restart_at(self, levels: Array, staggered: bool = True) -> None:
        """Start every robot afresh, on an earlier `levels`. If not `staggered`, all start as a deployed policy does."""

    def _outcome(self, terms: dict[str, Array], ended: Array, fell: Array, **figures: float) -> Outcome:
        weights, period = {name: weight for name, weight in self.recipe.rewards if weight}, self.recipe.task.period
        weighted = {name: np.maximum(weight * terms[name], _WORST) for name, weight in weights.items()}
        figures |= {f"reward/{name}": value.mean() for name, value in weighted.items()}
        for name, value in (figures | {"falls_per_minute": fell.mean() * 60 / period}).items():
            self.totals[name] = self.totals.get(name, 0.0) + float(value)
        gains = sum(weighted[name] for name, weight in weights.items() if weight > 0)
        # Penalties shrink the gains: the reward is never negative, or falling early would pay.
        return Outcome(np.asarray(gains * np.exp((sum(weighted.values()) - gains) / 2.5) * period), ended, fell)


def squares(values: Array) -> Array:
    """Summed over the last axis."""
    total: Array = np.einsum("...i,...i->...", values, values)
    return total


def past_limits(joint_position: Array, low: Array, high: Array, margin: float) -> Array:
    """[rad] summed, by which joints are nearer than `margin` to their limits."""
    excess: Array = (np.maximum(low + margin - joint_position, 0) + np.maximum(joint_position - high + margin, 0)).sum(
        1
    )
    return excess


def observation_group(history: int, **terms: dict[str, Any]) -> dict[str, Any]:
    """Unscaled terms by name, with their parameters, frame after frame."""
    settings = [{"term": t, "params": p, "clip": None, "scale": 1.0, "history": history} for t, p in terms.items()]
    return {"terms": settings, "layout": "by_time", "order": "oldest_first", "fill": "repeat", "usual": None}


def untrained_manifest(
    robot: Robot, period: float, scales: dict[str, float], groups: dict[str, Any], limits: CommandLimits
) -> Manifest:
    """`scales` are those of the driven joints' actions. The export adds the wiring of the networks."""
    stance = {link.name: link.stance for link in robot.links}
    return Manifest.model_validate(
        {
            "format_version": FORMAT_VERSION,
            "robot": robot.name,
            "period": period,
            "joints": {link.name: {"stance": link.stance, "kp": link.kp, "kd": link.kd} for link in robot.links},
            "actions": [
                {"joint": joint, "scale": scale, "offset": stance[joint], "clip": (-8, 8), "target_clip": None}
                for joint, scale in scales.items()
            ],
            "observations": groups,
            "sensor_joint": None,
            "networks": [{"name": "actor", "inputs": {}, "outputs": {}, "state": {}}],
            "estimates": [],
            "command_limits": limits,
            "origin": {},
            "rehearsal": None,
        }
    )
