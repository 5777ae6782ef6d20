"""GridMap to heights: geometry, holes, noise, drift, health and scan patterns. It needs no ROS."""

from elevation_bridge.elevation_map import ElevationMap
from elevation_bridge.scan import ScanPattern

__all__ = ["ElevationMap", "ScanPattern"]
