"""Terrain that gets harder as each robot masters it."""

from dataclasses import replace

import numpy as np

from policy_training.recipe import Ground
from surefoot.simulation import terrain as terrains
from surefoot.simulation.terrain import Terrain
from surefoot_core.arrays import Array

_VARIANTS = 6
_CELL = 0.04
_CORNER = np.array([-0.4, -4.6])
_CELLS = (260, 230)
_TALLEST = 0.55
"""[m] the standing height for which the top level is made; smaller bodies stop earlier."""


def _course(kind: str, difficulty: float, ground: Ground, rng: np.random.Generator) -> Terrain:
    scale = difficulty * _TALLEST
    if kind == "stairs":
        tread, landing = rng.uniform(*ground.tread), rng.uniform(1.0, 1.6)
        course = terrains.stairs(ground.rise * scale, tread, landing, start=rng.uniform(0.9, 1.2))
        # Mastery takes the first steps down as well.
        return replace(course, goal=course.goal + landing + tread)
    if kind == "slope":
        return terrains.slope(ground.gradient * difficulty)
    if kind == "boxes":
        return terrains.boxes(ground.blocks * scale, rng)
    return terrains.rough(ground.bumps * scale) if kind == "rough" else Terrain()


class Curriculum:
    """Each robot keeps one kind of terrain, and moves between its levels. Heights come from a 0.04 m map."""

    def __init__(self, ground: Ground, heights: Array, rng: np.random.Generator) -> None:
        """`heights` [m] are the robots' when standing."""
        self._rng, self.kinds = rng, list(ground.mix)
        weights = np.array(list(ground.mix.values()))
        self.kind = rng.choice(len(weights), len(heights), p=weights / weights.sum())
        self.flat = np.array(self.kinds)[self.kind] == "flat"
        self.level = np.zeros(len(heights), int)
        self.top = np.clip(np.ceil(ground.levels * heights / _TALLEST), 1, ground.levels).astype(int) - 1
        self._shape = (len(self.kinds), ground.levels, _VARIANTS)
        self._courses = [
            _course(self.kinds[kind], (level + rng.uniform(0.5, 1)) / ground.levels, ground, rng)
            for kind, level, _ in np.ndindex(self._shape)
        ]
        centres = _CORNER + (np.moveaxis(np.indices(_CELLS), 0, -1) + 0.5) * _CELL
        self._maps = np.array([course.heights_at(centres).astype(np.float16) for course in self._courses]).ravel()
        self._start = np.zeros((len(heights), 1), np.intp)
        self.goal = np.zeros(len(heights))
        """[m] of each robot's course."""

    def judge(self, robots: Array, mastered: Array, failed: Array) -> None:
        """Move these robots up or down. Past the top they draw a level, so that none is forgotten."""
        level, top = np.maximum(self.level[robots] + mastered - (failed & ~mastered), 0), self.top[robots]
        self.level[robots] = np.where(level > top, self._rng.integers(top // 3, top + 1), level)

    def draw(self, robots: Array) -> list[Terrain]:
        """New courses for these robots."""
        variant = self._rng.integers(_VARIANTS, size=len(robots))
        chosen = np.ravel_multi_index((self.kind[robots], self.level[robots], variant), self._shape)
        self._start[robots, 0] = chosen * _CELLS[0] * _CELLS[1]
        self.goal[robots] = [self._courses[i].goal for i in chosen]
        return [self._courses[i] for i in chosen]

    def heights_at(self, xy: Array) -> Array:
        """[m] (robots, n, 2) -> (robots, n), each on its own course."""
        i = ((xy[..., 0] - _CORNER[0]) / _CELL).astype(np.intp).clip(0, _CELLS[0] - 1)
        j = ((xy[..., 1] - _CORNER[1]) / _CELL).astype(np.intp).clip(0, _CELLS[1] - 1)
        heights: Array = self._maps.take(self._start + i * _CELLS[1] + j).astype(np.float32)
        return heights

    def mean_levels(self) -> dict[str, float]:
        """By kind of terrain."""
        present = [(i, kind) for i, kind in enumerate(self.kinds) if kind != "flat" and i in self.kind]
        return {kind: float(self.level[self.kind == i].mean()) for i, kind in present}
