"""The last few observation frames."""

from typing import Literal

import numpy as np

from surefoot_core.arrays import Array


class History:
    """A window of frames, newest last. The newest is tentative until `advance` keeps it."""

    def __init__(self, batch: tuple[int, ...], length: int, width: int, fill: Literal["repeat", "zeros"]) -> None:
        self.frames = np.zeros((*batch, length, width), np.float32)
        self.newest = self.frames[..., -1, :]
        """Write each frame here."""
        self.flat = self.frames.reshape(*batch, -1)
        self._older, self._newer = self.frames[..., :-1, :], self.frames[..., 1:, :]
        self._repeats = fill == "repeat" and length > 1
        self._fresh = np.ones(batch, bool)
        self._any_fresh = self._repeats

    def prime(self) -> None:
        """After a reset, stand the newest frame in for the past."""
        if self._any_fresh:
            self.frames[self._fresh] = self.newest[self._fresh][..., None, :]

    def advance(self) -> None:
        """Keep the newest frame, and make room for the next."""
        if self._older.size:
            self._older[...] = self._newer
        if self._any_fresh:
            self._fresh[...] = self._any_fresh = False

    @property
    def memory(self) -> list[Array]:
        """The live arrays of its past."""
        return [self._older, self._fresh]

    def recall(self) -> None:
        """After the arrays of `memory` were written to."""
        self._any_fresh = self._repeats and bool(self._fresh.any())

    def reset(self, robots: Array | None = None) -> None:
        """Forget the past of some robots, or of all."""
        chosen = ... if robots is None else robots
        self.frames[chosen] = 0.0
        self._fresh[chosen] = True
        self._any_fresh = self._repeats
