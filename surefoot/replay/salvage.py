"""Bags whose index is gone, as it is when their recorder was killed: read from the front, up to the cut."""

import bz2
import io
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

import apsw
import lz4.frame

from surefoot.replay.message import MAX_RECORD

_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _CHUNK, _CONNECTION = b"\x02", b"\x05", b"\x07"


class Salvaged(NamedTuple):
    """One message."""

    topic: str
    kind: str
    definition: str
    time: int
    """[ns]"""
    raw: bytes


def _block(file: BinaryIO) -> bytes | None:
    """A length, then that many bytes. None if they are not all there."""
    size = int.from_bytes(length := file.read(4), "little")
    return content if len(length) == 4 and size <= MAX_RECORD and len(content := file.read(size)) == size else None


def _fields(header: bytes) -> dict[bytes, bytes]:
    stream = io.BytesIO(header)
    return dict(field.partition(b"=")[::2] for field in iter(lambda: _block(stream), None))


def _ros1_records(file: BinaryIO, nested: bool = False) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    while header := _block(file):
        fields = _fields(header)
        if fields[b"op"] == _CHUNK and fields[b"compression"] == b"none":
            file.read(4)  # Its records follow as they are, and the last chunk's length was never filled in.
        elif (data := _block(file)) is None:
            return
        elif fields[b"op"] == _CHUNK and not nested:
            unpacker = {b"bz2": bz2.BZ2Decompressor, b"lz4": lz4.frame.LZ4FrameDecompressor}[fields[b"compression"]]
            yield from _ros1_records(io.BytesIO(unpacker().decompress(data, MAX_RECORD)), nested=True)
        else:
            yield fields, data


def _ros1(path: Path) -> Iterator[Salvaged]:
    connections: dict[bytes, tuple[str, str, str]] = {}
    with path.open("rb") as file:
        for fields, data in _ros1_records(file) if file.read(len(_MAGIC)) == _MAGIC else ():
            if fields[b"op"] == _CONNECTION:
                about = _fields(data)
                kind = about[b"type"].decode().replace("/", "/msg/")
                connections[fields[b"conn"]] = (fields[b"topic"].decode(), kind, about[b"message_definition"].decode())
            elif fields[b"op"] == _MESSAGE:
                seconds, nanoseconds = (int.from_bytes(fields[b"time"][i : i + 4], "little") for i in (0, 4))
                yield Salvaged(*connections[fields[b"conn"]], seconds * 10**9 + nanoseconds, data)


def _sqlite(path: Path) -> Iterator[Salvaged]:
    with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as database:
        database.execute("PRAGMA writable_schema = ON")  # Or SQLite refuses a file that is shorter than it says.
        definitions: dict[str, str] = {}
        if database.table_exists(None, "message_definitions"):
            query = "SELECT topic_type, encoded_message_definition FROM message_definitions WHERE encoding = 'ros2msg'"
            definitions = {str(kind): str(text) for kind, text in database.execute(query)}
        topics = {key: (name, kind) for key, name, kind in database.execute("SELECT id, name, type FROM topics")}
        for key, time, raw in database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id"):
            yield Salvaged(*topics[key], definitions.get(topics[key][1], ""), time, raw)


def salvage(path: Path) -> Iterator[Salvaged]:
    """The messages of a .bag or a .db3, in the order in which they were written."""
    return _ros1(path) if path.suffix == ".bag" else _sqlite(path)
