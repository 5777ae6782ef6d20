"""The robot in 3D, on its ground. The view stays with the robot."""

from typing import Any

import numpy as np

from elevation_bridge import ElevationMap
from surefoot.simulation.terrain import Terrain
from surefoot_core.arrays import Array
from surefoot_core.robot import Robot, Shape
from surefoot_core.rotations import from_rpy, multiply
from surefoot_core.state import RobotState

_COLOURS = {"body": (52, 110, 190), "leg": (70, 78, 88), "foot": (30, 33, 37)}
_LINK, _GROUND, _MAP, _SCAN = (120, 128, 138), (150, 140, 122), (70, 130, 105), (255, 120, 20)
_EDGE = (120, 110, 95)
_TOP_EDGES = np.array([(1, 1, 1), (1, -1, 1), (-1, -1, 1), (-1, 1, 1)])[[(0, 1), (1, 2), (2, 3), (3, 0)], :]
_MAP_POINTS = np.stack(np.meshgrid(*[np.linspace(-1.2, 1.2, 41)] * 2), -1).reshape(-1, 2)


class Scene:
    """Drawn from the robot's description, so it needs no meshes."""

    def __init__(self, server: Any, robot: Robot, terrain: Terrain | None) -> None:
        scene = self._scene = server.scene
        self._robot = robot
        # A biped from the front, for its motions; a quadruped from behind, where the steps ahead show.
        server.initial_camera.position = (1.3, -1.9, 0.6) if robot.balances else (-0.9, -1.8, 0.55)
        server.initial_camera.look_at = (0, 0, -0.15)
        server.on_client_connect(self._frame_for_phone)
        self._world = scene.add_frame("/world", show_axes=False)
        scene.add_grid(
            "/world/grid",
            24,
            24,
            cell_size=0.5,
            section_size=2,
            infinite_grid=True,
            fade_distance=25,
            shadow_opacity=0.2,
        )
        self._frames = {-1: scene.add_frame("/world/base", show_axes=False)}
        for i, link in enumerate(robot.links):
            parent = self._frames[link.parent].name
            self._frames[i] = scene.add_frame(f"{parent}/{i}", show_axes=False, position=link.origin)
            self._rod(f"{parent}/to{i}", np.zeros(3), np.array(link.origin), 0.028, _LINK)
        for i, part in [(-1, robot.base), *enumerate(robot.links)]:
            for number, shape in enumerate(part.shapes):
                self._shape(f"{self._frames[i].name}/shape{number}", shape)
        self._fixed = robot.mountings
        self._axes = robot.axes
        if terrain:
            self._ground(terrain)
        self._map, self._scan = (
            scene.add_point_cloud(
                f"/world/{name}", np.zeros((0, 3)), colour, point_size=size, point_shape="circle", precision="float32"
            )
            for name, colour, size in (("map", _MAP, 0.006), ("scan", _SCAN, 0.016))
        )

    def _frame_for_phone(self, client: Any) -> None:
        if client.camera.aspect < 1:  # The controls cover the lower half.
            client.camera.position = (2.2, -3.3, 0.3) if self._robot.balances else (-1.2, -2.4, 0.6)
            client.camera.look_at = (0, 0, -1.9 if self._robot.balances else -1.6)

    def _rod(self, name: str, start: Array, end: Array, radius: float, colour: tuple[int, int, int]) -> None:
        x, y, z = end - start
        turn = from_rpy(0.0, np.arctan2(np.hypot(x, y), z), np.arctan2(y, x))
        if length := float(np.linalg.norm(end - start)):
            self._scene.add_cylinder(name, radius, length, colour, wxyz=turn, position=(start + end) / 2)
        for number, point in enumerate((start, end)[: 1 + bool(length)]):
            self._scene.add_icosphere(f"{name}_{number}", radius, colour, subdivisions=2, position=point)

    def _shape(self, name: str, shape: Shape) -> None:
        if shape.half_size:
            self._scene.add_box(name, _COLOURS[shape.part], 2 * np.array(shape.half_size), position=shape.at)
        else:
            self._rod(name, np.array(shape.at), np.array(shape.to or shape.at), shape.radius, _COLOURS[shape.part])

    def _ground(self, terrain: Terrain) -> None:
        for number, box in enumerate(terrain.boxes):
            centre, half, turn, _ = box.solid
            self._scene.add_box(f"/world/box{number}", _GROUND, 2 * half, wxyz=turn, position=centre)
            self._scene.add_line_segments(f"/world/box{number}/edges", half * _TOP_EDGES, _EDGE, thickness=0.012)
        if rough := terrain.rough:
            xy = rough.grid()
            corner = np.arange(xy[..., 0].size).reshape(xy.shape[:2])
            a, b, c, d = corner[:-1, :-1], corner[1:, :-1], corner[1:, 1:], corner[:-1, 1:]
            faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
            points = np.dstack([xy, rough.heights_at(xy) - 0.001]).reshape(-1, 3)
            self._scene.add_mesh_simple("/world/rough", points, faces, color=_GROUND, flat_shading=True)

    def show_robot(self, state: RobotState) -> None:
        """Move it."""
        half, place = (
            state.joint_position[:, None] / 2,
            np.array([0, 0, 1.0]) if state.position is None else state.position,
        )
        for i, turn in enumerate(multiply(self._fixed, np.hstack([np.cos(half), np.sin(half) * self._axes]))):
            self._frames[i].wxyz = turn
        self._frames[-1].position, self._frames[-1].wxyz = place, state.orientation
        # The view follows heights slowly, so that a squat shows as one.
        self._world.position = (
            -place[0],
            -place[1],
            self._world.position[2] - 0.05 * (place[2] + self._world.position[2]),
        )

    def show_map(self, terrain: ElevationMap) -> None:
        """The clean map around the robot."""
        xy = _MAP_POINTS + terrain.centre
        self._map.points = np.nan_to_num(np.column_stack([xy, terrain.heights_at(xy) + 0.005]), nan=-99).astype(
            np.float32
        )

    def show_scan(self, points: Array) -> None:
        """[m] (n, 3) where the policy reads the map."""
        self._scan.points = np.nan_to_num(points + np.array([0, 0, 0.015], np.float32), nan=-99)
