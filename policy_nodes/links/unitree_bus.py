"""Unitree's DDS topics, under the SDK's own types, carrying bytes."""

import os
import zlib
from contextlib import nullcontext
from functools import cached_property
from typing import Any
from unittest.mock import patch
from xml.sax.saxutils import quoteattr

from cyclonedds.builtin import BuiltinDataReader, BuiltinTopicDcpsPublication
from cyclonedds.core import DDSException, InstanceState, ReadCondition, SampleState, ViewState, WaitSet
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl._typesupport.DDS import XTypes
from cyclonedds.idl._xt_builder import XTBuilder
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic
from unitree_sdk2py.idl.unitree_hg.msg.dds_ import LowCmd_, LowState_

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.settings import Settings
from surefoot_core.errors import SurefootError

_CONFIG = """<CycloneDDS><Domain Id="any">
<General><Interfaces><NetworkInterface name={interface}/></Interfaces></General>
<Discovery>{discovery}</Discovery>
</Domain></CycloneDDS>"""
# Cyclone 0.10 does not multicast on loopback and 11 does; with this, either finds either.
_ON_LOOPBACK = """<ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>20</MaxAutoParticipantIndex>
<Peers><Peer address="127.0.0.1"/></Peers>"""
_SIMULATION_DOMAINS = range(61, 101)


class Raw:
    """Stands in for the SDK's classes, whose Python serialiser takes longer than our whole tick."""

    __slots__ = ("data", "sample_info")
    sample_info: Any

    def __init__(self, data: bytes) -> None:
        self.data = data

    def serialize(self, use_version_2: bool | None = None) -> bytes:
        """Called by the writer."""
        return self.data

    @classmethod
    def deserialize(cls, data: bytes) -> "Raw":
        """Called by the reader."""
        return cls(data)

    deserialize_key = deserialize


class RawReader:
    """Keeps the newest messages from other participants."""

    def __init__(self, participant: Any, topic: Any, depth: int = 1) -> None:
        self._reader = DataReader(
            participant, topic, Qos(Policy.History.KeepLast(depth), Policy.IgnoreLocal.Participant)
        )
        self._condition = ReadCondition(self._reader, SampleState.Any | ViewState.Any | InstanceState.Any)
        self._wait_set = WaitSet(participant)
        self._wait_set.attach(self._condition)

    def take(self, timeout: float = 0.0) -> Raw | None:
        """The oldest that is kept, or None after `timeout` [s]."""
        if timeout > 0:
            self._wait_set.wait(int(timeout * 1e9))
        taken = self._reader.take()
        return taken[0] if taken and type(taken[0]) is Raw else None


class Bus:
    """A real robot's topics, on the given interface alone; or a simulated one's, on loopback under other names."""

    def __init__(self, settings: Settings, namespace: str) -> None:
        self.state_topic, self.command_topic = (
            settings.state_topic or "rt/lowstate",
            settings.command_topic or "rt/lowcmd",
        )
        interface, domain = settings.interface, settings.unitree_domain
        if not settings.hardware:
            stack = zlib.crc32(os.fsencode((folder := StackFolder(namespace)).path))
            interface, domain, self.command_topic = "lo", int(folder.domain), f"surefoot_sim/s{stack}/command"
            if not settings.listens_to_others:
                domain = _SIMULATION_DOMAINS[stack % len(_SIMULATION_DOMAINS)]
                self.state_topic = f"surefoot_sim/s{stack}/state"
        try:
            self._domain = Domain(
                domain, _CONFIG.format(interface=quoteattr(interface), discovery=_ON_LOOPBACK * (interface == "lo"))
            )
            self.participant = DomainParticipant(domain)
        except DDSException as error:
            raise SurefootError(f"DDS cannot use the interface {interface!r}; is it up, with an address?") from error
        self._legacy_types = False
        self._publications = BuiltinDataReader(self.participant, BuiltinTopicDcpsPublication)

    def find_robot(self) -> bool:
        """Whether the robot's state is on offer. Call it until it is, before making any topic.

        Cyclone 11 has a code of its own for `uint8`. A robot on 0.10, the release that Unitree pins, crashes
        when told of it, and a peer on 11 ignores a type without it. So we describe types as the robot does.
        """
        for writer in self._publications.take(256):
            if getattr(writer, "topic_name", None) == self.state_topic:
                with patch.object(XTBuilder, "_type_hash_db", {}):  # Or it would keep what it works out here.
                    own = XTBuilder.process_type(LowState_)[0]
                hashes = [each.typeid_with_size.type_id.value for each in (own.complete, own.minimal)]
                self._legacy_types = getattr(writer.type_id, "value", None) not in hashes
                return True
        return False

    def topic(self, name: str, kind: Any) -> Any:
        """Of one of the SDK's types."""
        with patch.object(XTypes, "TK_UINT8", XTypes.TK_BYTE, create=True) if self._legacy_types else nullcontext():
            return Topic(self.participant, name, kind)

    @cached_property
    def states(self) -> Any:
        """The topic of LowState."""
        return self._raw(self.state_topic, LowState_)

    @cached_property
    def commands(self) -> Any:
        """The topic of LowCmd."""
        return self._raw(self.command_topic, LowCmd_)

    def _raw(self, name: str, kind: Any) -> Any:
        topic = self.topic(name, kind)
        topic.data_type = Raw  # The type on the wire stays the SDK's.
        return topic

    def reader(self, topic: Any, depth: int = 1) -> RawReader:
        """Of `states` or `commands`."""
        return RawReader(self.participant, topic, depth)

    def writer(self, topic: Any) -> Any:
        """Of `states` or `commands`. It takes `Raw`."""
        return DataWriter(self.participant, topic)
