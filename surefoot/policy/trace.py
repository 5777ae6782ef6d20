"""The recorded ticks by which a policy file proves itself."""

from collections.abc import Callable, Sequence

import numpy as np

from elevation_bridge.scan import Ground
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.state import STATE_FIELDS, JointCommand, RobotState

TOLERANCE = 1e-3
"""[rad] between recorded and replayed targets."""
MIN_TICKS, MAX_TICKS = 10, 5000

Trace = dict[str, Array]


class TraceRecorder:
    """Collects ticks. Give it to the step as its terrain, so that it also sees the scan."""

    def __init__(self, ground: Ground, robot: int | None = None) -> None:
        """`robot` picks one of a batch."""
        self._ground, self._robot = ground, ... if robot is None else robot
        self._rows: dict[str, list[Array]] = {}

    def _keep(self, values: dict[str, Array]) -> None:
        for name, value in values.items():
            self._rows.setdefault(name, []).append(np.array(value[self._robot]))

    def heights_at(self, xy: Array) -> Array:
        """Pass a scan through."""
        heights = self._ground.heights_at(xy)
        self._keep({"scan_xy": xy, "scan_heights": heights})
        return heights

    def add(self, state: RobotState, velocity: Array, targets: Array) -> None:
        """Keep one tick."""
        self._keep(state.arrays() | {"velocity": velocity, "target": targets})

    def trace(self) -> Trace:
        """Arrays with one row per tick; the scan's have one per scan."""
        return {name: np.array(rows) for name, rows in self._rows.items()}


class _RecordedGround:
    def __init__(self, trace: Trace) -> None:
        self._scans = zip(trace.get("scan_xy", ()), trace.get("scan_heights", ()), strict=False)

    def heights_at(self, xy: Array) -> Array:
        where, heights = next(self._scans, (np.zeros(0), np.zeros(0)))
        if where.shape != xy.shape or not np.abs(where - xy).max() < 1e-4:
            raise SurefootError("it scans other points than its trace did; import or export it again")
        return heights


def verify_trace(
    trace: Trace, step: Callable[[RobotState, Array, Ground, str | None], JointCommand], motions: Sequence[str] = ()
) -> None:
    """Replay the trace through a fresh step function, and refuse targets that differ. It plays the first motion."""
    columns = [trace.get(name, np.zeros(0)) for name in (*STATE_FIELDS, "velocity", "target")]
    ticks = {len(column) if column.ndim == 2 else 0 for column in columns}
    if len(ticks) > 1 or not MIN_TICKS <= min(ticks) <= MAX_TICKS or columns[-1].shape != columns[0].shape:
        raise SurefootError(f"its trace must hold {MIN_TICKS} to {MAX_TICKS} whole ticks")
    ground = _RecordedGround(trace)
    for tick, (*state, velocity, target) in enumerate(zip(*columns, strict=True)):
        error = np.abs(step(RobotState(*state), velocity, ground, next(iter(motions), None)).position - target).max()
        if not error <= TOLERANCE:
            raise SurefootError(
                f"it departs from its own trace by {error:.3g} rad at tick {tick}; import or export it again"
            )
