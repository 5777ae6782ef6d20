"""The velocities that robots are asked for."""

import numpy as np

from policy_training.recipe import Walking
from surefoot_core.arrays import Array


class Commands:
    """On flat ground, anything. On a course, mostly a way across it, with the heading held."""

    def __init__(self, task: Walking, flat: Array, rng: np.random.Generator) -> None:
        limits, self._standing = task.commands, task.standing
        self._low, self._high = np.array([limits.vx, limits.vy, limits.wz]).T
        self._flat, self._rng = flat, rng
        self.velocity = np.zeros((len(flat), 3))
        self.facing = np.zeros(len(flat))
        """[rad] the yaw to hold while crossing."""
        self._crossing = np.zeros(len(flat), bool)
        self._left = np.zeros(len(flat))

    def restart(self, robots: Array) -> None:
        """For a new episode. Most face the course; some take it sideways or backwards."""
        rng, count = self._rng, len(robots)
        self.facing[robots] = np.where(rng.random(count) < 0.85, 0.35, np.pi) * rng.uniform(-1, 1, count)
        self._draw(robots)

    def _draw(self, robots: Array) -> None:
        rng, count = self._rng, len(robots)
        crossing = ~self._flat[robots] & (rng.random(count) < 0.8)
        free = rng.uniform(self._low, self._high, (count, 3)) * (rng.random((count, 3)) < 0.7)
        free *= rng.choice([0.0, 0.35, 1.0], (count, 1), p=[self._standing, 0.15, 0.85 - self._standing])
        direction = -self.facing[robots] * (abs(self.facing[robots]) > 0.35)
        across = rng.uniform(0.45, 0.95, (count, 1)) * np.stack(
            [np.cos(direction), np.sin(direction), 0 * direction], 1
        )
        self.velocity[robots] = np.where(crossing[:, None], across, free).clip(self._low, self._high)
        self._crossing[robots] = crossing
        self._left[robots] = rng.uniform(2, 6, count) * np.where(crossing | self._flat[robots], 1.0, 0.4)

    def update(self, heading: Array, period: float) -> None:
        """Let `period` [s] pass; `heading` is each robot's cos(yaw) + i sin(yaw)."""
        self._left -= period
        self._draw(np.flatnonzero(self._left <= 0))
        turn = np.angle(np.exp(1j * self.facing) / heading).clip(self._low[2], self._high[2])
        self.velocity[self._crossing, 2] = turn[self._crossing]
