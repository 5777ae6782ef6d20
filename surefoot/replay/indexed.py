"""ROS 1 bags, SQLite bags and compressed folders, through their index if they still have one."""

from collections.abc import Collection, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

import apsw
from rosbags.highlevel import AnyReader, AnyReaderError

from surefoot.replay.message import DAMAGE, Message, decoder_of
from surefoot.replay.salvage import salvage
from surefoot.replay.types import known_types

Read = Iterator[tuple[float, Message]]
"""With the share of the file that has been read."""


def _salvaged(part: Path, topics: Collection[str], found: dict[str, str]) -> Read:
    decoder, size, read = cache(decoder_of), part.stat().st_size, 0
    for topic, kind, definition, time, raw in salvage(part):
        found[topic], read = kind, read + len(raw)
        if topic in topics:
            yield min(read / size, 1), Message(topic, time, raw, decoder(kind, definition, part.suffix == ".bag"))


def _read(part: Path, topics: Collection[str], found: dict[str, str]) -> Read:
    try:
        reader = AnyReader([part], default_typestore=known_types())
        reader.open()
    except (AnyReaderError, apsw.Error, *DAMAGE):
        yield from _salvaged(part, topics, found) if part.is_file() else ()
        raise
    with closing(reader):
        found |= {connection.topic: connection.msgtype for connection in reader.connections}
        wanted = [connection for connection in reader.connections if connection.topic in topics]
        decoders = {
            c.id: decoder_of(c.msgtype, c.msgdef.data * (c.msgdef.format.name == "MSG"), part.suffix == ".bag")
            for c in wanted
        }
        for connection, time, raw in reader.messages(wanted) if wanted else ():
            share = (time - reader.start_time) / reader.duration
            yield share, Message(connection.topic, time, raw, decoders[connection.id])


def read_indexed(part: Path, topics: Collection[str], found: dict[str, str]) -> Read:
    """The messages of `topics`. `found` gets every topic's type. Damage raises one of `DAMAGE`."""
    try:
        yield from _read(part, topics, found)
    except (AnyReaderError, apsw.Error) as error:
        raise ValueError(error) from error
