"""One question to a running stack. On its own machine that takes no ROS, and so adds no node to a walking robot."""

import json
import socket
import time
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from policy_nodes.bringup.folder import StackFolder
from surefoot_core.errors import SurefootError

STATUS = "status"
MAX_BYTES = 1 << 16
_TAKEOVER = 5.0
"""[s] for a node to begin listening."""


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return {name: getattr(value, name) for name in value.get_fields_and_field_types()}


def as_json(message: Any) -> bytes:
    """Any ROS message."""
    return json.dumps(message, default=_plain).encode()


def ask(folder: StackFolder, name: str, /, timeout: float = 10.0, **fields: str | bool) -> Any:
    """The fields of the status, or of the response of a service under `surefoot/`."""
    if not all(str(value).isprintable() and len(str(value)) <= 4096 for value in fields.values()):
        raise SurefootError("a name or a path must be printable text of at most 4096 characters")
    route = _by_socket if folder.active.holder() or folder.standby.holder() else _by_ros
    return json.loads(route(folder, name, timeout, fields), object_hook=lambda found: SimpleNamespace(**found))


def _by_socket(folder: StackFolder, name: str, timeout: float, fields: dict[str, Any]) -> bytes:
    deadline = time.monotonic() + _TAKEOVER
    while time.monotonic() < deadline:
        asked = False
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as line:
            line.settimeout(timeout)
            with folder.socket_path() as path:
                line.connect(str(path))
            asked = bool(line.send(json.dumps([name, fields]).encode()))
            if reply := line.recv(MAX_BYTES):
                return reply
        if asked and name != STATUS:  # It may have been obeyed, so it is never made twice.
            break
        time.sleep(0.02)
    raise SurefootError(f"the policy node of {folder.namespace} did not answer; see the log of `surefoot run`")


def _by_ros(folder: StackFolder, name: str, timeout: float, fields: dict[str, Any]) -> bytes:
    from policy_nodes.ros.client import Client

    with Client(folder) as client:
        from policy_nodes.ros.services import SERVICES

        if name == STATUS:
            return as_json(client.status())
        return as_json(client.call(SERVICES[name], f"surefoot/{name}", timeout, **fields))
