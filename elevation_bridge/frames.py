"""The newest transform between any two frames. tf2 has no wheel, and a map needs no more than this."""

from typing import Any

import numpy as np

from elevation_bridge.elevation_map import MAX_DISTANCE
from elevation_bridge.keeper import Placement
from surefoot_core.arrays import Array
from surefoot_core.rotations import multiply, rotate

MAX_FRAMES = 1000
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])


class Frames:
    """A tree of frames."""

    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Array, Array]] = {}

    def add(self, parent: str, child: str, position: Array, orientation: Array) -> None:
        """Where `child` is in `parent`. What is not a transform is passed over."""
        child, usable = child.lstrip("/"), abs(position).max() < MAX_DISTANCE and 0.8 < orientation @ orientation < 1.2
        if usable and (child in self._parents or len(self._parents) < MAX_FRAMES):
            self._parents[child] = (parent.lstrip("/"), position, orientation)

    def take(self, message: Any) -> None:
        """The transforms of anything with TFMessage's fields."""
        for each in message.transforms:
            p, q = each.transform.translation, each.transform.rotation
            self.add(
                each.header.frame_id, each.child_frame_id, np.array([p.x, p.y, p.z]), np.array([q.w, q.x, q.y, q.z])
            )

    def _from_root(self, frame: str) -> tuple[str, Array, Array]:
        position, orientation, seen = np.zeros(3), np.array([1.0, 0.0, 0.0, 0.0]), set()
        while frame in self._parents and frame not in seen:
            seen.add(frame)
            frame, offset, turn = self._parents[frame]
            position, orientation = offset + rotate(turn, position), multiply(turn, orientation)
        return frame, position, orientation

    def place(self, frame: str, reference: str) -> Placement | str:
        """Where `frame` is in `reference`, or why that is not known."""
        (root, position, orientation), (other, origin, turn) = (
            self._from_root(f.lstrip("/")) for f in (frame, reference)
        )
        if root != other:
            return f"the map's frame {frame!r} is unknown: /tf does not connect it to {reference!r}"
        return Placement(rotate(turn, position - origin, inverse=True), multiply(turn * _CONJUGATE, orientation))
