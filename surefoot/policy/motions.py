"""A policy's reference motions, and its place in them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError

STANCE = 0
"""The row of a `Repertoire` that holds between motions."""


class Poses(NamedTuple):
    """The columns of a motion's table, which has one row per tick. It starts and ends in the stance."""

    joint_position: Array
    """[rad]"""
    target: Array
    """[rad] that hold the pose against gravity. The policy's actions are added to them."""
    gravity: Array
    """The unit vector that points down, in the base frame."""
    height: Array
    """[m] of the base."""
    foot_height: Array
    """[m] of each sole, left first."""
    foot_load: Array
    """The share of the weight on each foot."""

    @classmethod
    def of(cls, table: Array) -> "Poses":
        """Views of a table, or of some of its rows."""
        joints = (table.shape[-1] - 8) // 2
        return cls(*np.split(table, np.cumsum([joints, joints, 3, 1, 2]), -1))


class Repertoire:
    """All the motions in one table, so that one number tells what a robot should be doing."""

    def __init__(self, motions: Mapping[str, Array], joints: int) -> None:
        for name, table in motions.items():
            if table.shape[1:] != (2 * joints + 8,) or len(table) < 2 or not np.isfinite(table).all():
                raise SurefootError(f"the motion {name} must have rows of {2 * joints + 8} finite values")
        tables = [next(iter(motions.values()))[:1], *motions.values()]
        self.poses = Poses.of(np.concatenate(tables, dtype=float))
        ends = np.cumsum([len(table) for table in tables])
        self.starts = dict(zip(motions, ends.tolist(), strict=False))
        """Each motion's first row."""
        self.following = np.arange(1, ends[-1] + 1)
        """The row after each."""
        self.following[ends - 1] = STANCE
        self._last = np.repeat(ends - 1, [len(table) for table in tables])

    def at(self, rows: Array) -> Poses:
        """The poses of these rows."""
        return Poses(*(column[rows] for column in self.poses))

    def ahead(self, ticks: int) -> Array:
        """For each row, the one that many ticks on in its motion."""
        rows: Array = np.minimum(np.arange(len(self._last)) + ticks, self._last)
        return rows


class Playhead:
    """A motion starts when it is newly named, and plays to its end: no pose in between is safe to drop."""

    def __init__(self, repertoire: Repertoire) -> None:
        self._repertoire = repertoire
        self.place = np.zeros(2, int)
        """The next row, and the first row of the motion that has been named without a break since it started."""
        self._next = (STANCE, STANCE)

    @property
    def motion(self) -> str | None:
        """The one that is under way."""
        row = int(self.place[0])
        return next((name for name, start in reversed(self._repertoire.starts.items()) if row >= start), None)

    def row(self, motion: str | None) -> int:
        """This tick's. Nothing is remembered until `advance`."""
        row, played = self.place.tolist()
        named = STANCE if motion is None else self._repertoire.starts[motion]
        if named != played:
            row, played = (named, named) if row == STANCE else (row, STANCE)
        self._next = (self._repertoire.following[row], played)
        return int(row)

    def advance(self) -> None:
        """Keep the last tick."""
        self.place[:] = self._next
