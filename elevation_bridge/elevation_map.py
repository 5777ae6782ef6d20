"""One layer of a GridMap, as heights.

         +x
          ^      Cell (0, 0) is the +x, +y corner. The first index runs along -x,
  (0,0) +---+    the second along -y. The + edges belong to the map, the - edges do not.
+y <--- |   |
        +---+
"""

from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError, unknown

MAX_CELLS = 4096 * 4096
MIN_RESOLUTION, MAX_DISTANCE = 1e-3, 1e8
"""[m] The distance leaves room for any place on Earth."""
MAX_HEIGHT = 1e5
"""[m] past which a value is taken for a marker, not a height."""


class ElevationMap:
    """Heights [m] on a grid, NaN where unknown."""

    def __init__(self, heights: ArrayLike, resolution: float, centre: tuple[float, float], frame: str = "") -> None:
        """`heights` is indexed as in the diagram above; `resolution` and `centre` are in metres."""
        nx, ny = np.shape(heights)
        # One row and column of NaN answer for everything outside: index -1 reaches them too.
        self._padded = np.empty((ny + 1, nx + 1), np.float32)
        self._padded[-1] = self._padded[:, -1] = np.nan
        self.heights = self._padded[:-1, :-1].T
        self.heights[...] = heights
        self.resolution, self.centre, self.frame = resolution, centre, frame
        self.stamp = 0
        """[ns] of the message that it came from, where that matters."""
        self.corner = complex(centre[0] + nx * resolution / 2, centre[1] + ny * resolution / 2)
        """[m] x + iy of the +x, +y corner."""
        self._cells, self._strides = self._padded.ravel(), np.array([1.0, nx + 1.0])

    @classmethod
    def from_message(cls, grid_map: Any, layer: str = "elevation") -> "ElevationMap":
        """From anything with GridMap's fields, as in ROS 1 or ROS 2."""
        info, layers = grid_map.info, list(grid_map.layers)
        if not layers:
            raise SurefootError("the map has no layers")
        if layer not in layers:
            raise unknown("map layer", layer, layers)
        if len(grid_map.data) != len(layers):
            raise SurefootError(f"the map's sizes disagree: {len(layers)} layers, but {len(grid_map.data)} arrays")
        centre = (info.pose.position.x, info.pose.position.y)
        shape = _shape(info.length_x, info.length_y, info.resolution, centre)
        heights = _layer(grid_map.data[layers.index(layer)], shape)
        if layer not in grid_map.basic_layers:
            # Moving a map clears only its basic layers; the others keep heights from where it was.
            for basic in set(grid_map.basic_layers) & set(layers):
                heights = np.where(np.isfinite(_layer(grid_map.data[layers.index(basic)], shape)), heights, np.nan)
        start = (int(grid_map.outer_start_index), int(grid_map.inner_start_index))
        if start[0] >= shape[0] or start[1] >= shape[1]:
            raise SurefootError(f"the map's sizes disagree: it starts at index {start} of {shape} cells")
        if any(start):
            heights = np.roll(heights, (-start[0], -start[1]), (0, 1))
        header = grid_map.header if hasattr(grid_map, "header") else getattr(info, "header", None)
        terrain = cls(heights, float(info.resolution), centre, header.frame_id if header else "")
        np.putmask(terrain._cells, abs(terrain._cells) > MAX_HEIGHT, np.nan)
        return terrain

    def heights_at(self, xy: ArrayLike, interpolation: Literal["nearest", "linear"] = "nearest") -> Array:
        """[m] (..., 2) -> (...); NaN outside the map and where it is unknown.

        `linear` is bilinear between cell centres: NaN if any of the four is unknown, and level
        in the half cell along the border.
        """
        points = np.ascontiguousarray(xy, float)
        if points.shape[-1] != 2:
            raise SurefootError(f"points must have the shape (n, 2), not {points.shape}")
        # As complex numbers, x and y move in one pass, with no broadcasting over a short axis.
        cells = (self.corner - points.view(complex)).view(float)
        cells /= self.resolution
        if interpolation == "nearest":
            return self._lookup(np.floor(cells, cells))
        if interpolation != "linear":
            raise unknown("interpolation", interpolation, ("nearest", "linear"))
        last = np.array(self.heights.shape) - 1.0
        between = np.clip(cells - 0.5, 0, last)
        low = np.floor(between)
        u, v = np.moveaxis(between - low, -1, 0)
        a, b, c, d = (self._lookup(np.minimum(low + step, last)) for step in ((0, 0), (0, 1), (1, 0), (1, 1)))
        blend = (1 - u) * ((1 - v) * a + v * b) + u * ((1 - v) * c + v * d)
        heights: Array = np.where(np.isnan(self._lookup(np.floor(cells))), np.nan, blend)
        return heights

    def _lookup(self, cells: Array) -> Array:
        """The heights of whole cell indices, which are overwritten."""
        flat = cells.reshape(-1)
        np.fmin(np.fmax(flat, -1.0, flat), _bounds(self.heights.shape, flat.size // 2), flat)
        heights: Array = self._cells.take(cells.dot(self._strides).astype(np.intp)).astype(float)
        return heights


@lru_cache(4)
def _bounds(shape: tuple[int, int], points: int) -> Array:
    return np.tile(np.array(shape, float), points)


def _shape(length_x: float, length_y: float, resolution: float, centre: tuple[float, float]) -> tuple[int, int]:
    near = all(abs(metres) < MAX_DISTANCE for metres in (length_x, length_y, *centre))
    if not (near and MIN_RESOLUTION <= resolution <= 2 * min(length_x, length_y)):
        raise SurefootError(
            f"the map's geometry is impossible: {length_x:g} x {length_y:g} m at {resolution:g} m, centred on {centre}"
        )
    nx, ny = length_x / resolution, length_y / resolution
    if nx * ny > MAX_CELLS + 0.5:
        raise SurefootError(f"the map has {nx:.0f} x {ny:.0f} cells, past the limit of {MAX_CELLS:,}")
    return max(round(nx), 1), max(round(ny), 1)


def _layer(array: Any, shape: tuple[int, int]) -> Array:
    """A view of one layer, indexed [x, y], in whichever order its labels declare."""
    orders: dict[tuple[str, ...], Literal["F", "C"]] = {
        ("column_index", "row_index"): "F",
        ("row_index", "column_index"): "C",
    }
    labels, sizes = tuple(d.label for d in array.layout.dim), tuple(int(d.size) for d in array.layout.dim)
    if labels not in orders:
        raise SurefootError(f"the map's storage order is unknown: its dimensions are labelled {labels}")
    values = np.asarray(array.data, np.float32).ravel()[int(array.layout.data_offset) :]
    if sizes != (shape if orders[labels] == "C" else shape[::-1]) or values.size != shape[0] * shape[1]:
        raise SurefootError(
            f"the map's sizes disagree: its lengths give {shape[0]} x {shape[1]} cells, "
            f"its layout {dict(zip(labels, sizes, strict=True))}, and it holds {values.size} values"
        )
    return values.reshape(shape, order=orders[labels])
