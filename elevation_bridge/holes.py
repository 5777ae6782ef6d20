"""Closing small holes in a map."""

from functools import reduce

import numpy as np

from surefoot_core.arrays import Array


def fill_small_holes(heights: Array, reach: int) -> None:
    """Give unknown cells within `reach` cells of known ones their lowest neighbour: shadows lie behind edges."""
    around = np.full(np.add(heights.shape, 2), np.nan)
    for _ in range(reach):
        holes = np.isnan(heights)
        if not holes.any():
            return
        around[1:-1, 1:-1] = heights
        neighbours = (around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:])
        np.copyto(heights, reduce(np.fmin, neighbours), where=holes)
