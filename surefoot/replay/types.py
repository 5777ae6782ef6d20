"""Message definitions, for bags that embed none and for our own to embed."""

from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from surefoot_core.resources import share

RECORDING_VERSION = 1
METADATA = "surefoot"
"""The name of the MCAP metadata record that marks a recording as ours."""
TICK, MAP, MAP_HEALTH = "surefoot/tick", "surefoot/map", "surefoot/map_health"


def known_types() -> Any:
    """A rosbags type store of ROS 2's common messages and those in interfaces/."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for file in share("interfaces").rglob("*.msg"):
        if (name := f"{file.parents[1].name}/msg/{file.stem}") not in store.fielddefs:
            store.register(get_types_from_msg(file.read_text(), name))
    return store
