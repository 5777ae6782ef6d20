"""Writing GridMap messages."""

from array import array
from typing import Any

import numpy as np
from grid_map_msgs.msg import GridMap
from std_msgs.msg import Float32MultiArray, MultiArrayDimension

from elevation_bridge import ElevationMap


def grid_map_message(terrain: ElevationMap, header: Any, start: tuple[int, int] = (0, 0)) -> Any:
    """One layer, `elevation`, in a ring buffer that starts at `start`."""
    nx, ny = terrain.heights.shape
    heights = np.roll(terrain.heights, start, (0, 1)) if any(start) else terrain.heights
    layer = Float32MultiArray(data=array("f", heights.tobytes("F")))
    layer.layout.dim = [
        MultiArrayDimension(label="column_index", size=ny, stride=nx * ny),
        MultiArrayDimension(label="row_index", size=nx, stride=nx),
    ]
    message = GridMap(header=header, layers=["elevation"], basic_layers=["elevation"], data=[layer])
    message.outer_start_index, message.inner_start_index = start
    info = message.info
    info.resolution, info.length_x, info.length_y = (n * terrain.resolution for n in (1, nx, ny))
    info.pose.position.x, info.pose.position.y = terrain.centre
    return message
