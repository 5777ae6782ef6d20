"""Where in the motions episodes start."""

import numpy as np

from surefoot_core.arrays import Array

_BIN = 25
"""Rows."""
_BEFORE = 30
"""Rows before a fall at which it had its cause."""
_FADE = 0.995


class Starts:
    """Half anywhere, and half shortly before where robots have been falling."""

    def __init__(self, rows: int, rng: np.random.Generator) -> None:
        self._rows, self._rng = rows, rng
        self.falls = np.zeros(-(-rows // _BIN))
        """A fading count for each stretch of the repertoire."""

    def record(self, fell_at: Array) -> None:
        """Call at every step, with the rows at which robots fell."""
        self.falls *= _FADE
        np.add.at(self.falls, np.maximum(fell_at - _BEFORE, 0) // _BIN, 1)

    def draw(self, count: int) -> Array:
        """Rows."""
        weights = self.falls + self.falls.mean() + 1e-9
        bins = self._rng.choice(len(weights), count, p=weights / weights.sum())
        rows: Array = np.minimum(bins * _BIN + self._rng.integers(_BIN, size=count), self._rows - 1)
        return rows
