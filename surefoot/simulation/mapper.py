"""A map that follows a simulated robot, with the faults of real ones."""

from dataclasses import dataclass

import numpy as np

from elevation_bridge import ElevationMap
from elevation_bridge.scan import Ground
from surefoot_core.arrays import Array

RESOLUTION = 0.04
"""[m]"""


@dataclass(frozen=True)
class MapFaults:
    """The default map is exact."""

    noise: float = 0.0
    """[m] uniform, per cell."""
    holes: float = 0.0
    """The share of cells that are unknown."""
    offset: float = 0.0
    """[m] of the whole map."""


def survey(ground: Ground, place: Array, cells: int, faults: MapFaults, rng: np.random.Generator) -> ElevationMap:
    """A square of `cells` around `place` [m], moved in whole cells as grid_map does."""
    x, y = (np.round(place[:2] / RESOLUTION) * RESOLUTION).tolist()
    offsets = ((cells - 1) / 2 - np.arange(cells)) * RESOLUTION
    heights = ground.heights_at(np.stack(np.meshgrid(x + offsets, y + offsets, indexing="ij"), -1)) + faults.offset
    if faults.noise:
        heights += rng.uniform(-faults.noise, faults.noise, heights.shape)
    if faults.holes:
        heights[rng.random(heights.shape) < faults.holes] = np.nan
    return ElevationMap(heights, RESOLUTION, (x, y))
