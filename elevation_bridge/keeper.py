"""From a large map in any frame to a small clean one around the robot, with one verdict on its health."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field

from elevation_bridge.drift import MOMENTS, check_feet
from elevation_bridge.elevation_map import ElevationMap
from elevation_bridge.holes import fill_small_holes
from elevation_bridge.noise import cut_spikes, noise_in
from elevation_bridge.scan import Scanner, ScanPattern
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.robot.kinematics import Legs
from surefoot_core.rotations import gravity_in, heading, matrix
from surefoot_core.schema import Record
from surefoot_core.state import RobotState

Health = Literal["ok", "no_map", "invalid", "stale", "frozen", "holes", "noisy", "at_odds"]
DEFAULT_SCAN = ScanPattern(nx=17, ny=11, spacing=(0.1, 0.1), fastest="x", offset=0.5, holes="mean")
"""Stands in while no policy scans."""
_MARGIN = 0.7
"""[m] that the robot may walk on one small map."""
_MAX_WINDOW_CELLS = 160
_MAX_FRAME_TILT = 0.03
_HOLE_REACH = 0.08
_BEARABLE_NOISE = 0.12
"""[m] A little more than policies train with."""


class MapSettings(Record):
    """When a map is to be trusted."""

    map_layer: str = Field("elevation", description="The GridMap layer that holds heights.")
    map_timeout: float = Field(1.5, gt=0, description="[s] without a new map, after which it is stale.")
    frozen_distance: float = Field(
        1.0, gt=0, description="[m] that the robot may walk while the map's covered area stays where it is."
    )
    max_holes: float = Field(0.5, ge=0, le=1, description="The share of the scan that may be unknown.")
    max_noise: float = Field(0.3, gt=0, description="[m] of noise on the cells around the robot, either way.")
    max_drift: float = Field(0.5, ge=0, description="[m] of height offset that is corrected; more is a fault.")
    max_disagreement: float = Field(
        0.6, ge=0, le=1, description="The share of recent moments at which the feet may contradict the map."
    )


@dataclass(frozen=True)
class Verdict:
    """Whether a perceptive policy may walk on the map."""

    health: Health
    reason: str
    drift: float = 0.0
    """[m] that was taken off the map's heights."""


@dataclass(frozen=True)
class Placement:
    """Where the map's frame is in the odometry's."""

    position: Array
    orientation: Array


class _Placed:
    """A map, seen from the odometry's frame."""

    def __init__(self, source: ElevationMap, placement: Placement) -> None:
        self._source, self._turn = source, heading(placement.orientation)
        self._origin, self._height = complex(*placement.position[:2]), placement.position[2]
        self._slope = complex(*matrix(placement.orientation)[2, :2])
        self.corner = source.corner * self._turn + self._origin

    def heights_at(self, xy: Array) -> Array:
        points = np.ascontiguousarray(xy).view(complex) - self._origin
        points *= self._turn.conjugate()
        heights = self._source.heights_at(points.view(float))
        heights += (points[..., 0] * self._slope.conjugate()).real + self._height if self._slope else self._height
        return heights


