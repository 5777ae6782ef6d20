"""Any bag as one stream of messages: ROS 1 or 2, a file or a folder, whole or split."""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from mcap import records
from mcap.exceptions import McapError
from mcap.stream_reader import StreamReader

from surefoot.replay.message import DAMAGE, MAX_RECORD, Message, decoder_of
from surefoot.replay.types import METADATA
from surefoot_core.errors import SurefootError

_SUFFIXES = (".mcap", ".db3", ".bag")


class Bag:
    """MCAP is read from the front, so that one which was cut short gives all that it has."""

    def __init__(self, path: Path) -> None:
        parts = [file for file in path.iterdir() if file.suffix in _SUFFIXES] if path.is_dir() else [path]
        self._parts = sorted(parts, key=lambda file: [w.zfill(20) for w in re.split(r"(\d+)", file.name)])
        described = path / "metadata.yaml"
        if described.is_file() and re.search(r"compression_format: *.?zstd", described.read_text(errors="replace")):
            self._parts = [path]
        elif not self._parts or not all(part.is_file() and part.suffix in _SUFFIXES for part in self._parts):
            raise SurefootError(f"{path} is no bag: name a .mcap, .db3 or .bag file, or a folder of them")
        self.metadata: dict[str, str] = {}
        """A recording of ours describes itself here, before its first message."""
        self.attachments: dict[str, bytes] = {}
        self.damage: list[str] = []
        self.progress = 0.0
        """From 0 to 1."""
        self._topics: dict[str, str] = {}

    def topics(self) -> dict[str, str]:
        """The type of each. A recording of ours is known by its first record, and is not read further."""
        for _ in self.messages(None):
            if self.metadata:
                break
        if self.damage and not self._topics:
            raise SurefootError(self.damage[0])
        return dict(self._topics)

    def messages(self, topics: Collection[str] | None) -> Iterator[Message]:
        """Those of these topics. With None, only as much is read as it takes to know the topics."""
        self.damage = []
        for number, part in enumerate(self._parts):
            try:
                for share, message in (self._stream if part.suffix == ".mcap" else self._index)(part, topics):
                    self.progress = (number + share) / len(self._parts)
                    yield message
            except (McapError, *DAMAGE) as error:
                why = " ".join(str(error).split()) or "it has no end"
                self.damage.append(f"{part.name} is cut short or damaged, and what follows in it is missing ({why})")

    def _stream(self, part: Path, topics: Collection[str] | None) -> Iterator[tuple[float, Message]]:
        schemas, size = {}, part.stat().st_size
        channels: dict[int, tuple[str, Callable[[bytes], Any]]] = {}
        with part.open("rb") as file:
            for record in StreamReader(file, validate_crcs=True, record_size_limit=MAX_RECORD).records:
                if isinstance(record, records.Message):
                    topic, decoder = channels[record.channel_id]
                    if topics is None or topic in topics:
                        yield file.tell() / size, Message(topic, record.log_time, record.data, decoder)
                elif isinstance(record, records.Schema):
                    schemas[record.id] = record
                elif isinstance(record, records.Channel) and record.id not in channels:
                    schema = schemas[record.schema_id]
                    definition = schema.data.decode() if schema.encoding.endswith("msg") else ""
                    wanted, ros1 = record.topic in (topics or ()), schema.encoding == "ros1msg"
                    channels[record.id] = record.topic, decoder_of(schema.name, definition, ros1) if wanted else bytes
                    self._topics[record.topic] = schema.name
                elif isinstance(record, records.Metadata) and record.name == METADATA:
                    self.metadata = record.metadata
                elif isinstance(record, records.Attachment) and self.metadata:
                    self.attachments[record.name] = record.data

    def _index(self, part: Path, topics: Collection[str] | None) -> Iterator[tuple[float, Message]]:
        from surefoot.replay.indexed import read_indexed  # Its libraries load slowly, and our recordings need none.

        return read_indexed(part, topics or (), self._topics)
