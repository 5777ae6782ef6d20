"""Where a policy samples the ground, and what it sees there."""

import math
from typing import Literal, Protocol

import numpy as np
from pydantic import Field, PositiveFloat

from surefoot_core.arrays import Array, components
from surefoot_core.rotations import heading
from surefoot_core.schema import Record


class Ground(Protocol):
    """Anything that knows heights."""

    def heights_at(self, xy: Array) -> Array:
        """[m] (..., 2) -> (...); NaN where unknown."""
        ...


class ScanPattern(Record):
    """A grid that follows the base's position and yaw. Each point reads base z - ground z - offset."""

    nx: int = Field(ge=1, le=128)
    ny: int = Field(ge=1, le=128)
    spacing: tuple[PositiveFloat, PositiveFloat]
    """[m] along x and y."""
    centre: tuple[float, float] = (0.0, 0.0)
    """[m] in the base frame."""
    fastest: Literal["x", "y"]
    """The coordinate that changes from one value to the next. Both rise."""
    offset: float
    """[m]"""
    holes: Literal["mean", "lowest", "level"]
    """What an unknown point takes: the mean or lowest known height, or ground `offset` below the base."""

    def points(self) -> Array:
        """[m] x + iy of each point, in the policy's order."""
        x = (np.arange(self.nx) - (self.nx - 1) / 2) * self.spacing[0] + self.centre[0]
        y = (np.arange(self.ny) - (self.ny - 1) / 2) * self.spacing[1] + self.centre[1]
        grid: Array = x[:, None] + 1j * y
        return grid.ravel(order="F" if self.fastest == "x" else "C")


class Scanner:
    """A pattern, ready to sample for one robot or a batch."""

    def __init__(self, pattern: ScanPattern, batch: tuple[int, ...] = ()) -> None:
        self.pattern = pattern
        self._points = pattern.points().reshape(-1, *[1] * len(batch))
        self._xy = np.zeros((*batch, self._points.size, 2))
        self._placed = self._xy.view(complex)[..., 0].T

    def locate(self, position: Array, orientation: Array) -> Array:
        """[m] the points in the map's frame, (..., n, 2), valid until the next call."""
        x, y, _ = components(position)
        np.multiply(self._points, heading(orientation), self._placed)
        self._placed += x + 1j * y
        return self._xy

    def read(self, ground: Ground, position: Array, orientation: Array) -> Array:
        """[m] the scan, with its holes filled."""
        heights = ground.heights_at(self.locate(position, orientation))
        scan: Array = (components(position)[2] - self.pattern.offset - heights.T).T
        # Without a pose there are no holes to fill, but a fault to show.
        return scan if math.isfinite(np.vdot(scan, scan)) or not np.isfinite(position).all() else self._filled(scan)

    def _filled(self, scan: Array) -> Array:
        known = np.isfinite(scan)
        count = known.sum(-1, keepdims=True)
        if self.pattern.holes == "lowest":
            fill = np.where(count, scan.max(-1, keepdims=True, where=known, initial=-np.inf), 0.0)
        elif self.pattern.holes == "mean":
            fill = scan.sum(-1, keepdims=True, where=known) / np.maximum(count, 1)
        else:
            fill = np.zeros(1)
        return np.where(known, scan, fill)
