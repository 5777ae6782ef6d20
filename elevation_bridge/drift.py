"""Holding a map against the feet."""

from dataclasses import dataclass

import numpy as np

from elevation_bridge.scan import Ground
from surefoot_core.arrays import Array

_AROUND = np.array([(x, y) for x in (-0.045, 0, 0.045) for y in (-0.045, 0, 0.045)])
"""[m] A foot on an edge may be on either side of it."""
_RANKS = np.array([((n - 1) // 2, n // 2, n - 1) for n in range(len(_AROUND) + 1)]).clip(0)
"""Where the two middle and the highest are among n known heights."""
MOMENTS = 50
"""Ticks that are judged together: more than a stride."""
_STANDING = 0.7
"""The quantile of the feet's depths under the map that is in the middle of those that stand."""
_TOLERANCE = 0.08
"""[m]"""


@dataclass(frozen=True)
class FootCheck:
    """What the feet say of a map."""

    offset: float
    """[m] by which the map lies above the real ground."""
    disagreement: float
    """The share of moments that no single offset explains."""


def check_feet(ground: Ground, soles: Array) -> FootCheck | None:
    """`soles` [m] is (moments, feet, 3). None if the map knows too little of the ground under them.

    No contact sensor is needed: at least half of the feet stand at any moment, and those are the
    ones that are lowest over the map.
    """
    heights = np.sort(ground.heights_at(soles[..., None, :2] + _AROUND), -1)
    known = np.isfinite(heights).sum(-1, keepdims=True)
    firsts = np.arange(0, heights.size, len(_AROUND)).reshape(known.shape)
    ranks = heights.take(firsts + _RANKS[known[..., 0]])
    middle, highest = (ranks[..., 0] + ranks[..., 1]) / 2, ranks[..., 2]
    seen = known.all((1, 2))
    if not seen.any():
        return None
    z, standing = soles[seen, :, 2], soles.shape[1] // 2
    depths = np.sort(middle[seen] - z, None)
    offset = float(depths[int(_STANDING * len(depths))])
    buried = (heights[seen, :, 0] - offset - z > _TOLERANCE).any(-1)
    down = z - highest[seen] + offset < _TOLERANCE
    # Front feet in a step that is not there look like hind feet in the air, but those never land.
    # One alone proves nothing: a quadruped that halts on stairs may rest on three.
    never_lands = len(z) >= MOMENTS and (~down.any(0)).sum() >= standing
    return FootCheck(offset, 1.0 if never_lands else float((buried | (down.sum(-1) < standing)).mean()))
