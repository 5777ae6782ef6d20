"""Unitree's built-in controller, asked without waiting. The SDK's client blocks, and runs threads."""

import json
import math
import time
from typing import Any

from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from unitree_sdk2py.idl.unitree_api.msg import dds_ as api

from policy_nodes.links.unitree_bus import Bus

_CHECK_MODE, _RELEASE_MODE = 1001, 1003
_ASK_EVERY = 0.25
_SILENT_AFTER = 1.5
"""[s]"""


class MotionSwitcher:
    """Knows which built-in controller has the robot."""

    def __init__(self, bus: Bus) -> None:
        participant, name = bus.participant, "rt/api/motion_switcher"
        self._requests = DataWriter(participant, bus.topic(f"{name}/request", api.Request_))
        responses = bus.topic(f"{name}/response", api.Response_)
        self._responses = DataReader(participant, responses, Qos(Policy.History.KeepLast(8)))
        self._asked, self._heard, self._controller = -math.inf, -math.inf, ""

    def _send(self, api_id: int) -> None:
        identity = api.RequestIdentity_(time.monotonic_ns(), api_id)
        header = api.RequestHeader_(identity, api.RequestLease_(0), api.RequestPolicy_(0, False))
        self._requests.write(api.Request_(header, "{}", []))

    def controller(self, now: float) -> str:
        """Its name; empty if there is none, or if the service is silent."""
        if now - self._asked > _ASK_EVERY:
            self._asked = now
            self._send(_CHECK_MODE)
        for response in self._responses.take(8):
            if isinstance(response, api.Response_) and response.header.identity.api_id == _CHECK_MODE:
                self._heard, self._controller = now, _name_in(response)
        return self._controller if now - self._heard < _SILENT_AFTER else ""

    def release(self) -> None:
        """The robot goes limp."""
        self._send(_RELEASE_MODE)


def _name_in(response: Any) -> str:
    """An answer that cannot be read does not say that the robot is free."""
    try:
        return str(json.loads(response.data)["name"]) if response.header.status.code == 0 else "unknown"
    except (ValueError, KeyError, TypeError):
        return "unknown"
