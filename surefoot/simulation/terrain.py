"""Ground made of a plane, a few boxes and a rough patch, whose heights are arithmetic."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.errors import unknown
from surefoot_core.rotations import from_rpy

MAX_BOXES = 6
_DEPTH = 0.2
_WIDTH = 8.0

ROUGH_SIZE, ROUGH_HEIGHT, ROUGH_CELLS = 6.0, 0.12, 40
ROUGH_FIELD = np.pad(np.random.default_rng(0).random((ROUGH_CELLS - 1, ROUGH_CELLS - 1)), 1)
"""Heights from 0 to 1 at the patch's grid points, indexed [y, x]."""
ROUGH_FIELD /= ROUGH_FIELD.max()


@dataclass(frozen=True)
class Box:
    """A block whose top is centred on (x, y, top) [m], and rises along its length by `slope` [m/m]."""

    x: float
    y: float
    top: float
    length: float
    width: float = _WIDTH
    yaw: float = 0.0
    slope: float = 0.0

    @cached_property
    def solid(self) -> tuple[Array, Array, Array, float]:
        """Its centre [m], half sizes [m], orientation and bounding radius [m]."""
        pitch = -math.atan(self.slope)
        up = np.array([math.sin(pitch) * math.cos(self.yaw), math.sin(pitch) * math.sin(self.yaw), math.cos(pitch)])
        depth = self.top + abs(self.slope) * self.length + _DEPTH
        centre = np.array([self.x, self.y, self.top]) - up * depth / 2
        half = np.array([self.length / math.cos(pitch), self.width, depth]) / 2
        return centre, half, from_rpy(0.0, pitch, self.yaw), math.hypot(*half)


@dataclass(frozen=True)
class Rough:
    """A square of bumps centred on (x, 0), sunk into the floor until the tallest has this `height` [m]."""

    x: float
    height: float

    def grid(self) -> Array:
        """[m] (x, y, 2) its grid points."""
        points: Array = (np.moveaxis(np.indices(ROUGH_FIELD.shape), 0, -1) / ROUGH_CELLS - 0.5) * ROUGH_SIZE + (
            self.x,
            0,
        )
        return points

    def heights_at(self, xy: Array) -> Array:
        """[m] on the same triangles as MuJoCo's height field."""
        grid = np.clip(((xy - (self.x, 0.0)) / ROUGH_SIZE + 0.5) * ROUGH_CELLS, 0, ROUGH_CELLS - 1e-9)
        (i, j), (u, v) = np.moveaxis(grid.astype(int), -1, 0), np.moveaxis(grid % 1.0, -1, 0)
        corner = np.where(u > v, ROUGH_FIELD[j, i + 1], ROUGH_FIELD[j + 1, i])
        far, near = np.maximum(u, v), np.minimum(u, v)
        mixed = (1 - far) * ROUGH_FIELD[j, i] + (far - near) * corner + near * ROUGH_FIELD[j + 1, i + 1]
        heights: Array = np.maximum(ROUGH_HEIGHT * (mixed - 1) + self.height, 0.0)
        return heights


@dataclass(frozen=True)
class Terrain:
    """A course along +x. The robot starts at the origin."""

    boxes: tuple[Box, ...] = ()
    rough: Rough | None = None
    goal: float = math.inf
    """[m] the x past which the robot has mastered it."""

    def heights_at(self, xy: Array) -> Array:
        """[m] (..., 2) -> (...)."""
        heights = self.rough.heights_at(xy) if self.rough else np.zeros(xy.shape[:-1])
        for box in self.boxes:
            x, y, cos, sin = xy[..., 0] - box.x, xy[..., 1] - box.y, math.cos(box.yaw), math.sin(box.yaw)
            along = cos * x + sin * y
            inside = (abs(along) <= box.length / 2) & (abs(cos * y - sin * x) <= box.width / 2)
            heights = np.maximum(heights, inside * (box.top + box.slope * along))
        return heights


def stairs(rise: float, tread: float = 0.3, landing: float = 2.0, start: float = 1.2, steps: int = 5) -> Terrain:
    """Steps up, a landing, and steps down. The goal is 0.5 m past the top edge."""
    top = start + (steps - 1) * tread
    boxes = (Box(top + landing / 2, 0, (k + 1) * rise, landing + 2 * (steps - 1 - k) * tread) for k in range(steps))
    return Terrain(tuple(boxes), goal=top + 0.5)


def slope(gradient: float, run: float = 2.0, start: float = 1.2) -> Terrain:
    """A ramp up, a landing, and a ramp down."""
    top, landing = gradient * run, 1.0
    up = Box(start + run / 2, 0, top / 2, run, slope=gradient)
    down = Box(start + 1.5 * run + landing, 0, top / 2, run, slope=-gradient)
    return Terrain((up, Box(start + run + landing / 2, 0, top, landing), down), goal=start + run + landing)


def boxes(height: float, rng: np.random.Generator, count: int = MAX_BOXES) -> Terrain:
    """Blocks up to `height` [m], strewn over the robot's way."""
    strewn = rng.uniform(
        (1.8, -0.9, 0.4 * height, 0.4, 0.4, 0), (4.2, 0.9, height, 1.3, 1.3, math.pi), (count, 6)
    ).tolist()
    return Terrain(tuple(Box(*values) for values in strewn), goal=4.0)


def rough(height: float, start: float = 0.7) -> Terrain:
    """Bumps up to `height` [m]."""
    return Terrain(rough=Rough(start + ROUGH_SIZE / 2, min(height, ROUGH_HEIGHT)), goal=start + 3.0)


def _course() -> Terrain:
    steps = stairs(0.14, start=7.5)
    return Terrain(steps.boxes, Rough(3.7, 0.08), steps.goal)


NAMED: dict[str, Callable[[], Terrain]] = {
    "flat": Terrain,
    "rough": lambda: rough(0.08),
    "slope": lambda: slope(0.25),
    "stairs": lambda: stairs(0.14),
    "boxes": lambda: boxes(0.12, np.random.default_rng(0)),
    "course": _course,
}


def named_terrain(name: str) -> Terrain:
    """One of the terrains that `--terrain` offers."""
    if name not in NAMED:
        raise unknown("terrain", name, NAMED)
    return NAMED[name]()
