"""Motors that are not ideal."""

from collections.abc import Sequence

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.robot import Drive

_DRAG_SPEED = 8.0
"""[rad/s] past which drag stops growing, which keeps its explicit integration stable."""


class Drives:
    """MuJoCo integrates the PD law implicitly; a drive's lag and drag enter as a shift of its target."""

    def __init__(self, drives: Sequence[Drive], joints: int, timestep: float) -> None:
        def column(field: str) -> Array:
            return np.array([[getattr(drive, field)] * joints for drive in drives])

        self.damping = column("damping")
        """[Nm s/rad] to add to the commanded kd."""
        self._drag, self._elasticity = column("drag"), column("elasticity")
        turn = column("bandwidth") * timestep
        self._inertia = 1 / (1 + 2 * column("damping_ratio") * turn + turn**2)
        self._pull = turn**2 * self._inertia
        self._ideal = not (self._drag.any() or self._elasticity.any())
        self._lagged, self._change = np.zeros((2, len(drives), joints))

    def target(self, asked: Array, position: Array, velocity: Array, kp: Array) -> Array:
        """[rad] the target for an ideal motor during the next timestep."""
        if self._ideal:
            return asked
        error = asked - position
        self._change = self._inertia * self._change + self._pull * (error - self._lagged)
        self._lagged += self._change
        drag = self._drag * velocity * np.minimum(abs(velocity), _DRAG_SPEED) / np.maximum(kp, 1.0)
        shifted: Array = asked + self._elasticity * (self._lagged - error) - drag
        return shifted

    def reset(self, robots: Array) -> None:
        """Relax these robots' drives."""
        self._lagged[robots] = self._change[robots] = 0.0
