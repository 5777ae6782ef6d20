"""Reading and writing a ROS message's numbers in its serialised bytes.

Building a Python object for every field would cost more than the policy. ROS's own serialiser
shows where each number lies: change one, and see which bytes change.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message

from surefoot_core.arrays import Array

Place = tuple[Any, str | int]
"""An object and its field, or an array and an index."""

HEADER = 4
"""Bytes. CDR aligns numbers from the end of the header."""
_MARKS = {"f8": 1.2345678912345e89, "f4": 1.2345678e19, "i4": 0x5A1B2C3D, "u4": 0x5A1B2C3D, "i1": 0x5A}


def _swap(place: Place, value: Any) -> Any:
    owner, key = place
    if isinstance(key, str):
        old = getattr(owner, key)
        setattr(owner, key, value)
    else:
        old, owner[key] = owner[key], value
    return old


def locate(message: Any, places: Sequence[Place], kind: str) -> Array:
    """The indices of these numbers in `view(serialised message, kind)`."""
    mark, indices = _MARKS[kind], []
    for place in places:
        # Padding may hold anything, so look for the mark itself, where a zero takes it away again.
        old = _swap(place, mark)
        marked = view(serialize_message(message), kind) == np.array(mark, kind)
        _swap(place, type(mark)(0))
        indices.append(np.flatnonzero(marked & (view(serialize_message(message), kind) == 0))[0])
        _swap(place, old)
    return np.array(indices, np.intp)


def view(serialised: bytes | bytearray, kind: str) -> Array:
    """The message as numbers of one kind; writable if it is a bytearray."""
    return np.frombuffer(serialised, kind, (len(serialised) - HEADER) // int(kind[1]), HEADER)
