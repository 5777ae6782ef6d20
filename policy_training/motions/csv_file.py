"""A motion that another tool has retargeted: root position, quaternion x y z w, and the joints, row by row."""

import csv
import re
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes
from scipy.spatial.transform import Rotation

from policy_training.motions.figure import Figure
from policy_training.motions.keyframes import MAX_SECONDS, eased
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.files import read_bytes
from surefoot_core.robot import Robot

MAX_BYTES = 64 << 20
_ROOT = (
    *(f"(root|base)?(pos|position)?{axis}" for axis in "xyz"),
    *(f"(root|base)?(q|quat|rot|orientation){axis}" for axis in "xyzw"),
)
_SLACK = 0.02
"""Of a quaternion's length, and [rad] of a joint's range."""
_LEAD = 1.5
"""[s] from the stance to the first row, and from the last row back."""


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _column_order(header: list[str], robot: Robot) -> list[int] | None:
    """By name, if the header names any joint. Root columns with names of their own must be the first seven."""
    given, joints = ([re.sub(r"[\W_]|joint$", "", n.lower()) for n in names] for names in (header, robot.joint_names))
    if not set(given) & set(joints):
        return None
    for name, joint in zip(joints, robot.joint_names, strict=True):
        if given.count(name) != 1:
            raise ValueError(f"the header must name {joint} once")
    named = [[i for i, name in enumerate(given) if re.fullmatch(pattern, name)] for pattern in _ROOT]
    places = list(map(given.index, joints))
    if all(len(found) == 1 for found in named):
        return [found[0] for found in named] + places
    if min(places) != 7 or len(given) != 7 + len(joints) or given[3].endswith("w"):
        raise ValueError("the header does not tell the root's columns; name them x, y, z, qx, qy, qz and qw")
    return [*range(7), *places]


def _checked(cells: Array, order: list[int], robot: Robot) -> Array:
    if not np.isfinite(row := cells[order]).all():
        raise ValueError(f"column {order[np.isfinite(row).argmin()] + 1} is not a number")
    if abs((length := np.linalg.norm(row[3:7])) - 1) > _SLACK:
        raise ValueError(f"the root must have a unit quaternion, but it has a length of {length:.3g}")
    for angle, link in zip(row[7:], robot.links, strict=True):
        if not link.range[0] - _SLACK <= angle <= link.range[1] + _SLACK:
            raise ValueError(f"{link.name} is at {angle:g}, outside its range of {link.range} rad")
    return row


def read_rows(path: Path, robot: Robot) -> Array:
    """The file's numbers, checked. Titles and a header may stand before them, and blank rows anywhere."""
    text = from_bytes(read_bytes(path, MAX_BYTES), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    lines, width = str(text or "").splitlines(), 7 + len(robot.links)
    # Commas come last, as they may be decimal marks.
    separator = next((mark for mark in "\t;|," if any(line.count(mark) >= 7 for line in lines)), " ")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, order, columns = list[Array](), list(range(width)), width
    try:
        for line in reader:
            filled = [i for i, cell in enumerate(line) if cell.strip()]
            cells = [cell.strip() for cell in line[filled[0] : filled[-1] + 1]] if filled else []
            values = np.array([_number(cell) for cell in cells], float)
            if not cells or (not rows and np.isnan(values).mean() > 0.5):
                if named := _column_order(cells, robot):
                    order, columns = named, len(cells)
            elif len(cells) != columns:
                needed = (
                    f"{robot.name} needs 7 and {width - 7} joints" if columns == width else f"the header has {columns}"
                )
                raise ValueError(f"it has {len(cells)} columns, but {needed}")
            else:
                rows.append(_checked(values, order, robot))
    except (ValueError, csv.Error) as error:
        raise SurefootError(f"{path}, row {reader.line_num}: {error}") from error
    if len(rows) < 2:
        raise SurefootError(f"{path} has under two rows of {width} numbers")
    return np.array(rows)


def poses_from_csv(path: Path, figure: Figure, period: float, rate: float) -> Array:
    """One pose per tick, led into from the stance and back. `rate` [Hz] is that of the rows."""
    rows = read_rows(path, figure.robot)
    if len(rows) > MAX_SECONDS * rate:
        raise SurefootError(f"{path} lasts longer than the limit of {MAX_SECONDS:g} s")
    # Angles blend well while the base stays near upright, and the heading is kept continuous.
    angles = np.unwrap(Rotation.from_quat(rows[:, 3:7]).as_euler("xyz"), axis=0)
    columns = np.column_stack([rows[:, :3], angles, rows[:, 7:]]).T
    ticks = np.arange(0, len(rows) - 1 + 1e-6, period * rate)
    motion = np.column_stack([np.interp(ticks, np.arange(len(rows)), column) for column in columns])
    first, last = (np.array([*end[:2], 0, 0, 0, end[5], *figure.stance[7:]]) for end in motion[[0, -1]])
    motion = np.vstack(
        [first, eased(first, motion[0], _LEAD / period), motion[1:], eased(motion[-1], last, _LEAD / period)]
    )
    turn = Rotation.from_euler("xyz", motion[:, 3:6]).as_quat(scalar_first=True)
    poses = np.column_stack([motion[:, :3], turn, motion[:, 6:]])
    # Retargeted feet float or sink, so the lower one is put on the ground.
    poses[:, 2] -= [figure.sole_heights(pose).min() for pose in poses]
    return poses