class MapKeeper:
    """Takes maps and robot states as they come. All times are monotonic seconds."""

    def __init__(self, legs: Legs, settings: MapSettings) -> None:
        self._legs, self._settings = legs, settings
        self.scanner = Scanner(DEFAULT_SCAN)
        self.source: ElevationMap | None = None
        self._problem = Verdict("no_map", "no map has arrived")
        self._stamp, self._arrived = 0, -math.inf
        self.pose: tuple[Array, Array] | None = None
        """The base's position [m] and orientation."""
        self._new_states: deque[RobotState] = deque(maxlen=MOMENTS)
        self._soles = np.zeros((0, len(legs.radius), 3))
        self._covered, self._followed_from = complex(math.inf), np.full(2, np.nan)
        self._drift = 0.0

    def receive(self, grid_map: Any, stamp: int, now: float) -> None:
        """A GridMap, whose `stamp` is 0 if it has none. A bad one becomes the verdict."""
        try:
            source = ElevationMap.from_message(grid_map, self._settings.map_layer)
            covered = _centre_of_known(source)
        except SurefootError as error:
            self.source, self._problem = None, Verdict("invalid", str(error))
            return
        if stamp != self._stamp or not stamp:
            self._stamp, self._arrived = stamp, now
        if abs(covered - self._covered) > 0.1:
            self._covered, self._followed_from = covered, np.full(2, np.nan)
        self.source = source

    def take_survey(self, source: ElevationMap, now: float) -> None:
        """A fresh map of all the ground that the robot will walk, which need not follow it."""
        self.source, self._arrived, self._followed_from = source, now, np.full(2, np.nan)

    def observe(self, state: RobotState) -> None:
        """A state with a position, in the odometry's frame."""
        assert state.position is not None
        self.pose = (state.position, state.orientation)
        self._new_states.append(state)

    def _recent_soles(self) -> Array:
        """[m] (moments, feet, 3). The new states are worked out together, for the cost of one."""
        if states := self._new_states:
            joints, orientation, position = map(
                np.array, zip(*((s.joint_position, s.orientation, s.position) for s in states), strict=True)
            )
            soles = self._legs.feet(joints) @ matrix(orientation).swapaxes(1, 2) + position[:, None]
            soles[..., 2] -= self._legs.radius
            self._soles = np.concatenate([self._soles, soles])[-MOMENTS:]
            states.clear()
        return self._soles

    def assess(self, now: float, placement: Placement | str) -> tuple[Verdict, ElevationMap | None]:
        """The verdict, and the small map if one can be made. `placement` is a reason if the frame is unknown."""
        if self.source is None:
            return self._problem, None
        if self.pose is None:
            return Verdict("no_map", "the robot's pose has not arrived"), None
        if isinstance(placement, str):
            return Verdict("invalid", placement), None
        if not -gravity_in(placement.orientation)[2] > math.cos(_MAX_FRAME_TILT):
            return Verdict("invalid", f"the map's frame {self.source.frame!r} is not level"), None
        ground = _Placed(self.source, placement)
        feet = check_feet(ground, self._recent_soles())
        self._drift = feet.offset if feet else self._drift
        holes = float(np.isnan(ground.heights_at(self.scanner.locate(*self.pose))).mean())
        window, noise = self._window(ground, self.source.resolution, self.pose[0])
        health, reason = self._judge(now, holes, noise, feet.disagreement if feet else 0.0, self.pose[0][:2])
        return Verdict(health, reason, self._drift), window

    def _judge(self, now: float, holes: float, noise: float, disagreement: float, place: Array) -> tuple[Health, str]:
        limits = self._settings
        if np.isnan(self._followed_from[0]):
            self._followed_from = place
        if now - self._arrived > limits.map_timeout:
            return "stale", f"the map is stale: no new one for over {limits.map_timeout:g} s"
        if math.dist(place, self._followed_from) > limits.frozen_distance:
            return "frozen", f"the map is frozen: the robot walked {limits.frozen_distance:g} m and it did not follow"
        if holes > limits.max_holes:
            return "holes", f"the map has too many holes: over {limits.max_holes:.0%} of the scan is unknown"
        if noise > limits.max_noise:
            return "noisy", f"the map is noisy: its cells scatter by over {limits.max_noise:g} m"
        if abs(self._drift) > limits.max_drift:
            return "at_odds", f"the map is at odds with the feet: its ground is over {limits.max_drift:g} m from them"
        if disagreement > limits.max_disagreement:
            return "at_odds", "the map is at odds with the feet: it has steps where they find none, or the reverse"
        return "ok", "the map is healthy"

    def _window(self, ground: _Placed, resolution: float, position: Array) -> tuple[ElevationMap, float]:
        """Also its noise [m] within the scan's reach, which filling the holes would hide."""
        reach = float(abs(self.scanner.pattern.points()).max()) + _MARGIN
        resolution *= math.ceil(2 * reach / resolution / _MAX_WINDOW_CELLS)
        half = math.ceil(reach / resolution)
        # On the source's own lattice, so that no edge moves unless the frames are turned.
        steps = (complex(*position[:2]) - ground.corner) / resolution
        centre = ground.corner + complex(round(steps.real), round(steps.imag)) * resolution
        offsets = (half - 0.5 - np.arange(2 * half)) * resolution
        points = (centre + offsets)[:, None] + 1j * offsets
        heights = ground.heights_at(points[..., None].view(float))
        heights -= self._drift
        margin = math.floor(_MARGIN / resolution)
        noise = noise_in(heights[margin : 2 * half - margin, margin : 2 * half - margin])
        fill_small_holes(heights, math.ceil(_HOLE_REACH / resolution))
        if noise > _BEARABLE_NOISE:
            cut_spikes(heights)
        return ElevationMap(heights, resolution, (centre.real, centre.imag)), noise


def _centre_of_known(source: ElevationMap) -> complex:
    for stride in (max(max(source.heights.shape) // 50, 1), 1):
        known = np.isfinite(source.heights[::stride, ::stride])
        if count := np.count_nonzero(known):
            i, j = (known.sum(axis) @ np.arange(known.shape[1 - axis]) / count for axis in (1, 0))
            return source.corner - complex(i, j) * stride * source.resolution
    raise SurefootError("the map is all NaN")
