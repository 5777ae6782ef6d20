"""A bag's messages, and what a damaged bag raises."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from zstandard import ZstdError

from surefoot.replay.types import known_types
from surefoot_core.errors import SurefootError

MAX_RECORD = 1 << 30
"""[bytes]"""
DAMAGE = (ZstdError, struct.error, TypesysError, ValueError, KeyError, OSError, RuntimeError)


@dataclass(slots=True)
class Message:
    """Still serialised."""

    topic: str
    time: int
    """[ns] when it was recorded."""
    raw: bytes
    decoder: Callable[[bytes], Any]

    def decode(self) -> Any:
        """Into an object with the message's fields."""
        try:
            return self.decoder(self.raw)
        except (SerdeError, KeyError, struct.error, ValueError, AssertionError) as error:
            raise SurefootError(f"a message on {self.topic} does not match any definition of its type") from error


def decoder_of(kind: str, definition: str, ros1: bool) -> Callable[[bytes], Any]:
    """By the bag's own definition of the type, or else by ours."""
    name = kind if "/msg/" in kind else kind.replace("/", "/msg/")
    types: Any = get_typestore(Stores.EMPTY) if definition else known_types()
    if definition:
        types.register(get_types_from_msg(definition, name))
    return partial(types.deserialize_ros1 if ros1 else types.deserialize_cdr, typename=name)
