"""Telling a map's noise from its ground."""

import numpy as np

from surefoot_core.arrays import Array

_ENOUGH = 100
"""Cells."""
_UPPER_QUARTILE = 2 * (1 - 0.375 ** (1 / 3))
"""Of the spikes, under uniform noise of ±1."""


def _without_spikes(heights: Array) -> Array:
    """The inner rows, each cell held within the range of those before and after it. NaN if any of the three is."""
    before, after = heights[:-2], heights[2:]
    return heights[1:-1].clip(np.minimum(before, after), np.maximum(before, after))


def noise_in(heights: Array) -> float:
    """[m] the half-width of the uniform noise that would make a map this spiky.

    Slopes and stairs have no spikes, and posts and rails have too few to move the upper quartile.
    """
    spikes = abs(heights[1:-1] - _without_spikes(heights))
    known = np.sort(spikes[np.isfinite(spikes)])
    return float(known[3 * len(known) // 4]) / _UPPER_QUARTILE if len(known) >= _ENOUGH else 0.0


def cut_spikes(heights: Array) -> None:
    """A median of three along each axis, which nearly halves noise and leaves the edges of steps where they are."""
    for rows in (heights, heights.T):
        cut = _without_spikes(rows)
        np.copyto(rows[1:-1], cut, where=np.isfinite(cut))
